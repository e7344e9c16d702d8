"""The few lines of a file's diff that bear on a passage."""

from collections.abc import Callable
from typing import NamedTuple

from living_memory.git.diff import Change
from living_memory.git.disk import decode
from living_memory.git.run import Git

GAP = " ..."
"""Stands for lines that were left out."""
_MOST_LINES = 14
_LEAD_IN = 3


class Hunk(NamedTuple):
    path: str
    lines: list[str]
    """Each starts with +, - or a space."""


def hunk_of(git: Git, change: Change, weigh: Callable[[str], float]) -> Hunk | None:
    """The lines around the changed one that weighs most. None if none weighs anything."""
    heaviest, best = 0.0, None
    for lines in _hunks(git, change):
        for at, line in enumerate(lines):
            if line[0] != " " and (weight := weigh(line)) > heaviest:
                heaviest, best = weight, (lines, at)
    return Hunk(change.path, _around(*best)) if best else None


def _around(lines: list[str], at: int) -> list[str]:
    """Of a long replacement it shows both sides, since what came instead matters most."""
    start = max(0, min(at - _LEAD_IN, len(lines) - _MOST_LINES))
    shown, rest = lines[start : start + _MOST_LINES], lines[start + _MOST_LINES :]
    added = [line for line in rest if line[0] == "+"]
    if added and not any(line[0] == "+" for line in shown):
        half = _MOST_LINES // 2
        return [*shown[:half], GAP, *added[:half]]
    return shown


def _hunks(git: Git, change: Change) -> list[list[str]]:
    """git compares the two blobs, so that no attribute or setting of their path has a say."""
    old, new = change.old_file, change.new_file
    if not (old and new):
        sign, text = "-" if old else "+", decode(b"".join(git.blobs([old or new])))
        return [[sign + line for line in text.rstrip("\n").split("\n")]]
    options = ("--text", "--no-ext-diff", "--no-textconv", "--unified=2", "--inter-hunk-context=0", "--histogram")
    patch = decode(git.run("diff", *options, "--ignore-space-at-eol", old, new, "--"))
    hunks = (hunk.split("\n")[1:] for hunk in patch.split("\n@@")[1:])
    return [[line for line in lines if line.startswith(("+", "-", " "))] for lines in hunks]
