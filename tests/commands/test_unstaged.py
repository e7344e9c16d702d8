"""`check` and `fix` see the working tree's changes, and write nothing to git for it."""

import os
from datetime import datetime, timedelta, timezone

import pytest
from naming_story import findings, move, scripts, stale, start

from story import files_below

MEMORY = "- See `lib/menu.ts`.\n- See `lib/tax.ts`.\n- Run `npm run lint`.\n- Call `parse_prices`.\n"
DECLARATION = "def parse_prices():\n    pass\n"


@pytest.fixture
def shop(repo):
    start(
        repo,
        {"AGENTS.md": MEMORY, "package.json": scripts("lint"), "till.py": DECLARATION},
        "lib/menu.ts",
        "lib/tax.ts",
    )
    return repo


def in_git(repo):
    return {name: data for name, data in files_below(repo / ".git").items() if "living-memory" not in str(name)}


@pytest.mark.parametrize("setting", ["core.splitIndex", "core.autocrlf", "core.untrackedCache"])
def test_a_move_a_deletion_and_an_edit_count_and_git_stays_as_it_is(shop, setting, tmp_path):
    shop.git("config", setting, "true")
    shop.git("update-index", "--refresh")
    move(shop, "lib/menu.ts", "core/menu.ts")
    (shop / "lib/tax.ts").unlink()
    shop.write("package.json", "{}")
    shop.write("till.py", DECLARATION.replace("parse", "read"))
    before, scratch = in_git(shop), tmp_path / "scratch"
    scratch.mkdir()
    expected = {"lib/menu.ts": "core/menu.ts", "lib/tax.ts": None, "npm run lint": None, "parse_prices": "read_prices"}
    assert stale(shop) == expected
    assert "The uncommitted change moves lib/menu.ts to core/menu.ts." in findings(shop)[0]["message"]
    assert shop.spawn("living-memory", "fix", env={"TMPDIR": str(scratch)}).code == 0
    assert shop.read("AGENTS.md") == MEMORY.replace("lib/menu", "core/menu").replace("parse", "read")
    assert (in_git(shop), os.listdir(scratch)) == (before, [])


def test_a_name_that_moved_to_a_new_file_is_not_gone(shop):
    shop.write("till.py", "pass\n")
    shop.write("prices.py", DECLARATION)
    assert stale(shop) == {}


def test_a_stray_file_hides_no_finding_of_a_clean_checkout(shop):
    start(shop, {"till.py": "pass\n"})
    shop.write("scratch.py", DECLARATION)
    shop.write("AGENTS.md", f"{MEMORY}- Be kind.\n")
    assert stale(shop) == {"parse_prices": None}


def test_the_hook_judges_only_what_is_staged(shop):
    (shop / "lib/tax.ts").unlink()
    assert stale(shop) == {"lib/tax.ts": None}
    assert shop.ok("hook") == ""


def test_undoing_the_change_ends_its_finding(shop):
    shop.write("till.py", "pass\n")
    assert stale(shop) == {"parse_prices": None}
    shop.git("checkout", "till.py")
    assert stale(shop) == {}


def test_a_file_may_become_a_folder_and_a_nested_repository_is_left_alone(shop):
    (shop / "till.py").unlink()
    shop.write("till.py/main.py", DECLARATION)
    shop.git("init", "-q", "nested")
    assert stale(shop) == {}


def test_a_move_of_which_only_the_removal_is_staged(shop):
    move(shop, "lib/menu.ts", "core/menu.ts")
    shop.git("add", "-u")
    assert stale(shop) == {"lib/menu.ts": "core/menu.ts"}


@pytest.mark.parametrize("folder", ["tmp", "dist", ".claude/worktrees/a/lib"])
def test_a_copy_in_a_folder_for_copies_is_no_move(shop, folder):
    move(shop, "lib/menu.ts", f"{folder}/menu.ts")
    assert stale(shop) == {"lib/menu.ts": None}


def test_a_copy_from_before_the_last_commit_is_no_move(shop):
    shop.write("trials/menu.ts", shop.read("lib/menu.ts"))
    shop.now = datetime.now(timezone.utc) + timedelta(hours=1)
    shop.git("commit", "-q", "--allow-empty", "-m", "Later")
    (shop / "lib/menu.ts").unlink()
    assert stale(shop) == {"lib/menu.ts": None}


def test_a_file_that_git_could_not_convert_stops_nothing(shop):
    start(shop, {".gitattributes": "*.ps1 working-tree-encoding=UTF-16\n*.ts -filter\n"})
    shop.write("new.ps1", "odd")
    move(shop, "lib/menu.ts", "core/menu.ts")
    assert stale(shop) == {"lib/menu.ts": "core/menu.ts"}
