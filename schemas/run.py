"""A loaded run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from .evidence import Evidence, Trial, Workspace
from .notes import Note
from .plan import Plan
from .problem import Problem
from .transcript import Missing, Transcript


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
    plan: Plan = field(default_factory=Plan, repr=False)
    lineage: object = field(default_factory=object, repr=False)
    """Shared by two readings of a run where the later one's records only add to the earlier's."""
    retired: pl.DataFrame = field(default_factory=pl.DataFrame, repr=False)
    """The trials that were taken out of the run: as `records`, with the `RETIREMENT`."""
    votes: pl.DataFrame = field(default_factory=pl.DataFrame, repr=False)
    """A row per pairwise vote: the `VOTES` columns, then those that the source added."""
    notes: tuple[Note, ...] = field(default=(), repr=False)
    """The producer's acknowledgments, then people's verdicts, oldest first."""
    files: frozenset[Path] = field(default=frozenset(), repr=False)
    """The producer's, whether or not it has written them yet."""
    notes_files: Mapping[str, Path] = field(default_factory=dict[str, Path], repr=False)
    """Where each run keeps its verdicts, unless the user names another file."""

    def transcript(self, trial: Trial) -> Transcript | Missing:
        return self.evidence[trial["run"]].transcript(trial)

    def workspace(self, trial: Trial) -> Workspace | Missing:
        return self.evidence[trial["run"]].workspace(trial)

    @property
    def skipped(self) -> int:
        """How many rows could not be read."""
        return sum(problem.skipped for problem in self.problems)
