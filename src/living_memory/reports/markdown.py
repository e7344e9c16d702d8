"""For a step summary or a comment."""

import re

from living_memory.model.report import Report, Result
from living_memory.model.text import printable
from living_memory.reports.common import headline, hint_lines, split_by_news
from living_memory.reports.options import Options

LIMIT = 1024 * 1024 - 4096
"""GitHub drops a larger step summary whole."""


def render(report: Report, options: Options) -> str:
    """Lists every finding. If that is too long the hints go first, and then the last findings."""
    for with_hints in (True, False):
        page = "\n".join(_lines(report, with_hints)).encode() + b"\n"
        if len(page) <= LIMIT:
            return page.decode()
    kept, _, rest = page[:LIMIT].rpartition(b"\n")
    missing = (b"\n" + rest + page[LIMIT:]).count(b"\n- ")
    return f"{kept.decode()}\n\n{missing} more findings do not fit here. The JUnit and JSON reports list them.\n"


def _lines(report: Report, with_hints: bool) -> list[str]:
    shown = [result for result in report.results if not result.silent]
    new, rest = split_by_news(report)
    lines = ["## living-memory", *(["", _text(headline(report))] if report.since else [])]
    lines += [line for result in new for line in _section(result, "New in ", with_hints)]
    lines += ["", "| Check | Status | Summary |", "|---|---|---|"]
    lines += [f"| `{r.name}` | {r.status.upper()} | {_text(r.summary)} |" for r in shown]
    for note in report.notes:
        lines += ["", f"Note: {_text(note)}"]
    return lines + [line for result in rest for line in _section(result, "", with_hints)]


def _section(result: Result, lead: str, with_hints: bool) -> list[str]:
    lines = ["", f"### {lead}`{result.name}`"] if result.findings or result.notes else []
    for note in result.notes:
        lines += ["", f"Note: {_text(note)}"]
    if result.findings:
        lines += ["", *(f"- {_text(finding.message)}" for finding in result.findings)]
    if result.findings and with_hints:
        # No hint line starts with a backtick, so none can close the fence.
        lines += ["", "```sh", *hint_lines(result.findings), "```"]
    return lines


def _text(text: str) -> str:
    """Also defuses what GitHub links by itself: addresses, mentions, references and emoji."""
    escaped = re.sub(r"([\\`*_\[\]<>|~&#@!$])", r"\\\1", printable(text))
    return re.sub(r"(?i)(:(?=//|\w+:)|(?<=www)\.)", r"\\\1", escaped)
