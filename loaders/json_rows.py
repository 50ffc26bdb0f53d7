"""Lines of JSON to a frame: in bulk where a line is plainly good, through its model where not."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

import orjson
import polars as pl
from polars.exceptions import PolarsError

from ..schemas.problem import Problem
from ..schemas.trials import Frame
from .added_fields import MAX_ADDED_FIELDS, AddedFields
from .json_record import BadRecord, NotJson, parse_json, validate
from .json_shape import line_pattern

if TYPE_CHECKING:
    from pydantic import BaseModel

_LINE, _TEXT, _ROW = "(line)", "(text)", "(row)"
LINE_TEXT = pl.col(_TEXT)


@dataclass(frozen=True)
class RowFormat:
    model: Callable[[], type["BaseModel"]]
    """The authority on what a good row is. A clean file never needs it, or pydantic's import."""
    fields: Mapping[str, pl.DataType]
    """The model's fields as Polars types."""
    is_sound: pl.Expr
    """True only for decoded rows that the model would take as they are."""
    left_out: Sequence[str] = ()
    """Fields that nobody will look at. They are checked for their type, and left null."""
    only_if: Mapping[str, pl.Expr] = field(default_factory=dict[str, pl.Expr])
    """Fields that are decoded only for the rows that meet a condition, on the others or on the
    `LINE_TEXT`."""

    def completed(self, rows: Frame) -> Frame:
        return rows.with_columns(
            pl.lit(None, self.fields[name]).alias(name) for name in self.left_out
        )


@dataclass(frozen=True)
class Bulk:
    """What of a block was plainly good, by the added fields that were known at the time."""

    rows: pl.DataFrame
    lines: int
    added: dict[str, pl.DataType]


class RowReader:
    def __init__(self, path: Path, rows: RowFormat) -> None:
        self.path, self.format = path, rows
        self.added = AddedFields(rows.fields)
        self.problems: list[Problem] = []
        self._pattern = lru_cache(maxsize=1)(self._pattern_with)

    def _pattern_with(self, *added: tuple[str, pl.DataType]) -> str:
        return line_pattern({**dict(added), **self.format.fields})

    def read_bulk(self, content: bytes) -> Bulk:
        """Changes nothing, so several threads can call it at once."""
        added, lines = dict(self.added.types), _as_text(content)
        is_plain = lines[_TEXT].str.contains(self._pattern(*added.items()))
        plain = lines.with_row_index(_LINE)
        plain = (plain if is_plain.all() else plain.filter(is_plain)).lazy()
        return Bulk(self._decode(plain, added).filter(self.format.is_sound), lines.height, added)

    def read_rest(
        self, content: bytes, bulk: Bulk, first_line: int, *, is_open: bool = False
    ) -> pl.DataFrame:
        """All of the block's good rows. It `is_open` if it is one line that may be unfinished."""
        if bulk.rows.height < bulk.lines and bulk.added != self.added.types:
            bulk = self.read_bulk(content)
        if bulk.rows.height == bulk.lines:
            return bulk.rows.drop(_LINE)
        lines, places = content.split(b"\n"), pl.int_range(bulk.lines, dtype=pl.UInt32, eager=True)
        others = places.filter(~places.is_in(bulk.rows[_LINE].implode()))
        texts = [
            self._mend(lines[place], first_line + place, is_open)
            for place in cast(list[int], others.to_list())
        ]
        mended = pl.LazyFrame({_LINE: others, _TEXT: texts}, schema_overrides={_TEXT: pl.String})
        parts = [bulk.rows, self._decode(mended.drop_nulls(), self.added.types)]
        return pl.concat(parts, how="diagonal_relaxed").sort(_LINE).drop(_LINE)

    def _decode(self, lines: pl.LazyFrame, added: Mapping[str, pl.DataType]) -> pl.DataFrame:
        rows, text = self.format, pl.col(_TEXT)
        always = {n: t for n, t in rows.fields.items() if n not in (*rows.left_out, *rows.only_if)}
        decoded = lines.with_columns(
            text.str.json_decode(pl.Struct({**always, **added})).alias(_ROW)
        ).unnest(_ROW)
        sometimes = (
            pl.when(condition)
            .then(text)
            .str.json_decode(pl.Struct({name: rows.fields[name]}))
            .struct[name]
            for name, condition in rows.only_if.items()
        )
        return rows.completed(decoded.with_columns(sometimes).drop(_TEXT)).collect(
            engine="in-memory"
        )

    def _mend(self, raw: bytes, number: int, is_open: bool) -> str | None:
        """The line as JSON that Polars decodes faithfully, or None if it holds no good row."""
        if not raw.removeprefix(b"\xef\xbb\xbf").strip():
            return None
        try:
            value = parse_json(raw)
            record, left_out = validate(self.format.model(), value)
        except (NotJson, BadRecord) as error:
            if isinstance(error, NotJson) and is_open:
                cause = "unfinished; held back until it is complete"
                self.problems.append(Problem(self.path, number, cause, is_unfinished=True))
            else:
                self.note(number, str(error), skipped=True)
            return None
        for cause in left_out:
            self.note(number, cause)
        row = record.model_dump(exclude_none=True)
        was_full = self.added.overflowed
        row |= self.added.take(value)
        if self.added.overflowed and not was_full:
            self.note(number, f"more than {MAX_ADDED_FIELDS} unknown fields; the rest are ignored")
        return orjson.dumps(row, option=orjson.OPT_UTC_Z).decode()

    def note(self, line: int, cause: str, *, skipped: bool = False) -> None:
        self.problems.append(Problem(self.path, line, cause, skipped))


def _as_text(content: bytes) -> pl.DataFrame:
    # Polars is many times faster, but refuses what isn't UTF-8, and unpacks what looks compressed.
    if content.startswith(b"{"):
        with suppress(PolarsError):
            return pl.read_lines(content, name=_TEXT)
    return pl.Series(_TEXT, content.decode(errors="replace").split("\n")[:-1], pl.String).to_frame()
