import polars as pl

from ...schemas.units import Unit
from ..grading import CHECK_PASSED
from ..scope import COUNTED, ROW, SOLVED
from ..view import Request, View


def ran(check: str, scoring: pl.Expr | None = None) -> pl.Expr:
    """True for the counted trials that have a score for this check."""
    field = pl.element().struct.field
    scoring = field("score").is_not_null() if scoring is None else scoring
    return COUNTED & pl.col("checks").list.eval((field("check") == check) & scoring).list.any()


def failed(check: str) -> pl.Expr:
    """True for the trials that failed this check, first or not."""
    return ran(check, ~CHECK_PASSED)


def a_row_per_check(trials: pl.LazyFrame) -> pl.LazyFrame:
    checks = pl.col("checks")
    return (
        trials.filter(COUNTED, pl.col("checks_total") > 0)
        .with_columns(_position=pl.int_ranges(1, pl.col("checks_total") + 1))
        .explode("checks", "_position")
        .with_columns(check=checks.struct.field("check"), _failed=checks.struct.field("score") < 1)
        .filter(pl.col("_failed").is_not_null())
    )


def _query(request: Request) -> pl.LazyFrame:
    # A trial counts once, even in a group that spans several of its checks.
    per_trial = (
        request.trials.with_columns(_first=(pl.col("check") == pl.col("failed_check")))
        .group_by(*request.keys, ROW)
        .agg(pl.col("_position").max(), pl.col("_failed", "_first").any(), SOLVED.first())
    )
    return per_trial.group_by(request.keys).agg(
        position=pl.col("_position").max(),
        trials=pl.len(),
        failed=pl.col("_failed").sum(),
        failed_first=(pl.col("_first") & ~SOLVED).sum(),
        failed_on_solved=(pl.col("_failed") & SOLVED).sum(),
    )


CHECKS = View(
    "checks",
    "each task's checks in the verifier's order, with root failures apart",
    by=("task", "check"),
    columns=dict.fromkeys(
        ("position", "trials", "failed", "failed_first", "failed_on_solved"), Unit.COUNT
    ),
    query=_query,
    order=("task", "position"),
    rows=a_row_per_check,
)
