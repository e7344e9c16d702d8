"""Reads every agent's transcripts, and writes their loads and their cover to the journal."""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from living_memory.dates import from_epoch, stamp
from living_memory.git import disk
from living_memory.git.checkout import Checkout
from living_memory.memory.agents import BY_TRANSCRIPT, TRANSCRIBED, Agent
from living_memory.memory.files import MemoryFile
from living_memory.usage import journal
from living_memory.usage import transcripts as choice
from living_memory.usage.transcripts.attribution import Attribution, catalogue_of, key_of
from living_memory.usage.transcripts.formats import FORMATS
from living_memory.usage.transcripts.reading import DAY, KEPT_FOR, Allowance, Reading, Transcript, read

VERSION = 2
"""Raised when the readers learn to see more, so that transcripts are read again."""


class Harvest(NamedTuple):
    readings: list[Reading]
    cover: dict[Agent, list[tuple[float, float]]]
    before: dict[str, Any]
    """The state that the last pass left."""
    after: dict[str, Any]


def read_transcripts(
    checkout: Checkout,
    files: Sequence[MemoryFile],
    now: datetime,
    latest: datetime,
    allowance: Allowance,
    *,
    afresh: bool = False,
) -> Harvest:
    """Writes nothing. With `afresh`, it also reads what earlier passes have read."""
    before = _load(checkout)
    # A session may have run on a branch with other memory files than this one.
    catalogue = before["catalogue"] | catalogue_of(files)
    attribution = Attribution(checkout, catalogue, before["tops"])
    moment = now.timestamp()
    after: dict[str, Any] = before | {"catalogue": catalogue, "tops": sorted(attribution.top_keys), "agents": {}}
    readings, cover = [], {}
    for agent in TRANSCRIBED:
        earlier = before["agents"].get(agent, {"logs": {}, "at": 0, "cover": [], "open": False})
        known = {} if afresh else {key: Transcript(*log) for key, log in earlier["logs"].items()}
        reading = Reading(agent, attribution, known, moment, latest.timestamp(), allowance)
        if agent in FORMATS:
            read(FORMATS[agent], reading)
        elif os.path.exists(path := _opencodes_database()):
            from living_memory.usage.transcripts import opencode

            opencode.read(path, reading)
        joins = None
        if earlier["open"] and 0 <= moment - earlier["at"] <= KEPT_FOR:
            joins = earlier["cover"][-1][1]
        cover[agent] = spans = reading.cover(joins)
        after["agents"][agent] = earlier | {"logs": {key: list(log) for key, log in reading.logs.items()}}
        if not reading.is_behind:
            written = earlier["cover"]
            if spans and (afresh or not written or abs(spans[-1][1] - written[-1][1]) >= DAY):
                written = [list(span) for span in spans]
            is_open = bool(written) and not any(at >= written[-1][1] for at in reading.unknown)
            after["agents"][agent] |= {"at": moment // DAY * DAY, "cover": written, "open": is_open}
        readings.append(reading)
    return Harvest(readings, cover, before, after)


def read_on_until_news(checkout: Checkout, now: float) -> bool:
    """For the gate. If the new part of the transcripts has anything to record or to warn of, it is left unread."""
    latest = from_epoch(max(now, time.time()) + DAY)
    harvest = read_transcripts(checkout, (), from_epoch(now), latest, Allowance(choice.IN_A_HOOK))
    has_trouble = any(reading.is_behind or reading.unknown or reading.misdated for reading in harvest.readings)
    if not harvest.before["agents"] or has_trouble or _for_the_journal(checkout, harvest):
        return True
    keep(checkout, harvest)
    return False


def keep(checkout: Checkout, harvest: Harvest) -> None:
    """Saves the loads, the cover and then the reading state. If the state is lost, lines are only written twice."""
    if written := _for_the_journal(checkout, harvest):
        journal.append(checkout, written)
    if harvest.after != harvest.before:
        with suppress(FileExistsError, FileNotFoundError):  # Another hook is writing the same.
            disk.write(_path(checkout), json.dumps(harvest.after, separators=(",", ":")).encode())


def _for_the_journal(checkout: Checkout, harvest: Harvest) -> list[journal.Line]:
    written = []
    for reading in harvest.readings:
        agent = reading.agent
        for path, times in reading.times.items():
            last_of_day = {at // DAY: at for at in sorted(set().union(*times.values()))}
            for at in last_of_day.values():
                written.append(journal.load(checkout, path, agent + BY_TRANSCRIPT, "", _stamp(at)))
        for since, until in harvest.after["agents"][agent]["cover"]:
            if [since, until] not in harvest.before["agents"].get(agent, {}).get("cover", ()) or not reading.known:
                written.append(journal.cover(checkout, choice.clone_id(checkout), agent, _stamp(since), _stamp(until)))
    return written


def _opencodes_database() -> str:
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return os.path.realpath(os.path.join(data, "opencode", "opencode.db"))


def _stamp(seconds: float) -> str:
    return stamp(from_epoch(seconds))


def _path(checkout: Checkout) -> str:
    return os.path.join(choice.folder_of(checkout), f"read-{key_of(checkout.prefix)}.json")


def _load(checkout: Checkout) -> dict[str, Any]:
    """A damaged state, or one of another version, only costs a second reading."""
    with suppress(OSError, ValueError, LookupError, TypeError), open(_path(checkout), "rb") as file:
        state: dict[str, Any] = json.load(file)
        if state["version"] == VERSION and {"catalogue", "tops", "agents", "told"} <= state.keys():
            return state
    return {"version": VERSION, "catalogue": {}, "tops": [], "agents": {}, "told": 0}
