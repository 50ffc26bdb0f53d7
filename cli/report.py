"""`benchview report`: one view, printed."""

import shutil
import sys
from argparse import Namespace

from .. import api
from ..analysis.filter import apply_filter, why_empty
from ..analysis.grading import grade
from ..analysis.views import VIEWS
from ..display.tables import render
from ..schemas.errors import BenchviewError, resolve_name
from ..schemas.run import Run
from .messages import warn, warn_of


def run(arguments: Namespace) -> int:
    view = VIEWS[resolve_name("view", arguments.view, VIEWS)]
    loaded = api.load(*arguments.paths)
    if loaded.records.is_empty():
        first = f"; {loaded.problems[0]}" if loaded.problems else ""
        raise BenchviewError(f"{loaded.paths[0]}: no trials yet{first}")
    by = ",".join(arguments.by)
    frame = api.view(
        loaded,
        view.name,
        by=by,
        where=arguments.where,
        sort=",".join(arguments.sort),
        k=arguments.k,
        threshold=arguments.threshold,
        ungraded=arguments.ungraded,
        x=arguments.x,
    )
    warn_of(loaded.problems)
    if frame.is_empty():
        warn(f"nothing to show: {_why_empty(loaded, view.name, arguments)}")
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    keys = sum(name not in view.columns for name in frame.columns) if view.by else 1
    units = view.units(frame, arguments.x)
    for piece in render(frame, units, arguments.format, width=width, keys=max(keys, 1)):
        sys.stdout.buffer.write(piece.encode())
    sys.stdout.buffer.flush()
    return 0


def _why_empty(loaded: Run, view: str, arguments: Namespace) -> str:
    scope = grade(loaded, arguments.grading)
    if apply_filter(scope, arguments.where).size:
        return f"these trials have no {view}"
    return why_empty(scope, arguments.where)
