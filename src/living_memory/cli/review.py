from argparse import ArgumentParser, Namespace
from functools import partial

from living_memory import checks
from living_memory.checks import Report, hints
from living_memory.cli.arguments import add_text_or_json
from living_memory.cli.running import base_since, open_project, run_checks
from living_memory.cli.terminal import emit, progress
from living_memory.errors import Problem
from living_memory.finding import Finding, Status
from living_memory.git.run import Git, GitError
from living_memory.memory.judged_tree import judged_tree
from living_memory.project import Project
from living_memory.reports import work_order
from living_memory.reports.common import dump
from living_memory.reports.json import finding_as_json
from living_memory.reports.news import compared_with
from living_memory.reports.reading_order import arrange
from living_memory.review.leads import Leads, leads_of_the_backlog, leads_of_the_change
from living_memory.text import printable

ABOUT = "Print a work order for an agent: the memory that a change may have outdated."
EXAMPLES = ("review", "review --since HEAD~3", "review --all")
_LEAD_FIELDS = ("kind", "path", "line", "end", "heading", "why", "strong")
_USUAL_BRANCHES = ("main", "master", "trunk", "develop")


def add_arguments(parser: ArgumentParser) -> None:
    scope = parser.add_mutually_exclusive_group()
    about = "the change is all since the merge base with REF (default: with the default branch)"
    scope.add_argument("--since", metavar="REF", help=about)
    scope.add_argument("--all", action="store_true", help="review all memory, with no change")
    add_text_or_json(parser)


def run(arguments: Namespace) -> int:
    project = open_project(arguments, partial(judged_tree, always_new_files=not arguments.all))
    base = None if arguments.all else _base(project.git, arguments.since)
    report = run_checks(project, checks.chosen())
    if project.failure:
        raise Problem(project.failure)
    with progress("looking for leads"):
        if base:
            report = compared_with(project, report, base)
        findings = _in_order(work_order.without_subjects(report))
        leads, notes, _ = _leads(project, base, findings)
    notes = [*notes, *_what_was_not_judged(report)]
    if arguments.format == "json":
        as_json = [{field: getattr(lead, field) for field in _LEAD_FIELDS} for lead in leads]
        found = list(map(finding_as_json, findings))
        emit(dump({"schemaVersion": 1, "base": base, "findings": found, "leads": as_json, "notes": notes}))
        return 0
    if base:
        paragraphs = work_order.for_a_change(project, base, findings, leads) or [_nothing_since(project, base)]
    else:
        paragraphs = work_order.for_the_backlog(project, findings, leads) or ["No memory could be reviewed."]
    emit("\n\n".join((*paragraphs, *(f"Note: {printable(note)}" for note in notes))) + "\n")
    return 0


def _base(git: Git, since: str | None) -> str:
    if not git.head:
        raise Problem(f"A change cannot be told without a commit to compare with. {git.gap.advice if git.gap else ''}")
    if since is not None:
        return base_since(git, since)
    default = git.text("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD", ok=(0, 1)).strip()
    here = git.text("symbolic-ref", "--quiet", "HEAD", ok=(0, 1)).strip()
    for name in [default.removeprefix("refs/remotes/origin/")] if default else _USUAL_BRANCHES:
        if here == f"refs/heads/{name}":
            break
        # Either may be ahead of the other, and git takes the newest commit that HEAD shares with any.
        if tips := list(filter(None, map(git.commit_of, (f"refs/heads/{name}", f"refs/remotes/origin/{name}")))):
            return git.text("merge-base", git.head, *tips, ok=(0, 1)).strip() or git.head
    return git.head


def _in_order(report: Report) -> list[Finding]:
    """New ones first. An entry of a store is left out, since git may not track that."""
    findings = [finding for finding in report.findings if not finding.subject.startswith("entry:")]
    return sorted(findings, key=arrange(report).rank)


def _what_was_not_judged(report: Report) -> list[str]:
    errors = (result.summary for result in report.results if result.status is Status.ERROR)
    warnings = (warning for result in report.results for warning in result.warnings)
    return list(dict.fromkeys((*errors, *warnings, *report.notes)))


def _leads(project: Project, base: str | None, findings: list[Finding]) -> Leads:
    if not project.git.head:
        return Leads([], [])
    try:
        return leads_of_the_change(project, base, findings) if base else leads_of_the_backlog(project, findings)
    except GitError as error:
        return Leads([], [f"There are no leads. {error}"])


def _nothing_since(project: Project, base: str) -> str:
    if project.tree.changes_since(base):
        return f"No finding and no lead in the change since {base[:10]}."
    last, everything = (hints.ours(project, f"review {scope}") for scope in ("--since HEAD~1", "--all"))
    return f"Nothing has changed since {base[:10]}. For the last commit, run `{last}`. For all, `{everything}`."
