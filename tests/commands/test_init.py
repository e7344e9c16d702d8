import json
import os
import shutil

import pytest
import yaml

from story import DATA, Repo, row

CONFIG = ".pre-commit-config.yaml"
CLAUDE = ".claude/settings.json"
REMOTE = ("--repo", "https://git.example.com/tools/living-memory.git", "--rev", "v1")
EXISTING = (
    "repos:\n  # ours\n  - repo: local\n    hooks:\n      - {id: ok, name: ok, entry: 'true', language: system}\n"
)


def only_added(before, after):
    """Every character of `before` is still there, in order."""
    rest = iter(after)
    return all(character in rest for character in before)


def hook_ids(repo):
    return [hook["id"] for entry in yaml.safe_load(repo.read(CONFIG))["repos"] for hook in entry["hooks"]]


def test_it_sets_up_what_it_finds_once_and_moves_nothing(repo):
    for name in ("CLAUDE.md", ".cursor/rules/a.mdc", ".github/workflows/ci.yml", ".gitlab-ci.yml"):
        repo.write(name)
    repo.store(row("old", "2025-01-01"))
    repo.git("add", "-f", DATA)
    before = repo.files()
    assert "+      - id: living-memory-sync" in repo.ok("init", "--dry-run", *REMOTE)
    assert repo.files() == before

    output = repo.ok("init", *REMOTE)
    after = repo.files()
    assert {name for name in after if after[name] != before.get(name)} == {
        *(CONFIG, CLAUDE, ".cursor/hooks.json", ".gitlab-ci.yml", ".gitlab/living-memory.yml"),
        *(".github/workflows/living-memory.yml", ".github/workflows/living-memory-archival.yml"),
    }
    assert "entry:id-old old (too_old)" in output
    assert "[WARN] living-memory:ttl_archival" in output
    for name in (".gitlab/living-memory.yml", ".github/workflows/living-memory.yml"):
        assert f'"git+{REMOTE[1]}@v1"' in repo.read(name)
    assert json.loads(repo.read(".cursor/hooks.json"))["version"] == 1
    assert repo.spawn("check-jsonschema", "--builtin-schema=vendor.gitlab-ci", ".gitlab/living-memory.yml").code == 0
    assert ("Added" not in repo.ok("init", *REMOTE), repo.files()) == (True, after)


@pytest.mark.parametrize(
    "text",
    [
        EXISTING,
        EXISTING.rstrip("\n"),
        "\ufeff" + EXISTING.replace("\n", "\r\n"),
        "---\nrepos:\n-   repo: local\n    hooks:\n    -   id: ok\n        entry: |\n            x\n"
        "\n# about ci\nci: {a: b}\n",
        "fail_fast: true  # why\n",
        "repos:  # none yet\nfail_fast: true\n",
        "# only a comment\n",
    ],
)
def test_a_pre_commit_config_keeps_every_key_and_comment(repo, text):
    repo.write(CONFIG, text)
    repo.ok("init", *REMOTE)
    assert only_added(text, repo.read(CONFIG))
    assert hook_ids(repo)[-2:] == ["living-memory", "living-memory-sync"]
    assert repo.read(CONFIG).count("\r") in (0, repo.read(CONFIG).count("\n"))


def test_an_empty_list_and_hooks_that_are_already_there(repo):
    repo.write(CONFIG, "repos: []\n")
    repo.ok("init", *REMOTE)
    assert hook_ids(repo) == ["living-memory", "living-memory-sync"]
    repo.write(CONFIG, "repos:\n- {repo: x, rev: y, hooks: [{id: rule-staleness}]}\n")
    repo.ok("init", *REMOTE)
    assert hook_ids(repo) == ["rule-staleness", "living-memory-sync"]


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        '{\n\t"env": {"É": "1.0"},\n\t"n": 1.50\n}\n',
        '{"hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [{"command": "fmt ]}"}]}], "Stop": []}}',
    ],
)
def test_agent_settings_keep_their_bytes(repo, text):
    repo.write(CLAUDE, text)
    repo.ok("init")
    assert only_added(text, repo.read(CLAUDE))
    assert json.dumps(json.loads(repo.read(CLAUDE))["hooks"]).count("record --agent claude") == 3


@pytest.mark.parametrize(
    ("text", "stage"),
    [
        ("job: {script: [!reference [.a, b]]}\n", "test"),
        ("stages: [build]\ninclude: other.yml  # ours\n", ".post"),
        ("include:\n  - local: other.yml\nstages: [test]\n", "test"),
    ],
)
def test_the_gitlab_job_is_included_in_a_stage_that_exists(repo, text, stage):
    repo.write(".gitlab-ci.yml", text)
    repo.ok("init")
    included = yaml.load(repo.read(".gitlab-ci.yml"), yaml.BaseLoader)["include"]
    assert (included[-1], len(included)) == ({"local": ".gitlab/living-memory.yml"}, 1 + ("other" in text))
    assert yaml.safe_load(repo.read(".gitlab/living-memory.yml"))["living-memory"]["stage"] == stage


@pytest.mark.parametrize(
    ("name", "text", "snippet"),
    [
        (CONFIG, "repos: [{repo: local, hooks: []}]\n", "id: living-memory"),
        (CONFIG, "repos: [unclosed\n", "id: living-memory"),
        (CONFIG, "repos: 3\n", "id: living-memory"),
        (CLAUDE, "// comment\n{}", "record --agent claude"),
        (CLAUDE, '{"hooks": {"PostToolUse": {}}}', "record --agent claude"),
        (".gitlab-ci.yml", "include:\n  project: a\n  file: b\n", "- local: .gitlab/living-memory.yml"),
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_left_with_a_snippet(repo, name, text, snippet):
    repo.write(name, text)
    output = repo.ok("init")
    assert (repo.read(name), snippet in output.partition(f"Left {name} alone")[2]) == (text, True)


def test_without_a_revision_ci_installs_the_default_branch(repo):
    repo.write(".gitlab-ci.yml")
    repo.ok("init", "--repo", "git@git.example.com:tools/x.git")
    assert '"git+ssh://git@git.example.com/tools/x.git"' in repo.read(".gitlab/living-memory.yml")


def test_a_token_in_the_url_is_not_committed(repo):
    repo.ok("init", "--repo", "git+https://user:TOKEN@git.example.com/x.git")
    assert yaml.safe_load(repo.read(CONFIG))["repos"][0]["repo"] == "https://git.example.com/x.git"


def test_the_local_hook_serves_a_subfolder_and_lets_a_teammate_without_the_tool_commit(repo):
    project = Repo(repo / "apps/shop")
    project.store(row("old", "2025-01-01"))
    project.ok("init")
    repo.spawn("pre-commit", "install")
    repo.git("add", "-A")
    path = os.pathsep.join(folder for folder in os.get_exec_path() if not shutil.which("living-memory", path=folder))
    done = repo.spawn("git", "commit", "-m", "Adopt", env={"PATH": path})
    assert (done.code, "living-memory is not installed" in done.err) == (0, True)
    done = repo.spawn("git", "commit", "--allow-empty", "-m", "Work")
    assert (done.code, "archived 1 entry" in done.err) == (0, True)
