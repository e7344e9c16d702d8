"""For a step summary or a comment."""

import re
from contextlib import suppress

from living_memory.checks import Report, hints
from living_memory.errors import Problem
from living_memory.finding import Finding, Result
from living_memory.reports.common import Options, headline, hint_lines, split_by_news
from living_memory.reports.reading_order import arrange, closing
from living_memory.text import count, printable, shell

LIMIT = 1024 * 1024 - 4096
"""GitHub drops a larger step summary whole."""


def render(report: Report, options: Options) -> str:
    """Lists every finding. If that is too long, the hints are dropped first, and then the last findings."""
    for with_hints in (True, False):
        page = "\n".join(_lines(report, with_hints)).encode() + b"\n"
        if len(page) <= LIMIT:
            return page.decode()
    kept, _, rest = page[:LIMIT].rpartition(b"\n")
    missing = (b"\n" + rest + page[LIMIT:]).count(b"\n- ")
    end = "\n\n</details>" * (kept.count(b"\n<details>") - kept.count(b"\n</details>"))
    return f"{kept.decode()}{end}\n\n{missing} more findings do not fit here. The JUnit and JSON reports list them.\n"


def _lines(report: Report, with_hints: bool) -> list[str]:
    report, idle, always_shown, _ = arrange(report)
    new, rest = split_by_news(report)
    lines = ["## living-memory"]
    if report.since:
        lines += ["", _text(headline(report))]
    lines += [line for result in new for line in _section(result, "New in ", always_shown, with_hints)]
    lines += [line for result in rest for line in _section(result, "", always_shown, with_hints)]
    lines += _for_an_agent(report)
    lines += ["", "| Check | Status | Summary |", "|---|---|---|"]
    lines += [f"| `{r.name}` | {r.status.upper()} | {_text(r.summary)} |" for r in report.results if not r.silent]
    if idle:
        lines.append(f"| {', '.join(f'`{name}`' for name in idle)} | SKIP | Nothing to judge. |")
    for note in report.notes:
        lines += ["", f"Note: {_text(note)}"]
    tally, command = closing(report)
    return [*lines, "", f"{tally} Next: {_text(command)}" if command else tally]


def _for_an_agent(report: Report) -> list[str]:
    """Folded, since a lead accuses nothing."""
    if not report.since or "stale_references" not in report.checks or report.project.failure:
        return []
    from living_memory.review.leads import leads_of_the_change

    project, leads = report.project, []
    with suppress(Problem):
        base = project.git.merge_base(report.since)
        leads = leads_of_the_change(project, base, report.findings, is_wanted=lambda lead: lead.strong).leads
    if not leads and all(finding.repair for finding in report.new_findings):
        return []
    command = hints.ours(project, f"review --since {shell(report.since)}")
    title = "For an agent"
    if leads:
        title += f": {count(len(leads), 'passage')} that this change may have outdated"
    lines = ["", f"<details><summary>{title}</summary>", ""]
    lines += [f"* {_text(f'{lead.path}:{lead.line}. {lead.why}')}" for lead in leads]
    return [*lines, "", "```text", printable(f"Run `{command}` and do what it says."), "```", "", "</details>"]


def _section(result: Result, lead: str, always_shown: set[Finding], with_hints: bool) -> list[str]:
    if not (result.findings or result.notes):
        return []
    lines = ["", f"### {lead}`{result.name}`"]
    for note in result.notes:
        lines += ["", f"Note: {_text(note)}"]
    lines += _listed(tuple(finding for finding in result.findings if finding in always_shown), with_hints)
    if folded := tuple(finding for finding in result.findings if finding not in always_shown):
        lines += ["", f"<details><summary>Show {len(folded)} more</summary>"]
        lines += [*_listed(folded, with_hints), "", "</details>"]
    return lines


def _listed(findings: tuple[Finding, ...], with_hints: bool) -> list[str]:
    if not findings:
        return []
    lines = ["", *(f"- {_text(finding.message)}" for finding in findings)]
    if with_hints:  # No hint line starts with a backtick, so none can close the fence.
        lines += ["", "```sh", *hint_lines(findings), "```"]
    return lines


def _text(text: str) -> str:
    """Also defuses what GitHub links by itself: addresses, mentions, references and emoji."""
    escaped = re.sub(r"([\\`*_\[\]<>|~&#@!$])", r"\\\1", printable(text))
    return re.sub(r"(?i)(:(?=//|\w+:)|(?<=www)\.)", r"\\\1", escaped)
