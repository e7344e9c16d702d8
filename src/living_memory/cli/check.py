from argparse import ArgumentParser, Namespace

from living_memory import checks
from living_memory.checks import Report
from living_memory.cli.running import add_report_options, open_project, run_checks, show, write_reports
from living_memory.cli.terminal import progress
from living_memory.errors import Problem
from living_memory.memory.judged_tree import judged_tree
from living_memory.project import Project
from living_memory.reports.news import compared_with, compared_with_a_parent, with_hints_for_the_change

ABOUT = "Run the checks. Changes nothing in the working tree."
EXAMPLES = (
    "check",
    "check --personal",
    "check --since origin/main --strict",
    "check --report html=memory.html --report junit=memory.xml",
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", metavar="DIR", help="the same as --project")
    parser.add_argument("--strict", action="store_true", help="exit 1 on a warning or an error")
    parser.add_argument("--since", metavar="REF", help="mark what is new since the merge base with REF")
    about = "list every finding, where a long report in text would be folded"
    parser.add_argument("--all", dest="length", action="store_const", const="whole", default="folded", help=about)
    about = "also judge your own memory of this project: Claude Code's notes and CLAUDE.local.md"
    parser.add_argument("--personal", action="store_true", help=about)
    add_report_options(parser)


def run(arguments: Namespace) -> int:
    report, written = check_and_deliver(arguments)
    return int(arguments.strict and fails_strictly(report, written, arguments))


def check_and_deliver(arguments: Namespace) -> tuple[Report, list[tuple[str, str]]]:
    project = open_project(arguments, judged_tree)
    project.with_personal = arguments.personal
    report = run_checks(project, checks.chosen(arguments.only))
    if arguments.since:
        report = _since(project, report, arguments.since)
    written = write_reports(project, report, arguments)
    show(report, arguments)
    return report, written


def _since(project: Project, report: Report, revision: str) -> Report:
    try:
        with progress("reading history and evidence"):
            compared = compared_with(project, report, project.git.merge_base(revision))
        return with_hints_for_the_change(compared._replace(since=revision))
    except Problem as problem:
        note = f"What is new cannot be told, so this is the full report. {problem}"
        base = project.git.commit_of(revision)
        if project.git.boundary and base and base in project.git.header_of(project.git.head or "")["parent"]:
            report = compared_with_a_parent(project, report, base)
            note = f"The stale references are new. Of other findings, that cannot be told. {problem}"
        return report._replace(notes=(note, *report.notes))


def fails_strictly(report: Report, written: list[tuple[str, str]], arguments: Namespace) -> bool:
    """A new finding, an error, or a report that was asked for and not written."""
    return bool(report.new_findings) or not report.ok or written != arguments.report
