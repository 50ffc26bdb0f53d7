"""What the readers of all dialects share."""

from collections import Counter
from typing import ClassVar

from ...schemas.transcript import Kind, Step, Transcript
from ...schemas.values import Event


class Dialect:
    """Takes a stream's events in order. By itself it is the dialect of plain text."""

    NAME: ClassVar[str | None] = None
    SIGNALS_ERRORS: ClassVar[bool] = False

    def __init__(self) -> None:
        self.transcript = Transcript(self.NAME, signals_errors=self.SIGNALS_ERRORS)
        self.steps: list[Step] = self.transcript.steps
        self.unknown_events = Counter[str]()
        self.continued_in = ""
        """The file beside this one that goes on with it."""

    @staticmethod
    def recognises(event: Event) -> bool:
        """Whether no other dialect could have written this event."""
        return False

    def read(self, event: Event, seconds: float | None) -> bool:
        """Whether the event was understood. `seconds` is its time, where a wrapper gave one."""
        return False

    def close(self) -> None:
        """Called after the last event."""

    def say(self, role: str, text: str, seconds: float | None, kind: Kind = Kind.MESSAGE) -> None:
        if text.strip():
            self.steps.append(Step(kind, role, text, seconds))

    def warn(self, source: str, text: str, seconds: float | None, *, fatal: bool = False) -> None:
        self.steps.append(Step(Kind.WARNING, source, text, seconds, fatal=fatal))
