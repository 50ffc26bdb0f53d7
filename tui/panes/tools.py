"""Tool errors, as each harness reports them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...analysis.views.tools import TOOLS
from ...display.numbers import plural
from ..data import Data
from ..pages.groups import Groups, uncertainty
from ..tables.grid import with_heat
from ..tables.sheet import Order, Row, Sheet
from ..widgets.panel import Deck, Empty, Panel
from ..widgets.table import Table
from .pane import Pane

_CAVEAT = (
    "Harnesses count their own errors differently: one counts every non-zero exit, another no "
    "failed shell command. Compare within a harness, not across."
)
_UNREPORTED = Empty("These trials report no tool errors, so there is no rate to show.")
_MOST_ERRORS = Order("tool_errors", descending=True)


class ToolsPane(Pane):
    NAME = "Tools"
    ABOUT = "tool-error rates"
    BY = TOOLS.by

    def parts(self) -> Sequence[Panel[Any] | Deck]:
        return [
            Table(
                "Reported tool errors",
                lambda data: _rates(Groups(data, TOOLS, self.by), _CAVEAT),
                id="rates",
            ),
            Deck(
                Table(
                    "By config", lambda data: _rates(Groups(data, TOOLS, ["config"])), id="configs"
                ),
                Table("By surface", _by_surface, id="surfaces"),
                Table("Solved against failed", _by_outcome, id="outcomes"),
            ),
        ]


def _rates(groups: Groups, note: str = "") -> Sheet | Empty:
    if not groups.frame["tool_errors"].count():
        return _UNREPORTED
    make = groups.columns
    columns = [
        *make.names(groups.keys),
        make.figure("tool_error_rate", "errors", roles="bold"),
        make.fraction("tool_errors", "tool_calls", "calls"),
        make.interval("tool_error_rate", "error_low", "error_high", "warn", from_zero=True),
        make.bounds("error_low", "error_high", 1),
        make.figure("trials", "trials", 2, "muted"),
    ]
    return groups.sheet(columns, _facts, note=note, order=_MOST_ERRORS)


def _by_surface(data: Data) -> Sheet | Empty:
    groups = Groups(data, TOOLS, ["surface"])
    if not groups.frame["tool_errors"].count():
        return _UNREPORTED
    make = groups.columns
    columns = [make.name("surface", width=14), make.figure("tool_error_rate", "all", roles="bold")]
    sheet = groups.sheet(columns, _facts, subtitle="error rate", order=_MOST_ERRORS)
    return with_heat(sheet, data.names, groups.per_config(), "tool_error_rate")


def _by_outcome(data: Data) -> Sheet | Empty:
    sheet = _rates(Groups(data, TOOLS, ["harness", "outcome"]))
    if isinstance(sheet, Empty):
        return sheet
    return replace(
        sheet,
        frame=sheet.frame.sort("harness", "outcome", descending=[False, True], nulls_last=True),
    )


def _facts(row: Row) -> list[str]:
    if row["tool_errors"] is None:
        return ["tool errors are not reported"]
    counted = f"{plural(row['tool_errors'], 'error')} in {plural(row['tool_calls'], 'call')}"
    if row["tool_errors"] > row["tool_calls"]:
        return [counted, "the harness counts things that are not calls"]
    return [counted, uncertainty(row["error_low"], row["error_high"])]
