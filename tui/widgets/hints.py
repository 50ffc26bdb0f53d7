"""The keys that work here, as a line."""

from collections.abc import Iterable

from textual.binding import Binding, BindingType

from ...display.line import Line, Span, width_of

_HINT_ORDER = (
    "esc",
    "/",
    "enter",
    "tab",
    "d",
    "v",
    "c",
    "n",
    "x",
    "a",
    "]",
    "B",
    "g",
    "r",
    "s",
    "e",
    "y",
    "f",
    "m",
    "?",
    "q",
)
_FIRST_TO_GO = ("m", "f", "y", "e", "q", "s", "r", "a", "enter", "c", "d", "v", "]", "x")


def hints(bindings: Iterable[BindingType], width: int) -> Line:
    shown = {
        b.key_display: b for b in bindings if isinstance(b, Binding) and b.show and b.key_display
    }
    order = sorted(shown, key=lambda key: _HINT_ORDER.index(key) if key in _HINT_ORDER else 4)
    line: list[Span] = []
    for dropped in range(len(_FIRST_TO_GO) + 1):
        line = []
        for key in (key for key in order if key not in _FIRST_TO_GO[:dropped]):
            click = f"app.simulate_key({shown[key].key.partition(',')[0]!r})"
            line += [
                Span(f" {key}", "accent bold", click),
                Span(f" {shown[key].description} ", "muted", click),
            ]
        if width_of(line) <= width:
            break
    return line
