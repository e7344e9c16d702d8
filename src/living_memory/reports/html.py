"""One self-contained page about the memory's health."""

import base64
import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from math import ceil
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from living_memory import __version__
from living_memory.archive.entries import Due, leaves_on
from living_memory.checks import Report
from living_memory.checks.rule_loading.contexts import Context, Loaded, contexts
from living_memory.errors import Problem
from living_memory.finding import Finding, Result, Status
from living_memory.memory.agents import Agent
from living_memory.project import Project
from living_memory.reports.common import Options, by_cause, hint_lines
from living_memory.reports.explain import folded
from living_memory.reports.reading_order import Arranged, arrange
from living_memory.reports.usage import Cell, HeatMap, Usage, heat_map, usage_of
from living_memory.text import printable
from living_memory.usage.gather import credited
from living_memory.usage.timeline import Feature

_Verdict = tuple[Status, str]
_WORST_FIRST = {Status.ERROR: 0, Status.WARN: 1, Status.OK: 2, Status.SKIP: 3}
_GROWTH_POINTS = 8
_MOST_EXPIRING = 12
_TITLES = {
    "name_removed": "Names that were renamed or removed",
    "path_moved": "Paths that have moved",
    "path_removed": "Paths that were removed",
    "script_removed": "Scripts that were removed",
    "package_removed": "Packages that were renamed or removed",
    "heading_removed": "Headings that were renamed or removed",
    "wrong_name": "Files whose name the agent passes over",
    "scope_ignored": "Scoped rules that load on every task",
    "glob_unusable": "Globs that the agent cannot match",
    "broken_link": "Broken links and imports",
    "incomplete": "Front matter that lacks a key",
    "too_long": "Files that the agent cuts off",
    "dead_glob": "Globs that match no file",
    "moved_glob": "Globs whose files have moved",
    "dormant": "Rules for files that no longer change",
    "not_loaded": "Not loaded in the window",
    "note_expired": "Expired notes",
    "rule_expired": "Expired rules",
    "stalled": "Learnings that have stopped growing",
    "not_distilled": "Features that were never distilled",
    "never_written": "Promotions that were never written",
}


class _Group(NamedTuple):
    check: str
    anchor: str
    title: str
    size: int
    caveats: tuple[str, ...]
    causes: list[tuple[str, list[Finding]]]


class _Earlier(NamedTuple):
    """The tokens that each agent read on every task when a feature closed."""

    feature: str
    day: date
    tokens: dict[Agent, int]


class _Agent(NamedTuple):
    context: Context
    rows: list[tuple[int, str, str]]
    growth: list[tuple[str, str, int]]
    """A short and a long label, and the tokens then."""
    change: str


class _Row(NamedTuple):
    name: str
    cells: Sequence[Cell]
    verdict: _Verdict
    use: Usage

    @property
    def is_blank(self) -> bool:
        is_unknown = self.verdict[0] is Status.SKIP and all(cell.state == "unknown" for cell in self.cells)
        return is_unknown and not (self.use.text or self.use.unseen)


def render(report: Report, options: Options) -> str:
    project = report.project.as_read_by_checks()
    style, script = _asset("css"), _asset("js")
    arranged = arrange(report)
    shown = [result for result in arranged.report.results if not result.silent]
    heat, rows = HeatMap([], []), []
    agents: list[_Agent] = []
    growth: list[_Earlier] = []
    notes = [note for note in (report.shortfall, *report.notes) if note]
    if not project.failure:
        with project.noting_failure():
            if any(result.name == "rule_staleness" and not result.silent for result in report.results):
                evidence = credited(project.records(by_day=True), project.files, project.rules)
                by_day = project.replacing(evidence=evidence)
                heat = heat_map(by_day)
                rows = _rule_rows(report, by_day, heat)
            growth = _growth(project)
            agents = list(_agents(contexts(report.project), growth))
        report.project.save_caches()
        if project.failure:
            notes.append(f"Part of this page is missing. {project.failure}")
    groups = [group for result in shown for group in _groups(arranged, result)]
    groups.sort(key=lambda group: arranged.rank(group.causes[0][1][0]))
    return _template().render(
        version=__version__,
        name=os.path.basename(project.checkout.root),
        today=project.today,
        results=shown,
        idle=arranged.idle,
        notes=notes,
        columns=heat.columns,
        rows=rows,
        blank=sum(row.is_blank for row in rows),
        has_use=any(row.use.text or row.use.unseen for row in rows),
        features=_features(report, project),
        expiring=_expiring(project),
        agents=agents,
        has_growth=bool(growth),
        groups=groups,
        hint_lines=hint_lines,
        stale=_stale_rules(report, project),
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(suffix: str) -> str:
    return Path(__file__).with_name(f"page.{suffix}").read_text(encoding="utf-8")


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value,
    )
    return environment.from_string(_asset("html"))


def _rule_rows(report: Report, project: Project, heat: HeatMap) -> list[_Row]:
    """Empty if the grid would say nothing about any rule."""
    verdicts = _verdicts(report, "rule_staleness", "in use")
    rows = [
        _Row(rule.name, cells, verdicts[rule.subject], usage_of(project, rule))
        for rule, cells in heat.rows
        if rule.subject in verdicts
    ]
    has_use = any(row.use.text or row.use.unseen for row in rows)
    has_history = len(heat.columns) > 1 and any(cell.state != "unknown" for row in rows for cell in row.cells)
    if not (has_use or has_history):
        return []
    return sorted(rows, key=lambda row: (_WORST_FIRST[row.verdict[0]], row.is_blank, not row.use.last_by_agent))


def _features(report: Report, project: Project) -> list[tuple[Feature, _Verdict]]:
    """The declared features with their verdicts, newest first. Empty if none was judged."""
    verdicts = _verdicts(report, "distillation_lag", "distilled")
    if all(status is Status.SKIP for subject, (status, _) in verdicts.items() if subject.startswith("feature:")):
        return []
    return [
        (feature, verdicts.get(f"feature:{feature.slug}", (Status.SKIP, "not judged")))
        for feature in reversed(project.timeline.declared)
    ]


def _stale_rules(report: Report, project: Project) -> list[tuple[str, int]]:
    """The name and the tokens of each unused rule, largest first."""
    unused = {f.subject for f in report.findings if f.reason in ("dead_glob", "dormant", "not_loaded")}
    stale = [rule for rule in project.rules if rule.subject in unused]
    return sorted(((rule.name, Loaded(rule.path, "", rule.size).tokens) for rule in stale), key=lambda t: -t[1])


def _groups(arranged: Arranged, result: Result) -> Iterator[_Group]:
    check = arranged.report.checks[result.name]
    for reason in dict.fromkeys(finding.reason for finding in result.findings):
        findings = tuple(finding for finding in result.findings if finding.reason is reason)
        title = _TITLES.get(reason, f"{check.purpose}: {reason.replace('_', ' ')}")
        is_proved_by_git = reason in ("dead_glob", "moved_glob", "dormant")
        caveats = () if is_proved_by_git else result.caveats
        causes = sorted(by_cause(findings), key=lambda cause: arranged.rank(cause[1][0]))
        yield _Group(result.name, f"{result.name}-{reason}", title, len(findings), caveats, causes)


def _growth(project: Project) -> list[_Earlier]:
    """A few closes, evenly spread and ending with the newest."""
    closes = [(feature, feature.commit) for feature in project.windows.general_timeline.features if feature.commit]
    step = max(1, ceil(len(closes) / _GROWTH_POINTS))
    growth = []
    for feature, commit in closes[::-step]:
        with suppress(Problem):  # A partial clone.
            tokens = {context.agent: context.tokens for context in contexts(project.at(commit))}
            growth.append(_Earlier(feature.slug, feature.at.date(), tokens))
    return growth[::-1]


def _agents(today: list[Context], closes: list[_Earlier]) -> Iterator[_Agent]:
    for context in sorted(today, key=lambda context: -context.tokens):
        # A close at which the repository showed no sign of this agent has no bar.
        earlier = [(then, tokens) for then in closes if (tokens := then.tokens.get(context.agent))]
        growth = [(f"{then.day:%b}", f"{then.feature}, closed {then.day}", tokens) for then, tokens in earlier]
        change = ""
        if earlier:
            growth.append(("now", "now", context.tokens))
            first, tokens_then = earlier[0]
            change = f"{_compared(context.tokens, tokens_then)} on {first.day}"
        if context.start:
            yield _Agent(context, sorted(folded(context.start), reverse=True), growth, change)


def _compared(now: int, then: int) -> str:
    if now > then:
        return f"{now - then:,} more than"
    if now < then:
        return f"{then - now:,} fewer than"
    return "as many as"


def _verdicts(report: Report, check: str, fine: str) -> dict[str, _Verdict]:
    verdicts: dict[str, _Verdict] = {}
    for result in report.results:
        if result.name == check:
            verdicts |= dict.fromkeys(result.passed, (Status.OK, fine))
            verdicts |= {item.subject: (Status.SKIP, item.reason.replace("_", " ")) for item in result.unjudged}
            verdicts |= {item.subject: (Status.SKIP, "ignored") for item in result.ignored}
            verdicts |= {item.subject: (Status.WARN, item.reason.replace("_", " ")) for item in result.findings}
    return verdicts


def _expiring(project: Project) -> list[tuple[str, str, str, str]]:
    """The next entries, rules and notes to leave: name, day, days from now, and why."""
    memory, today = project.store_contents, project.today.toordinal()
    dated = []
    for entry in memory.entries:
        if leaves := leaves_on(entry, project.settings, project.today):
            day, due = leaves
            name = entry.id if memory.encrypted else entry.key
            dated.append((day, name, "age" if due is Due.TOO_OLD else "TTL"))
    for rule in project.rules:
        if rule.expiry and rule.expiry.day:
            dated.append((rule.expiry.day.toordinal() + 1, rule.name, "expires"))
    after_features = []
    for note in project.notes:
        if note.has_ended:
            continue
        name = f"{note.mark.title} ({note.place})"
        if note.last_day:
            dated.append((note.last_day.toordinal() + 1, name, "note"))
        if note.feature:
            after_features.append((name, f"after {note.feature}", "", "note"))
    coming = [(day, name, why) for day, name, why in dated if today < day <= date.max.toordinal()]
    coming.sort(key=itemgetter(0))
    rows = [(name, str(date.fromordinal(day)), str(day - today), why) for day, name, why in coming[:_MOST_EXPIRING]]
    return rows + after_features[:_MOST_EXPIRING]
