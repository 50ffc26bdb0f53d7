"""From the paths that a user types to one loaded `Run`."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol

import polars as pl

from ..schemas.errors import BenchviewError
from ..schemas.plan import Plan
from ..schemas.run import Run
from . import notionbench
from .jsonl import Progress
from .paths import existing
from .stamp import stamp


class Reader(Protocol):
    files: list[Path]
    """Those whose change is a change of the run."""

    def read(self, progress: Progress) -> Run:
        """The run as it stands."""
        ...


class Format(Protocol):
    """A module that reads one producer's runs."""

    def find(self, path: Path) -> Path | None:
        """What its `Reader` should be given, if `path` is a run of this format."""

    def name_of(self, file: Path) -> str: ...

    @property
    def Reader(self) -> Callable[[Path, str], Reader]: ...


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
        found = stamp(self.path) or stamp(self.path.parent)
        return datetime.fromtimestamp(found.modified / 1e9 if found else 0, UTC)

    @property
    def started(self) -> str:
        """Sorts by age. A time in the name comes first, since copying a run resets its files'."""
        named = re.search(r"(20\d\d)-?(\d\d)-?(\d\d)\D{0,2}(\d\d)\D?(\d\d)\D?(\d\d)", self.name)
        return "".join(named.groups()) if named else f"{self.modified:%Y%m%d%H%M%S%f}"


class OpenRuns:
    """Several runs, read as one."""

    def __init__(self, sources: Sequence[Source]) -> None:
        sources = list(dict.fromkeys(sources))
        names = zip(sources, _names(sources), strict=True)
        self._readers = [source.format.Reader(source.path, name) for source, name in names]
        self.results = [source.path for source in sources]
        self.files = [file for reader in self._readers for file in reader.files]

    def read(self, progress: Progress) -> Run:
        count = len(self._readers)
        try:
            runs = [
                reader.read(lambda share, done=done: progress((done + share) / count))
                for done, reader in enumerate(self._readers)
            ]
        except OSError as error:
            raise BenchviewError(f"{error.filename or self.files[0]}: {error.strerror}") from None
        if count == 1:
            return runs[0]
        return Run(
            name=" + ".join(run.name for run in runs),
            paths=tuple(path for run in runs for path in run.paths),
            records=pl.concat([run.records for run in runs], how="diagonal_relaxed", rechunk=True),
            problems=tuple(problem for run in runs for problem in run.problems),
            evidence={name: each for run in runs for name, each in run.evidence.items()},
            plan=sum((run.plan for run in runs), Plan()),
        )


def load_runs(paths: Sequence[Path], progress: Progress = lambda share: None) -> Run:
    """The runs at `paths`, as one. It has no trials only if none has been written yet."""
    return readable(OpenRuns([locate(path) for path in paths]).read(progress))


def readable(run: Run) -> Run:
    """The run, unless one of its files has bad lines and no good ones."""
    for name, path in zip(run.evidence, run.paths, strict=True):
        first = next((each for each in run.problems if each.skipped and each.file == path), None)
        if first and not run.records["run"].eq(name).any():
            raise BenchviewError(f"{path}: no readable trials; line {first.line}: {first.cause}")
    return run


def runs_near(path: Path) -> list[Source]:
    """The runs in the folder that `path` is or sits in, newest first."""
    try:
        path = existing(path).resolve()
        if not _recognise(path):
            return _runs_in(path)
        return _runs_in((path if path.is_dir() else path.parent).parent)
    except OSError as error:
        raise BenchviewError(f"{error.filename}: {error.strerror}") from None


def locate(path: Path) -> Source:
    path = existing(path)
    try:
        if source := _recognise(path):
            return source
        if path.is_dir() and (inside := _runs_in(path)):
            return inside[0]
        if path.is_dir() and not any(path.iterdir()):
            # A run that is about to start.
            return Source(notionbench, path.resolve() / notionbench.RESULTS)
    except OSError as error:
        raise BenchviewError(f"{error.filename or path}: {error.strerror}") from None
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
