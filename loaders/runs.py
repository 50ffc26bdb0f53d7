"""From the paths that a user types to one loaded `Run`."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol

import polars as pl

from ..schemas.errors import BenchviewError
from ..schemas.plan import Plan
from ..schemas.run import Run
from ..schemas.settings import Opening
from . import notionbench
from .jsonl import Progress
from .notes import read_notes
from .paths import existing
from .stamp import stamp


class Reader(Protocol):
    files: list[Path]
    """Those whose change is a change of the run."""
    notes_file: Path
    """Where its verdicts are kept, unless the user names another file."""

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
_LONG_AGO = datetime.fromtimestamp(0, UTC)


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

    def __init__(self, sources: Sequence[Source], opening: Opening) -> None:
        sources = list(dict.fromkeys(sources))
        names = zip(sources, _names(sources), strict=True)
        self._readers = {name: source.format.Reader(source.path, name) for source, name in names}
        self._notes: list[tuple[Path, str | None]] = [
            (reader.notes_file, name) for name, reader in self._readers.items()
        ]
        self._notes += [(opening.notes, None)] if opening.notes else []
        self.results = [source.path for source in sources]
        self.files = [file for reader in self._readers.values() for file in reader.files]
        self.files += [file for file, _ in self._notes]

    def read(self, progress: Progress) -> Run:
        count = len(self._readers)
        try:
            runs = [
                reader.read(lambda share, done=done: progress((done + share) / count))
                for done, reader in enumerate(self._readers.values())
            ]
            noted = [read_notes(file, name) for file, name in self._notes]
        except OSError as error:
            raise BenchviewError(f"{error.filename or self.files[0]}: {error.strerror}") from None
        run = runs[0] if count == 1 else _joined(runs)
        verdicts = (note for notes, _ in noted for note in notes)
        return replace(
            run,
            problems=(*run.problems, *(problem for _, problems in noted for problem in problems)),
            notes=(*run.notes, *sorted(verdicts, key=lambda note: note.at or _LONG_AGO)),
            files=frozenset(file for reader in self._readers.values() for file in reader.files),
            notes_files={name: reader.notes_file for name, reader in self._readers.items()},
        )


def _joined(runs: Sequence[Run]) -> Run:
    return Run(
        name=" + ".join(run.name for run in runs),
        paths=tuple(path for run in runs for path in run.paths),
        records=pl.concat([run.records for run in runs], how="diagonal_relaxed", rechunk=True),
        problems=tuple(problem for run in runs for problem in run.problems),
        evidence={name: each for run in runs for name, each in run.evidence.items()},
        plan=sum((run.plan for run in runs), Plan()),
        retired=pl.concat([run.retired for run in runs], how="diagonal_relaxed"),
        notes=tuple(note for run in runs for note in run.notes),
    )


def load_runs(opening: Opening, progress: Progress = lambda share: None) -> Run:
    """The runs, as one. It has no trials only if none has been written yet."""
    return readable(OpenRuns([locate(path) for path in opening.paths], opening).read(progress))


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
