"""What the kinds share whose things are inside a file: scripts, packages, names and headings."""

from collections.abc import Callable, Iterable, Mapping

from living_memory.checks.stale_references.scan import DeadReference, Removal, Scan
from living_memory.git.ancestry import Lifetime
from living_memory.git.diff import Move

Changes = list[tuple[int, bool]]
"""Each commit that changed a file, with whether the file then had the thing."""


def changes_in(versions: list[tuple[int, frozenset[str]]], has: Callable[[frozenset[str]], bool]) -> Changes:
    """From the names in each version of a manifest. Empty if no version had the thing.

    A version with `*` could not be read in full, so it is skipped unless it plainly has the thing.
    """
    distinct = {names for _, names in versions}
    having = {names for names in distinct if has(names - {"*"})}
    if not having:
        return []
    return [(number, names in having) for number, names in versions if names in having or "*" not in names]


def lifetime_in_any(scan: Scan, files: Iterable[Changes]) -> Lifetime | None:
    """The commits at which any of the files had the thing, which may have moved between them. None if none had it."""
    lifetimes = [Lifetime(scan.history.ancestry, changes) for changes in files if changes]
    return lifetime_in(scan, lifetimes, any) if lifetimes else None


def lifetime_in(scan: Scan, lifetimes: list[Lifetime], holds: Callable[[list[bool]], bool]) -> Lifetime:
    """The commits at which a condition holds. It is given whether each of the lifetimes has the commit."""
    numbers = {number for lifetime in lifetimes for number, _ in lifetime.changes}
    return Lifetime(scan.history.ancestry, [(at, holds([at in each for each in lifetimes])) for at in numbers])


def removal_by_bisection(scan: Scan, path: str, part: str, having: set[int], lacking: int) -> Removal:
    """`having` are the commits that are known to have the thing, from its first mention on. `lacking` removed it."""
    changes = [(number, True) for number in having]
    return Removal(path, lacking, Lifetime(scan.history.ancestry, [*changes, (lacking, False)]), part=part)


def only_successor(name: str, old: Mapping[str, list[str]], new: Mapping[str, list[str]]) -> str:
    """The name that has the words which `name` had. '' unless exactly one with those words went, and one came."""
    words = old.get(name)
    lost = [other for other in old if other not in new and old[other] == words]
    gained = [other for other in new if other not in old and new[other] == words]
    if not words or len(lost) != 1 or len(gained) != 1:
        return ""
    return gained[0]


def follow_older_lines(
    name_today: Callable[[Scan, DeadReference], Move],
) -> Callable[[Scan, list[DeadReference]], list[Move]]:
    """A kind's `follow`. A line written after a rename may be describing it, so only older lines get the new name."""

    def move_of(scan: Scan, dead: DeadReference) -> Move:
        return name_today(scan, dead) if dead.age == "older" else Move("")

    return lambda scan, all_dead: [move_of(scan, dead) for dead in all_dead]


def is_out_of_sight(scan: Scan, path: str) -> bool:
    """Whether an untracked file may still be there: generated, in a submodule or behind a symlink."""
    return not scan.tree.tracks(path) and (scan.presence.is_tracked(f"{path}/") or scan.presence.is_ignored(path))
