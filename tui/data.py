"""What the dashboard is showing: a graded run, and the filter on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import polars as pl

from ..analysis.filter import apply_filter, why_empty
from ..analysis.grading import grade
from ..analysis.scope import Scope, collect
from ..analysis.statistics import total
from ..analysis.view import View
from ..analysis.views.summary import SUMMARY
from ..display.names import Name, name_configs
from ..loaders.jsonl import Progress
from ..loaders.runs import load_runs
from ..schemas.run import Run
from ..schemas.settings import Grading


@dataclass(frozen=True)
class Totals:
    trials: int
    tasks: int
    configs: int
    cost: float | None
    unpriced: int
    ungraded: int


@dataclass(frozen=True)
class Data:
    run: Run
    grading: Grading
    whole: Scope
    names: dict[str, Name]
    """By config, best first, which is the order of every grid's columns."""
    where: str
    scope: Scope
    totals: Totals
    why_empty: str
    _views: dict[tuple[object, ...], pl.DataFrame] = field(
        default_factory=dict[tuple[object, ...], pl.DataFrame], init=False
    )

    def view(self, view: View, by: Sequence[str] = (), x: str = "cost") -> pl.DataFrame:
        """Worked out once, however many panels show it."""
        key = (view.name, *by, x)
        if key not in self._views:
            self._views[key] = view(self.scope, by, x=x)
        return self._views[key]

    def filtered(self, where: str) -> Self:
        scope = apply_filter(self.whole, where)
        why = why_empty(self.whole, where) if self.whole.size and not scope.size else ""
        return replace(self, where=where, scope=scope, totals=_totals(scope), why_empty=why)

    def with_calls(self, calls: pl.DataFrame) -> Self:
        return replace(self, scope=replace(self.scope, calls=calls))

    def within(self, conditions: Sequence[pl.Expr]) -> Self:
        if not conditions:
            return self
        return replace(self, scope=self.scope.narrow(pl.all_horizontal(conditions)))


def load_data(paths: Sequence[Path], grading: Grading, progress: Progress) -> Data:
    run = load_runs(paths, progress)
    # Sorted once here, so that lists and grids come out in order under any filter.
    run = replace(run, records=run.records.sort("task", "config", "run", "variant", "trial"))
    scope = grade(run, grading)
    return Data(run, grading, scope, _names(scope), "", scope, _totals(scope), "")


def _names(scope: Scope) -> dict[str, Name]:
    standings = SUMMARY(scope).select("config")
    described = scope.trials.group_by("config").agg(pl.col("label", "harness").last()).collect()
    return name_configs(standings.join(described, on="config", maintain_order="left").iter_rows())


def _totals(scope: Scope) -> Totals:
    totals = scope.trials.select(
        trials=pl.len(),
        tasks=pl.col("task").n_unique(),
        configs=pl.col("config").n_unique(),
        cost=total(pl.col("cost")),
        unpriced=pl.col("cost").null_count(),
        ungraded=(pl.col("outcome") == "ungraded").sum(),
    )
    return Totals(*collect(totals).row(0))
