"""From a run's records to graded trials: what was solved, and what counts."""

import polars as pl

from ..schemas.plan import SINCE, STATE, Plan
from ..schemas.run import Run
from ..schemas.settings import NOISE, Grading
from ..schemas.trials import COLUMNS, EXCLUDED, UNGRADED_FAILS, UTC_TIME
from .causes import cause
from .complaints import complaints, with_gist
from .scope import CELL, CELL_COLUMNS, CLUSTER, COUNTED, ROW, Scope, collect

EXPLANATIONS = frozenset({"cause", "complaint"})
"""The columns that cost a pass over all diagnostics."""

CHECK_PASSED = pl.element().struct.field("score") >= 1 - NOISE


def grade(run: Run, grading: Grading, *, explain: bool = True) -> Scope:
    """With `explain` off, the `EXPLANATIONS` are left null."""
    score, outcome, checks = pl.col("score"), pl.col("outcome"), pl.col("checks").list
    ungraded_fails = (
        pl.col(UNGRADED_FAILS) if grading.ungraded is None else pl.lit(grading.ungraded == "fail")
    )
    has_checks = pl.when(checks.eval(CHECK_PASSED.is_not_null()).list.any())
    failing = checks.filter(~CHECK_PASSED)
    trials = (
        run.records.lazy()
        .with_row_index(ROW)
        .with_columns(
            _numbered(pl.struct(CELL_COLUMNS)).alias(CELL),
            _numbered(pl.struct("user", pl.when(pl.col("user").is_null()).then("task"))).alias(
                CLUSTER
            ),
            *(pl.lit(None, pl.String).alias(name) for name in EXPLANATIONS),
            outcome=pl.when(EXCLUDED)
            .then(pl.lit("excluded"))
            .when(score.is_null())
            .then(pl.lit("ungraded"))
            .when(score >= grading.threshold - NOISE)
            .then(pl.lit("solved"))
            .otherwise(pl.lit("failed")),
            checks_total=has_checks.then(
                checks.eval(CHECK_PASSED).list.drop_nulls().list.len()
            ).cast(pl.Int64),
            checks_passed=has_checks.then(checks.eval(CHECK_PASSED).list.sum()).cast(pl.Int64),
            failed_check=pl.when(score.is_not_null()).then(
                failing.list.first().struct.field("check")
            ),
        )
        .with_columns(
            _solved=outcome == "solved",
            _counted=~pl.col(EXCLUDED) & (score.is_not_null() | ungraded_fails),
        )
        .select(*COLUMNS, pl.exclude(*COLUMNS))
        .collect()
    )
    if explain:
        trials = with_gist(trials.with_columns(complaints(trials))).with_columns(cause=cause())
    return planned(trials.rechunk(), grading.k or _usual_cell_size(trials), run.plan)


def planned(graded: pl.DataFrame, k: int, plan: Plan) -> Scope:
    """The graded trials, beside those that the plan still lacks a row for."""
    unfinished = graded.clear().with_columns(
        pl.lit(None, pl.String).alias(STATE), pl.lit(None, UTC_TIME).alias(SINCE)
    )
    if not plan.trials.is_empty():
        waiting = plan.trials.lazy().join(
            graded.lazy().select("id"), "id", "anti", maintain_order="left"
        )
        # Rows know better than the plan what a config is called and what a task is about.
        for key, *told in (
            ("config", "label", "harness", "model", "effort"),
            ("task", "surface", "stage"),
        ):
            known = graded.lazy().group_by(key).agg(pl.col(told).last())
            waiting = waiting.update(known, on=key, maintain_order="left")
        unfinished = pl.concat([unfinished, collect(waiting)], how="diagonal_relaxed")
    return Scope(graded, k, unfinished, has_plan=not plan.trials.is_empty())


def _numbered(key: pl.Expr) -> pl.Expr:
    """The same small number for equal keys, which groups far faster than their text."""
    return pl.col(ROW).first().over(key)


def _usual_cell_size(trials: pl.DataFrame) -> int:
    """The commonest size, and the smaller on a tie, since that leaves fewer cells out."""
    sizes = trials.lazy().filter(COUNTED).group_by(CELL).len()
    return sizes.select(pl.col("len").mode().min()).collect().item() or 1
