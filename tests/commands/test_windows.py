"""What went wrong on Windows. Most of it can be shown on any system."""

import errno
import json
import ntpath
import os
import posixpath
import subprocess
import threading

import pytest

from living_memory.git import disk
from living_memory.git.disk import patiently
from living_memory.memory.shell import located
from sessions import Home, skill, tool
from story import ARCHIVE, COMMAND, DATA, row

on_windows = pytest.mark.skipif(os.name != "nt", reason="needs Windows")


@pytest.mark.parametrize(
    ("folder", "name", "path"),
    [
        ("C:\\work", "/c/work/a.md", "c:\\work\\a.md"),
        ("/d/work", "a.md", "d:\\work\\a.md"),
        ("/c:/work", ".", "c:\\work"),
        ("C:\\work", "/cygdrive/e", "e:\\"),
        ("C:\\work", "/code/a.md", "C:\\code\\a.md"),
    ],
)
def test_git_bashs_paths_count_only_on_windows(folder, name, path):
    assert ntpath.normpath(located(folder, name, ntpath)) == path
    assert located("/c/work", "a.md", posixpath) == "/c/work/a.md"


@on_windows
def test_a_load_through_git_bash_is_counted(repo, tmp_path, monkeypatch):
    name, root = skill(repo, "bake"), f"/{repo.root.drive[0].lower()}{repo.root.as_posix()[2:]}"
    sent = {"cwd": root, "tool_name": "Bash", "tool_input": {"command": f"cat {root}/{name}"}}
    repo.ok("record", "--agent", "claude", stdin=json.dumps(sent).encode())
    assert name in repo.read(".git/living-memory/journal/live.jsonl")
    Home(tmp_path / "home", monkeypatch).claude(repo, tool("Bash", command=f"cd {root} && cat {name}"))
    assert "1 used" in repo.ok("record", "--transcripts")


def test_archiving_a_skill_leaves_no_empty_folder(repo):
    repo.ok("archive", f"rule:{skill(repo, 'bake')}", "--reason=r")
    assert not (repo / ".claude/skills/bake").exists()
    repo.ok("restore", "rule:.claude/skills/bake/SKILL.md")
    assert not (repo / ".living-memory/archive").exists()


def test_the_line_to_stage_runs_in_this_systems_shell(repo):
    repo.write("my café (old)/CLAUDE.md")
    line = (
        repo.ok("init", "--recorders", "--project", "my café (old)")
        .partition("Stage the changes: ")[2]
        .partition("\n")[0]
    )
    assert not {"\\", "'"} & set(line)
    subprocess.run(line, shell=True, check=True, cwd=repo.root)
    assert len(repo.git("diff", "--cached", "--name-only").splitlines()) == 2


@on_windows
@pytest.mark.parametrize("subject", ["file:Q:\\x", "rule:Q:\\x", "Q:\\x.md"])
def test_a_path_on_another_drive_is_outside_the_project(repo, subject):
    done = repo.run("explain", subject)
    assert (done.code, "Internal" in done.err, str(repo.root) in done.err) == (1, False, True)


def test_an_error_on_a_pipe_is_utf_8_like_the_rest(repo):
    done = subprocess.run(
        [*COMMAND, "explain", "é→"], cwd=repo.root, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True
    )
    assert "é→".encode() in done.stderr


def test_a_change_that_windows_refuses_for_a_moment_is_tried_again():
    tries = []

    def refuse(times):
        tries.append(times)
        if len(tries) <= times:
            raise PermissionError(errno.EACCES, "Access is denied")
        return "done"

    with pytest.raises(PermissionError, match="denied"):
        patiently(lambda: refuse(1), "a", is_windows=False)
    assert (patiently(lambda: refuse(3), "a", is_windows=True), tries) == ("done", [1, 3, 3, 3])
    with pytest.raises(PermissionError, match="another program has it open"):
        patiently(lambda: refuse(10**9), "a", is_windows=True)


def test_empty_folders_go_however_the_root_is_spelt(tmp_path):
    (tmp_path / "a/b").mkdir(parents=True)
    disk.prune(str(tmp_path / "a/b"), f"{tmp_path}/./")
    assert os.listdir(tmp_path) == []


@on_windows
def test_a_store_that_another_program_has_open_for_a_moment(repo):
    repo.store(row("old", "2025-01-01"))
    with (repo / DATA).open("rb") as held:
        threading.Timer(1, held.close).start()
        repo.ok("archive")
    assert ("id-old" in repo.read(DATA), "id-old" in repo.read(ARCHIVE)) == (False, True)
