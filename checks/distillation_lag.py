"""Closed features whose learnings were never distilled."""

from living_memory.checks import hints
from living_memory.checks.missing_loads import NO_DATABASE
from living_memory.checks.tally import Tally
from living_memory.model.evidence import Distillation, DistillationState
from living_memory.model.places import DATABASE, FEATURE_TABLE
from living_memory.model.report import Check, Finding, Result
from living_memory.model.snapshot import Need, Snapshot
from living_memory.model.text import count, shell
from living_memory.model.timeline import Feature
from living_memory.model.unjudged import Why
from living_memory.model.words import Word


class Reason(Word):
    NOT_DISTILLED = "not_distilled"
    FAILED = "failed"
    STUCK = "stuck"


def distillation_lag(snapshot: Snapshot) -> Result:
    tally = Tally(CHECK, snapshot)
    timeline, evidence, settings = snapshot.timeline, snapshot.evidence, snapshot.settings
    if error := timeline.failure or evidence.failure:
        return tally.result(error=error, closed=0, distilled=0)

    closed = []
    for feature in timeline.declared:
        if feature.micro:
            tally.leave(f"feature:{feature.slug}", Why.MICRO)
        elif settings.since and feature.at.date() < settings.since:
            tally.leave(f"feature:{feature.slug}", Why.BEFORE_SINCE)
        else:
            closed.append(feature)
    attempts = {feature: evidence.distilled.get(feature.key) for feature in closed}
    distilled = sum(bool(attempt and attempt.state is DistillationState.COMPLETE) for attempt in attempts.values())
    tally.notes += [*timeline.notes, *evidence.notes]
    if timeline.gap and timeline.gap.kind == "shallow" and (evidence.database_seen or evidence.distillations):
        tally.notes.append(timeline.gap.advice)

    skip, idle = "No feature could be judged.", False
    if not evidence.database_seen and not evidence.distillations:
        why = f"{NO_DATABASE} Share it with `living-memory sync`." if snapshot.uses_aioson else ""
        skip = f"No distillation is on record. {why or 'Add one with `living-memory record distillation`.'}"
        idle = not snapshot.uses_aioson
    elif len(closed) < settings.min_closed or not closed:
        skip = f"{count(len(closed), 'declared feature')} closed, and this check starts at {settings.min_closed}."
    else:
        for feature, attempt in attempts.items():
            _judge(tally, feature, attempt)
    summary = f"{count(len(closed), 'feature')} closed, {count(distilled, 'auto_distillation event')} recorded."
    return tally.result(
        sentence=summary if tally.findings else "", skip=skip, idle=idle, closed=len(closed), distilled=distilled
    )


def _judge(tally: Tally, feature: Feature, attempt: Distillation | None) -> None:
    subject, told = f"feature:{feature.slug}", f"Feature '{feature.slug}' closed on {feature.at.date()}"
    slug = shell(subject if feature.slug.startswith("-") else feature.slug)
    record = hints.ours(tally.snapshot, f"record distillation {slug}")
    if attempt is None:
        reason, message = Reason.NOT_DISTILLED, f"{told} and was never distilled."
        hint = f"# write down what the feature taught, then record that it is done\n{record}"
    elif attempt.state is DistillationState.COMPLETE:
        tally.passed.append(subject)
        return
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
    needs={Need.EVIDENCE, Need.TIMELINE},
    purpose="Closed features that were never distilled",
    about="feature:",
    passes="A successful distillation is on record.",
    opted_out=lambda settings: settings.opted_out,
)
