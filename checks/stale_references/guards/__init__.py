"""Guards: rules that suppress a finding, where history shows that the target is gone but the line may still be right.

Each answers one of four questions, and each question has a module:

- `ours`: is the file ours and current?
- `resolves`: does it still resolve?
- `claims`: does the line claim that it exists?
- `chance`: is the match more than chance?

`GUARDS` in `proof.py` gives their order. The docs have each guard's name, and the tests two examples.
"""

from collections.abc import Callable
from typing import NamedTuple

from living_memory.checks.stale_references.scan import DeadReference, Scan
from living_memory.finding import Why
from living_memory.memory.files import MemoryFile

_Test = Callable[[Scan, DeadReference], bool]
_FileTest = Callable[[Scan, MemoryFile], bool]


class Guard(NamedTuple):
    """Silences one reference. Its test may raise GitError in a partial clone."""

    name: str
    sentence: str
    test: _Test
    kind: str | None
    """The name of the one kind of reference that it is for, or None for all."""
    needs_proof: bool
    """Whether it must wait for a reference's age and move. Other guards run first, which can save working those out."""
    why: Why | None
    """Set if what it finds holds for the whole file, which is then unjudged."""


class FileGuard(NamedTuple):
    """Silences a whole file, which is then unjudged."""

    name: str
    sentence: str
    test: _FileTest
    why: Why


def guard(
    name: str, sentence: str, *, kind: str | None = None, needs_proof: bool = False, why: Why | None = None
) -> Callable[[_Test], Guard]:
    return lambda test: Guard(name, sentence, test, kind, needs_proof, why)


def file_guard(name: str, sentence: str, *, why: Why) -> Callable[[_FileTest], FileGuard]:
    return lambda test: FileGuard(name, sentence, test, why)
