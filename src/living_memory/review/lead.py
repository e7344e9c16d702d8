"""A lead, and the excerpts of memory and of a diff that come with it."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from living_memory.git.diff import Change
from living_memory.git.disk import decode
from living_memory.git.run import Git

_MOST_LINES = 14
"""Of a hunk."""
_LEAD_IN = 3


class Hunk(NamedTuple):
    path: str
    lines: list[str]
    """Each starts with +, - or a space."""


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


def hunk_of(git: Git, change: Change, weigh: Callable[[str], float]) -> Hunk | None:
    """The part of a file's diff around the changed lines that weigh most. None if none weighs anything."""
    lines = _diff_lines(git, change)
    weights = [weigh(line) if line.startswith(("+", "-")) else 0 for line in lines]
    if not any(weights):
        return None
    best = max(range(len(lines)), key=lambda at: weights[at] + sum(weights[at + 1 : at + _MOST_LINES // 2]) / 4)
    best = next(at for at in range(best, len(lines)) if weights[at])
    first = max(at for at in range(best + 1) if lines[at].startswith("@@")) + 1
    end = next((at for at in range(best, len(lines)) if lines[at].startswith("@@")), len(lines))
    start = max(first, min(best - _LEAD_IN, end - _MOST_LINES))
    shown = lines[start : min(end, start + _MOST_LINES)]
    rest = lines[start + _MOST_LINES : end]
    if not any(line.startswith("+") for line in shown) and (added := [line for line in rest if line.startswith("+")]):
        shown = [*shown[: _MOST_LINES // 2], " ...", *added[: _MOST_LINES // 2]]  # What came instead matters most.
    return Hunk(change.path, shown)


def _diff_lines(git: Git, change: Change) -> list[str]:
    """git compares the two blobs, so that no attribute or setting of their path has a say."""
    old, new = change.old_file, change.new_file
    if not (old and new):
        text = decode(b"".join(git.blobs([old or new])))
        return ["@@", *(("-" if old else "+") + line for line in text.rstrip("\n").split("\n"))]
    options = ("--text", "--no-ext-diff", "--no-textconv", "--unified=2", "--inter-hunk-context=0", "--histogram")
    patch = decode(git.run("diff", *options, "--ignore-space-at-eol", old, new, "--"))
    return [
        line for line in re.split(r"(?m)^(?=@@)", patch, maxsplit=1)[-1].split("\n") if line.startswith(tuple("@+- "))
    ]
