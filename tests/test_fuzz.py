"""Every reader, on damaged copies of good files: a result or a refusal, and never a traceback.

BENCHVIEW_FUZZ_ROUNDS makes it longer.
"""

import json
import os
import shutil
from contextlib import suppress
from random import Random

import pytest

import benchview
from benchview.cli.main import main
from support import HOSTILE, SAMPLE
from support.producers import inspect_log, one_of_each, put, sample

ROUNDS = int(os.environ.get("BENCHVIEW_FUZZ_ROUNDS", 12))
ODD = (
    None,
    True,
    -1,
    1e308,
    10**30,
    float("nan"),
    "",
    HOSTILE,
    "\ud800",
    "../..",
    [],
    [None],
    {},
    {"": {}},
)


def spoilt(value, random):
    """With about one value in fifteen replaced."""
    if random.random() < 0.07:
        return random.choice(ODD)
    if isinstance(value, dict):
        return {key: spoilt(each, random) for key, each in value.items()}
    return [spoilt(each, random) for each in value] if isinstance(value, list) else value


def damage(file, random):
    content = file.read_bytes()
    if "json" in file.suffix and random.random() < 0.8:
        documents = content.splitlines() if file.suffix == ".jsonl" else [content]
        file.write_text(
            "".join(json.dumps(spoilt(json.loads(d), random)) + "\n" for d in documents)
        )
        return
    for _ in range(random.randint(1, 5)):
        at = random.randrange(len(content) + 1)
        piece = random.choice([b"", b'"', b"\n", b",", b";", b"\0", b"\xff", b"-", b"[" * 2000])
        content = content[:at] + piece + content[at + random.choice([0, 1, 9]) :]
    file.write_bytes(content)


def notionbench(folder, random):
    source = max(SAMPLE.glob("demo-*"))
    shutil.copytree(
        source / "build-api-002-idempotent-refunds", folder / "build-api-002-idempotent-refunds"
    )
    lines = (source / "results.jsonl").read_text().splitlines(keepends=True)
    put(folder / "results.jsonl", "".join(line for line in lines if "idempotent" in line))
    for name in ("run-spec.json", "results.superseded.jsonl"):
        shutil.copy(source / name, folder)
    main(
        ["note", str(folder), "--task", "build-api-002-idempotent-refunds", "--verdict", "genuine"]
    )
    return folder


def table(name):
    def write(folder, random):
        put(folder / name, "".join((SAMPLE / "tables" / name).read_text().splitlines(True)[:12]))
        return folder / name

    return write


def objects(folder, random):
    row = {
        "task": "t",
        "score": 1,
        "cost": 0.5,
        "started_at": "2026-01-01",
        "messages": [{"role": "user"}],
    }
    put(
        folder / "t.json",
        [row | {"check_a": True, "judge_b": False, "diagnostics": ["x"], "more": 1}] * 9,
    )
    return folder / "t.json"


def export(folder, random):
    folder.mkdir()
    main(["export", str(SAMPLE / "tables/plain.csv"), "--out", str(folder / "e.parquet")])
    return folder / "e.parquet"


def inspect_json(folder, random):
    spec = {"task": "q", "model": "m", "config": {"epochs": 2}, "dataset": {"sample_ids": [1, 2]}}
    samples = [sample(n, "CI"[n % 2], metadata={"a": n}, total_time=1) for n in range(4)]
    put(folder / "log.json", {"status": "started", "eval": spec, "samples": samples})
    inspect_log(folder / "log.eval", samples)
    return folder


WRITERS = {
    "notionbench": notionbench,
    **{name: table(f"{name}.csv") for name in ("plain", "judged", "votes")},
    "objects": objects,
    "export": export,
    "inspect": inspect_json,
    **{name: lambda f, _, name=name: one_of_each(f)[name] for name in ("harbor", "swebench")},
}


@pytest.mark.parametrize("name", WRITERS)
def test_damaged_files(tmp_path, name, capsys):
    for seed in range(ROUNDS):
        random, folder = Random(f"{name} {seed}"), tmp_path / str(seed)
        path = WRITERS[name](folder, random)
        files = sorted(file for file in path.rglob("*") if file.is_file()) or [path]
        for file in random.sample(files, (len(files) + 1) // 2):
            damage(file, random)
        with suppress(benchview.BenchviewError):
            run = benchview.load(path)
            for view in ("summary", "calls", *random.sample(benchview.VIEWS, 3)):
                benchview.view(run, view)
            benchview.triage(run)
            for trial in benchview.view(run, "trials")["id"][:1]:
                assert main(["show", str(path), "--", trial]) in (0, 2)
        assert main(["report", str(path), "--format", "csv"]) in (0, 2)
        capsys.readouterr()
