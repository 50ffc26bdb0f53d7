"""Lines of JSON to a frame: in bulk where a line is plainly good, through its model where not."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import orjson
import polars as pl

from ..schemas.problem import Problem
from .added_fields import MAX_ADDED_FIELDS, AddedFields
from .json_record import BadRecord, NotJson, parse_json, validate
from .json_shape import line_pattern
from .lines import MAX_LINE_BYTES, Batch

if TYPE_CHECKING:
    from pydantic import BaseModel

_LINE, _TEXT = "(line)", "(text)"


@dataclass(frozen=True)
class RowFormat:
    model: Callable[[], type["BaseModel"]]
    """The authority on what a good row is. A clean file never needs it, or pydantic's import."""
    fields: Mapping[str, pl.DataType]
    """The model's fields as Polars types."""
    is_sound: pl.Expr
    """True only for decoded rows that the model would take as they are."""


class RowReader:
    def __init__(self, path: Path, rows: RowFormat) -> None:
        self._path = path
        self._rows = rows
        self.added = AddedFields(rows.fields)
        self.problems: list[Problem] = []

    def read(self, batch: Batch) -> pl.DataFrame:
        if batch.too_long:
            self._note(batch.too_long, f"longer than {MAX_LINE_BYTES >> 20} MiB", skipped=True)
        numbers = pl.int_range(batch.first_line, batch.first_line + len(batch.lines), eager=True)
        text = pl.Series([line.decode(errors="replace") for line in batch.lines], dtype=pl.String)
        lines = pl.LazyFrame({_LINE: numbers, _TEXT: text})
        pattern = line_pattern({**self.added.types, **self._rows.fields})
        plain = self._decode(lines.filter(pl.col(_TEXT).str.contains(pattern)))
        plain = plain.filter(self._rows.is_sound)
        if plain.height == len(batch.lines):
            return plain.drop(_LINE)
        others = numbers.filter(~numbers.is_in(plain[_LINE].implode()))
        mended = pl.LazyFrame(
            {_LINE: others, _TEXT: [self._mend(batch, number) for number in others]},
            schema_overrides={_TEXT: pl.String},
        )
        parts = [plain, self._decode(mended.drop_nulls())]
        return pl.concat(parts, how="diagonal_relaxed").sort(_LINE).drop(_LINE)

    def _decode(self, lines: pl.LazyFrame) -> pl.DataFrame:
        row = pl.Struct({**self._rows.fields, **self.added.types})
        return (
            lines.with_columns(pl.col(_TEXT).str.json_decode(row))
            .unnest(_TEXT)
            .collect(engine="streaming")
        )

    def _mend(self, batch: Batch, number: int) -> str | None:
        """The line as JSON that Polars decodes faithfully, or None if it holds no good row."""
        raw = batch.lines[number - batch.first_line]
        if not raw.removeprefix(b"\xef\xbb\xbf").strip():
            return None
        try:
            value = parse_json(raw)
            record, left_out = validate(self._rows.model(), value)
        except (NotJson, BadRecord) as error:
            if isinstance(error, NotJson) and number == batch.unterminated:
                cause = "unfinished; held back until it is complete"
                self.problems.append(Problem(self._path, number, cause, is_unfinished=True))
            else:
                self._note(number, str(error), skipped=True)
            return None
        for cause in left_out:
            self._note(number, cause)
        row = record.model_dump(exclude_none=True)
        was_full = self.added.overflowed
        row |= self.added.take(value)
        if self.added.overflowed and not was_full:
            self._note(number, f"more than {MAX_ADDED_FIELDS} unknown fields; the rest are ignored")
        return orjson.dumps(row, option=orjson.OPT_UTC_Z).decode()

    def _note(self, line: int, cause: str, *, skipped: bool = False) -> None:
        self.problems.append(Problem(self._path, line, cause, skipped))
