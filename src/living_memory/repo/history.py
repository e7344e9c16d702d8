"""Which files changed in a span of time.

A merge counts as touching all that it brings in, when it lands. What one commit changed never
changes, so that is cached by commit and a rewritten history cannot make it wrong.
"""

from datetime import datetime
from typing import NamedTuple

from living_memory.model.dates import from_epoch
from living_memory.repo.cache import WORTH_CACHING, Cache
from living_memory.repo.git import Git
from living_memory.repo.tree import Tree


class Change(NamedTuple):
    at: datetime
    commit: str | None


def first_parents(git: Git, since: datetime | None, until: datetime | None, *options: str) -> dict[str, int]:
    """Commits and their times, newest first."""
    bounds = (("--max-age", since), ("--min-age", until))
    limits = [f"{name}={max(int(moment.timestamp()), 0)}" for name, moment in bounds if moment]
    words = git.run("rev-list", "--first-parent", "--timestamp", *limits, *options, git.head or "", "--").split()
    return {commit.decode(): int(time) for time, commit in zip(words[::2], words[1::2], strict=True)}


def read_touches(
    git: Git, since: datetime | None, until: datetime | None, *, remember: bool
) -> dict[str, list[Change]]:
    """The changes to each path. Paths and their changes are both newest first."""
    times = first_parents(git, since, until)
    commits = sorted((commit for commit in times if commit not in git.boundary), key=lambda c: -times[c])
    cache = Cache(git.project, "earlier-touches" if until else "touches", None)
    changed: dict[str, list[str]] = cache.load() or {}
    if unread := [commit for commit in commits if commit not in changed]:
        found = git.changes("--no-walk", "--first-parent", "-m", "--stdin", stdin="\n".join(unread).encode())
        changed |= {commit: [path for _, _, path in found.get(commit, ())] for commit in unread}
        if remember and len(commits) >= WORTH_CACHING:
            cache.save({commit: changed[commit] for commit in commits})

    touches: dict[str, list[Change]] = {}
    for commit in commits:
        change = Change(from_epoch(times[commit]), commit)
        for path in changed[commit]:
            touches.setdefault(path, []).append(change)
    return touches


def with_staged(tree: Tree, touches: dict[str, list[Change]], now: datetime) -> dict[str, list[Change]]:
    staged = sorted(tree.project.own(change.path for change in tree.staged))
    first = {path: [Change(now, None), *touches.get(path, ())] for path in staged}
    return first | {path: changes for path, changes in touches.items() if path not in first} if staged else touches


def last_commit(git: Git, *arguments: str) -> tuple[str, datetime] | None:
    found = git.run("log", "-1", "--format=%H %at", *arguments).decode().split()
    return (found[0], from_epoch(int(found[1]))) if found and found[0] not in git.boundary else None
