"""Front matter that does not do what it was written for."""

import re
from collections.abc import Iterator

from living_memory.formats.front_matter import Fields, meant_fields
from living_memory.model.agents import Agent, Mode, Role
from living_memory.model.loading import Fault, Trouble
from living_memory.model.memory_files import MemoryFile
from living_memory.model.rules import Rule
from living_memory.rules.agents import AGENTS
from living_memory.rules.discovery import EVERYTHING
from living_memory.rules.inbound import ways_to
from living_memory.rules.loading.survey import Survey

_SCOPING_KEYS = ("paths", "globs", "applyto", "path", "glob", "applies_to", "appliesto", "apply_to", "filematchpattern")
_OWN_KEYS = {Agent.CLAUDE: "paths", Agent.CLINE: "paths", Agent.COPILOT: "applyTo"}
# What each agent wants of a skill. Claude Code wants nothing.
_SKILL_KEYS = {
    Agent.GEMINI: ("name", "description"),
    Agent.ROO: ("name", "description"),
    Agent.CODEX: ("description",),
    Agent.COPILOT: (),
    Agent.OPENCODE: (),
}
_ROO_DESCRIPTION = 1024


def scopes_ignored(survey: Survey) -> Iterator[Fault]:
    for rule in survey.rules:
        if rule.role is not Role.RULE or rule.agent not in _OWN_KEYS or rule.problem or rule.is_imported:
            continue
        file = survey.by_path[rule.path]
        fields = meant_fields(file.page.head)
        key = next((key for key in _SCOPING_KEYS if fields.items(key)), "")
        globs = fields.items(key)
        is_meant = all(" " not in glob for glob in globs) and any(re.search(r"[*/.]", glob) for glob in globs)
        is_meant = is_meant and not EVERYTHING.intersection(globs) and fields.text("alwaysapply").lower() != "true"
        is_unscoped = rule.mode is Mode.ALWAYS or (rule.agent is Agent.COPILOT and "applyto" not in fields)
        if is_meant and is_unscoped and not set(file.page.claude_globs) & EVERYTHING:
            yield _scope_ignored(rule, file, fields, key)


def _scope_ignored(rule: Rule, file: MemoryFile, fields: Fields, key: str) -> Fault:
    from living_memory.rules.loading.scope_repair import with_working_scope
    from living_memory.rules.scope.edits import head_rewritten

    head, own = file.page.head, _OWN_KEYS[rule.agent]
    typed = head.split("\n")[fields.line(key) - 1].partition(":")[0].strip(" \t\"'")
    line, who = fields.line(key), AGENTS[rule.agent].title
    if not head.startswith("---"):
        line, cause = 1, "front matter counts only from the first line"
    elif not re.search(r"\n---+\s*$", head):
        line, cause = 1, "its front matter is never closed"
    elif typed != own:
        cause = f"{who} reads the key {own}, not {typed}"
    else:
        cause = (
            f"{who} reads paths only as a list" if rule.agent is Agent.CLINE else "its front matter is not valid YAML"
        )
    # Another agent reads the same file through a symlink, and may need the key as it is.
    mended = with_working_scope(rule.agent, head, key, own, keep=typed != own and len(file.names) > 1)
    effect = "is not applied by path" if rule.agent is Agent.COPILOT else "loads on every task"
    told = f"is meant for {', '.join(fields.items(key)[:3])} and {effect}: {cause}."
    advice = f"start the file with valid front matter that lists quoted globs under {own}:"
    repair = head_rewritten(file, mended) if mended else ()
    return Fault(rule.subject, file.path, line, Trouble.SCOPE_IGNORED, told, advice, repair)


def incomplete(survey: Survey) -> Iterator[Fault]:
    found = []
    for rule in survey.rules:
        file = survey.by_path.get(rule.path)
        if file and file.page.size and not rule.problem and rule.role in (Role.SKILL, Role.SUBAGENT):
            told = _of_a_skill(survey, rule, file) if rule.role is Role.SKILL else _of_a_subagent(rule, file)
            found += [(rule, file, told)] if told else []
    # Text that subagents share has no front matter either, and is named by those that use it.
    plain = [rule.path for rule, file, _ in found if rule.role is Role.SUBAGENT and not file.page.head]
    shared = ways_to(survey.tree, survey.files, plain, mentions=True) if plain else {}
    for rule, file, told in found:
        if rule.path not in shared:
            advice = "start the file with valid front matter that has name: and description:"
            yield Fault(rule.subject, file.path, 1, Trouble.INCOMPLETE, told, advice)


def _lack(head: str, present: list[str], wanted: tuple[str, ...]) -> str:
    if not head:
        return "it has no front matter"
    if not head.startswith("---"):
        return "its front matter does not start on the first line"
    missing = [key for key in wanted if key not in present]
    return f"its front matter has no {' and no '.join(missing)}" if missing else ""


def _of_a_skill(survey: Survey, rule: Rule, file: MemoryFile) -> str:
    fields = meant_fields(file.page.head)
    present = [key for key in ("name", "description") if fields.text(key)]
    readers = [agent for agent in _SKILL_KEYS if agent in rule.readers & survey.in_use]
    if not readers and rule.agent is Agent.SHARED and (lack := _lack(file.page.head, present, ())):
        return f"is not listed by the agents that read that folder: {lack}."
    for agent in readers:
        lack = _lack(file.page.head, present, _SKILL_KEYS[agent])
        if agent is Agent.ROO and not lack and fields.text("name") != rule.path.split("/")[-2]:
            lack = "its name is not that of its folder"
        if agent is Agent.ROO and not lack and len(fields.text("description")) > _ROO_DESCRIPTION:
            lack = f"its description is over {_ROO_DESCRIPTION:,} characters"
        if lack:
            return f"is not listed by {AGENTS[agent].title}: {lack}."
    return ""


def _of_a_subagent(rule: Rule, file: MemoryFile) -> str:
    page, name = file.page, rule.path.rpartition(".claude/agents/")[2]
    if rule.agent is not Agent.CLAUDE or (not page.head and ("/" in name or name[0] == "_" or name[:-3].isupper())):
        return ""
    lack = _lack(page.head, list(page.claude_keys), ("name", "description"))
    if page.head.startswith("---") and not page.claude_keys:
        lack = "its front matter is not valid YAML"
    return lack and f"is not offered as a subagent by Claude Code: {lack}."
