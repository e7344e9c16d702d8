"""For a step summary or a comment."""

import os
import re
from contextlib import suppress
from urllib.parse import quote

from living_memory.checks import Report, hints
from living_memory.errors import Problem
from living_memory.finding import Finding, Result
from living_memory.reports.common import Options, by_cause, each_said_once, headline, hint_lines, split_by_news
from living_memory.reports.patch import patch_of
from living_memory.reports.reading_order import arrange, closing
from living_memory.text import count, printable

LIMIT = 1024 * 1024 - 4096
"""GitHub drops a larger step summary whole."""
_LONGEST_PATCH = 20_000
"""In characters. A longer one is left to the artifact."""


def render(report: Report, options: Options) -> str:
    """Lists every finding. If that is too long, hints and the patch are dropped, and then the last findings."""
    for with_hints in (True, False):
        page = "\n".join(_lines(report, with_hints)).encode() + b"\n"
        if len(page) <= LIMIT:
            return page.decode()
    kept, _, rest = page[:LIMIT].rpartition(b"\n")
    missing = len(re.findall(rb"(?m)^ *- ", rest + page[LIMIT:]))
    end = "\n\n</details>" * (kept.count(b"\n<details>") - kept.count(b"\n</details>"))
    return f"{kept.decode()}{end}\n\n{missing} more findings do not fit here. The JUnit and JSON reports list them.\n"


def _lines(report: Report, with_hints: bool) -> list[str]:
    report, idle, always_shown, _ = arrange(report)
    new, rest = split_by_news(report)
    lines = ["## living-memory"]
    if report.since:
        lines += ["", _text(headline(report))]
        always_shown = {finding for finding in always_shown if finding.new}
    lines += [line for result in new for line in _section(report, result, "New in ", always_shown, with_hints)]
    if with_hints:
        lines += _repair(report)
    lines += _for_an_agent(report)
    lines += [line for result in rest for line in _section(report, result, "", always_shown, with_hints)]
    lines += ["", "| Check | Status | Summary |", "|---|---|---|"]
    lines += [f"| `{r.name}` | {r.status.upper()} | {_text(r.summary)} |" for r in report.results if not r.silent]
    if idle:
        lines.append(f"| {', '.join(f'`{name}`' for name in idle)} | SKIP | Nothing to judge. |")
    for note in report.notes:
        lines += ["", f"Note: {_text(note)}"]
    tally, command = closing(report)
    if command and not report.since:  # A request's next steps stand above, and the backlog is not its task.
        tally += f" Next: {_text(command)}"
    return [*lines, "", tally]


def _repair(report: Report) -> list[str]:
    repairable = [finding for finding in report.new_findings if finding.repair]
    if not report.since or not repairable:
        return []
    command = hints.fix_since(report.project, report.since)
    lines = ["", "### The repair", "", f"This repairs {count(len(repairable), 'new finding')}. Commit the result."]
    lines += ["", "```sh", printable(command), "```"]
    patch, in_the_patch = patch_of(report)
    if len(patch) > _LONGEST_PATCH:
        return [*lines, "", "The patch is too long to show. Add `--dry-run` to see it."]
    if patch:
        shown = [printable(line.removesuffix("\r").expandtabs(4)) for line in patch.split("\n")[:-1]]
        shown = [re.sub(r"^(\s*):(?=:)", r"\1:\\", line) for line in shown]  # GitHub's runner obeys `::` in a log.
        longest = max(map(len, re.findall("`+", patch)), default=0)
        fence = "`" * max(3, longest + 1)
        lines += ["", f"{fence}diff", *shown, fence]
    if rest := len(repairable) - in_the_patch:
        lines += ["", f"The patch leaves out {count(rest, 'finding')}, which the command repairs or explains."]
    return lines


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
    command = hints.review(project, report.since)
    title = "For an agent"
    if leads:
        title += f": {count(len(leads), 'passage')} that this change may have outdated"
    lines = ["", f"<details><summary>{title}</summary>", ""]
    lines += [f"* {_text(f'{lead.path}:{lead.line}. {lead.why}')}" for lead in leads]
    return [*lines, "", "```text", printable(f"Run `{command}` and do what it says."), "```", "", "</details>"]


def _section(report: Report, result: Result, lead: str, always_shown: set[Finding], with_hints: bool) -> list[str]:
    if not (result.findings or result.notes):
        return []
    lines = ["", f"### {lead}`{result.name}`"]
    for note in result.notes:
        lines += ["", f"Note: {_text(note)}"]
    lines += _listed(report, tuple(finding for finding in result.findings if finding in always_shown), with_hints)
    if folded := tuple(finding for finding in result.findings if finding not in always_shown):
        lines += ["", f"<details><summary>Show {len(folded)} more</summary>"]
        lines += [*_listed(report, folded, with_hints), "", "</details>"]
    return lines


def _listed(report: Report, findings: tuple[Finding, ...], with_hints: bool) -> list[str]:
    """A cause is said once, above its findings."""
    if not findings:
        return []
    lines = [""]
    for cause, group in each_said_once(by_cause(findings)):
        if not cause:
            lines.append(f"- {_linked(report, group[0], group[0].message)}")
            continue
        reasons = dict.fromkeys(finding.why_left for finding in group if finding.why_left)
        lines.append(f"* {_text(cause)}")
        if reasons:
            lines[-1] += f" Left for a person: {_text(' '.join(reasons))}"
        lines += [f"  - {_linked(report, finding, finding.mention)}" for finding in group]
    # What the patch repairs needs no hint.
    by_hand = tuple(finding for finding in findings if not (report.since and finding.new and finding.repair))
    if with_hints and by_hand:  # No hint line starts with a backtick, so none can close the fence.
        lines += ["", "```sh", *hint_lines(by_hand), "```"]
    return lines


def _linked(report: Report, finding: Finding, sentence: str) -> str:
    """The sentence with a link to the finding's line, where CI says how the repository is reached."""
    files, git = _address_of_files(), report.project.git
    if not (files and finding.path and git.head and finding.path in git.index):
        return _text(sentence)
    page = quote(os.fsencode(f"{git.head}/{finding.path}"))
    link = f"[{_text(finding.place)}]({files}/{page}?plain=1#L{finding.line or 1})"
    if sentence.startswith(f"{finding.place} "):
        return link + _text(sentence.removeprefix(finding.place))
    return f"{_text(sentence)} ({link})"


def _address_of_files() -> str:
    variables = os.environ
    if variables.get("GITHUB_SERVER_URL") and variables.get("GITHUB_REPOSITORY"):
        return f"{variables['GITHUB_SERVER_URL']}/{variables['GITHUB_REPOSITORY']}/blob"
    if variables.get("CI_PROJECT_URL"):
        return f"{variables['CI_PROJECT_URL']}/-/blob"
    return ""


def _text(text: str) -> str:
    """Also defuses what GitHub links by itself: addresses, mentions, references and emoji."""
    escaped = re.sub(r"([\\`*_\[\]<>|~&#@!$])", r"\\\1", printable(text))
    return re.sub(r"(?i)(:(?=//|\w+:)|(?<=www)\.)", r"\\\1", escaped)
