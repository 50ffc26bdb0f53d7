"""A line of styled text. All that the dashboard draws is made safe here, on its way out."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from ..display.text import safe_line, shorten
from .theme import style_of


class Span(NamedTuple):
    text: str
    roles: str = ""
    """Names from the theme, with spaces between them."""
    action: str = ""
    """What a click runs. Never built from a run's text."""


Line = Sequence[Span]


def width_of(line: Line) -> int:
    return sum(cell_len(span.text) for span in line)


def text_of(line: Line) -> str:
    return "".join(span.text for span in line)


def fit(line: Line, width: int, align: str = "left") -> list[Span]:
    """`line` cut or padded to exactly `width` cells."""
    spans: list[Span] = []
    room = width
    for index, span in enumerate(line):
        text = safe_line(span.text)
        size = cell_len(text)
        if size > room or (size == room > 0 and any(later.text for later in line[index + 1 :])):
            spans.append(span._replace(text=shorten(f"{text} ", room)))
            return spans
        spans.append(span._replace(text=text))
        room -= size
    before = {"left": 0, "center": room // 2, "right": room}[align]
    return [Span(" " * before), *spans, Span(" " * (room - before))]


def spread(left: Line, right: Line, width: int, filler: Span | None = None) -> list[Span]:
    """One line at each end. The right one gives way when both don't fit."""
    room = width - width_of(left)
    if width_of(right) + 2 > room:
        right = []
    filler = filler or Span(" ")
    return [*left, filler._replace(text=filler.text * (room - width_of(right))), *right]


def joined(lines: Iterable[Line], separator: Span) -> list[Span]:
    return [span for line in lines if line for span in (separator, *line)][1:]


def restyled(line: Line, *, under: str = "", over: str = "") -> list[Span]:
    return [span._replace(roles=f"{under} {span.roles} {over}") for span in line]


def flow(items: Iterable[Line], width: int, gap: str = "   ") -> list[Line]:
    """The items side by side, on as many lines as that takes."""
    lines: list[list[Span]] = []
    for item in items:
        if lines and width_of(lines[-1]) + len(gap) + width_of(item) <= width:
            lines[-1] += [Span(gap, "faint"), *item]
        else:
            lines.append(list(item))
    return list(lines)


def to_strip(line: Line, width: int, theme: str, ground: str = "page") -> Strip:
    segments: list[Segment] = []
    for text, roles, action in fit(line, width):
        if text:
            style = style_of(theme, f"{ground} {roles}")
            segments.append(
                Segment(text, style + Style.from_meta({"@click": action}) if action else style)
            )
    return Strip(segments, width)


DOT = Span(" · ", "faint")
