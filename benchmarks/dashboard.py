"""How fast the dashboard starts and answers, beside an empty Textual app in the same run.

Usage: python benchmarks/dashboard.py [RUN]
"""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from terminal import launch

from benchview.demo.runs import scaled, write_run

BENCHVIEW = str(Path(sys.executable).with_name("benchview"))
PEER = [sys.executable, str(Path(__file__).with_name("empty_app.py"))]
TRIALS = 100_000
PAGE_DOWN = "\x1b[6~"
FILTERS = ("harness=codex", "cost>0.05", "surface=api,jobs", "variant=with", "task!=*webhook*")
PANES = ("Overview", "Surfaces", "Tools", "Frontier", "Checks", "Trials")
Timings = dict[str, list[float]]


def start_up(run: str) -> Timings:
    timings: Timings = defaultdict(list)
    for _ in range(11):
        with launch(PEER) as terminal:
            timings["empty app's first paint"].append(terminal.wait_for("painted"))
        with launch([BENCHVIEW, run]) as terminal:
            timings["first paint"].append(terminal.wait_for("benchview"))
            timings["figures on screen"].append(terminal.wait_for("$/trial"))
    return timings


def answers(run: Path) -> Timings:
    timings: Timings = defaultdict(list)
    with launch(PEER) as terminal:
        terminal.wait_for("painted")
        terminal.settle()
        timings["empty app's redraw"] = [terminal.press("a") for _ in range(9)]
    for index in range(len(FILTERS)):
        with launch([BENCHVIEW, str(run)]) as terminal:
            terminal.wait_for("$/trial")
            terminal.settle(quiet=2)
            for number, pane in enumerate(PANES[1:], 2):
                timings[f"first switch to {pane}"].append(terminal.press(str(number)))
            timings["a page of trials"] += [terminal.press(PAGE_DOWN) for _ in range(3)]
            for number, pane in enumerate(PANES, 1):
                timings["switch back to a pane"].append(terminal.press(str(number)))
                terminal.press(f"/{FILTERS[(index + number) % len(FILTERS)]}")
                timings[f"filter on {pane}"].append(terminal.press("\r"))
                pasted = f"/trial>0 {FILTERS[index]}\r"
                timings["filter pasted with its Enter"].append(terminal.press(pasted))
    return timings


def report(title: str, timings: Timings) -> None:
    peer = median(next(iter(timings.values())))
    print(f"\n| {title} | median | slowest | × peer |\n|---|--:|--:|--:|")
    for name, seconds in timings.items():
        times = f"{median(seconds) * 1000:.0f} ms | {max(seconds) * 1000:.0f} ms"
        print(f"| {name} | {times} | {median(seconds) / peer:.2f} |")


def main() -> None:
    report("start-up", start_up(sys.argv[1] if sys.argv[1:] else "sample_results"))
    with TemporaryDirectory() as folder:
        write_run(Path(folder, "large"), scaled(TRIALS), seed=1)
        report(f"at {TRIALS:,} trials", answers(Path(folder, "large")))


if __name__ == "__main__":
    main()
