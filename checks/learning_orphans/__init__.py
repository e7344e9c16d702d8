"""Promoted learnings whose rule is gone, was never written or has not been loaded since."""

from collections import Counter
from datetime import datetime

from living_memory.checks import hints
from living_memory.checks.learning_orphans.targets import (
    archived_subjects,
    lessons_with_targets,
    promotion_dates,
    read_targets,
)
from living_memory.checks.missing_loads import REMEDY, how_to_share_the_database, recorded_since, why_inconclusive
from living_memory.checks.tally import Check, Tally
from living_memory.finding import Finding, Result, Why
from living_memory.memory.agents import Agent, Mode
from living_memory.memory.rules import Rule
from living_memory.project import Project
from living_memory.text import StrEnum, count
from living_memory.usage.evidence import Learning, LearningState
from living_memory.usage.lessons import Lesson

_UNUSED = "no load since its promotion"


class Reason(StrEnum):
    RULE_MISSING = "rule_missing"
    RULE_ARCHIVED = "rule_archived"
    NOT_LOADED = "not_loaded"
    NEVER_WRITTEN = "never_written"


def learning_orphans(project: Project) -> Result:
    tally = Tally(CHECK, project)
    if project.evidence.failure:
        return tally.result(error=project.evidence.failure)

    targets = _judge_recorded_promotions(tally)
    _judge_auto_promoted_rules(tally, targets)
    _judge_promotions_in_files(tally)
    if project.settings.aioson_is_off and not (tally.findings or tally.passed or tally.unjudged or tally.ignored):
        return tally.left_to_aioson()

    _add_notes(tally)
    return tally.result(_summary(tally), skip=_why_skipped(tally))


def _judge_recorded_promotions(tally: Tally) -> set[str]:
    """Judges the promotions in AIOSON's database, the journal and the ledger. Returns their target rules' subjects."""
    project = tally.project
    targets = set()
    for learning in project.evidence.learnings.values():
        rule = project.once(read_targets).rule_of(learning)
        is_aiosons = (rule.agent is Agent.AIOSON) if rule else ("." not in learning.target)
        if project.settings.aioson_is_off and is_aiosons:
            continue
        if learning.state is LearningState.PROMOTED and learning.promoted_at:
            _judge_learning(tally, learning, learning.promoted_at, rule)
            if rule:
                targets.add(rule.subject)
    return targets


def _judge_learning(tally: Tally, learning: Learning, promoted: datetime, rule: Rule | None) -> None:
    project = tally.project
    target = (rule.subject if rule else learning.target).removeprefix("rule:")
    name = _name(learning.subject.removeprefix("learning:"), learning.title)
    opening = f"{name} was promoted to '{target}'"
    targets = project.once(read_targets)
    state = targets.states.get(learning.target)

    def found(reason: Reason, rest: str, why: str) -> Finding:
        hint = hints.archive(project, learning.subject, why, with_aioson=learning.in_database)
        return Finding(learning.subject, reason, opening + rest, hint)

    if rule:
        promoted = min(promoted, project.once(promotion_dates).get(rule.subject, promoted))
        rest = f" on {promoted.date()}, and that rule has not been loaded since."
        _judge_loads(tally, rule, promoted, found(Reason.NOT_LOADED, rest, _UNUSED)._replace(path=rule.path, line=1))
    elif state == "written":
        tally.passed.append(learning.subject)
    elif learning.target in targets.elsewhere:
        tally.add_unjudged(learning.subject, Why.OTHER_BRANCH)
    elif not target or state == "unknown":
        tally.add_unjudged(learning.subject, Why.NOT_A_RULE)
    elif project.evidence.is_incomplete:
        tally.add_unjudged(learning.subject, Why.UNREADABLE_EVIDENCE)
    elif project.once(archived_subjects).intersection(learning.spellings):
        tally.add_finding(found(Reason.RULE_ARCHIVED, ", which is archived.", "its rule is archived"))
    elif state == "no_history":
        tally.add_unjudged(learning.subject, _lacking_history(project))
    else:
        tally.add_finding(found(Reason.RULE_MISSING, ", which does not exist.", "its rule does not exist"))


def _judge_auto_promoted_rules(tally: Tally, already_judged: set[str]) -> None:
    project = tally.project
    for rule in project.rules:
        if project.settings.aioson_is_off and rule.agent is Agent.AIOSON:
            continue
        if rule.auto_promoted and rule.subject not in already_judged:
            message = f"Rule '{rule.name}' was promoted automatically and has not been loaded since."
            hint = hints.archive_rule(project, rule, _UNUSED)
            finding = Finding(rule.subject, Reason.NOT_LOADED, message, hint, rule.path, 1)
            _judge_loads(tally, rule, project.once(promotion_dates).get(rule.subject), finding)


def _judge_promotions_in_files(tally: Tally) -> None:
    lessons = tally.project.once(lessons_with_targets)
    twins = Counter(lesson.subject for lesson in lessons)
    for lesson in lessons:
        if lesson.is_promoted and lesson.subject not in tally.project.evidence.learnings:
            _judge_lesson(tally, lesson, has_a_twin=twins[lesson.subject] > 1)


def _judge_lesson(tally: Tally, lesson: Lesson, *, has_a_twin: bool) -> None:
    """A learning passes if any target was written. Otherwise it gets no verdict if any target's state is unknown."""
    states = {target.state for target in lesson.targets}
    if "written" in states:
        tally.passed.append(lesson.subject)
    elif "no_history" in states:
        tally.add_unjudged(lesson.subject, _lacking_history(tally.project))
    elif not states or "unknown" in states:
        tally.add_unjudged(lesson.subject, Why.NOT_A_RULE)
    else:
        finding = _orphaned_lesson(tally.project, lesson)
        if has_a_twin:
            finding = finding._replace(key=(lesson.path, lesson.title))
        tally.add_finding(finding)


def _orphaned_lesson(project: Project, lesson: Lesson) -> Finding:
    target = lesson.targets[0]
    path, commit = target.path, target.commit
    message = f"{_name(lesson.name, lesson.title)} at {lesson.path}:{lesson.line} is marked as promoted to {path}"
    if target.state == "never_made":
        reason = Reason.RULE_MISSING
        message += ", which this branch has never had."
        command = f"git log --all -3 -- {hints.file(project, path)}"
    elif not commit:
        reason = Reason.NEVER_WRITTEN
        message += f", which last changed on {target.changed}, before the learning was logged on {lesson.logged}."
        command = f"git log -3 -- {hints.file(project, path)}"
    elif f"rule:{path}" in project.once(archived_subjects):
        reason = Reason.RULE_ARCHIVED
        message += f". {commit.did('archive', 'that file')}"
        command = hints.show(commit)
    else:
        reason = Reason.RULE_MISSING
        message += f". {commit.did('remove', 'that file')}"
        command = hints.show(commit)
    hint = f"# write the learning into a memory file, or correct its entry\n{command}"
    return Finding(lesson.subject, reason, message, hint, lesson.path, lesson.line, reference=path, commit=commit)


def _name(name: str, title: str) -> str:
    return f"Learning '{name}' ({title})" if title else f"Learning '{name}'"


def _judge_loads(tally: Tally, rule: Rule, promoted: datetime | None, finding: Finding) -> None:
    project = tally.project
    names = project.once(read_targets).subjects_of(rule)
    if rule.mode is Mode.ALWAYS:
        tally.add_unjudged(finding.subject, Why.ALWAYS_ON)
    elif rule.is_imported or (promoted and any(project.evidence.loaded_since(x, promoted.date()) for x in names)):
        tally.passed.append(finding.subject)
    elif reason := rule.left_because or _why_no_load_proves_nothing(project, rule, promoted):
        tally.add_unjudged(finding.subject, reason)
    else:
        tally.add_finding(finding)


def _why_no_load_proves_nothing(project: Project, rule: Rule, promoted: datetime | None) -> Why | None:
    """Agents get as long to load a promoted rule as any other: a whole window."""
    window = project.windows.of(rule)
    reason = why_inconclusive(project, rule, window)
    if reason and reason is not Why.RECORDING_TOO_SHORT:
        return reason
    if not promoted or not window.certain:
        return _lacking_history(project)
    if not window.full:
        return Why.TOO_FEW_FEATURES
    day = promoted.date()
    if day >= window.new_from.date():
        return Why.TOO_NEW
    if reason or min(recorded_since(project, rule).values(), default=promoted).date() > day:
        return Why.RECORDING_TOO_SHORT
    if any(project.evidence.may_be_unshared(name, day) for name in project.once(read_targets).subjects_of(rule)):
        return Why.NOT_YET_SHARED
    return None


def _lacking_history(project: Project) -> Why:
    gap = project.timeline.gap
    if gap and gap.kind in ("shallow", "partial"):
        return Why.SHALLOW_HISTORY
    return Why.NO_HISTORY


def _add_notes(tally: Tally) -> None:
    project = tally.project
    tally.warnings += [*project.evidence.notes, *project.lessons.problems]
    if (gap := project.timeline.gap) and tally.has_unjudged(Why.SHALLOW_HISTORY, Why.NO_HISTORY):
        tally.warnings.append(gap.advice)
    if tally.has_unjudged(Why.NO_EVIDENCE):
        remedies = tally.remedies if tally.project.uses_aioson else tally.on_request
        remedies.append(REMEDY)


def _summary(tally: Tally) -> str:
    if tally.findings or tally.passed or tally.ignored:
        return tally.count_findings("orphaned learning")
    return "no learning is marked as promoted"


def _why_skipped(tally: Tally) -> str:
    """What to say if no promotion got a verdict."""
    project = tally.project
    if tally.unjudged:
        return "No promotion could be judged."
    if project.lessons.found:
        return f"None of the {count(len(project.lessons.found), 'learning')} is marked as promoted."
    if project.evidence.database_seen or project.evidence.learnings:
        return ""
    return f"No learnings are on record.{how_to_share_the_database(project)}"


CHECK = Check(
    "learning_orphans",
    learning_orphans,
    purpose="Promoted learnings whose rule is gone, unwritten or unused",
    about="learning:",
    passes="Its target was written, or loaded after the promotion.",
    opted_out=lambda settings: settings.opted_out,
    noun="promotion",
    uses_loads=True,
    advice="Write the learning into a memory file, or correct or archive its record.",
)
