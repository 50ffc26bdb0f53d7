"""From the paths that a user types to one loaded `Run`."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

import polars as pl

from ..schemas.errors import BenchviewError
from ..schemas.plan import Plan
from ..schemas.problem import Problem
from ..schemas.run import Run
from ..schemas.settings import Opening
from . import notionbench
from .jsonl import Progress
from .notes import read_notes
from .paths import existing
from .stamp import stamp


class Reader(Protocol):
    notes_file: Path
    """Where its verdicts are kept, unless the user names another file."""

    @property
    def files(self) -> list[Path]:
        """Those whose change is a change of the run. It is asked many times a second."""
        ...

    def read(self, progress: Progress) -> Run:
        """The run as it stands."""
        ...


class Format(Protocol):
    """A module that reads one producer's runs."""

    def find(self, path: Path) -> Path | None:
        """What its `Reader` should be given, if `path` is a run of this format."""

    def name_of(self, file: Path) -> str: ...

    @property
    def Reader(self) -> Callable[[Path, str, Opening], Reader]: ...


FORMATS = ("notionbench", "harbor", "swebench", "inspect", "exported", "tables")
"""The modules that are each a `Format`. They are tried, and only then imported, in this order."""
_RUN_FILES = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".eval")
"""What a folder is searched for. Any file that is named is tried."""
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
        self._readers = [source.format.Reader(source.path, name, opening) for source, name in names]
        self._named_notes = [opening.notes] if opening.notes else []
        self.results = [source.path for source in sources]

    @property
    def files(self) -> list[Path]:
        own = (file for reader in self._readers for file in (*reader.files, reader.notes_file))
        return [*own, *self._named_notes]

    def read(self, progress: Progress, *, must_be_readable: bool) -> Run:
        count = len(self._readers)
        try:
            runs = [
                _completed(reader, reader.read(lambda share, n=n: progress((n + share) / count)))
                for n, reader in enumerate(self._readers)
            ]
            for each in runs if must_be_readable else ():
                _refuse_if_unreadable(each)
            run = runs[0] if count == 1 else _joined(runs)
            for file in self._named_notes:
                run = _with_notes(run, file, None)
        except OSError as error:
            raise BenchviewError(
                f"{error.filename or self.results[0]}: {error.strerror or error}"
            ) from None
        return run


def _refuse_if_unreadable(run: Run) -> None:
    """Bad rows and no good ones. A run that comes to that while it is followed stays open."""
    first = next((each for each in run.problems if each.skipped), None)
    if first and run.is_empty:
        place = (
            f"line {first.line}: "
            if first.line
            else ""
            if first.file in run.paths
            else f"{first.file.name}: "
        )
        raise BenchviewError(f"{run.paths[0]}: no readable trials; {place}{first.cause}")


def _completed(reader: Reader, run: Run) -> Run:
    """With what is the same for every format."""
    names = list(run.evidence)
    run = replace(
        run, files=frozenset(reader.files), notes_files=dict.fromkeys(names, reader.notes_file)
    )
    if (highest := run.records.select(pl.col("score").max()).item() or 0) > 1:
        cause = f"scores go up to {highest:g}: --threshold says which are solved (default: 1)"
        run = replace(run, problems=(*run.problems, Problem(run.paths[0], None, cause)))
    return _with_notes(run, reader.notes_file, names[0] if len(names) == 1 else None)


def _with_notes(run: Run, file: Path, of: str | None) -> Run:
    notes, problems = read_notes(file, of)
    # People overrule a producer's acknowledgments, whenever those were made.
    ordered = sorted((*run.notes, *notes), key=lambda n: (n.pattern is None, n.at or _LONG_AGO))
    return replace(run, notes=tuple(ordered), problems=(*run.problems, *problems))


def _joined(runs: Sequence[Run]) -> Run:
    return Run(
        name=" + ".join(run.name for run in runs),
        paths=tuple(path for run in runs for path in run.paths),
        records=pl.concat([run.records for run in runs], how="diagonal_relaxed", rechunk=True),
        problems=tuple(problem for run in runs for problem in run.problems),
        evidence={name: each for run in runs for name, each in run.evidence.items()},
        plan=sum((run.plan for run in runs), Plan()),
        retired=pl.concat([run.retired for run in runs], how="diagonal_relaxed"),
        votes=pl.concat([run.votes for run in runs], how="diagonal_relaxed"),
        notes=tuple(note for run in runs for note in run.notes),
        files=frozenset(file for run in runs for file in run.files),
        notes_files={name: file for run in runs for name, file in run.notes_files.items()},
    )


def load_runs(opening: Opening, progress: Progress = lambda share: None) -> Run:
    """The runs, as one. It has no trials only if none has been written yet."""
    return OpenRuns([locate(path) for path in opening.paths], opening).read(
        progress, must_be_readable=True
    )


def runs_near(path: Path) -> list[Source]:
    """The runs in the folder that `path` is or sits in, newest first."""
    try:
        path = existing(path).resolve()
        if not _recognise(path):
            return _runs_in(path)
        is_own_folder = path.is_dir() or path.name != notionbench.RESULTS
        inner = _runs_in(path) if path.is_dir() and not notionbench.find(path) else []
        return inner or _runs_in(path.parent if is_own_folder else path.parent.parent)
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
    kinds = f"{notionbench.RESULTS}, Harbor, Inspect, SWE-bench and tables"
    raise BenchviewError(f"{path}: no run here, nor one level down (looked for {kinds})")


def _recognise(path: Path) -> Source | None:
    for name in FORMATS:
        candidate = cast(Format, import_module(f".{name}", __package__))
        if found := candidate.find(path.resolve()):
            return Source(candidate, found)
    return None


def _runs_in(folder: Path) -> list[Source]:
    """Its run folders, newest first, and then its tables."""
    children = [
        child
        for child in folder.iterdir()
        if os.access(child, os.X_OK if child.is_dir() else os.R_OK)
    ]
    groups = (
        (child for child in children if child.is_dir()),
        (child for child in children if child.suffix.lower() in _RUN_FILES),
    )
    found = ({source for child in group if (source := _recognise(child))} for group in groups)
    return [
        source
        for group in found
        for source in sorted(group, key=lambda each: (each.started, each.name), reverse=True)
    ]


def _names(sources: Sequence[Source]) -> list[str]:
    """Runs that share a name are numbered, so that their trials stay apart."""
    seen = Counter[str]()
    names: list[str] = []
    for source in sources:
        name = source.name.encode(errors="replace").decode()
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return names
