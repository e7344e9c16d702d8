"""Fuzzes one reader with atheris, outside CI: `fuzz.py memory|table|ledger [LIBFUZZER OPTION...]`."""

import contextlib
import sys
import tempfile
from collections import Counter
from datetime import date
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["living_memory"]):
    from living_memory.archive.entries import due_entries
    from living_memory.archive.toon import rows
    from living_memory.dates import parse_day
    from living_memory.errors import Problem
    from living_memory.git.disk import decode
    from living_memory.settings import Settings
    from living_memory.usage import ledger
    from living_memory.usage.feature_table import done_rows

from story import TABLE_HEAD, row, store_text

TODAY = date(2026, 6, 30)


def rows_in(document):
    return Counter(rows.row_of(document, entry) for entry in document.entries)


def memory(data):
    document, limits = rows.parse(data), Settings(max_entries=2)
    assert rows.without(document, []) == data
    leaving = [entry for entry, _ in due_entries(document.entries, limits, TODAY)]
    with contextlib.suppress(Problem):
        kept = rows.parse(rows.without(document, leaving))
        moved = [rows.row_of(document, entry) for entry in leaving]
        archived = rows.parse(rows.with_rows(rows.parse(b""), moved, header=b"archived"))
        assert rows_in(document) == rows_in(kept) + rows_in(archived)
        assert not due_entries(kept.entries, limits, TODAY)
    for entry in leaving:
        (back,) = rows.parse(rows.renewed(rows.row_of(document, entry), entry, TODAY)).entries
        assert not due_entries((back,), limits, TODAY)


def table(data):
    found = list(done_rows(decode(data)))
    assert {item.slug for item in found} == {item.slug for item in done_rows(decode(data), set())}
    for item in found:
        parse_day(item.completed)


def ledger_file(data):
    with contextlib.suppress(Problem):
        evidence = ledger.to_evidence(ledger.parse(decode(data), "file"))
        if records := ledger.to_records(evidence):
            again = ledger.to_evidence(ledger.parse(ledger.serialize(records, "mark", "  ").decode(), "file"))
            assert (again.learnings, again.distilled) == (evidence.learnings, evidence.distilled)


RECORDS = {
    ledger.Record(kind, "name", "2026-01-01T00:00:00.000Z", detail)
    for kind, detail in [("load", ""), ("learning", "promoted"), ("distillation", "failed"), ("recording", "manual")]
}
OLD_ROW = "  0a1b2c3d|bug|k|a | b\\\n\n  c|||2026-01-01|7d"
RECALLED = "  1a1b2c3d|bug|k|text|||2026-01-01||1||0.2|1|2026-06-29T08:00:00.000Z"
ROWS = (row("a", "2026-01-01"), OLD_ROW, row("b", "2026-06-30"), "summaries:", "  a.py: text", RECALLED)
TARGETS = {
    "memory": (memory, store_text(*ROWS).encode()),
    "table": (table, f"{TABLE_HEAD}| [`a`](x) | done | | 5 Jan 2026 |\n<!-- x -->\n```\n".encode()),
    "ledger": (ledger_file, ledger.serialize(RECORDS, "mark", "  ")),
}

if __name__ == "__main__":
    target, seed = TARGETS[sys.argv[1]]
    corpus = Path(tempfile.mkdtemp())
    (corpus / "seed").write_bytes(seed)
    atheris.Setup([sys.argv[0], *sys.argv[2:], str(corpus)], target)
    atheris.Fuzz()
