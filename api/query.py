"""One question about a run, as `report` and the Python API ask it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from ..analysis.caveats import partly_known, uneven_tasks
from ..analysis.filter import apply_filter, columns_read
from ..analysis.grading import EXPLANATIONS, grade
from ..analysis.scope import Scope
from ..analysis.triage import Triage
from ..analysis.triage.what_if import as_judged
from ..analysis.view import View
from ..loaders.jsonl import Progress
from ..loaders.scan import scan_calls
from ..schemas.run import Run
from ..schemas.settings import Grading


@dataclass(frozen=True)
class Query:
    view: View
    by: Sequence[str]
    where: str
    sort: Sequence[str]
    x: str
    grading: Grading

    def scope_in(self, run: Run, progress: Progress = lambda share: None) -> Scope:
        named = columns_read(self.where) | {column.lower() for column in self.by}
        explain = self.view.explains or not EXPLANATIONS.isdisjoint(named)
        what_if = self.grading.what_if
        graded = grade(run, self.grading, explain=explain or bool(what_if))
        scope = apply_filter(as_judged(Triage(graded), what_if), self.where)
        if self.view.reads_calls:
            return replace(scope, calls=scan_calls(run, scope.trials, progress))
        return scope

    def answer(self, scope: Scope) -> pl.DataFrame:
        return self.view(scope, self.by, sort=self.sort, x=self.x)

    def caveats(self, scope: Scope) -> list[str]:
        if "solve_low" not in self.view.columns:
            return []
        by = [scope.column(name) for name in self.by or self.view.by]
        price = self.x.lower() if "x" in self.view.columns else "cost"
        return list(filter(None, [uneven_tasks(scope, by), partly_known(scope, price)]))


def split_names(names: str | Sequence[str]) -> list[str]:
    """Column names from a list, or from text with commas between them."""
    listed = [names] if isinstance(names, str) else names
    return [name.strip() for each in listed for name in each.split(",") if name.strip()]
