"""Who is ahead, which tasks are hard, and where the tokens go."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from ...analysis.caveats import uneven_tasks
from ...analysis.views.summary import SUMMARY
from ...analysis.views.tokens import TOKENS
from ...display import numbers
from ...display.line import Line, Span
from ...display.marks import Mark, legend
from ...display.numbers import plural
from ...schemas.trials import TOKEN_PARTS
from ...schemas.units import Unit
from ..data import Data
from ..pages.groups import Groups, price_note, share, uncertainty
from ..pages.task_grid import task_grid
from ..tables.sheet import Column, Order, Row, Sheet
from ..widgets.panel import Deck, Empty, Panel
from ..widgets.table import Table
from .pane import Pane

# The dearer a kind of token, the taller its mark, so that the bars read without colour too.
_PART_MARKS = (
    Mark("▄", "accent", "input"),
    Mark("▂", "muted", "cache rd"),
    Mark("▅", "other", "cache wr"),
    Mark("▇", "warn", "output"),
)


def _legend_of(mark: Mark) -> Callable[[int], Line]:
    return lambda _: legend([mark])


class OverviewPane(Pane):
    NUMBER = 1
    NAME = "Overview"
    ABOUT = "standings, the hardest tasks, and tokens"
    BY = SUMMARY.by

    def parts(self) -> Sequence[Panel[Any] | Deck]:
        return [
            Table("Standings", self._standings, id="standings"),
            Deck(
                Table("Hardest tasks", task_grid, id="tasks"),
                Table("Tokens", self._tokens, id="tokens"),
            ),
        ]

    def _standings(self, data: Data) -> Sheet:
        groups = Groups(data, SUMMARY, self.by)
        frame, make, k = groups.frame, groups.columns, data.scope.k
        columns = [
            *make.names(groups.keys),
            make.figure("solve_rate", "solved", roles="bold"),
            make.fraction("solved", "counted", "trials", 2),
            *(
                make.figure(name, name, roles="warn")
                for name in ("ungraded", "excluded")
                if frame[name].sum()
            ),
            make.interval("solve_rate", "solve_low", "solve_high"),
            make.bounds("solve_low", "solve_high", 3),
            make.figure("reliable", f"pass^{k}"),
            make.figure("near_miss", "near miss", 6, "muted"),
            make.mean("cost_per_trial", "$/trial", "costed"),
            make.figure("cost_per_solve", "$/solve", 5, "muted"),
            make.figure("cost", "spent", 4, "muted"),
            make.figure("median_seconds", "median", 1),
        ]

        def facts(row: Row) -> list[str]:
            unpriced = row["trials"] - row["costed"]
            return [
                share(row["solved"], row["counted"], "solved"),
                f"cost unknown for {unpriced:,}" * bool(unpriced),
                uncertainty(row["solve_low"], row["solve_high"]),
                plural(row["tasks"], "task"),
                f"near miss over {plural(row['counted'] - row['solved'], 'failure')}"
                * (row["near_miss"] is not None),
                f"pass^{k} over {plural(row['reliable_tasks'], 'cell')} of {k} or more trials",
            ]

        note = f"{uneven_tasks(data.scope, self.by)} {price_note(data, 'cost')}".strip()
        subtitle = f"pass^{k}: solved {k} times out of {k}" if k > 1 else ""
        return groups.sheet(columns, facts, subtitle=subtitle, note=note)

    def _tokens(self, data: Data) -> Sheet | Empty:
        groups = Groups(data, TOKENS, self.by)
        make = groups.columns
        if not groups.frame["tokens"].count():
            return Empty("These trials report no tokens.")
        largest = groups.frame.select(pl.col("tokens_per_trial").max()).item() or 1

        def bar(row: Row, width: int) -> Line:
            if not row["tokens"]:
                return []
            scale = width * row["tokens_per_trial"] / largest / row["tokens"]
            spans: list[Span] = []
            running = drawn = 0
            for part, mark in zip(TOKEN_PARTS, _PART_MARKS, strict=True):
                running += row[part] or 0
                end = min(round(running * scale), width)
                spans.append(Span(mark.symbol * (end - drawn), mark.roles))
                drawn = end
            return spans

        columns = [
            *make.names(groups.keys, width=18),
            make.figure("tokens_per_trial", "per trial", roles="bold"),
            Column("", bar, 12, most=80, optional=1),
            *(
                replace(
                    make.figure(part, f"{mark.symbol} {mark.meaning}"), heading=_legend_of(mark)
                )
                for part, mark in zip(TOKEN_PARTS, _PART_MARKS, strict=True)
            ),
            make.figure("tokens", "total", 2),
            make.figure("cache_share", "cached"),
        ]

        def facts(row: Row) -> list[str]:
            cached, total = row["cache_share"], numbers.show(row["tokens"], Unit.TOKENS)
            return [
                f"{total} tokens in {plural(row['trials'], 'trial')}",
                ""
                if cached is None
                else f"{numbers.rate(cached)} of the prompt came from the cache",
            ]

        return groups.sheet(
            columns,
            facts,
            subtitle="the parts are totals over all trials",
            order=Order("tokens", True),
        )
