"""When files changed: which of them in a span of time, when one last did, and when some text entered it.

In a span, a merge counts as touching all that it brings in, when it is made, and a file that only moved is not touched.
What is not committed yet happened just now.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import cache, cached_property
from itertools import accumulate
from math import inf
from typing import NamedTuple

from living_memory.dates import FIRST_COMMIT, from_epoch
from living_memory.git.cache import WORTH_SAVING, Cache
from living_memory.git.diff import Change
from living_memory.git.disk import MIB, decode
from living_memory.git.entries import blob_of
from living_memory.git.run import Git
from living_memory.git.tree import Tree

_SLOW_CLOCK = 7 * 86400
"""A commit that seems this much older than those before it had a wrong clock."""
_LIMIT = 4 * MIB
_UNCOMMITTED = -1
_UNKNOWN = 0


class Moment(NamedTuple):
    at: datetime
    commit: str | None


class Chain:
    """git's own date limits will not do, because they stop at the first commit with a wrong clock."""

    def __init__(self, git: Git, latest: datetime) -> None:
        self.git, self._latest = git, latest.timestamp()

    @cached_property
    def changed(self) -> Cache:
        """By id, the paths that a commit touched. Only the commits of some span are ever read."""
        return Cache(self.git.checkout, "touches")

    def save(self) -> None:
        if "changed" in vars(self):
            self.changed.save(least_new=WORTH_SAVING)

    def between(self, since: datetime | None, until: datetime | None) -> dict[str, int]:
        """Newest first."""
        low = since.timestamp() // 1 if since else 0
        high = until.timestamp() if until else inf
        commits = self.git.commits
        dated = zip(reversed(commits.line), reversed(self._times), strict=True)
        return {commits.id_of(number): time for number, time in dated if low <= time <= high}

    def last_until(self, moment: datetime) -> str | None:
        commits, high = self.git.commits, moment.timestamp()
        dated = zip(reversed(commits.line), reversed(self._times), strict=True)
        return next((commits.id_of(number) for number, time in dated if time <= high), None)

    def misdated(self, since: datetime | None) -> list[tuple[str, datetime]]:
        commits, low = self.git.commits, since.timestamp() if since else 0
        return [
            (commits.id_of(number), from_epoch(stated))
            for number, stated, time in zip(commits.line, self._stated, self._times, strict=True)
            if time >= low and stated != time and not self._is_plausible(stated)
        ]

    def _is_plausible(self, time: int) -> bool:
        return FIRST_COMMIT <= time <= self._latest

    @cached_property
    def _stated(self) -> list[int]:
        times = self.git.commits.times
        return [times[number] for number in self.git.commits.line]

    @cached_property
    def _times(self) -> list[int]:
        """The commits' times. An implausible one is replaced by that of earlier commits, or failing that later ones."""
        stated = self._stated
        if stated == sorted(stated) and self._is_plausible(stated[0]) and self._is_plausible(stated[-1]):
            return stated
        times, last = [], next(filter(self._is_plausible, stated), int(self._latest))
        for time in stated:
            if self._is_plausible(time):
                last = time
            times.append(last)
        # One fast clock must not drag all later commits along, so a floor needs three commits in a row.
        one_back, two_back = [times[0], *times], [times[0], times[0], *times]
        floors = accumulate(map(min, times, one_back, two_back), max)
        return [floor if time < floor - _SLOW_CLOCK else time for time, floor in zip(times, floors, strict=True)]


def read_touches(chain: Chain, since: datetime | None, until: datetime | None) -> dict[str, list[Moment]]:
    """The changes to each path. Paths and their changes are both newest first."""
    git, times = chain.git, chain.between(since, until)
    commits = sorted((commit for commit in times if commit not in git.boundary), key=lambda c: -times[c])
    changed = chain.changed
    if unread := [commit for commit in commits if commit not in changed]:
        found = git.changes("--no-walk", "--first-parent", "-m", "--stdin", stdin="\n".join(unread).encode())
        for commit in unread:
            changed[commit] = _not_only_moved(found.get(commit, ()))
    touches: dict[str, list[Moment]] = {}
    for commit in commits:
        moment = Moment(from_epoch(times[commit]), commit)
        for path in changed[commit]:
            touches.setdefault(path, []).append(moment)
    return touches


def with_staged(tree: Tree, touches: dict[str, list[Moment]], now: datetime) -> dict[str, list[Moment]]:
    """An unstaged edit may be a passing one, and is no sign of work."""
    staged = sorted(tree.checkout.own(set(_not_only_moved(tree.staged)) - tree.git.unstaged))
    if not staged:
        return touches
    newest = {path: [Moment(now, None), *touches.get(path, ())] for path in staged}
    return newest | {path: changes for path, changes in touches.items() if path not in newest}


def last_commit(git: Git, *arguments: str) -> tuple[str, datetime] | None:
    """The newest commit of a log. None if there is none, or a shallow clone is cut off there."""
    id, _, time = git.text("log", "-1", "--format=%H %at", *arguments).strip().partition(" ")
    if not time or id in git.boundary:
        return None
    return id, from_epoch(int(time.split()[0]))


def _not_only_moved(changes: Sequence[Change]) -> list[str]:
    moved = {change.old for change in changes if change.is_removed}
    if moved:
        moved &= {change.new for change in changes if change.is_added}
    return [
        change.path
        for change in changes
        if not (moved and (change.is_added or change.is_removed) and (change.old or change.new) in moved)
    ]


class FileDates:
    """An answer is None where this clone lacks the commit, or the commit's date cannot be right."""

    def __init__(self, tree: Tree, now: datetime, latest: datetime) -> None:
        self.tree, self._git, self._now, self._latest = tree, tree.git, now, latest
        self._cache = tree.git.cache("file-dates")
        """Each time, with the commit at which it was found. It holds for that commit's descendants too."""
        self._versions_of = cache(self._read_versions)
        self._text = cache(lambda blob: decode(self._git.blob(blob, _LIMIT)[1]))

    def save(self) -> None:
        if not self.tree.is_commit:
            self._cache.save(spare=0)

    def last_change(self, path: str) -> datetime | None:
        if not self._git.head:
            return None
        blob = self._committed(path)
        if not blob or (blob != self.tree.stored_as(path) and self._text(blob) != self._text_today(path)):
            return self._now

        def find() -> int:
            found = last_commit(self._git, self._git.head or "", *self._git.pathspecs([path]))
            return int(found[1].timestamp()) if found else _UNKNOWN

        return self._answer(f"changed {blob} {path}", find)

    def added(self, path: str, item: str, items_in: Callable[[str], list[str]], nth: int = 1) -> datetime | None:
        """When the file gained its `nth` occurrence of `item`. A reworded item keeps the date of its first wording."""
        if not self._git.head:
            return None
        blob = self._committed(path)
        return self._answer(f"added {blob} {path} {nth} {item}", lambda: self._trace(path, item, items_in, nth))

    def _trace(self, path: str, item: str, items_in: Callable[[str], list[str]], nth: int) -> int:
        from difflib import get_close_matches

        @cache
        def items(blob: str | None) -> Counter[str]:
            if blob == "":
                return Counter()
            return Counter(items_in(self._text(blob) if blob else self._text_today(path)))

        def versions() -> Iterator[tuple[int, str, str | None]]:
            yield _UNCOMMITTED, self._committed(path), None
            yield from self._versions_of(path)

        found = _UNKNOWN
        for time, old, new in versions():
            if items(new)[item]:
                found = time
            if items(old)[item] < min(nth, items(new)[item]):
                if not (reworded := get_close_matches(item, items(old) - items(new), 1, 0.7)):
                    break
                item, nth = reworded[0], 1
        return found

    def _answer(self, key: str, find: Callable[[], int]) -> datetime | None:
        found_at, time = self._cache.get(key, ("", _UNKNOWN))
        if not found_at or (found_at != self._git.head and found_at not in self._git.commits):
            time = find()
            self._cache[key] = (self._git.head, time)
        if time == _UNCOMMITTED:
            return self._now
        return from_epoch(time) if FIRST_COMMIT <= time <= self._latest.timestamp() else None

    def _committed(self, path: str) -> str:
        """Its blob at HEAD, or ''."""
        path = self.tree.prefix + path
        change = next((change for change in self.tree.staged if change.path == path), None)
        if change:
            return change.old
        return blob_of(self.tree.entries[path]) if path in self.tree.entries else ""

    def _text_today(self, path: str) -> str:
        return decode(self.tree.read(path, _LIMIT, cut=True) or b"")

    def _read_versions(self, path: str) -> list[tuple[int, str, str]]:
        """Newest first, across renames: the time, unknown where a shallow clone is cut off, and both blobs."""
        asked = ("--follow", "-M", "--format=%H %at", self._git.head or "", *self._git.pathspecs([path]))
        versions = []
        for heading, changes in self._git.diffs("log", *asked).items():
            commit, _, stated = heading.partition(" ")
            time = _UNKNOWN if commit in self._git.boundary else int(stated or 0)
            versions += [(time, change.old, change.new) for change in changes]
        return versions
