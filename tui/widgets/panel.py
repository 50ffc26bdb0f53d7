"""A titled part of a page, filled by a query that runs in the background."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Protocol, TypeVar, cast, runtime_checkable

from textual import events
from textual.binding import BindingType
from textual.containers import Container
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from ...display.text import wrap
from .. import keys
from ..data import Data
from ..line import Line, Span, fit, joined, spread, to_strip

Content = TypeVar("Content")


@dataclass(frozen=True)
class Empty:
    """Why a panel has nothing to show."""

    reason: str


@runtime_checkable
class Host(Protocol):
    """The page that a panel is on.

    Called directly, not by message, so that the next key of a burst finds the work under way.
    """

    crumb: str

    def reload(self, *panels: "Panel[Any]") -> None: ...

    async def open(self, page: Any) -> None: ...


class Deck(Container):
    """Panels that are all shown where there is room, and share one place where there isn't."""

    def __init__(self, *panels: "Panel[Any]", classes: str = "tall") -> None:
        super().__init__(*panels, classes=classes)
        self.panels = panels
        self.bring_forward(panels[0])

    def bring_forward(self, front: "Panel[Any]") -> None:
        for panel in self.panels:
            panel.set_class(panel is not front, "-behind")


class Panel(ScrollView, Generic[Content], can_focus=True, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = keys.MOVING

    class Changed(Message):
        """Its content, cursor or focus did."""

        def __init__(self, panel: "Panel[Any]") -> None:
            super().__init__()
            self.panel = panel

    def __init__(self, title: str, source: Callable[[Data], Content | Empty], id: str) -> None:
        super().__init__(id=id)
        self.title = title
        self.source = source
        self.content: Content | None = None
        self.auto_links = False
        self._empty = Empty("")

    def prepare(self, data: Data) -> Content | Empty:
        """Runs off the UI thread."""
        return self.source(data)

    def present(self, content: Content | Empty) -> None:
        self.content, self._empty = (
            (None, content) if isinstance(content, Empty) else (content, Empty(""))
        )
        self.measure()
        if self.styles.is_auto_height:
            self.refresh(layout=True)
        self.post_message(self.Changed(self))

    def body_height(self, width: int) -> int:
        """How many lines the content takes, on screen or not."""
        raise NotImplementedError

    def body_line(self, y: int, width: int) -> Line:
        """The line `y` below the title."""
        raise NotImplementedError

    def subtitle(self) -> Line:
        return []

    def status(self) -> Line:
        """A sentence about what is under the cursor."""
        return []

    @property
    def host(self) -> Host:
        return next(node for node in self.ancestors if isinstance(node, Host))

    @property
    def inner_width(self) -> int:
        # The last column is the scrollbar's, shown or not, so that nothing shifts when it comes.
        return max(self.outer_size.width - self.styles.gutter.width - 1, 1)

    @property
    def page_height(self) -> int:
        return max(self.size.height - 1, 1)

    def measure(self) -> None:
        if self.outer_size.width:
            self.virtual_size = Size(0, self._height(self.inner_width))
        self.refresh()

    def _height(self, width: int) -> int:
        return 1 + (len(self._reason(width)) if self.content is None else self.body_height(width))

    def _reason(self, width: int) -> list[str]:
        return ["", *wrap(self._empty.reason, width - 2)]

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._height(max(width - 1, 1))

    def on_resize(self, _: events.Resize) -> None:
        self.measure()

    def on_focus(self) -> None:
        self.post_message(self.Changed(self))

    def render_line(self, y: int) -> Strip:
        width = self.inner_width
        if y == 0:
            line = self._heading(width)
        elif self.content is None:
            line = [Span(f"  {text}", "muted") for text in self._reason(width)[y - 1 : y]]
        else:
            line = self.body_line(y - 1, width)
        return to_strip(fit(line, width), width + 1, self.app.theme)

    def _heading(self, width: int) -> Line:
        deck = self.parent
        sharing = (
            [p for p in deck.panels if p is self or not p.display]
            if isinstance(deck, Deck)
            else [self]
        )
        is_focused = self.screen.focused is self
        own = "accent bold" if is_focused else "bold"
        tabs = (
            [Span(panel.title, own if panel is self else "faint", f"reveal('{panel.id}')")]
            for panel in sharing
        )
        left = [Span(" "), *joined(tabs, Span(" │ ", "rule")), Span(" ")]
        right = (
            [Span(" "), *subtitle]
            if self.content is not None and (subtitle := self.subtitle())
            else []
        )
        return spread(left, right, width, Span("━", "faint") if is_focused else Span("─", "rule"))

    def reveal(self) -> None:
        if isinstance(self.parent, Deck):
            self.parent.bring_forward(self)
        self.screen.set_focus(self, scroll_visible=False)

    def action_reveal(self, id: str) -> None:
        if self.parent:
            cast("Panel[Any]", self.parent.query_one(f"#{id}")).reveal()

    def action_move(self, lines: int) -> None:
        self.scroll_to(y=self.scroll_offset.y + lines, animate=False)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * self.page_height)

    def action_edge(self, direction: int) -> None:
        self.action_move(direction * self.virtual_size.height)
