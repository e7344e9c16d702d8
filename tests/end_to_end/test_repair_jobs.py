"""The repair that a reviewer starts, under act and gitlab-ci-local, against a local remote."""

import json
import shutil

import pytest
import yaml

from story import ROOT, Repo

BEFORE = "See `lib/old.ts`.\n\nPrices are in `lib/menu.ts`.\n"
AFTER = "See `lib/old.ts`.\n\nPrices are in `lib/prices.ts`."


@pytest.fixture
def server(repo, tmp_path):
    """The branch `change` moves a file. `main` already has a stale line, and a file that looks modified."""
    repo.write("AGENTS.md", BEFORE)
    repo.write("lib/old.ts", "old\n")
    repo.write("lib/menu.ts", "menu\n")
    repo.write("windows.txt", b"one\r\n")
    repo.commit()
    repo.git("mv", "lib/old.ts", "lib/older.ts")
    repo.write(".gitattributes", "windows.txt text\n")
    repo.git("add", ".gitattributes")
    repo.git("commit", "-qm", "Rename")
    repo.git("switch", "-qc", "change")
    repo.git("mv", "lib/menu.ts", "lib/prices.ts")
    repo.write("venv.py", f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    repo.git("add", "venv.py")
    repo.git("commit", "-qm", "Rename the menu")
    return repo.clone(tmp_path / "server.git", "--bare")


def assert_pushed(repo, server, *, is_fork):
    assert not (server.root.parent / "ran").exists()
    if is_fork:
        assert server.git("rev-parse", "change") == repo.head()
        return
    assert server.git("rev-parse", "change~1") == repo.head()
    assert server.git("diff", "--name-only", "change~1", "change") == "AGENTS.md"
    assert server.git("show", "change:AGENTS.md") == AFTER


@pytest.mark.parametrize("is_fork", [False, True])
def test_a_label_on_github(repo, server, source, tmp_path, need, is_fork):
    act, job = need(shutil.which("act"), "act"), server.clone(tmp_path / "job")
    job.git("remote", "set-url", "origin", str(server.root))
    workflow = yaml.safe_load((ROOT / "ci-templates/github-repair.yml").read_text())
    workflow["on"] = workflow.pop(True)  # PyYAML reads `on` as true.
    del workflow["jobs"]["repair"]["steps"][1]["with"]["ref"]  # Without it, act copies the working tree.
    job.write(".github/workflows/repair.yml", json.dumps(workflow))
    head = {"ref": "change", "sha": repo.head(), "repo": {"full_name": "other/shop" if is_fork else "team/shop"}}
    request = {"base": {"ref": "main", "sha": repo.git("rev-parse", "main")}, "head": head, "user": {"login": "a"}}
    sent = {"action": "labeled", "label": {"name": "fix-memory"}, "pull_request": request}
    event = Repo(tmp_path).write("event.json", json.dumps(sent))
    options = ["-e", event, "-P", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--no-cache-server"]
    options += ["--container-daemon-socket", "-", "--env", "GITHUB_REPOSITORY=team/shop"]
    options += ["--var", f"LIVING_MEMORY_SOURCE=git+{source.root.as_uri()}"]
    done = job.spawn(act, "pull_request", *options, env={"ACT_DISABLE_VERSION_CHECK": "1"})
    assert (done.code, "cannot push" in done.out) == (0, is_fork), done.out + done.err
    assert_pushed(repo, server, is_fork=is_fork)


@pytest.mark.parametrize("is_fork", [False, True])
@pytest.mark.usefixtures("shared_pip")
def test_a_manual_job_on_gitlab(repo, server, source, tmp_path, need, is_fork):
    runner, job = need(shutil.which("gitlab-ci-local"), "gitlab-ci-local"), server.clone(tmp_path / "job")
    job.git("switch", "-qfc", "merged")
    job.write(".gitlab-ci.yml", (ROOT / "ci-templates/gitlab-repair.yml").read_text())
    job.commit("Stands for the merge commit of a merged results pipeline")
    variables = {
        "LIVING_MEMORY_SOURCE": f"git+{source.root.as_uri()}",
        "CI_PIPELINE_SOURCE": "merge_request_event",
        "CI_REPOSITORY_URL": server.root,
        "CI_PROJECT_ID": 1,
        "CI_MERGE_REQUEST_SOURCE_PROJECT_ID": 2 if is_fork else 1,
        "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "change",
        "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": repo.head(),
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": repo.git("rev-parse", "main"),
    }
    options = ["--force-shell-executor", "--shell-isolation", "--no-color", "--home", tmp_path]
    options += [word for name, value in variables.items() for word in ("--variable", f"{name}={value}")]
    done = job.spawn(runner, "living-memory-repair", *options)
    assert ("PASS  living-memory-repair" in done.out, "> This job cannot" in done.out) == (True, is_fork), done
    assert_pushed(repo, server, is_fork=is_fork)


@pytest.mark.usefixtures("shared_pip")
def test_repairs_are_pushed_before_the_job_fails_for_a_checks_error(repo, server, source, tmp_path):
    job = server.clone(tmp_path / "job")
    job.write(".aioson/runtime/aios.sqlite", "garbage" * 99)
    job.write(".aioson/rules/a.md", "Be kind.\n")
    script = yaml.safe_load((ROOT / "ci-templates/gitlab-repair.yml").read_text())["living-memory-repair"]["script"]
    env = {"LIVING_MEMORY_SOURCE": f"git+{source.root.as_uri()}", "CI_REPOSITORY_URL": str(server.root)}
    env |= {"CI_DEFAULT_BRANCH": "main", "CI_COMMIT_BRANCH": "change", "TMPDIR": str(tmp_path)}
    done = job.spawn("bash", "-ec", "\n".join(script), env=env)
    assert (done.code, "cannot be read" in done.err) == (1, True), done
    assert_pushed(repo, server, is_fork=False)
