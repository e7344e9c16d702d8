"""Lets a run see the working tree's changes as if they were staged.

git stages them in a scratch index with objects of its own, so the real index and objects stay as they are.
"""

import os
import shutil
import stat
from collections.abc import Callable

from living_memory.git.checkout import STATE_FOLDERS, on_the_disk
from living_memory.git.disk import MIB
from living_memory.git.run import Git

_LARGEST = 8 * MIB
"""A larger file counts as it is in the index."""
_PROSE = (".md", ".mdc")
_MOST_NEW = 5000
"""More untracked files than this are output that nobody has ignored yet, and none of them counts."""


def include_unstaged(git: Git, is_private: Callable[[str], bool], *, always_new_files: bool = False) -> list[str]:
    """Returns the untracked files that are not ignored. Paths are from the repository's top.

    Of them, those that are not private count too. Without `always_new_files` they only do beside a change in which
    something may have moved to them. So a stray file cannot make a clean checkout differ from CI.
    """
    listed = git.text("ls-files", "-zt", "--modified", "--others", "--exclude-standard").split("\0")[:-1]
    untracked = [record[2:] for record in listed if record[0] == "?"]
    changed = _to_stage(git, {record[2:] for record in listed if record[0] != "?"})
    may_have_moved = any(not path.endswith(_PROSE) or _is_gone(git, path) for path in changed)
    if (may_have_moved or always_new_files) and len(untracked) <= _MOST_NEW:
        changed += _to_stage(git, {path for path in untracked if not is_private(path)})
    if changed and git.head:
        _stage_in_scratch(git, changed)
    return untracked


def _to_stage(git: Git, paths: set[str]) -> list[str]:
    """Memory tools' folders are read from the disk anyway. A filter, such as that of LFS, might store the file."""
    own = (path for path in paths if not any(f"/{folder}/" in f"/{path}" for folder in STATE_FOLDERS))
    fitting = sorted(path for path in own if _is_small(git, path) or _is_gone(git, path))
    if not fitting:
        return []
    fields = git.text("check-attr", "-z", "--stdin", "filter", stdin=_as_input(fitting)).split("\0")
    filtered = {path for path, value in zip(fields[0::3], fields[2::3], strict=False) if value != "unspecified"}
    return [path for path in fitting if path not in filtered or _is_gone(git, path)]


def _is_gone(git: Git, path: str) -> bool:
    return not os.path.lexists(on_the_disk(git.checkout.top or "", path))


def _is_small(git: Git, from_top: str) -> bool:
    path = os.path.join(git.checkout.top or "", from_top)
    try:
        found = os.lstat(path)
    except OSError:
        return False
    is_a_file = stat.S_ISREG(found.st_mode) and os.access(path, os.R_OK)
    return (is_a_file and found.st_size <= _LARGEST) or stat.S_ISLNK(found.st_mode)


def _stage_in_scratch(git: Git, paths: list[str]) -> None:
    from tempfile import TemporaryDirectory

    scratch = TemporaryDirectory(prefix="living-memory-", ignore_cleanup_errors=True)
    index, objects = os.path.join(scratch.name, "index"), os.path.join(scratch.name, "objects")
    real_index = os.environ.get("GIT_INDEX_FILE") or os.path.join(git.checkout.git_dir or "", "index")
    if os.path.exists(real_index):
        shutil.copy2(real_index, index)
    os.makedirs(os.path.join(objects, "info"))
    with open(os.path.join(objects, "info", "alternates"), "wb") as file:
        file.write(os.fsencode(f"{git.objects}\n"))
    git.redirect(scratch, {"GIT_INDEX_FILE": index, "GIT_OBJECT_DIRECTORY": objects}, unstaged=frozenset(paths))
    settings = ("core.splitIndex=false", "core.safecrlf=false", "core.fsync=none", f"core.hooksPath={os.devnull}")
    options = [word for setting in settings for word in ("-c", setting)]
    git.run(*options, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=_as_input(paths))


def _as_input(paths: list[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))
