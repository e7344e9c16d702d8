"""The base of every closed set of names that users see or store."""

from enum import Enum


class Word(str, Enum):
    """Prints, compares and serializes as its value. Python 3.10 has no StrEnum."""

    def __str__(self) -> str:
        return str.__str__(self)
