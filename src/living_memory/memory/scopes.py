"""Matches a rule's globs as its agent does: exactly for Claude Code, which was measured, and leniently for the rest."""

from collections.abc import Callable, Container, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import chain

from living_memory.git.checkout import unicode_forms
from living_memory.git.ignore_patterns import Patterns, sieve
from living_memory.git.tree import Tree
from living_memory.git.tree_cache import TreeCache
from living_memory.memory import globs
from living_memory.memory.agents import Agent
from living_memory.memory.globs import PathIndex, plain_pieces
from living_memory.memory.rules import Rule

_SLOW_TO_GUESS = 500
"""The number of files from which a guess is slow enough to be taken from the cache."""


def matched(index: PathIndex, rule: Rule, typed: Sequence[str]) -> Iterator[str]:
    """A path comes once for each pattern that matches it. Raises Problem for globs past the limit."""
    if rule.agent is not Agent.CLAUDE:
        return leniently(index, rule, typed)
    patterns = _in_both_forms(globs.for_claude(typed))
    together = _patterns(tuple(patterns))
    base = rule.base
    found = (globs.sifted(index.candidates(p), partial(sieve, p, base)) for p in _without_negations(patterns))
    return (path for path in chain.from_iterable(found) if path.startswith(base) and together.match(path[len(base) :]))


def reached(index: PathIndex, rule: Rule) -> set[str]:
    """What its globs match together, less what its exclusions do."""
    paths = set(matched(index, rule, _globs_of(rule)))
    if rule.agent is Agent.CLAUDE:  # Its exclusions are part of the match.
        return paths
    return paths - set(leniently(index, rule, [glob[1:] for glob in _globs_of(rule) if glob.startswith("!")]))


def leniently(index: PathIndex, rule: Rule, typed: Sequence[str]) -> Iterator[str]:
    any_depth = rule.agent is Agent.COPILOT  # VS Code puts `**/` before every relative glob.
    for pattern in _in_both_forms(globs.expand(typed)):
        yield from index.matches(pattern, rule.base, any_depth)


def pieces_of(rule: Rule, typed: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """For each pattern, what every path that it matches must contain."""
    patterns = globs.expand(typed)
    if rule.agent is Agent.CLAUDE:
        patterns += _without_negations(globs.for_claude(typed))
    return (tuple(plain_pieces(pattern)) for pattern in _in_both_forms(patterns))


def _in_both_forms(patterns: list[str]) -> list[str]:
    """An accent is one character or two. On macOS the disk and git may differ in that, so either glob may work."""
    return [form for pattern in patterns for form in unicode_forms(pattern)]


def aims(rule: Rule) -> list[str]:
    """Its globs, without the negations."""
    return _without_negations(_globs_of(rule))


def alternatives(rule: Rule) -> list[str]:
    """The rule's globs with braces expanded and without negations. Raises Problem for globs past the limit."""
    if rule.agent is not Agent.CLAUDE:
        return globs.without_braces(aims(rule))
    return _without_negations(globs.for_claude(_globs_of(rule)))


def _globs_of(rule: Rule) -> Sequence[str]:
    return rule.scope.globs if rule.scope else ()


def _without_negations(patterns: Sequence[str]) -> list[str]:
    return [pattern for pattern in patterns if not pattern.startswith("!")]


@cache
def _patterns(patterns: tuple[str, ...]) -> Patterns:
    return Patterns(patterns, any_case=True)


class Tracked:
    """Which globs match a tracked file.

    A search that fails reads every path, so the cache holds, for each search, a path that it found, or '' for none.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._found: dict[str, str] = {}

    @cached_property
    def index(self) -> PathIndex:
        """An index of all files. Unless a search is only for a hint, its pieces must go to `Files.depend_on`."""
        return PathIndex(self.tree.files.to_match())

    @cached_property
    def _cache(self) -> TreeCache:
        return TreeCache(self.tree, "globs")

    @cached_property
    def _changed(self) -> PathIndex:
        return PathIndex(self._cache.changed_files())

    def has(self, rule: Rule, typed: Sequence[str], match: Callable[..., Iterator[str]] = matched) -> bool:
        key = "\0".join((match.__name__, rule.agent, rule.base, *typed))
        if key not in self._found:
            known = self._cache.found.get(key)
            if not (known and known in self.tree.files):
                index = self._changed if known == "" else self.index  # What had no match can only have a new one.
                known = next(match(index, rule, typed), "")
            self._found[key] = known
            if not (known and known in self.tree.files):  # Asking also tells the gate that it must stay.
                self.tree.files.depend_on(pieces_of(rule, typed))
        return bool(self._found[key])

    def matching(self, rule: Rule, typed: Sequence[str]) -> set[str]:
        self.tree.files.depend_on(pieces_of(rule, typed))
        return set(matched(self.index, rule, typed))

    def one_among(self, paths: Container[str], rule: Rule, find: Callable[[], str]) -> str:
        """One of these paths that the rule matches, or ''. The last one found is tried first, which needs no glob."""
        key = "\0".join(("among", rule.agent, rule.base, *_globs_of(rule)))
        known = self._found.get(key) or self._cache.found.get(key, "")
        self._found[key] = known if known in paths else find()
        return self._found[key]

    def remembered(self, key: str, find: Callable[[], str]) -> str:
        """The result of `find`, cached in a large tree. Only for hints, since it may be out of date."""
        if key not in self._found:
            if key in self._cache.found and len(self.tree.entries) >= _SLOW_TO_GUESS:
                self._found[key] = self._cache.found[key]
            else:
                self._found[key] = find()
        return self._found[key]

    def save(self) -> None:
        if self._found:
            self._cache.save(self._found)
