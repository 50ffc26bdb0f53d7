"""The graded trials that a view is asked about."""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, reduce
from typing import Self

import polars as pl

from ..schemas.calls import CALLS
from ..schemas.errors import resolve_name
from ..schemas.notes import Note
from ..schemas.plan import KNOWN_AHEAD, Plan
from ..schemas.trials import EVIDENCE, with_nulls

COUNTED = pl.col("_counted")
"""In the rates: not excluded, and graded unless ungraded trials count as failures."""
SOLVED = pl.col("_solved")
UNSOLVED = COUNTED & ~SOLVED
CONTROL = pl.col("_control")
"""Of a config that tests the grader, and is no contestant."""
CONTROLS = {"oracle": True, "foil": False, "null": False, "nop": False}
"""Their names, and whether each must pass."""
ROW = "_row"
"""A trial's place among all of the run's."""
ARRIVAL = "_arrival"
"""Its place in the order that the rows were written."""
KEY = "_by_"
"""Starts the name of a column's copy that a view groups by."""
CELL_COLUMNS = ("run", "task", "config", "variant")
CELL = "_cell"
"""A 64-bit hash of the `CELL_COLUMNS`, which groups far faster than their text."""
TASK = "_task_hash"
"""The same for the task alone."""
CLUSTER = "_cluster"
"""The same for the user where there is one, else for the task."""
ALONE = "_one_offs"
"""A column that is there only if no task has two trials, which spares queries some steps."""


_MULTIPLIER = pl.lit(0x9E3779B97F4A7C15, pl.UInt64)
_FEWEST_STREAMED, _SMALLEST_STREAMED_CELL = 400_000, 10
_STREAMING = ContextVar("streaming", default=False)


def is_streaming() -> bool:
    """Whether this runs in the `Scope.engine` of a scope that streams."""
    return _STREAMING.get()


def collect(query: pl.LazyFrame) -> pl.DataFrame:
    return query.collect(engine="streaming" if is_streaming() else "in-memory")


def hashed(*columns: str) -> pl.Expr:
    """A polynomial, not an XOR, in which two equal columns would cancel."""
    hashes = (pl.col(name).hash() for name in columns)
    return reduce(lambda before, this: before * _MULTIPLIER + this, hashes)


@dataclass(frozen=True)
class Scope:
    everything: pl.DataFrame
    """Every graded trial of the run, in or out of scope."""
    k: int
    unfinished: pl.DataFrame
    """All planned trials that have no row: the same columns, `STATE` and `SINCE`."""
    plan: Plan
    retired: Callable[[], pl.DataFrame]
    """All retired trials, graded when first asked for: the same columns and the `RETIREMENT`."""
    context: pl.Series
    """The shapes of the lines that flawless trials print."""
    notes: tuple[Note, ...]
    votes: pl.DataFrame
    """All pairwise votes."""
    conditions: tuple[pl.Expr, ...] = ()
    mask: pl.Series | None = None
    keeps_controls: bool = False
    calls: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=CALLS))
    """Empty until the transcripts have been scanned."""

    @cached_property
    def _kept(self) -> pl.Series | None:
        """Controls are left out, unless they are all that was asked for."""
        controls = self.everything["_control"]
        if self.keeps_controls or not controls.any():
            return self.mask
        contestants = ~controls if self.mask is None else self.mask & ~controls
        return contestants if contestants.any() else self.mask

    @property
    def trials(self) -> pl.LazyFrame:
        """Lazy, so that a query pays to filter only the columns that it reads."""
        frame = self.everything.lazy()
        return frame if self._kept is None else frame.filter(self._kept)

    @property
    def streams(self) -> bool:
        """Polars' streaming engine is the faster only for many trials in few groups."""
        return self.everything.height >= _FEWEST_STREAMED and self.k >= _SMALLEST_STREAMED_CELL

    @contextmanager
    def engine(self) -> Generator[None]:
        """Within it, `collect` uses the engine that suits these trials."""
        before = _STREAMING.set(self.streams)
        try:
            yield
        finally:
            _STREAMING.reset(before)

    @property
    def has_users(self) -> bool:
        return self.everything["user"].count() > 0

    @property
    def has_plan(self) -> bool:
        return not self.plan.trials.is_empty()

    @property
    def knows_plan(self) -> bool:
        """False under a filter on results too, which a trial that hasn't run can't be put to."""
        read = {name for condition in self.conditions for name in condition.meta.root_names()}
        # A bare word looks in the complaint as well as in the task and config.
        read -= {"complaint"} if {"task", "config"} <= read else set()
        return self.has_plan and read <= KNOWN_AHEAD

    @property
    def unfinished_trials(self) -> pl.LazyFrame:
        return self.unfinished.lazy().filter(pl.lit(True), *self.conditions)

    @property
    def retired_trials(self) -> pl.LazyFrame:
        return self.retired().lazy().filter(pl.lit(True), *self.conditions)

    @property
    def kept_votes(self) -> pl.LazyFrame:
        """With the trials' other columns as nulls. A term on `config` must hold for both sides."""
        votes = with_nulls(self.votes.lazy(), self.everything.schema)
        for side in ("left", "right") if self.conditions else ():
            votes = votes.with_columns(config=side, label=side).filter(*self.conditions)
        return votes

    @property
    def size(self) -> int:
        return self.everything.height if self._kept is None else int(self._kept.sum())

    @property
    def columns(self) -> list[str]:
        """The trials' flat columns, which users can group and sort by."""
        names = self.everything.columns
        return [name for name in names if not name.startswith("_") and name not in EVIDENCE]

    def has(self, *columns: str) -> bool:
        """Whether the run has a value in any of these, or may yet have: it has no rows so far."""
        is_empty = self.everything.is_empty() and self.votes.is_empty()
        return is_empty or any(self.everything[name].count() for name in columns)

    @cached_property
    def tally(self) -> Callable[[str], pl.DataFrame]:
        """Each `value` of a column as text, with its `len`, over the whole run. It is kept."""
        everything = self.everything

        @cache
        def count(name: str) -> pl.DataFrame:
            values = everything.lazy().group_by(value=pl.col(name).cast(pl.String))
            return values.len().collect(engine="streaming")

        return count

    def column(self, name: str) -> str:
        return resolve_name("column", name, self.columns)

    def narrow(self, condition: pl.Expr) -> Self:
        mask = collect(self.everything.lazy().select(condition.fill_null(False))).to_series()
        mask = mask if self.mask is None else self.mask & mask
        return replace(self, mask=mask, conditions=(*self.conditions, condition))

    def unfiltered(self) -> Self:
        return replace(self, mask=None, conditions=())

    def with_controls(self) -> Self:
        """For lists of trials, as opposed to figures about them."""
        return replace(self, keeps_controls=True)
