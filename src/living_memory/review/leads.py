"""Gathers the leads of a change or of the backlog, best first."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from living_memory.finding import Finding
from living_memory.git.diff import Change
from living_memory.project import Project
from living_memory.review import unlisted, unproven
from living_memory.review.diff import MOST_FILES, MOST_LINES, Diff, read_diff
from living_memory.review.lead import Lead
from living_memory.review.memory import Memory
from living_memory.review.passages import MOST_TEXT, lines_of_blob, read_index
from living_memory.review.ranking import Index, most_touched, rank
from living_memory.review.touched import touched_lead, with_reasons
from living_memory.text import count

_MOST_OF_A_CHANGE = 12
_MOST_OF_A_FILE = 10
_LONGEST_REASON = 500


class Leads(NamedTuple):
    leads: list[Lead]
    notes: list[str]
    """What was left out."""
    index_key: str = ""


def leads_of_the_change(
    project: Project,
    base: str,
    findings: Sequence[Finding],
    *,
    is_own: Callable[[str], bool] = lambda path: True,
    is_wanted: Callable[[Lead], bool] = lambda lead: True,
) -> Leads:
    """Of the change to the files whose path `is_own`."""
    key, index = read_index(project)
    changes = [change for change in project.tree.changes_since(base) if is_own(change.path)]
    diff = read_diff(project.git, changes, set(index.files))
    ranked = [touched_lead(item) for item in rank(index, diff)]
    leads = _not_dealt_with(project, ranked, changes, findings)[: most_touched(diff)]
    for lead in (
        *unproven.of_the_change(project, changes, diff, findings),
        *unlisted.of_the_change(project, changes, findings),
    ):
        of_its_passage = max((other.score for other in ranked if _overlap(lead, other)), default=0)
        leads.insert(0, lead._replace(score=lead.score + max(of_its_passage, 0)))
    leads = list(filter(is_wanted, _merged(leads)[:_MOST_OF_A_CHANGE]))
    return Leads(with_reasons(project, index, diff, leads), _left_out(index, diff), key)


def _not_dealt_with(
    project: Project, leads: list[Lead], changes: list[Change], findings: Sequence[Finding]
) -> list[Lead]:
    """Without the passages that the change has edited, and those that are shown for a new finding anyway."""
    memory = project.once(Memory)
    earlier = {item.path: lines_of_blob(project, item.old_file) for item in changes if item.path in memory.files}
    new = [(item.path, item.line or 0) for item in findings if item.new or item.is_staged]

    def is_dealt_with(lead: Lead) -> bool:
        if lead.path in earlier and not earlier[lead.path].issuperset(memory.lines(lead.path, lead.line, lead.end)):
            return True
        return any(path == lead.path and lead.line <= line <= lead.end for path, line in new)

    return [lead for lead in leads if not is_dealt_with(lead)]


def _left_out(index: Index, diff: Diff) -> list[str]:
    notes = []
    if diff.is_cut:
        notes.append(f"The diff was cut. At most {MOST_FILES} files and about {MOST_LINES:,} lines are compared.")
    if index.left_out:
        files = count(index.left_out, "more file")
        notes.append(f"The diff was compared with {MOST_TEXT // 1000} kB of memory, and not with {files}.")
    return notes


def leads_of_the_backlog(project: Project, findings: Sequence[Finding]) -> Leads:
    """By file, with what agents read most often first. A passage that an earlier file has too is left out."""
    by_file: dict[str, list[Lead]] = {path: [] for path in project.once(Memory).files}
    for lead in (*unproven.of_the_backlog(project, findings), *unlisted.of_the_backlog(project, findings)):
        by_file[lead.path].append(lead)
    leads: list[Lead] = []
    seen: set[str] = set()
    weaker = 0
    for own in by_file.values():
        merged = _merged([lead for lead in own if lead.id not in seen])
        seen.update(lead.id for lead in own)
        leads += merged[:_MOST_OF_A_FILE]
        weaker += len(merged[_MOST_OF_A_FILE:])
    return Leads(leads, [f"A file gets at most ten leads, which leaves out {weaker}."] if weaker else [])


def _merged(leads: list[Lead]) -> list[Lead]:
    """Best first, and one for a passage, which gets the reasons of the others."""
    merged: list[Lead] = []
    for lead in sorted(leads, key=lambda lead: -lead.score):
        at = next((at for at, other in enumerate(merged) if _is_the_same_passage(lead, other)), None)
        if at is None:
            merged.append(lead)
        else:
            merged[at] = _joined(merged[at], lead)
    return merged


def _joined(better: Lead, other: Lead) -> Lead:
    return better._replace(
        why=f"{better.why} {other.why}".strip() if len(better.why) < _LONGEST_REASON else better.why,
        strong=better.strong or other.strong,
        focus=better.focus + other.focus,
        is_touched=better.is_touched or other.is_touched,
    )


def _is_the_same_passage(lead: Lead, other: Lead) -> bool:
    return (lead.path, lead.line, lead.end) == (other.path, other.line, other.end)


def _overlap(lead: Lead, other: Lead) -> bool:
    return lead.path == other.path and lead.line <= other.end and other.line <= lead.end
