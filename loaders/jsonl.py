"""A JSON Lines file that grows. Only its new bytes are parsed."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO
from zlib import crc32

import polars as pl

from ..schemas.problem import Problem
from .json_rows import RowFormat, RowReader
from .lines import Batch, read_batches
from .stamp import Stamp

Progress = Callable[[float], None]
"""Told the share that has been read, from 0 to 1."""

_CHECKED_BYTES = 16 * 2**20
"""Of a longer file, only about this much of its start, and its last line, is checked."""


@dataclass(frozen=True)
class News:
    is_restart: bool
    """Whether the rows read before no longer hold."""
    rows: pl.DataFrame
    """The new good rows, in file order."""
    last: pl.DataFrame
    """A last line that is whole but for its newline. It is read again next time."""
    added: Mapping[str, str]
    """Columns that the row's model doesn't know, each with its name for the trials frame."""
    problems: list[Problem]
    """Those of the whole file."""


class Tail:
    """Follows the path, not the open file: one that is replaced or cut short is read again."""

    def __init__(self, path: Path, rows: RowFormat) -> None:
        self._path, self._format = path, rows
        self._stamp: Stamp | None = None
        self._start_over()

    def _start_over(self) -> None:
        self._reader = RowReader(self._path, self._format)
        self._offset, self._line = 0, 1
        self._checked, self._checksum, self._last_line = 0, 0, b""

    def read(self, progress: Progress) -> News:
        """A file that isn't there has no rows yet."""
        known, self._stamp = self._stamp, None  # If this read fails, the next starts over.
        try:
            file = self._path.open("rb")
        except FileNotFoundError:
            self._start_over()
            return self._news(True, [], None)
        with file:
            now = Stamp.of(os.fstat(file.fileno()))
            is_continued = known == now or bool(
                known
                and now.inode == known.inode
                and now.size > known.size
                and self._still_holds(file)
            )
            if not is_continued:
                self._start_over()
            frames, last = self._read_on(file, now.size, progress)
            self._stamp = now
        return self._news(not is_continued, frames, last)

    def _read_on(
        self, file: BinaryIO, size: int, progress: Progress
    ) -> tuple[list[pl.DataFrame], Batch | None]:
        frames: list[pl.DataFrame] = []
        last = None
        file.seek(self._offset)
        for batch in read_batches(file, self._line):
            if batch.unterminated:
                last = replace(batch, first_line=batch.unterminated, lines=batch.lines[-1:])
                batch = Batch(batch.first_line, batch.lines[:-1], None, None, batch.end)
            frames.append(self._reader.read(batch))
            self._remember(batch)
            self._offset, self._line = batch.end, batch.first_line + len(batch.lines)
            progress(batch.end / max(size, batch.end, 1))
        return frames, last

    def _remember(self, batch: Batch) -> None:
        """From the very bytes that were parsed: the file may have been rewritten since."""
        if batch.lines:
            self._last_line = batch.lines[-1] + b"\n"
            if self._checked == self._offset < _CHECKED_BYTES and not batch.too_long:
                self._checksum = crc32(b"\n".join([*batch.lines, b""]), self._checksum)
                self._checked = batch.end

    def _still_holds(self, file: BinaryIO) -> bool:
        start = file.read(self._checked)
        file.seek(self._offset - len(self._last_line))
        return crc32(start) == self._checksum and file.read(len(self._last_line)) == self._last_line

    def _news(self, is_restart: bool, frames: list[pl.DataFrame], last: Batch | None) -> News:
        reader, settled = self._reader, len(self._reader.problems)
        held = [reader.read(last)] if last else []
        problems = sorted(reader.problems, key=lambda problem: problem.line or 0)
        del reader.problems[settled:]
        empty = pl.DataFrame(schema={**self._format.fields, **reader.added.types})
        rows, last_row = (
            pl.concat([empty, *each], how="diagonal_relaxed") for each in (frames, held)
        )
        return News(is_restart, rows, last_row, reader.added.columns, problems)
