"""The hooks that `init` adds to an agent's own settings: the recorders, and those of `brief`."""

import json
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from living_memory.documents import as_list, value_at
from living_memory.git.disk import parse_json_object
from living_memory.install import json_edit
from living_memory.install.edit import Addition
from living_memory.install.json_edit import Keys
from living_memory.install.site import Site
from living_memory.memory.agents import AGENTS, LOCAL_SETTINGS, Agent

OURS = re.compile(r"living-memory\W+(?:record|brief) --agent[ =]")
_RUNS_BRIEF = re.compile(r"living-memory\W+(?:brief --agent|record --agent[ =]claude --brief)")
_RECORDS = re.compile(r"living-memory\W+record --agent[ =]")
_ONLY_BRIEFS = re.compile(r"brief (--agent[ =]claude)")
_ONLY_RECORDS = re.compile(r"record (--agent[ =]claude)(?!.* --brief)")

# Each command does nothing, quietly, for a teammate who has not installed the tool.
_IF_INSTALLED = "command -v living-memory >/dev/null 2>&1 && living-memory {} || true"
_CLAUDE_RECORDER = {"type": "command", "command": _IF_INSTALLED.format("record --agent claude"), "timeout": 5}
_CLAUDE_BRIEF = _CLAUDE_RECORDER | {"command": _IF_INSTALLED.format("brief --agent claude")}
# Codex may run this in PowerShell or cmd.exe, so git's own sh runs the rest.
_CODEX_BRIEF = _CLAUDE_RECORDER | {
    "command": f'git -c "alias.living-memory-brief=!{_IF_INSTALLED.format("brief --agent codex")}" living-memory-brief'
}
# On Windows, Cursor pipes the payload into this in PowerShell, so git's own sh runs the rest. PowerShell 5.1 drops
# double quotes from a program's arguments, hence \42.
_CURSOR_RECORDER = {
    "command": "git -c 'alias.living-memory-record=!command -v living-memory >/dev/null"
    r" && living-memory record --agent cursor || printf {\\42continue\\42:true}' living-memory-record"
}


def _on_claudes_loads(hook: object) -> dict[str, object]:
    """The events that both the recorder and brief use."""
    return {
        # `skill` and `Agent` are for Copilot CLI, which runs these hooks too.
        "PostToolUse": {"matcher": "Read|Bash|Skill|skill|Agent", "hooks": [hook]},
        "SubagentStart": {"hooks": [hook]},
        "UserPromptExpansion": {"hooks": [hook]},
        "UserPromptSubmit": {"hooks": [hook]},
    }


_CLAUDE_EVENTS = {"InstructionsLoaded": {"hooks": [_CLAUDE_RECORDER]}} | _on_claudes_loads(_CLAUDE_RECORDER)
_CLAUDE_ONLY_BRIEF = {"SessionStart": {"hooks": [_CLAUDE_BRIEF]}, "Stop": {"hooks": [_CLAUDE_BRIEF]}}
_CLAUDE_BRIEF_EVENTS = _on_claudes_loads(_CLAUDE_BRIEF) | _CLAUDE_ONLY_BRIEF
"""Without InstructionsLoaded, whose output does not reach the model."""
_CODEX_EVENTS: dict[str, object] = {
    "SessionStart": {"hooks": [_CODEX_BRIEF]},
    "PostToolUse": {"matcher": "Bash", "hooks": [_CODEX_BRIEF]},
    "UserPromptSubmit": {"hooks": [_CODEX_BRIEF]},
    "Stop": {"hooks": [_CODEX_BRIEF]},
}


class Hooks(NamedTuple):
    file: str
    required: dict[str, object]
    """The keys that a new file needs besides the hooks."""
    events: dict[str, object]
    purpose: str = "the recorder"


RECORDERS = {
    Agent.CLAUDE: Hooks(".claude/settings.json", {}, _CLAUDE_EVENTS),
    Agent.CURSOR: Hooks(".cursor/hooks.json", {"version": 1}, {"beforeSubmitPrompt": _CURSOR_RECORDER}),
}
BRIEFS = {
    Agent.CLAUDE: Hooks(".claude/settings.json", {}, _CLAUDE_BRIEF_EVENTS, "brief"),
    Agent.CODEX: Hooks(".codex/hooks.json", {}, _CODEX_EVENTS, "brief"),
}
_CLAUDE_BOTH = Hooks(".claude/settings.json", {}, _CLAUDE_EVENTS | _CLAUDE_ONLY_BRIEF, "the recorder and brief")


def hooks_for(recorded: Collection[Agent], briefed: Collection[Agent]) -> dict[Agent, Hooks]:
    """Where Claude Code gets both, one command an event does the work of the two."""
    hooks = {agent: hooks for agent, hooks in RECORDERS.items() if agent in recorded}
    for agent in briefed:
        hooks[agent] = _CLAUDE_BOTH if agent in hooks else BRIEFS[agent]
    return hooks


def already_recorded(site: Site) -> list[Agent]:
    return [agent for agent, hooks in RECORDERS.items() if _RECORDS.search(site.text(site.prefix + hooks.file))]


def already_briefed(site: Site) -> list[Agent]:
    return [agent for agent, hooks in BRIEFS.items() if _RUNS_BRIEF.search(site.text(site.prefix + hooks.file))]


def agents_to_brief(site: Site, in_use: Collection[Agent]) -> list[Agent]:
    """The agents that show signs of use, or both if neither does. For Codex, AGENTS.md is sign enough."""
    agents = [agent for agent in BRIEFS if agent in in_use] or list(BRIEFS)
    if Agent.CODEX not in agents and site.git.checkout.exists("AGENTS.md"):
        agents.append(Agent.CODEX)
    return agents


def shared_addition(site: Site, agent: Agent, hooks: Hooks) -> Addition:
    return _addition(site, hooks, site.prefix + hooks.file, f"{hooks.purpose} for {AGENTS[agent].title}")


def local_addition(site: Site, hooks: Hooks) -> Addition:
    """Claude Code runs the hooks of settings.json only in a session that starts in that very folder."""
    addition = _addition(site, hooks, LOCAL_SETTINGS, f"{hooks.purpose} for sessions in subfolders")
    return addition._replace(is_shared=False)


def ignore_addition(site: Site, ignored: str) -> Addition:
    line = f"/{ignored}\n"
    entry = f"# living-memory\n{line}"

    def add(text: str) -> str:
        if text and not text.endswith("\n"):
            text += "\n"
        return text + entry

    purpose = f"the line that ignores {LOCAL_SETTINGS}"
    return Addition(
        site.in_git_dir("info/exclude"), purpose, line, add, lambda t: t.replace(entry, ""), is_shared=False
    )


def _addition(site: Site, hooks: Hooks, name: str, purpose: str) -> Addition:
    def add(text: str) -> str:
        if not text.strip():
            text = json.dumps(hooks.required, indent=site.json_indent) + "\n"
        had_recorder = _RECORDS.search(text)
        present = {keys[1] for keys in _our_hooks(text, name)}
        if hooks in RECORDERS.values() and not present.isdisjoint(hooks.events):
            return text
        for event, item in hooks.events.items():
            if event not in present:
                text = json_edit.append(text, ("hooks", event), item, site.json_indent)
        if hooks in (_CLAUDE_BOTH, BRIEFS[Agent.CLAUDE]):
            text = _with_both_jobs(text, name, _ONLY_RECORDS)
        if hooks is _CLAUDE_BOTH and not had_recorder:
            text = _with_both_jobs(text, name, _ONLY_BRIEFS)
        return text

    def remove(text: str) -> str:
        rest = text
        while keys := next(_our_hooks(rest, name), None):
            rest = json_edit.remove(rest, keys)
        if rest != text and json.loads(rest) == hooks.required:
            return ""
        return rest

    return Addition(name, purpose, add(""), add, remove, extends_ours=True)


def _our_hooks(text: str, name: str) -> Iterator[Keys]:
    """The keys that lead to each of our hooks, or to its group if that holds no other hook."""
    events = parse_json_object(text, name).get("hooks")
    if not isinstance(events, dict):
        return
    for event, groups in events.items():
        for at, group in enumerate(as_list(groups)):
            hooks = as_list(value_at(group, "hooks")) or [group]  # Cursor has no groups.
            for number, hook in enumerate(hooks):
                if OURS.search(str(value_at(hook, "command"))):
                    yield ("hooks", event, at) if len(hooks) == 1 else ("hooks", event, at, "hooks", number)


def _with_both_jobs(text: str, name: str, one_job: re.Pattern[str]) -> str:
    """Makes each command that matches `one_job` record and brief, on the events that serve both."""
    settings = json.loads(text)
    for keys in _our_hooks(text, name):
        event, is_group = keys[1], len(keys) == 3
        if event not in _CLAUDE_EVENTS or event not in _CLAUDE_BRIEF_EVENTS:
            continue
        to_command = (*keys, "hooks", 0, "command") if is_group else (*keys, "command")
        command = value_at(settings, *to_command)
        if isinstance(command, str) and one_job.search(command):
            text = json_edit.put(text, to_command, one_job.sub(r"record \1 --brief", command))
    return text
