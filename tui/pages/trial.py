"""One trial: its verdict and figures, what the verifier said, and the task's other trials."""

from dataclasses import replace
from typing import ClassVar, Self

import polars as pl
from textual.binding import BindingType

from ...analysis.checks import STATE, a_row_per_check
from ...analysis.scope import ROW, collect
from .. import keys
from ..data import Data
from ..flash import Flash
from ..line import Span
from ..tables.sheet import Cursor, Row, Sheet
from ..widgets.document import Document, Text
from ..widgets.panel import Deck, Empty
from ..widgets.table import Table
from .page import Page
from .trial_sheet import trial_sheet
from .trial_text import evidence, facts

_GONE = Empty("This trial is no longer in the run.")


class TrialPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = keys.TRIAL
    NEEDS_TRIALS = False

    def __init__(self, listed: Sheet, index: int) -> None:
        self._listed, self._index = listed, index
        self._facts = Document("Trial", self._facts_text, id="facts")
        self._facts.can_focus = False
        self._evidence = Document("Checks and diagnostics", self._evidence_text, id="evidence")
        self._others = Table("Trials of this task", self._others_sheet, id="others")
        super().__init__(self._name_it(), self._facts, Deck(self._evidence, self._others))

    @classmethod
    def from_list(cls, cursor: Cursor) -> Self:
        return cls(cursor.sheet, cursor.index)

    def _name_it(self) -> str:
        row = self._listed.row(self._index)
        self._trial_id: str = row["id"]
        self._others.follow(row)
        return f"{row['task']} #{row['trial']}"

    def _trial(self, data: Data) -> Row | None:
        trials = data.whole.everything
        index = trials["id"].index_of(self._trial_id)
        return None if index is None else trials.row(index, named=True)

    def _facts_text(self, data: Data) -> Text | Empty:
        if not (trial := self._trial(data)):
            return _GONE
        place = Span(f"{self._index + 1:,} of {len(self._listed):,}", "muted")
        return Text(lambda width: facts(trial, width), [place])

    def _evidence_text(self, data: Data) -> Text | Empty:
        if not (trial := self._trial(data)):
            return _GONE
        itself = data.whole.everything.lazy().slice(trial[ROW], 1)
        checks = collect(a_row_per_check(itself).select("check", "_check_score", STATE)).rows()
        return Text(lambda width: evidence(trial, checks, data.whole.columns, width))

    def _others_sheet(self, data: Data) -> Sheet | Empty:
        if not (trial := self._trial(data)):
            return _GONE
        sheet = trial_sheet(
            data, data.whole.narrow(pl.col("task") == trial["task"]), self._open_other
        )
        return replace(sheet, positions=None)

    def _open_other(self, cursor: Cursor) -> Page | None:
        if cursor.row["id"] == self._trial_id:
            self.post_message(Flash("That is the trial that is open"))
            return None
        return self.from_list(cursor)

    def action_neighbour(self, step: int) -> None:
        if not 0 <= self._index + step < len(self._listed):
            self.post_message(Flash(f"This is the list's {'last' if step > 0 else 'first'} trial"))
            return
        self._index += step
        self.crumb = self._name_it()
        self._evidence.action_edge(-1)
        self.reload(*self.panels)
