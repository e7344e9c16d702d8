"""Closed features that were never distilled, and stores of learnings that have stopped growing."""

from contextlib import suppress
from datetime import date
from itertools import takewhile
from typing import NamedTuple

from living_memory.checks import hints
from living_memory.checks.distillation_lag.reason import Reason
from living_memory.checks.tally import Tally
from living_memory.finding import Finding, Why
from living_memory.git.run import GitError
from living_memory.memory.agents import DATABASE, FEATURE_TABLE
from living_memory.project import Project
from living_memory.text import count, shell
from living_memory.usage.evidence import Distillation, DistillationState, Evidence
from living_memory.usage.lessons import Lesson, has_grown
from living_memory.usage.timeline import Feature, count_features

_A_HABIT = 5
"""With fewer learnings than this, a team has no habit that could stall."""


class Records(NamedTuple):
    """What the records of learnings and distillations gave."""

    lessons: list[Lesson]
    closed: int
    distilled: int
    by_feature: bool = False
    is_left_to_aioson: bool = False
    summary: str = ""
    skip: str = ""
    """What to say if nothing got a verdict."""

    @property
    def are_kept(self) -> bool:
        return self.by_feature or bool(self.lessons)

    @property
    def show_a_habit(self) -> bool:
        return self.by_feature or len(self.lessons) >= _A_HABIT


def judge_records(tally: Tally) -> Records:
    project = tally.project
    evidence, closed, lessons = project.records(), _features_that_count(tally), _lessons_that_count(project)
    distilled = _distilled(closed, lessons, evidence)
    records = Records(lessons, len(closed), len(distilled))
    if project.settings.aioson_is_off and not lessons and not (closed and evidence.distillations):
        return records._replace(is_left_to_aioson=True)
    if _has_record_by_feature(closed, lessons, evidence):
        summary, skip = _judge_features(tally, closed, distilled, lessons)
        records = records._replace(by_feature=True, summary=summary, skip=skip)
    elif lessons:
        summary = _judge_growth(tally, lessons)
        records = records._replace(summary=summary, skip=summary)
    tally.warnings += _warnings(project, records.are_kept)
    return records


def _features_that_count(tally: Tally) -> list[Feature]:
    """The declared features to judge. MICRO ones, and those closed before `distillation.since`, are left unjudged."""
    settings = tally.project.settings
    closed = []
    for feature in tally.project.timeline.declared:
        if settings.aioson_is_off and feature.source == "table":
            continue
        if feature.micro:
            tally.add_unjudged(f"feature:{feature.slug}", Why.MICRO)
        elif settings.since and feature.at.date() < settings.since:
            tally.add_unjudged(f"feature:{feature.slug}", Why.BEFORE_SINCE)
        else:
            closed.append(feature)
    return closed


def _lessons_that_count(project: Project) -> list[Lesson]:
    is_off = project.settings.aioson_is_off
    return [lesson for lesson in project.lessons.found if not (is_off and _is_aiosons(lesson))]


def _is_aiosons(lesson: Lesson) -> bool:
    return lesson.store.startswith(".aioson")


def _distilled(closed: list[Feature], lessons: list[Lesson], evidence: Evidence) -> set[Feature]:
    """The features that a learning names, or whose distillation succeeded."""
    named = {key for lesson in lessons for key in lesson.features}
    succeeded = {key for key, attempt in evidence.distilled.items() if attempt.state is DistillationState.COMPLETE}
    return {feature for feature in closed if feature.key in named or feature.key in succeeded}


def _has_record_by_feature(closed: list[Feature], lessons: list[Lesson], evidence: Evidence) -> bool:
    """Whether distillations are recorded, or learnings name half of the closed features."""
    if evidence.database_seen or evidence.distillations:
        return True
    # AIOSON writes a file for only some distillations, so there a missing one proves nothing.
    named = {key for lesson in lessons if not _is_aiosons(lesson) for key in lesson.features}
    return bool(closed) and 2 * sum(feature.key in named for feature in closed) >= len(closed)


def _warnings(project: Project, has_record: bool) -> list[str]:
    warnings = [*project.timeline.notes, *project.records().notes, *project.lessons.problems]
    if has_record and (gap := project.timeline.gap) and gap.kind == "shallow":
        warnings.append(gap.advice)
    return warnings


def _judge_features(
    tally: Tally, closed: list[Feature], distilled: set[Feature], lessons: list[Lesson]
) -> tuple[str, str]:
    """Gives the summary, and what to say instead if no feature got a verdict."""
    project = tally.project
    enough = project.settings.min_closed
    if not closed or len(closed) < enough:
        return "", f"{count(len(closed), 'declared feature')} closed, and this check starts at {enough}."
    excused = _excused(project, closed, distilled)
    for feature in closed:
        if feature in distilled:
            tally.passed.append(f"feature:{feature.slug}")
        elif feature in excused:
            tally.add_unjudged(f"feature:{feature.slug}", excused[feature])
        else:
            _judge_undistilled(tally, feature)
    summary = ""
    if tally.findings:
        noun = "auto_distillation event" if project.uses_aioson or not lessons else "distillation"
        summary = f"{count(len(closed), 'feature')} closed, {count(len(distilled), noun)} recorded."
    return summary, "No feature could be judged."


def _excused(project: Project, closed: list[Feature], distilled: set[Feature]) -> dict[Feature, Why]:
    """The features at either end of the timeline of which the records can say nothing."""
    evidence = project.records()
    excused = {}

    def has_no_attempt(feature: Feature) -> bool:
        return feature not in distilled and feature.key not in evidence.distilled

    if not evidence.records_distillations and (evidence.database_seen or evidence.distillations):
        for feature in takewhile(has_no_attempt, reversed(closed)):
            if feature.key in evidence.seen_closed:
                break
            excused[feature] = Why.NOT_YET_SHARED
    if not project.settings.since and not all(map(has_no_attempt, closed)):
        began = min(evidence.recorded_since.values(), default=closed[-1].at).date()
        for feature in takewhile(has_no_attempt, closed):
            if feature.at.date() < began:
                excused[feature] = Why.BEFORE_SINCE
    return excused


def _judge_undistilled(tally: Tally, feature: Feature) -> None:
    project = tally.project
    subject = f"feature:{feature.slug}"
    attempt = project.records().distilled.get(feature.key)
    may_be_lost = not attempt and project.records().is_incomplete
    if may_be_lost or (attempt and attempt.state is DistillationState.UNREADABLE):
        tally.add_unjudged(subject, Why.UNREADABLE_EVIDENCE)
        return
    message = f"Feature '{feature.slug}' closed on {feature.at.date()}"
    if attempt is None:
        reason = Reason.NOT_DISTILLED
        message += " and was never distilled"
    elif attempt.state is DistillationState.FAILED:
        reason = Reason.FAILED
        message += ", and its distillation failed"
        if attempt.phase:
            message += f" in phase '{attempt.phase}'"
        if attempt.message:
            message += f": {attempt.message.rstrip('.')}"
    else:
        reason = Reason.STUCK
        message += f", and its distillation began on {attempt.at.date()} but never ended"
    path = FEATURE_TABLE if feature.line else None
    tally.add_finding(Finding(subject, reason, f"{message}.", _hint(project, feature, attempt), path, feature.line))


def _hint(project: Project, feature: Feature, attempt: Distillation | None) -> str:
    slug = feature.slug
    if slug.startswith("-"):  # It would be taken for an option.
        slug = f"feature:{slug}"
    record = hints.ours(project, f"record distillation {shell(slug)}")
    if attempt is None:
        return f"# write down what the feature taught, then record that it is done\n{record}"
    query = _query(project, feature)
    if attempt.origin == "database":
        return query
    return f"# on the machine that closed it\n# {query}\n# or distill it yourself, then record that\n{record}"


def _query(project: Project, feature: Feature) -> str:
    slug = feature.slug.replace("'", "''")
    sql = f"SELECT start_at, event_type, payload_json FROM evolution_log WHERE feature_slug = '{slug}' COLLATE NOCASE"
    quoted = f'"{sql}"' if shell(feature.slug) == feature.slug else shell(sql)
    return f"sqlite3 -readonly {hints.file(project, DATABASE)} {quoted}"


def _judge_growth(tally: Tally, lessons: list[Lesson]) -> str:
    """Judges only whether learnings are still being added, for lack of a record per feature. Returns the summary."""
    project = tally.project
    window = project.windows.wide
    held = count(len(lessons), "learning")
    newest = max(lessons, key=lambda lesson: (lesson.logged or date.min, lesson.path, lesson.line))
    subject = f"learning:{newest.store}"
    if len(lessons) < _A_HABIT:
        return f"{held} on record, and this check starts at {_A_HABIT}."
    is_growing = _has_grown(project)
    if is_growing is None or not window.opens:
        has_history = window.certain and not project.timeline.gap
        tally.add_unjudged(subject, Why.TOO_FEW_FEATURES if has_history else Why.SHALLOW_HISTORY)
        return f"{held} on record, and no whole window to judge their growth by."
    if is_growing:
        tally.passed.append(subject)
        return f"{held} on record, with new ones since {window.opens.date()}."
    closes = sum(feature.at > window.opens for feature in project.windows.general_timeline.features)
    features = count_features(closes)
    message = f"{newest.store} has gained no learning since {window.opens.date()}, while {features} closed."
    message += f" The newest is '{newest.title or newest.name}', at {newest.path}:{newest.line}."
    hint = f"# write down what those features taught, or ignore {shell(subject)} in the settings"
    hint += f"\n{hints.ours(project, 'timeline')}"
    tally.add_finding(Finding(subject, Reason.STALLED, message, hint, newest.path, newest.line))
    return f"{held} on record, and none is recent."


def _has_grown(project: Project) -> bool | None:
    """Whether a learning was added inside the window. None if that cannot be told."""
    then = commit_before_the_window(project)
    if then is not None:
        with suppress(GitError):  # A partial clone.
            return not then or has_grown(project.tree, project.lessons, then)
    return None


def commit_before_the_window(project: Project) -> str | None:
    """'' if history begins inside the window, and None if there is no whole window."""
    window = project.windows.wide
    if project.git.head and window.full and window.certain and window.opens:
        return project.chain.last_until(window.opens) or ""
    return None
