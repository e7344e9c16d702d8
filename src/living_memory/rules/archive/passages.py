"""Taking lines out of a text, and finding their place again after the text has changed."""

import re
import zlib
from collections.abc import Sequence
from difflib import SequenceMatcher

CONTEXT = 40
"""Lines that are remembered on each side."""
_BLANK = "-"


def sums(lines: Sequence[str]) -> list[str]:
    """Without marks and spacing, so that a restored neighbour is still recognised."""
    words = (" ".join(re.sub(r"(?i)<!--\s*expires.*?-->", "", line).split()) for line in lines)
    return [f"{zlib.crc32(text.encode('utf-8', 'surrogateescape')):x}" if text else _BLANK for text in words]


def place_in(lines: Sequence[str], above: list[str], below: list[str], position: int, *, is_section: bool) -> int:
    """The index at which a passage goes back. With none of its neighbours left, that is the end."""
    now = sums(lines)
    if now[max(position - len(above), 0) : position] == above and now[position : position + len(below)] == below:
        return position
    blocks = SequenceMatcher(None, above + below, now, autojunk=False).get_matching_blocks()
    pairs = [(a + n, b + n) for a, b, size in blocks if set(now[b : b + size]) - {_BLANK} for n in range(size)]
    before = max((at + 1 for was, at in pairs if was < len(above)), default=None if above else 0)
    after = min((at for was, at in pairs if was >= len(above)), default=None if below else len(now))
    # What was written into the gap belongs to the section before, or follows the item.
    places = (after, before) if is_section else (before, after)
    return next((at for at in places if at is not None), len(now))


def with_passage(lines: Sequence[str], at: int, text: str, newline: str) -> str:
    """A line end is added only where two lines would otherwise run together."""
    before, after = "".join(lines[:at]), "".join(lines[at:])
    before += newline if before and not before.endswith(("\n", "\r")) else ""
    return before + text + (newline if after and not text.endswith(("\n", "\r")) else "") + after


def without_mark(text: str, mark: str) -> str:
    """A line that held only the mark goes with it."""
    written = r"(?:\r\n|\r|\n)".join(map(re.escape, mark.split("\n")))
    alone, leading = rf"(?<![^\r\n])[ \t]*{written}[ \t]*(?:\r\n|\r|\n|\Z)", rf"{written}[ \t]+(?=\S)"
    return re.sub(rf"{alone}|{leading}|[ \t]*{written}(?![ \t]+\S)", "", text, count=1)
