"""Closed features whose learnings were never distilled."""

from datetime import date

from living_memory.checks import hints
from living_memory.checks.missing_loads import NO_DATABASE
from living_memory.checks.tally import Tally
from living_memory.model.memory.places import DATABASE, FEATURE_TABLE
from living_memory.model.report import Check, Finding, Result
from living_memory.model.snapshot import Need, Snapshot
from living_memory.model.text import count, shell
from living_memory.model.unjudged import Why
from living_memory.model.use.evidence import Distillation, DistillationState
from living_memory.model.use.lessons import Lesson
from living_memory.model.use.timeline import Feature
from living_memory.model.words import Word

_A_HABIT = 5
"""Learnings."""


class Reason(Word):
    NOT_DISTILLED = "not_distilled"
    FAILED = "failed"
    STUCK = "stuck"
    STALLED = "stalled"


def distillation_lag(snapshot: Snapshot) -> Result:
    tally = Tally(CHECK, snapshot)
    timeline, evidence, settings = snapshot.timeline, snapshot.evidence, snapshot.settings
    if error := timeline.failure or evidence.failure:
        return tally.result(error=error, closed=0, distilled=0)

    closed = []
    is_off = settings.aioson_is_off
    for feature in (feature for feature in timeline.declared if not (is_off and feature.source == "table")):
        if feature.micro:
            tally.leave(f"feature:{feature.slug}", Why.MICRO)
        elif settings.since and feature.at.date() < settings.since:
            tally.leave(f"feature:{feature.slug}", Why.BEFORE_SINCE)
        else:
            closed.append(feature)
    lessons = [lesson for lesson in snapshot.lessons.found if not (is_off and lesson.store.startswith(".aioson"))]
    if is_off and not lessons and not (closed and evidence.distillations):
        return tally.left_to_aioson()
    named = {key for lesson in lessons for key in lesson.features}
    attempts = {feature: evidence.distilled.get(feature.key) for feature in closed if feature.key not in named}
    done = {feature for feature in closed if feature.key in named}
    done |= {feature for feature, tried in attempts.items() if tried and tried.state is DistillationState.COMPLETE}
    # AIOSON writes a file for only some distillations, so there a missing one proves nothing.
    by_hand = {key for lesson in lessons if not lesson.store.startswith(".aioson") for key in lesson.features}
    is_a_habit = bool(closed) and 2 * sum(feature.key in by_hand for feature in closed) >= len(closed)
    by_feature = evidence.database_seen or bool(evidence.distillations) or is_a_habit

    tally.warnings += [*timeline.notes, *evidence.notes, *snapshot.lessons.problems]
    if timeline.gap and timeline.gap.kind == "shallow" and (by_feature or lessons):
        tally.warnings.append(timeline.gap.advice)
    skip, idle, summary = "No feature could be judged.", False, ""
    if by_feature and closed and len(closed) >= settings.min_closed:
        for feature in closed:
            if feature in done:
                tally.passed.append(f"feature:{feature.slug}")
            else:
                _judge(tally, feature, attempts[feature])
        noun = "auto_distillation event" if snapshot.uses_aioson or not lessons else "distillation"
        summary = f"{count(len(closed), 'feature')} closed, {count(len(done), noun)} recorded." * bool(tally.findings)
    elif by_feature:
        skip = f"{count(len(closed), 'declared feature')} closed, and this check starts at {settings.min_closed}."
    elif lessons:
        summary = skip = _judge_growth(tally, lessons)
    else:
        why = f" {NO_DATABASE} Share it with `living-memory sync`." if snapshot.uses_aioson else ""
        skip, idle = f"No learnings or distillations are on record.{why}", not snapshot.uses_aioson
    return tally.result(sentence=summary, skip=skip, idle=idle, closed=len(closed), distilled=len(done))


def _judge_growth(tally: Tally, lessons: list[Lesson]) -> str:
    """Without a record by feature, only the habit can be judged. Gives the summary."""
    snapshot, window, held = tally.snapshot, tally.snapshot.wide_window, count(len(lessons), "learning")
    newest = max(lessons, key=lambda lesson: (lesson.logged or date.min, lesson.path, lesson.line))
    subject = f"learning:{newest.store}"
    if len(lessons) < _A_HABIT:
        return f"{held} on record, and this check starts at {_A_HABIT}."
    if snapshot.lessons.has_grown is None or not window.opens:
        tally.leave(
            subject, Why.TOO_FEW_FEATURES if window.certain and not snapshot.timeline.gap else Why.SHALLOW_HISTORY
        )
        return f"{held} on record, and no whole window to judge their growth by."
    if snapshot.lessons.has_grown:
        tally.passed.append(subject)
        return f"{held} on record, with new ones since {window.opens.date()}."
    closes = sum(feature.at > window.opens for feature in snapshot.bridged.features)
    features = "over 1000 features" if closes > 1000 else count(closes, "feature")
    message = f"{newest.store} has gained no learning since {window.opens.date()}, while {features} closed."
    message += f" The newest is '{newest.title or newest.name}', at {newest.path}:{newest.line}."
    hint = f"# write down what those features taught, or ignore {shell(subject)} in the settings"
    hint += f"\n{hints.ours(snapshot, 'timeline')}"
    tally.accuse(Finding(subject, Reason.STALLED, message, hint, newest.path, newest.line))
    return f"{held} on record, and none is recent."


def _judge(tally: Tally, feature: Feature, attempt: Distillation | None) -> None:
    subject, told = f"feature:{feature.slug}", f"Feature '{feature.slug}' closed on {feature.at.date()}"
    slug = shell(subject if feature.slug.startswith("-") else feature.slug)
    record = hints.ours(tally.snapshot, f"record distillation {slug}")
    if attempt is None and tally.snapshot.evidence.is_incomplete:
        tally.leave(subject, Why.UNREADABLE_EVIDENCE)
        return
    if attempt is None:
        reason, message = Reason.NOT_DISTILLED, f"{told} and was never distilled."
        hint = f"# write down what the feature taught, then record that it is done\n{record}"
    elif attempt.state is DistillationState.UNREADABLE:
        tally.leave(subject, Why.UNREADABLE_EVIDENCE)
        return
    else:
        if attempt.state is DistillationState.FAILED:
            phase = f" in phase '{attempt.phase}'" if attempt.phase else ""
            cause = f": {attempt.message.rstrip('.')}" if attempt.message else ""
            reason, message = Reason.FAILED, f"{told}, and its distillation failed{phase}{cause}."
        else:
            reason, message = (
                Reason.STUCK,
                f"{told}, and its distillation began on {attempt.at.date()} but never ended.",
            )
        hint = _query(tally.snapshot, feature)
        if attempt.origin != "database":
            hint = f"# on the machine that closed it\n# {hint}\n# or distill it yourself, then record that\n{record}"
    path = FEATURE_TABLE if feature.line else None
    tally.accuse(Finding(subject, reason, message, hint, path, feature.line))


def _query(snapshot: Snapshot, feature: Feature) -> str:
    slug = feature.slug.replace("'", "''")
    sql = f"SELECT start_at, event_type, payload_json FROM evolution_log WHERE feature_slug = '{slug}' COLLATE NOCASE"
    quoted = f'"{sql}"' if shell(feature.slug) == feature.slug else shell(sql)
    return f"sqlite3 -readonly {hints.file(snapshot, DATABASE)} {quoted}"


CHECK = Check(
    "distillation_lag",
    distillation_lag,
    needs={Need.EVIDENCE, Need.TIMELINE, Need.LESSONS},
    purpose="Closed features that were never distilled",
    about="feature:",
    passes="A successful distillation, or a learning that names it, is on record.",
    opted_out=lambda settings: settings.opted_out,
    noun="feature",
    advice="Write down what the feature taught, then run `living-memory record distillation SLUG`.",
)
