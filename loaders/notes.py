"""benchview's own file of verdicts: a JSON object a line, only ever added to."""

import os
import sys
from collections.abc import Collection
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import orjson

from ..schemas.errors import BenchviewError
from ..schemas.notes import VERDICTS, Attempt, Failure, Note
from ..schemas.problem import Problem
from ..schemas.values import as_dict, as_list, as_number, as_text, as_time
from .json_record import BadRecord, NotJson, parse_quickly

NOTES = "benchview-notes.jsonl"
VERSION = 1
MAX_NOTES_BYTES = 256 * 2**20
_VERSION_KEY = "benchview_note"
_START = f'{{"{_VERSION_KEY}"'.encode()


def read_notes(file: Path, runs: Collection[str]) -> tuple[list[Note], list[Problem]]:
    """Oldest first. A review of a run that isn't among `runs` is of the first, since renamed."""
    if not file.is_file():
        return [], []
    if file.stat().st_size > MAX_NOTES_BYTES:
        return [], [Problem(file, None, f"ignored: larger than {MAX_NOTES_BYTES >> 20} MiB")]
    notes: list[Note] = []
    problems: list[Problem] = []
    for number, line in enumerate(file.read_bytes().split(b"\n"), 1):
        if not line.strip():
            continue
        try:
            note = _parse(as_dict(parse_quickly(line)))
        except (NotJson, BadRecord) as error:
            problems.append(Problem(file, number, f"this note is ignored: {error}"))
            continue
        if note.trial and note.trial.run not in runs:
            note = replace(note, trial=replace(note.trial, run=next(iter(runs))))
        notes.append(note)
    return notes, problems


def append_note(file: Path, note: Note, *, may_be_a_link: bool) -> None:
    """One write, under a lock. What a killed writer left is closed off as a line of its own."""
    fields = {name: value for name, value in asdict(note).items() if value not in (None, ())}
    line = orjson.dumps({_VERSION_KEY: VERSION, **fields}, option=orjson.OPT_UTC_Z) + b"\n"
    try:
        if file.is_symlink() and not may_be_a_link:
            raise BenchviewError(f"{file}: is a link, which is not written through; give --notes")
        with file.open("a+b") as notes:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(notes, fcntl.LOCK_EX)
            if size := notes.seek(0, os.SEEK_END):
                notes.seek(0)
                first = notes.readline(len(_START) + 3).removeprefix(b"\xef\xbb\xbf").strip()
                if not _START.startswith(first[: len(_START)]):
                    raise BenchviewError(f"{file}: is not a file of notes, so it is left alone")
                notes.seek(size - 1)
                line = b"\n" * (notes.read(1) != b"\n") + line
            notes.write(line)
            notes.flush()
            os.fsync(notes.fileno())
    except OSError as error:
        hint = "" if may_be_a_link else "; --notes FILE keeps verdicts elsewhere"
        raise BenchviewError(f"{file}: {error.strerror}{hint}") from None


def _parse(fields: dict[str, Any]) -> Note:
    version, task, verdict = fields.get(_VERSION_KEY), fields.get("task"), fields.get("verdict")
    if version != VERSION:
        raise BadRecord("a newer benchview wrote it" if version else "benchview did not write it")
    if not isinstance(task, str) or as_text(verdict) not in VERDICTS:
        raise BadRecord(f"it needs a task, and one of the verdicts {', '.join(VERDICTS)}")
    trial = as_dict(fields.get("trial"))
    return Note(
        task,
        as_text(verdict),
        as_text(fields.get("reason")),
        as_time(fields.get("at")),
        tuple(map(_failure, map(as_dict, as_list(fields.get("failures"))))),
        trial=_attempt(trial) if trial else None,
    )


def _failure(fields: dict[str, Any]) -> Failure:
    checks, diagnostics = (as_list(fields.get(name)) for name in ("checks", "diagnostics"))
    control = as_text(fields.get("control")) or None
    return Failure(tuple(map(as_text, checks)), tuple(map(as_text, diagnostics)), control)


def _attempt(fields: dict[str, Any]) -> Attempt:
    return Attempt(
        as_text(fields.get("run")),
        as_text(fields.get("key")),
        as_time(fields.get("started_at")),
        as_number(fields.get("score")),
    )
