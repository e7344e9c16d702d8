"""The agents' own hooks that `init` adds, so that their loads are recorded."""

import json
import re
from collections.abc import Iterator

from living_memory.formats import json_edit
from living_memory.formats.yaml_edit import as_list, value_at
from living_memory.install.edit import Part
from living_memory.install.site import Site
from living_memory.model.memory.agents import Agent
from living_memory.repo.files import parse_json_object
from living_memory.rules.agents import AGENTS

# Each does nothing, quietly, for a teammate who has not installed the tool.
_CLAUDE = {
    "type": "command",
    "command": "command -v living-memory >/dev/null 2>&1 && living-memory record --agent claude || true",
    "timeout": 5,
}
# `skill` and `Agent` are for Copilot CLI, which runs these hooks too.
_TOOLS = "Read|Bash|Skill|skill|Agent"
# On Windows, Cursor pipes the payload into this in PowerShell, so git's own sh runs the rest. PowerShell 5.1 drops
# double quotes from a program's arguments, hence \42.
_CURSOR = (
    "git -c 'alias.living-memory-record=!command -v living-memory >/dev/null && living-memory record --agent cursor"
    r" || printf {\\42continue\\42:true}' living-memory-record"
)
RECORDERS: dict[Agent, tuple[str, dict[str, object], dict[str, object]]] = {
    Agent.CLAUDE: (
        ".claude/settings.json",
        {},
        {
            "InstructionsLoaded": {"hooks": [_CLAUDE]},
            "PostToolUse": {"matcher": _TOOLS, "hooks": [_CLAUDE]},
            "SubagentStart": {"hooks": [_CLAUDE]},
            "UserPromptExpansion": {"hooks": [_CLAUDE]},
            "UserPromptSubmit": {"hooks": [_CLAUDE]},
        },
    ),
    Agent.CURSOR: (".cursor/hooks.json", {"version": 1}, {"beforeSubmitPrompt": {"command": _CURSOR}}),
}
# What 0.1 wrote under a key, and what takes its place.
_OUTDATED = {
    "matcher": ("Read|Skill", _TOOLS),
    "command": (
        "command -v living-memory >/dev/null 2>&1 && living-memory record --agent cursor"
        """ || echo '{"continue": true}'""",
        _CURSOR,
    ),
}
LOCAL = ".claude/settings.local.json"


def shared_part(site: Site, agent: Agent) -> Part:
    return _part(site, agent, site.prefix + RECORDERS[agent][0], f"the recorder for {AGENTS[agent].title}")


def local_part(site: Site) -> Part:
    """Claude Code runs the hooks of settings.json only in a session that starts in that very folder."""
    return _part(site, Agent.CLAUDE, LOCAL, "the recorder for sessions in subfolders")._replace(is_shared=False)


def ignore_part(site: Site, ignored: str) -> Part:
    mark, line = "# living-memory\n", f"/{ignored}\n"

    def add(text: str) -> str:
        return text + ("\n" if text[-1:] not in ("", "\n") else "") + mark + line

    name, purpose = site.in_git_dir("info/exclude"), f"the line that ignores {LOCAL}"
    return Part(name, purpose, line, add, lambda text: text.replace(mark + line, ""), is_shared=False)


def _part(site: Site, agent: Agent, name: str, purpose: str) -> Part:
    _, required, events = RECORDERS[agent]
    empty = json.dumps(required, indent=site.json_indent) + "\n"

    def ours(text: str, event: str) -> Iterator[json_edit.Keys]:
        for at, group in enumerate(as_list(value_at(parse_json_object(text, name), "hooks", event))):
            hooks = as_list(value_at(group, "hooks"))
            places = {("hooks", n): hook for n, hook in enumerate(hooks)} if hooks[1:] else {(): (hooks or [group])[0]}
            for inside, hook in places.items():
                if re.search(rf"living-memory\W+record --agent[ =]{agent}", str(value_at(hook, "command"))):
                    yield ("hooks", event, at, *inside)

    def add(text: str) -> str:
        text = text if text.strip() else empty
        for event, item in events.items():
            for keys in list(ours(text, event))[::-1]:
                for key, (old, new) in _OUTDATED.items():
                    if value_at(json.loads(text), *keys[:3], key) == old:
                        # A matcher that the team's own hooks share is not ours to widen.
                        text = json_edit.remove(text, keys) if keys[3:] else json_edit.put(text, (*keys, key), new)
            if not any(ours(text, event)):
                text = json_edit.append(text, ("hooks", event), item, site.json_indent)
        return text

    def remove(text: str) -> str:
        rest = text
        for event in events:
            while keys := next(ours(rest, event), None):
                rest = json_edit.remove(rest, keys)
        return "" if rest != text and json.loads(rest) == required else rest

    snippet = json.dumps({**required, "hooks": {event: [item] for event, item in events.items()}}, indent=2)
    return Part(name, purpose, snippet, add, remove, is_upgraded=True)
