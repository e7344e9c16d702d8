from argparse import ArgumentParser, Namespace

from living_memory import checks
from living_memory.hooks.arguments import add_text_or_json
from living_memory.hooks.common_options import mention_bad_settings, open_project
from living_memory.hooks.progress import progress
from living_memory.hooks.reporting import run_checks
from living_memory.hooks.subjects import rule_spellings, unknown
from living_memory.hooks.terminal import emit
from living_memory.model.entries import entries_named
from living_memory.model.report import Report
from living_memory.repo.project import Project
from living_memory.reports.explain import render_explanation

ABOUT = "Show the evidence behind one verdict."
EXAMPLES = ("explain rule:api", "explain feature:search")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("subject", metavar="SUBJECT", help="rule:NAME, learning:ID, feature:SLUG or entry:ID")
    add_text_or_json(parser)


def run(arguments: Namespace) -> int:
    collector = open_project(arguments)
    mention_bad_settings(collector)
    report = run_checks(collector, checks.chosen())
    subject = _resolve(collector.project, report, arguments.subject)
    with progress("reading history"):
        report = report._replace(snapshot=collector.with_whole_history(report.snapshot, subject))
    emit(render_explanation(report, subject, arguments.format == "json"))
    return 0


def _resolve(project: Project, report: Report, typed: str) -> str:
    snapshot = report.snapshot
    if entries := entries_named(snapshot.memory.entries, typed):
        return entries[0].subject
    known = [rule.subject for rule in snapshot.rules] + list(snapshot.evidence.learnings)
    known += [f"feature:{feature.slug}" for feature in snapshot.timeline.features]
    known += [subject for result in report.results for subject in result.subjects if not subject.startswith("entry:")]
    for spelling in (typed, *rule_spellings(project, typed), f"feature:{typed}", f"learning:{typed}"):
        if spelling in known:
            return spelling
    raise unknown(typed, known + snapshot.memory.names)
