"""Rates and means per group, with clustered intervals. Each function gives a row per group."""

from collections.abc import Sequence
from functools import reduce

import polars as pl

from . import statistics as stats
from .scope import CELL, CELL_COLUMNS, CLUSTER, COUNTED, KEY, SOLVED

Keys = Sequence[str]
_Y, _X, _RATE, _VARIANCE, _COUNT = (pl.col(f"_{name}") for name in ("y", "x", "r", "v", "n"))


def beside(keys: Keys, first: pl.LazyFrame, *others: pl.LazyFrame) -> pl.LazyFrame:
    """The groups of `first`, with what the others know about them."""
    return reduce(
        lambda left, right: left.join(right, on=keys, how="left", nulls_equal=True), others, first
    )


def counts(trials: pl.LazyFrame, keys: Keys, **more: pl.Expr) -> pl.LazyFrame:
    """`trials`, `counted`, `solved` and `failed`, and any other aggregates."""
    return (
        trials.group_by(keys)
        .agg(trials=pl.len(), counted=COUNTED.sum(), solved=SOLVED.sum(), **more)
        .with_columns(failed=pl.col("counted") - pl.col("solved"))
    )


def solve_rates(trials: pl.LazyFrame, keys: Keys, k: int | None = None) -> pl.LazyFrame:
    """`solve_rate`, its `solve_se`, `solve_low` and `solve_high`, and `mean_score`.

    Each cell weighs the same. With `k`, also `reliable` and `reliable_tasks`.
    """
    # Keys that are part of a cell's own don't split it, and text is slow to group by.
    cell = [CELL, *(key for key in keys if key.removeprefix(KEY) not in CELL_COLUMNS)]
    size = pl.col("_size")
    rows = trials.filter(COUNTED).with_columns(_size=pl.len().over(cell))
    parts = {"_y": SOLVED / size, "_x": 1 / size, "_score": pl.col("score") / size}
    more = {"mean_score": stats.ratio(pl.col("_score"), _X)}
    if k:
        rows = rows.with_columns(_passes=SOLVED.sum().over(cell))
        parts["_chance"] = stats.pass_power_k(pl.col("_passes"), size, k) / size
        parts["_full"] = (size >= k) / size
        more["reliable"] = stats.ratio(pl.col("_chance"), pl.col("_full"))
        more["reliable_tasks"] = pl.col("_full").sum().round().cast(pl.Int64)
    clusters = (
        rows.with_columns(**parts).group_by(*keys, CLUSTER).agg(pl.col(*parts).sum(), _n=pl.len())
    )
    low, high = stats.wilson(_RATE, _VARIANCE, _COUNT)
    return _ratios(clusters, keys, _COUNT, **more).select(
        *keys,
        *more,
        solve_rate=_RATE,
        solve_se=_VARIANCE.sqrt(),
        solve_low=low,
        solve_high=high,
    )


def tool_error_rates(trials: pl.LazyFrame, keys: Keys) -> pl.LazyFrame:
    """`tool_calls`, `tool_errors`, `tool_error_rate`, `error_low` and `error_high`."""
    errors, calls = pl.col("tool_errors"), pl.col("tool_calls")
    clusters = (
        trials.filter(REPORTS_TOOLS).group_by(*keys, CLUSTER).agg(_y=errors.sum(), _x=calls.sum())
    )
    low, high = stats.wilson(_RATE, _VARIANCE, _COUNT)
    return _ratios(clusters, keys, _X, tool_errors=_Y.sum()).select(
        *keys, errors, tool_calls=_COUNT, tool_error_rate=_RATE, error_low=low, error_high=high
    )


def undo_rates(trials: pl.LazyFrame, keys: Keys) -> pl.LazyFrame:
    """`undo_rate`, `undo_low` and `undo_high`, over the counted trials where it is known."""
    undone = pl.col("undone")
    known = trials.filter(COUNTED, undone.is_not_null())
    clusters = known.group_by(*keys, CLUSTER).agg(_y=undone.sum(), _x=pl.len())
    low, high = stats.wilson(_RATE, _VARIANCE, _COUNT)
    return _ratios(clusters, keys, _X).select(*keys, undo_rate=_RATE, undo_low=low, undo_high=high)


REPORTS_TOOLS = (
    (pl.col("outcome") != "excluded")
    & pl.col("tool_calls").is_not_null()
    & pl.col("tool_errors").is_not_null()
)
"""Calls whose errors are unknown would pass for calls without errors."""


def means(trials: pl.LazyFrame, keys: Keys, column: str) -> pl.LazyFrame:
    """`mean`, `mean_low` and `mean_high` of a column, over the trials where it is known."""
    mean, variance, clusters = (pl.col(column + part) for part in ("", "_variance", "_n"))
    low, high = stats.t_interval(mean, variance, clusters)
    return estimates(trials, keys, column).select(*keys, mean=mean, mean_low=low, mean_high=high)


def estimates(trials: pl.LazyFrame, keys: Keys, name: str) -> pl.LazyFrame:
    """The mean of a column, or the solve `rate`, as NAME, NAME_variance and NAME_n (clusters)."""
    if name == "rate":
        size = pl.len().over(*keys, CELL)
        rows = trials.filter(COUNTED).with_columns(_y=SOLVED / size, _x=1 / size)
    else:
        rows = trials.drop_nulls(name).with_columns(_y=name, _x=1)
    clusters = rows.group_by(*keys, CLUSTER).agg(_Y.sum(), _X.sum())
    groups = _ratios(clusters, keys, _X, _clusters=pl.len())
    named = {name: _RATE, f"{name}_variance": _VARIANCE, f"{name}_n": pl.col("_clusters")}
    return groups.select(*keys, **named)


def _ratios(clusters: pl.LazyFrame, keys: Keys, count: pl.Expr, **more: pl.Expr) -> pl.LazyFrame:
    return clusters.group_by(keys).agg(
        _r=stats.ratio(_Y, _X), _v=stats.ratio_variance(_Y, _X), _n=count.sum(), **more
    )
