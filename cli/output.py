"""What goes to stdout. It is UTF-8 whatever the locale."""

import shutil
import sys
from collections.abc import Iterable

import polars as pl

from ..display.tables import Units, render


def terminal_width() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def print_text(pieces: Iterable[str]) -> None:
    for piece in pieces:
        sys.stdout.buffer.write(piece.encode())
    sys.stdout.buffer.flush()


def print_frame(frame: pl.DataFrame, units: Units, form: str, keys: int = 1) -> None:
    print_text(render(frame, units, form, width=terminal_width(), keys=keys))
