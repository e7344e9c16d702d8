"""Finds the files that were the same at some commit, through the checksums of their bodies."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from living_memory.git.cache import Cache
from living_memory.git.disk import MIB, decode
from living_memory.git.history import History
from living_memory.memory.files import Body, MemoryFile
from living_memory.memory.places import folder_of, is_a_source, may_be_memory

FEWEST_LINES = 5


class Pair(NamedTuple):
    """Two files that differ today, with the last body that they shared."""

    one: MemoryFile
    other: MemoryFile
    body: Body
    number: int
    """The commit at which the second of them got that body."""


class Stretch(NamedTuple):
    """A range of positions in the ancestry, at which a file had one version."""

    start: int
    end: int
    number: int
    """The commit that made that version."""


class Versions:
    def __init__(self, history: History, files: Sequence[MemoryFile]) -> None:
        """Raises GitError in a partial clone that lacks the old files."""
        self.history = history
        self._own = {file.path: history.versions(history.tree.prefix + file.path) for file in files}
        self._known = Cache(history.tree.checkout, "bodies", is_resumable=True)
        blobs = {blob for versions in self._own.values() for _, blob in versions if blob}
        if unread := sorted(blob for blob in blobs if blob not in self._known):
            from living_memory.memory.bodies import body_in

            for blob, data in zip(unread, history.git.blobs(unread, MIB), strict=True):
                self._known[blob] = body_in(decode(data))
        self._bodies = {"": Body()} | {blob: Body(*self._known[blob]) for blob in blobs}
        self._known.save()

    def bodies_of(self, file: MemoryFile) -> set[Body]:
        return {self._bodies[blob] for _, blob in self._own[file.path]}

    def stretches_of(self, file: MemoryFile) -> dict[str, list[Stretch]]:
        """The stretches at which the file had each body, by the body's id."""
        found: dict[str, list[Stretch]] = {}
        versions = ((number, (number, blob)) for number, blob in self._own[file.path])
        for start, end, (number, blob) in self.history.ancestry.stretches(versions):
            found.setdefault(self._bodies[blob].id, []).append(Stretch(start, end, number))
        return found

    def text_at(self, number: int, file: MemoryFile) -> str:
        return decode(self.history.git.blob(self._blob_at(number, file), MIB)[1])

    def text_now(self, file: MemoryFile) -> str:
        return self.history.tree.lenient_text(file.path)

    def changes_of(self, file: MemoryFile) -> list[int]:
        """The commits that gave it a body which no parent had, oldest first. An unstaged edit counts as staged."""
        ancestry = self.history.ancestry

        def is_new(number: int, id: str) -> bool:
            return all(self._bodies[self._blob_at(parent, file)].id != id for parent in ancestry.parents(number))

        changes = [number for number, blob in self._own[file.path] if is_new(number, self._bodies[blob].id)]
        changes.sort(key=ancestry.rank)
        staged = len(ancestry)
        if self._bodies[self._blob_at(staged, file)].id != file.page.body.id:
            changes.append(staged)
        return changes

    def _blob_at(self, number: int, file: MemoryFile) -> str:
        return self.history.version_at(number, self.history.tree.prefix + file.path)


def candidates(files: Sequence[MemoryFile]) -> list[MemoryFile]:
    """The files that may have a copy. With a generator such as ruler only its outputs do, if it leaves one behind."""
    if any(is_a_source(file.path) for file in files):
        files = [file for file in files if file.page.is_generated and not is_a_source(file.path)]
    loaded = [file for file in files if file.page.body.id and may_be_memory(file.path)]
    paired = {file.path for pair in _counterparts(loaded) for file in pair}
    return [file for file in loaded if file.path in paired]


def in_step(files: Sequence[MemoryFile]) -> list[MemoryFile]:
    """The files that have a copy with the same body today."""
    groups = _by_body((file, file.page.body) for file in files)
    return [file for _, holders in groups for pair in _counterparts(holders) for file in pair]


def drifted(files: Sequence[MemoryFile], versions: Versions) -> list[Pair]:
    rank = versions.history.rank
    latest: dict[tuple[str, str], Pair] = {}
    for pair in sorted(_ever_the_same(files, versions), key=lambda pair: rank(pair.number)):
        latest[pair.one.path, pair.other.path] = pair
    return list(latest.values())


def _ever_the_same(files: Sequence[MemoryFile], versions: Versions) -> Iterator[Pair]:
    by_path = {file.path: file for file in files}
    stretches = cache(lambda path: versions.stretches_of(by_path[path]))
    for body, holders in _by_body((file, body) for file in files for body in versions.bodies_of(file)):
        for one, other in _counterparts(holders):
            if one.page.body.id == other.page.body.id:
                continue
            for ours, theirs in product(stretches(one.path)[body.id], stretches(other.path)[body.id]):
                if max(ours.start, theirs.start) < min(ours.end, theirs.end):
                    yield Pair(one, other, body, max(ours.number, theirs.number, key=versions.history.rank))


def _by_body(holders: Iterable[tuple[MemoryFile, Body]]) -> list[tuple[Body, list[MemoryFile]]]:
    """Each body that several files have had, with those files."""
    bodies: dict[str, Body] = {}
    groups: dict[str, dict[str, MemoryFile]] = {}
    for file, body in holders:
        if body.lines >= FEWEST_LINES:
            bodies[body.id] = body
            groups.setdefault(body.id, {})[file.path] = file
    return [(bodies[id], list(group.values())) for id, group in sorted(groups.items()) if len(group) > 1]


def _counterparts(files: Sequence[MemoryFile]) -> Iterator[tuple[MemoryFile, MemoryFile]]:
    """Pairs that may be copies: they govern the same folder, and share a name or one is always on.

    Other files with the same text may only have come from the same template.
    """
    by_base: dict[str, dict[str, list[MemoryFile]]] = {}
    for file in files:
        by_base.setdefault(file.names[0].base, {}).setdefault(_name_in_its_folder(file.path), []).append(file)
    for by_name in by_base.values():
        for name, namesakes in by_name.items():
            yield from combinations(namesakes, 2)
            if name:
                yield from product(by_name.get("", ()), namesakes)


@cache
def _name_in_its_folder(path: str) -> str:
    """The name below the agent's folder, without suffixes such as `.prompt.md`. '' for a file such as AGENTS.md."""
    if not (place := folder_of(path)):
        return ""
    name = re.sub(r"(?:/SKILL|\.(?:instructions|prompt|agent))?\.mdc?$", "", place[2])
    return name.lower().replace("_", "-")
