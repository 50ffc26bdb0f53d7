"""A loaded run."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from .evidence import Evidence, Trial, Workspace
from .transcript import Missing, Transcript

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Problem:
    """Something that could not be read."""

    file: Path
    line: int | None
    cause: str
    skipped: bool = False
    """Whether it cost a whole row."""

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else str(self.file)
        return f"{place}: {'skipped: ' if self.skipped else ''}{self.cause}"


@dataclass(frozen=True)
class Run:
    """One run, or several opened as one."""

    name: str
    paths: tuple[Path, ...]
    records: pl.DataFrame = field(repr=False)
    """A row per trial, before grading: the `LOADED` columns, then those that the source added."""
    problems: tuple[Problem, ...] = field(default=(), repr=False)
    evidence: Mapping[str, Evidence] = field(default_factory=dict[str, Evidence], repr=False)
    """By the name in the trials' `run` column."""

    def transcript(self, trial: Trial) -> Transcript | Missing:
        return self.evidence[trial["run"]].transcript(trial)

    def workspace(self, trial: Trial) -> Workspace | Missing:
        return self.evidence[trial["run"]].workspace(trial)

    @property
    def skipped(self) -> int:
        """How many rows could not be read."""
        return sum(problem.skipped for problem in self.problems)
