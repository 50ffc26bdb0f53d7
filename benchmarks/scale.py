"""`report` and `triage` on large runs, beside DuckDB loading the same file and summing it up.

Usage: scale.py [SMALL_RUN], whose rows are repeated. It defaults to the generated sample.
"""

import json
import math
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import BENCHVIEW, Cost, apart, duckdb, measure, rate_and_error

WRITER = str(Path(__file__).with_name("large_runs.py"))
SUMMARY = f"""
create table trials as from read_json('{{path}}');
with cells as (
    select configId, taskId, avg((score >= 1)::int) as y, 1 as x from trials group by all
), rates as (
    select configId, {rate_and_error("y")} from cells group by configId
), totals as (
    select configId, count(*), sum(apiEquivalentCostUsd), median(wallTimeMs), sum(toolErrors)::int
    from trials group by configId
)
select * from rates join totals using (configId)
"""


def race(run: Path, cache: Path, times: int) -> Cost:
    """Prints each case, and returns the first report's cost."""
    results, report = run / "results.jsonl", [*BENCHVIEW, "report", run, "--format", "json"]
    triage = [*BENCHVIEW, "triage", run, "--format", "json"]
    with results.open("rb") as file:
        row = json.loads(file.readline())

    def forget() -> None:
        shutil.rmtree(cache, ignore_errors=True)

    def append() -> None:
        row["trial"] += 10**6
        with results.open("a") as file:
            file.write(json.dumps(row) + "\n")

    peer = measure(duckdb(SUMMARY.format(path=results)), times)
    cases = {
        "DuckDB": peer,
        "first report": measure(report, times, forget),
        "second report": measure(report, times),
        "after an append": measure(report, times, append),
        "first triage": measure(triage, times, forget),
        "second triage": measure(triage, times),
    }
    theirs = {config: rate for config, rate, *_ in json.loads(peer.output)}
    ours = json.loads(cases["first report"].output)
    assert all(math.isclose(each["solve_rate"], theirs[each["config"]]) for each in ours)
    for name, cost in cases.items():
        print(f"  {name:18}{cost.beside(peer)}")
    return cases["first report"]


def main() -> None:
    firsts: dict[tuple[int, int], Cost] = {}
    for rows, tasks in ((100_000, 40), (200_000, 40), (10**6, 40), (10**6, 40_000)):
        with TemporaryDirectory() as folder:
            os.environ["XDG_CACHE_HOME"] = f"{folder}/cache"
            apart(WRITER, rows, tasks, run := Path(folder, "run"), *sys.argv[1:])
            print(f"{rows:,} rows, {tasks:,} tasks", flush=True)
            firsts[rows, tasks] = race(run, Path(folder, "cache"), 3 if rows < 10**6 else 1)
    growth = firsts[10**6, 40].seconds / firsts[100_000, 40].seconds
    print(f"ten times the rows take {growth:.1f}× the time")


if __name__ == "__main__":
    main()
