"""What the globs of path-scoped rules reach, and when that last changed."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice

from living_memory.formats import globs
from living_memory.model.agents import Agent
from living_memory.model.errors import Problem
from living_memory.model.rules import Activity, Reach, Rule, Scope, Touch
from living_memory.model.timeline import Window
from living_memory.repo.git import Git, GitError
from living_memory.repo.history import first_parents, read_touches, with_staged
from living_memory.repo.ignored import Ignored
from living_memory.repo.tree import Tree
from living_memory.rules.nearest_glob import nearest_glob


def read_reach(
    tree: Tree, rules: Sequence[Rule], since: datetime | None, now: datetime, *, judge: bool, detail: bool = False
) -> dict[str, Reach]:
    """Changes are read only if `judge`: with too few features the window would be all of history."""
    git = tree.git
    if not git.head:
        return {}
    tracked, ignored = globs.PathIndex(sorted(tree.files)), Ignored(tree)
    try:
        touches = with_staged(tree, read_touches(git, since, None, remember=not detail), now) if judge else {}
    except GitError:
        touches, judge = {}, False  # A clone without trees.
    touched = globs.PathIndex(touches)

    def activity(rule: Rule) -> Activity:
        paths = list(_matched(touched, rule, None if detail else 1))
        return Activity(
            complete=judge,
            last=max((Touch(*touches[path][0], path) for path in paths), key=lambda t: t.at, default=None),
            times=tuple({change.at for path in paths for change in touches[path]}) if detail else (),
        )

    def reach(rule: Rule, scope: Scope) -> Reach:
        try:
            patterns = globs.expand(scope.globs)
        except Problem as problem:
            return Reach("unknown", problem=f"{rule.path}:{scope.line}: {problem}")
        if any(_matched(tracked, rule, 1)):
            return Reach("live", activity(rule))
        if _aims_past_git(tree, ignored, patterns, rule.base):
            return Reach("untracked")
        nearest = nearest_glob(tree.files, tracked, scope.globs)
        return Reach("dead", activity(rule), nearest, _has_neighbours(tracked, rule, patterns))

    return {rule.subject: reach(rule, rule.scope) for rule in rules if rule.scope}


def with_pauses(
    git: Git, rules: Sequence[Rule], reach: dict[str, Reach], window: Window, days: int
) -> dict[str, Reach]:
    """For rules whose files were left alone in the window, counts the commits that came before the pause."""
    quiet = {s for s, r in reach.items() if r.state == "live" and r.activity.complete and not r.activity.inside(window)}
    if not quiet or not window.opens:
        return reach
    lately, since = (window.opens - timedelta(days=span) for span in (days, 2 * days))
    try:
        touches = read_touches(git, since, window.opens, remember=True)
        complete = not git.boundary or bool(first_parents(git, None, since, "-1"))
    except GitError:
        touches, complete = {}, False
    index = globs.PathIndex(touches)

    def counted(rule: Rule) -> Reach:
        changes = {change for path in _matched(index, rule, None) for change in touches[path]}
        before = len(changes) if any(change.at >= lately for change in changes) else 0
        found = reach[rule.subject]
        return found._replace(activity=found.activity._replace(commits_before=before, complete=complete))

    return reach | {rule.subject: counted(rule) for rule in rules if rule.subject in quiet}


def _matched(index: globs.PathIndex, rule: Rule, per_pattern: int | None) -> Iterator[str]:
    any_depth = rule.agent is Agent.COPILOT  # VS Code puts `**/` before every relative glob.
    for pattern in globs.expand(rule.scope.globs if rule.scope else ()):
        yield from islice(index.matches(pattern, rule.base, any_depth), per_pattern)


def _has_neighbours(tracked: globs.PathIndex, rule: Rule, patterns: list[str]) -> bool:
    """For `src/*.test.ts`, whether `src/*.ts` matches."""
    named = (re.fullmatch(r"(.*/|)[^/*]*\*[^/]*(\.\w+)", pattern) for pattern in patterns)
    wider = tuple(f"{match[1]}*{match[2]}" for match in named if match)
    return any(_matched(tracked, rule._replace(scope=Scope(wider, 1)), 1))


def _aims_past_git(tree: Tree, ignored: Ignored, patterns: list[str], base: str) -> bool:
    """Whether a glob aims at ignored files, or into a submodule or a symlinked folder.

    Ignored files do not exist in CI, so the ignore rules are asked about an invented path instead.
    """
    examples = set()
    for pattern in patterns:
        example = re.sub(r"\[(.)[^]]*\]", r"\1", re.sub(r"[*?]+", "x", pattern.replace("**/", "")))
        parts = example.split("/")
        if {"..", ".git"}.intersection(parts) or (pattern.startswith("*") and ".gitmodules" in tree.files):
            return True
        for start in {"", base}:
            if any(start + "/".join(parts[:end]) in tree.files for end in range(1, len(parts))):
                return True
            examples |= {start + example, f"{start}{example}/x"}
    return any(tree.prefix + example in ignored for example in examples)
