"""The journal's lines and files. The recorder imports this, so it stays light.

Each line is JSON, with the version `v` (1 and 2 have the same fields), a `kind`, a time `at`, and by kind:

    load          `path` from the repository's root, `via`, `feature`
    learning      `project`, `subject`, `state`, `target`
    distillation  `project`, `feature`
    cover         `project`, `clone`, `agent`, `since`

Many recorders run at once and none may wait long, so only Windows takes a lock.
A writer appends one buffer to the live file, then checks that the file is still live. Compaction (`_compact`)
renames the live file before reading it. So a line is either seen by the compaction or written again,
and repeats are harmless.
"""

import json
import os
import sys
import time
from contextlib import suppress
from io import FileIO

from living_memory.errors import Problem
from living_memory.git import disk
from living_memory.git.checkout import Checkout
from living_memory.git.disk import patiently
from living_memory.text import StrEnum

VERSION = 2
LIVE = "live.jsonl"
_LOCKED_BYTE = 2**30
"""Far past the end of the file, so that a writer's lock stops no reader."""
COMPACT_AT = 64 * 1024
_DAYS_KEPT = 60
_FEATURES_KEPT = 200


class LineKind(StrEnum):
    LOAD = "load"
    LEARNING = "learning"
    DISTILLATION = "distillation"
    COVER = "cover"


_FIELDS = {
    LineKind.LOAD: ("path", "via", "feature"),
    LineKind.LEARNING: ("project", "subject", "state", "target"),
    LineKind.DISTILLATION: ("project", "feature"),
    LineKind.COVER: ("project", "clone", "agent", "since"),
}

Line = dict[str, str]


class Newer(ValueError):
    """Written by a later release."""


def load(checkout: Checkout, path: str, via: str, feature: str, at: str) -> Line:
    return _line(LineKind.LOAD, at, checkout.prefix + path, via, feature)


def learning(checkout: Checkout, subject: str, state: str, target: str, at: str) -> Line:
    return _line(LineKind.LEARNING, at, checkout.prefix, subject, state, target)


def distillation(checkout: Checkout, feature: str, at: str) -> Line:
    return _line(LineKind.DISTILLATION, at, checkout.prefix, feature)


def cover(checkout: Checkout, clone: str, agent: str, since: str, until: str) -> Line:
    return _line(LineKind.COVER, until, checkout.prefix, clone, agent, since)


def _line(kind: LineKind, at: str, *values: str) -> Line:
    return {"kind": kind, "at": at, **dict(zip(_FIELDS[kind], values, strict=True))}


def now() -> str:
    seconds, milliseconds = divmod(time.time_ns() // 10**6, 1000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{milliseconds:03}Z"


def folder_of(checkout: Checkout) -> str:
    if not (state := checkout.state_dir):
        raise Problem(f"{checkout.root} is not in a git repository, where the journal lives. Run `git init`.")
    return os.path.join(state, "journal")


def append(checkout: Checkout, lines: list[Line]) -> None:
    folder = folder_of(checkout)
    os.makedirs(folder, exist_ok=True)
    live = os.path.join(folder, LIVE)
    # The leading line break keeps a torn line from swallowing this one.
    data = b"\n" + b"".join(map(_encode, lines))
    while True:
        with patiently(lambda: _open_for_appending(live), live) as file:
            if file.write(data) != len(data):
                raise Problem(f"{live} took only part of a line. Check free space, then run it again.")
            written = os.fstat(file.fileno())
            try:
                if os.path.samestat(written, os.stat(live)):
                    break
            except FileNotFoundError:
                continue
    if written.st_size > COMPACT_AT:
        with suppress(OSError):  # The line is safe. The next writer tries again.
            _compact(folder)


def _encode(line: Line) -> bytes:
    return json.dumps({"v": VERSION, **line}, separators=(",", ":")).encode() + b"\n"


def _open_for_appending(path: str) -> FileIO:
    """On Windows an append is a seek and then a write, so two at once could overwrite each other."""
    file = FileIO(path, "ab")
    if sys.platform == "win32":
        import msvcrt

        try:
            file.seek(_LOCKED_BYTE)
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)  # Closing the file ends the lock.
        except OSError:
            file.close()
            raise
    return file


def parse(raw: bytes) -> Line:
    try:
        line = json.loads(raw)
        if line["v"] > VERSION or (line["v"] == VERSION and line["kind"] not in _FIELDS):
            raise Newer
        if line["v"] >= 1 and all(isinstance(line[key], str) for key in ("at", *_FIELDS[line["kind"]])):
            return dict(line)
    except (KeyError, TypeError, RecursionError):
        pass
    raise ValueError


def sealed(folder: str) -> list[str]:
    """The files that nothing appends to any more."""
    return sorted(name for name in os.listdir(folder) if name.endswith(".jsonl") and name != LIVE)


def read_lines(folder: str, name: str) -> list[bytes]:
    path = os.path.join(folder, name)
    with patiently(lambda: FileIO(path), path) as file:
        return file.readall().split(b"\n")


def _compact(folder: str) -> None:
    unique = os.urandom(8).hex()
    os.rename(os.path.join(folder, LIVE), os.path.join(folder, f"sealed-{unique}.jsonl"))
    read, lines, newer = [], [], set()
    for name in sealed(folder):
        try:
            raw_lines = read_lines(folder, name)
        except FileNotFoundError:
            continue  # Another process has already compacted it.
        read.append(name)
        for raw in filter(None, raw_lines):
            try:
                lines.append(parse(raw))
            except Newer:
                newer.add(raw + b"\n")
            except ValueError:
                continue  # Torn, so there is nothing in it to keep.
    disk.write(os.path.join(folder, f"folded-{unique}.jsonl"), b"".join(sorted(_essential(lines) | newer)))
    for name in read:
        disk.remove(os.path.join(folder, name))


def _essential(lines: list[Line]) -> set[bytes]:
    """The lines that compaction keeps.

    Of each rule's loads, those are the first, and the last of each recent day and of each recent feature.
    """
    from living_memory.dates import FIRST_LOAD, stamp

    kept = [line for line in lines if line["kind"] not in (LineKind.LOAD, LineKind.COVER)]
    groups: dict[tuple[str, str, bool, bool], dict[str, Line]] = {}
    earliest, latest = stamp(FIRST_LOAD), now()
    for line in sorted((line for line in lines if line["kind"] == LineKind.LOAD), key=lambda line: line["at"]):
        # Loads under a wrong clock must not push out the others.
        key = (line["path"], line["via"], bool(line["feature"]), earliest <= line["at"] <= latest)
        if key not in groups:
            kept.append(line)
        buckets = groups.setdefault(key, {})
        bucket = line["feature"] or line["at"][:10]
        buckets.pop(bucket, None)
        buckets[bucket] = line
    for (_, _, tagged, _), buckets in groups.items():
        most = _FEATURES_KEPT if tagged else _DAYS_KEPT
        kept += list(buckets.values())[-most:]
    return set(map(_encode, kept + _joined([line for line in lines if line["kind"] == LineKind.COVER], latest)))


def _joined(covers: list[Line], latest: str) -> list[Line]:
    """Merges the overlapping cover spans of each project, clone and agent."""
    kept: list[Line] = []
    newest: dict[tuple[str, str, str, bool], Line] = {}
    for line in sorted(covers, key=lambda line: line["since"]):
        key = (line["project"], line["clone"], line["agent"], line["at"] <= latest)
        if key in newest and line["since"] <= newest[key]["at"]:
            newest[key]["at"] = max(newest[key]["at"], line["at"])
        else:
            newest[key] = line
            kept.append(line)
    return kept
