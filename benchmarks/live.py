"""How soon an appended row is on screen, beside loading the run afresh; then idle CPU and memory.

Usage: python benchmarks/live.py [RUN]    (the last two figures need Linux's /proc)
"""

import json
import os
import shutil
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from dashboard import BENCHVIEW, Timings, report
from terminal import launch

import benchview
from benchview.demo.runs import MAIN, scaled, write_run

UPDATES = 2000
IDLE_SECONDS = 20
TRIALS = 100_000


def append_row(run: Path, trial: int) -> None:
    results = run / "results.jsonl"
    with results.open() as file:
        row = json.loads(file.readline())
    with results.open("a") as file:
        file.write(json.dumps({**row, "trial": trial}) + "\n")


def latency(run: Path) -> Timings:
    count, random = benchview.load(run).records.height, Random(0)
    with launch([BENCHVIEW, str(run)]) as terminal:
        timings: Timings = {"opening it afresh": [terminal.wait_for("$/trial")]}
        header, whole = timings["append to header"], timings["append to whole screen"] = [], []
        terminal.settle(quiet=2)
        for number in range(1, 16):
            time.sleep(random.random() / 10)
            started = time.perf_counter()
            append_row(run, 1000 + number)
            terminal.wait_for(f"{count + number:,} trials")
            header.append(time.perf_counter() - started)
            whole.append(terminal.settle() - started)
    return timings


def usage(pid: int) -> tuple[float, float]:
    """CPU seconds, and resident megabytes."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return seconds, int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def endurance(run: Path) -> None:
    with launch([BENCHVIEW, str(run)]) as terminal:
        terminal.wait_for("$/trial")
        terminal.settle(quiet=2)
        for pane in "18":
            terminal.press(pane)
            before = usage(terminal.pid)[0]
            terminal.drain(IDLE_SECONDS)
            share = (usage(terminal.pid)[0] - before) / IDLE_SECONDS
            print(f"idle on pane {pane}: {share:.1%} of a core")
        for update in range(1, UPDATES + 1):
            append_row(run, 1)  # The same key, so that the run itself doesn't grow.
            terminal.drain(0.15)
            if update % (UPDATES // 4) == 0:
                print(f"after {update:,} appends: {usage(terminal.pid)[1]:.0f} MB", flush=True)


if __name__ == "__main__":
    source = Path(sys.argv[1]) if sys.argv[1:] else Path("sample_results", MAIN.name)
    with TemporaryDirectory() as folder:
        small, large = Path(folder, "small"), Path(folder, "large")
        shutil.copytree(source, small, copy_function=shutil.copyfile)
        small.chmod(0o700)
        write_run(large, scaled(TRIALS), seed=1)
        report(source.resolve().name, latency(small))
        report(f"at {TRIALS:,} trials", latency(large))
        endurance(small)
