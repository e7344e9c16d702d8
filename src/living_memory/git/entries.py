"""A tree's tracked paths. Each lookup is recorded in the watch, so that the gate knows what a run depended on."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property

from living_memory.git.watch import Watch, depth_mark

SYMLINK, SUBMODULE = "120000", "160000"
"""Their modes in git."""


class Entries(Mapping[str, str]):
    """By path from the repository's top, the line `TAG MODE BLOB STAGE` of each file.

    After a loop over all entries, any added or removed file forces a full run. The other methods watch less.
    """

    def __init__(self, unwatched: Mapping[str, str], watch: Watch) -> None:
        self.watch = watch
        self.unwatched = unwatched
        """For a reader in this package that tells the watch itself."""

    def __contains__(self, path: object) -> bool:
        self.watch.existence(str(path))
        return path in self.unwatched

    def __getitem__(self, path: str) -> str:
        self.watch.content(path)
        return self.unwatched[path]

    def __iter__(self) -> Iterator[str]:
        self.watch.paths_with()
        return iter(self.unwatched)

    def __len__(self) -> int:
        return len(self.unwatched)

    def is_link_or_submodule(self, path: str) -> bool:
        return path in self and mode_of(self.unwatched[path]) in (SYMLINK, SUBMODULE)

    def symlinks(self) -> list[str]:
        """The gate lets no change to a symlink pass, so this needs no watching."""
        return [path for path, entry in self.unwatched.items() if mode_of(entry) == SYMLINK]

    def has_blob(self, path: str, blob: str) -> bool:
        """Whether the clone has this version at hand as the file's current one. No verdict may depend on that."""
        return path in self.unwatched and blob_of(self.unwatched[path]) == blob

    def blob_for_lines_with(self, path: str, word: str) -> str:
        """The blob of a file in which only the lines that have this word matter."""
        self.watch.lines_with(path, word)
        return blob_of(self.unwatched[path])

    def count_for_a_hint(self, start: str) -> int:
        """How many paths start so. The gate lets a change of that number pass."""
        return sum(1 for _ in self.unwatched_starting(start))

    def right_in(self, folder: str, suffix: str) -> Iterator[str]:
        """The files with this suffix in a folder, which is '' or ends in a slash, and not in those below it."""
        self.watch.paths_with(f"\0/{folder}", f"{suffix}/\0", depth_mark(folder))
        below = self.unwatched_starting(folder)
        return (path for path in below if path.endswith(suffix) and "/" not in path[len(folder) :])

    def members_of(self, folder: str) -> list[str]:
        """The names right in a folder, which ends in a slash. So does the name of a folder in it."""
        self.watch.members(folder[:-1])
        below = (path[len(folder) :].partition("/") for path in self.unwatched_starting(folder))
        return list(dict.fromkeys(name + slash for name, slash, _ in below))

    def has_folder(self, folder: str) -> bool:
        """`folder` must end in a slash."""
        self.watch.existence(folder[:-1])
        return any(self.unwatched_starting(folder))

    def starting(self, start: str) -> Iterator[str]:
        self.watch.paths_with(f"\0/{start}")
        return self.unwatched_starting(start)

    def unwatched_starting(self, start: str) -> Iterator[str]:
        paths = self.in_order
        at = bisect_left(paths, start)
        while at < len(paths) and paths[at].startswith(start):
            yield paths[at]
            at += 1

    def containing(self, *pieces: str) -> list[str]:
        """The paths that contain any of the pieces. A NUL in a piece matches the end of the path."""
        found, listing = set[str](), self._listing
        for piece in pieces:
            self.watch.paths_with(piece.replace("\0", "/\0"))
            at = 0
            while (hit := listing.find(piece, at)) >= 0:
                at = listing.index("\0", hit)
                found.add(listing[listing.rfind("\0", 0, hit) + 1 : at])
        return sorted(found)

    def named(self, name: str) -> list[str]:
        """The files and the folders with that last name. A folder's path ends in a slash."""
        self.watch.name(name)
        return self._by_name.get(name, [])

    def named_but_for_a_suffix(self, stem: str) -> list[str]:
        self.watch.paths_with(f"/{stem}.")
        names, found = self._names, []
        for at in range(bisect_left(names, f"{stem}."), bisect_left(names, f"{stem}/")):  # "/" follows ".".
            found += self._by_name[names[at]]
        return found

    @cached_property
    def in_order(self) -> list[str]:
        return sorted(self.unwatched)

    @cached_property
    def folders(self) -> set[str]:
        """Every folder that holds a tracked file, without a trailing slash."""
        folders = {path[: path.rfind("/")] for path in self.unwatched if "/" in path}
        for folder in list(folders):
            while (folder := folder.rpartition("/")[0]) and folder not in folders:
                folders.add(folder)
        return folders

    @cached_property
    def _listing(self) -> str:
        return "\0".join(self.unwatched) + "\0"

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self.unwatched:
            by_name.setdefault(path[path.rfind("/") + 1 :], []).append(path)
        for folder in self.folders:
            by_name.setdefault(folder[folder.rfind("/") + 1 :], []).append(f"{folder}/")
        return by_name

    @cached_property
    def _names(self) -> list[str]:
        return sorted(self._by_name)


class Files(Set[str]):
    """The tracked files inside the project, relative to the project's root."""

    def __init__(self, entries: Entries, prefix: str) -> None:
        self._entries, self._prefix = entries, prefix

    def __contains__(self, path: object) -> bool:
        return f"{self._prefix}{path}" in self._entries

    def __iter__(self) -> Iterator[str]:
        return self.starting("")

    def __len__(self) -> int:
        return len(self._in_order)

    def starting(self, start: str) -> Iterator[str]:
        return (path[len(self._prefix) :] for path in self._entries.starting(self._prefix + start))

    def at_the_top(self) -> list[str]:
        self._entries.watch.paths_with(f"\0/{self._prefix}", depth_mark(self._prefix))
        return [path for path in self._in_order if "/" not in path]

    def containing(self, *pieces: str) -> list[str]:
        own = (path[len(self._prefix) :] for path in self._entries.containing(*pieces) if path.startswith(self._prefix))
        return [path for path in own if any(piece in f"{path}\0" for piece in pieces)]

    def to_match(self, patterns: Iterable[Sequence[str]] = ()) -> list[str]:
        """All the paths, sorted, for a search that only finds those which `depend_on` is told of, here or later."""
        self.depend_on(patterns)
        return self._in_order

    def depend_on(self, patterns: Iterable[Sequence[str]], *, edits_too: bool = False) -> None:
        """Says that a verdict may change when a file comes or goes whose path has all the pieces of one pattern."""
        for pieces in patterns:
            self._entries.watch.paths_with(*pieces, edits_too=edits_too)

    @cached_property
    def _in_order(self) -> list[str]:
        if not self._prefix:
            return self._entries.in_order
        return [path[len(self._prefix) :] for path in self._entries.unwatched_starting(self._prefix)]


def mode_of(entry: str) -> str:
    return entry[2:8]


def blob_of(entry: str) -> str:
    return entry.split(" ", 3)[2]
