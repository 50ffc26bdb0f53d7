"""Transcripts that a run holds in its rows."""

import polars as pl

from ..schemas.evidence import LOCATOR, Trial, Workspace
from ..schemas.transcript import Missing, Transcript
from .json_record import parse_or_none
from .transcripts.reader import read_document


class Inline:
    """The `LOCATOR` is the transcript itself, as JSON."""

    def might_exist(self) -> pl.Expr:
        return pl.col(LOCATOR).is_not_null()

    def transcript(self, trial: Trial) -> Transcript | Missing:
        if (text := trial[LOCATOR]) is None:
            return Missing("its row holds none")
        document = parse_or_none(text)
        # A column of JSON text, saved as JSON, is encoded twice.
        return read_document(
            (parse_or_none(document) if isinstance(document, str) else document) or text
        )

    def stamp(self, trial: Trial) -> object:
        return trial[LOCATOR]

    def workspace(self, trial: Trial) -> Workspace | Missing:
        return Missing("a table holds no files")
