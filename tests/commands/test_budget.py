"""A hook whose caches are behind tells of the change at once, and reads history over several commits."""

import random
import shutil

import pytest
from naming_story import findings, move, remove, scripts, start

from living_memory.git import history
from story import rounds, row

CACHE = ".git/living-memory/cache"
MEMORY = "".join(f"- See `lib/{name}.ts`.\n" for name in "abcd") + "- Run `npm run lint`.\n- Call `parse_prices`.\n"


@pytest.fixture(autouse=True)
def _no_time(monkeypatch):
    """Each hook then pauses after its second piece of work."""
    monkeypatch.setenv("LIVING_MEMORY_BUDGET", "0")
    monkeypatch.delenv("CI", raising=False)


@pytest.fixture
def shop(repo):
    files = {"AGENTS.md": MEMORY, "package.json": scripts("lint"), "till.py": "def parse_prices():\n    pass\n"}
    start(repo, files, *(f"lib/{name}.ts" for name in "abcd"))
    remove(repo, "lib/a.ts")
    remove(repo, "lib/b.ts")
    return repo


def stage_work(repo):
    repo.git("add", repo.write("work.txt", repo.git("rev-parse", "HEAD")))


def commits_until_done(repo, *options):
    """What the hooks of further commits say, up to the first that counts known findings."""
    said = []
    while "known finding" not in "".join(said):
        assert len(said) < 60
        stage_work(repo)
        said.append(repo.ok("hook", *options))
        repo.commit()
    return said


def test_what_the_commit_breaks_is_told_at_once_and_the_backlog_later(shop):
    move(shop, "lib/c.ts", "core/c.ts")
    shop.write("package.json", "{}")
    shop.write("till.py", "def read_prices():\n    pass\n")
    shop.git("add", "-A")
    first = shop.ok("hook")
    assert "This commit moves lib/c.ts to core/c.ts." in first
    assert "This commit renames `parse_prices` to `read_prices`." in first
    assert "AGENTS.md:5 names npm run lint" in first
    assert "lib/a.ts" not in first
    assert first.startswith("[WARN] living-memory:stale_references (3 stale references; fix can repair 2)\n")
    assert "clone" not in first
    shop.commit()
    later = "".join(commits_until_done(shop))
    assert (later.count("names lib/a.ts"), later.count("names lib/b.ts")) == (1, 1)
    assert "lib/c.ts" not in later
    assert "3 known findings" in later


def test_a_hook_that_pauses_without_news_says_nothing(shop):
    stage_work(shop)
    assert shop.ok("hook") == ""


def test_a_hook_that_pauses_still_tells_what_it_archived(shop):
    shop.write(".gitignore", ".toon-memory/\n")
    shop.store(row("old", "2025-01-01"))
    stage_work(shop)
    said = shop.ok("hook")
    assert "(archived 1 entry)" in said
    assert "lib/a.ts" not in said


@pytest.mark.parametrize("options", [["--format=json"], ["--report=junit=.git/report.xml"], ["--dry-run"]])
def test_a_report_is_never_cut_short(shop, options):
    stage_work(shop)
    assert "lib/a.ts" in shop.ok("hook", *options)


def test_a_run_that_no_commit_follows_goes_to_the_end(shop, monkeypatch):
    assert "lib/a.ts" in shop.ok("hook")  # Nothing is staged, as under `pre-commit run --all-files`.
    shutil.rmtree(shop / ".git/living-memory")
    stage_work(shop)
    monkeypatch.setenv("CI", "true")
    assert "lib/a.ts" in shop.ok("hook")


def test_a_run_that_cannot_save_its_work_goes_to_the_end(shop):
    shop.write(CACHE, "a file in place of the folder")
    stage_work(shop)
    assert "lib/a.ts" in shop.ok("hook")


def test_a_budget_that_is_no_number(shop, monkeypatch):
    monkeypatch.setenv("LIVING_MEMORY_BUDGET", "soon")
    assert "LIVING_MEMORY_BUDGET is not a number of seconds" in shop.run("hook").err


def test_a_long_history_is_read_over_several_commits(shop, monkeypatch):
    monkeypatch.setattr(history, "_AT_ONCE", 25)
    shop.pad(250)
    said = commits_until_done(shop, "--only=stale_references")
    assert len(said) > 5
    assert "".join(said).count("names lib/a.ts") == 1


def test_commits_that_always_bring_new_work_do_not_keep_the_backlog_untold(shop):
    said = []
    for number in range(21):
        for name in ("a", "b"):
            shop.git("add", shop.write(f"{name}/AGENTS.md", f"Rule {name} {number}.\n"))
        said.append(shop.ok("hook"))
        shop.commit()
    assert ["lib/a.ts" in text for text in said] == [False] * 20 + [True]


@pytest.mark.parametrize("seed", range(rounds(2, thoroughly=8)))
def test_hooks_that_went_on_over_several_commits_tell_each_finding_of_a_fresh_check_once(shop, seed):
    harms = [
        lambda: move(shop, "lib/c.ts", "core/c.ts"),
        lambda: (shop / "lib/d.ts").unlink(),
        lambda: shop.write("package.json", "{}"),
        lambda: shop.write("till.py", "def read_prices():\n    pass\n"),
        lambda: shop.write("AGENTS.md", f"{MEMORY}- Be kind.\n"),
    ]
    said = []
    for harm in random.Random(seed).sample(harms, 4):
        harm()
        shop.git("add", "-A")
        said.append(shop.ok("hook"))
        shop.commit()
    said += commits_until_done(shop)
    kept = findings(shop)
    shutil.rmtree(shop / CACHE)
    fresh = findings(shop)
    assert kept == fresh
    told = [line.strip() for line in "".join(said).splitlines() if " names " in line]
    assert sorted(told) == sorted(f"AGENTS.md:{found['line']} names {found['reference']}" for found in fresh)


@pytest.mark.parametrize("is_merged", [True, False])
def test_since_needs_only_the_base_and_a_commit_that_merges_into_it(shop, tmp_path, is_merged):
    shop.git("checkout", "-qb", "work")
    move(shop, "lib/c.ts", "core/c.ts")
    shop.commit()
    shop.git("checkout", "-q", "main")
    start(shop, {}, "lib/a.ts")  # The branch lacks this file, but has not removed it.
    shop.git("checkout", "-qb", "request", "main" if is_merged else "work")
    shop.git("merge", "-q", "--no-edit", "work")
    clone = shop.clone(tmp_path / "ci", "--depth=1", "--no-single-branch")
    done = clone.run("check", "--since", "origin/main", "--strict")
    assert (done.code, "moves lib/c.ts to core/c.ts." in done.out) == (int(is_merged), is_merged)
    assert "lib/a.ts" not in done.out
    assert "Not everything was judged" in done.out or "Nothing was judged" in done.out


def test_a_paused_hook_tells_of_a_heading_with_punctuation_inside_a_word(shop):
    start(shop, {"CLAUDE.md": "See [it](guide.md#nodejs-setup).\n", "guide.md": "# Guide\n## Node.js setup\n"})
    shop.git("add", shop.write("guide.md", "# Guide\n"))
    said = shop.ok("hook")
    assert ("nodejs-setup" in said, "lib/a.ts" in said) == (True, False)
