"""A cached run and an uncached one give the same report."""

import shutil
from pathlib import Path

import pytest

import living_memory
from living_memory.usage import aioson as loads
from story import COMMAND, DATABASE, Repo, tell_shop

CACHE = ".git/living-memory/cache"


def same_with_and_without(repo):
    """Leaves the cache as the cached run wrote it, so that stale state can pile up."""
    cached = repo.report()
    (repo / CACHE).rename(repo / ".git/aside")
    uncached = repo.report()
    shutil.rmtree(repo / CACHE, ignore_errors=True)
    (repo / ".git/aside").rename(repo / CACHE)
    assert cached == uncached
    return {finding["subject"] for check in cached["checks"] for finding in check["findings"]}


@pytest.fixture
def big(repo):
    repo.write(".claude/rules/a.md", "---\npaths: lib/**\n---\n")
    repo.write("lib/a.py")
    repo.commit()
    repo.wait(100)
    tell_shop(repo)
    repo.pad(220)
    repo.sql(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) INSERT INTO execution_events "
        """SELECT NULL, 'rule_loaded', ?, '{"target_slug": "used"}' FROM n""",
        *(loads.WORTH_CACHING, repo.stamp),
    )
    repo.report()
    assert len(list((repo / CACHE).iterdir())) >= 3
    return repo


def test_the_next_commit_reads_only_what_is_new(big, tmp_path, monkeypatch):
    old = big.git("rev-parse", "HEAD")
    big.close("seven")
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    big.report()
    logs = [line for line in (tmp_path / "trace").read_text().splitlines() if "built-in: git log" in line]
    assert logs
    assert all(f"^{old}" in line or "--stdin" in line for line in logs)
    assert "feature:seven" in same_with_and_without(big)


def test_branch_switches_merges_amends_and_rebases(big):
    big.git("checkout", "-qb", "side", "main~3")
    big.write("lib/a.py", "changed")
    big.mark("on-side")
    assert "feature:on-side" in same_with_and_without(big)
    big.git("checkout", "-q", "main")
    big.close("on-main")
    assert "feature:on-side" not in same_with_and_without(big)
    big.git("merge", "--no-edit", "side")
    assert "rule:.claude/rules/a.md" not in same_with_and_without(big)
    big.git("checkout", "-q", "side")
    big.git("rebase", "main^")
    same_with_and_without(big)
    big.commit("Feature-Close: amended", "--amend")
    big.git("branch", "-qD", "main")
    big.git("reflog", "expire", "--expire=now", "--all")
    big.git("gc", "-q", "--prune=now")
    assert {"feature:amended", "feature:on-side"} & same_with_and_without(big) == {"feature:amended"}


def test_a_deepened_clone(big, tmp_path):
    big.ok("sync")
    big.commit()
    clone = big.clone(tmp_path / "ci", "--depth=210")
    clone.report()
    assert "rule:unused" not in same_with_and_without(clone)
    clone.git("fetch", "-q", "--unshallow")
    assert "rule:unused" in same_with_and_without(clone)


def test_a_changed_pattern(big):
    big.write(".living-memory.yaml", "timeline: {close_pattern: 'filler (?P<slug>7)$'}")
    assert "feature:7" in same_with_and_without(big)


def test_a_grown_pruned_and_replaced_database(big, tmp_path):
    original = (big / DATABASE).read_bytes()
    big.load("unused")
    big.load("used")
    assert "rule:unused" not in same_with_and_without(big)
    big.sql("DELETE FROM execution_events WHERE payload_json LIKE '%unused%'")
    assert "rule:unused" in same_with_and_without(big)
    big.write(DATABASE, original)
    same_with_and_without(big)
    other = Repo(tmp_path / "other")
    other.write(DATABASE, original)
    other.sql("""UPDATE execution_events SET payload_json = '{"target_slug": "unused"}'""")
    big.write(DATABASE, (other / DATABASE).read_bytes())
    assert {"rule:used", "rule:unused"} & same_with_and_without(big) == {"rule:used"}


def test_a_damaged_or_unwritable_cache_only_costs_time(big):
    expected = big.report()
    for file in (big / CACHE).iterdir():
        file.write_bytes(file.read_bytes().replace(b"used", b"esud").replace(b"five", b"evif")[:-1] + b" ")
    assert big.report() == expected
    shutil.rmtree(big / CACHE)
    big.write(CACHE, "a file, so that not even root can write below it")
    assert big.report() == expected


def test_more_inferred_features_than_the_cache_keeps(repo):
    repo.write(".claude/rules/a.md", "---\npaths: lib/**\n---\n")
    repo.write("lib/a.py")
    repo.commit()
    repo.wait(100)
    repo.pad(1600, "feat: number {}")
    repo.report()
    for _ in range(2):
        repo.git("reset", "-q", "--hard", "HEAD~350")
        assert same_with_and_without(repo) == {"rule:.claude/rules/a.md"}
    repo.git("reset", "-q", "--hard", "main@{2}")
    assert len(repo.slugs()) == 1600


@pytest.mark.parametrize("module", ["__init__.py", "dates.py", "usage/features.py"])
def test_a_cache_that_other_code_filled_is_not_used(repo, tmp_path, module):
    package = tmp_path / "code/living_memory"
    shutil.copytree(Path(living_memory.__file__).parent, package)
    repo.commit()

    def reads_the_history():
        trace = tmp_path / "trace"
        trace.write_text("")
        assert repo.spawn(*COMMAND, "check", env={"PYTHONPATH": str(package.parent), "GIT_TRACE": str(trace)}).code == 0
        return "built-in: git log" in trace.read_text()

    assert (reads_the_history(), reads_the_history()) == (True, False)
    with (package / module).open("a") as file:
        file.write("# changed\n")
    assert reads_the_history()


def test_gitpython_is_imported_for_history_and_not_for_the_commits_since_the_last_run(repo):
    def imports_it():
        done = repo.spawn(COMMAND[0], "-X", "importtime", "-m", "living_memory", "check", "--now", repo.stamp)
        assert "names lib/old.py" in done.out
        return " git.cmd\n" in done.err

    repo.write("AGENTS.md", "Start at `lib/old.py`.\n")
    repo.write("lib/old.py", "old = 1\n")
    repo.write("lib/new.py")
    repo.commit()
    repo.git("rm", "-q", "lib/old.py")
    repo.commit()
    assert imports_it()
    repo.write("lib/new.py", "new = 1\n")
    repo.commit()
    assert not imports_it()
