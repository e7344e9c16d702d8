"""For people at a terminal, and for the agent that is committing."""

from collections.abc import Iterator
from itertools import groupby

from living_memory.checks import Report
from living_memory.finding import Finding, Result
from living_memory.reports.common import Options, by_cause, each_said_once, headline, hint_lines, split_by_news
from living_memory.reports.reading_order import Arranged, arrange, closing, for_the_same_checks
from living_memory.text import printable

_COLOURS = {"ok": 32, "warn": 33, "skip": 2, "error": 31, "note": 36}
_KNOWN_IN_NEWS = 10


def render(report: Report, options: Options) -> str:
    arranged = arrange(report)
    report, idle = arranged.report, arranged.idle
    new, rest = split_by_news(report)
    lines = []
    if report.since:
        lines.append(printable(headline(report)))
    lines += [line for result in new for line in _block(arranged, result, options)]
    if new and rest:
        lines += ["", "The rest of the report:"]
    lines += [line for result in rest for line in _block(arranged, result, options)]
    if idle:
        lines.append(f"{_tag('skip', options)} Nothing to judge: {', '.join(idle)}")
    lines += [f"{_tag('note', options)} {printable(note)}" for note in report.notes]
    if options.length != "news" and (new or rest or idle):
        tally, command = closing(report)
        lines.append(printable(f"{tally} Next: {command}" if command else tally))
    return "".join(f"{line}\n" for line in lines)


def _in_sight(result: Result, always_shown: set[Finding], options: Options) -> tuple[Finding, ...]:
    if options.length == "news":
        caused = sum(bool(finding.new) or finding.is_staged for finding in result.findings)
        return result.findings[: max(_KNOWN_IN_NEWS, caused)]
    return tuple(finding for finding in result.findings if options.length == "whole" or finding in always_shown)


def _tag(status: str, options: Options) -> str:
    tag = f"[{status.upper()}]"
    return f"\x1b[{_COLOURS[status]}m{tag}\x1b[0m" if options.colour else tag


def _block(arranged: Arranged, result: Result, options: Options) -> list[str]:
    head = f"{_tag(result.status, options)} {result.id}"
    body = list(result.notes)
    if result.summary_is_sentence:
        body.insert(0, result.summary)
    elif result.summary:
        head += f" ({printable(result.summary)})"
    findings = _in_sight(result, arranged.always_shown, options)
    body += _with_causes([group for _, alike in groupby(findings, arranged.rank) for group in by_cause(tuple(alike))])
    if rest := len(result.findings) - len(findings):
        body.append(f"... and {rest} more. To list them all: {for_the_same_checks(arranged.report, 'check --all')}")
    if findings:
        body += ["Hint:", *(f"  {line}" for line in hint_lines(findings))]
    return [head, *map(_indented, body)]


def _indented(line: str) -> str:
    if line.lstrip().startswith("::"):  # GitHub's runner obeys such a line, however far it is indented.
        line = f"./{line.lstrip()}"
    return f"  {printable(line)}"


def _with_causes(groups: list[tuple[str, list[Finding]]]) -> Iterator[str]:
    for cause, group in each_said_once(groups):
        if not cause:
            yield _placed(group[0])
            continue
        yield cause
        yield from _mentions(group)


def _mentions(findings: list[Finding]) -> Iterator[str]:
    for finding in findings:
        yield f"  {finding.mention}"
        if finding.quote:
            yield f"    > {finding.quote}"


def _placed(finding: Finding) -> str:
    place = f"{(finding.path or '').rpartition('/')[2]}:{finding.line}"
    if finding.path and place not in finding.message:
        return f"{finding.message} ({finding.place})"
    return finding.message
