"""Leaves the stamp of a run that had no news."""

import sys
from datetime import datetime, time, timedelta
from math import inf

from living_memory.checks import Report
from living_memory.dates import from_epoch
from living_memory.finding import Result
from living_memory.git.tree import Tree
from living_memory.hooks.gate.stamp import Stamp, path_for
from living_memory.project import Project
from living_memory.usage.evidence import Evidence
from living_memory.usage.timeline import Feature, Timeline

_LOOK_AHEAD = (1 / 3, 1 / 30)
"""The shares of `min_days` that are tried in turn: by default a month, and then three days."""


def leave_stamp(argv: list[str], report: Report, line: str, due: datetime | None, index_key: str | None = None) -> None:
    """`due` is the first time at which a known finding may be told again."""
    project = report.project
    if (path := path_for(project.checkout, argv)) and _can_be_watched(project):
        stamp = stamp_of(report, due)
        stamp.line, stamp.index_key = line, index_key
        stamp.save(path)


def _can_be_watched(project: Project) -> bool:
    git = project.git
    return bool(git.head and project.checkout.watch.is_complete()) and not (git.merging or git.is_partial)


def stamp_of(report: Report, due: datetime | None = None) -> Stamp:
    """Builds the stamp. If the gate could not detect every relevant change, the stamp is expired from the start."""
    project = report.project
    git = project.git
    stamp = Stamp(project.checkout.watch)
    if git.head and _can_be_watched(project):
        stamp.close_pattern = project.settings.close_pattern or ""
        stamp.head, stamp.head_time = git.head, git.time_of(git.head)
        stamp.staged = {change.path: change.new for change in project.tree.staged}
        _set_the_clocks(stamp, project.as_read_by_checks(), report, due)
        _watch_folders(stamp, project.tree)
    _watch_our_code(stamp)
    return stamp


def _set_the_clocks(stamp: Stamp, project: Project, report: Report, due: datetime | None) -> None:
    is_overdue = due is not None and due < project.now
    has_evidence = any(read != Evidence() for read in project.records_read.values())
    stamp.is_dated = _goes_by_dates(project, report) or has_evidence
    midnight = datetime.combine(project.today + timedelta(days=1), time(), project.now.tzinfo)
    stamp.since = project.now.timestamp()
    stamp.until = midnight.timestamp() if stamp.is_dated else inf
    if due and not is_overdue:
        stamp.until = min(stamp.until, due.timestamp())
    if project.timeline.declared and project.windows.plain.full:  # Merged pull requests no longer count as features.
        stamp.merges_harmless_until = inf
    elif not (stamp.is_dated or is_overdue or project.timeline.gap):
        stamp.merges_harmless_until = _harmless_until(project, report, from_epoch(stamp.head_time))
        if any(result.name == "distillation_lag" and not result.silent for result in report.results):
            from living_memory.checks.distillation_lag.last_change import harmless_until

            stamp.merges_harmless_until = min(stamp.merges_harmless_until, harmless_until(report.project))


def _goes_by_dates(project: Project, report: Report) -> bool:
    """Whether a verdict may change from one day to the next, or with any feature that closes."""
    has_dates = any(rule.expiry for rule in project.rules) or any(item.until for item in project.settings.ignore)
    has_records = project.lessons.found or project.store_contents.entries or project.notes
    timeline = project.timeline
    if has_dates or has_records or timeline.declared or timeline.notes:
        return True
    if not _rule_staleness(report):
        return False
    from living_memory.checks.rule_staleness import misdated_commits

    return bool(misdated_commits(project))


def _watch_folders(stamp: Stamp, tree: Tree) -> None:
    """Watches one file in each watched folder: the folder cannot disappear unless that file does."""
    watch, entries = stamp.watch, tree.entries
    stamp.folders = {path for path in entries.folders if watch.has_existence(path)}
    for folder in stamp.folders:
        watch.existence(next(entries.unwatched_starting(f"{folder}/")))


def _watch_our_code(stamp: Stamp) -> None:
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "living_memory" and module.__file__:
            stamp.watch.file(module.__file__)


def _harmless_until(project: Project, report: Report, newest: datetime) -> float:
    """The time until which merged pull requests cannot change a verdict, or 0.

    Moving the window can only add findings, so if a whole window of simulated merges adds none, fewer merges add none
    either.
    """
    timeline, settings = project.timeline, project.settings
    size = project.windows.plain.size
    newest = max([newest, *(feature.at for feature in timeline.features[-1:])])
    for share in _LOOK_AHEAD:
        at = newest + timedelta(days=settings.min_days) * share
        may_widen = _with_merges(timeline, at, 1).window(settings).size > size
        if not may_widen and _is_the_same(project, report, _with_merges(timeline, at, size + 1)):
            return at.timestamp()
    return 0


def _is_the_same(project: Project, report: Report, timeline: Timeline) -> bool:
    """Without evidence, learnings or notes, only `rule_staleness` and stalled memory depend on the timeline."""
    result = _rule_staleness(report)
    if not result:
        return True
    later = report.checks[result.name].judge(project.replacing(timeline=timeline))
    project.chain.save()
    return _outcome(later) == _outcome(result)


def _rule_staleness(report: Report) -> Result | None:
    return next((result for result in report.results if result.name == "rule_staleness" and not result.silent), None)


def _outcome(result: Result) -> object:
    return [finding.fingerprint for finding in result.findings], result.warnings


def _with_merges(timeline: Timeline, at: datetime, count: int) -> Timeline:
    return timeline._replace(features=(*timeline.features, *[Feature("", at, None, "inferred")] * count))
