"""What a column measures, which decides how it is shown."""

from enum import Enum, auto


class Unit(Enum):
    TEXT = auto()
    FLAG = auto()
    TIME = auto()
    COUNT = auto()
    NUMBER = auto()
    RATE = auto()
    POINTS = auto()
    """A difference of two rates."""
    ELO = auto()
    DOLLARS = auto()
    SECONDS = auto()
    TOKENS = auto()

    @property
    def is_numeric(self) -> bool:
        return self not in (Unit.TEXT, Unit.FLAG, Unit.TIME)
