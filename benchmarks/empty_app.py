"""The peer: a Textual app with one label, which any key redraws in full."""

from textual.app import App, ComposeResult
from textual.widgets import Static


class Empty(App[None]):
    presses = 0

    def compose(self) -> ComposeResult:
        yield Static("painted")

    def on_key(self) -> None:
        self.presses += 1
        self.query_one(Static).update(f"{self.presses % 10}" * self.size.area)


Empty().run()
