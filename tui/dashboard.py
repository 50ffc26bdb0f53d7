"""The main screen. It owns the data, the filter, and each pane's stack of open pages."""

import asyncio
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.screen import Screen

from ..analysis.filter_syntax import FilterError
from ..display import numbers
from ..loaders.runs import runs_near
from ..schemas.errors import BenchviewError
from . import chrome, keys
from .background import in_background
from .data import Data, load_data
from .flash import Flash
from .pages.page import ASKED, Page
from .pages.problems import ProblemsPage
from .panes import PANES
from .screens.help import HelpScreen
from .screens.picker import Choice, pick_from
from .widgets.bar import Bar, progress_bar
from .widgets.filter_bar import FilterBar
from .widgets.hints import hints
from .widgets.panel import Panel
from .widgets.status import StatusLine

AHEAD = "ahead"
_PAUSE = 0.1
_LONGEST_KEY_DELAY = 0.5


class Dashboard(Screen[None]):
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [*keys.PANES, *keys.DASHBOARD, *keys.QUIT]
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (130, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (40, "-tall")]  # noqa: RUF012

    def __init__(self, data: Data, path: Path) -> None:
        super().__init__()
        self.data = data
        self._path = path
        self._pane = 1
        self._stacks: dict[int, list[Page]] = {}
        self._has_seen_problems = False
        self._header = Bar(ground="bar", id="header")
        self._tabs, self._banner, self._trail = Bar(id="tabs"), Bar(id="banner"), Bar(id="trail")
        self._body = Container(id="body")
        self._status = StatusLine(ground="bar", id="status")
        self._filter_bar = FilterBar(lambda: self.data.whole, self._rehearse, self._filter_closed)
        self._rehearsed: Data | None = None
        self._hints = Bar(ground="bar", id="hints")

    @property
    def page(self) -> Page:
        return self._stacks[self._pane][-1]

    def compose(self) -> ComposeResult:
        yield from (self._header, self._tabs, self._banner, self._trail, self._body)
        yield Container(self._status, self._hints, self._filter_bar, id="footer")

    async def start(self) -> None:
        await self.action_pane(1)
        if self.data.run.paths[0].parent.parent == self._path.resolve():
            self._status.flash("Opened the newest run here: o picks another")
        self._work_ahead()

    @work(group="planning", exclusive=True)
    async def _work_ahead(self) -> None:
        """Fills the other panes while the user reads this one, so that they open at once."""
        for number, pane in enumerate(PANES, 1):
            await self._finished(ASKED, AHEAD)
            await asyncio.sleep(_PAUSE)
            if number not in self._stacks:
                self._stacks[number] = [page := pane()]
                page.display = False
                await self._body.mount(page)
            self._stacks[number][-1].load(self.data, AHEAD)

    async def _finished(self, *groups: str) -> None:
        while any(worker.group in groups and not worker.is_finished for worker in self.workers):
            await asyncio.sleep(0.002)

    async def caught_up(self) -> None:
        """Waits, briefly, for what the last key asked for, so that the next key acts on it."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._finished(ASKED), _LONGEST_KEY_DELAY)

    # Pages

    async def action_pane(self, number: int) -> None:
        """The pane as it was left; its own number again goes back to its top."""
        if number > len(PANES):
            self._status.flash(f"There are {len(PANES)} panes")
            return
        if number == self._pane and self._stacks:
            await self.action_back_to(1)
            return
        self._pane = number
        if number in self._stacks:
            self._show_page()
        else:
            self._stacks[number] = []
            await self.open(PANES[number - 1]())

    async def open(self, page: Page) -> None:
        self._stacks[self._pane].append(page)
        page.load(self.data)
        with self.app.batch_update():
            await self._body.mount(page)
            self._show_page()

    async def action_back_to(self, depth: int) -> None:
        stack = self._stacks[self._pane]
        closed, stack[depth:] = stack[depth:], []
        self._show_page()
        await self._body.remove_children(closed)

    async def action_back(self) -> None:
        if (depth := len(self._stacks[self._pane])) > 1:
            await self.action_back_to(depth - 1)
        else:
            self._apply_filter("")

    def _show_page(self) -> None:
        page = self.page
        for child in self._body.children:
            child.display = child is page
        self._filter_bar.visible = False
        page.load(self.data)
        page.take_focus()
        self._draw_chrome()

    def _draw_chrome(self) -> None:
        data, crumbs = self.data, [page.crumb for page in self._stacks[self._pane]]
        self._header.show(partial(chrome.header, data))
        self._tabs.show(partial(chrome.tabs, [pane.NAME for pane in PANES], self._pane))
        self._banner.display = bool(data.run.problems) and not self._has_seen_problems
        self._banner.show(partial(chrome.banner, data.run) if data.run.problems else [])
        self._trail.set_class(len(crumbs) == 1 and not data.where, "-empty")
        self._trail.show(partial(chrome.trail, crumbs, data))
        self._status.describe(self.page.status())
        self._hints.show(
            lambda width: hints((a.binding for a in self.active_bindings.values()), width)
        )

    def on_panel_changed(self, message: Panel.Changed) -> None:
        if message.panel not in self.page.panels:
            return
        if self._filter_bar.visible and not self._filter_bar.has_focus_within:
            self._filter_bar.visible = False
        self._draw_chrome()

    def on_flash(self, message: Flash) -> None:
        self._status.flash(message.text, is_error=message.is_error)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "back":
            return len(self._stacks.get(self._pane, ())) > 1 or bool(self.data.where)
        return True

    # The filter

    def action_filter(self) -> None:
        self._filter_bar.open(self.data.where)
        self._draw_chrome()

    def action_choose_completion(self, index: int) -> None:
        self._filter_bar.choose(index)

    def _filter_closed(self, where: str | None) -> None:
        self._show_page()
        if where is not None:
            self._apply_filter(where)

    def _filtered(self, where: str) -> Data:
        data, ready = self.data, self._rehearsed
        if ready and ready.where == where and ready.whole is data.whole:
            return ready
        ready = self._rehearsed = data.filtered(where)
        return ready

    async def _rehearse(self, where: str) -> int:
        """How many trials a filter would keep. Its views are readied too, in case Enter follows."""
        data, page = await in_background(partial(self._filtered, where)), self.page
        self.run_worker(in_background(partial(page.rehearse, data)))
        return data.totals.trials

    def _apply_filter(self, where: str) -> None:
        async def apply() -> None:
            after = await in_background(partial(self._filtered, where))
            if self.data.whole is after.whole:
                self.data = after
                self.page.load(after)
                self._work_ahead()

        self.run_worker(apply, group=ASKED, exclusive=True)

    # Other runs

    async def action_runs(self) -> None:
        def list_runs() -> list[Choice]:
            return [
                Choice(
                    run.name,
                    f"written {numbers.time(run.modified)[:16]} UTC"
                    + "  · open" * (run.path in self.data.run.paths),
                    str(run.path),
                )
                for run in runs_near(self._path)
            ]

        try:
            choices = await in_background(list_runs)
        except (BenchviewError, OSError) as error:
            self._status.flash(str(error), is_error=True)
            return
        if not choices:
            self._status.flash("There are no other runs beside this one")
            return
        await pick_from(
            self,
            "Open a run",
            choices,
            lambda path: self.run_worker(self._switch(Path(path)), group="switch", exclusive=True),
        )

    async def _switch(self, path: Path) -> None:
        def report(share: float) -> None:
            self._status.show_soon(partial(progress_bar, "reading", share))

        def load() -> Data:
            data = load_data([path], self.data.grading, report)
            try:
                return data.filtered(self.data.where)
            except FilterError:
                return data

        try:
            self.data = await in_background(load)
        except BenchviewError as error:
            self._status.flash(str(error), is_error=True)
            return
        self._has_seen_problems = False
        closed = [page for stack in self._stacks.values() for page in stack[1:]]
        self._stacks = {number: stack[:1] for number, stack in self._stacks.items()}
        self._show_page()
        self._status.flash(f"Opened {self.data.run.name}")
        self._work_ahead()
        await self._body.remove_children(closed)

    async def action_problems(self) -> None:
        if not self.data.run.problems:
            self._status.flash("Every line was read")
        elif not isinstance(self.page, ProblemsPage):
            self._has_seen_problems = True
            await self.open(ProblemsPage())

    async def action_help(self) -> None:
        screen = HelpScreen()
        await self.app.push_screen(screen)
        screen.focus_next()
