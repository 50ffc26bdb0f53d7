"""`benchview report`: one view, printed."""

import sys
from argparse import Namespace

from ..analysis.caveats import transcript_coverage
from ..analysis.filter import why_empty
from ..analysis.views import VIEWS
from ..api.query import Query, split_names
from ..display.tables import natural_width
from ..schemas.errors import resolve_name
from ..schemas.settings import WHAT_IFS, Options
from .messages import progress_line, warn, warn_of
from .output import print_frame, terminal_width
from .runs import open_runs


def run(arguments: Namespace) -> int:
    view = VIEWS[resolve_name("view", arguments.view, VIEWS)]
    by, sort = split_names(arguments.by), split_names(arguments.sort)
    options = Options(arguments.x, arguments.baseline, arguments.difference, arguments.tolerance)
    query = Query(view, by, arguments.where, sort, options, arguments.grading)
    loaded = open_runs(arguments.opening, plan_will_do=view.reads_plan)
    with progress_line("reading transcripts") as progress:
        scope = query.scope_in(loaded, progress)
    frame = query.answer(scope)
    units = view.units(frame, arguments.x)
    keys = frame.columns[: len({name.lower() for name in by or view.by}) * view.shows_keys]
    notes = (
        query.caveats(scope) if arguments.format in ("table", "md") or sys.stderr.isatty() else []
    )
    if not scope.size and frame.is_empty():
        notes = [f"nothing to show: {why_empty(scope.unfiltered(), arguments.where)}"]
    elif view.reads_calls:
        notes = [transcript_coverage(scope)]
    elif frame.is_empty():
        notes = [f"nothing to show: {view.why_empty or f'these trials have no {view.name}'}"]

    notes += query.warnings(scope, frame)
    if what_if := arguments.grading.what_if:
        notes.append(f"what-if is on ({WHAT_IFS[what_if]}): these are not the run's own figures")

    width = terminal_width() if arguments.format == "table" else None
    if width and view.brief and natural_width(frame, units) > width:
        asked = {*keys, *view.brief, *(term.removeprefix("-") for term in sort)}
        if "baseline" in units and frame.height:
            notes.insert(0, f"against {frame['baseline'][0]}")
        asked |= {name for name in ("ungraded", "excluded") if name in units and frame[name].sum()}
        notes.append(f"{frame.width - len(asked)} more columns in a pipe, or with --format csv")
        frame = frame.select(name for name in frame.columns if name in asked)
    print_frame(frame, units, arguments.format, keys=max(len(keys), 1))
    warn_of(loaded.problems)
    for note in notes:
        warn(note)
    return 0
