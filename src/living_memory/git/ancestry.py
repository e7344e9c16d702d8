"""How commits descend from each other, and at which of them something existed.

Commits go by their numbers in `Commits`. Those depend on the order of each merge's parents, so no verdict on a path may
go by them: `rank` orders commits the same way however a merge was made.

Each commit is known by how it differs from its first parent. So a change holds for the commit that made it, and for all
whose first-parent line runs through that commit, until the next change. Each commit has a position in a list where
those descendants (its heirs) follow it directly, so a change covers one range of positions.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import TypeVar

_T = TypeVar("_T")


class Ancestry:
    def __init__(self, width: int, ids: str = "", firsts: Iterable[int] = (), merges: Iterable[list[int]] = ()) -> None:
        """`width` is the length of an id. The rest is what `packed` gave."""
        self._width, self._ids = width, ids
        self._firsts = [0, *firsts]
        """Each commit's first parent, or 0."""
        self.merges = {number: others for number, *others in merges}
        """For each merge, its parents after the first."""

    def packed(self) -> tuple[str, list[int], list[list[int]]]:
        return self._ids, self._firsts[1:], [[number, *others] for number, others in self.merges.items()]

    def copy(self) -> "Ancestry":
        return Ancestry(self._width, *self.packed())

    def __len__(self) -> int:
        return len(self._firsts) - 1

    def id_of(self, number: int) -> str | None:
        """None for the staged change."""
        return self._ids[(number - 1) * self._width : number * self._width] or None

    def number_of(self, id: str) -> int:
        """0 if it is not here."""
        return self._ids.rfind(id) // self._width + 1

    def by_id(self, numbers: range) -> dict[str, int]:
        ids, width = self._ids, self._width
        return {ids[(number - 1) * width : number * width]: number for number in numbers}

    def parents(self, number: int) -> list[int]:
        return [self._firsts[number], *self.merges.get(number, ())] if self._firsts[number] else []

    def first_parent_line(self) -> list[int]:
        """From the oldest commit to the newest."""
        line, number = [], len(self)
        while number:
            line.append(number)
            number = self._firsts[number]
        return line[::-1]

    def extend(self, commits: Iterable[tuple[str, list[str]]]) -> None:
        """Adds commits, each with its parents. The staged change has the id '', and comes last."""
        added: dict[str, int] = {}
        for number, (id, parents) in enumerate(commits, len(self) + 1):
            added[id] = number
            self._firsts.append((added.get(parents[0]) or self.number_of(parents[0])) if parents else 0)
            if len(parents) > 1:
                self.merges[number] = [added.get(parent) or self.number_of(parent) for parent in parents[1:]]
        self._ids += "".join(added)

    def forget_after(self, number: int) -> None:
        self._ids, self._firsts = self._ids[: number * self._width], self._firsts[: number + 1]
        self.merges = {merge: others for merge, others in self.merges.items() if merge <= number}

    def rank(self, number: int) -> tuple[int, str]:
        """Greater for a commit than for any of its ancestors."""
        return self._depths[number], self.id_of(number) or ""

    @cached_property
    def _depths(self) -> list[int]:
        depths = [0]
        for number, first in enumerate(self._firsts[1:], 1):
            if number in self.merges:
                depths.append(1 + max(depths[parent] for parent in self.parents(number)))
            else:
                depths.append(1 + depths[first])
        return depths

    @cached_property
    def _layout(self) -> tuple[list[int], list[int]]:
        """For each commit, its position, and how many positions from there on belong to its first-parent heirs."""
        firsts, sizes = self._firsts, [1] * len(self._firsts)
        for number in range(len(self), 0, -1):
            sizes[firsts[number]] += sizes[number]
        positions, free = [0] * len(firsts), [1] * len(firsts)
        for number, first in enumerate(firsts[1:], 1):
            positions[number], free[number] = free[first], free[first] + 1
            free[first] += sizes[number]
        return positions, sizes

    @property
    def positions(self) -> list[int]:
        return self._layout[0]

    def stretches(self, changes: Iterable[tuple[int, _T]]) -> Iterator[tuple[int, int, _T]]:
        """Given (commit, value) changes, yields (start, end, value) for each range of positions where a value holds."""
        positions, sizes = self._layout
        holding: list[tuple[int, _T]] = []  # The end of each open range, innermost last.
        at = 0
        for number, value in sorted(changes, key=lambda change: positions[change[0]]):
            start = positions[number]
            while holding and holding[-1][0] <= start:
                yield at, *holding[-1]
                at = holding.pop()[0]
            if holding:
                yield at, start, holding[-1][1]
            holding.append((start + sizes[number], value))
            at = start
        for end, value in reversed(holding):
            yield at, end, value
            at = end


class Lifetime:
    """The commits at which something existed."""

    def __init__(self, ancestry: Ancestry, changes: list[tuple[int, bool]]) -> None:
        """`changes` has (commit, whether the thing exists there) where that may differ from the first parent."""
        self._ancestry, self.changes, self._positions = ancestry, changes, ancestry.positions
        self._flags = bytearray(len(ancestry) + 1)
        for start, end, exists in ancestry.stretches(changes):
            self._flags[start:end] = bytes([exists]) * (end - start)

    def __contains__(self, number: int) -> bool:
        return bool(self._flags[self._positions[number]])

    def overlaps(self, start: int, end: int) -> bool:
        """Whether the thing existed anywhere in a range of positions from `Ancestry.stretches`."""
        return self._flags.find(1, start, end) >= 0

    def meets(self, other: "Lifetime") -> bool:
        """Whether some commit had both."""
        return any(
            exists and other.overlaps(start, end) for start, end, exists in self._ancestry.stretches(self.changes)
        )

    @cached_property
    def additions(self) -> list[int]:
        """The commits that have it while no parent does, oldest first."""
        parents = self._ancestry.parents
        added = (at for at, exists in self.changes if exists and not any(map(self.__contains__, parents(at))))
        return sorted(added, key=self._ancestry.rank)

    @cached_property
    def removals(self) -> list[int]:
        """The commits that lack the thing while every parent has it. That excludes a merge of a branch's removal."""
        lacking = ((at, self._ancestry.parents(at)) for at, exists in self.changes if not exists)
        return [at for at, parents in lacking if parents and all(map(self.__contains__, parents))]

    @cached_property
    def final_removal(self) -> int | None:
        """The commit that finally removed the thing. None if it still exists, or never did."""
        if len(self._ancestry) in self:
            return None
        latest = max(self.removals, key=self._ancestry.rank, default=None)
        if latest and not self._outlives(latest):
            return latest
        return next(iter(self.standing_removals), None)

    def removal_after(self, arrival: int) -> int | None:
        """The commit that removed what commit `arrival` added, even if the name came back later."""
        rank = self._ancestry.rank
        first = min((number for number in self.removals if rank(number) > rank(arrival)), key=rank, default=None)
        if first and rank(first) < rank(self.additions[-1]):
            return first
        if self.final_removal and rank(self.final_removal) > rank(arrival):
            return self.final_removal
        return None

    @cached_property
    def standing_removals(self) -> list[int]:
        """The removals that still hold, newest first. Several branches may each have made one."""
        if not self._losses:
            return []
        absent = self._absent_since()
        # If no plain removal is found, blame a merge that dropped what one parent had.
        blamed = absent.intersection(self.removals) or absent.intersection(at for at, _ in self._losses)
        return sorted(blamed, key=self._ancestry.rank, reverse=True)

    @cached_property
    def last_commits(self) -> list[int]:
        """The commits that have it while some child does not, newest first."""
        return sorted({parent for _, parent in self._losses}, key=self._ancestry.rank, reverse=True)

    @cached_property
    def _losses(self) -> list[tuple[int, int]]:
        """Each commit that lacks it, with each parent that has it."""
        flags, positions, ancestry = self._flags, self._positions, self._ancestry
        lacking = {at for at, exists in self.changes if not exists}
        lacking.update(merge for merge in ancestry.merges if not flags[positions[merge]])
        return [(at, parent) for at in lacking for parent in ancestry.parents(at) if flags[positions[parent]]]

    def _outlives(self, removal: int) -> bool:
        """Whether a later commit may have undone that removal. This spares most walks through the history."""
        rank, flags, positions = self._ancestry.rank, self._flags, self._positions
        having = [at for at, exists in self.changes if exists]
        having += [merge for merge in self._ancestry.merges if merge > removal and flags[positions[merge]]]
        return any(at > removal and rank(at) > rank(removal) for at in having)

    def _absent_since(self) -> set[int]:
        """The commits from which it stays absent up to the newest. A removal that was undone is not among them."""
        found, waiting = set(), [len(self._ancestry)]
        while waiting:
            if (number := waiting.pop()) not in found and number not in self:
                found.add(number)
                waiting += self._ancestry.parents(number)
        return found


def loss_after(ancestry: Ancestry, start: int, has: Callable[[int], bool]) -> tuple[int, int] | None:
    """A (parent, child) pair at which `has` turns false. It must hold at `start`. None if it holds at the newest.

    It asks about few commits on the way. A merge is blamed only if it dropped the thing itself.
    """
    end = len(ancestry)
    if has(end):
        return None
    while True:
        parent, child = _first_loss(_line(ancestry, start, end), has)
        others = sorted(set(ancestry.parents(child)) - {parent}, key=ancestry.rank, reverse=True)
        for side in others:
            if not has(side) and (fork := _fork(ancestry, parent, side)) and has(fork):
                start, end = fork, side
                break
        else:
            return parent, child


def _first_loss(line: list[int], has: Callable[[int], bool]) -> tuple[int, int]:
    """The steps double from the start, so that a longer history asks about the same commits."""
    last_had, step = 0, 1
    while step < len(line) - 1 and has(line[step]):
        last_had, step = step, 2 * step
    at = bisect_left(line, True, last_had + 1, min(step, len(line) - 1), key=lambda number: not has(number))
    return line[at - 1], line[at]


@lru_cache(maxsize=32)
def _line(ancestry: Ancestry, start: int, end: int) -> list[int]:
    """A chain of commits from `start` to its descendant `end`, independent of the order of merges' parents."""
    heirs = {start}
    for number in range(start + 1, end + 1):
        if not heirs.isdisjoint(ancestry.parents(number)):
            heirs.add(number)
    line = [end]
    while line[-1] != start:
        line.append(max(heirs.intersection(ancestry.parents(line[-1])), key=ancestry.rank))
    return line[::-1]


def _fork(ancestry: Ancestry, one: int, other: int) -> int:
    """Their newest common ancestor, or 0."""
    return max(_ancestors(ancestry, one) & _ancestors(ancestry, other), key=ancestry.rank, default=0)


def _ancestors(ancestry: Ancestry, start: int) -> set[int]:
    found = {start}
    for number in range(start, 0, -1):
        if number in found:
            found.update(ancestry.parents(number))
    return found
