"""Small runs for tests, written as the producer writes them."""

import json
from pathlib import Path

import benchview

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "sample_results"
HOSTILE = "[/bold][red]x\x1b]52;c;aGk=\x07\x1b[2J\x9b31m\x00\u202e"
"""Markup, a clipboard write, a screen wipe, a C1 escape, NUL and a direction override."""


def row(task="t", config="c", trial=1, score=1, **fields):
    key = {"taskId": task, "configId": config, "docsCondition": "with", "trial": trial}
    return {**key, "score": score, **fields}


def cell(task, config, scores, **fields):
    return [row(task, config, trial, score, **fields) for trial, score in enumerate(scores, 1)]


def write_run(folder, rows):
    """A row is a dict, or a line's exact text or bytes."""
    folder.mkdir(parents=True, exist_ok=True)
    texts = (json.dumps(each) if isinstance(each, dict) else each for each in rows)
    lines = (text if isinstance(text, bytes) else text.encode() for text in texts)
    (folder / "results.jsonl").write_bytes(b"".join(line + b"\n" for line in lines))
    return folder


def records(run, name="summary", **options):
    return benchview.view(run, name, **options).to_dicts()


def keyed(run, name="summary", **options):
    """A view's rows by their first column."""
    return {next(iter(each.values())): each for each in records(run, name, **options)}


def hostile_rows():
    fields = {
        **dict.fromkeys(("family", "stage", "configLabel", "harness", "model", "status"), HOSTILE),
        "subscores": {HOSTILE: 0, "日本語のチェック": 0},
        "diagnostics": [f"={HOSTILE}\nsecond line"],
        "toolCalls": 3,
        "toolErrors": 1,
        "apiEquivalentCostUsd": 0.5,
        HOSTILE: HOSTILE,
    }
    return [
        *cell(f"={HOSTILE}", HOSTILE, [0, 1], **fields),
        *cell("@SUM(A1)", "-日本語|モデル", [0, 0], **{**fields, "configLabel": "+1"}),
    ]


def hostile_tables(folder):
    """Judged rows, and votes on them."""
    judged = [
        {"task": "t", "config": config, f"judge_{HOSTILE}": True, "judge_b": said, "judge_c": False}
        for config in (HOSTILE, "=x")
        for said in (config == HOSTILE, None)
    ]
    votes = [{"task": "t", "judge": HOSTILE, "left": HOSTILE, "right": "=x", "winner": "tie"}]
    for name, rows in (("judged.jsonl", judged), ("votes.jsonl", votes)):
        (folder / name).write_text("".join(json.dumps(each) + "\n" for each in rows))
    return folder / "judged.jsonl", folder / "votes.jsonl"


def has_escape(text):
    return any(char in text for char in "\x1b\x07\x9b\x00\u202e")
