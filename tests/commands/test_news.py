"""The hook speaks only when it has news, and `--since` tells what a branch adds."""

import json

import junitparser
import pytest

from story import SIX, Repo, row

MEMORY = "# Shop\n\nThe menu is in `lib/menu.ts`.\nPrices are in `lib/price.ts`.\n"
TAXES = "Taxes are in `lib/price.ts`.\n"
KNOWN = "1 known finding: living-memory check\n"


@pytest.fixture
def backlog(repo):
    """With one stale reference that is already committed."""
    repo.write("AGENTS.md", MEMORY)
    repo.write("lib/menu.ts", "export const menu = ['bread'];\n")
    repo.write("lib/price.ts", "export const price = 3;\n")
    repo.write("lib/keep.ts")
    repo.commit("Start")
    repo.git("rm", "-q", "lib/price.ts")
    repo.commit("Drop the prices")
    return repo


def move_the_menu(repo):
    (repo / "core").mkdir()
    repo.git("mv", "lib/menu.ts", "core/menu.ts")


def test_a_backlog_is_shown_once_and_a_clean_project_hears_nothing(backlog):
    assert "AGENTS.md:4 names lib/price.ts" in backlog.ok("hook", "--dry-run")
    assert "AGENTS.md:4 names lib/price.ts" in backlog.ok("hook")
    backlog.commit()
    backlog.write("AGENTS.md", "A new first line.\n" + MEMORY)
    backlog.git("add", "-A")
    assert backlog.ok("hook") == KNOWN
    backlog.write("AGENTS.md", MEMORY.replace("price.ts", "keep.ts"))
    backlog.git("add", "-A")
    assert backlog.ok("hook") == ""


def test_what_the_commit_causes_is_shown_on_every_try(backlog):
    backlog.ok("hook")
    backlog.commit()
    move_the_menu(backlog)
    told = (
        "[WARN] living-memory:stale_references (1 of 2 findings; fix can repair 1)\n"
        "  This commit moves lib/menu.ts to core/menu.ts.\n"
        "    AGENTS.md:3 names lib/menu.ts\n"
        "  Hint:\n"
        "    living-memory fix\n" + KNOWN
    )
    assert [backlog.ok("hook"), backlog.ok("hook")] == [told, told]
    backlog.ok("fix")
    assert backlog.ok("hook") == told  # The repair is not staged yet.
    backlog.git("add", "-A")
    assert backlog.ok("hook") == KNOWN


def test_a_staged_faulty_rule_is_news_on_every_try_and_then_known(repo):
    repo.commit()
    repo.write(".cursor/rules/oven.md", "---\nalwaysApply: true\n---\nPreheat.\n")
    assert repo.ok("hook") == ""
    repo.git("add", "-A")
    assert ["oven.md is not loaded" in repo.ok("hook") for _ in range(3)] == [True] * 3
    repo.commit()
    repo.write("more")
    repo.git("add", "-A")
    assert repo.ok("hook") == KNOWN


def test_a_further_line_with_a_known_fault_is_new_as_it_is_for_since(backlog):
    for _ in range(2):
        backlog.ok("hook")
        backlog.commit()
    backlog.write("AGENTS.md", "Taxes are in `lib/price.ts`.\n\n" + MEMORY)
    backlog.git("add", "-A")
    new = [f["line"] for f in backlog.check("stale_references", "--since=HEAD")["findings"] if f["new"]]
    for _ in range(2):
        said = backlog.ok("hook")
        assert [line for line in (1, 6) if f"AGENTS.md:{line} " in said] == new == [1]
    backlog.commit()
    backlog.write("more")
    backlog.git("add", "-A")
    assert backlog.ok("hook") == "2 known findings: living-memory check\n"


def test_a_new_line_is_not_lost_in_a_backlog_that_is_shown_for_the_first_time(backlog):
    old = "".join(f"- Dish {number} is in `lib/price.ts`.\n" for number in range(12))
    backlog.write("AGENTS.md", MEMORY + old)
    backlog.commit()
    backlog.write("AGENTS.md", MEMORY + old + "- So are taxes: `lib/price.ts`.\n")
    backlog.git("add", "-A")
    assert "AGENTS.md:17 " in backlog.ok("hook")


def commit_with_the_hook(repo, name, text):
    repo.write(name, text)
    repo.git("add", "-A")
    said = repo.ok("hook")
    repo.commit()
    return said


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (MEMORY + TAXES, [5]),
        (MEMORY + "Prices are in `lib/price.ts`.\n", [5]),
        (MEMORY.replace("price.ts", "keep.ts") + TAXES, [5]),
        (MEMORY.replace("Prices are", "The prices are"), [4]),
    ],
)
def test_a_pulled_line_with_a_known_fault_is_shown_once(backlog, text, shown):
    backlog.ok("hook")
    backlog.write("AGENTS.md", text)
    backlog.commit("A teammate's")
    said = commit_with_the_hook(backlog, "more.py", "count = 1")
    assert [line for line in (4, 5) if f"AGENTS.md:{line} " in said] == shown
    assert "AGENTS.md" not in commit_with_the_hook(backlog, "more.py", "count = 2")


@pytest.mark.parametrize(("text", "on_a_branch"), [(MEMORY, False), (TAXES, False), (TAXES, True)])
@pytest.mark.parametrize("quiet_commits", [0, 2])
def test_a_finding_that_returns_is_news_again(backlog, text, on_a_branch, quiet_commits):
    backlog.ok("hook")
    if on_a_branch:
        backlog.git("checkout", "-qb", "mend")
    assert commit_with_the_hook(backlog, "AGENTS.md", MEMORY.replace("price.ts", "keep.ts")) == ""
    for number in range(quiet_commits):
        assert commit_with_the_hook(backlog, "other.py", f"count = {number}") == ""
    backlog.git("checkout", "-qB", "main")
    backlog.write("AGENTS.md", text)
    backlog.commit("A teammate's")
    assert "names lib/price.ts" in commit_with_the_hook(backlog, "more.py", "count = 1")
    assert commit_with_the_hook(backlog, "more.py", "count = 2") == KNOWN


def test_a_finding_that_returns_is_news_although_it_was_also_gone_on_another_branch(backlog):
    backlog.ok("hook")
    assert commit_with_the_hook(backlog, "AGENTS.md", MEMORY.replace("price.ts", "keep.ts")) == ""
    backlog.git("checkout", "-qb", "side")
    assert commit_with_the_hook(backlog, "AGENTS.md", "Be kind.\n") == ""
    backlog.git("checkout", "-q", "main")
    backlog.write("AGENTS.md", MEMORY)
    backlog.commit("A teammate's")
    assert "names lib/price.ts" in commit_with_the_hook(backlog, "more.py", "count = 1")


@pytest.mark.parametrize("in_a_worktree", [False, True])
def test_going_to_and_fro_between_branches_is_no_news(backlog, tmp_path, in_a_worktree):
    backlog.ok("hook")
    backlog.git("branch", "mend")
    mending = Repo(tmp_path / "mend", backlog.now) if in_a_worktree else backlog
    if in_a_worktree:
        backlog.git("worktree", "add", "-q", str(mending.root), "mend")
    for number in range(3):
        mending.git("checkout", "-q", "mend")
        assert commit_with_the_hook(mending, "AGENTS.md", f"Rule {number}.") == ""
        backlog.git("checkout", "-q", "main")
        assert commit_with_the_hook(backlog, "more.py", f"count = {number}") == KNOWN


@pytest.mark.parametrize("ignore_file", [".gitignore", ".git/info/exclude", "nothing"])
def test_a_file_that_git_does_not_track_excuses_nothing_in_check_either(repo, ignore_file):
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "scripts/tidy.sh"}]}]}}
    repo.write("AGENTS.md", "Wipe the counter before you put any dough on it.\n" * 900)
    repo.write(".codex/notes.json", "{}")
    repo.write(".claude/settings.json", json.dumps(hooks))
    repo.write(ignore_file, "/.codex/config.toml\n")
    repo.commit()
    in_ci = repo.findings()
    repo.ok("hook")
    repo.write(".codex/config.toml", "project_doc_max_bytes = 131072\n")
    repo.write("scripts/tidy.sh", "true\n")
    assert (repo.ok("hook"), repo.findings()) == ("2 known findings: living-memory check\n", in_ci)
    repo.git("add", "--force", ".codex", "scripts")
    assert (repo.ok("hook"), repo.findings()) == ("", set())


def test_check_and_the_hook_agree_on_an_import_that_git_does_not_track(repo):
    repo.write("CLAUDE.md", "@docs/style.md\n")
    repo.commit()
    repo.write("docs/style.md", "Be brief.\n")
    assert "imports docs/style.md" in repo.ok("hook")
    assert "imports docs/style.md" in repo.ok("check")
    repo.git("add", "docs")
    assert (repo.ok("hook"), repo.findings()) == ("", set())


def test_an_unstaged_move_is_not_this_commits(backlog):
    backlog.ok("hook")
    (backlog / "lib/menu.ts").rename(backlog / "menu.ts")
    assert backlog.ok("hook") == KNOWN


def test_a_known_finding_comes_up_once_a_window(backlog):
    backlog.ok("hook")
    spoke = []
    for slug in (*SIX, *(f"{slug}-b" for slug in SIX)):
        backlog.mark(slug)
        spoke.append("stale_references" in backlog.ok("hook"))
    assert [number for number, did in enumerate(spoke, 1) if did] == [5, 10]


@pytest.mark.parametrize("damage", ["", "[1]", '{"stale_references": {"a": 3}}', "\0"])
def test_a_lost_record_only_means_that_things_are_said_again(backlog, damage):
    told = backlog.ok("hook")
    backlog.write(".git/living-memory/shown-00000000.json", damage)
    assert [backlog.ok("hook"), backlog.ok("hook")] == [told, KNOWN]


def test_errors_and_archived_entries_are_always_news_and_files_stay_complete(backlog):
    backlog.ok("hook")
    for _ in range(2):
        backlog.store(row("old", "2020-01-01"))
        assert "archived 1 entry" in backlog.ok("hook", "--report=json=.git/report.json")
    assert "lib/price.ts" in backlog.read(".git/report.json")
    assert "lib/price.ts" in backlog.ok("hook", "--format=json")
    backlog.write(".living-memory.yaml", "nonsense: 1\n")
    assert ["unknown key" in backlog.ok("hook") for _ in range(2)] == [True, True]


def test_single_check_hooks_do_not_forget_each_others_findings(backlog):
    backlog.ok("hook", "--only=stale_references")
    assert backlog.ok("hook", "--only=rule_loading") == ""
    assert backlog.ok("hook", "--only=stale_references") == KNOWN


@pytest.fixture
def branch(backlog):
    backlog.git("checkout", "-qb", "work")
    move_the_menu(backlog)
    backlog.commit("Move the menu")
    backlog.git("checkout", "-q", "main")
    backlog.write("AGENTS.md", MEMORY.replace("price.ts", "keep.ts"))
    backlog.commit("Mend it on main")
    backlog.git("checkout", "-q", "work")
    return backlog


def newness(repo, *options):
    return {f["reference"]: f["new"] for check in repo.report(*options)["checks"] for f in check["findings"]}


def test_since_marks_what_is_new_since_the_merge_base(branch):
    assert newness(branch, "--since=main") == {"lib/menu.ts": True, "lib/price.ts": False}
    assert set(newness(branch).values()) == {None}
    for name in ("text", "markdown"):
        told = branch.ok("check", "--since=main", f"--format={name}")
        assert "1 new finding since main" in told
        assert told.index("menu") < told.index("price")
    annotations = [
        line for line in branch.ok("check", "--since=main", "--format=github").split("\n") if line[:2] == "::"
    ]
    assert ["menu" in line for line in annotations] == [True]


def test_formats_whose_consumers_compare_runs_stay_complete(branch):
    def printed(name):
        return branch.ok("check", "--since=main", f"--format={name}")

    assert len(json.loads(printed("gitlab"))) == len(json.loads(printed("sarif"))["runs"][0]["results"]) == 2
    assert junitparser.JUnitXml.fromstring(printed("junit").encode()).failures == 2
    rules = json.loads(printed("sarif"))["runs"][0]["tool"]["driver"]["rules"]
    assert all(rule["fullDescription"]["text"] and rule["help"]["text"] for rule in rules)


def test_strict_counts_only_what_is_new(branch):
    assert branch.run("check", "--since=main", "--strict").code == 1
    branch.ok("fix")
    assert (branch.run("check", "--since=main", "--strict").code, branch.run("check", "--strict").code) == (0, 1)
    assert branch.ok("check", "--since=main").startswith("No new findings since main. 1 was there before.")


def test_an_old_finding_stays_old_when_its_line_is_edited_or_its_file_renamed_but_a_copy_is_new(backlog):
    backlog.git("mv", "AGENTS.md", "CLAUDE.md")
    backlog.write("CLAUDE.md", MEMORY.replace("Prices are", "Find prices"))
    assert newness(backlog, "--since=HEAD") == {"lib/price.ts": False}
    backlog.write("CLAUDE.md", MEMORY + "Edit `lib/price.ts` with care.\n")
    assert [f["new"] for f in backlog.check("stale_references", "--since=HEAD")["findings"]] == [False, True]


def test_other_findings_stay_old_too_when_their_file_is_renamed_or_their_words_edited(repo):
    note = "- Skip the {} test. <!-- expires: 2020-01-0{} -->\n"
    rest = "".join(f"- Rule {number} holds.\n" for number in range(9))
    repo.write("CLAUDE.md", note.format("upload", 1) + rest)
    repo.write(".cursor/rules/oven.md", "---\nalwaysApply: true\n---\nPreheat.\n")
    repo.commit()
    repo.git("mv", "CLAUDE.md", "AGENTS.md")
    repo.git("mv", ".cursor/rules/oven.md", ".cursor/rules/stove.md")
    repo.write("AGENTS.md", note.format("login", 2) + note.format("flaky upload", 1) + rest)
    found = (f for check in repo.report("--since=HEAD")["checks"] for f in check["findings"])
    assert {(f["path"], f["line"]): f["new"] for f in found} == {
        ("AGENTS.md", 1): True,
        ("AGENTS.md", 2): False,
        (".cursor/rules/stove.md", 1): False,
    }


@pytest.mark.parametrize(("revision", "cause"), [("mian", "There is no commit mian"), ("lone", "shares no history")])
def test_without_a_base_the_report_is_full_and_says_why(backlog, revision, cause):
    backlog.git("branch", "lone", backlog.git("commit-tree", "-m", "Lone", "HEAD^{tree}"))
    done = backlog.run("check", f"--since={revision}", "--strict")
    assert (done.code, cause in done.out, "lib/price.ts" in done.out, "No new" in done.out) == (1, True, True, False)
    assert "::warning" in backlog.ok("check", f"--since={revision}", "--format=github")


def test_a_summary_leads_with_how_much_was_judged(repo):
    repo.write("src/a.py")
    repo.write(".cursor/rules/dead.mdc", "---\nglobs: gone/**\n---\n")
    for name in SIX:
        repo.write(f".cursor/rules/{name}.mdc", "---\nglobs: src/**\n---\n")
    repo.commit()
    assert repo.check("rule_staleness")["summary"].startswith("1 of 7 rules judged; 1 stale rule; 6 not judged")


def test_what_one_commit_did_stands_together(backlog):
    backlog.write("AGENTS.md", MEMORY + "See `lib/keep.ts`.\n")
    backlog.write("lib/other.ts", "other")
    backlog.commit()
    move_the_menu(backlog)
    backlog.git("rm", "-q", "lib/keep.ts")
    backlog.commit("Tidy")
    lines = backlog.ok("check", "--only=stale_references").splitlines()
    assert lines[1].endswith('"Tidy") moved lib/menu.ts to core/menu.ts.')
    assert lines[3:5] == ["  It also removed lib/keep.ts.", "    AGENTS.md:5 names lib/keep.ts"]
