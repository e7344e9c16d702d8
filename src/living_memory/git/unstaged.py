"""Lets a run see the working tree's changes as if they were staged.

git stages them in a scratch index with objects of its own, so the real index and objects stay as they are.
"""

import os
import re
import shutil
import stat
from collections.abc import Callable, Iterable
from functools import cache

from living_memory.git.checkout import STATE_FOLDERS, on_the_disk
from living_memory.git.disk import MIB
from living_memory.git.ignore_patterns import steps_to
from living_memory.git.run import Git

_LARGEST, _LARGEST_NEW = 8 * MIB, MIB
"""A larger file counts as it is in the index."""
_MOST_NEW = 5000
"""More untracked files than this are output that nobody has ignored yet, and none of them counts."""
_PROSE = (".md", ".mdc")
_FOR_COPIES = re.compile(r"(?i)(?:^|/)\.?(?:te?mp|dist|build|out|target|backups?|scratch|worktrees|venv)/$")
_SETTINGS = (
    *("core.splitIndex=false", "core.safecrlf=false", "core.fsync=none", "core.looseCompression=0"),
    f"core.hooksPath={os.devnull}",
)


def include_unstaged(git: Git, is_private: Callable[[str], bool], *, always_new_files: bool = False) -> list[str]:
    """Returns the untracked files that are not ignored. Paths are from the repository's top.

    Without `always_new_files`, a new file counts only if something may have moved to it. So a stray file cannot make a
    clean checkout differ from CI.
    """
    listed = git.text("ls-files", "-zt", "--modified", "--others", "--exclude-standard").split("\0")[:-1]
    untracked = [record[2:] for record in listed if record[0] == "?"]
    changed = _outside_state(record[2:] for record in listed if record[0] != "?")
    if not git.head:
        return untracked
    gone = [path for path in changed if _is_gone(git, path)]
    present = [path for path in changed.difference(gone) if _is_at_most(git, path, _LARGEST)]
    new = []
    if len(untracked) <= _MOST_NEW:
        new = _likely_work(git, (path for path in _outside_state(untracked) if not is_private(path)))
    removed = _staged_removals(git) if new else set()
    new = [path for path in new if path not in removed]  # `git rm --cached` leaves a file on the disk.
    if new and not always_new_files:
        may_have_moved = gone or removed or any(not path.endswith(_PROSE) for path in present)
        new = _newer_than_head(git, new) if may_have_moved else []
    present = _unconverted(git, present + new)
    if gone or present:
        _stage_in_scratch(git, gone, present)
    return untracked


def _outside_state(paths: Iterable[str]) -> set[str]:
    """Memory tools' folders are read from the disk anyway."""
    return {path for path in paths if not any(f"/{folder}/" in f"/{path}" for folder in STATE_FOLDERS)}


def _is_gone(git: Git, path: str) -> bool:
    """Also if it is only found behind a symlink that has taken its folder's place."""
    return git.checkout.is_behind_a_link(path) or not os.path.lexists(on_the_disk(git.checkout.top or "", path))


def _is_at_most(git: Git, from_top: str, size: int) -> bool:
    path = os.path.join(git.checkout.top or "", from_top)
    try:
        found = os.lstat(path)
    except OSError:
        return False
    is_a_file = stat.S_ISREG(found.st_mode) and os.access(path, os.R_OK)
    return (is_a_file and found.st_size <= size) or stat.S_ISLNK(found.st_mode)


def _likely_work(git: Git, untracked: Iterable[str]) -> list[str]:
    """Not in a folder such as `tmp/` of which git tracks nothing: `fix` must not point memory at a copy there."""

    @cache
    def is_for_copies(folder: str) -> bool:
        return bool(_FOR_COPIES.search(folder)) and not any(path.startswith(folder) for path in git.index)

    outside = (path for path in untracked if not any(map(is_for_copies, steps_to(path)[:-1])))
    return [path for path in outside if _is_at_most(git, path, _LARGEST_NEW)]


def _staged_removals(git: Git) -> set[str]:
    changes = git.diff("diff-index", "--cached", "--no-renames", "--diff-filter=D", git.head or "")
    return {change.path for change in changes}


def _newer_than_head(git: Git, paths: list[str]) -> list[str]:
    """A file that was left out of the last commit is a stray one. A move renews `st_ctime`."""
    committed = git.time_of(git.head or "")
    return [path for path in paths if os.lstat(os.path.join(git.checkout.top or "", path)).st_ctime >= committed]


def _unconverted(git: Git, paths: list[str]) -> list[str]:
    """A filter, such as that of LFS, might store the file, and a wrong encoding would stop git."""
    if not paths:
        return []
    asked = ("check-attr", "-z", "--stdin", "filter", "working-tree-encoding")
    fields = git.text(*asked, stdin=_as_input(paths)).split("\0")
    values = zip(fields[0::3], fields[2::3], strict=False)
    return sorted(set(paths) - {path for path, value in values if value not in ("unspecified", "unset")})


def _stage_in_scratch(git: Git, gone: list[str], present: list[str]) -> None:
    from tempfile import TemporaryDirectory

    scratch = TemporaryDirectory(prefix="living-memory-", ignore_cleanup_errors=True)
    index, objects = os.path.join(scratch.name, "index"), os.path.join(scratch.name, "objects")
    real_index = os.environ.get("GIT_INDEX_FILE") or os.path.join(git.checkout.git_dir or "", "index")
    if os.path.exists(real_index):
        shutil.copy2(real_index, index)
    os.makedirs(os.path.join(objects, "info"))
    with open(os.path.join(objects, "info", "alternates"), "wb") as file:
        file.write(os.fsencode(f"{git.objects}\n"))
    git.redirect(scratch, {"GIT_INDEX_FILE": index, "GIT_OBJECT_DIRECTORY": objects}, frozenset(gone + present))
    update = [*(word for setting in _SETTINGS for word in ("-c", setting)), "update-index"]
    if gone:
        git.run(*update, "--force-remove", "-z", "--stdin", stdin=_as_input(gone))
    if present:
        git.run(*update, "--add", "--remove", "--replace", "-z", "--stdin", stdin=_as_input(present))


def _as_input(paths: list[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))
