"""The project's files in the working tree, in the index or at a commit, behind one interface.

A tree reads some paths from git's objects and others from the disk. Paths are relative to the project.
"""

import os
import posixpath
import stat
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Literal

from living_memory.errors import Problem
from living_memory.git.checkout import STATE_FOLDERS, listed_as_in_git, on_the_disk, relative
from living_memory.git.diff import Change
from living_memory.git.disk import MIB, as_text, decode, read_bytes, too_large
from living_memory.git.entries import SUBMODULE, SYMLINK, Entries, Files, blob_of, mode_of
from living_memory.git.run import Git, GitError

EntryType = Literal["file", "folder", "link", "submodule", "other"]
_KINDS: dict[str, EntryType] = {SYMLINK: "link", SUBMODULE: "submodule"}
_KINDS_ON_DISK: dict[int, EntryType] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}
_OUTSIDE_SPARSE_CHECKOUT = "S"
"""The tag of such an entry."""
_MAX_LINKS = 40
_EMPTY_BLOBS = (
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)
"""In SHA-1 and in SHA-256."""
_FILTERED = (b"\0GITCRYPT\0", b"version https://git-lfs.")
"""What git-crypt and LFS store in place of a file. Only the checkout has its text."""


class Tree:
    def __init__(
        self,
        git: Git,
        entries: Mapping[str, str],
        stored: Mapping[str, str],
        on_disk: Callable[[str], bool],
        *,
        is_commit: bool = False,
    ) -> None:
        """`entries` are as in `Git.index`. Those in `stored` are read from git, other paths from disk if `on_disk`."""
        self.git, self.checkout, self.prefix = git, git.checkout, git.checkout.prefix
        self._stored, self._on_disk = stored, on_disk
        self.watch = git.checkout.watch
        self.entries = Entries(entries, self.watch)
        self.files = Files(self.entries, self.prefix)
        """The tracked files."""
        self.is_commit = is_commit
        self._top = git.checkout.top or git.checkout.root
        self._kinds: dict[str, EntryType | None] = {"": "folder"}
        self._listings: dict[str, set[str]] = {}
        self._folders: dict[str, str | None] = {}
        self._changes: dict[str, list[Change]] = {}

    def tracks(self, from_top: str) -> bool:
        """A folder's path ends in a slash."""
        return self.entries.has_folder(from_top) if from_top.endswith("/") else from_top in self.entries

    @cached_property
    def staged(self) -> list[Change]:
        """How the tracked files differ from the newest commit of this tree's history."""
        if self.is_commit or not self.git.head:
            return []
        return self.changes_since(self.git.head)

    def changes_since(self, commit: str) -> list[Change]:
        if self.is_commit:
            return self.git.diff("diff-tree", "-r", "--no-renames", commit, self.git.head or "")
        if commit not in self._changes:
            self._changes[commit] = self.git.diff("diff-index", "--cached", "--no-renames", commit)
        return self._changes[commit]

    def renames_since(self, commit: str) -> list[Change]:
        """Like `changes_since`, with each rename as one change. A partial clone may lack the files to pair them."""
        compared = (
            ("diff-tree", "-r", commit, self.git.head or "") if self.is_commit else ("diff-index", "--cached", commit)
        )
        with suppress(GitError):
            return self.git.diff(*compared, "-M")
        return self.changes_since(commit)

    def stored_as(self, path: str) -> str | None:
        """The id of the blob that `read` would give, if it reads that from git."""
        real = self._real(path) or ""
        self.watch.content(real)
        entry = self._stored.get(real)
        return entry and blob_of(entry)

    def has_name(self, path: str) -> bool:
        """True for a dangling symlink too."""
        return self.kind(path) is not None

    def kind(self, path: str) -> EntryType | None:
        """The type of the entry at this path, without following it if it is a symlink."""
        folder, name = posixpath.split(path.rstrip("/"))
        real = self._real(folder)
        if real is None:
            return None
        return self._kind(posixpath.join(real, name).rstrip("/"))

    def exists(self, path: str) -> bool:
        return self._followed(path) is not None

    def is_file(self, path: str) -> bool:
        return self._followed(path) == "file"

    def is_folder(self, path: str) -> bool:
        return self._followed(path) == "folder"

    def resolve(self, path: str) -> str | None:
        """The path behind any symlinks; None if that is outside the project or in `.git`, or they loop."""
        real = self._real(path)
        if real is None or not f"{real}/".startswith(self.prefix):
            return None
        return real[len(self.prefix) :]

    def entry_of(self, path: str) -> str:
        """The path with symlinks resolved in its folders, but not in its last component."""
        folder, name = posixpath.split(path)
        return posixpath.join(self.resolve(folder) or folder, name)

    def read(self, path: str, limit: int, *, cut: bool = False) -> bytes | None:
        """None if there is no such file. A larger file is refused, or with `cut` read up to the limit."""
        real = self._real(path)
        if real is None:
            raise Problem(f"{path} is a symlink that loops or leaves the repository, so it is not read. Fix that link.")
        self.watch.content(real)
        if real not in self._stored:
            return read_bytes(self._from_disk(real), path, limit, cut=cut) if self._on_disk(real) else None
        size, data = self.git.blob(blob_of(self._stored[real]), limit)
        if data.startswith(_FILTERED) and not os.path.islink(checked_out := self._from_disk(real)):
            return read_bytes(checked_out, path, limit, cut=cut) or data
        if size > limit and not cut:
            raise too_large(path, limit)
        return data

    def text(self, path: str, limit: int = MIB, *, cut: bool = False) -> str | None:
        return as_text(self.read(path, limit, cut=cut), path)

    def lenient_text(self, path: str) -> str:
        """The text of a file's first MiB, even if that is not UTF-8. '' if there is no such file."""
        return decode(self.read(path, MIB, cut=True) or b"")

    def beginning(self, path: str, limit: int) -> tuple[int, bytes]:
        """A file's size and its first `limit` bytes."""
        if blob := self.stored_as(path):
            size, data = self.git.blob(blob, limit)
            if not data.startswith(_FILTERED):
                return size, data
        data = self.read(path, limit, cut=True) or b""
        if len(data) < limit:
            return len(data), data
        return os.path.getsize(self.checkout.path(path)), data

    def names_in(self, folder: str) -> list[str]:
        real = self._real(folder)
        if real is None or self._kind(real) != "folder":
            return []
        start = posixpath.join(real, "")
        self.watch.paths_with(f"\0/{start}")
        names = set(_names_below(self._sorted, start))
        if self._on_disk(real) and os.path.isdir(self._from_disk(real)):
            try:
                names.update(name for name in self._listed(real) if self._on_disk(start + name))
            except OSError as error:
                raise Problem(f"{folder} cannot be listed: {error.strerror}. Check its permissions.") from error
        return sorted(names)

    def _listed(self, folder: str) -> set[str]:
        """The names in a folder on the disk, in git's spelling. Raises OSError."""
        if folder not in self._listings:
            tracked = _names_below(self.entries.in_order, posixpath.join(folder, ""))
            self._listings[folder] = listed_as_in_git(on_the_disk(self._top, folder), tracked)
        return self._listings[folder]

    def _is_spelt_so(self, path: str) -> bool:
        """Whether the name on disk has exactly this case. Some disks also find `skill.md` as `SKILL.md`."""
        folder, _, name = path.rpartition("/")
        try:
            return name in self._listed(folder) and self._kind(folder) is not None
        except OSError:  # A folder that may be entered but not listed.
            return True

    def walk(self, folder: str) -> Iterator[str]:
        """The files below `folder` ('' or 'a/b/'). Symlinks are followed inside the project, to each folder once."""
        seen = {""} if folder else set()
        waiting = [folder]
        while waiting:
            folder = waiting.pop()
            real = self.resolve(folder)
            if real is None or real in seen:
                continue
            seen.add(real)
            for name in self.names_in(folder):
                if not self.is_folder(folder + name):
                    yield folder + name
                elif name == "node_modules":
                    continue
                elif self.kind(folder + name) == "link":  # Real folders are visited before symlinks to them.
                    waiting.insert(0, f"{folder}{name}/")
                else:
                    waiting.append(f"{folder}{name}/")

    @cached_property
    def _sorted(self) -> list[str]:
        return self.entries.in_order if self._stored is self.entries.unwatched else sorted(self._stored)

    def _from_disk(self, real: str, *, only_existence: bool = False) -> str:
        return self.watch.file(on_the_disk(self._top, real), only_existence=only_existence)

    def _followed(self, path: str) -> EntryType | None:
        real = self._real(path)
        return None if real is None else self._kind(real)

    def _real(self, path: str) -> str | None:
        """The path from the repository's top with all symlinks resolved. None if it loops, leaves or enters `.git`."""
        folder, _, name = (self.prefix + path).rpartition("/")
        if folder not in self._folders:
            self._folders[folder] = self._followed_from([], folder)
        real = self._folders[folder]
        if real is None:
            return None
        return self._followed_from(real.split("/") if real else [], name)

    def _followed_from(self, done: list[str], path: str) -> str | None:
        rest, links = path.split("/")[::-1], 0
        while rest:
            part = rest.pop()
            if part.lower() == ".git" or (part == ".." and not done) or links > _MAX_LINKS:
                return None
            if part == "..":
                done.pop()
            elif part not in ("", "."):
                here = "/".join([*done, part])
                if self._kind(here) == "link":
                    links += 1
                    target = self.target(here)
                    if os.path.isabs(target):
                        done, target = [], relative(os.path.realpath(target), self._top)
                    rest += target.split("/")[::-1]
                else:
                    done.append(part)
        return "/".join(done)

    def target(self, link: str) -> str:
        """What a symlink holds. `link` is from the top."""
        self.watch.content(link)
        if link in self._stored:
            return os.fsdecode(self.git.blob(blob_of(self._stored[link]), 4096)[1])
        return os.readlink(self._from_disk(link)).replace(os.sep, "/")

    def _kind(self, path: str) -> EntryType | None:
        if path not in self._kinds:
            self._kinds[path] = self._look(path)
        return self._kinds[path]

    def _look(self, path: str) -> EntryType | None:
        self.watch.existence(path)
        if path in self._stored:
            return _KINDS.get(mode_of(self._stored[path]), "file")
        at = bisect_left(self._sorted, f"{path}/")
        if at < len(self._sorted) and self._sorted[at].startswith(f"{path}/"):
            return "folder"
        if not self._on_disk(path):
            return None
        try:
            mode = os.lstat(self._from_disk(path, only_existence=True)).st_mode
        except (OSError, ValueError):
            return None
        if not self._is_spelt_so(path):
            return None
        return _KINDS_ON_DISK.get(stat.S_IFMT(mode), "other")


def working_tree(git: Git, on_disk: Callable[[str], bool] = lambda path: True) -> Tree:
    """The files on disk. Those outside a sparse checkout, and symlinks checked out as text, are read from git."""
    top = git.checkout.top or ""
    kept_off = {
        path: entry
        for path, entry in git.index.items()
        if (entry[0] == _OUTSIDE_SPARSE_CHECKOUT and not os.path.lexists(os.path.join(top, path)))
        or (mode_of(entry) == SYMLINK and _holds_only_its_target(git, os.path.join(top, path), entry))
    }
    return Tree(git, git.index, kept_off, on_disk)


def shared_tree(git: Git, new: Iterable[str]) -> Tree:
    """The files on disk that a hook and CI see too, and these untracked ones."""
    seen = {""}
    for path in (*git.index, git.checkout.prefix[:-1], *(git.checkout.prefix + name for name in new)):
        while path not in seen:
            seen.add(path)
            path = path.rpartition("/")[0]
    is_state = _is_untracked_state(git)
    return working_tree(git, lambda path: path in seen or is_state(path))


def index_tree(git: Git) -> Tree:
    """What a commit would hold."""
    if not git.usable:
        return working_tree(git)
    tree = Tree(git, git.index, git.index, _is_untracked_state(git))
    if not any(change.is_added and change.new in _EMPTY_BLOBS for change in tree.staged):
        return tree
    # A file that `git add --intent-to-add` has only announced looks like a new, empty one.
    staged = git.diff("diff-index", "--cached", "--ita-invisible-in-index", "--no-renames", git.head or "")
    announced = {change.path for change in tree.staged} - {change.path for change in staged}
    entries = {path: entry for path, entry in git.index.items() if path not in announced}
    tree = Tree(git, entries, entries, _is_untracked_state(git))
    tree.staged = staged
    return tree


def commit_tree(git: Git) -> Tree:
    """At `git.head`."""
    listed = git.text("ls-tree", "-r", "-z", git.head or "", "--").split("\0")[:-1]
    records = (record.partition("\t") for record in listed)
    entries = {path: f"H {about[:6]} {about.rpartition(' ')[2]} 0" for about, _, path in records}
    return Tree(git, entries, entries, _is_untracked_state(git), is_commit=True)


def _is_untracked_state(git: Git) -> Callable[[str], bool]:
    """A test for the untracked files of memory tools. They belong to no revision, so every tree reads them."""
    folders = tuple(f"{git.checkout.prefix}{folder}/" for folder in STATE_FOLDERS)
    return lambda path: f"{path}/".startswith(folders) and path not in git.index


def _holds_only_its_target(git: Git, path: str, entry: str) -> bool:
    if os.path.islink(path) or not os.path.isfile(path):
        return False
    return read_bytes(path, path, 4096, cut=True) == git.blob(blob_of(entry), 4096)[1]


def _names_below(paths: list[str], start: str) -> Iterator[str]:
    """Of sorted paths, the files and folders right inside a folder: '' or 'a/b/'."""
    at = bisect_left(paths, start)
    while at < len(paths) and paths[at].startswith(start):
        name, slash, _ = paths[at][len(start) :].partition("/")
        yield name
        at = bisect_left(paths, f"{start}{name}0", at) if slash else at + 1  # "0" follows "/".
