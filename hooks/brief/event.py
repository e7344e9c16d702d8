"""Which files an agent has loaded, going by one call of its hook. Their text is not read here."""

import os
import re

from living_memory.git.checkout import SETTINGS_FILES, Checkout
from living_memory.git.watch import signature
from living_memory.memory.agents import Agent, Recorder
from living_memory.memory.personal import INDEX, LOCAL_RULES, auto_memory, settings_files
from living_memory.usage.recorders import Payload, fields_of, files_loaded, sender, skill_or_command, working_folder

_STARTS = ("SessionStart", "SubagentStart")
_LOADS = ("PostToolUse", "UserPromptSubmit", "UserPromptExpansion")
"""With `_STARTS`, the events whose answer reaches the model."""
_WITHOUT_MEMORY = ("Explore", "Plan")
"""The subagents that Claude Code starts without CLAUDE.md."""


class Event:
    """One call of an agent's hook. All paths are absolute."""

    def __init__(self, agent: Agent, payload: Payload) -> None:
        self.agent, self.name = agent, str(payload.get("hook_event_name"))
        self.folder = os.path.realpath(working_folder(payload))
        self.is_start = self.name in _STARTS and payload.get("agent_type") not in _WITHOUT_MEMORY
        """Whether the always-on memory has just been loaded, from the project's root down to `folder`."""
        is_main_or_fork = self.name == "SessionStart" or payload.get("agent_type") == "fork"
        self.loads_notes = self.is_start and is_main_or_fork
        """Whether that includes the index of Claude Code's auto-memory, which other subagents do not get."""
        self.is_prompt = self.name == "UserPromptSubmit"
        self.files = [os.path.realpath(file) for file in _files(agent, payload, self.folder) if os.path.isfile(file)]
        """The files whose text the agent received."""
        opens_files = payload.get("tool_name") == "Read" or self.is_prompt
        self.worked_on = self.files if agent is Agent.CLAUDE and opens_files else []
        """The opened files that also make the client load the rules scoped to them."""


def read_event(agent: Agent, payload: Payload) -> Event | None:
    """None if there is nothing to tell, or this client cannot be told. Cursor and Copilot run these hooks too."""
    is_another_client = agent is Agent.CLAUDE and sender(Agent.CLAUDE, payload) is not Recorder.CLAUDE
    if is_another_client or payload.get("hook_event_name") not in (*_STARTS, *_LOADS, "Stop"):
        return None
    event = Event(agent, payload)
    if event.is_start or event.is_prompt or event.files or event.name == "Stop":
        return event
    return None


def _files(agent: Agent, payload: Payload, folder: str) -> list[str]:
    name = payload["hook_event_name"]
    if agent is Agent.CODEX and name == "UserPromptSubmit":
        return _skills_called(str(payload.get("prompt")), folder)
    files = files_loaded(Agent.CLAUDE, payload)
    if files and name == "SubagentStart":
        return files + _own_notes(files[0], str(payload["agent_type"]))
    return files


def _skills_called(prompt: str, folder: str) -> list[str]:
    names = list(dict.fromkeys(re.findall(r"(?<![\w$])\$([a-z][\w-]*)", prompt)))
    return [file for name in names[:20] for file in skill_or_command(Agent.CODEX, name, folder)]


def _own_notes(subagent: str, name: str) -> list[str]:
    if fields_of(subagent).text("memory") != "project":
        return []
    above = subagent.replace(os.sep, "/").rpartition("/agents/")[0]
    return [f"{above}/agent-memory/{name}/MEMORY.md"]


def personal_files(event: Event, checkout: Checkout) -> list[str]:
    """The absolute paths of the developer's own memory files that the event loads."""
    if event.agent is not Agent.CLAUDE:
        return []
    folders = [os.path.dirname(file) for file in event.worked_on]
    if event.is_start:
        folders.insert(0, event.folder)
    files = [os.path.join(above, LOCAL_RULES) for folder in folders for above in _up_to_the_root(folder, checkout)]
    pages = [file for file in event.files if file.endswith(".md")]
    if (event.loads_notes or pages) and (notes := auto_memory(checkout)):
        inside = os.path.join(os.path.realpath(notes), "")
        if event.loads_notes:
            files.append(os.path.join(notes, INDEX))
        files += [os.path.join(notes, page.removeprefix(inside)) for page in pages if page.startswith(inside)]
    return list(filter(os.path.isfile, dict.fromkeys(files)))


def state_of(file: str, checkout: Checkout) -> str:
    """A signature that changes with the file, an index's folder, the settings, git's index, HEAD or our code."""
    watched = [file, __file__, *(os.path.join(checkout.root, name) for name in SETTINGS_FILES)]
    watched += [os.path.join(checkout.git_dir or "", name) for name in ("index", "HEAD", "logs/HEAD")]
    watched += settings_files(checkout)
    if file.endswith(INDEX):
        watched.append(os.path.dirname(file))
    return ascii([signature(path, only_existence=False) for path in watched])


def _up_to_the_root(folder: str, checkout: Checkout) -> list[str]:
    folders = []
    while os.path.join(folder, "").startswith(os.path.join(checkout.root, "")) and folder not in folders:
        folders.append(folder)
        folder = os.path.dirname(folder)
    return folders[::-1]
