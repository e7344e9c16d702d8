"""Adds new ledger files to the commit that is being made."""

import os

from living_memory.repo.git import Git

_IN_PROGRESS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


def is_safe(git: Git) -> bool:
    """Under `git commit <path>` the index is a temporary one, and staging there corrupts the real one."""
    if not git.usable or os.path.basename(os.environ.get("GIT_INDEX_FILE", "")).startswith("next-index"):
        return False
    return not any(os.path.exists(os.path.join(git.project.git_dir or "", name)) for name in _IN_PROGRESS)


def stage(git: Git, names: list[str]) -> list[str]:
    """Only files that git does not know yet: pre-commit cannot lose unstaged edits to those."""
    new = {name for name in names if name not in git.tracked}
    if wanted := sorted(new - git.ignored(new)):
        git.run("add", *git.pathspecs(wanted))
    return wanted
