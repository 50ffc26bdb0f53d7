"""The choices that decide how trials are graded."""

from dataclasses import dataclass
from typing import Literal, get_args

from .errors import BenchviewError

NOISE = 1e-9
"""Scores this close are equal: a sum of weights can miss 1 by a rounding error."""

Ungraded = Literal["fail", "skip"]


@dataclass(frozen=True)
class Grading:
    threshold: float = 1.0
    """The lowest score that counts as solved."""
    ungraded: Ungraded | None = None
    """What to do with a trial that has no verdict. None follows the run's producer."""
    k: int | None = None
    """The k of pass^k. None takes the run's most common cell size."""

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise BenchviewError(f"threshold must be from 0 to 1, not {self.threshold}")
        if self.ungraded not in (None, *get_args(Ungraded)):
            raise BenchviewError(f"ungraded must be 'fail' or 'skip', not '{self.ungraded}'")
        if self.k is not None and not 1 <= self.k <= 1_000_000:
            raise BenchviewError(f"k must be from 1 to 1,000,000, not {self.k}")
