"""distillation_lag from git alone: lists that lack a member, memory that stands still, and lessons that pile up."""

import pytest
from naming_story import move, start

CHECK = "distillation_lag"
CRATES = ("mixer", "proofer", "oven", "till")
BULLETS = "".join(f"- `crates/{name}` does its part.\n" for name in CRATES)
TABLE = "| Crate | Does |\n|---|---|\n" + "".join(f"| **{name}** | Its part |\n" for name in CRATES)
TREE = (
    "```\nshop/\n\u2514\u2500\u2500 crates/\n"
    + "".join(f"    \u251c\u2500\u2500 {name}/\n" for name in CRATES)
    + "```\n"
)


def list_the_crates(repo, text=BULLETS, *more, file="AGENTS.md"):
    start(repo, {file: f"# Layout\n\n{text}"}, *(f"crates/{name}/lib.rs" for name in (*CRATES, *more)))


def messages(repo, *options):
    return [finding["message"] for finding in repo.check(CHECK, *options)["findings"]]


@pytest.mark.parametrize(("text", "line"), [(BULLETS, 3), (TABLE, 5), (TREE, 6)])
def test_the_commit_that_adds_a_member_is_told_past_the_gate(repo, text, line):
    list_the_crates(repo, text)
    assert [repo.ok("hook") for _ in range(2)] == ["", ""]
    repo.git("add", repo.write("crates/slicer/lib.rs"))
    assert f"  This commit adds crates/slicer.\n    AGENTS.md:{line} lists the other four\n" in repo.ok("hook")
    repo.commit("Slice (#7)")
    (said,) = messages(repo)
    assert said.endswith(f"added crates/slicer, for the feature #7. AGENTS.md:{line} lists the other four.")
    assert "added crates/slicer" in repo.ok("review", "--all")
    assert "not_listed" in repo.ok("explain", "AGENTS.md")
    repo.write("AGENTS.md", repo.read("AGENTS.md") + "\nThe slicer slices.\n")
    assert messages(repo) == []


def test_a_file_inside_a_member_passes_the_gate(repo, monkeypatch):
    list_the_crates(repo)
    repo.ok("hook")
    repo.git("add", repo.write("crates/oven/heat.rs"))
    monkeypatch.setenv("LIVING_MEMORY_DEBUG", "1")
    assert repo.run("hook").err == "gate: passed\n"


def test_one_finding_for_a_list_is_new_with_each_member(repo):
    list_the_crates(repo)
    start(repo, {}, "crates/slicer/lib.rs")
    start(repo, {}, "crates/wrapper/lib.rs")
    (finding,) = repo.check(CHECK, "--since", "HEAD~")["findings"]
    assert (finding["reference"], finding["new"]) == ("crates/wrapper", True)
    assert finding["message"].endswith("lists four others, and lacks crates/slicer too.")


@pytest.mark.parametrize(
    ("text", "more", "file", "added"),
    [
        (f"The main crates:\n\n{BULLETS}", (), "AGENTS.md", "slicer"),
        (BULLETS, ("wrapper",), "AGENTS.md", "slicer"),
        (BULLETS.partition("\n")[2], (), "AGENTS.md", "slicer"),
        (BULLETS, (), ".claude/skills/bake/SKILL.md", "slicer"),
        (BULLETS, (), "web/AGENTS.md", "slicer"),
        (f"{BULLETS}\nAlso a scale and a whisk.\n", ("scale", "whisk"), "AGENTS.md", "slicer"),
        (BULLETS, (), "AGENTS.md", "tests"),
        (BULLETS, (), "AGENTS.md", ".cache"),
        (BULLETS, (), "AGENTS.md", "001-first"),
    ],
    ids=[
        "hedged",
        "never complete",
        "short",
        "in a skill",
        "of another folder",
        "a part",
        "tests",
        "hidden",
        "numbered",
    ],
)
def test_a_list_that_may_be_a_selection_or_a_member_that_nobody_lists(repo, text, more, file, added):
    list_the_crates(repo, text, *more, file=file)
    start(repo, {}, f"crates/{added}/lib.rs")
    assert messages(repo) == []


def test_a_rename_and_a_stray_folder_add_no_member(repo):
    list_the_crates(repo, f"{BULLETS}- `crates/scale` weighs.\n", "scale")
    move(repo, "crates/scale", "crates/balance")
    repo.commit()
    repo.write("crates/oven/lib.rs", "more\n")
    repo.write("crates/trial/lib.rs")
    assert messages(repo) == []


@pytest.mark.parametrize(("file", "member"), [("AGENTS.md", "jobs/{}.py"), ("jobs/AGENTS.md", "jobs/{}/a.py")])
def test_a_list_of_files_or_one_in_nested_memory_is_only_a_lead(repo, file, member):
    start(repo, {file: "".join(f"- `{name}` does its part.\n" for name in CRATES)}, *map(member.format, CRATES))
    start(repo, {}, member.format("slicer"))
    assert messages(repo) == []
    assert "lists 4 members of jobs/, and lacks slicer" in repo.ok("review", "--since", "HEAD~")


def land(repo, features, days, path="work.py"):
    for number in range(features):
        repo.wait(days)
        repo.write(path, f"{repo.stamp}\n")
        repo.commit(f"Work (#{number})")


@pytest.mark.parametrize(
    ("features", "days", "holiday", "status"),
    [(4, 20, 0, "skip"), (9, 20, 0, "ok"), (10, 4, 0, "warn"), (30, 0, 0, "ok"), (12, 0, 90, "ok")],
)
def test_memory_is_stalled_after_ten_features_and_thirty_days(repo, features, days, holiday, status):
    start(repo, "Be brief.\n")
    land(repo, features, days)
    repo.wait(holiday)
    found = repo.check(CHECK)
    assert found["status"] == status
    if status != "skip":
        said = (found["findings"] or [{"message": found["summary"]}])[0]["message"]
        assert said == f"Memory last changed on 2026-01-05, and {features} features closed since."


@pytest.mark.parametrize("path", ["AGENTS.md", ".claude/rules/a.md", "docs/style.md"])
def test_a_change_to_a_rule_or_an_import_or_a_review_ends_the_stall(repo, path):
    start(repo, {"CLAUDE.md": "@docs/style.md\n", "docs/style.md": "Be plain.\n"})
    land(repo, 10, 4)
    assert repo.check(CHECK)["findings"][0]["hint"].endswith("living-memory review --all")
    repo.write(path, "Be kind.\n")
    assert messages(repo) == []
    repo.commit()
    assert messages(repo) == []
    land(repo, 10, 4)
    assert len(messages(repo)) == 1
    repo.commit("Read memory\n\nMemory-Reviewed: yes")
    assert repo.check(CHECK)["summary"].startswith("Memory was last reviewed on")


def test_a_shallow_clone_is_no_lag(repo, tmp_path):
    start(repo, "Be brief.\n")
    land(repo, 14, 4)
    found = repo.clone(tmp_path / "ci", "--depth=12").check(CHECK)
    assert (found["status"], found["unjudged"]) == (
        "skip",
        [{"subject": "rule:AGENTS.md", "reason": "shallow_history"}],
    )


def test_the_gate_does_not_swallow_the_stall(repo):
    start(repo, "Be brief.\n")
    spoke = []
    for _ in range(12):
        land(repo, 1, 4)
        spoke.append("Memory last changed" in repo.ok("hook"))
    assert spoke == [False] * 9 + [True, False, False]


@pytest.mark.parametrize(("last_status", "reasons"), [("pending", ["not_promoted"]), ("resolved", [])])
def test_lessons_that_stay_pending_through_the_window(repo, last_status, reasons):
    log = ""
    for number in range(12):
        status = last_status if number == 11 else "pending"
        log += f"## [LRN-20260105-{number:03}] correction\n\n**Status**: {status}\n\n### Summary\nWarm the oven.\n\n"
        repo.write(".learnings/LEARNINGS.md", log)
        repo.mark(f"f{number}", every=20)
    assert [finding["reason"] for finding in repo.check(CHECK)["findings"]] == reasons


@pytest.mark.parametrize("options", [(), ("--project", "web")])
def test_in_a_monorepo_only_the_folders_own_features_count(repo, options):
    start(repo, {"web/AGENTS.md": "Be brief.\n"})
    land(repo, 11, 4)
    assert messages(repo, *options) == []
    land(repo, 10, 4, "web/work.py")
    assert messages(repo, *options) == ["Memory last changed on 2026-01-05, and 10 features closed since."]


def test_an_import_that_was_changed_and_changed_back_has_changed(repo):
    start(repo, {"CLAUDE.md": "@docs/guide.txt\n", "docs/guide.txt": "One.\n"})
    land(repo, 10, 4)
    assert len(messages(repo)) == 1
    start(repo, {"docs/guide.txt": "Two.\n"})
    start(repo, {"docs/guide.txt": "One.\n"})
    assert messages(repo) == []


def test_one_member_can_be_ignored(repo):
    list_the_crates(repo)
    start(repo, {}, "crates/slicer/lib.rs")
    start(repo, {".living-memory.yaml": "ignore: [{reference: crates/dicer, reason: A trial}]"}, "crates/dicer/lib.rs")
    (said,) = messages(repo)
    assert ("slicer" in said, "dicer" in said) == (True, False)
