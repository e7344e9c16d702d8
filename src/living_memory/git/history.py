"""What the whole history, with every merged branch and the staged change, says of a path.

Commits go by their numbers in `Ancestry`. Paths are from the repository's top, and a folder's ends in a slash.
"""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property

from living_memory.dates import from_epoch
from living_memory.git.ancestry import Lifetime
from living_memory.git.commits import Commit, HistoryTables, Row
from living_memory.git.diff import Change
from living_memory.git.ignore_patterns import steps_to
from living_memory.git.tree import Tree

_WAITING = re.compile(r"(?:^|/)(?:\.changesets?|\.changes|changelog\.d|newsfragments|unreleased|openspec/changes)/")
_AT_ONCE = 2000
"""Commits whose diffs are in memory at once."""

_EVENTS = "events"
"""The table of paths that came or went. By last name: + or - and the path, with \\1 in place of that name."""
_VERSIONS = "versions"
"""By path, each new blob of a kept file, or '' for a removal."""
_REMOVING = "removing"
"""The commits that removed anything."""


class History:
    def __init__(self, tree: Tree, kept: Callable[[str], bool]) -> None:
        """`kept` selects the files whose versions are recorded. Raises GitError in a treeless clone."""
        self.tree, self.git, self._is_kept = tree, tree.git, cache(kept)
        commits = self.git.commits
        self.ancestry = commits.ancestry.copy()
        self.id_of, self.rank = self.ancestry.id_of, self.ancestry.rank
        self._log = HistoryTables(commits, self.git.cache("path-log"))
        self._log.catch_up(self._read, _AT_ONCE)
        self._add_the_staged_change()
        self.answers = self.git.cache("answers", is_resumable=True)
        self.paths_named = cache(self._paths_named)
        self.gone = cache(self._gone)
        self.lifetime_of = cache(self._lifetime_of)
        self._stretches_of = cache(self._stretches)

    def save(self) -> None:
        self.answers.save()

    def ever_had(self, name: str) -> bool:
        """Whether any file or folder had this last name."""
        if name in self._log.table(_EVENTS):
            return True
        self.tree.watch.name(name)
        return False

    def _paths_named(self, name: str) -> dict[str, list[tuple[int, bool]]]:
        """Each path that ever had this last name, with the commits at which it came or went."""
        self.tree.watch.name(name)
        found: dict[str, list[tuple[int, bool]]] = {}
        for number, event in self._log.rows(_EVENTS, name):
            found.setdefault(event[1:].replace("\1", name), []).append((number, event[0] == "+"))
        return found

    def _gone(self, name: str) -> list[str]:
        """The paths with this last name that once existed, and do not now."""
        return [path for path in self.paths_named(name) if not self.tree.tracks(path)]

    def _lifetime_of(self, path: str) -> Lifetime:
        return Lifetime(self.ancestry, self.paths_named(last_name(path)).get(path, []))

    def removal_of(self, path: str) -> int | None:
        """The commit that removed the path. None if it still exists, or never did."""
        return self.lifetime_of(path).final_removal if path in self.paths_named(last_name(path)) else None

    @cached_property
    def removed_files(self) -> set[str]:
        """Every file that a commit removed, even if it exists again, or that a merge dropped without a removal.

        The caller must watch the paths that it uses.
        """
        tracked, removed = self.tree.entries.unwatched, set()
        for name in self._log.table(_EVENTS):
            for _, event in self._log.rows(_EVENTS, name):
                path = event[1:].replace("\1", name)
                if not path.endswith("/") and (event[0] == "-" or path not in tracked):
                    removed.add(path)
        return removed

    @cached_property
    def removing_commits(self) -> frozenset[int]:
        """The commits that can have lost a path."""
        return frozenset(number for number, _ in self._log.rows(_REMOVING)).union(self.ancestry.merges)

    def checksum(self, numbers: Iterable[int]) -> str | None:
        """A cache key for an answer that depends on these commits. None if the staged change is one of them."""
        ids = sorted(self.id_of(number) or "" for number in numbers)
        if "" in ids:
            return None
        return f"{len(ids)}-{zlib.crc32(''.join(ids).encode()):08x}"

    def are_transient(self, lost: dict[str, int]) -> bool:
        """Whether these removed files are transient: like changesets, or in a place that was refilled before."""
        if all(map(waits_for_a_release, lost)):
            return True
        *earlier, last = sorted(set(lost.values()), key=self.rank)
        if not earlier:
            return False
        lifetimes = (self.lifetime_of(path) for path in lost if lost[path] == last)
        return all(self.rank(lifetime.additions[-1]) > self.rank(earlier[-1]) for lifetime in lifetimes)

    def versions(self, path: str) -> list[tuple[int, str]]:
        """The commits that changed a file selected by `kept`, each with the new blob, or '' for a removal."""
        self.tree.watch.content(path)
        return self._log.rows(_VERSIONS, path)

    def committed_versions(self, path: str) -> list[tuple[int, str]]:
        """Those of `versions` without the staged one, oldest first."""
        committed = ((number, blob) for number, blob in self.versions(path) if self.id_of(number))
        return sorted(committed, key=lambda version: self.rank(version[0]))

    def versions_during(self, lifetime: Lifetime, path: str) -> Iterator[str]:
        """The blobs that a file selected by `kept` had at the commits in `lifetime`, roughly newest first."""
        return (blob for start, end, blob in self._stretches_of(path) if lifetime.overlaps(start, end))

    def version_at(self, number: int, path: str) -> str:
        """The blob of a kept file, or ''."""
        at = self.ancestry.positions[number]
        return next((blob for start, end, blob in self._stretches_of(path) if start <= at < end), "")

    def _stretches(self, path: str) -> list[tuple[int, int, str]]:
        return [(start, end, blob) for start, end, blob in self.ancestry.stretches(self.versions(path)) if blob][::-1]

    @property
    def kept_paths(self) -> Iterable[str]:
        return self._log.table(_VERSIONS)

    def describe(self, numbers: Iterable[int]) -> dict[int, Commit]:
        ids = {number: self.id_of(number) for number in numbers}
        if unread := sorted({id for id in ids.values() if id and id not in self.answers}):
            messages = self.git.commits.subjects(unread)
            self.answers.update({id: (messages[id].time, messages[id].text[:200]) for id in unread})
        return {number: self._described(id) for number, id in ids.items()}

    def _described(self, id: str | None) -> Commit:
        if not id:
            return Commit(None, None, "The uncommitted change" if self.git.unstaged else "This commit")
        time, subject = self.answers[id]
        return Commit(id, from_epoch(time).date(), subject)

    def _read(self, numbers: range) -> Iterator[Row]:
        """Compares each commit with its first parent."""
        pairs = ([number, *self.ancestry.parents(number)[:1]] for number in numbers)
        asked = "".join(" ".join(self.id_of(at) or "" for at in pair) + "\n" for pair in pairs)
        diffs = self.git.diffs("diff-tree", "--stdin", "--root", "-t", "--no-renames", stdin=asked.encode())
        for number in numbers:
            yield from self._rows(number, diffs.get(self.id_of(number) or "", []))

    def _rows(self, number: int, changes: list[Change]) -> Iterator[Row]:
        removes = False
        for change in changes:
            if change.is_removed or change.is_added:
                removes |= change.is_removed
                above, slash, name = change.path.rpartition("/")
                sign = "-" if change.is_removed else "+"
                end = "/" if change.is_folder else ""
                yield _EVENTS, name, number, f"{sign}{above}{slash}\1{end}"
            if self._is_kept(change.path) and not change.is_folder:
                yield _VERSIONS, change.path, number, change.new
        if removes:
            yield _REMOVING, "", number, ""

    def _add_the_staged_change(self) -> None:
        """Adds it as the newest commit. During a merge, the other side's commits come before it."""
        others = [] if self.tree.is_commit else self.git.merging
        if others:
            self.ancestry.extend(self.git.commits.brought_by(others))
            for first in range(self._log.count + 1, len(self.ancestry) + 1, _AT_ONCE):
                self._log.add(self._read(range(first, min(first + _AT_ONCE, len(self.ancestry) + 1))))
        self.ancestry.extend([("", [self.git.head or "", *others])])
        self._log.add(self._rows(len(self.ancestry), [*self.tree.staged, *self._staged_folders()]))

    def _staged_folders(self) -> list[Change]:
        """Folder changes for the staged files, which git does not list. An existing folder may be listed as added."""
        paths = (change.path for change in self.tree.staged if change.is_added or change.is_removed)
        folders = {folder for path in paths for folder in steps_to(path)[:-1]}
        below = self.tree.entries.unwatched_starting
        return [Change.of_folder(folder[:-1], exists=any(below(folder))) for folder in sorted(folders)]


def waits_for_a_release(path: str) -> bool:
    """Whether the file is one that the next release deletes, such as a changeset."""
    return bool(_WAITING.search(path))


def last_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]
