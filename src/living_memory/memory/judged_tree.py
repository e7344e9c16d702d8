"""The working tree as the checks judge it: with its unstaged changes, and without what is one developer's own."""

from living_memory.git.run import Git
from living_memory.git.tree import Tree, shared_tree, working_tree
from living_memory.git.unstaged import include_unstaged
from living_memory.memory.discovery import IMPORTABLE
from living_memory.memory.places import folder_of, is_private, may_be_memory


def judged_tree(git: Git, *, always_new_files: bool = False) -> Tree:
    """New memory counts in any case. `include_unstaged` says when other new files do."""
    if not git.usable:
        return working_tree(git)
    untracked = include_unstaged(git, is_private, always_new_files=always_new_files)
    return shared_tree(git, filter(_is_memory, git.checkout.own(untracked)))


def _is_memory(path: str) -> bool:
    return path.endswith(IMPORTABLE) or may_be_memory(path) or folder_of(f"{path}/x") is not None
