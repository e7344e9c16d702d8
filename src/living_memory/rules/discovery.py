"""Tells which memory files are rules, and how each is loaded."""

from collections.abc import Sequence

from living_memory.formats.front_matter import parse_front_matter
from living_memory.model.agents import Agent, Mode, Role
from living_memory.model.dates import parse_day
from living_memory.model.errors import Problem
from living_memory.model.memory_files import MemoryFile, Name
from living_memory.model.rules import Expiry, Rule, Scope
from living_memory.rules.agents import Rules
from living_memory.rules.places import place_of, subject_of

_RULES = (Role.RULE, Role.SKILL)


def read_rules(names: Sequence[Name], files: Sequence[MemoryFile]) -> list[Rule]:
    found = {name.path: file for file in files for name in file.names}
    distinct: dict[tuple[str, str, str], Rule] = {}
    rules = [_read_rule(name, found.get(name.path)) for name in names if name.role in _RULES]
    for rule in sorted(
        rules,
        key=lambda rule: (
            rule.path not in found or rule.subject != found[rule.path].subject,
            rule.path != rule.real_path,
        ),
    ):
        # Each agent reads a rule's front matter in its own way, but a skill is one skill.
        key: tuple[str, str] = (rule.agent, rule.base) if rule.role is Role.RULE else (rule.role, "")
        distinct.setdefault((*key, rule.real_path), rule)
    return sorted(distinct.values(), key=lambda rule: rule.subject)


def _read_rule(name: Name, file: MemoryFile | None) -> Rule:
    path, place = name.path, place_of(name.path)
    agent, kind = (place[0].agent, place[0].rules) if place else (Agent.CUSTOM, Rules())
    rule = Rule(subject_of(path), path, file.path if file else path, agent, name.role, Mode.ON_DEMAND, name.base)
    if not file:
        return rule._replace(problem=f"{path} is a symlink to nothing inside the project. Mend or remove it.")
    if not file.page.is_text:
        return rule._replace(problem=f"{path}:1: it {file.page.problem}")
    try:
        fields = parse_front_matter(file.page.head, path)
    except Problem as problem:
        return rule._replace(problem=str(problem))

    scope = tuple(fields.items(kind.globs_key))
    key, modes = kind.switch
    mode = modes.get(fields.text(key).lower())
    if not mode and {"*", "**", "**/*"}.intersection(scope):
        mode = Mode.ALWAYS
    mode = mode or (Mode.SCOPED if any(not glob.startswith("!") for glob in scope) else kind.without_globs)
    expires = fields.text("expires")
    return rule._replace(
        mode=mode,
        size=file.page.size,
        scope=Scope(scope, fields.line(kind.globs_key)) if mode is Mode.SCOPED else None,
        expiry=Expiry(expires, fields.line("expires"), parse_day(expires)) if expires else None,
        auto_promoted=fields.text("source").lower() == "auto-promoted",
    )
