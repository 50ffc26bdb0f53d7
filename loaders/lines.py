"""A file as numbered lines, a batch at a time, in bounded memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

MAX_LINE_BYTES = 64 * 2**20
BATCH_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Batch:
    first_line: int
    lines: list[bytes]
    too_long: int | None
    """The number of a line that was past the limit. It is left empty in `lines`."""
    unterminated: int | None
    """The number of the last line if it has no newline yet, so may still be being written."""
    end: int
    """Where in the file its last finished line ends."""


def read_batches(file: BinaryIO, first_line: int = 1) -> Iterator[Batch]:
    """Lines end at a newline only: U+2028 and its kin occur inside JSON strings."""
    while block := file.read(BATCH_BYTES):
        lines = block.split(b"\n")
        too_long = unterminated = None
        last_line = first_line + len(lines) - 1
        if start := lines.pop():
            line = start + file.readline(MAX_LINE_BYTES + 1 - len(start))
            if line.endswith(b"\n"):
                lines.append(line[:-1])
            elif len(line) > MAX_LINE_BYTES:
                _skip_rest_of_line(file)
                too_long = last_line
                lines.append(b"")
            else:
                unterminated = last_line
                lines.append(line)
        end = file.tell() - (len(lines[-1]) if unterminated else 0)
        yield Batch(first_line, lines, too_long, unterminated, end)
        if unterminated:
            return
        first_line += len(lines)


def _skip_rest_of_line(file: BinaryIO) -> None:
    while (piece := file.readline(BATCH_BYTES)) and not piece.endswith(b"\n"):
        pass
