"""Rewinds a labelled NotionBench run, and asks for its findings after every failing row.

Usage: backtest.py [FOLDER], where FOLDER has labels.csv and the run. It defaults to
$BENCHVIEW_TEST_DATA/notionbench. The side files are withheld, so no acknowledgment helps.
"""

import csv
import json
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import benchview

RUN = "20260801-123827"
FILES = ("results.jsonl", "results.superseded.jsonl")


@dataclass(frozen=True)
class Row:
    line: str
    id: str
    task: str
    finished: str
    retired: str
    group: str
    label: str


@dataclass(frozen=True)
class Result:
    bad_rows: Counter[str]
    caught_at: dict[str, tuple[int, str, str]]
    """By bug: the bad row at which it first reached its highest level, the level and the kind."""
    other_tasks: set[str]
    outage_causes: Counter[str]


def history(folder: Path) -> Iterator[Row]:
    with (folder / "labels.csv").open(encoding="utf-8") as file:
        labels = {(each["file"], int(each["line"])): each for each in csv.DictReader(file)}
    for name in FILES:
        lines = (folder / RUN / name).read_text(encoding="utf-8").rstrip("\n").split("\n")
        for number, line in enumerate(lines, 1):
            row, label = json.loads(line), labels.get((name, number), defaultdict(str))
            key = (row[field] for field in ("taskId", "configId", "docsCondition", "trial"))
            yield Row(
                line,
                "::".join(map(str, ("run", *key))),
                row["taskId"],
                row["finishedAt"],
                label["retired_at"] or "never",
                label["group"],
                label["label"],
            )


def backtest(folder: Path, scratch: Path) -> Result:
    rows = sorted(history(folder), key=lambda row: row.finished)
    buggy = {row.task for row in rows if row.label == "grader_bug"}
    result = Result(Counter(), {}, set(), Counter())
    (run := scratch / "run").mkdir()
    for index, row in enumerate(rows):
        if not row.label:
            continue
        standing = [old for old in rows[:index] if old.retired > row.finished] + [row]
        (run / FILES[0]).write_text("".join(f"{old.line}\n" for old in standing), encoding="utf-8")
        loaded = benchview.load(run)
        if row.label == "infrastructure":
            result.outage_causes[benchview.view(loaded, "trials")["cause"][-1]] += 1
            continue
        findings = benchview.triage(loaded).to_dicts()
        result.other_tasks.update({f["task"] for f in findings if f["level"] == "suspect"} - buggy)
        if row.label == "grader_bug":
            result.bad_rows[row.group] += 1
            own = (f for f in findings if row.id in f["trials"] and f["kind"] != "always_passed")
            found, before = next(own, None), result.caught_at.get(row.group)
            if found and (not before or found["level"] == "suspect" != before[1]):
                result.caught_at[row.group] = (
                    result.bad_rows[row.group],
                    found["level"],
                    found["kind"],
                )
    return result


def main() -> None:
    default = Path(os.environ.get("BENCHVIEW_TEST_DATA", "."), "notionbench")
    folder = Path(sys.argv[1]) if sys.argv[1:] else default
    if not (folder / "labels.csv").is_file():
        print(f"skipped: {folder} has no labels.csv", file=sys.stderr)
        return
    with TemporaryDirectory() as scratch:
        result = backtest(folder, Path(scratch))
    for bug, rows in sorted(result.bad_rows.items()):
        at, level, kind = result.caught_at.get(bug, ("-", "missed", ""))
        print(f"{bug}: {level} at bad row {at} of {rows}  {kind}")
    print("other tasks that were ever suspects:", ", ".join(sorted(result.other_tasks)))
    print("causes of outage rows:", dict(result.outage_causes))


if __name__ == "__main__":
    main()
