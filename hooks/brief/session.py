"""What one session of an agent has loaded and been told, and when its turn began."""

import os
import time
import zlib
from contextlib import suppress

from living_memory.usage.recorders import Payload

_KEPT = 7 * 86400
"""Seconds."""


class Session:
    """Losing these checksums only means a repeat."""

    def __init__(self, state_dir: str, payload: Payload) -> None:
        """A subagent counts as a separate session, and a session starts afresh after its context is compacted."""
        self._folder = os.path.join(state_dir, "cache", "sessions")
        self._name = ascii((payload.get("session_id"), payload.get("agent_id")))
        self._path = os.path.join(self._folder, self._checksum("")) if payload.get("session_id") else os.devnull
        self._known: set[str] = set()
        if payload.get("hook_event_name") == "SessionStart":
            self._tidy(is_forgotten=payload.get("source") != "resume")
        with suppress(OSError), open(self._path, encoding="latin-1") as file:
            self._known = set(file.read().split())

    def __contains__(self, fact: str) -> bool:
        return self._checksum(fact) in self._known

    def add(self, facts: list[str]) -> None:
        if new := set(map(self._checksum, facts)) - self._known:
            self._known |= new
            with suppress(OSError):
                os.makedirs(self._folder, exist_ok=True)
                with open(self._path, "a", encoding="ascii") as file:
                    file.write("".join(f"{checksum}\n" for checksum in new))

    def begin_turn(self) -> None:
        """A turn that was interrupted has no Stop, and so runs on into the next."""
        if self._path != os.devnull:
            with suppress(OSError):
                os.makedirs(self._folder, exist_ok=True)
                open(f"{self._path}.turn", "x").close()

    def end_turn(self) -> float | None:
        """When it began, by the clock of the disk. None if no prompt has come since the last end."""
        with suppress(OSError):
            began = os.stat(f"{self._path}.turn").st_mtime
            os.remove(f"{self._path}.turn")
            return began
        return None

    def _checksum(self, fact: str) -> str:
        return f"{zlib.crc32(ascii((self._name, fact)).encode()):08x}"

    def _tidy(self, *, is_forgotten: bool) -> None:
        with suppress(OSError):
            for entry in list(os.scandir(self._folder)):
                if (is_forgotten and entry.path == self._path) or entry.stat().st_mtime < time.time() - _KEPT:
                    os.remove(entry.path)
