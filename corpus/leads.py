"""Measures the leads of `review`: on the commits of `coedits.tsv`, and on the wrong facts of `audit.tsv`.

In `coedits.tsv`, `edited` has the lines of the passages that maintainers edited, counted in the first parent. It is
empty where they left memory alone. `rank` and `strong` are the results of a prototype.
"""

import csv
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

from rewrites import with_the_parents_markdown

from living_memory import checks
from living_memory.git.checkout import Checkout
from living_memory.project import Project
from living_memory.review.leads import leads_of_the_backlog, leads_of_the_change

Row = dict[str, str]
Span = tuple[str, int, int]
"""A file, and a first and a last line."""


class Outcome(NamedTuple):
    is_ordinary: bool
    """The maintainers left memory alone."""
    rank: int | None
    """That of the best lead to an edited passage, from 1. A new finding there has 0."""
    is_strong: bool


def by_repository(table: Path) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = {}
    if table.exists():
        with table.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                rows.setdefault(row["repo"], []).append(row)
    return rows


@contextmanager
def scratch_project(clone: Path) -> Iterator[Project]:
    """A scratch clone keeps the caches out of the user's own."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", clone, scratch], check=True)
        yield checks.project_at(Checkout(scratch), None, datetime.now(timezone.utc))


def replay(clone: Path | None, rows: list[Row]) -> list[Outcome]:
    if not clone:
        return []
    with scratch_project(clone) as project:
        return [_outcome(project, row) for row in rows if project.git.commit_of(row["commit"])]


def without_its_edits_to_memory(project: Project, commit: str) -> Project:
    memory = [f":(literal){file.path}" for file in project.at(project.git.commit_of(f"{commit}^")).files]
    return project.at(with_the_parents_markdown(project.checkout.root, commit, memory) if memory else commit)


def _outcome(project: Project, row: Row) -> Outcome:
    parent = project.git.commit_of(f"{row['commit']}^")
    edited = [_span(text) for text in row["edited"].split(";") if ":" in text]
    then = without_its_edits_to_memory(project, row["commit"]) if edited else project.at(row["commit"])
    report = checks.run(then, checks.chosen(["stale_references"]))
    new = [item._replace(new=True) for item in report.findings if item.commit and item.commit.id == then.git.head]
    leads = leads_of_the_change(then, parent, [*new, *report.findings]).leads
    ranks = [rank for rank, lead in enumerate(leads, 1) if _meets((lead.path, lead.line, lead.end), edited)]
    if any(_meets((item.path or "", item.line or 0, item.line or 0), edited) for item in new):
        ranks = [0]
    return Outcome(not edited, min(ranks, default=None), any(lead.strong for lead in leads))


def audited(clone: Path | None, rows: list[Row]) -> list[bool]:
    """For each wrong fact, whether a finding or a lead of `review --all` holds its line."""
    if not clone:
        return []
    with scratch_project(clone) as project:
        if not (commit := project.git.commit_of(rows[0]["commit"])):
            return []
        then = project.at(commit)
        findings = checks.run(then, checks.chosen()).findings
        reached = [(item.path or "", item.line or 0, item.line or 0) for item in findings]
        reached += [(lead.path, lead.line, lead.end) for lead in leads_of_the_backlog(then, findings).leads]
    return [_meets((row["file"], int(row["line"]), int(row["line"])), reached) for row in rows]


def _span(text: str) -> Span:
    path, _, lines = text.rpartition(":")
    first, _, last = lines.partition("-")
    return path, int(first), int(last)


def _meets(span: Span, others: list[Span]) -> bool:
    path, first, last = span
    return any(path == other and first <= end and start <= last for other, start, end in others)


def print_leads(replays: list[list[Outcome]], audits: list[list[bool]]) -> None:
    outcomes = [outcome for replayed in replays for outcome in replayed]
    edits = [outcome for outcome in outcomes if not outcome.is_ordinary]
    for most in (0, 1, 3, 5):
        found = sum(outcome.rank is not None and outcome.rank <= most for outcome in edits)
        print(f"New findings and the first {most} leads hold an edited passage in {found} of {len(edits)} commits.")
    print(f"{sum(outcome.is_strong for outcome in edits)} of those commits have a strong lead.")
    ordinary = [[outcome.is_strong for outcome in replayed if outcome.is_ordinary] for replayed in replays]
    print(f"{sum(map(sum, ordinary))} of {sum(map(len, ordinary))} ordinary commits have one.")
    worst = max(filter(None, ordinary), key=lambda strong: sum(strong) / len(strong), default=[])
    print(f"In the repository with the most, {sum(worst)} of {len(worst)} have.")
    print(f"review --all reaches {sum(map(sum, audits))} of {sum(map(len, audits))} audited lines.\n")
