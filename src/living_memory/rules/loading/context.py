"""What each agent in use reads at the start of every task, and what working on one file adds."""

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress

from living_memory.formats.front_matter import meant_fields
from living_memory.formats.globs import PathIndex
from living_memory.model.agents import Agent, Mode, Role
from living_memory.model.errors import Problem
from living_memory.model.loading import Context, Loaded
from living_memory.model.memory_files import MemoryFile, Name
from living_memory.model.rules import Rule
from living_memory.rules.agents import AGENTS
from living_memory.rules.loading.survey import Survey
from living_memory.rules.scope.matching import aims, matched


def always_on_in(files: Sequence[MemoryFile], agent: Agent) -> list[tuple[Name, MemoryFile]]:
    """From the root down, without those that a neighbour shadows."""
    found = {n.path: (n, file) for file in files for n in file.names if n.role is Role.ALWAYS and agent in n.readers}
    order = AGENTS[agent].first_of

    def is_shadowed(name: Name) -> bool:
        own = posixpath.basename(name.path)
        before = order[: order.index(own)] if own in order else []
        return any(name.base + other in found or f"{name.base}.claude/{other}" in found for other in before)

    return sorted((item for item in found.values() if not is_shadowed(item[0])), key=lambda item: item[0].base)


def contexts(survey: Survey, path: str | None = None) -> list[Context]:
    found = [_context(survey, agent, path) for agent in AGENTS if agent in survey.in_use]
    if not any(Agent.CURSOR in name.readers for name in survey.names if name.role is Role.ALWAYS) or (
        survey.in_use - {Agent.CLAUDE, Agent.GEMINI, Agent.AIOSON}
    ):
        return found
    # AGENTS.md is a sign of no agent in particular.
    return [*found, _context(survey, Agent.CODEX, path)._replace(agent=Agent.SHARED, title="Any reader of AGENTS.md")]


def _context(survey: Survey, agent: Agent, path: str | None) -> Context:
    start: dict[str, Loaded] = {}
    added: dict[str, Loaded] = {}

    def take(into: dict[str, Loaded], file: MemoryFile, shown: str, why: str) -> None:
        if file.path not in start and file.path not in into:
            into[file.path] = Loaded(shown, why, file.page.size)
            for other in survey.files if AGENTS[agent].imports else ():
                if file.path in other.imported_by:
                    take(into, other, other.path, f"imported by {shown}")

    for name, file in always_on_in(survey.files, agent):
        if not name.base:
            take(start, file, name.path, "always on")
        elif path and path.startswith(name.base):
            take(added, file, name.path, f"on for {name.base}")
    rules = [rule for rule in survey.rules if agent in _loaders(rule) and rule.path in survey.by_path]
    for rule in sorted(rules, key=lambda rule: (rule.role is not Role.RULE, bool(rule.base or rule.scope))):
        file, is_there = survey.by_path[rule.path], not (rule.base or rule.scope)
        why = "always on" if is_there else next(_reasons(rule, path), "") if path else ""
        if why and rule.role is Role.RULE and rule.mode in (Mode.ALWAYS, Mode.SCOPED):
            take(start if is_there else added, file, rule.path, why)
        elif why and (size := _listed_size(rule, file)):
            item = Loaded(rule.path, f"its description{'' if is_there else f', as it is {why}'}", size)
            (start if is_there else added).setdefault(file.path, item)
    return Context(agent, AGENTS[agent].title, tuple(start.values()), tuple(added.values()))


def _loaders(rule: Rule) -> frozenset[Agent]:
    """A rule that is linked into two agents' folders is a rule for each."""
    if rule.role is not Role.RULE:
        return rule.readers
    return frozenset([rule.agent, Agent.COPILOT] if rule.agent is Agent.CLAUDE else [rule.agent])


def _reasons(rule: Rule, path: str) -> Iterator[str]:
    if not rule.scope:
        yield from [f"on for {rule.base}"] if path.startswith(rule.base) else []
        return
    index = PathIndex([path])
    with suppress(Problem):
        if any(matched(index, rule, rule.scope.globs)):
            yield from (f"scoped to {glob}" for glob in aims(rule) if any(matched(index, rule, [glob])))


def _listed_size(rule: Rule, file: MemoryFile) -> int:
    """Of a skill, a subagent or a rule on demand, the agent is told the name and the description."""
    fields = meant_fields(file.page.head)
    is_hidden = fields.text("disable-model-invocation").lower() == "true" or rule.mode is Mode.OFF
    if is_hidden or rule.agent is Agent.AIOSON or (rule.role is Role.COMMAND and rule.agent is not Agent.CLAUDE):
        return 0
    text = fields.text("description")
    return len(f"{fields.text('name')}: {text}".encode("utf-8", "surrogateescape")) if text else 0
