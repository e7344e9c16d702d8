"""Oversized and hostile input, in a process with capped memory."""

import os

import pytest

from story import ARCHIVE, COMMAND, DATA, LEDGER, TABLE, files_below, row

MIB = 1024 * 1024
SETTINGS = ".living-memory.yaml"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(40))


def capped(repo, *words):
    done = repo.spawn("sh", "-c", 'ulimit -d 300000 && exec "$@"', "-", *COMMAND, *words)
    assert done.code == 0
    assert "Internal error" not in done.err
    return done.out + done.err


@pytest.mark.parametrize(("name", "limit"), [(DATA, 64), (SETTINGS, 1), (TABLE, 16), (f"{LEDGER}/x.json", 64)])
def test_a_file_past_its_limit_is_refused_unread(repo, name, limit):
    os.truncate(repo.write(name), 2048 * MIB)
    assert f"{name} is larger than the limit of {limit} MiB" in capped(repo, "hook")


def test_a_long_rule_is_fine_but_endless_front_matter_is_not(repo):
    os.truncate(repo.write(".claude/rules/long.md", "---\npaths: gone/**\n---\n" + "text" * 99), 2048 * MIB)
    repo.write(".claude/rules/endless.md", "---\n" + "a: b\n" * MIB)
    repo.write(".claude/rules/bomb.md", f"---\n{BOMB}---\n")
    repo.git("commit", "--allow-empty", "-m", "Start")
    output = capped(repo, "hook")
    assert "endless.md:1: the front matter does not end within 1 MiB" in output
    assert "long.md' is scoped to gone/**" in output


@pytest.mark.parametrize("text", [BOMB, "ignore: " + "[" * 200 + "]" * 200])
def test_yaml_nesting_and_aliases(repo, text):
    repo.write(SETTINGS, text)
    assert "past the limit of 32 levels of nesting or 200 aliases" in capped(repo, "hook")


def test_endless_nesting(repo):
    repo.write(SETTINGS, "ignore: " + "[" * 500_000)
    assert "nesting" in capped(repo, "hook")


def test_a_pipe_in_place_of_a_file(repo):
    os.mkfifo(repo / SETTINGS)
    assert "is not a regular file" in capped(repo, "hook")


@pytest.mark.parametrize("command", [["hook"], ["sync", "--hook"]])
def test_a_hook_that_overruns_gives_up(repo, command):
    repo.write(SETTINGS, "timeline: {close_pattern: '(?P<slug>(a+)+)b'}")
    repo.commit("a" * 60)
    assert "gave up after 1 s" in capped(repo, *command, "--timeout=1")


@pytest.mark.parametrize("link", [".toon-memory", DATA, ARCHIVE, ".living-memory", LEDGER, "report.xml"])
def test_a_symlink_cannot_make_a_hook_write_outside_the_project(shop, tmp_path, link):
    shop.store(row("old", "2025-01-01"))
    outside = tmp_path / "outside"
    outside.mkdir()
    (shop / link).parent.mkdir(exist_ok=True)
    if (shop / link).exists():
        (shop / link).rename(outside / "target")
    (shop / link).symlink_to(outside / "target")
    before = files_below(outside)
    output = capped(shop, "hook", "--report=junit=report.xml") + capped(shop, "sync", "--hook")
    assert ("leads out" in output, files_below(outside)) == (True, before)


@pytest.mark.parametrize("name", ["../../../x.toon", "/tmp/x.toon", "../../.git/config", "data.toon", "config.json"])
def test_a_setting_cannot_aim_the_archive_elsewhere(repo, tmp_path, name):
    repo.store(row("old", "2025-01-01"))
    repo.write(SETTINGS, f"archival: {{archive_file: {name}}}")
    before = files_below(tmp_path)
    assert "archive_file" in repo.ok("hook")
    assert files_below(tmp_path) == before


def test_a_planted_temporary_file_is_not_followed(repo, tmp_path):
    repo.store(row("old", "2025-01-01"))
    (repo / f"{ARCHIVE}.living-memory.tmp").symlink_to(tmp_path / "victim")
    assert ("archived 1 entry" in repo.ok("hook"), (tmp_path / "victim").exists()) == (True, False)


def test_a_hook_does_not_overwrite_a_tracked_report(repo):
    repo.write("report.xml", "tracked")
    repo.commit()
    assert "git tracks report.xml" in repo.run("hook", "--report=junit=report.xml").err
    assert repo.read("report.xml") == "tracked"
