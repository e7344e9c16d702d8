"""Decides when the ledger needs a new file, and what goes into it."""

import os
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from living_memory.evidence import ledger
from living_memory.evidence.ledger import LEDGER, Ledger
from living_memory.model.agents import Mode
from living_memory.model.evidence import Evidence, Load
from living_memory.model.rules import Rule
from living_memory.model.snapshot import Need, Snapshot
from living_memory.model.timeline import Timeline
from living_memory.repo import disk
from living_memory.repo.project import Project

NEEDS = {Need.EVIDENCE, Need.TIMELINE, Need.RULES, Need.PROMOTIONS}


class Plan(NamedTuple):
    name: str
    content: bytes
    records: int
    replaces: tuple[str, ...] = ()


def lacks_something(snapshot: Snapshot, published: Evidence) -> bool:
    """Whether a clone with only `published` gives other verdicts than this snapshot, or soon would."""
    merged = snapshot.evidence
    if _standings(merged) != _standings(published):
        return True
    # With no distillation on record, only the database's existence makes a missing one a finding.
    nearly_enough = len(snapshot.timeline.declared) + 1 >= snapshot.settings.min_closed
    if merged.database_seen and not published.database_seen and not published.distillations and nearly_enough:
        return True
    promotions = [(rule, snapshot.added.get(rule.subject)) for rule in snapshot.rules]
    promotions += [(r, x.promoted_at) for x in merged.learnings.values() if (r := snapshot.target_of(x))]
    for rule, promoted in promotions:
        known, shared = merged.last_load(rule.subject), published.last_load(rule.subject)
        if promoted and known and known.at > promoted and not (shared and shared.at > promoted):
            return True
    inside = {feature.key for feature in snapshot.window.features}
    past = {feature.key for feature in snapshot.timeline.features} - inside
    return any(_is_behind(snapshot, published, rule, past) for rule in snapshot.rules if rule.mode is not Mode.ALWAYS)


def _standings(evidence: Evidence) -> tuple[object, ...]:
    return (
        evidence.recorded_since,
        {subject: (x.state, x.target, x.promoted_at) for subject, x in evidence.learnings.items()},
        {feature: (x.state, x.phase) for feature, x in evidence.distilled.items()},
    )


def _is_behind(snapshot: Snapshot, published: Evidence, rule: Rule, past: set[str]) -> bool:
    """Its published load is in the older half of the window, and there is a better one to publish."""
    shared = published.last_load(rule.subject)
    loads = snapshot.evidence.loads_of(rule.subject)
    if shared is None:
        return bool(loads)
    middle = _middle(snapshot, rule)
    if middle is None or shared.at >= middle:
        return False
    tags = past | {""} | {load.feature for load in published.loads_of(rule.subject)}
    return any(load.at > shared.at or load.feature not in tags for load in loads)


def _middle(snapshot: Snapshot, rule: Rule) -> datetime | None:
    """Half way by time or by features, whichever is later: a burst of closes moves the window fast."""
    window = snapshot.window_for(rule)
    if not window.features:
        return None
    opens = window.opens or window.features[0].at
    by_time = opens + (max(snapshot.now, opens) - opens) / 2
    if window.opens != snapshot.window.opens:
        return by_time
    return max(by_time, window.features[(len(window.features) - 1) // 2].at)


def plan_sync(snapshot: Snapshot, published: Evidence) -> Plan | None:
    """Everything new. Loads of files that are no shared rule here stay private."""
    rules = {rule.subject for rule in snapshot.rules}
    merged = snapshot.evidence
    loads = _thinned([*published.loads, *(load for load in merged.loads if load.subject in rules)], snapshot.timeline)
    return _plan(ledger.to_records(replace(merged, loads=loads)) - ledger.to_records(published))


def plan_compaction(current: Ledger, timeline: Timeline, adding: Plan | None) -> Plan | None:
    evidence = current.evidence
    if adding:
        evidence |= ledger.to_evidence(ledger.parse(adding.content.decode(), adding.name))
    plan = _plan(ledger.to_records(replace(evidence, loads=_thinned(list(evidence.loads), timeline))))
    if not plan or [plan.name] == current.files:
        return None
    return plan._replace(replaces=tuple(name for name in current.files if name != plan.name))


def _thinned(loads: list[Load], timeline: Timeline) -> tuple[Load, ...]:
    """One load for each rule and feature: the last. No verdict depends on an earlier one."""
    last: dict[tuple[str, str | int], Load] = {}
    for load in sorted(loads, key=lambda load: (load.at, load.via)):
        last[load.subject, load.feature or timeline.period_of(load.at)] = load
    return tuple(last.values())


def _plan(records: set[ledger.Record]) -> Plan | None:
    return Plan(*ledger.serialize(records), len(records)) if records else None


def apply(project: Project, plan: Plan) -> None:
    folder = project.writable(LEDGER)
    disk.write(project.writable(plan.name), plan.content)
    leftovers = [name for name in os.listdir(folder) if name.endswith(disk.TEMPORARY)]
    for name in (*plan.replaces, *leftovers):
        disk.remove(os.path.join(folder, os.path.basename(name)))
