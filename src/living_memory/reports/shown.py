"""What the hook has shown in this clone. Losing this record only means that things are said again."""

import json
import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from living_memory.checks import Report
from living_memory.dates import from_epoch
from living_memory.errors import Problem
from living_memory.finding import Finding, Result, Status, fingerprint
from living_memory.git.disk import MIB, read_bytes
from living_memory.git.run import NO_COMMITS
from living_memory.project import Project
from living_memory.reports.news import compared_with
from living_memory.settings import Settings

_KEPT = 2000
"""How many vanished findings are remembered per check, since they may still exist on another branch."""
_BRANCHES = 10
"""On how many branches a finding is remembered to be gone."""


class _Seen(NamedTuple):
    shown: int
    since: str
    """The HEAD at which it last appeared, or '' while it is gone."""
    gone_on: str = ""
    """The branches on which a hook has run without it, separated by spaces."""


class Shown:
    def __init__(self, project: Project) -> None:
        self._project = project
        checkout = project.checkout
        name = f"shown-{zlib.crc32(os.fsencode(checkout.prefix)):08x}.json"
        self._path = checkout.state_dir and os.path.join(checkout.state_dir, name)
        self._before: dict[str, dict[str, _Seen]] = {}
        with suppress(Problem, ValueError, TypeError, AttributeError):
            stored = json.loads((self._path and read_bytes(self._path, name, 64 * MIB)) or b"{}")
            self._before = {
                check: {key: _Seen(int(shown), *map(str, rest)) for key, (shown, *rest) in records.items()}
                for check, records in stored.items()
            }
        self._now: dict[str, dict[str, _Seen]] = {}

    def news_in(self, report: Report) -> Report:
        head = self._project.git.head or "none"
        project = report.project.as_read_by_checks()
        now = int(project.now.timestamp())
        self._now = {result.name: {} for result in report.results}
        if self._may_have_new(report, head):
            report = compared_with(self._project, report, head)

        def is_news(result: Result, item: Finding | str) -> bool:
            key = fingerprint(item) if isinstance(item, str) else item.fingerprint
            seen = self._before.get(result.name, {}).get(key)
            if seen and self._has_returned(seen):
                seen = None
            is_due = not seen or _is_due_again(from_epoch(seen.shown), project)
            seen = seen or _Seen(now, head)
            self._now[result.name][key] = _Seen(now if is_due else seen.shown, seen.since or head, seen.gone_on)
            return is_due or (isinstance(item, Finding) and (bool(item.new) or item.is_staged))

        return _only_news(report, is_news)

    def add(self, report: Report) -> None:
        """For some findings of a run that did not finish, which cannot tell whether others have gone."""
        seen = _Seen(int(self._project.now.timestamp()), self._project.git.head or "none")
        for result in report.results:
            shown = {finding.fingerprint: seen for finding in result.findings}
            self._now[result.name] = self._before.get(result.name, {}) | shown

    @cached_property
    def _branch(self) -> str:
        """For a detached HEAD, its commit."""
        git = self._project.git
        name = git.run("symbolic-ref", "--quiet", "HEAD", ok=(0, 1)) if git.usable else b""
        return os.fsdecode(name).strip() or git.head or "none"

    def _has_returned(self, seen: _Seen) -> bool:
        """Having gone on another branch does not count, or every switch of branches would be news."""
        return bool(seen.gone_on) and self._branch in seen.gone_on.split(" ")

    def _as_gone(self, seen: _Seen) -> _Seen:
        names = dict.fromkeys(filter(None, [*seen.gone_on.split(" "), self._branch]))
        branches = " ".join(list(names)[-_BRANCHES:])
        return seen._replace(since="", gone_on=branches)

    def _may_have_new(self, report: Report, head: str) -> bool:
        """Whether the staged changes may have caused a finding that would otherwise stay hidden.

        Only then is HEAD checked for comparison, which doubles the hook's time.
        """
        if not report.findings:
            return False
        staged = {change.path for change in self._project.tree.staged}

        def may_be_new(result: Result, finding: Finding) -> bool:
            seen = self._before.get(result.name, {}).get(finding.fingerprint)
            is_recent = seen and seen.since in ("", head)
            return not finding.is_staged and (finding.path in staged or bool(is_recent))

        return bool(staged) and any(may_be_new(result, item) for result in report.results for item in result.findings)

    def save(self) -> None:
        after = dict(self._before)
        for check, present in self._now.items():
            gone = [(key, self._as_gone(seen)) for key, seen in after.get(check, {}).items() if key not in present]
            after[check] = dict(gone[-_KEPT:]) | present
        after = {check: records for check, records in after.items() if records}
        if self._path and after != self._before:
            with suppress(OSError):
                os.makedirs(os.path.dirname(self._path), exist_ok=True)
                with open(self._path, "w", encoding="ascii") as file:
                    json.dump(after, file)
        if self._path:
            self._project.checkout.to_read(self._path)

    @property
    def due(self) -> datetime | None:
        """No known finding is told again before this, unless a declared feature closes."""
        times = [seen.shown for records in self._now.values() for seen in records.values()]
        if not times:
            return None
        return from_epoch(min(times)) + _least_wait(self._project.settings)


def _only_news(report: Report, is_news: Callable[[Result, Finding | str], bool]) -> Report:
    """The results that have news, cut down to it. Errors and archived entries are always news."""
    results = []
    for result in (result._replace(on_request=()) for result in report.results):
        findings = sorted((f for f in result.findings if is_news(result, f)), key=lambda f: not (f.new or f.is_staged))
        warnings = [warning for warning in result.warnings if warning != NO_COMMITS and is_news(result, warning)]
        notes = [note for note in result.notes if note in warnings or (findings and note in result.caveats)]
        if result.status is Status.ERROR or dict(result.params).get("archived"):
            results.append(result._replace(findings=tuple(findings), notes=result.notes))
        elif findings or warnings:
            results.append(result.narrowed(findings)._replace(notes=tuple(notes)))
    return report._replace(results=tuple(results), notes=())


def _is_due_again(shown: datetime, project: Project) -> bool:
    """Whether to repeat a known finding, which happens once per window.

    Inferred features can close hourly, so with those `min_days` must pass too.
    """
    window = project.windows.plain
    passed = window.full and window.features[0].at > shown
    if project.timeline.declared and window.full:
        return passed
    waited = project.now - shown > _least_wait(project.settings)
    return waited and (passed or not window.full)


def _least_wait(settings: Settings) -> timedelta:
    return timedelta(days=max(settings.min_days, 1))
