"""A mechanical repair, as data. Checks propose one, and only `fix` applies it."""

from typing import NamedTuple


class Replace(NamedTuple):
    """Text at an exact place. It is left alone unless `old` still stands there."""

    path: str
    line: int
    column: int
    """From 1, in characters, after any BOM."""
    old: str
    new: str


Repair = tuple[Replace, ...]
