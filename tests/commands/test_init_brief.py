"""`init --brief`."""

import json
import os
import sys
import textwrap

import pytest

CLAUDE, LOCAL, CODEX = ".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json"
THEIRS = json.dumps({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "make hello"}]}]}}, indent=2)


def commands(repo, name):
    hooks = json.loads(repo.read(name))["hooks"]
    return {event: [hook["command"] for group in groups for hook in group["hooks"]] for event, groups in hooks.items()}


@pytest.mark.parametrize(
    ("memory", "files"),
    [
        (["CLAUDE.md"], [CLAUDE]),
        (["CLAUDE.md", "AGENTS.md"], [CLAUDE, CODEX]),
        (["AGENTS.md"], [CLAUDE, CODEX]),
        (["AGENTS.md", ".codex/config.toml"], [CODEX]),
    ],
)
def test_it_is_offered_and_added_only_on_request(repo, memory, files):
    for name in memory:
        repo.write(name)
    assert repo.ok("init").count("init --brief") == 1
    assert "brief" not in str(repo.files())
    said = repo.ok("init", "--brief")
    assert [name for name in (CLAUDE, CODEX) if (repo / name).exists() and "brief" in repo.read(name)] == files
    assert ("init --brief" in said, "Trust the new hooks" in said) == (False, CODEX in files)


@pytest.mark.parametrize("first", [[], ["init --recorders"], ["init --brief"]])
@pytest.mark.parametrize("is_a_clone", [False, True])
def test_one_command_an_event_and_all_of_it_comes_out_again(repo, tmp_path, first, is_a_clone):
    for name, text in (("AGENTS.md", ""), (CLAUDE, THEIRS), (CODEX, THEIRS)):
        repo.write(name, text)
    repo.commit()
    for command in (*first, "init --brief --recorders"):
        repo.ok(*command.split())
    shared = commands(repo, CLAUDE)
    assert shared.pop("SessionStart")[1:] == shared.pop("Stop") == commands(repo, LOCAL)["SessionStart"]
    assert {event: ["--brief" in command for command in own] for event, own in shared.items()} == {
        event: [event != "InstructionsLoaded"]
        for event in commands(repo, LOCAL)
        if event not in ("SessionStart", "Stop")
    }
    before = repo.files()
    repo.ok("init")
    repo.ok("init", "--brief")
    assert repo.files() == before
    if is_a_clone:
        repo.commit("Brief", "--no-verify")
        repo = repo.clone(tmp_path / "clone")
        repo.ok("init")
        assert json.loads(repo.read(LOCAL)) == json.loads(before[LOCAL][0])
    repo.ok("init", "--remove")
    assert (repo.read(CLAUDE), repo.read(CODEX), (repo / LOCAL).exists()) == (THEIRS, THEIRS, False)


def test_it_records_nothing_by_itself(repo):
    repo.write("CLAUDE.md")
    repo.ok("init", "--brief")
    for name in (CLAUDE, LOCAL):
        hooks = commands(repo, name)
        assert {"SessionStart", "PostToolUse", "Stop"} <= hooks.keys()
        assert all("living-memory brief" in command for own in hooks.values() for command in own)
    assert "--sync" not in repo.read(".pre-commit-config.yaml")


def test_a_teammate_without_the_command_notices_nothing(repo):
    repo.write("AGENTS.md")
    repo.ok("init", "--brief")
    path = os.pathsep.join(folder for folder in os.get_exec_path() if folder != os.path.dirname(sys.executable))
    for command in {command for name in (CLAUDE, CODEX) for own in commands(repo, name).values() for command in own}:
        assert repo.spawn("sh", "-c", command, env={"PATH": path}, stdin=b"{}") == (0, "", "")


def test_the_snippet_for_a_file_that_cannot_be_edited_is_what_init_would_write(repo):
    repo.write(CLAUDE, "{ // ours\n}\n")
    said = repo.ok("init", "--brief")
    assert textwrap.indent(repo.read(LOCAL), "    ") in said
