"""What a person sees first, what is folded, and the line that ends a report."""

import re

import pytest

SKILL = "---\nname: {0}\ndescription: Does {0}.\n---\n"
BY_FREQUENCY = ["docs/style.md", "zoo/AGENTS.md", ".claude/skills/a/SKILL.md"]


@pytest.fixture
def stale(repo):
    """Each file names a script that is gone. Their names sort the other way round."""
    repo.write("lib/menu.ts", "menu\n")
    repo.write("lib/other.ts", "other\n")
    repo.write("CLAUDE.md", "@docs/style.md\n")
    repo.write("docs/style.md", "See `lib/menu.ts`.\n")
    repo.write("zoo/AGENTS.md", "See `lib/menu.ts`.\n")
    repo.write(".claude/skills/a/SKILL.md", SKILL.format("a") + "See `lib/menu.ts`.\n")
    repo.commit()
    repo.git("rm", "-q", "lib/menu.ts")
    repo.commit()
    return repo


def places(text):
    return list(dict.fromkeys(re.findall(r"([\w./]+\.md):\d+ names", text)))


@pytest.mark.parametrize("name", ["text", "markdown"])
def test_findings_come_first_by_how_often_their_file_is_read(stale, name):
    text = stale.ok("check", "--format", name)
    assert places(text) == BY_FREQUENCY
    assert text.index("names lib") < text.index("rule_loading")
    assert text.splitlines()[-1] == "3 findings, of which fix repairs none. Next: living-memory review --all"


def test_machine_formats_keep_their_order(stale):
    assert stale.report()["checks"][0]["id"] == "living-memory:rule_staleness"
    assert [finding["path"] for finding in stale.check("stale_references")["findings"]] == sorted(BY_FREQUENCY)


def test_the_check_with_the_most_read_finding_leads(repo):
    repo.write(".claude/skills/a/SKILL.md", "---\nexpires: 2025-01-01\n" + SKILL.format("a")[4:])
    repo.write("CLAUDE.md", "@docs/gone.md\n")
    repo.commit()
    assert re.findall(r"\[WARN\] living-memory:(\w+)", repo.ok("check")) == ["rule_loading", "ttl_archival"]


def test_a_long_report_is_folded_and_says_how_to_see_the_rest(repo):
    repo.write("lib/menu.ts", "menu\n")
    repo.write(".claude/skills/a/SKILL.md", SKILL.format("a") + "".join(f"- {n}: `lib/menu.ts`\n" for n in range(30)))
    repo.write("AGENTS.md", "See `lib/menu.ts`.\n")
    repo.commit()
    repo.git("mv", "lib", "core")
    repo.commit()
    text = repo.ok("check", "--report", "text=whole.txt")
    assert (text.count(" names lib"), places(text)[0]) == (20, "AGENTS.md")
    assert "  ... and 11 more. To list them all: living-memory check --all\n" in text
    assert text.endswith("\n31 findings, of which fix repairs 31. Next: living-memory fix\n")
    assert repo.read("whole.txt").count(" names lib") == repo.ok("check", "--all").count(" names lib") == 31
    in_sight, _, folded = repo.ok("check", "--format", "markdown").partition("<details><summary>Show 11 more")
    assert (in_sight.count(" names lib"), folded.count(" names lib")) == (20, 11)


def test_checks_with_nothing_to_judge_share_a_line(repo):
    repo.write("AGENTS.md", "Be kind.\n")
    repo.commit()
    assert repo.ok("check").splitlines()[2:] == [
        "[SKIP] Nothing to judge: rule_staleness, learning_orphans, distillation_lag, ttl_archival, copy_drift",
        "No findings.",
    ]
    assert "No memory file has a copy." in repo.ok("check", "--only", "copy_drift")


def test_a_project_with_aioson_keeps_a_line_for_each_of_its_three(repo):
    repo.close("one")
    text = repo.ok("check")
    assert all(f"living-memory:{name}" in text for name in ("rule_staleness", "learning_orphans", "distillation_lag"))
    assert "Nothing to judge: ttl_archival" in text


def test_a_check_that_failed_is_in_the_last_line(repo):
    repo.write(".living-memory.yaml", "min_days: soon\n")
    assert repo.ok("check").endswith("\nNot everything was judged: 1 check failed.\n")


def test_a_run_with_nothing_to_judge_says_so(repo):
    repo.commit()
    assert repo.ok("check", "--strict").endswith("\nNothing was judged.\n")


def test_a_shallow_clone_is_not_called_clean_in_any_format(repo, tmp_path):
    repo.write("AGENTS.md", "See `lib/menu.ts`.\n")
    repo.write("lib/menu.ts", "menu\n")
    repo.commit()
    repo.git("mv", "lib", "core")
    repo.commit()
    clone = repo.clone(tmp_path / "shallow", "--depth=1")
    for name in ("text", "markdown", "github", "gitlab", "sarif", "json", "html"):
        said = clone.ok("check", "--strict", f"--format={name}")
        assert "Not everything was judged: git history is missing." in said
        assert "No findings" not in said
    assert "Not judged: this clone lacks the history." in clone.ok("check", "--format=junit")


def test_one_commits_findings_are_parted_to_keep_that_order(stale):
    stale.write("docs/style.md", "See `lib/other.ts`.\n")
    stale.write(".claude/skills/a/SKILL.md", SKILL.format("a") + "See `lib/other.ts`.\n")
    stale.commit()
    stale.git("rm", "-q", "lib/other.ts")
    stale.commit()
    assert places(stale.ok("check")) == BY_FREQUENCY


def test_the_next_command_keeps_the_settings_and_the_checks(repo):
    repo.write("lib/menu.ts", "menu\n")
    repo.write("AGENTS.md", "See `lib/menu.ts`.\n")
    repo.write("own.yaml", "min_days: 9\n")
    repo.commit()
    repo.git("mv", "lib", "core")
    text = repo.ok("check", "--only", "stale_references", "--config", "own.yaml")
    assert text.endswith("Next: living-memory fix --only stale_references --config=own.yaml\n")


@pytest.mark.parametrize("features", [2, 6])
def test_a_team_that_records_nothing_gets_advice_only_when_it_asks(repo, features):
    repo.write(".claude/skills/a/SKILL.md", SKILL.format("a"))
    repo.commit()
    repo.mark(*(f"feature-{number}" for number in range(features)), every=30)
    advice = "record --transcripts" if features == 6 else "Feature-Close"
    for name in ("text", "markdown", "github", "html"):
        said = repo.ok("check", f"--format={name}")
        (line,) = (line for line in said.splitlines() if "rule_staleness" in line)
        assert "Nothing to judge" in line
        assert advice not in said
    assert advice not in repo.ok("check", "--format=junit")
    assert advice in repo.ok("check", "--only", "rule_staleness")
    assert advice in repo.ok("check", "--format=json")
    assert advice in repo.ok("explain", ".claude/skills/a/SKILL.md")


def test_the_page_has_the_same_order_and_no_empty_grid(stale):
    stale.write("zoo/AGENTS.md", "See `lib/other.ts`.\n")
    stale.commit()
    stale.git("mv", "lib/other.ts", "lib/another.ts")
    stale.commit()
    page = stale.ok("check", "--format=html")
    assert places(page)[0] == "docs/style.md"
    assert re.findall(r'class="findings" id="stale_references-(\w+)', page) == ["path_removed", "path_moved"]
    assert ('class="heat"' in page, 'class="panels"' in page) == (False, False)
