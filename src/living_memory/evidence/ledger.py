"""The committed ledger's format. docs/evidence.md describes it."""

import hashlib
import json
from typing import NamedTuple

from living_memory.model.dates import from_epoch, parse_time, stamp
from living_memory.model.errors import Problem
from living_memory.model.evidence import (
    Distillation,
    DistillationState,
    Evidence,
    LearningEvent,
    LearningState,
    Load,
    Recording,
)
from living_memory.model.words import Word
from living_memory.repo.files import MIB
from living_memory.repo.tree import Tree

LEDGER = ".living-memory/ledger"
VERSION = 1


class Kind(Word):
    LOAD = "load"
    RECORDING = "recording"
    LEARNING = "learning"
    DISTILLATION = "distillation"
    DATABASE = "database"


class Record(NamedTuple):
    kind: Kind
    name: str
    at: str
    detail: str = ""
    more: str = ""


class Ledger(NamedTuple):
    evidence: Evidence
    files: list[str]
    """The files that were read whole. No other may be compacted away."""


def read_ledger(tree: Tree) -> Ledger:
    if tree.has_name(LEDGER) and not tree.is_folder(LEDGER):
        return Ledger(Evidence(failure=f"{LEDGER} is not a folder inside the repository. Make it one."), [])
    try:
        names = [name for name in tree.names_in(LEDGER) if name.endswith(".json")]
    except Problem as problem:
        return Ledger(Evidence(failure=str(problem)), [])
    records: list[Record] = []
    files, notes = [], []
    for name in (f"{LEDGER}/{name}" for name in names):
        try:
            records += parse(tree.text(name, 64 * MIB) or "", name)
            files.append(name)
        except Problem as problem:
            notes.append(f"{problem} Its evidence is left out.")
    return Ledger(to_evidence(records) | Evidence(notes=tuple(notes)), files)


def parse(text: str, name: str) -> list[Record]:
    try:
        document = json.loads(text)
        if document["version"] > VERSION:
            raise Problem(f"{name} has the newer format version {document['version']}. Upgrade living-memory.")
        records = [Record(Kind(row[1]), *row[2:-1]) for row in document["records"]]
        if document["version"] == VERSION and all(map(_is_valid, records)):
            return records
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise Problem(f"{name} is damaged. Restore it from git history, or delete it and run `living-memory sync`.")


def _is_valid(record: Record) -> bool:
    states: dict[Kind, list[str]] = {Kind.LEARNING: [*LearningState], Kind.DISTILLATION: [*DistillationState]}
    known = record.kind not in states or record.detail in states[record.kind]
    return known and all(isinstance(field, str) for field in record) and parse_time(record.at) is not None


def to_evidence(records: list[Record]) -> Evidence:
    loads, recordings, learnings, distillations = [], [], [], []
    for kind, name, time, detail, more in records:
        at = parse_time(time) or from_epoch(0)
        if kind is Kind.LOAD:
            loads.append(Load(name, at, detail, more, "ledger"))
        elif kind is Kind.RECORDING:
            recordings.append(Recording(name, detail, at))
        elif kind is Kind.LEARNING:
            learnings.append(LearningEvent(name, at, LearningState(detail), more, "ledger"))
        elif kind is Kind.DISTILLATION:
            distillations.append(Distillation(name, at, DistillationState(detail), more, "ledger"))
    seen = any(record.kind is Kind.DATABASE for record in records)
    return Evidence(tuple(loads), tuple(recordings), tuple(learnings), tuple(distillations), seen)


def to_records(evidence: Evidence) -> set[Record]:
    """All that is ever shared. Titles and error messages stay behind."""
    return {
        *(Record(Kind.LOAD, x.subject, stamp(x.at), x.feature, x.via) for x in evidence.loads),
        *(Record(Kind.RECORDING, a, stamp(at), via) for (a, via), at in evidence.recorded_since.items()),
        *(Record(Kind.LEARNING, x.subject, stamp(x.at), x.state, x.target) for x in evidence.learning_events),
        *(Record(Kind.DISTILLATION, x.feature, stamp(x.at), x.state, x.phase) for x in evidence.distillations),
        *([Record(Kind.DATABASE, "aioson", stamp(from_epoch(0)))] if evidence.database_seen else []),
    }


def serialize(records: set[Record]) -> tuple[str, bytes]:
    """A file's name and bytes. Both follow from the records alone, so equal files never conflict.

    Each line starts and ends with the file's own mark. Otherwise git would take a compacted file for a
    rename of one that it replaces, and two branches that both compacted would conflict.
    """
    ordered = sorted(records)
    digest = hashlib.sha256(json.dumps(ordered).encode()).hexdigest()
    lines = ",\n".join(json.dumps([digest[:6], *record, digest[:6]], separators=(",", ":")) for record in ordered)
    name = f"{LEDGER}/{max(record.at for record in ordered)[:10]}-{digest[:16]}.json"
    return name, f'{{"version": {VERSION}, "records": [\n{lines}\n]}}\n'.encode()
