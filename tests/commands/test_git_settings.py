"""One developer's git settings change no verdict."""

import pytest

from story import Repo


@pytest.fixture
def project(repo):
    """In a subfolder, with files that only the root commit touched and a feature whose name is not ASCII."""
    project = Repo(repo / "shop")
    project.write(".cursor/rules/live.mdc", "---\nglobs: src/**\n---\n")
    project.write(".cursor/rules/dead.mdc", "---\nglobs: gone/**\n---\n")
    project.write("src/a.py")
    project.rule("promoted", "source: auto-promoted")
    project.close("first")
    project.mark("café", "three", "four", "five")
    return project


def everything(project):
    return project.report(), project.timeline(), project.ok("explain", "promoted")


@pytest.mark.parametrize(
    "setting", ["log.showRoot=false", "i18n.logOutputEncoding=UTF-16", "core.excludesFile=../ignore", "log.follow=true"]
)
def test_a_personal_setting_changes_nothing(project, tmp_path, setting):
    (tmp_path / "ignore").write_text("gone/\n")
    expected = everything(project)
    assert project.findings() == {("rule:.cursor/rules/dead.mdc", "dead_glob")}
    project.git("config", *setting.split("="))
    assert everything(project) == expected


def test_a_signed_commit_reads_the_same_when_signatures_are_shown(project):
    head, _, message = project.git("cat-file", "commit", "HEAD").partition("\n\n")
    signature = "gpgsig -----BEGIN SSH SIGNATURE-----\n AAAA\n -----END SSH SIGNATURE-----"
    signed = project.git(
        "hash-object", "-w", "-tcommit", "--stdin", stdin=f"{head}\n{signature}\n\n{message}\n".encode()
    )
    project.git("update-ref", "HEAD", signed)
    expected = everything(project)
    project.git("config", "log.showSignature", "true")
    assert everything(project) == expected


def test_a_file_system_monitor_is_not_run(project, tmp_path):
    monitor = project.write("../.git/monitor", f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    monitor.chmod(0o755)
    project.git("config", "core.fsmonitor", str(monitor))
    project.report()
    assert not (tmp_path / "ran").exists()
