"""A passage of memory that is worth an agent's look, and why."""

from typing import Literal, NamedTuple

from living_memory.review.hunks import Hunk


class Lead(NamedTuple):
    kind: Literal["touched", "unproven", "unlisted"]
    path: str
    """From the repository's top."""
    line: int
    end: int
    heading: str
    why: str
    strong: bool = False
    score: float = 0
    id: str = ""
    """A checksum of the passage's text."""
    focus: tuple[int, ...] = ()
    """The lines that matter most, for a passage too long to quote."""
    is_touched: bool = False
    """Whether the ranking chose it, even if it has a more telling kind. It then gets a hunk."""
    hunk: Hunk | None = None
