"""GitHub Actions workflow commands, which become annotations."""

from living_memory.checks import Report
from living_memory.finding import Status
from living_memory.reports.common import Options, full_text, headline, status_text
from living_memory.reports.reading_order import with_the_notes_to_show
from living_memory.text import printable


def render(report: Report, options: Options) -> str:
    report = with_the_notes_to_show(report)
    lines = [command("notice", printable(note), title="living-memory") for note in report.notes]
    if report.since:
        lines.append(printable(headline(report)))
    for result in (result for result in report.results if not result.idle):
        for finding in (finding for finding in result.findings if finding.new is not False):
            place = {"file": finding.path, "line": str(finding.line or 1)} if finding.path else {}
            lines.append(command("warning", full_text(finding, result), **place, title=result.id))
        if result.status is Status.ERROR:
            lines.append(command("error", status_text(result), title=result.id))
        elif not (result.findings or result.silent) and (result.status is Status.SKIP or result.notes):
            lines.append(command("notice", status_text(result), title=result.id))
        summary = f" ({printable(result.summary)})" if result.summary else ""
        lines.append(f"[{result.status.upper()}] {result.id}{summary}")
    if idle := [result.name for result in report.results if result.idle]:
        lines.append(f"[SKIP] Nothing to judge: {', '.join(idle)}")
    if report.shortfall:
        lines.append(report.shortfall)
    return "".join(f"{line}\n" for line in lines)


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def command(level: str, message: str, **properties: str) -> str:
    escaped = {
        key: _data(printable(value)).replace(":", "%3A").replace(",", "%2C") for key, value in properties.items()
    }
    return f"::{level} {','.join(f'{key}={value}' for key, value in escaped.items())}::{_data(message)}"
