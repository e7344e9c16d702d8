"""The evidence in the local journal, which `record` writes."""

import os
from contextlib import suppress

from living_memory.evidence import journal_files
from living_memory.evidence.journal_files import Kind
from living_memory.model.agents import Agent
from living_memory.model.dates import parse_time
from living_memory.model.evidence import (
    Distillation,
    DistillationState,
    Evidence,
    LearningEvent,
    LearningState,
    Load,
    Recording,
)
from living_memory.model.text import some
from living_memory.repo.project import Project
from living_memory.rules.places import place_of, subject_of


def read_journal(project: Project) -> Evidence:
    folder = project.state_dir and os.path.join(project.state_dir, "journal")
    if not folder or not os.path.isdir(folder):
        return Evidence()
    try:
        files = _read_files(folder)
    except OSError as error:
        return Evidence(failure=f"{error.filename} cannot be read: {error.strerror}. Check its permissions.")

    loads, recordings, learnings, distillations = [], [], [], []
    torn: list[str] = []
    newer: list[str] = []
    for name, lines in files.items():
        for number, raw in enumerate(lines, 1):
            if not raw.strip():
                continue
            try:
                line = journal_files.parse(raw)
                at = parse_time(line["at"])
                state = LearningState(line.get("state", LearningState.PROMOTED))
                if not at:
                    raise ValueError
            except ValueError as error:
                (newer if isinstance(error, journal_files.Newer) else torn).append(f"{name}:{number}")
                continue
            if line["kind"] == Kind.LOAD and line["path"].startswith(project.prefix):
                path = line["path"][len(project.prefix) :]
                place = place_of(path)
                loads.append(Load(subject_of(path), at, line["feature"].casefold(), line["via"], "journal"))
                if place or "/.aioson/" not in path:  # Not the rules of a project nested in this one.
                    recordings.append(Recording(place[0].agent if place else Agent.CUSTOM, line["via"], at))
            elif line["kind"] == Kind.LEARNING and line["project"] == project.prefix:
                learnings.append(LearningEvent(line["subject"], at, state, line["target"], "journal"))
            elif line["kind"] == Kind.DISTILLATION and line["project"] == project.prefix:
                distillations.append(
                    Distillation(line["feature"].casefold(), at, DistillationState.COMPLETE, "", "journal")
                )

    notes = []
    if torn:
        notes.append(f"The journal in {folder} has torn lines, left out: {some(torn)}. Delete those lines.")
    if newer:
        notes.append(f"The journal has lines of a newer version, left out: {some(newer)}. Upgrade living-memory.")
    return Evidence(tuple(loads), tuple(recordings), tuple(learnings), tuple(distillations), notes=tuple(notes))


def _read_files(folder: str) -> dict[str, list[bytes]]:
    """Lines only move from the live file to newer sealed ones, so reading in that order misses none."""
    files = {}
    with suppress(FileNotFoundError):
        files[journal_files.LIVE] = journal_files.read_lines(folder, journal_files.LIVE)
    while unread := [name for name in journal_files.sealed(folder) if name not in files]:
        for name in unread:
            files[name] = []
            with suppress(FileNotFoundError):
                files[name] = journal_files.read_lines(folder, name)
    return files
