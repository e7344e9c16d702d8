"""When the absence of loads is evidence, and when it is not."""

from datetime import datetime

from living_memory.model.agents import COMPLETE_RECORDING, Agent, Recorder
from living_memory.model.places import DATABASE
from living_memory.model.rules import Rule
from living_memory.model.snapshot import Snapshot
from living_memory.model.timeline import Window
from living_memory.model.unjudged import Why

REMEDY = (
    "To record loads, run `living-memory init` or `living-memory record load`; "
    "to let CI and teammates see them, commit the result of `living-memory sync`."
)
NO_DATABASE = f"AIOSON's database ({DATABASE}) is git-ignored, so a fresh clone has none."


def recorded_since(snapshot: Snapshot, agent: Agent) -> dict[str, datetime]:
    """When each recorder that sees all of this agent's loads saw its first."""
    complete = COMPLETE_RECORDING.get(agent, ())
    return {via: at for (of, via), at in snapshot.evidence.recorded_since.items() if of == agent and via in complete}


def why_inconclusive(snapshot: Snapshot, rule: Rule, window: Window) -> Why | None:
    """The reason to leave an unloaded rule unjudged, if there is one."""
    if snapshot.evidence.failure:
        return Why.UNREADABLE_EVIDENCE
    if all(agent != rule.agent for agent, _ in snapshot.evidence.recorded_since):
        return None if snapshot.settings.without_evidence == "warn" else Why.NO_EVIDENCE
    since = recorded_since(snapshot, rule.agent)
    # Claude Code reports a skill by its bare name, which does not lead to one in a nested folder.
    if not since or (rule.base and rule.path.startswith(f"{rule.base}.claude/skills/")):
        return Why.RECORDING_INCOMPLETE
    if rule.agent in (Agent.AIOSON, Agent.CUSTOM) and set(since) != {Recorder.CLAUDE}:
        return None
    return Why.RECORDING_TOO_SHORT if window.covers(min(since.values())) else None
