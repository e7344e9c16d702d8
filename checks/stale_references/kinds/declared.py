"""What the project's manifests declare today, and what they did at each commit. Paths are from the repository's top."""

import re
from collections.abc import Callable

from living_memory.checks.stale_references.kinds.pins import ENDINGS, MANAGER, Pin, manifest_at, pins_in
from living_memory.checks.stale_references.scan import Scan
from living_memory.git.ancestry import Lifetime
from living_memory.git.disk import MIB, decode
from living_memory.git.entries import blob_of, mode_of
from living_memory.memory.places import is_foreign

_SPECIMENS = re.compile(r"(?i)(?:^|/)(?:examples?|samples?|demos?|templates?|starters?|skills|\.?archived?)/")


def is_a_manifest(path: str) -> bool:
    return f"/{path}".endswith(ENDINGS)


class Declared:
    def __init__(self, scan: Scan) -> None:
        self._scan, entries = scan, scan.tree.entries
        named = entries.containing(*(f"{ending.lstrip('/')}\0" for ending in ENDINGS))
        own = (path for path in named if is_a_manifest(path) and not (is_foreign(path) or _SPECIMENS.search(path)))
        self.paths = [path for path in own if mode_of(entries.unwatched[path]).startswith("100")]
        self._by_key: dict[str, dict[str, list[Pin]] | None] = {}
        self._today: dict[str, dict[str, list[Pin]]] = {}

    def today(self, name: str) -> dict[str, list[Pin]]:
        """By manifest, the pins of that name."""
        if name not in self._today:
            self._today[name] = {}
            for path in self.paths:
                pins = self._pins(path, self._blob_today(path, name))
                if pins is None:  # Any edit may make it readable.
                    self._scan.tree.watch.content(path)
                elif name in pins:
                    self._today[name][path] = pins[name]
        return self._today[name]

    def is_all_readable(self) -> bool:
        entries = self._scan.tree.entries
        return all(self._pins(path, blob_of(entries[path])) is not None for path in self.paths)

    def lifetime(self, path: str, name: str, test: Callable[[list[Pin]], bool] = bool) -> Lifetime:
        """The commits at which a manifest's pins of that name passed the test. Unreadable versions are skipped."""
        history = self._scan.history
        versions = ((number, self._pins(path, blob)) for number, blob in history.versions(path))
        changes = [(number, test(pins.get(name, []))) for number, pins in versions if pins is not None]
        return Lifetime(history.ancestry, changes)

    def _blob_today(self, path: str, name: str) -> str:
        entries = self._scan.tree.entries
        if manifest_at(path).is_one_per_line:  # A name loses its punctuation, but seldom among its first letters.
            return entries.blob_for_lines_with(path, name.removeprefix(MANAGER)[:3])
        return blob_of(entries[path])

    def _pins(self, path: str, blob: str) -> dict[str, list[Pin]] | None:
        """By name. None after a syntax error."""
        if not blob:
            return {}
        answers, key = self._scan.history.answers, f"pins {manifest_at(path).names[0]} {blob}"
        if key not in self._by_key:
            if key not in answers:
                pins = pins_in(path, decode(self._scan.tree.git.blob(blob, MIB)[1]))
                answers[key] = None if pins is None else _packed(pins)
            self._by_key[key] = None if answers[key] is None else _unpacked(answers[key])
        return self._by_key[key]


def _packed(pins: list[Pin]) -> str:
    """One string loads faster than many lists."""
    return "\n".join(f"{pin.name}\t{pin.version}\t{pin.is_minimum:d}" for pin in pins)


def _unpacked(text: str) -> dict[str, list[Pin]]:
    by_name: dict[str, list[Pin]] = {}
    for name, version, is_minimum in (line.split("\t") for line in text.splitlines()):
        by_name.setdefault(name, []).append(Pin(name, version, is_minimum == "1"))
    return by_name
