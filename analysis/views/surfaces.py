import polars as pl

from ...schemas.units import Unit
from .. import rates
from ..view import Request, View


def _query(request: Request) -> pl.LazyFrame:
    trials, keys = request.trials, request.keys
    groups = rates.beside(keys, rates.counts(trials, keys), rates.solve_rates(trials, keys))
    return groups.with_columns(
        fail_rate=1 - pl.col("solve_rate"),
        fail_low=1 - pl.col("solve_high"),
        fail_high=1 - pl.col("solve_low"),
    )


SURFACES = View(
    "surfaces",
    "where trials fail, worst first",
    by=("surface",),
    columns={
        **dict.fromkeys(("trials", "failed"), Unit.COUNT),
        **dict.fromkeys(("fail_rate", "fail_low", "fail_high"), Unit.RATE),
        "counted": Unit.COUNT,
    },
    query=_query,
    order=("-fail_rate",),
)
