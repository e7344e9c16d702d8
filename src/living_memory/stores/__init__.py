"""Memory stores. A store is one class that fits `Store`, and a line of `STORES`."""

from collections.abc import Callable, Sequence
from datetime import date
from importlib import import_module
from typing import Any, NamedTuple, Protocol

from living_memory.model.entries import Entry, Memory
from living_memory.model.settings import Settings
from living_memory.model.step import Step
from living_memory.repo.project import Project
from living_memory.repo.tree import Tree

# The file that shows a store, and the module whose `open_store(project, path)` opens it.
STORES = {
    ".toon-memory/memory/data.toon": "toon.store",
    ".opencode/memory/data.toon": "toon.store",
}
PATIENT = 20.0
"""Seconds that a command waits for a lock: long enough for an abandoned one to go stale."""


class Pass(NamedTuple):
    """The entries that are due, and where they go."""

    memory: Memory
    archive: str
    moves: Sequence[tuple[Entry, str]]
    apply: Callable[[float], "Pass"]
    """Waits so many seconds for locks. Gives what was really moved: the store may have changed meanwhile."""


class Store(Protocol):
    path: str

    def settings(self) -> dict[str, Any]: ...
    def is_encrypted(self) -> bool: ...
    def read(self, tree: Tree) -> Memory: ...
    def archived_names(self, settings: Settings) -> list[str]: ...
    def plan_pass(self, settings: Settings, today: date) -> Pass: ...
    def plan_archive(self, settings: Settings, name: str, reason: str, today: date) -> Step | None: ...
    def plan_restore(self, settings: Settings, name: str, today: date) -> Step | None: ...


def find_store(project: Project) -> Store | None:
    for path, module in STORES.items():
        if project.exists(path):
            store: Store = import_module(f"living_memory.stores.{module}").open_store(project, path)
            return store
    return None
