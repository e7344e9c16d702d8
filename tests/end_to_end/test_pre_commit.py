"""Real commits, through the real pre-commit and prek, with the hooks installed from this project's history."""

import json
import os
import re
import shutil

import junitparser
import pytest
import yaml

from living_memory import checks
from story import ARCHIVE, DATA, LEDGER, SHOP_FINDINGS, SIX, Repo, row, store_text, symlink

pytestmark = pytest.mark.xdist_group("pre-commit")
RUNNERS = ["pre-commit", "prek"]


def adopt(repo, source, *ids, runner="pre-commit", **settings):
    hooks = {"repo": str(source.root), "rev": source.git("rev-parse", "HEAD"), "hooks": [{"id": id} for id in ids]}
    repo.write(".pre-commit-config.yaml", yaml.safe_dump({"repos": [hooks], **settings}))
    repo.write("notes.txt", "start\n")
    repo.commit("Adopt")
    assert repo.spawn(runner, "install").code == 0


def commit(repo, *options, **env):
    done = repo.spawn("git", "commit", "--allow-empty", "-m", "Work", *options, env=env)
    assert done.code == 0, done
    return done.out + done.err


@pytest.fixture(params=["main", "worktree"])
def checkout(request, tmp_path):
    def of(repo):
        if request.param == "main":
            return repo
        repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
        shutil.copytree(repo / ".aioson/runtime", tmp_path / "linked/.aioson/runtime")
        return Repo(tmp_path / "linked", repo.now)

    return of


@pytest.mark.parametrize("runner", RUNNERS)
def test_warnings_show_an_ignored_store_is_archived_and_the_commit_lands(shop, source, runner, checkout):
    adopt(shop, source, "living-memory", runner=runner)
    work = checkout(shop)
    work.store(row("old", "2025-01-01"), row("pinned", "2025-01-01", pin=1))
    output = commit(work)
    assert all(subject.partition(":")[2] in output for subject, _ in SHOP_FINDINGS)
    assert "archived 1 entry, 1 remains active" in output
    assert "id-old" in work.read(ARCHIVE)
    assert (work.git("log", "-1", "--format=%s"), work.git("status", "--porcelain")) == ("Work", "")


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_tracked_store_with_unstaged_edits_is_reported_and_left_intact(shop, source, runner, checkout):
    shop.store(row("old", "2025-01-01"))
    shop.git("add", "-f", DATA)
    adopt(shop, source, "living-memory", runner=runner)
    work = checkout(shop)
    work.store(row("unstaged", "2025-01-01"), row("old", "2025-01-01"))
    assert f"git tracks {DATA}" in commit(work)
    assert work.read(DATA) == store_text(row("unstaged", "2025-01-01"), row("old", "2025-01-01"))
    assert not (work / ARCHIVE).exists()


@pytest.mark.parametrize("runner", RUNNERS)
def test_each_single_hook_runs_its_own_check_whatever_python_the_repository_asks_for(shop, source, runner):
    shop.write("AGENTS.md", "- See `lib/menu.ts`.\n- Freeze. <!-- expires: 2025-06-01 -->\n")
    shop.write("lib/menu.ts", "menu\n")
    shop.write(".cursor/rules/a.md", "---\nalwaysApply: true\n---\nA rule.\n")
    for name in ("web/AGENTS.md", "web/CLAUDE.md"):
        shop.write(name, "".join(f"- Rule {number} holds.\n" for number in range(6)))
    ids = [name.replace("_", "-") for name in checks.NAMES]
    adopt(shop, source, *ids, runner=runner, default_language_version={"python": "python3.9"})
    shop.git("rm", "-q", "lib/menu.ts")
    shop.git("add", shop.write("web/AGENTS.md", shop.read("web/AGENTS.md") + "- Bake at dawn, and never later.\n"))
    assert re.findall(r"\[WARN\] living-memory:(\w+)", commit(shop)) == list(checks.NAMES)


@pytest.mark.parametrize("runner", RUNNERS)
def test_an_old_python_first_on_path_blocks_no_commit(repo, source, runner, tmp_path):
    asked = ("sh", "-c", "python3.9 -c 'import sys; print(sys.executable)'")
    if not (old := repo.spawn(*asked, env={"PYENV_VERSION": "3.9"}).out.strip()):
        pytest.skip("needs Python 3.9")
    for name in ("python", "python3"):
        symlink(tmp_path / name, old)
    adopt(repo, source, "living-memory", runner=runner)
    homes = {"PREK_HOME": str(tmp_path / "prek"), "PRE_COMMIT_HOME": str(tmp_path / "pre-commit")}
    assert "Passed" in commit(repo, PATH=f"{tmp_path}{os.pathsep}{os.environ['PATH']}", **homes)


@pytest.mark.parametrize("update", ["pre-commit autoupdate", "prek update"])
def test_a_tag_is_what_an_update_finds(repo, source, tmp_path, update):
    tool = source.clone(tmp_path / "tool")
    repo.ok("init", "--repo", tool.root)
    tool.commit("Release")
    tool.git("tag", "v9.0.0")
    assert repo.spawn(*update.split()).code == 0
    assert yaml.safe_load(repo.read(".pre-commit-config.yaml"))["repos"][0]["rev"] == "v9.0.0"


@pytest.mark.parametrize("runner", RUNNERS)
def test_one_line_says_how_to_get_the_command(shop, source, runner, tmp_path):
    adopt(shop, source, "living-memory", runner=runner)
    assert "not on your PATH" not in commit(shop)
    shutil.rmtree(shop / ".git/living-memory")  # So that the findings are news again.
    without = [folder for folder in os.get_exec_path() if not shutil.which("living-memory", path=folder)]
    path = os.pathsep.join(without)
    alias = commit(shop, PATH=path).partition("To get it in this shell: ")[2].splitlines()[0]
    script = f"shopt -s expand_aliases\n{alias}\nliving-memory --version"
    assert shop.spawn("bash", "-c", script, env={"PATH": path}).out.startswith("living-memory 0")


@pytest.mark.parametrize(
    ("options", "published"), [((), True), (("-a",), True), (("--amend",), True), (("notes.txt",), False)]
)
def test_the_sync_hook_leaves_a_correct_index(shop, source, checkout, options, published, tmp_path):
    adopt(shop, source, "living-memory", "living-memory-sync")
    work = checkout(shop)
    work.write("notes.txt", "edited\n")
    if "notes.txt" not in options:
        work.git("add", work.write("staged.txt"))
    commit(work, *options)
    assert bool(work.git("ls-tree", "HEAD", f"{LEDGER}/")) == published
    assert work.git("status", "--porcelain") == ("" if {"-a", "notes.txt"} & set(options) else "M notes.txt")
    assert (work.git("diff", "--cached"), work.read("notes.txt")) == ("", "edited\n")
    assert work.clone(tmp_path / "ci").findings() == (SHOP_FINDINGS if published else set())


def test_from_existing_settings_to_a_fresh_clones_report(repo, source, tmp_path):
    repo.write(
        ".pre-commit-config.yaml",
        "repos:\n  - repo: local\n    hooks: [{id: ok, name: ok, entry: 'true', language: system}]\n",
    )
    repo.write(".claude/settings.json", '{"permissions": {"allow": ["Read"]}}')
    for name in ("used", "unused"):
        repo.write(f".claude/skills/{name}/SKILL.md")
    repo.commit()
    repo.ok("record", "load", ".claude/skills/unused")
    repo.mark(*SIX, every=25)

    repo.ok("init", "--recorders", "--repo", source.root, "--rev", source.git("rev-parse", "HEAD"))
    assert repo.spawn("pre-commit", "install").code == 0
    command = json.loads(repo.read(".claude/settings.json"))["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
    payload = {"cwd": str(repo.root), "tool_name": "Skill", "tool_input": {"skill": "used"}}
    repo.spawn("sh", "-c", command.replace("claude", f"claude --now {repo.stamp}"), stdin=json.dumps(payload).encode())
    repo.commit("Adopt living-memory")

    report = repo.clone(tmp_path / "ci").ok("check", "--format=junit", "--only=rule_staleness")
    (suite,) = junitparser.JUnitXml.fromstring(report.encode())
    assert {case.name: case.is_passed for case in suite} == {
        "rule:.claude/skills/used/SKILL.md": True,
        "rule:.claude/skills/unused/SKILL.md": False,
    }


def test_what_init_installs_prints_three_lines_on_a_clean_commit_and_on_the_first(repo, source):
    repo.write("AGENTS.md", "Be kind.\n")
    repo.ok("init", "--repo", source.root)
    repo.git("add", "-A")
    assert repo.spawn("pre-commit", "install", "--install-hooks").code == 0
    for _ in range(3):
        assert len(commit(repo, "--quiet").splitlines()) == 3
