"""The repository's working trees, from the file system alone."""

import os
from contextlib import suppress

from living_memory.repo.project import Project


def worktrees(project: Project) -> list[str]:
    """Their top folders, which may be gone."""
    common = os.path.dirname(project.state_dir or "")
    tops = [project.top or project.root]
    if os.path.basename(common) == ".git":
        tops.append(os.path.dirname(common))
    folder = os.path.join(common, "worktrees")
    for name in os.listdir(folder) if common and os.path.isdir(folder) else ():
        with suppress(OSError), open(os.path.join(folder, name, "gitdir"), "rb") as file:
            tops.append(os.path.dirname(os.path.realpath(os.path.join(folder, name, os.fsdecode(file.read()).strip()))))
    return list(dict.fromkeys(tops))
