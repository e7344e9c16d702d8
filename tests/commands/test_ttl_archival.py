import pytest

from story import ARCHIVE, DATA, row, store_text

CHECK = "ttl_archival"
NOW = ("--now", "2026-06-30T23:59:59Z")


def due(repo):
    return {subject.removeprefix("entry:id-"): reason for subject, reason in repo.verdicts(CHECK, *NOW).items()}


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"date": "2026-05-31"}, None),
        ({"date": "2026-05-30"}, "too_old"),
        ({"date": "2026-06-23", "ttl": "7d"}, "ttl_expired"),
        ({"date": "2026-06-24", "ttl": "7D"}, None),
        ({"date": "2026-06-16", "ttl": "2w"}, "ttl_expired"),
        ({"date": "2026-06-29", "ttl": "24h"}, "ttl_expired"),
        ({"date": "2026-06-30", "ttl": "1h"}, None),
        ({"date": "2026-06-30", "ttl": "2026-06-30"}, "ttl_expired"),
        ({"date": "2026-01-01", "ttl": "2026-07-01"}, None),
        ({"date": "2026-01-01", "ttl": "999999999w"}, None),
        ({"date": "2026-01-01", "pin": 3}, None),
        ({"date": "2026-01-01", "importance": "critical"}, None),
        ({"date": "2026-01-01", "importance": "high"}, "too_old"),
        ({"date": "2026-06-01", "ttl": "2026-06-02", "pin": 1, "importance": "critical"}, "ttl_expired"),
        ({"date": "2026-01-01", "ttl": "2026-13-45"}, "unreadable"),
        ({"date": "03/04/2026", "ttl": "2026-05-01"}, "unreadable"),
        ({"date": "", "ttl": "2026-05-01"}, "unreadable"),
        ({"date": "yesterday"}, "unreadable"),
    ],
)
def test_when_an_entry_is_due(repo, fields, reason):
    repo.store(row("x", **fields), row("fresh", "2026-06-30"))
    assert due(repo) == ({"x": reason} if reason else {})
    repo.ok("archive", *NOW)
    assert ("id-x" in repo.read(DATA)) == (reason in (None, "unreadable"))


def test_the_two_exemptions_can_be_turned_off(repo):
    repo.store(row("pinned", "2026-01-01", pin=1), row("waiting", "2026-01-01", "2027-01-01"))
    repo.write(".living-memory.yaml", "archival: {keep_pinned: false, ttl_overrides_age: false}")
    assert due(repo) == {"pinned": "too_old", "waiting": "too_old"}


@pytest.mark.parametrize("cap", range(1, 7))
def test_the_cap_takes_obsolete_then_least_important_then_oldest(repo, cap):
    repo.store(
        row("popular", "2026-06-10", accessed=9),
        row("tied-newer", "2026-06-24"),
        row("tied-older", "2026-06-20", accessed=1),
        row("obsolete", "2026-06-30", accessed=5, status="obsolete"),
        row("pinned", "2026-06-01", pin=1),
        row("critical", "2026-06-01", importance="critical"),
    )
    repo.write(".toon-memory/memory/config.json", f'{{"maxEntries": {cap}}}')
    assert due(repo) == dict.fromkeys(["obsolete", "tied-older", "tied-newer", "popular"][: 6 - cap], "over_cap")


def test_the_default_cap_is_100(repo):
    repo.store(*(row(f"n{number}", "2026-06-30") for number in range(101)))
    assert due(repo) == {"n100": "over_cap"}


def test_rows_move_byte_for_byte_and_only_counts_change(repo):
    odd = row("odd", "2026-01-01", content="a \\| b\\n\x0c\u2028\x85 \udcff C:\\\\")
    kept = row("kept", "2026-06-30")
    tail = f"stray line\n\n  summaries:\n  a.py: x|b|c|d|e|f|2026-01-01\n[9|]\n{kept}"
    repo.write(DATA, f"version: 1\nentries[7|]{{id}}:\n{odd}\n{kept}\n{tail}")
    repo.write(ARCHIVE, f"version: 1\narchived:\n\narchived[5|]{{id}}:\n{row('first', '2025-01-01')}")
    assert "archived 1 entry, 2 remain active" in repo.ok("archive", *NOW)
    assert repo.read(DATA) == f"version: 1\nentries[1|]{{id}}:\n{kept}\n{tail}"
    assert repo.read(ARCHIVE) == f"version: 1\narchived:\n\narchived[2|]{{id}}:\n{odd}\n{row('first', '2025-01-01')}"


@pytest.mark.parametrize("folder", [".toon-memory/memory", ".opencode/memory"])
@pytest.mark.parametrize("tail", ["", "||0||0.30|1||0||agent|active"])
def test_rows_from_before_escaping(repo, folder, tail):
    rows = [
        f"  0a1b2c3d|bug|folder|D:\\tmp\\||win|2026-05-01{tail}",
        f"  1a1b2c3d|bug|lines|first\n\nsummaries:\n  last|a.py|tag|2026-05-01{tail}",
        f"  2a1b2c3d|bug|table|| a | b |\n| 1 | 2 | 3 |\nend|||2026-05-01{tail}",
        f"  3a1b2c3d|bug|pipe|ls | wc||shell|2026-05-01{tail}",
    ]
    repo.write(f"{folder}/data.toon", "version: 1\n[4|]\n" + "\n".join(rows) + "\n")
    assert repo.check(CHECK, "--now", "2026-05-20")["params"] == {"archived": 0, "due": 0, "active": 4}
    repo.ok("archive", *NOW)
    assert repo.read(f"{folder}/data.toon") == "version: 1\n[0|]\n"
    assert repo.read(f"{folder}/archive.toon").endswith(":\n" + "\n".join(rows) + "\n")


def test_an_old_row_that_ends_a_field_in_a_backslash_keeps_its_date_and_ttl(repo):
    repo.store("  id-x|bug|x|D:\\tmp\\||win|2026-01-01|2027-01-01|0||0.30")
    assert due(repo) == {}


def test_an_unreadable_row_is_named_and_swallows_no_other(repo):
    repo.store("  0a1b2c3d|bug|cut-off|text", row("old", "2026-01-01"))
    assert due(repo) == {"entry:0a1b2c3d": "unreadable", "old": "too_old"}
    assert f"{DATA}:3 stays" in repo.ok("archive", *NOW)
    assert repo.read(DATA) == store_text("  0a1b2c3d|bug|cut-off|text")


def test_a_row_put_back_by_the_server_is_not_archived_twice_but_twins_both_are(repo):
    twins = [row("old", "2026-01-01")] * 2
    for _ in range(2):
        repo.store(*twins)
        repo.ok("archive", *NOW)
        assert (repo.read(ARCHIVE).count("id-old"), repo.read(DATA)) == (2, store_text())


@pytest.mark.parametrize("command", [["check"], ["archive", "--dry-run"], ["hook", "--dry-run"]])
def test_looking_changes_nothing(repo, command):
    repo.store(row("old", "2026-01-01"))
    before = repo.files()
    assert "old" in repo.ok(*command, *NOW)
    assert repo.files() == before


def test_with_nothing_due_nothing_is_written(repo):
    repo.store(row("fresh", "2026-06-30"))
    folder = (repo / DATA).parent
    before = folder.stat().st_mtime_ns
    repo.ok("archive", *NOW)
    assert folder.stat().st_mtime_ns == before


@pytest.mark.parametrize(("tracked", "archived"), [(None, 1), (DATA, 0), (ARCHIVE, 0)])
def test_a_hook_archives_only_what_git_does_not_track(repo, tracked, archived):
    repo.store(row("old", "2026-01-01"))
    repo.write(ARCHIVE, "version: 1\n")
    if tracked:
        repo.git("add", "-f", tracked)
    output = repo.ok("hook", *NOW)
    assert repo.read(ARCHIVE).count("id-old") == archived
    assert (f"git tracks {tracked}" if tracked else "(archived 1 entry, 0 remain active)") in output


def test_an_ignored_entry_stays(repo):
    repo.store(row("old", "2026-01-01"))
    repo.write(".living-memory.yaml", "ignore: [{subject: 'entry:id-old'}]")
    assert repo.ok("hook", *NOW) == ""
    assert "1 remains active; 1 ignored" in repo.ok("check", *NOW)


def test_expired_rules_are_reported_and_never_moved(repo):
    repo.rule("today", "expires: 2026-06-30")
    repo.rule("vague", "expires: 03/04/2026")
    repo.write(".claude/rules/past.md", "---\nexpires: '2026-06-29'\n---\n")
    assert due(repo) == {"rule:.claude/rules/past.md": "rule_expired", "rule:vague": "unreadable"}
    before = repo.files()
    repo.ok("hook", *NOW)
    assert repo.files() == before
