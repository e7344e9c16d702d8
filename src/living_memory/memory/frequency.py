"""How often agents read each memory file."""

from collections.abc import Sequence
from enum import IntEnum

from living_memory.memory.agents import Mode, Role
from living_memory.memory.files import MemoryFile, Name
from living_memory.memory.rules import Rule


class Frequency(IntEnum):
    ALWAYS = 0
    SCOPED = 1
    ON_DEMAND = 2


def frequencies(files: Sequence[MemoryFile], rules: Sequence[Rule]) -> dict[str, Frequency]:
    """The frequency under every path that leads to a file. An imported file is read as often as its importer."""
    modes = {rule.path: rule.mode for rule in rules}
    found = {
        file.path: min((_frequency_of(name, modes) for name in file.names), default=Frequency.ON_DEMAND)
        for file in files
    }
    imported = [file for file in files if file.imported_by]
    for _ in imported:  # Each round follows one more import.
        passed_on = {file.path: min(found.get(by, found[file.path]) for by in file.imported_by) for file in imported}
        if not (risen := {path: often for path, often in passed_on.items() if often < found[path]}):
            break
        found |= risen
    return {name.path: found[file.path] for file in files for name in file.names} | found


def _frequency_of(name: Name, modes: dict[str, Mode]) -> Frequency:
    mode = modes.get(name.path)
    if mode is Mode.ALWAYS or name.role in (Role.ALWAYS, Role.SETTINGS):
        return Frequency.SCOPED if name.base else Frequency.ALWAYS
    if mode is Mode.SCOPED:
        return Frequency.SCOPED
    return Frequency.ON_DEMAND
