"""A memory store's entries, and which of them are due for the archive."""

from datetime import date
from typing import NamedTuple

from living_memory.model.settings import Settings
from living_memory.model.words import Word


class Due(Word):
    TTL_EXPIRED = "ttl_expired"
    TOO_OLD = "too_old"
    OVER_CAP = "over_cap"


class Entry(NamedTuple):
    id: str
    key: str
    line: int
    start: int
    end: int
    """With `start`, the row's bytes in its file, without the line break before or after it."""
    day: date | None
    ttl: date | None = None
    accessed: int = 0
    protected: bool = False
    """Pinned or critical."""
    obsolete: bool = False
    problem: str = ""

    @property
    def subject(self) -> str:
        return f"entry:{self.id}"

    def shown_problem(self, encrypted: bool) -> str:
        """`problem` quotes the row, and nothing from inside an encrypted store may be shown."""
        return "its date or TTL cannot be read" if encrypted else self.problem


class Memory(NamedTuple):
    """The store as the archival check sees it."""

    path: str = ""
    entries: tuple[Entry, ...] = ()
    encrypted: bool = False
    skipped: str = ""
    failure: str = ""
    archived: int = 0
    """How many entries this run has moved."""
    held: str = ""
    """Why a hook moved nothing."""
    warnings: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        """As users know the entries. Of an encrypted store only ids may be shown."""
        return [entry.subject if self.encrypted else f"entry:{entry.key}" for entry in self.entries]


def leaves_on(entry: Entry, settings: Settings) -> tuple[int, Due] | None:
    """The first day, as an ordinal, on which its TTL or its age makes an entry due, and which of them."""
    if entry.problem or entry.day is None:
        return None
    by_ttl = (entry.ttl.toordinal(), Due.TTL_EXPIRED) if entry.ttl else None
    if (by_ttl and settings.ttl_overrides_age) or (entry.protected and settings.keep_pinned):
        return by_ttl
    by_age = (entry.day.toordinal() + settings.max_age_days + 1, Due.TOO_OLD)
    return by_ttl if by_ttl and by_ttl[0] <= by_age[0] else by_age


def due_entries(entries: tuple[Entry, ...], settings: Settings, today: date) -> list[tuple[Entry, Due]]:
    """The entries to archive, in file order, each with its reason."""
    now = today.toordinal()
    due, movable = [], []
    for entry in entries:
        leaves = leaves_on(entry, settings)
        if leaves and leaves[0] <= now:
            due.append((entry, Due.TTL_EXPIRED if entry.ttl and entry.ttl <= today else leaves[1]))
        elif not entry.problem and not (entry.protected and settings.keep_pinned):
            movable.append(entry)

    def worth(entry: Entry) -> tuple[bool, int, int, int]:
        day = (entry.day or today).toordinal()
        # toon-memory's score, 0.6 * recency / 30 + 0.4 * accesses / 5, times 50 so that ties are exact.
        score = max(0, 30 - max(now - day, 0)) + 4 * min(entry.accessed, 5)
        return not entry.obsolete, score, day, -entry.line  # New rows are written at the top.

    excess = len(entries) - len(due) - settings.max_entries
    if excess > 0:
        due += [(entry, Due.OVER_CAP) for entry in sorted(movable, key=worth)[:excess]]
        due.sort(key=lambda item: item[0].line)
    return due


def entries_named(entries: tuple[Entry, ...], name: str) -> list[Entry]:
    """By id, or failing that by key, with or without `entry:`."""
    name = name.removeprefix("entry:")
    return [entry for entry in entries if entry.id == name] or [entry for entry in entries if entry.key == name]
