import polars as pl

from ...schemas.plan import STATE
from ...schemas.units import Unit
from ..pace import IS_REMAINING, overlap
from ..scope import Scope
from ..statistics import total
from ..view import Request, View

_STATES = ("done", "running", "pending", "abandoned", "missing")


def _planned(scope: Scope) -> pl.LazyFrame:
    """The rows are the truth: a trial is done if it has one, whatever the producer's state says."""
    done = scope.trials.with_columns(pl.lit("done").alias(STATE))
    usual = (
        scope.everything.lazy()
        .group_by("config")
        .agg(_seconds=pl.col("seconds").mean(), _cost=pl.col("cost").mean())
    )
    overall = scope.everything.select(pl.col("seconds", "cost").mean()).row(0)
    # A config that hasn't run yet is expected to be an average one.
    seconds, cost = (
        pl.coalesce(name, pl.lit(mean, pl.Float64))
        for name, mean in zip(("_seconds", "_cost"), overall, strict=True)
    )
    waiting = scope.unfinished_trials.join(usual, on="config", how="left").with_columns(
        _seconds=pl.when(IS_REMAINING).then(seconds / pl.lit(overlap(scope), pl.Float64)),
        _cost=pl.when(IS_REMAINING).then(cost),
    )
    return pl.concat([done, waiting], how="diagonal_relaxed").with_columns(_has_plan=scope.has_plan)


def _query(request: Request) -> pl.LazyFrame:
    state, has_plan = pl.col(STATE), pl.when(pl.col("_has_plan").any())
    groups = request.trials.group_by(request.keys).agg(
        *(has_plan.then((state == name).sum()).alias(name) for name in _STATES[1:]),
        planned=has_plan.then(pl.len()),
        done=(state == "done").sum(),
        tasks=pl.col("task").filter(state == "done").n_unique(),
        cost=total(pl.col("cost")),
        _seconds=total(pl.col("_seconds")),
        _cost=total(pl.col("_cost")),
    )
    is_over = pl.when(pl.col("running") + pl.col("pending") == 0)
    return groups.with_columns(
        eta_seconds=is_over.then(0.0).otherwise("_seconds"),
        projected_cost=is_over.then("cost").otherwise(
            pl.col("cost").fill_null(0) + pl.col("_cost")
        ),
    )


PROGRESS = View(
    "progress",
    "how far the run has come, and what the rest will take",
    by=("config",),
    columns={
        **dict.fromkeys(("planned", *_STATES), Unit.COUNT),
        "eta_seconds": Unit.SECONDS,
        "tasks": Unit.COUNT,
        **dict.fromkeys(("cost", "projected_cost"), Unit.DOLLARS),
    },
    query=_query,
    order=(),
    rows=_planned,
    reads_plan=True,
)
