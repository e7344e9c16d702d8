"""The payloads of Claude Code's hooks."""

import os

from living_memory.evidence.recorders import Payload, mapping
from living_memory.model.agents import Recorder


def sender(payload: Payload) -> Recorder:
    """Cursor runs Claude Code's hooks too, and its loads must not pass for a complete recording."""
    return Recorder.CURSOR if "cursor_version" in payload else Recorder.CLAUDE


def reply(payload: Payload) -> str:
    return ""


def files_loaded(payload: Payload) -> list[str]:
    event, tool, given = (payload.get("hook_event_name"), payload.get("tool_name"), mapping(payload.get("tool_input")))
    here = str(payload.get("cwd") or os.getcwd())
    file = payload.get("file_path") if event == "InstructionsLoaded" else tool == "Read" and given.get("file_path")
    if isinstance(file, str):
        return [os.path.join(here, file)]
    skill = payload.get("command_name") if event == "UserPromptExpansion" else tool == "Skill" and given.get("skill")
    if not isinstance(skill, str):
        return []
    # A nested skill whose name clashes is called `apps/web:deploy`.
    folder, _, name = skill.lstrip("/").rpartition(":")
    while not os.path.isfile(found := os.path.join(here, folder, ".claude/skills", name, "SKILL.md")):
        if os.path.exists(os.path.join(here, ".git")) or os.path.dirname(here) == here:
            return []
        here = os.path.dirname(here)
    return [found]
