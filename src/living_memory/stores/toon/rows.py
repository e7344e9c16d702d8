"""Takes rows out of a memory file and puts rows in. Every other byte stays, apart from the counts.

A row travels with the line break before it, so a file keeps its final newline, or its lack of one.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from datetime import date

from living_memory.model.entries import Entry
from living_memory.model.errors import Problem
from living_memory.stores.toon import parser
from living_memory.stores.toon.parser import Document

_COLUMNS = b"{id|category|key|content|file|tags|date|ttl|accessed|links|quality|confidence}:"
_Edit = tuple[int, int, bytes]


def row_of(document: Document, entry: Entry) -> bytes:
    return document.data[entry.start : entry.end]


def without(document: Document, entries: Sequence[Entry]) -> bytes:
    data = document.data
    edits = [(max(e.start - 1 - data.endswith(b"\r\n", 0, e.start), 0), e.end, b"") for e in entries]
    result = _apply(document, edits, [(entry.start, -1) for entry in entries])
    if broken := next((entry for entry in document.entries if entry.day is None), None):
        # A row without a date runs on, and could swallow stray lines once the rows between them are gone.
        gone, after = set(entries), parser.parse(result)
        kept = [row_of(document, entry) for entry in document.entries if entry not in gone]
        if kept != [row_of(after, entry) for entry in after.entries]:
            raise Problem(f"The row at line {broken.line} has no date and would run into later lines. Correct it.")
    return result


def with_rows(document: Document, rows: Sequence[bytes], *, header: bytes, position: int = 0) -> bytes:
    """Inserts below `position` existing rows. A file that has no table gets one named `header`."""
    data = document.data
    newline = b"\r\n" if data[: data.find(b"\n") + 1].endswith(b"\r\n") else b"\n"
    added = b"".join(newline + row for row in rows)
    if not document.headers:
        start = data if data.strip() else data + b"version: 1\n"
        start += b"" if start.endswith(b"\n") else newline
        return b"%s%s[%d|]%s%s%s" % (start, header, len(rows), _COLUMNS, added, newline)
    above = document.entries[:position]
    at = above[-1].end if above else document.headers[0].end
    return _apply(document, [(at, at, added)], [(at, len(rows))])


def _apply(document: Document, edits: list[_Edit], changes: list[tuple[int, int]]) -> bytes:
    """`changes` are the places at which the number of rows changes, and by how much."""
    starts = [header.count_start for header in document.headers]
    changed: Counter[int] = Counter()
    for at, difference in changes:
        changed[bisect_right(starts, at) - 1] += difference
    held = Counter(bisect_right(starts, entry.start) - 1 for entry in document.entries)
    for index, header in enumerate(document.headers):
        if index in changed:
            edits.append((header.count_start, header.count_end, b"%d" % (held[index] + changed[index])))
    pieces: list[bytes] = []
    at = 0
    for start, end, replacement in sorted(edits):
        pieces += (document.data[at:start], replacement)
        at = end
    return b"".join([*pieces, document.data[at:]])


def renewed(row: bytes, entry: Entry, today: date, *, blank: bool = False) -> bytes:
    """Dated today and without an expired TTL, or it would leave again at once. `blank` empties both."""
    reading = parser.read_fields(row)
    if reading is None:
        return row
    fields, at = list(reading.fields), reading.date_at
    if blank:
        fields[at : at + 2] = [b"", b""]
        return b"|".join(fields)
    # White space around the date stays: in an old row it may be a line break that shapes the row.
    fields[at] = fields[at].replace(fields[at].strip(), today.isoformat().encode())
    redated = parser.parse(b"|".join(fields)).entries[:1]  # A span counts from the new date.
    if any(version.ttl and version.ttl <= today for version in (entry, *redated)):
        fields[at + 1] = b""
    return b"|".join(fields)
