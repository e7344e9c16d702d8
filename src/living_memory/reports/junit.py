"""JUnit XML: one suite per check and one case per subject, with stable names so that GitLab can compare runs."""

from collections import Counter

from junit_xml import TestCase, TestSuite, to_xml_report_string

from living_memory.checks import Report
from living_memory.finding import Finding, Result, Status
from living_memory.reports.common import Options, full_text, status_text
from living_memory.text import printable


def render(report: Report, options: Options) -> str:
    suites = [TestSuite(result.id, _cases(report, result, options)) for result in report.results]
    # junit-xml's own pretty printing builds a second tree, and its filter drops legal characters.
    xml: str = to_xml_report_string(suites, prettyprint=False)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + xml.replace("><test", ">\n<test") + "\n"


def _cases(report: Report, result: Result, options: Options) -> list[TestCase]:
    cases: list[TestCase] = []
    names: Counter[str] = Counter()
    group = result.id
    if prefix := report.project.checkout.prefix:
        group += f" ({prefix.removesuffix('/')})"

    def case(subject: str, path: str | None = None, line: int | None = None) -> TestCase:
        names[subject] += 1  # GitLab keeps only the first of equal names.
        name = printable(subject)
        if names[subject] > 1:
            name += f" ({names[subject]})"
        cases.append(TestCase(name, printable(group), file=path and printable(path), line=line))
        return cases[-1]

    # GitLab shows only the body of a failure, an error or a skip.
    for finding in result.findings:
        name = f"{finding.subject} {finding.reference}" if finding.reference else finding.subject
        failed = case(name, finding.path, finding.line)
        if options.junit_warnings == "skipped":
            failed.add_skipped_info(printable(finding.message), _body(report, finding, result))
        else:
            failed.add_failure_info(printable(finding.message), _body(report, finding, result), "warning")
    for subject in result.passed:
        case(subject)
    for item in result.unjudged:
        case(item.subject).add_skipped_info(item.reason, f"Not judged: {item.reason.text}.")
    for subject, reason in result.ignored:
        case(subject).add_skipped_info("ignored", printable(f"Ignored: {reason or 'no reason given'}"))

    # The check itself gets a case when it has something to say that no subject carries.
    text = "\n".join([status_text(result), *map(printable, report.notes)]).strip()
    if result.status is Status.ERROR and options.junit_warnings != "skipped":
        case(result.name).add_error_info(printable(result.summary), text)
    elif result.status in (Status.SKIP, Status.ERROR) or (result.notes and not result.findings):
        case(result.name).add_skipped_info(printable(result.summary or result.notes[0]), text)
    elif not cases:
        case(result.name)
    return cases


def _body(report: Report, finding: Finding, result: Result) -> str:
    """Its reader may see no other report, and may never have run living-memory."""
    lines = [f"Where: {finding.place}"] if finding.path else []
    if finding.cause and finding.quote:  # Without a cause, it may be an entry of an encrypted store.
        lines.append(f"> {finding.quote}")
    if report.since and not finding.new:
        lines.append("What to do: nothing in this change. The finding was there before it.")
    elif finding.repair:
        lines.append("What to do: run the hint's command on your branch, read the diff, and commit it.")
    else:
        lines.append(" ".join(filter(None, ("What to do:", finding.why_left, report.checks[result.name].advice))))
    return "\n".join([full_text(finding, result), *map(printable, lines)])
