"""Which globs match a tracked file. A search that fails reads every path, so its answer is kept."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from living_memory.formats.globs import PathIndex
from living_memory.model.rules import Rule
from living_memory.repo.cache import Cache
from living_memory.repo.git import GitError
from living_memory.repo.tree import Tree
from living_memory.rules.scope.matching import matched

_WORTH_CACHING = 2000
"""Files."""
_MOST_CHANGED = 500


class Tracked:
    """The cache names a commit, and for each search a path that it found there, or '' for none."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._cache = Cache(tree.project, "globs", None)
        self._found: dict[str, str] = {}
        self._is_news = False

    @cached_property
    def index(self) -> PathIndex:
        return PathIndex(sorted(self.tree.files))

    @cached_property
    def _stored(self) -> tuple[str, dict[str, str]]:
        commit, found = (len(self.tree.files) >= _WORTH_CACHING and self._cache.load()) or ("", {})
        return commit, found

    @cached_property
    def _added(self) -> PathIndex | None:
        """Since the cached commit. None if that cannot be told, or is too much to be worth it."""
        tree, commit = self.tree, self._stored[0]
        with suppress(GitError):  # That commit may be gone after a rewrite.
            changes = tree.staged if commit == tree.git.head else tree.changes_since(commit)
            if len(changes) <= _MOST_CHANGED:
                return PathIndex(sorted(tree.project.own(change.path for change in changes if change.is_new)))
        return None

    def has(self, rule: Rule, typed: Sequence[str], match: Callable[..., Iterator[str]] = matched) -> bool:
        key = "\0".join((match.__name__, rule.agent, rule.base, *typed))
        if key not in self._found:
            known = self._stored[1].get(key)
            if known and known in self.tree.files:
                self._found[key] = known
            else:
                index = (known == "" and self._added) or self.index
                self._found[key] = next(match(index, rule, typed), "")
                self._is_news = self._is_news or index is not self.__dict__.get("_added")
        return bool(self._found[key])

    def remembered(self, key: str, find: Callable[[], str]) -> str:
        """For a hint, which may be a little behind."""
        if key not in self._stored[1]:
            self._stored[1][key], self._is_news = find(), True
        return self._found.setdefault(key, self._stored[1][key])

    def save(self) -> None:
        """What matches nothing once a staged deletion is made may still match at HEAD."""
        tree = self.tree
        is_worth_it = self._is_news and len(tree.files) >= _WORTH_CACHING and not tree.is_commit
        if is_worth_it and all(change.blob for change in tree.staged):
            self._cache.save((tree.git.head, self._found))
