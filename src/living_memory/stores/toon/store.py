"""toon-memory's store, as the rest of the program sees it."""

import posixpath
from datetime import date
from typing import Any

from living_memory.model.entries import Memory
from living_memory.model.errors import Problem
from living_memory.model.settings import Settings
from living_memory.model.step import Step
from living_memory.repo.files import read_bytes, read_json_object
from living_memory.repo.project import Project
from living_memory.repo.tree import Tree
from living_memory.settings.reader import whole_number
from living_memory.stores import Pass, Store
from living_memory.stores.toon import archival, cipher, entries
from living_memory.stores.toon.files import LIMIT, MemoryFile, as_memory, parse_file, read_file


class ToonStore:
    def __init__(self, project: Project, path: str) -> None:
        self.project, self.path = project, path
        self._parsed: MemoryFile | None = None

    def _data(self) -> MemoryFile:
        self._parsed = read_file(self.project, self.path, self._parsed)
        return self._parsed

    def settings(self) -> dict[str, Any]:
        name = f"{posixpath.dirname(self.path)}/config.json"
        cap = whole_number(read_json_object(self.project.path(name), name), "maxEntries", name, 10**9)
        return {"max_entries": cap} if cap else {}

    def is_encrypted(self) -> bool:
        return cipher.is_encrypted(read_bytes(self.project.path(self.path), self.path, 128, cut=True) or b"")

    def read(self, tree: Tree) -> Memory:
        try:
            self._parsed = parse_file(self.path, tree.read(self.path, LIMIT), self._parsed)
        except cipher.NoKey as problem:
            return Memory(self.path, skipped=str(problem))
        except Problem as problem:
            return Memory(self.path, failure=str(problem))
        return as_memory(self._parsed)

    def archived_names(self, settings: Settings) -> list[str]:
        files = entries.archives_of(self.project, settings, self._data())
        return [name for file in files for name in as_memory(file).names]

    def plan_pass(self, settings: Settings, today: date) -> Pass:
        return self._as_pass(archival.plan_pass(self.project, settings, self._data(), today))

    def _as_pass(self, plan: archival.Plan) -> Pass:
        def apply(wait: float) -> Pass:
            return self._as_pass(archival.apply(self.project, plan, wait))

        return Pass(as_memory(plan.data), plan.archive, plan.moves, apply)

    def plan_archive(self, settings: Settings, name: str, reason: str, today: date) -> Step | None:
        return entries.plan_archive(self.project, settings, self._data(), name, reason, today)

    def plan_restore(self, settings: Settings, name: str, today: date) -> Step | None:
        return entries.plan_restore(self.project, settings, self._data(), name, today)


def open_store(project: Project, path: str) -> Store:
    return ToonStore(project, path)
