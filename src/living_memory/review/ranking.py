"""Scores each passage by how likely a diff is to have outdated it.

The weights were fitted to commits in which maintainers changed code and edited a passage, as docs/review.md says.
"""

from collections import defaultdict
from collections.abc import Iterable
from math import log, log1p, sqrt
from typing import NamedTuple

from living_memory.git.cache import Cache
from living_memory.git.checkout import Checkout
from living_memory.review.diff import Diff
from living_memory.review.terms import COMMON, is_telling, pairs_in, stems_in

_STRONG = 6.3
"""About one ordinary commit in ten reaches this without a passage's traits, which would favour busy repositories."""
_WEIGHTS = {
    # Terms that the passage shares with the diff.
    "changed pairs": 0.7,
    "removed pairs": 0.65,
    "removed numbers": 0.45,
    "pairs nearby": 0.45,
    "words of one file": 1.8,
    "words of paths": 0.45,
    "changed file": 0.55,
    "removed file": 1.5,
    # How the passage stands to the change.
    "drawing": 0.85,
    "governs": 0.75,
    "governs elsewhere": -1.05,
    "length by size": -0.15,
    "size": 0.2,
    # The passage's traits: how often such a one is edited at all.
    "number": 0.2,
    "recent edits": 0.85,
    "just edited": 1.05,
    "passages of its file": -0.7,
    "on demand": -0.3,
}
_MOST_COMPARED = 40
"""The files whose words are compared one by one."""


class Passage(NamedTuple):
    path: str
    """From the repository's top."""
    line: int
    end: int
    heading: str
    id: str
    """A checksum of its text."""
    words: int
    is_drawing: bool
    governs: str
    """The folder of a nested file, or ''."""
    traits: dict[str, float]
    """The signals that no diff changes."""


class Ranked(NamedTuple):
    passage: Passage
    score: float
    is_strong: bool


class Index(NamedTuple):
    passages: list[Passage]
    holders: dict[str, str]
    """By term, the numbers of the passages that have it. A string loads faster than a list."""
    files: list[str]
    """All memory files, also those without a passage here."""
    left_out: int
    """How many files were past the limit."""

    def weighed(self, terms: Iterable[str]) -> dict[int, float]:
        """For each passage, the terms that it has. One counts for less the more passages have it."""
        sums: dict[int, float] = defaultdict(float)
        for term in sorted(self.holders.keys() & terms):
            weight = self.weight_of(term)
            for number in self.holders[term].split():
                sums[int(number)] += weight
        return sums

    def weight_of(self, term: str) -> float:
        if " " in term and not is_telling(term):
            return 0
        rarity = 1 / (1 + log(1 + self.holders[term].count(" ")))
        return 0.3 * rarity if term in COMMON else rarity


def index_cache(checkout: Checkout) -> Cache:
    return Cache(checkout, "passages")


def cached_index(cache: Cache, key: str) -> Index | None:
    if key not in cache:
        return None
    passages, *rest = cache[key]
    return Index([Passage(*row) for row in passages], *rest)


def rank(index: Index, diff: Diff) -> list[Ranked]:
    """The passages that share a term with the diff, best first."""
    ranked = []
    for number, signals in sorted(_signals_of(index, diff).items()):
        passage, fit = index.passages[number], _total(signals)
        ranked.append(Ranked(passage, fit + _total(passage.traits), is_strong=fit >= _STRONG))
    return sorted(ranked, key=lambda item: -item.score)


def most_touched(diff: Diff) -> int:
    """Five passages are leads, and up to three more for a change to many files."""
    return 5 + min(3, len(diff.edits) // 10)


def _total(signals: dict[str, float]) -> float:
    return sum(_WEIGHTS[name] * value for name, value in signals.items())


def _signals_of(index: Index, diff: Diff) -> dict[int, dict[str, float]]:
    removed = pairs_in(line for edit in diff.edits for line in edit.removed)
    added = pairs_in(line for edit in diff.edits for line in edit.added)
    lost = index.holders.keys() & (removed - added)
    gone = [edit.change.path for edit in diff.edits if edit.change.is_removed]
    shared = {
        "changed pairs": index.weighed(removed | added),
        "removed pairs": index.weighed(lost),
        "removed numbers": index.weighed(pair for pair in lost if any(map(str.isdigit, pair))),
        "pairs nearby": index.weighed(pairs_in(line for edit in diff.edits for line in edit.near) - removed - added),
        "words of one file": _best_of_one_file(index, diff),
        "words of paths": index.weighed(stems_in(diff.paths())),
        "changed file": index.weighed(names_of(diff.paths())),
        "removed file": index.weighed(names_of(gone) | names_of(path.rpartition("/")[0] for path in gone)),
    }
    signals: dict[int, dict[str, float]] = defaultdict(dict)
    for name, sums in shared.items():
        for number, total in sums.items():
            if total:
                signals[number][name] = log1p(3 * total)

    size, paths = log1p(len(removed | added)), diff.paths()
    adds_or_removes = any(edit.change.is_added or edit.change.is_removed for edit in diff.edits)
    for number, own in signals.items():
        passage = index.passages[number]
        own["size"], own["length by size"] = size, size * log1p(passage.words)
        own["drawing"] = passage.is_drawing and adds_or_removes
        if passage.governs:
            is_above = any(path.startswith(passage.governs) for path in paths)
            own["governs" if is_above else "governs elsewhere"] = 1
    return signals


def _best_of_one_file(index: Index, diff: Diff) -> dict[int, float]:
    """Words that meet in one small edit say more than as many all over a large change."""
    best: dict[int, float] = defaultdict(float)
    edits = [edit for edit in diff.edits if edit.removed or edit.added]
    for edit in sorted(edits, key=lambda edit: len(edit.removed) + len(edit.added))[:_MOST_COMPARED]:
        stems = stems_in(edit.removed | edit.added)
        for number, total in index.weighed(stems).items():
            best[number] = max(best[number], 5 * total / sqrt(10 + len(stems)))
    return best


def names_of(paths: Iterable[str]) -> set[str]:
    """The last name of each, with and without its suffix, as `file_names_in` spells them."""
    names = [path.rpartition("/")[2].lower() for path in paths]
    return {f"/{spelling}" for name in names for spelling in (name, name.partition(".")[0]) if spelling}
