"""What a reader must know before trusting a comparison of groups."""

from collections.abc import Sequence

import polars as pl

from .scope import COUNTED, Scope, collect

_WHO = {"config", "label", "harness", "model", "effort", "variant", "run"}
"""Groupings that are read as a contest on the same tasks."""
_AMOUNTS = {"cost": "Cost", "seconds": "Time", "tokens": "The token count"}


def uneven_tasks(scope: Scope, by: Sequence[str]) -> str:
    if not _WHO.issuperset(by):
        return ""
    met = collect(scope.trials.filter(COUNTED).select(*by, "task").unique())
    groups, tasks = met.select(by).n_unique() if met.height else 0, met["task"].n_unique()
    if met.height == tasks * groups:
        return ""
    shared = met["task"].unique_counts().eq(groups).sum()
    return (
        f"Not every {' and '.join(by)} has met every task ({shared:,} of {tasks:,} are shared), "
        "so the rates are not like for like."
    )


def transcript_coverage(scope: Scope) -> str:
    having = collect(
        scope.trials.select(pl.col("id").is_in(scope.calls["id"].implode()).sum())
    ).item()
    return f"{having:,} of {scope.size:,} trials had a transcript"


def partly_known(scope: Scope, column: str) -> str:
    unknown = collect(scope.trials.select(pl.col(column).null_count())).item()
    if unknown in (0, scope.size):
        return ""
    share = f"{unknown:,} of {scope.size:,} trials"
    return f"{_AMOUNTS[column]} is unknown for {share}; means are of the rest."
