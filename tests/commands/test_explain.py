import pytest

from story import row


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("rule:unused", ["from 2026-01-12", "2026-01-05T09:02:00.000Z, from the database", "warn (not_loaded)"]),
        ("used", ["rule_staleness: ok"]),
        ("learning:lost", ["A lesson", "rule:gone", "warn (rule_missing)"]),
        ("learning:kept", ["Last load", "learning_orphans: ok"]),
        ("feature:three", ["2026-01-26 (table, commit", "none on record", "warn (not_distilled)"]),
        ("entry:note", ["entry:id-note", "Due:                  2026-03-04", "ttl_archival: ok"]),
    ],
)
def test_the_evidence_behind_a_verdict(shop, subject, expected):
    shop.store(row("note", "2026-02-01"))
    text = shop.ok("explain", subject)
    assert [part for part in expected if part not in text] == []


def test_an_unknown_subject_gets_the_nearest_names(shop):
    done = shop.run("explain", "rule:unsed")
    assert (done.code, "Nearest: rule:unused" in done.err) == (1, True)
