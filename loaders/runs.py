"""From the paths that a user types to one loaded `Run`."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol

import polars as pl

from ..schemas.errors import BenchviewError
from ..schemas.run import Run
from . import notionbench
from .jsonl import Progress
from .paths import existing


class Format(Protocol):
    """A module that reads one producer's runs."""

    def find(self, path: Path) -> Path | None:
        """What `load` should be given, if `path` is a run of this format."""

    def name_of(self, file: Path) -> str: ...

    def load(self, file: Path, name: str, progress: Progress) -> Run: ...


FORMATS: tuple[Format, ...] = (notionbench,)


@dataclass(frozen=True)
class Source:
    """A run on disk, not yet read."""

    format: Format
    path: Path

    @property
    def name(self) -> str:
        return self.format.name_of(self.path)

    @property
    def modified(self) -> datetime:
        return datetime.fromtimestamp(self.path.stat().st_mtime, UTC)

    @property
    def started(self) -> str:
        """Sorts by age. A time in the name comes first, since copying a run resets its files'."""
        named = re.search(r"(20\d\d)-?(\d\d)-?(\d\d)\D{0,2}(\d\d)\D?(\d\d)\D?(\d\d)", self.name)
        return "".join(named.groups()) if named else f"{self.modified:%Y%m%d%H%M%S%f}"


def load_runs(paths: Sequence[Path], progress: Progress = lambda share: None) -> Run:
    """The runs at `paths`, as one. It has no trials only if none has been written yet."""
    try:
        sources = list(dict.fromkeys(_locate(path) for path in paths))
        runs = [
            source.format.load(
                source.path, name, lambda share, done=done: progress((done + share) / len(sources))
            )
            for done, (source, name) in enumerate(zip(sources, _names(sources), strict=True))
        ]
    except OSError as error:
        raise BenchviewError(f"{error.filename or paths[0]}: {error.strerror}") from None
    for run in runs:
        if run.records.is_empty() and run.skipped:
            first = next(problem for problem in run.problems if problem.skipped)
            raise BenchviewError(
                f"{first.file}: no readable trials; line {first.line}: {first.cause}"
            )
    return Run(
        name=" + ".join(run.name for run in runs),
        paths=tuple(path for run in runs for path in run.paths),
        records=pl.concat([run.records for run in runs], how="diagonal_relaxed", rechunk=True),
        evidence={name: each for run in runs for name, each in run.evidence.items()},
        problems=tuple(problem for run in runs for problem in run.problems),
    )


def runs_near(path: Path) -> list[Source]:
    """The runs in the folder that `path` is or sits in, newest first."""
    try:
        path = existing(path).resolve()
        if not _recognise(path):
            return _runs_in(path)
        return _runs_in((path if path.is_dir() else path.parent).parent)
    except OSError as error:
        raise BenchviewError(f"{error.filename}: {error.strerror}") from None


def _locate(path: Path) -> Source:
    path = existing(path)
    if source := _recognise(path):
        return source
    if path.is_dir() and (inside := _runs_in(path)):
        return inside[0]
    raise BenchviewError(
        f"{path}: no run here (looked for {notionbench.RESULTS}, one level down too)"
    )


def _recognise(path: Path) -> Source | None:
    for candidate in FORMATS:
        if found := candidate.find(path.resolve()):
            return Source(candidate, found)
    return None


def _runs_in(folder: Path) -> list[Source]:
    children = (child for child in folder.iterdir() if child.is_dir() and os.access(child, os.X_OK))
    sources = {source for child in children if (source := _recognise(child))}
    return sorted(sources, key=lambda source: (source.started, source.name), reverse=True)


def _names(sources: Sequence[Source]) -> list[str]:
    """Runs that share a name are numbered, so that their trials stay apart."""
    seen = Counter[str]()
    names: list[str] = []
    for source in sources:
        name = source.name.encode(errors="replace").decode()
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return names
