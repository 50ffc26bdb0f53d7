"""Sending each kind of task to the cheapest config that is good enough at it."""

from collections.abc import Sequence

import polars as pl

from .rates import beside
from .scope import CELL, COUNTED, SOLVED, collect
from .statistics import comparable, ratio

FOLDS = 10
_QUALITY, _COST, _FOLD = pl.col("quality"), pl.col("cost_per_trial"), pl.col("_fold")
_SUMS = ("_solved", "tasks", "_spent", "_priced")


def task_results(trials: pl.LazyFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Each config's `quality` and `cost_per_trial` on each task, with the task's `_fold`. A user's
    tasks share a fold; without users, each route's tasks are dealt out in turn."""
    user = pl.col("user")
    turn = pl.coalesce(user.rank("dense"), pl.struct(*keys, "task").rank("dense"))
    cells = (
        trials.filter(COUNTED)
        .group_by(*keys, CELL)
        .agg(
            pl.col("task", "config", "user").first(),
            quality=SOLVED.mean(),
            cost_per_trial=pl.col("cost").mean(),
        )
    )
    tasks = cells.group_by(*keys, "task", "config").agg(user.min(), _QUALITY.mean(), _COST.mean())
    return collect(tasks.with_columns(user.min().over("task")).with_columns(_fold=turn % FOLDS))


def choose(results: pl.LazyFrame, keys: Sequence[str], tolerance: float) -> pl.LazyFrame:
    """For each route, the `config` and its figures, and the `best` with its `best_quality`."""
    return _cheapest_good(_summed(results, [*keys, "config"]), keys, tolerance)


def held_out(results: pl.LazyFrame, keys: Sequence[str], tolerance: float) -> pl.LazyFrame:
    """For each route and fold: the `config` that the other folds chose, its figures on this one,
    and the fold's `_weight` in tasks. A route with no other tasks takes the choice for all."""
    folds = collect(_summed(results, [*keys, "config", "_fold"])).lazy()
    weights = results.group_by(*keys, "_fold").agg(_weight=pl.col("task").n_unique())

    def chosen(within: Sequence[str]) -> pl.LazyFrame:
        # Any one task is in one fold, so the sums over the other folds leave it out.
        others = folds.join(weights.select(_held=_FOLD.unique()), how="cross")
        trained = (
            others.filter(pl.col("_held") != _FOLD)
            .group_by(*within, "_held", "config")
            .agg(pl.col(_SUMS).sum())
        )
        picks = _cheapest_good(_with_means(trained), [*within, "_held"], tolerance)
        return picks.select(*within, "config", _fold="_held")

    picks = beside([*keys, "_fold"], weights, chosen(keys)).join(chosen([]), "_fold", "left")
    picks = picks.with_columns(config=pl.coalesce("config", "config_right"))
    return picks.join(folds, [*keys, "_fold", "config"], nulls_equal=True)


def scored(folds: pl.LazyFrame) -> pl.LazyFrame:
    """The whole policy's `quality`, `cost_per_trial` and `tasks`."""
    weight = pl.col("_weight")
    return folds.select(
        quality=ratio(_QUALITY * weight, weight),
        cost_per_trial=ratio(_COST * weight, weight.filter(_COST.is_not_null())),
        tasks=pl.col("tasks").sum(),
    )


def upper_bound(results: pl.LazyFrame) -> pl.LazyFrame:
    """Each task at the cheapest of its best configs, which is known only afterwards."""
    best = (
        results.sort(-comparable(_QUALITY), _COST, nulls_last=True)
        .group_by("task")
        .agg(_QUALITY.first(), _COST.first(), _tried=pl.len())
    )
    has_choice = pl.when((pl.col("_tried") > 1).any())
    return best.select(
        quality=has_choice.then(_QUALITY.mean()),
        cost_per_trial=has_choice.then(_COST.mean()),
        tasks=pl.len(),
    )


def _summed(results: pl.LazyFrame, keys: Sequence[str]) -> pl.LazyFrame:
    sums = results.group_by(keys).agg(
        _solved=_QUALITY.sum(), tasks=pl.len(), _spent=_COST.sum(), _priced=_COST.count()
    )
    return _with_means(sums)


def _with_means(sums: pl.LazyFrame) -> pl.LazyFrame:
    priced = pl.col("_priced")
    return sums.with_columns(
        quality=pl.col("_solved") / pl.col("tasks"),
        cost_per_trial=pl.when(priced > 0).then(pl.col("_spent") / priced),
    )


def _cheapest_good(configs: pl.LazyFrame, keys: Sequence[str], tolerance: float) -> pl.LazyFrame:
    """A config that met few of the tasks may only have met the easy ones, and can't be chosen."""
    tasks, rank = pl.col("tasks"), comparable(_QUALITY)
    return (
        configs.filter(4 * tasks >= tasks.max().over(keys))
        .sort(-rank, _COST, "config", nulls_last=True)
        .with_columns(
            best=pl.col("config").first().over(keys), best_quality=_QUALITY.max().over(keys)
        )
        .filter(rank >= comparable((1 - tolerance) * pl.col("best_quality")))
        .sort(comparable(_COST), -rank, "config", nulls_last=True)
        .unique(keys, keep="first")
    )
