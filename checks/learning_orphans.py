"""Promoted learnings whose rule is gone or has not been loaded since."""

from datetime import datetime

from living_memory.checks import hints
from living_memory.checks.missing_loads import NO_DATABASE, REMEDY, recorded_since, why_inconclusive
from living_memory.checks.tally import Tally
from living_memory.model.agents import Mode
from living_memory.model.evidence import Learning, LearningState
from living_memory.model.report import Check, Finding, Result
from living_memory.model.rules import Rule
from living_memory.model.snapshot import Need, Snapshot
from living_memory.model.text import count
from living_memory.model.unjudged import Why
from living_memory.model.words import Word


class Reason(Word):
    RULE_MISSING = "rule_missing"
    RULE_ARCHIVED = "rule_archived"
    NOT_LOADED = "not_loaded"


def learning_orphans(snapshot: Snapshot) -> Result:
    tally = Tally(CHECK, snapshot)
    evidence = snapshot.evidence
    if evidence.failure:
        return tally.result(error=evidence.failure)

    claimed = set()
    for learning in evidence.learnings.values():
        if learning.state is LearningState.PROMOTED and learning.promoted_at:
            rule = snapshot.target_of(learning)
            claimed.add(rule and rule.subject)
            _judge_learning(tally, learning, learning.promoted_at, rule)
    for rule in snapshot.rules:
        if rule.auto_promoted and rule.subject not in claimed:
            message = f"Rule '{rule.name}' was promoted automatically and has not been loaded since."
            finding = Finding(
                rule.subject, Reason.NOT_LOADED, message, hints.archive_rule(snapshot, rule), rule.path, 1
            )
            _judge_loads(tally, rule, snapshot.added.get(rule.subject), finding)

    tally.notes += evidence.notes
    if (gap := snapshot.timeline.gap) and tally.left_for(Why.SHALLOW_HISTORY, Why.NO_HISTORY):
        tally.notes.append(gap.advice)
    skip = ""
    if tally.unjudged:
        skip = "No promotion could be judged."
        tally.notes += [REMEDY] if tally.left_for(Why.NO_EVIDENCE) and not (tally.findings or tally.passed) else []
    elif not evidence.database_seen and not evidence.learnings:
        why = f"{NO_DATABASE} Share it with `living-memory sync`." if snapshot.uses_aioson else ""
        skip = f"No learnings are on record. {why or 'Add one with `living-memory record promotion`.'}"
    summary = count(len(tally.findings), "orphaned learning") if tally.findings else ""
    return tally.result(summary, skip=skip, idle=not (tally.unjudged or snapshot.uses_aioson))


def _judge_learning(tally: Tally, learning: Learning, promoted: datetime, rule: Rule | None) -> None:
    snapshot = tally.snapshot
    title = f" ({learning.title})" if learning.title else ""
    target = (rule.subject if rule else learning.target).removeprefix("rule:")
    told = f"Learning '{learning.subject.removeprefix('learning:')}'{title} was promoted to '{target}'"
    hint = hints.archive(snapshot, learning.subject, with_aioson=learning.in_database)
    if rule:
        promoted = min(promoted, snapshot.added.get(rule.subject, promoted))
        message = f"{told} on {promoted.date()}, and that rule has not been loaded since."
        _judge_loads(tally, rule, promoted, Finding(learning.subject, Reason.NOT_LOADED, message, hint, rule.path, 1))
    elif not target or learning.target in snapshot.other_targets:
        tally.leave(learning.subject, Why.NOT_A_RULE)
    elif snapshot.archived_rules.intersection(learning.spellings):
        tally.accuse(Finding(learning.subject, Reason.RULE_ARCHIVED, f"{told}, which is archived.", hint))
    else:
        tally.accuse(Finding(learning.subject, Reason.RULE_MISSING, f"{told}, which does not exist.", hint))


def _judge_loads(tally: Tally, rule: Rule, promoted: datetime | None, finding: Finding) -> None:
    snapshot = tally.snapshot
    last = snapshot.evidence.last_load(rule.subject)
    if rule.mode is Mode.ALWAYS:
        tally.leave(finding.subject, Why.ALWAYS_ON)
    elif last and promoted and last.at > promoted:
        tally.passed.append(finding.subject)
    elif reason := why_inconclusive(snapshot, rule, snapshot.window_for(rule)):
        tally.leave(finding.subject, reason)
    elif last and not promoted:
        gap = snapshot.timeline.gap
        tally.leave(
            finding.subject, Why.SHALLOW_HISTORY if gap and gap.kind in ("shallow", "partial") else Why.NO_HISTORY
        )
    else:
        tally.accuse(finding)
        first = min(recorded_since(snapshot, rule.agent).values(), default=None)
        if first and promoted and first > promoted and tally.findings:
            tally.notes.append(f"Loads begin on {first.date()}: earlier ones may have been pruned or not recorded.")


CHECK = Check(
    "learning_orphans",
    learning_orphans,
    needs={Need.EVIDENCE, Need.TIMELINE, Need.RULES, Need.PROMOTIONS},
    purpose="Promoted learnings whose rule is gone or unused",
    about="learning:",
    passes="The rule was loaded after the promotion.",
    opted_out=lambda settings: settings.opted_out,
)
