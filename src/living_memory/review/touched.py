"""Leads to the passages that a diff may have outdated, each with the words that matched and their hunk."""

import posixpath
from collections.abc import Iterable
from math import sqrt

from living_memory.code.files import own_language
from living_memory.git.run import Git
from living_memory.project import Project
from living_memory.review.diff import Diff, Edit
from living_memory.review.hunks import hunk_of
from living_memory.review.lead import Lead
from living_memory.review.memory import Memory
from living_memory.review.ranking import Index, Ranked, names_of
from living_memory.review.terms import COMMON, file_names_in, pairs_in, stems_in, stems_of, tokens_in

_MOST_WORDS = 4
_MOST_FOCUSED = 4
_FEW_TERMS = 20
_NAMES_A_FILE, _NAMES_A_REMOVED_FILE = 0.5, 2.0
_NOT_CODE = 0.6
"""Code says more than its test or its manual."""


def touched_lead(ranked: Ranked) -> Lead:
    """Without its reason, which costs more than ranking does."""
    passage = ranked.passage
    place = (passage.path, passage.line, passage.end, passage.heading)
    return Lead("touched", *place, why="", strong=ranked.is_strong, score=ranked.score, id=passage.id, is_touched=True)


def with_reasons(project: Project, index: Index, diff: Diff, leads: list[Lead]) -> list[Lead]:
    """Leaves out a passage that shares no telling word with the diff, and names no changed file."""
    if not (leads and diff.edits):
        return leads
    explainer, memory = _Explainer(project.git, index, diff), project.once(Memory)
    explained = []
    for lead in leads:
        lines = memory.lines(lead.path, lead.line, lead.end)
        explained.append(explainer.explained(lead, lines) if lead.is_touched else lead)
    return [lead for lead in explained if lead.why]


class _Explainer:
    def __init__(self, git: Git, index: Index, diff: Diff) -> None:
        self._git, self._index = git, index
        self._terms = [(edit, _terms_in(edit.removed), _terms_in(edit.added)) for edit in diff.edits]

    def explained(self, lead: Lead, lines: list[str]) -> Lead:
        """`lines` are those of the passage. The reason names the one file that fits it best."""
        text = "\n".join(lines)
        own, names = _terms_in([text]) & self._index.holders.keys(), file_names_in(text)

        edit, removed, added = max(self._terms, key=lambda terms: self._fit(own, names, *terms))
        lost, shared = own & (removed - added), own & (removed | added)
        named = names & names_of([edit.change.path])

        def weigh(line: str) -> float:
            terms = _terms_in([line])
            return self._weight(terms & shared) + self._weight(terms & lost) + len(file_names_in(line) & named)

        heaviest = sorted((row for row, line in enumerate(lines) if weigh(line)), key=lambda row: -weigh(lines[row]))
        is_named = file_names_in(posixpath.basename(edit.change.path)) <= names
        words = self._words(shared, lost, text)
        if not (words or named):
            return lead
        why = _why(edit, words, is_named=is_named)
        return lead._replace(
            why=f"{lead.why} {why}".lstrip(),
            focus=lead.focus + tuple(lead.line + row for row in heaviest[:_MOST_FOCUSED]),
            hunk=hunk_of(self._git, edit.change, lambda line: weigh(line) or 0.01 * bool(line[1:].strip())),
        )

    def _fit(self, own: set[str], names: set[str], edit: Edit, removed: set[str], added: set[str]) -> float:
        """How well one file's change explains a passage with these terms and file names."""
        shared = self._weight(own & (removed | added)) + self._weight(own & (removed - added))
        fit = shared / sqrt(sqrt(_FEW_TERMS + len(removed | added)))
        if names & names_of([edit.change.path]):
            fit += _NAMES_A_REMOVED_FILE if edit.change.is_removed else _NAMES_A_FILE
        return fit if own_language(edit.change.path) else _NOT_CODE * fit

    def _weight(self, terms: set[str]) -> float:
        return sum(self._index.weight_of(term) * (2 if " " in term else 1) for term in sorted(terms))

    def _words(self, shared: set[str], lost: set[str], text: str) -> list[str]:
        """The most telling terms, as the passage spells them."""
        tokens = tokens_in(text)
        spelt = {stem: token for token in reversed(tokens) for stem in stems_of(token)}
        spelt |= {f"{one} {other}".lower(): f"{one} {other}" for one, other in zip(tokens, tokens[1:], strict=False)}  # noqa: RUF007
        telling = (term for term in shared & spelt.keys() if term not in COMMON and self._index.weight_of(term))
        words: list[str] = []
        for term in sorted(telling, key=lambda term: (term not in lost, -self._weight({term}), term)):
            if not any(part in " ".join(words).split() for part in spelt[term].split()):
                words.append(spelt[term])
        return words[:_MOST_WORDS]


def _terms_in(lines: Iterable[str]) -> set[str]:
    return stems_in(lines) | pairs_in(lines)


def _why(edit: Edit, words: list[str], *, is_named: bool) -> str:
    change = edit.change
    file = f"the changed lines of {change.path}"
    if change.is_added:
        file = f"the new file {change.path}"
    elif change.is_removed:
        file = f"the removed file {change.path}"
    quoted = ", ".join(f'"{word}"' for word in words)
    if not words:
        return f"It may be about {file}."
    if is_named:
        return f"It has the name of {change.path}, and shares {quoted} with its change."
    return f"It shares {quoted} with {file}."
