import pytest

from story import DATA, SHOP_FINDINGS, row


def test_our_file_overrides_the_other_tools_files(repo):
    repo.write(".aioson/config/learning-loop.json", '{"staleness_window_features_min": 8}')
    repo.write(".toon-memory/memory/config.json", '{"maxEntries": 1}')
    repo.store(*(row(key, repo.today) for key in "abc"))
    assert (repo.timeline()["window"], repo.check("ttl_archival")["params"]["due"]) == (8, 2)
    repo.write(".living-memory.yaml", "staleness: {min_features: 2}\narchival: {max_entries: 2}")
    assert (repo.timeline()["window"], repo.check("ttl_archival")["params"]["due"]) == (2, 1)
    repo.write("other.yaml", "staleness: {min_features: 3}")
    assert repo.check("rule_staleness", "--config", "other.yaml")["params"] == {"window": 3}


def test_ignore_is_counted_and_lapses_after_until(shop):
    shop.write(".living-memory.yaml", f"ignore:\n- {{subject: 'rule:unused', reason: seasonal, until: {shop.today}}}")
    found = shop.check("rule_staleness")
    assert (found["status"], found["summary"]) == ("ok", "2 rules judged; 1 ignored")
    assert found["ignored"] == [{"subject": "rule:unused", "reason": "seasonal"}]
    shop.wait(1)
    assert shop.findings() == SHOP_FINDINGS


def test_ignore_takes_a_star(shop):
    shop.write(".living-memory.yaml", "ignore: [{subject: 'learning:*'}, {subject: 'feature:thr*'}]")
    assert shop.findings() == {("rule:unused", "not_loaded")}


def test_every_mistake_is_named_together(repo):
    repo.write(
        ".living-memory.yaml",
        "stalness: {}\narchival:\n  max_entries: many\n  archive_file: ../x.toon\n  max_entries: 3\n"
        "timeline: {close_pattern: '(x'}\nignore:\n  - {subject: fax}\n  - {subject: 'rule:a', until: 03/04/2026}\n"
        "rules: [{a: b}]\n",
    )
    notes = repo.check("settings")["notes"]
    assert [int(note.split(":")[1]) for note in notes] == [1, 3, 4, 5, 6, 8, 9, 10]
    assert "Nearest: staleness" in notes[0]
    assert "could be day or month first" in notes[6]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".living-memory.yaml", "archival: [unclosed"),
        (".living-memory.yaml", "archivl: {max_age_days: 900}"),
        (".living-memory.yaml", "<<<<<<< HEAD\na: 1\n=======\n>>>>>>> side\n"),
        (".toon-memory/memory/config.json", "{"),
    ],
)
def test_unreadable_settings_leave_the_checks_running_and_the_store_alone(shop, name, text):
    shop.store(row("old", "2025-01-01"))
    shop.write(name, text)
    before = shop.read(DATA)
    assert f"  {name}:" in shop.ok("hook")
    assert shop.run("archive").code == 1
    assert shop.findings() > SHOP_FINDINGS
    assert (shop.report()["ok"], shop.read(DATA)) == (False, before)
