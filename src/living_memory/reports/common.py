"""Pieces that several formats share."""

import json
from typing import Literal, NamedTuple

from living_memory.checks import Report
from living_memory.finding import Finding, Result
from living_memory.git.checkout import SETTINGS_FILES
from living_memory.memory.agents import FEATURE_TABLE
from living_memory.text import count, printable


class Options(NamedTuple):
    """What the command line may change about a rendering."""

    colour: bool = False
    length: Literal["whole", "folded", "news"] = "whole"
    """For the text format.

    Hooks use `news`: ten findings per check, or all that the commit causes, and no closing line.
    """
    junit_warnings: Literal["failure", "skipped"] = "failure"
    has_base: bool = False
    """Whether `--since` was given, even if that commit was not found."""


def dump(value: object) -> str:
    """JSON that is also safe in a GitHub log, where `##[` would be a command."""
    return json.dumps(value, indent=2).replace("##[", "##\\u005b") + "\n"


def full_text(finding: Finding, result: Result) -> str:
    """For consumers that show a finding by itself, so the check's caveats come with it."""
    lines = [*result.caveats, finding.message, "Hint:", *(f"  {line}" for line in finding.hint.split("\n"))]
    return "\n".join(map(printable, lines))


def status_text(result: Result) -> str:
    return "\n".join(map(printable, filter(None, (result.summary, *result.notes))))


def located(report: Report) -> list[tuple[Result, Finding, str, int]]:
    """Every finding with a file and a line, for the formats that demand them."""
    anchor = anchor_of(report)
    return [(r, f, f.path or anchor, f.line or 1) for r in report.results for f in r.findings]


def anchor_of(report: Report) -> str:
    """A file to hang a finding on where a format demands one and the finding has none."""
    checkout = report.project.checkout
    names = (*SETTINGS_FILES, FEATURE_TABLE, "README.md", ".pre-commit-config.yaml", ".gitlab-ci.yml")
    return checkout.prefix + next(filter(checkout.exists, names), "README.md")


def headline(report: Report) -> str:
    new = len(report.new_findings)
    known = len(report.findings) - new
    line = f"{count(new, 'new finding') if new else 'No new findings'} since {report.since}."
    if known:
        line += f" {known} {'was' if known == 1 else 'were'} there before."
    return line


def split_by_news(report: Report) -> tuple[list[Result], list[Result]]:
    """Splits the results into those new since the base and the rest. Without a base, nothing is new."""
    new, rest = [], []
    for result in (result for result in report.results if not result.silent):
        fresh = [finding for finding in result.findings if finding.new and report.since]
        known = [finding for finding in result.findings if not (finding.new and report.since)]
        if not fresh:
            rest.append(result.narrowed(known)._replace(notes=result.notes))
            continue
        new.append(result.narrowed(fresh))
        if known:
            rest.append(result.narrowed(known)._replace(notes=()))
    return new, rest


def by_cause(findings: tuple[Finding, ...]) -> list[tuple[str, list[Finding]]]:
    """Groups findings by cause, with the groups of one commit adjacent. A finding without a cause is its own group."""
    groups: dict[str | int, list[Finding]] = {}
    for number, finding in enumerate(findings):
        groups.setdefault(finding.cause or number, []).append(finding)
    by_commit: dict[object, list[list[Finding]]] = {}
    for key, group in groups.items():
        commit = group[0].cause and group[0].commit
        by_commit.setdefault(commit or key, []).append(group)
    return [(group[0].cause, group) for together in by_commit.values() for group in together]


def each_said_once(groups: list[tuple[str, list[Finding]]]) -> list[tuple[str, list[Finding]]]:
    """Joins neighbouring groups of one cause, and names a commit only in the first of its causes."""
    said: list[tuple[str, list[Finding]]] = []
    last_cause, last_commit = "", None
    for cause, group in groups:
        if cause and cause == last_cause:
            said[-1][1].extend(group)
        elif last_cause and last_commit and last_commit.id and group[0].commit == last_commit:
            said.append((cause.replace(last_commit.title, "It also", 1), [*group]))
        else:
            said.append((cause, [*group]))
        last_cause, last_commit = cause, group[0].commit
    return said


def hint_lines(findings: tuple[Finding, ...]) -> list[str]:
    """The hints of several findings, without repeats. Those with the same comments stand together."""
    commands: dict[tuple[str, ...], dict[str, None]] = {}
    for finding in findings:
        *comments, command = finding.hint.split("\n")
        commands.setdefault(tuple(comments), {})[command] = None
    ordered = sorted(commands.items(), key=lambda item: bool(item[0]))
    return [printable(line) for comments, group in ordered for line in (*comments, *group)]
