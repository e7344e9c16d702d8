"""The folder that a list in memory is about, and which of its members the list lacks. Paths are from the top."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from living_memory.code.files import is_test
from living_memory.git.history import last_name
from living_memory.git.tree import Tree
from living_memory.memory.files import Listing, MemoryFile
from living_memory.memory.locations import folder_above, without_lead

_FEWEST = 3
_MATCHING = 0.6
"""The share of a list's names that one folder must hold."""
_MOST_NAMESAKES = 200
_NOBODY_LISTS = re.compile(
    r"(?i)[._\d]|(?:index|mod|lib|main|doc|types?|readme|agents|claude)\.\w+$|(?:node_modules|dist|vendor|testdata)/"
    r"|.*[._-](?:d|gen|generated|stories|pb2?)\.\w+$"
)


class ListedFolder(NamedTuple):
    file: MemoryFile
    listing: Listing
    folder: str
    listed: list[str]
    """The members that the list names. A folder's path ends in a slash."""
    unlisted: list[str]
    """The members of the same sort that the memory file names nowhere."""
    named_elsewhere: int = 0
    """How many more it names outside the list."""


def listed_folders(
    tree: Tree, file: MemoryFile, is_wanted: Callable[[ListedFolder], bool] = lambda folder: True
) -> Iterator[ListedFolder]:
    """`is_wanted` is asked before the unlisted members are known, since the gate must watch for those."""
    for listing in file.page.lists:
        members = [_paths_called(tree, name, listing.within) for name in listing.names]
        folders = Counter(folder for paths in members for folder in set(map(_parent, paths)))
        own = folder_above(tree.prefix + file.path)
        folder = min(folders, key=lambda path: (-folders[path], not path.startswith(own), len(path), path), default="")
        if folder in (tree.prefix, "") or folders[folder] < max(_FEWEST, _MATCHING * len(members)):
            continue
        listed = sorted({path for paths in members for path in paths if _parent(path) == folder})
        found = ListedFolder(file, listing, folder, listed, unlisted=[])
        if is_wanted(found):
            text = tree.lenient_text(file.path).lower()
            others = [path for path in _alike(tree, folder, listed) if path not in listed]
            unlisted = [path for path in others if not is_named(path, text)]
            yield found._replace(unlisted=unlisted, named_elsewhere=len(others) - len(unlisted))


def is_named(path: str, text: str) -> bool:
    """Whether a text in lower case has the member's name, in any spelling."""
    name = last_name(path).lower()
    words = re.split(r"[-_ ]", name if path.endswith("/") else name.partition(".")[0])
    return words[0] in text and bool(
        re.search(rf"(?<![a-z0-9]){'[-_ ]?'.join(map(re.escape, words))}(?![a-z0-9])", text)
    )


def _paths_called(tree: Tree, written: str, within: str) -> list[str]:
    """A drawing's top may be the repository's own name, and a package's scope is no folder."""
    above, _, name = without_lead(re.sub(r"^@[\w-]+/", "", written)).rstrip("/").rpartition("/")
    paths = tree.entries.named(name)
    if "." not in name and not written.endswith("/"):
        paths = paths + tree.entries.named_but_for_a_suffix(name)
    if len(paths) > _MOST_NAMESAKES:
        return []
    ending = posixpath.join("/", within.partition("/")[2], above, "")
    return [path for path in paths if f"/{_parent(path)}".endswith(ending)]


def _alike(tree: Tree, folder: str, listed: list[str]) -> list[str]:
    """The folder's members that are folders, or have a suffix, as several of the listed ones do."""
    sorts = Counter(map(_sort_of, listed))
    names = tree.entries.members_of(folder)
    return [
        folder + name
        for name in names
        if sorts[_sort_of(name)] > 1 and not _NOBODY_LISTS.match(name) and not is_test(name)
    ]


def _sort_of(path: str) -> str:
    return "/" if path.endswith("/") else posixpath.splitext(path)[1]


def _parent(path: str) -> str:
    return folder_above(path.rstrip("/"))
