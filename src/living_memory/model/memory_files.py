"""A file that some agent reads, and what its text holds."""

from typing import NamedTuple

from living_memory.model.agents import Agent, Role
from living_memory.model.references import Mention


class Name(NamedTuple):
    """One of the paths under which agents find a file."""

    path: str
    role: Role
    readers: frozenset[Agent]
    base: str = ""
    """The folder that it governs: '' or 'sub/'."""


class Page(NamedTuple):
    """All that is kept of a text. It depends on the bytes alone."""

    size: int = 0
    head: str = ""
    """The text up to the end of what looks like front matter."""
    mentions: tuple[Mention, ...] = ()
    problem: str = ""
    """Why the body was not read. It follows the file's path in a message."""
    is_text: bool = True


class MemoryFile(NamedTuple):
    subject: str
    path: str
    """Behind any symlinks."""
    names: tuple[Name, ...]
    page: Page
    imported_by: tuple[str, ...] = ()
