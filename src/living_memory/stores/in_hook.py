"""The archival pass inside a hook, which may move entries only when that cannot harm the commit."""

import os
from datetime import date

from living_memory.model.entries import Memory
from living_memory.model.errors import Problem, describe
from living_memory.model.settings import Settings
from living_memory.repo.git import Git
from living_memory.repo.lock import Busy
from living_memory.repo.project import Project, relative
from living_memory.repo.tree import Tree
from living_memory.stores import Pass, Store

_LOCK_SECONDS = 2.0


def archive_where_safe(store: Store, tree: Tree, settings: Settings, today: date) -> Memory:
    """The store as the check is to see it, with what was moved or why nothing was."""
    git, memory = tree.git, store.read(tree)
    if memory.skipped or memory.failure:
        return memory
    try:
        plan = store.plan_pass(settings, today)
        if not plan.moves:
            return memory
        if held := _why_not(git, settings, plan):
            return memory._replace(held=held)
        done = plan.apply(_LOCK_SECONDS)
    except Busy as busy:
        return memory._replace(held=str(busy))
    except (Problem, OSError) as error:
        return memory._replace(failure=describe(error))
    return store.read(tree)._replace(archived=len(done.moves))


def _why_not(git: Git, settings: Settings, plan: Pass) -> str:
    project = git.project
    if not settings.archival_is_certain:
        return "Nothing is archived until the settings can be read."
    if not git.usable:
        return "Without git a hook cannot tell whether the store is tracked, so it moves nothing."
    for name in (plan.memory.path, plan.archive):
        real = project.writable(name)
        folder = os.path.dirname(real)
        in_submodule = os.path.isdir(folder) and Project(folder).top != project.top
        if in_submodule or relative(real, project.root) in git.tracked:
            return f"git tracks {name}, and a hook that edits a tracked file fails the commit, so it moves nothing."
    return ""
