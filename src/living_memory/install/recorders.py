"""The agents' own hooks that `init` adds, so that their loads are recorded."""

import json

from living_memory.formats import json_edit
from living_memory.install.edit import Edit, plan_edit
from living_memory.model.agents import Agent
from living_memory.model.errors import Problem
from living_memory.repo.project import Project

# Each does nothing, quietly, for a teammate who has not installed the tool.
_CLAUDE = {
    "type": "command",
    "command": "command -v living-memory >/dev/null 2>&1 && living-memory record --agent claude || true",
    "timeout": 5,
}
_CURSOR = {
    "command": "command -v living-memory >/dev/null 2>&1 && living-memory record --agent cursor"
    """ || echo '{"continue": true}'"""
}
RECORDERS: dict[Agent, tuple[str, dict[str, object], dict[str, object]]] = {
    Agent.CLAUDE: (
        ".claude/settings.json",
        {},
        {
            "InstructionsLoaded": {"hooks": [_CLAUDE]},
            "PostToolUse": {"matcher": "Read|Skill", "hooks": [_CLAUDE]},
            "UserPromptExpansion": {"hooks": [_CLAUDE]},
        },
    ),
    Agent.CURSOR: (".cursor/hooks.json", {"version": 1}, {"beforeSubmitPrompt": _CURSOR}),
}


def plan_recorder(project: Project, agent: Agent) -> Edit:
    name, required, events = RECORDERS[agent]

    def change(text: str) -> str:
        text = text if text.strip() else json.dumps(required, indent=2) + "\n"
        try:
            hooks = json.loads(text).get("hooks", {})
            missing = [event for event in events if f"record --agent {agent}" not in json.dumps(hooks.get(event))]
        except (ValueError, AttributeError, RecursionError) as error:
            raise Problem("it is not plain JSON with an object of hooks") from error
        for event in missing:
            text = json_edit.append(text, ("hooks", event), events[event])
        return text

    snippet = json.dumps({**required, "hooks": {event: [item] for event, item in events.items()}}, indent=2)
    return plan_edit(project, name, f"the recorder for {agent.capitalize()}", snippet, change)
