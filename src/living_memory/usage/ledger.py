"""The committed ledger's format. docs/evidence.md has an example.

A file is named `DATE-RANDOM.json`, or `DATE-RANDOM-hook.json` if the hook wrote it. A key is
`mark|kind|name|day|detail|more`, with each part percent-encoded. The mark is the start of the file's random name.
Without it git would see a compacted file as a rename of an old one, and two branches that both compacted would
conflict.

A space and a note may follow the mark. For a load, a number gives the days for which it stands, and `early` says that
it came before that day's promotion to its rule. For a learning, a number orders its events of one day.

    kind          name                   detail                                     more
    load          the rule's subject     the feature, or empty                      the recorder
    recording     the agent [1]          the recorder
    cover         the agent              the clone's id                             the span's start; `day` is its end
    learning      its subject            promoted, active, archived or restored     the target
    distillation  the feature            complete, failed, in_progress, unreadable  the failed phase
    database      `aioson` or `closed`   with `closed`, a feature not distilled

[1] With `-command` or `-subagent` appended for loads of those kinds.

A time may stand in place of a day. In version 1, `records` is a list of `[mark, kind, name, time, detail, more, mark]`,
and there is no `cover`.
"""

import json
import re
from datetime import datetime
from typing import NamedTuple
from urllib.parse import quote, unquote

from living_memory.dates import FIRST_LOAD, from_epoch, parse_time
from living_memory.errors import Problem
from living_memory.git.disk import MIB
from living_memory.git.tree import Tree
from living_memory.text import StrEnum, count, some
from living_memory.usage.cover import CoverSpan
from living_memory.usage.evidence import (
    Distillation,
    DistillationState,
    Evidence,
    LearningEvent,
    LearningState,
    Load,
    Recording,
    in_turns,
    with_early_marked,
)

LEDGER = ".living-memory/ledger"
VERSION = 2
_EARLY = "early"
_UNDATED = "1970-01-01"


class RecordKind(StrEnum):
    LOAD = "load"
    RECORDING = "recording"
    LEARNING = "learning"
    DISTILLATION = "distillation"
    DATABASE = "database"
    COVER = "cover"


class Record(NamedTuple):
    kind: RecordKind
    name: str
    at: str
    detail: str = ""
    more: str = ""
    note: str = ""
    """A number, or `early`. It is stored after the mark."""


class Ledger(NamedTuple):
    evidence: Evidence
    files: dict[str, list[Record]]
    """The files that were read whole, with their usable records. No other file may be compacted away."""
    misdated: frozenset[Record] = frozenset()


def read_ledger(tree: Tree, latest: datetime) -> Ledger:
    """A time after `latest` cannot be right."""
    try:
        if tree.has_name(LEDGER) and not tree.is_folder(LEDGER):
            raise Problem(f"{LEDGER} is not a folder inside the repository. Make it one.")
        names = [name for name in tree.names_in(LEDGER) if name.endswith(".json")]
    except Problem as problem:
        return Ledger(Evidence(failure=str(problem), is_incomplete=True), {})
    files, notes, misdated = {}, [], set()
    for name in (f"{LEDGER}/{name}" for name in names):
        try:
            records = parse(tree.text(name, 64 * MIB) or "", name)
        except Problem as problem:
            notes.append(f"{problem} Verdicts that it might change are withheld.")
            continue
        if wrong := {record for record in records if _is_misdated(record, latest)}:
            days = some(sorted({record.at[:10] for record in wrong}), 3)
            notes.append(
                f"{name}: left out {count(len(wrong), 'record')} dated {days}, which cannot be right. "
                "If this clock is right, `living-memory sync --compact` drops them."
            )
        files[name] = [record for record in records if record not in wrong]
        misdated |= wrong
    trouble = Evidence(notes=tuple(notes), is_incomplete=len(files) < len(names))
    evidence = to_evidence([record for records in files.values() for record in records])
    return Ledger(evidence | trouble, files, frozenset(misdated))


def _is_misdated(record: Record, latest: datetime) -> bool:
    """Whether the record's time is implausible. Distillation and database records pass: no verdict uses their time."""
    at = parse_time(record.at) or latest
    return not FIRST_LOAD <= at <= latest and record.kind not in (RecordKind.DISTILLATION, RecordKind.DATABASE)


def parse(text: str, name: str) -> list[Record]:
    try:
        document = json.loads(text)
        version, rows = document["version"], document.get("records")
        if version > VERSION:
            raise Problem(f"{name} has the newer format version {version}. Upgrade living-memory.")
        if version == 2:
            rows = [[*(unquote(part, errors="surrogatepass") for part in key.split("|")), rows[key]] for key in rows]
        records = [
            Record(RecordKind(kind), subject, at, detail, more, mark.partition(" ")[2])
            for mark, kind, subject, at, detail, more, _ in rows
        ]
        if version in (1, 2) and all(map(_is_valid, records)):
            return records
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise Problem(f"{name} is damaged. Restore it from git history, or delete it and run `living-memory sync`.")


def serialize(records: set[Record], mark: str, indent: str) -> bytes:
    """JSON that formatters leave unchanged: no arrays, sorted keys, and no characters that they might re-escape.

    Each line starts and ends with the file's own mark. Otherwise git would take a compacted file for a
    rename of one that it replaces, and two branches that both compacted would conflict.
    """
    rows = ((f"{mark} {record.note}".rstrip(), *record[:-1]) for record in records)
    keys = ("|".join(quote(part, "/: ", errors="surrogatepass") for part in row) for row in rows)
    document = {"records": dict.fromkeys(keys, mark), "version": VERSION}
    return json.dumps(document, indent=indent, sort_keys=True).encode() + b"\n"


def _is_valid(record: Record) -> bool:
    if not all(isinstance(field, str) for field in record) or not re.fullmatch(f"{_EARLY}|[0-9]{{0,4}}", record.note):
        return False
    if record.kind is RecordKind.LEARNING and record.detail not in list(LearningState):
        return False
    if record.kind is RecordKind.DISTILLATION and record.detail not in list(DistillationState):
        return False
    if record.kind is RecordKind.COVER and not parse_time(record.more):
        return False
    return parse_time(record.at) is not None


def to_evidence(records: list[Record]) -> Evidence:
    loads, recordings, learnings, timed, distillations, spans = [], [], [], [], [], []
    for kind, name, time, detail, more, note in records:
        at = parse_time(time) or from_epoch(0)
        number = int(note) if note.isdigit() else 0
        if kind is RecordKind.LOAD:
            loads.append(Load(name, at, detail, more, "ledger", note == _EARLY, number))
        elif kind is RecordKind.RECORDING:
            recordings.append(Recording(name, detail, at))
        elif kind is RecordKind.LEARNING and ":" in time:  # Older ledgers order a day's events by their times.
            timed.append(LearningEvent(name, at, LearningState(detail), more, "ledger"))
        elif kind is RecordKind.LEARNING:
            learnings.append(LearningEvent(name, at, LearningState(detail), more, "ledger", turn=number))
        elif kind is RecordKind.DISTILLATION:
            distillations.append(Distillation(name, at, DistillationState(detail), more, "ledger"))
        elif kind is RecordKind.COVER:
            spans.append(CoverSpan(detail, name, parse_time(more) or at, at))
    databases = [record for record in records if record.kind is RecordKind.DATABASE]
    return Evidence(
        with_early_marked(loads, timed),
        tuple(recordings),
        (*learnings, *in_turns(timed, ())),
        tuple(distillations),
        database_seen=any(record.name == "aioson" for record in databases),
        spans=tuple(spans),
        seen_closed=frozenset(record.detail for record in databases if record.name == "closed"),
    )


def to_records(evidence: Evidence) -> set[Record]:
    """All that is ever shared. Times of day, titles and error messages stay behind."""
    records = {
        *(Record(RecordKind.RECORDING, a, _day(at), via) for (a, via), at in evidence.recorded_since.items()),
        *(Record(RecordKind.DISTILLATION, x.feature, _day(x.at), x.state, x.phase) for x in evidence.distillations),
        *(Record(RecordKind.COVER, x.agent, _day(x.until), x.clone, _day(x.since)) for x in evidence.cover),
        *(Record(RecordKind.DATABASE, "closed", _UNDATED, feature) for feature in evidence.seen_closed),
    }
    for load in evidence.loads:
        note = _EARLY if load.is_early else str(load.stands_for or "")
        records.add(Record(RecordKind.LOAD, load.subject, _day(load.at), load.feature, load.via, note))
    for event in evidence.learning_events:
        note = str(event.turn or "")
        records.add(Record(RecordKind.LEARNING, event.subject, _day(event.at), event.state, event.target, note))
    if evidence.database_seen:
        records.add(Record(RecordKind.DATABASE, "aioson", _UNDATED))
    return records


def _day(moment: datetime) -> str:
    return str(moment.date())
