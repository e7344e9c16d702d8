import os
import shutil
import subprocess

import pytest

from story import ARCHIVE, COMMAND, DATA, DATABASE, SHOP_FINDINGS, TABLE, Repo, row

CONFLICT = "<<<<<<< HEAD\n=======\n>>>>>>> side\n"


def statuses(repo):
    return [check["status"] for check in repo.report()["checks"]]


@pytest.mark.parametrize("damage", [lambda data: b"not a database" * 99, lambda data: data[:5000]])
def test_a_corrupt_database_is_an_error_and_accuses_nothing(shop, damage):
    shop.store()
    shop.write(DATABASE, damage((shop / DATABASE).read_bytes()))
    before = shop.files()
    assert f"{DATABASE} cannot be read" in shop.ok("hook")
    assert (statuses(shop), shop.findings(), shop.files()) == (["error"] * 3 + ["ok"] * 3 + ["skip"], set(), before)
    assert (shop.report()["ok"], shop.report()["failedCount"]) == (False, 3)


def test_an_old_database_without_the_tables_is_no_evidence(shop):
    for table in ("execution_events", "project_learnings", "evolution_log"):
        shop.sql(f"DROP TABLE {table}")
    assert statuses(shop) == ["skip"] * 4 + ["ok"] * 2 + ["skip"]


def test_bad_rows_are_counted_and_hide_nothing(shop):
    for at, payload in [(shop.stamp, "{"), (shop.stamp, None), (shop.stamp, "[1]"), ("soon", '{"target_slug": "x"}')]:
        shop.sql("INSERT INTO execution_events VALUES (NULL, 'rule_loaded', ?, ?)", at, payload)
    shop.sql("INSERT INTO project_learnings VALUES ('undated', x'ff', 'promoted', 'used', 'soon')")
    assert shop.findings() == SHOP_FINDINGS
    assert "left out 4 rule_loaded events" in shop.ok("check")
    assert "left out 1 learning" in shop.ok("check")


def test_conflict_markers_in_the_feature_table(shop):
    shop.write(TABLE, shop.read(TABLE) + CONFLICT)
    assert statuses(shop) == ["error", "warn", "error", "skip", "ok", "ok", "skip"]
    shop.git("add", TABLE)
    assert f"{TABLE}:11: unresolved merge conflict" in shop.ok("hook")
    assert "unresolved merge conflict" in shop.ok("timeline")


@pytest.mark.parametrize("name", [DATA, ARCHIVE])
def test_conflict_markers_in_the_store_are_a_refusal(shop, name):
    shop.store(row("old", "2025-01-01"))
    shop.write(name, shop.read(DATA) + CONFLICT)
    before = shop.files()
    assert f"{name}:4: unresolved merge conflict" in shop.ok("hook")
    assert (shop.run("archive").code, shop.files()) == (1, before)


def test_no_repository(shop):
    (shop / ".git").rename(shop.root.with_name("elsewhere"))
    assert shop.findings() == SHOP_FINDINGS
    shop.store(row("old", "2025-01-01"))
    before = shop.files()
    assert "Not a git repository" in shop.ok("hook")
    assert shop.files() == before
    assert "git init" in shop.run("record", "load", "used").err


def test_no_commits(shop):
    shop.git("checkout", "-q", "--orphan", "empty")
    assert "no commits yet" in shop.ok("check")
    assert "no commits yet" not in shop.ok("hook")
    assert shop.findings() == SHOP_FINDINGS


def test_no_git(shop, tmp_path):
    shop.store(row("old", "2025-01-01"))
    before = shop.files()
    done = shop.spawn(*COMMAND, "hook", env={"PATH": str(tmp_path)})
    assert (done.code, done.err, shop.files()) == (0, "", before)
    assert "git was not found" in done.out
    assert "[WARN] living-memory:learning_orphans" in done.out


@pytest.mark.parametrize("words", [["--nonsense"], ["--only", "x"], ["--project", "missing"], ["--now", "03/04/2026"]])
def test_usage_errors_exit_2_except_in_hooks(repo, words):
    for command, code in [(["check"], 2), (["hook"], 0), (["sync", "--hook"], 0)]:
        done = repo.run(*command, *words)
        assert (done.code, words[-1] in done.err) == (code, True)


def test_a_hook_exits_0_on_a_crash(repo, monkeypatch):
    monkeypatch.setattr("living_memory.checks.run", lambda *_: 1 / 0)
    done = repo.run("hook")
    assert (done.code, "ZeroDivisionError" in done.err) == (0, True)


def test_a_hook_exits_0_when_nobody_reads_its_output(shop):
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.call([*COMMAND, "hook"], cwd=shop.root, stdout=writer, stderr=writer) == 0
    os.close(writer)


def test_strict(shop, tmp_path):
    assert (shop.run("check").code, shop.run("check", "--strict").code) == (0, 1)
    assert Repo.create(tmp_path / "empty").run("check", "--strict").code == 0


def test_a_read_that_failed_is_not_tried_again(repo, tmp_path, monkeypatch):
    repo.write("AGENTS.md", "# Rules\n")
    repo.commit()
    repo.write(".git/index", "damaged" * 20)
    monkeypatch.setenv("GIT_TRACE", str(tmp_path / "trace"))
    assert set(statuses(repo)) == {"error"}
    assert (tmp_path / "trace").read_text().count("ls-files -zt") == 1


def test_a_failed_check_keeps_its_params(repo):
    repo.store()
    repo.commit()
    before = [set(check["params"]) for check in repo.report()["checks"]]
    repo.write(".git/index", "damaged" * 20)
    assert [set(check["params"]) for check in repo.report()["checks"]] == before


@pytest.fixture
def git_fails_at(tmp_path_factory, monkeypatch):
    """Puts a script before git that fails the commands with a given argument, and passes on the others."""
    if os.name == "nt":
        pytest.skip("The script needs a POSIX shell.")

    def install(argument):
        script = tmp_path_factory.mktemp("bin") / "git"
        refusal = f'case " $* " in *" {argument} "*) echo "fatal: disk error" >&2; exit 128;; esac'
        script.write_text(f'#!/bin/sh\n{refusal}\nexec "{shutil.which("git")}" "$@"\n')
        script.chmod(0o755)
        monkeypatch.setenv("PATH", str(script.parent), prepend=os.pathsep)

    return install


def test_findings_in_memory_files_outlive_a_later_failure(repo, git_fails_at):
    repo.write("AGENTS.md", "Prices are in `lib/menu.py`.\n")
    repo.write("lib/menu.py", "PRICES = {}\n")
    repo.commit()
    repo.git("mv", "lib/menu.py", "lib/card.py")
    repo.commit()
    git_fails_at("--exclude=node_modules")  # The search for personal files.
    check = repo.check("stale_references", "--personal")
    assert (check["status"], [finding["reason"] for finding in check["findings"]]) == ("error", ["path_moved"])


def test_the_page_says_what_only_it_failed_to_read(repo, git_fails_at):
    repo.commit("Start", "--allow-empty")
    repo.write("CLAUDE.md", "# Rules\n")
    git_fails_at("check-ignore")
    page = repo.ok("check", "--only", "distillation_lag", "--format", "html")
    assert "Part of this page is missing" in page
    assert "disk error" in page
