"""The paths that a mention may mean. They are from the repository's top, and a folder's may end in a slash."""

import posixpath
import re
from collections.abc import Iterable
from itertools import takewhile

from living_memory.git.ignore_patterns import steps_to
from living_memory.git.tree import Tree
from living_memory.memory.files import MemoryFile, Mention

KIND_NAME = "path"
SKILL_FOLDER = r"\$\{?\w*SKILL_DIR\}?|\{baseDir\}"
PROJECT_FOLDER = r"\$\{?\w*(?:PROJECT_DIR|REPO_ROOT|PROJECT_ROOT|workspaceFolder)\}?|\{project-root\}"
"""The variables with which a path may start."""


def paths_among(mentions: Iterable[Mention]) -> list[Mention]:
    return [mention for mention in mentions if mention.kind == KIND_NAME]


def bases_of(file: MemoryFile, tree: Tree) -> list[str]:
    """The folders that a file's references may be relative to: its own and each above, under any of its names."""
    if file.is_settings:  # Their commands run in the project's folder.
        return [tree.prefix]
    paths = dict.fromkeys((file.path, *(name.path for name in file.names)))
    bases: dict[str, None] = {}
    for path in paths:
        folders = steps_to(tree.prefix + path)[:-1]
        above_any_symlink = list(takewhile(lambda folder: folder[:-1] not in tree.entries, folders))
        bases |= dict.fromkeys(reversed(above_any_symlink))
    return [*sorted(bases, key=lambda folder: -folder.count("/")), ""]


def places_of(mention: Mention, bases: list[str]) -> dict[str, str]:
    """Each path that the mention may mean, likeliest first, with the folder that it is then relative to."""
    places: dict[str, str] = {}
    for name in _spellings(mention):
        for base in bases[::-1] if name.startswith("/") else bases:
            if path := joined(base, name):
                above = name[: -len(mention.name)]
                folder = joined(base, above) if above else base
                places.setdefault(path, folder or "")
    return places


def partial_path_of(mention: Mention) -> str:
    """What the path must end with, whichever folder it is relative to."""
    return without_lead(_spellings(mention)[0])


def without_lead(name: str) -> str:
    """Without the `/`, `./` or `../` that it starts with."""
    return re.sub(r"^(?:\.{0,2}/)+", "", name)


def top_of_drawing(mention: Mention) -> str:
    return mention.within.partition("/")[0] if mention.form == "drawn" else ""


def looks_like_a_path(name: str) -> bool:
    """Whether the name ends in a file extension or a slash."""
    return bool(re.search(r"\.\w+$|/$", name))


def folder_above(path: str) -> str:
    """With its closing slash, or '' at the top."""
    return path[: path.rfind("/") + 1]


def joined(base: str, name: str) -> str | None:
    """The normalised path of `name` below `base`. None if that is the repository's top or above it."""
    path = posixpath.normpath(base + name.lstrip("/"))
    if path.partition("/")[0] in (".", ".."):
        return None
    return f"{path}/" if name.endswith("/") else path


def _spellings(mention: Mention) -> list[str]:
    """As written, and where a `cd` or a drawing puts it. A drawing's top may be the repository's own name."""
    if not mention.within:
        return [mention.name]
    if mention.form == "drawn":
        below_top = mention.within.partition("/")[2]
        return [mention.within + mention.name, below_top + mention.name]
    return [posixpath.join(mention.within, mention.name), mention.name]


def is_put_away(path: str) -> bool:
    """Whether it lies in a folder for what is no longer in use."""
    return bool(re.search(r"(?i)(?:^|/)[._]?(?:archive[sd]?|attic|deprecated|backups|backup[_-]?\d[\w-]*)/", path))
