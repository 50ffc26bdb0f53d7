"""The command line's grammar. Importing it is cheap."""

import os
from argparse import (
    SUPPRESS,
    Action,
    ArgumentParser,
    ArgumentTypeError,
    Namespace,
    RawDescriptionHelpFormatter,
)
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from ..schemas.errors import BenchviewError, nearest
from ..schemas.notes import VERDICTS
from ..schemas.settings import WHAT_IFS, Grading, Opening, Options

_LATEST = Path("results/latest")
_PATH_HELP = (
    "a run folder, a results file, a 'latest' link or a folder of runs; default: results/latest"
)
_FILTER_HELP = "keep the trials that match, such as 'harness=codex surface=workers,cli cost>0.5'"
_UNSET = ("paths", "where", "k", "ungraded", "what_if", "notes", "map")


class _Parser(ArgumentParser):
    def __init__(self, command: str, description: str, epilog: str = "") -> None:
        super().__init__(
            f"benchview {command}".strip(),
            description=description,
            epilog=epilog,
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        # For the commands that lack these options.
        self.set_defaults(threshold=1.0, **dict.fromkeys(_UNSET))

    def error(self, message: str) -> NoReturn:
        raise BenchviewError(f"{message} (see '{self.prog} --help')")


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> NoReturn:
        from importlib.metadata import version

        print(f"benchview {version('benchview')}")
        parser.exit()


def _share(text: str) -> float:
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise ArgumentTypeError(f"'{text}' is not a share, such as 0.02 or 2%") from None


def _add_paths(parser: ArgumentParser) -> None:
    parser.add_argument("paths", metavar="PATH", type=Path, nargs="*", help=_PATH_HELP)


def _add_filter(parser: ArgumentParser) -> None:
    parser.add_argument("--where", metavar="FILTER", action="append", help=_FILTER_HELP)


def _add_trial_options(parser: ArgumentParser) -> None:
    _add_filter(parser)
    parser.add_argument(
        "--k", type=int, help="the k of pass^k; default: the run's most common number of repeats"
    )
    parser.add_argument(
        "--what-if",
        choices=WHAT_IFS,
        help="apply verdicts: trials hit by a grader bug pass, or their tasks drop out",
    )
    _add_reading_options(parser)


def _pair(text: str) -> tuple[str, str]:
    name, sign, column = text.partition("=")
    if not sign:
        raise ArgumentTypeError(f"'{text}' is not NAME=COLUMN, such as task=question_id")
    return name.strip(), column.strip()


def _add_opening_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--map",
        metavar="NAME=COLUMN",
        type=_pair,
        action="append",
        help="which of a table's columns is the task, score and so on; a.b reaches into an object",
    )
    parser.add_argument(
        "--notes",
        metavar="FILE",
        type=Path,
        help="keep verdicts in this file, as for a run that is read-only",
    )


def _add_reading_options(parser: ArgumentParser) -> None:
    _add_opening_options(parser)
    parser.add_argument(
        "--threshold", type=float, default=1.0, help="the lowest score that is solved; default: 1"
    )
    parser.add_argument(
        "--ungraded",
        choices=("fail", "skip"),
        help="count trials with no verdict as failures, or leave them out; "
        "default: as the run's producer does",
    )


def _add_format(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        type=str.lower,
        choices=("table", "md", "csv", "json"),
        default="table",
        help="csv and json are unrounded, with rates from 0 to 1; default: table",
    )


def _add_dashboard_options(parser: ArgumentParser) -> None:
    _add_trial_options(parser)
    parser.add_argument(
        "--theme",
        choices=("dark", "light"),
        default=os.environ.get("BENCHVIEW_THEME", "dark"),
        help="default: $BENCHVIEW_THEME, else dark",
    )


def dashboard_parser() -> ArgumentParser:
    listed = "\n".join(f"  {name:<12}{about}" for name, (about, _) in COMMANDS.items())
    parser = _Parser(
        "",
        "Explore AI-agent benchmark runs. With no command, opens the dashboard.",
        f"commands (each takes --help):\n{listed}",
    )
    _add_paths(parser)
    _add_dashboard_options(parser)
    parser.add_argument(
        "--version", action=_Version, nargs=0, default=SUPPRESS, help="print the version and exit"
    )
    return parser


def _report() -> ArgumentParser:
    from ..analysis.views import VIEWS

    listed = "\n".join(f"  {name:<15}{view.about}" for name, view in VIEWS.items())
    parser = _Parser("report", "Print one view of a run.", f"views:\n{listed}")
    _add_paths(parser)
    parser.add_argument(
        "--view", metavar="NAME", help="default: summary, or ratings if there are only votes"
    )
    parser.add_argument(
        "--by", metavar="COL,COL", action="append", default=[], help="group by these trial columns"
    )
    parser.add_argument(
        "--sort",
        metavar="[-]COL",
        action="append",
        default=[],
        help="sort by a column of the view; a minus puts the largest first",
    )
    parser.add_argument(
        "--x", default="cost", help="the frontier's price: cost (default), seconds or tokens"
    )
    parser.add_argument(
        "--baseline", metavar="GROUP", help="what compare measures against; default: the leader"
    )
    parser.add_argument(
        "--difference",
        metavar="D",
        type=_share,
        help="the difference, such as 0.02 or 2%%, that compare's more_tasks would find; "
        "default: the one seen",
    )
    parser.add_argument(
        "--tolerance",
        metavar="SHARE",
        type=_share,
        default=Options.tolerance,
        help="how much of the best quality routing may give up; default: %(default)s",
    )
    _add_trial_options(parser)
    _add_format(parser)
    return parser


def _show() -> ArgumentParser:
    parser = _Parser("show", "Print one trial or transcript file, or two side by side.")
    parser.add_argument("path", metavar="PATH", type=Path, help="a run, or a transcript file")
    parser.add_argument(
        "trials",
        metavar="TRIAL",
        nargs="*",
        help="a trial's id, the end of one, or a filter that keeps one trial; "
        "after a transcript file, a second file",
    )
    parser.add_argument("--full", action="store_true", help="unfold every step")
    _add_reading_options(parser)
    _add_format(parser)
    return parser


def _search() -> ArgumentParser:
    parser = _Parser("search", "List the trials whose diagnostics or transcript hold a text.")
    parser.add_argument("paths", metavar="PATH", type=Path, nargs="+", help="a run")
    parser.add_argument(
        "text",
        metavar="TEXT",
        help="plain text, in any letter case; put -- before one that starts with -",
    )
    _add_trial_options(parser)
    _add_format(parser)
    return parser


def _triage() -> ArgumentParser:
    parser = _Parser(
        "triage",
        "Print what points at a broken grader or machine, most urgent first.",
        "Exits with 1 while a suspect is open. 'benchview note' closes one.",
    )
    _add_paths(parser)
    parser.add_argument(
        "--follow",
        action="store_true",
        help="go on to print each new finding; json is then an object a line",
    )
    _add_filter(parser)
    _add_reading_options(parser)
    _add_format(parser)
    return parser


def _note() -> ArgumentParser:
    listed = "\n".join(f"  {verdict:<16}{meaning}" for verdict, meaning in VERDICTS.items())
    parser = _Parser(
        "note", "Record a verdict on a task's failures, or on one trial.", f"verdicts:\n{listed}"
    )
    _add_paths(parser)
    parser.add_argument("--task", help="the task whose suspects it settles")
    parser.add_argument("--trial", metavar="ID", help="one trial, named as for 'show'")
    parser.add_argument("--verdict", type=str.lower, choices=VERDICTS, metavar="V", required=True)
    parser.add_argument("--reason", metavar="TEXT", default="", help="why, for whoever reads it")
    _add_reading_options(parser)
    return parser


def _export() -> ArgumentParser:
    parser = _Parser(
        "export", "Write runs as one Parquet file, which benchview and other tools open."
    )
    _add_paths(parser)
    parser.add_argument("--out", metavar="FILE", required=True, help="new, or an earlier export")
    _add_filter(parser)
    _add_opening_options(parser)
    return parser


def _replay() -> ArgumentParser:
    parser = _Parser("replay", "Write a finished run again, in the order that it happened.")
    parser.add_argument("path", metavar="PATH", type=Path, help="the finished run")
    parser.add_argument("out", metavar="OUT", type=Path, help="a new or empty folder")
    parser.add_argument(
        "--speed",
        metavar="N",
        type=float,
        default=300,
        help="times as fast as it ran; default: 300",
    )
    return parser


def _completion() -> ArgumentParser:
    parser = _Parser(
        "completion",
        "Print a script for a shell's start-up file.",
        'bash:  eval "$(benchview completion bash)"\n'
        'zsh:   eval "$(benchview completion zsh)"\n'
        "fish:  benchview completion fish | source",
    )
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))
    return parser


def _demo() -> ArgumentParser:
    parser = _Parser("demo", "Open the dashboard on generated runs.")
    parser.add_argument("--live", action="store_true", help="show a run in progress")
    parser.add_argument("--seed", type=int, default=1, help="the same seed gives the same runs")
    parser.add_argument(
        "--transcripts", metavar="N", type=int, help="how many trials get one; default: all"
    )
    parser.add_argument(
        "--out",
        metavar="FOLDER",
        type=Path,
        help="write the runs to this new or empty folder, and don't open them",
    )
    _add_dashboard_options(parser)
    return parser


COMMANDS: dict[str, tuple[str, Callable[[], ArgumentParser]]] = {
    "report": ("print one view of a run", _report),
    "show": ("print one trial, or two side by side", _show),
    "search": ("find a text in diagnostics and transcripts", _search),
    "triage": ("tell a broken grader from a failing agent", _triage),
    "note": ("record a verdict on a task or a trial", _note),
    "export": ("write runs as one Parquet file", _export),
    "replay": ("write a finished run again as if it were running", _replay),
    "completion": ("print a script that makes bash, zsh or fish complete benchview", _completion),
    "demo": ("open the dashboard on generated runs", _demo),
}
"""Each is run by the module of its name."""


def parse_arguments(argv: Sequence[str]) -> Namespace:
    words = _join_sort_values(argv)
    if words and words[0] in COMMANDS:
        command, parser = words[0], COMMANDS[words.pop(0)][1]()
    else:
        _refuse_misspelt_command(words)
        command, parser = "dashboard", dashboard_parser()
    # The intermixed parser would take what follows "--" for options.
    arguments = parser.parse_args(words) if "--" in words else parser.parse_intermixed_args(words)
    arguments.command = command
    arguments.opening = Opening(
        arguments.paths or [_LATEST], arguments.notes, dict(arguments.map or ())
    )
    arguments.where = " ".join(arguments.where or ())
    arguments.grading = Grading(
        arguments.threshold, arguments.ungraded, arguments.k, arguments.what_if
    )
    return arguments


def _join_sort_values(argv: Sequence[str]) -> list[str]:
    """argparse would take the "-cost" of "--sort -cost" for an option."""
    words: list[str] = []
    for word in argv:
        if words[-1:] == ["--sort"] and not word.startswith("--"):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def _refuse_misspelt_command(words: Sequence[str]) -> None:
    if not words or not words[0].isalpha() or len(words[0]) > 20 or Path(words[0]).exists():
        return
    if meant := nearest(words[0], COMMANDS):
        raise BenchviewError(
            f"{words[0]}: no such file, folder or command: did you mean '{meant}'?"
        )
