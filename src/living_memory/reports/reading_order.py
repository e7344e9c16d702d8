"""What people see first in text, in Markdown and on the page, and what is folded away."""

from collections.abc import Callable
from typing import NamedTuple

from living_memory.checks import Report, hints
from living_memory.finding import PERSONAL, Finding, Result, Status
from living_memory.memory.frequency import Frequency, frequencies
from living_memory.text import count

MOST_SHOWN = 20
_STATUSES = (Status.WARN, Status.ERROR, Status.OK, Status.SKIP)


class Arranged(NamedTuple):
    report: Report
    """Without the checks in `idle`."""
    idle: list[str]
    """The names of the checks that have nothing to judge, which share one line."""
    always_shown: set[Finding]
    """The findings that stay visible when a long report is shortened."""
    rank: Callable[[Finding], tuple[bool, Frequency]]


def arrange(report: Report) -> Arranged:
    """What is new comes first, and then what agents read most often."""
    project = report.project.as_read_by_checks()
    often = {project.checkout.prefix + path: rank for path, rank in frequencies(project.files, project.rules).items()}

    def rank(finding: Finding) -> tuple[bool, Frequency]:
        return not (finding.new or finding.is_staged), often.get(finding.path or "", Frequency.ON_DEMAND)

    def rank_of_check(result: Result) -> tuple[object, ...]:
        return not result.findings, list(map(rank, result.findings[:1])), _STATUSES.index(result.status)

    report = with_the_notes_to_show(report)
    idle = [result.name for result in report.results if result.idle]
    results = [r._replace(findings=tuple(sorted(r.findings, key=rank))) for r in report.results if r.name not in idle]
    # Among findings of one rank, the checks take turns.
    turn = {finding: number for result in results for number, finding in enumerate(result.findings)}
    in_order = sorted(turn, key=lambda finding: (rank(finding), turn[finding]))
    always_shown = set(in_order[:MOST_SHOWN])
    return Arranged(report._replace(results=tuple(sorted(results, key=rank_of_check))), idle, always_shown, rank)


def with_the_notes_to_show(report: Report) -> Report:
    """Each note is said once. Somebody who asks for one check also learns why it judged nothing, and what helps."""
    said, results = [*report.notes], []
    for result in report.results:
        notes, idle = result.notes, result.idle
        if len(report.only) == 1:
            notes, idle = (*notes, *result.on_request), False
        notes = tuple(note for note in notes if note in result.caveats or not any(note in other for other in said))
        if not (idle or result.silent):
            said += notes
        results.append(result._replace(notes=notes, idle=idle))
    return report._replace(results=tuple(results))


def closing(report: Report) -> tuple[str, str]:
    """How many findings there are and how many `fix` repairs, and the command to run next, if any."""
    findings = report.findings
    if not findings:
        return report.shortfall or "No findings.", ""
    repairs = sum(bool(finding.repair) for finding in findings)
    tally = f"{count(len(findings), 'finding')}, of which fix repairs {repairs or 'none'}. {report.shortfall}".strip()
    if report.since and any(finding.repair for finding in report.new_findings):
        return tally, hints.fix_since(report.project, report.since)
    if repairs:
        return tally, for_the_same_checks(report, "fix")
    if findings[0].subject.startswith(PERSONAL):  # `fix` and `review` do not handle personal memory.
        return tally, ""
    if "\n" in findings[0].hint:  # A hint with comments needs thought.
        return tally, hints.review(report.project)
    return tally, findings[0].hint


def for_the_same_checks(report: Report, command: str) -> str:
    if report.project.with_personal and command.startswith("check"):
        command += " --personal"
    return hints.ours(report.project, " --only ".join((command, *report.only)))
