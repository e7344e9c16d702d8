"""Learnings that a team commits as files."""

from datetime import date
from typing import Literal, NamedTuple

from living_memory.model.memory.references import Commit


class Target(NamedTuple):
    """What became of a file that a learning was promoted to."""

    path: str
    state: Literal["written", "unchanged", "removed", "unknown", "no_history"]
    changed: date | None = None
    commit: Commit | None = None
    """The one that removed it."""


class Lesson(NamedTuple):
    subject: str
    title: str
    path: str
    line: int
    logged: date | None = None
    features: tuple[str, ...] = ()
    """Those that it names as its own, in lower case."""
    is_promoted: bool = False
    promoted_to: tuple[str, ...] = ()
    """As typed."""
    targets: tuple[Target, ...] = ()
    store: str = ""
    shows_format: bool = True
    """A folder in which no file does is no store of learnings."""

    @property
    def name(self) -> str:
        return self.subject.removeprefix("learning:")


class Lessons(NamedTuple):
    found: tuple[Lesson, ...] = ()
    problems: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    """All those of the stores, also where no entry was recognised."""
    has_grown: bool | None = None
    """Whether any was added inside the window. None if that cannot be told."""
