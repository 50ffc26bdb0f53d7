"""Opening runs for a headless command."""

import sys
from collections.abc import Sequence
from pathlib import Path

from ..loaders.runs import load_runs
from ..schemas.errors import BenchviewError
from ..schemas.run import Run
from .messages import warn


def open_runs(paths: Sequence[Path], *, plan_will_do: bool = False) -> Run:
    run = load_runs(paths)
    if run.records.is_empty() and (run.plan.trials.is_empty() or not plan_will_do):
        first = f"; {run.problems[0]}" if run.problems else ""
        raise BenchviewError(f"{run.paths[0]}: no trials yet{first}")
    if sys.stderr.isatty() and run.name != " + ".join(path.name for path in paths):
        warn(f"run {run.name}")
    return run
