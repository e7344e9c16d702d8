"""What a request gets: `fix --since`, its patch, the summary and the JUnit body."""

import re

import junitparser
import pytest
from markdown_it import MarkdownIt

from story import Repo, symlink

MEMORY = "See `lib/old.ts`.\n\nPrices are in `lib/menu.ts`.\n\nRead `lib/menu.ts` first.\n"
REPAIRED = MEMORY.replace("menu", "prices")


def request(project, memory=MEMORY, name="AGENTS.md"):
    """A branch that moves one file, from a base that has one repairable finding already."""
    project.write(name, memory)
    project.write("lib/old.ts", "old\n")
    project.write("lib/menu.ts", "menu\n")
    project.commit()
    project.git("mv", "lib/old.ts", "lib/older.ts")
    project.commit()
    project.git("switch", "-qc", "change")
    project.git("mv", "lib/menu.ts", "lib/prices.ts")
    project.commit("Rename the menu")
    return project


def assert_the_patch_is_what_fix_writes(repo, project, tmp_path):
    patch = tmp_path / "memory.patch"
    project.ok("check", "--since=main", f"--report=patch={patch}")
    assert repo.git("status", "--porcelain") == ""
    repo.git("apply", "--index", patch)
    patched = repo.git("write-tree")
    repo.git("reset", "-q", "--hard")
    project.ok("fix", "--since=main")
    repo.git("add", "-A")
    assert repo.git("write-tree") == patched != repo.git("rev-parse", "HEAD^{tree}")


def test_fix_since_leaves_the_backlog(repo):
    assert "Repaired 2 findings" in request(repo).ok("fix", "--since", "main")
    assert repo.read("AGENTS.md") == REPAIRED
    assert repo.ok("fix", "--since", "main") == "Nothing to repair.\n"


@pytest.mark.parametrize("base", ["gone", ""])
def test_fix_since_changes_nothing_without_its_base(repo, base):
    done = request(repo).run("fix", f"--since={base}")
    assert (done.code, "There is no commit" in done.err, repo.read("AGENTS.md")) == (2, True, MEMORY)


@pytest.mark.parametrize(
    ("memory", "name"),
    [
        (MEMORY, "AGENTS.md"),
        (MEMORY.rstrip(), "AGENTS.md"),
        (b"\xef\xbb\xbf" + MEMORY.replace("\n", "\r\n").encode(), "AGENTS.md"),
        (MEMORY.replace("\n", "\r").encode(), "AGENTS.md"),
        (MEMORY.replace("\n\nP", "\ncaf\xe9 \f\nP").encode("latin-1"), "AGENTS.md"),
        (MEMORY, '.claude/rules/caf\xe9 "menu".md'),
    ],
)
@pytest.mark.parametrize("folder", [".", "apps/shop"])
def test_the_patch_keeps_every_byte(repo, tmp_path, memory, name, folder):
    project = Repo(repo / folder)
    project.write(".living-memory.yaml", "{}\n")
    assert_the_patch_is_what_fix_writes(repo, request(project, memory, name), tmp_path)


def test_the_patch_renames_and_relinks(repo, tmp_path):
    repo.write("docs/agents.md", "Be kind.\n")
    symlink(repo / "CLAUDE.md", "docs/agents.md")
    request(repo)
    repo.write(".cursor/rules/api.md", "---\nalwaysApply: true\n---\nBe brief.\n")
    repo.git("mv", "docs", "manual")
    repo.commit()
    assert_the_patch_is_what_fix_writes(repo, repo, tmp_path)
    assert ((repo / ".cursor/rules/api.mdc").exists(), repo.read("CLAUDE.md")) == (True, "Be kind.\n")


def test_no_report_shows_a_line_of_an_agents_settings(repo):
    repo.write("tools/run.js", "run\n")
    request(repo, '{"mcpServers": {"a": {"command": "node", "args": ["tools/run.js", "hunter2"]}}}\n', ".mcp.json")
    repo.git("mv", "tools", "scripts")
    repo.commit()
    summary = repo.ok("check", "--since=main", "--format=markdown", "--report=patch=memory.patch")
    assert (repo.read("memory.patch"), "hunter2" in summary, "leaves out 1 finding" in summary) == ("", False, True)


@pytest.mark.parametrize(
    ("variables", "address"),
    [
        ({"GITHUB_SERVER_URL": "https://example.com", "GITHUB_REPOSITORY": "a/b"}, "https://example.com/a/b/blob"),
        ({"CI_PROJECT_URL": "https://example.com/a/b"}, "https://example.com/a/b/-/blob"),
    ],
)
def test_the_summary_says_a_cause_once_and_links_each_line(repo, monkeypatch, variables, address):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    news, _, backlog = request(repo).ok("check", "--since=main", "--format=markdown").partition("<details>")
    assert news.count("Rename the menu") == 1
    for line in (3, 5):
        assert f"  - [AGENTS.md:{line}]({address}/{repo.head()}/AGENTS.md?plain=1#L{line}) names lib/menu.ts\n" in news
    assert "living-memory fix --since main\n" in news
    assert "\n+Prices are in `lib/prices.ts`.\n" in news
    assert ("lib/older.ts" in news, "lib/older.ts" in backlog) == (False, True)


def test_the_patch_in_the_summary_stays_text(repo):
    request(repo, "```\n<b>\n```\nRead `lib/menu.ts` \x1b[1m ##[error]\n::error::<i>\n")
    summary = repo.ok("check", "--since=main", "--format=markdown")
    assert "+Read `lib/prices.ts`" in summary
    assert not re.search(r"(?m)\x1b|##\[|^\s*::", summary)
    assert "<i>" not in MarkdownIt().render(summary)


def test_a_junit_case_says_what_to_do(repo):
    request(repo).git("rm", "-q", "lib/older.ts")
    repo.commit()
    suites = junitparser.JUnitXml.fromstring(repo.ok("check", "--format=junit").encode())
    removed, moved, _ = (case.result[0].text for suite in suites for case in suite if case.is_failure)
    assert "> See `lib/old.ts`.\nWhat to do: " in removed
    assert "What to do: run the hint's command on your branch" in moved


def test_the_summary_names_a_commit_once_and_says_why_fix_leaves_a_line(repo):
    repo.write("lib/till.ts", "till\n")
    request(repo, MEMORY + "\nSee, for example, `lib/till.ts`.\n").git("mv", "lib/till.ts", "lib/register.ts")
    repo.git("commit", "-q", "--amend", "--no-edit")
    summary = repo.ok("check", "--since=main", "--format=markdown")
    assert summary.count("Rename the menu") == 1
    assert "* It also moved lib/till.ts to lib/register.ts. Left for a person: " in summary


def test_without_its_base_the_patch_is_not_the_backlogs(repo):
    request(repo).ok("check", "--since=gone", "--report=patch=request.patch")
    repo.ok("check", "--report=patch=all.patch")
    assert (repo.read("request.patch"), "+See `lib/older.ts`." in repo.read("all.patch")) == ("", True)


@pytest.mark.parametrize("name", ["text", "markdown", "github"])
def test_a_shallow_clone_is_told_once_how_to_get_its_history(repo, tmp_path, name):
    job = request(repo).clone(tmp_path / "job", "--depth=1")
    assert job.ok("check", "--since=origin/main", "--only=stale_references", "--format", name).count("fetch-depth") == 1


def test_junit_asks_a_request_to_repair_only_its_own_findings(repo):
    suites = junitparser.JUnitXml.fromstring(request(repo).ok("check", "--since=main", "--format=junit").encode())
    old, new, _ = (case.result[0].text for suite in suites for case in suite if case.is_failure)
    assert ("nothing in this change" in old, "living-memory fix --since main\n" in new) == (True, True)


def test_the_next_step_of_a_change_leaves_the_backlog(repo):
    assert request(repo).ok("check", "--since=main").endswith("Next: living-memory fix --since main\n")
    assert repo.ok("check", "--since=main", "--format=github").count("%0A  living-memory fix --since main\n") == 2
