"""One pass over one agent's transcripts: what it found, and the cover that this gives."""

import io
import json
import os
import sys
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from glob import escape, iglob
from itertools import islice
from typing import BinaryIO, Literal, NamedTuple, cast

from living_memory.dates import FIRST_LOAD, parse_time
from living_memory.memory.agents import Agent, Role
from living_memory.usage.transcripts.attribution import Attribution, Use, key_of
from living_memory.usage.transcripts.formats import Format, JsonRecord, text

DAY = 86400
KEPT_FOR = 30 * DAY
"""How long Claude Code and Gemini CLI keep their logs. The others do not say."""
_QUIET_FOR = 7 * DAY
"""Cover ends this long after the last session: a new version of the agent may keep its logs somewhere else."""
_ONE_USE = 2
"""Seconds within which a call, its echo and its result are the same use."""
_LONGEST_LINE = 8 * 1024 * 1024
"""A longer line holds an image or the like, and is skipped in chunks."""
_BATCH = 96 * 1024
"""Small enough for malloc to reuse its memory."""
_LINES_TO_TELL = 1000


class Transcript(NamedTuple):
    """What is remembered of a transcript. Times are in seconds."""

    state: Literal["read", "idle", "foreign", "unknown"]
    """`idle` holds no conversation, and `unknown` nothing that is recognised."""
    first: float = 0
    last: float = 0
    offset: int = 0
    size: int = 0


@dataclass
class Allowance:
    """The bytes that one pass may read of all agents' transcripts."""

    limit: float
    spent: int = 0


@dataclass
class Reading:
    agent: Agent
    attribution: Attribution
    known: dict[str, Transcript]
    now: float
    latest: float
    allowance: Allowance
    logs: dict[str, Transcript] = field(default_factory=dict)
    times: dict[str, dict[bool, set[float]]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(set)))
    """For each memory file: when it was asked for by name, and when it was seen to load. One use may be in both."""
    misdated: set[float] = field(default_factory=set)
    is_behind: bool = False

    def may_read(self, size: int) -> bool:
        self.allowance.spent += size
        self.is_behind = self.allowance.spent >= self.allowance.limit
        return not self.is_behind

    def concerns(self, use: Use) -> bool:
        return use.is_call or bool(self.attribution.files_of(use, self.agent))

    def take(self, found: list[tuple[float, Use]]) -> None:
        """Records one transcript's uses.

        Skill names count only if it logs no skill paths, since a name may also belong to a personal skill.
        """
        has_paths = any(use.is_call and not use.role for _, use in found)
        for at, use in found:
            if has_paths and use.role is Role.SKILL:
                continue
            for path in self.attribution.files_of(use, self.agent):
                if self.is_plausible(at):
                    is_by_name = bool(use.role) and not use.is_call
                    self.times[path][is_by_name].add(at)
                else:
                    self.misdated.add(at)

    def is_plausible(self, at: float) -> bool:
        return FIRST_LOAD.timestamp() <= at <= self.latest

    def uses_of(self, path: str) -> int:
        return max(map(_distinct, self.times[path].values()))

    @property
    def sessions(self) -> list[Transcript]:
        return [log for log in self.logs.values() if log.state == "read" and self.is_plausible(log.last)]

    @property
    def unknown(self) -> list[float]:
        return sorted(min(log.last, self.now) for log in self.logs.values() if log.state == "unknown")

    def cover(self, joins: float | None) -> list[tuple[float, float]]:
        """The time spans for which the logs are complete.

        `joins` is where the cover ended at an earlier pass, if no log can have been deleted since that pass.

        Agents delete by age, so the logs are whole back to the end of the oldest session that is still there.
        """
        if self.is_behind or not (sessions := sorted(self.sessions, key=lambda log: log.last, reverse=True)):
            return []
        until = min(self.now, sessions[0].last + _QUIET_FOR)
        since = sessions[0].last
        for log in sessions:
            if log.last >= since - KEPT_FOR:
                first = log.first if self.is_plausible(log.first) else log.last
                since = min(since, log.last, max(first, self.now - KEPT_FOR))
        since = min(since, joins or since)
        spans = []
        ends = [log.last for log in sessions]
        for hole in (at for at in self.unknown if at >= since):
            spans.append((since, max((end for end in ends if end < hole), default=0)))
            since = min((end for end in ends if end > hole), default=float("inf"))
        return [(start, min(end, until)) for start, end in (*spans, (since, until)) if start <= min(end, until)]


def _distinct(times: Iterable[float]) -> int:
    ordered = sorted(times)
    return sum(at - before > _ONE_USE for before, at in zip([0.0, *ordered], ordered, strict=False))


def read(form: Format, reading: Reading) -> None:
    """Reads transcripts in JSON Lines, each from where the last pass stopped."""
    globs = [os.path.join(escape(form.home()), files) for files in form.FILES]
    for path in (path for glob in globs for path in iglob(glob, recursive=True)):
        key = key_of(path)
        log = reading.known.get(key)
        try:
            is_changed = not log or (log.state != "foreign" and os.path.getsize(path) != log.size)
            if is_changed and os.path.isfile(path) and reading.may_read(0):
                log = _read_file(form, reading, path, log)
        except FileNotFoundError:
            continue
        except OSError:
            if not form.may_be_of(path, reading.attribution.tops):
                continue
            changed = os.path.getmtime(path) if os.path.exists(path) else reading.now
            log = Transcript("unknown", last=changed, size=-1)
        if log:
            reading.logs[key] = log


@contextmanager
def _opened(path: str) -> Iterator[BinaryIO]:
    """Codex compresses its older transcripts."""
    if not path.endswith(".zst"):
        with open(path, "rb") as file:
            yield file
        return
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.open(path) as unpacked:
            yield cast(BinaryIO, unpacked)
    except (zstd.ZstdError, EOFError) as error:
        raise OSError(error) from error


def _read_file(form: Format, reading: Reading, path: str, known: Transcript | None) -> Transcript:
    with _opened(path) as file:
        log, folder = _identify(form, reading, path, file)
        reading.may_read(file.tell() + 4096)
        if log.state != "read":
            return log
        if known and known.state == "read" and known.first == log.first and known.offset <= log.size:
            log = known._replace(size=log.size)
        else:
            reading.take([(log.first, use) for use in form.started_as(path)])
        return _read_on(form, reading, file, log, folder)


def _identify(form: Format, reading: Reading, path: str, file: BinaryIO) -> tuple[Transcript, str]:
    """Another project's transcript is read no further than the record that says so."""
    found = os.fstat(file.fileno())
    folder = form.folder_of({}, path)
    is_strange = False
    lines = islice(iter(partial(file.readline, _LONGEST_LINE), b""), _LINES_TO_TELL)
    owns = reading.attribution.owns
    while (not folder or owns(folder)) and (line := next(lines, None)):
        record = _parse(line)
        folder = folder or form.folder_of(record, path)
        if folder and owns(folder) and form.is_talk(record) and (at := _time_of(record)) is not None:
            return Transcript("read", at, at, size=found.st_size), folder
        is_unfinished = line.startswith(b"{") and not record and not line.endswith(b"\n")
        is_strange = is_strange or not (is_unfinished or line.isspace() or form.is_bookkeeping(record))
    if folder and not owns(folder):
        return Transcript("foreign"), ""
    is_ours = is_strange and (folder or form.may_be_of(path, reading.attribution.tops))
    return Transcript("unknown" if is_ours else "idle", last=found.st_mtime, size=found.st_size), ""


def _read_on(form: Format, reading: Reading, file: BinaryIO, log: Transcript, folder: str) -> Transcript:
    may_hold_a_use, hints = form.may_hold_a_use, reading.attribution.hints
    found: list[tuple[float | None, Use]] = []
    newest: deque[bytes] = deque(maxlen=4)
    file.seek(log.offset)
    while data := file.read(_BATCH):
        data += file.readline(_LONGEST_LINE)
        newest.append(data)
        for record in [_parse(line) for line in io.BytesIO(data) if may_hold_a_use(line, hints)]:
            if uses := [use for use in form.uses(record, folder) if reading.concerns(use)]:
                at = _time_of(record)
                found += [(at, use) for use in uses]
        if whole := data.rfind(b"\n") + 1:  # A line that is still being written is read again next time.
            log = log._replace(offset=file.tell() - len(data) + whole)
        if not reading.may_read(len(data)):
            log = log._replace(size=-1)
            break
    last = max(log.last, _last_talk(form, b"".join(newest), reading))
    reading.take([(last if at is None else at, use) for at, use in found])
    return log._replace(last=last)


def _last_talk(form: Format, data: bytes, reading: Reading) -> float:
    end = len(data)
    while end > 0:
        start = data.rfind(b"\n", 0, end - 1) + 1
        record = _parse(data[start:end])
        if form.is_talk(record) and reading.is_plausible(at := _time_of(record) or 0):
            return at
        end = start
    return 0


def _parse(line: bytes) -> JsonRecord:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def _time_of(record: JsonRecord) -> float | None:
    stated = text(record, "timestamp")
    if stated.endswith("Z"):  # A fast path for the format that all agents write.
        with suppress(ValueError):
            return datetime.fromisoformat(f"{stated[:-1]}+00:00").timestamp()
    moment = parse_time(stated)
    return moment.timestamp() if moment else None
