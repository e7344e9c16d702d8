import json
import os
import re
import shutil

import pytest
import yaml

from living_memory.install.agent_hooks import RECORDERS
from story import DATA, ROOT, Repo, row

CONFIG = ".pre-commit-config.yaml"
CLAUDE = ".claude/settings.json"
LOCAL = ".claude/settings.local.json"
GITLAB, JOB = ".gitlab-ci.yml", ".gitlab/living-memory.yml"
WORKFLOW = ".github/workflows/living-memory.yml"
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
    assert "+      - id: living-memory" in repo.ok("init", "--dry-run", "--recorders", *REMOTE)
    assert repo.files() == before

    output = repo.ok("init", "--recorders", *REMOTE)
    after = repo.files()
    assert {name for name in after if after[name] != before.get(name)} == {
        *(CONFIG, CLAUDE, LOCAL, ".cursor/hooks.json", ".gitlab-ci.yml", ".gitlab/living-memory.yml"),
        *(".github/workflows/living-memory.yml", ".github/workflows/living-memory-archival.yml"),
    }
    assert "entry:id-old old (too_old)" in output
    assert "Today: 1 finding" in output
    for name in (".gitlab/living-memory.yml", ".github/workflows/living-memory.yml"):
        assert f"LIVING_MEMORY_SOURCE: git+{REMOTE[1]}@v1\n" in repo.read(name)
    assert json.loads(repo.read(".cursor/hooks.json"))["version"] == 1
    assert ("Added" not in repo.ok("init", *REMOTE), repo.files()) == (True, after)

    assert "-      - id: living-memory" in repo.ok("init", "--remove", "--dry-run")
    assert repo.files() == after
    repo.ok("init", "--remove")
    assert (repo.files(), (repo / ".gitlab").exists()) == (before, False)
    assert "living-memory" not in repo.read(".git/info/exclude")
    assert "nothing" in repo.ok("init", "--remove")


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
    assert hook_ids(repo)[-1] == "living-memory"
    assert repo.read(CONFIG).count("\r") in (0, repo.read(CONFIG).count("\n"))
    repo.ok("init", "--remove")
    assert repo.read(CONFIG) == text


def test_an_empty_list_and_hooks_that_are_already_there(repo):
    repo.write(CONFIG, "repos: []\n")
    repo.ok("init", "--recorders", *REMOTE)
    assert yaml.safe_load(repo.read(CONFIG))["repos"][0]["hooks"] == [{"id": "living-memory", "args": ["--sync"]}]
    repo.write(CONFIG, "repos:\n- {repo: x, rev: y, hooks: [{id: living-memory}, {id: uv, args: [--sync]}]}\n")
    repo.ok("init", "--recorders", *REMOTE)
    assert hook_ids(repo) == ["living-memory", "uv", "living-memory-sync"]
    repo.write(CONFIG, "repos:\n- {repo: x, rev: y, hooks: [{id: rule-staleness}]}\n")
    repo.ok("init", "--recorders", *REMOTE)
    assert hook_ids(repo) == ["rule-staleness", "living-memory-sync"]


@pytest.mark.parametrize(
    "hooks",
    [
        "[{id: living-memory, args: [--project, .]}, {id: living-memory-sync, args: [--project=./]}]",
        "[{<<: *ours, verbose: true}, {<<: [*ours], id: living-memory-sync}]",
        "[{id: stale-references}, {id: living-memory-sync}]",
        "[{id: stale-references, args: [--sync]}]",
        "[{id: a, entry: uv run living-memory hook --sync}]",
        "[{id: a, entry: uv run living-memory hook}, {id: b, entry: uv run living-memory sync --hook}]",
    ],
)
def test_hooks_that_are_spelled_another_way_are_not_added_again(repo, hooks):
    repo.write(CONFIG, f"x: &ours {{id: living-memory}}\nrepos:\n- repo: x\n  hooks: {hooks}\n")
    assert f"{CONFIG} already has" in repo.ok("init", "--recorders", *REMOTE)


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
    repo.ok("init", "--recorders")
    assert only_added(text, repo.read(CLAUDE))
    assert json.dumps(json.loads(repo.read(CLAUDE))["hooks"]).count("record --agent claude") == 5
    repo.ok("init", "--remove")
    assert repo.read(CLAUDE) == text


@pytest.mark.parametrize(
    ("text", "stage"),
    [
        ("job: {script: [!reference [.a, b]]}\n", "test"),
        ("stages: [build, [ship, .post]]\ninclude: other.yml  # ours\n", "ship"),
        ("include:\n  - local: other.yml\nstages: [test]\n", "test"),
        ("include: /ci/*.yml\n", "verify"),
        ("include: '**.yml'\n", "verify"),
        ("include:\n- local: ci/stages.yml\n  rules: [{if: $X}]\njob: {stage: lint, script: x}\n", "lint"),
        (".all: {list: [a, b]}\nstages: !reference [.all, list]\njob: {stage: a, script: x}\n", "a"),
        ("spec:\n  inputs: {a: {default: b}}\n---\nstages: [build]\n", "build"),
        ("include:\n- project: other\njob: {stage: lint, script: x}\n", "lint"),
        ("include:\n- project: other\njob: {script: x}\n", ".post"),
        ("include:\n- ci/stages.yml\n- project: other\n", ".post"),
        ("include:\n- ci/stages.yml\n- ci/*.yml\njob: {stage: a, script: x}\n", "a"),
        ("include:\n- project: other\njob: {extends: .theirs}\n", ".post"),
    ],
)
def test_the_gitlab_job_is_included_in_a_stage_that_exists(repo, text, stage):
    repo.write("ci/stages.yml", "stages: [verify]\ninclude: .gitlab-ci.yml\ntheirs: {stage: verify}\n")
    repo.write(GITLAB, text)
    assert (".post" in repo.ok("init")) == (stage == ".post")
    included = list(yaml.load_all(repo.read(GITLAB), yaml.BaseLoader))[-1]["include"]
    assert (included[-1], len(included)) == ({"local": JOB}, 1 + max(text.count("\n- "), "include" in text))
    assert yaml.safe_load(repo.read(JOB))["living-memory"]["stage"] == stage


@pytest.mark.parametrize(
    ("text", "has_them"),
    [
        ("job: {script: x}", False),
        ("job: {rules: [{if: $CI_PIPELINE_SOURCE == 'merge_request_event', when: never}, {when: always}]}", False),
        ("job: {rules: [{if: $CI_PIPELINE_SOURCE != 'merge_request_event'}]}", False),
        ("workflow: {rules: [{if: $CI_COMMIT_BRANCH}]}\njob: {rules: [{if: $CI_MERGE_REQUEST_IID}]}", False),
        ("job: {rules: [{if: $CI_PIPELINE_SOURCE == 'merge_request_event'}]}", True),
        ("job: {rules: [{if: $CI_MERGE_REQUEST_IID == null}]}", False),
        ("job: {rules: [{if: $CI_MERGE_REQUEST_LABELS !~ /docs/}]}", False),
        ("job: {rules: [{if: $CI_MERGE_REQUEST_IID != null}]}", True),
        ("job: {rules: [{if: $CI_MERGE_REQUEST_TARGET_BRANCH_NAME == 'main'}]}", True),
        (".mr: {rules: [{if: $CI_MERGE_REQUEST_IID}]}\njob: {script: x}", False),
        (".mr: {rules: [{if: $CI_MERGE_REQUEST_IID}]}\njob: {extends: .mr}", True),
        ("job: {only: [merge_requests]}", True),
        ("workflow: {rules: [{if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS, when: never}, {when: always}]}", True),
        ("include:\n- template: Workflows/MergeRequest-Pipelines.gitlab-ci.yml", True),
    ],
)
def test_the_gitlab_job_starts_no_merge_request_pipeline_of_its_own(repo, text, has_them):
    repo.write(GITLAB, text)
    repo.ok("init", "--repair")
    rules, of_repair = (job["rules"] for job in yaml.safe_load(repo.read(JOB)).values())
    assert of_repair[:-1] == rules[:-1]
    assert (len(rules), rules[-1]) == (3 if has_them else 1, {"if": "$CI_COMMIT_BRANCH"})


@pytest.mark.parametrize(
    ("name", "text"),
    [("AGENTS.md", "- Freeze. <!-- expires: 30d -->\n"), (".claude/rules/a.md", "---\nexpires: 2030-01-01\n---\nx\n")],
)
def test_the_archival_job_is_added_once_something_can_expire(repo, name, text):
    repo.write(GITLAB, "job: {script: x}\n")
    repo.write(".github/workflows/ci.yml")
    before = repo.files()
    assert "archival" not in repo.ok("init")
    repo.write(name, text)
    assert "Give the archival job" in repo.ok("init")
    assert list(yaml.safe_load(repo.read(JOB))) == ["living-memory", "living-memory-archival"]
    assert "archive --expired" in repo.read(".github/workflows/living-memory-archival.yml")
    repo.ok("init", "--remove")
    assert repo.files().keys() == {*before, name}


def test_a_pipeline_that_already_checks_gets_no_second_job(repo):
    repo.write(".github/workflows/ci.yml", "jobs: {a: {steps: [{uses: tools/living-memory@v1}]}}\n")
    repo.write(GITLAB, "job: {script: living-memory check}\n")
    assert repo.ok("init").count("already has the check") == 2
    assert ((repo / JOB).exists(), (repo / WORKFLOW).exists()) == (False, False)


def test_an_ordinary_team_gets_the_hook_and_nothing_that_records(repo):
    for name in ("CLAUDE.md", ".claude/skills/a/SKILL.md", ".cursor/rules/a.mdc"):
        repo.write(name)
    before = repo.files()
    output = repo.ok("init", *REMOTE)
    assert repo.files().keys() - before.keys() == {CONFIG}
    assert yaml.safe_load(repo.read(CONFIG))["repos"][0]["hooks"] == [{"id": "living-memory"}]
    assert ("--repair" in output, "transcripts" in output) == (False, False)


@pytest.mark.parametrize("files", [{".aioson/rules/a.md": "x\n"}, {".living-memory.yaml": "rules: [docs/*.md]\n"}])
def test_rules_that_agents_read_as_files_get_the_recorder_and_sync(repo, files):
    for name, text in {"CLAUDE.md": "", **files}.items():
        repo.write(name, text)
    repo.ok("init")
    assert ("record --agent claude" in repo.read(CLAUDE), "--sync" in repo.read(CONFIG)) == (True, True)


def test_recorders_stay_once_chosen_and_reach_a_teammates_clone(repo, tmp_path):
    repo.write("CLAUDE.md")
    repo.ok("init", "--recorders")
    repo.commit()
    chosen = repo.files()
    mate = repo.clone(tmp_path / "mate")
    for clone in (repo, mate):
        clone.ok("init")
        assert (clone.git("status", "--porcelain"), clone.read(LOCAL).encode()) == ("", chosen[LOCAL][0])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (CONFIG, EXISTING),
        (".husky/pre-commit", "# living-memory hook goes first\n\nlint\n"),
        ("lefthook.yml", "colors: false\n"),
        (".simple-git-hooks.json", '{"pre-commit": "lint"}\n'),
    ],
)
def test_sharing_can_be_added_later_and_transcripts_say_when_it_is_missing(repo, tmp_path, name, text):
    repo.write(name, text)
    repo.ok("init")
    repo.commit()
    mate = repo.clone(tmp_path / "mate")
    assert "init --recorders" in mate.ok("record", "--transcripts")
    mate.ok("init", "--recorders")
    mate.ok("init", "--recorders")
    assert len(re.findall("hook --sync|sync --hook", mate.read(name))) == 1
    assert "init --recorders" not in mate.ok("record", "--transcripts")
    mate.ok("init", "--remove")
    assert mate.read(name) == text


def test_it_ends_with_a_tally_and_one_step(repo):
    repo.write("AGENTS.md", "Prices are in `lib/menu.ts`.\n")
    repo.write("lib/menu.ts", "export {}\n")
    repo.commit()
    repo.git("mv", "lib", "core")
    repo.commit()
    output = repo.ok("init", *REMOTE)
    tally, step = output.splitlines()[-2:]
    assert (tally.startswith("Today: 1 finding"), "pre-commit install" in step) == (True, True)
    assert (output.count("Next:"), "menu.ts" in output) == (1, False)
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\npre-commit run\n").chmod(0o755)
    assert repo.ok("init", *REMOTE).endswith("Next: living-memory fix\n")
    repo.ok("fix")
    assert "Next: Commit as usual" in repo.ok("init", *REMOTE)


def test_the_repair_is_offered_and_added_only_on_request(repo):
    assert repo.run("init", "--repair").code == 2
    repo.write(GITLAB, "job: {script: x}\n")
    repo.write(".github/workflows/ci.yml")
    before = repo.files()
    assert repo.ok("init", *REMOTE).count("init --repair") == 1
    assert list(yaml.safe_load(repo.read(JOB))) == ["living-memory"]
    workflow = ".github/workflows/living-memory-repair.yml"
    assert not (repo / workflow).exists()

    assert "init --repair" not in repo.ok("init", "--repair", *REMOTE)
    assert list(yaml.safe_load(repo.read(JOB))) == ["living-memory", "living-memory-repair"]
    assert f"LIVING_MEMORY_SOURCE: git+{REMOTE[1]}@v1\n" in repo.read(workflow)
    repo.commit()
    shutil.rmtree(repo / ".git/living-memory")  # As in a teammate's clone, which has no copies to go back to.
    repo.ok("init", "--remove")
    assert repo.files() == before


def test_a_remote_tells_the_service(repo):
    repo.git("remote", "add", "origin", "git@github.com:team/shop.git")
    assert "Set the CI variable" in repo.ok("init")
    assert "vars.LIVING_MEMORY_SOURCE" in repo.read(WORKFLOW)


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
    output = repo.ok("init", "--recorders")
    assert (repo.read(name), snippet in output.partition(f"Left {name} alone")[2]) == (text, True)


def test_without_a_revision_ci_installs_the_default_branch(repo):
    repo.write(".gitlab-ci.yml")
    repo.ok("init", "--repo", "git@git.example.com:tools/x.git")
    assert ": git+ssh://git@git.example.com/tools/x.git\n" in repo.read(".gitlab/living-memory.yml")


def test_a_token_in_the_url_is_not_committed(repo):
    repo.ok("init", "--repo", "git+https://user:TOKEN@git.example.com/x.git")
    assert yaml.safe_load(repo.read(CONFIG))["repos"][0]["repo"] == "https://git.example.com/x.git"


def test_a_release_tag_is_preferred_to_a_commit(repo, tmp_path):
    tool = Repo.create(tmp_path / "tool")
    commit = tool.commit()
    tool.git("tag", "latest")
    assert f"rev: {commit}" in repo.ok("init", "--repo", tool.root, "--dry-run").replace("'", "")
    tool.git("tag", "v0.2.0")
    assert "only on this machine" in repo.ok("init", "--repo", tool.root)
    assert yaml.safe_load(repo.read(CONFIG))["repos"][0]["rev"] == "v0.2.0"


def test_the_local_settings_stay_out_of_git_and_out_of_the_output(repo):
    repo.write(LOCAL, '{\n  "env": {"KEY": "SECRET"},\n  "model": "x"\n}\n')
    assert "SECRET" not in repo.ok("init", "--recorders", "--dry-run")
    assert "local.json" not in repo.ok("init", "--recorders").partition("git add")[2]
    repo.commit()
    assert (LOCAL in repo.git("ls-files"), "record --agent claude" in repo.read(LOCAL)) == (False, True)
    repo.write(LOCAL, repo.read(LOCAL).replace('"x"', '"y"'))
    repo.ok("init", "--remove")
    assert json.loads(repo.read(LOCAL)) == {"env": {"KEY": "SECRET"}, "model": "y"}
    assert LOCAL not in repo.git("status", "--porcelain", "-uall")


def test_local_settings_that_git_tracks_are_left_alone(repo):
    repo.write(LOCAL, "{}")
    repo.commit()
    assert (f"Left {LOCAL} alone: git tracks it" in repo.ok("init", "--recorders"), repo.read(LOCAL)) == (True, "{}")


@pytest.mark.parametrize("theirs", [[], [{"command": "audit"}]])
def test_recorders_that_are_spelled_another_way_are_left_and_can_be_replaced(repo, theirs):
    """These are the ones that release 0.1 wrote."""
    ours = RECORDERS["claude"].events["InstructionsLoaded"]
    old = {"InstructionsLoaded": [ours], "PostToolUse": [{"matcher": "Read|Skill", "hooks": [*theirs, *ours["hooks"]]}]}
    command = "command -v living-memory >/dev/null 2>&1 && living-memory record --agent cursor"
    prompt = [{"command": command + """ || echo '{"continue": true}'"""}]
    files = {
        CLAUDE: json.dumps({"hooks": old}),
        ".cursor/hooks.json": json.dumps({"version": 1, "hooks": {"beforeSubmitPrompt": prompt}}),
    }
    for name, text in files.items():
        repo.write(name, text)
    output = repo.ok("init")
    for name, text in files.items():
        assert (f"{name} already has the recorder" in output, repo.read(name)) == (True, text)

    repo.ok("init", "--brief")
    assert json.dumps(json.loads(repo.read(CLAUDE))["hooks"]["PostToolUse"]).count("living-memory record") == 1
    repo.ok("init", "--remove")
    kept = {"PostToolUse": [{"matcher": "Read|Skill", "hooks": theirs}]} if theirs else {}
    assert not (repo / ".cursor/hooks.json").exists()
    assert json.loads(repo.read(CLAUDE)) == {"hooks": kept} if theirs else not (repo / CLAUDE).exists()

    repo.write("CLAUDE.md")
    repo.write(".cursor/rules/a.mdc")
    repo.ok("init", "--recorders")
    for name, _, events, *_ in RECORDERS.values():
        wanted = {event: [*kept.get(event, []), item] for event, item in events.items()}
        assert json.loads(repo.read(name))["hooks"] == wanted


def test_in_a_teammates_clone_what_was_added_since_stays(repo, tmp_path):
    originals = {
        CONFIG: EXISTING + "# the end\n",
        CLAUDE: '{\n  "model": "x"\n}\n',
        GITLAB: "include:\n  - local: a.yml\n\n# Build\njob:\n  script: x\n",
        ".github/workflows/ci.yml": "",
    }
    for name, text in originals.items():
        repo.write(name, text)
    repo.store()
    repo.git("add", "-f", DATA)
    before = repo.files()
    repo.ok("init", "--recorders", *REMOTE)
    repo.commit()
    mate = repo.clone(tmp_path / "mate")
    assert mate.spawn("sh", "-c", re.search("git add .*", mate.ok("init", "--remove"))[0]).code == 0
    assert (mate.files(), mate.git("diff")) == (before, "")

    more = {CONFIG: "fail_fast: true\n", WORKFLOW: "\n  ours:\n    runs-on: x\n", JOB: "\nours:\n  script: x\n"}
    for name, text in more.items():
        repo.write(name, repo.read(name) + text)
    repo.write(GITLAB, repo.read(GITLAB) + "# edited\n")
    repo.ok("init", "--remove")
    assert repo.read(CONFIG) == originals[CONFIG] + more[CONFIG]
    assert (list(yaml.safe_load(repo.read(WORKFLOW))["jobs"]), list(yaml.safe_load(repo.read(JOB)))) == (["ours"],) * 2
    assert JOB in repo.read(GITLAB)


def test_each_project_of_a_monorepo_comes_and_goes_by_itself(repo):
    repo.write(GITLAB, "job: {script: x}\n")
    shop, blog = (Repo(repo / name) for name in ("apps/my shop", "blog"))
    for project in (shop, blog):
        project.write("CLAUDE.md")
        project.write(".living-memory.yaml")
    before = repo.files()
    for project in (shop, blog, shop):
        project.ok("init", "--recorders", *REMOTE)
    repo.commit()
    assert len(hook_ids(repo)) == 2
    shop.ok("init", "--remove")
    assert (repo.read(CONFIG).count("--project=blog"), len(hook_ids(repo)), (repo / LOCAL).exists()) == (1, 1, True)
    blog.ok("init", "--remove")
    assert repo.files() == before


def test_what_cannot_be_taken_out_safely_is_named(repo):
    repo.write(CONFIG, text := "repos: [{repo: x, hooks: [{id: living-memory}]}, {repo: y}]\n")
    assert ("out by hand" in repo.ok("init", "--remove"), repo.read(CONFIG)) == (True, text)
    assert repo.run("init", "--remove", *REMOTE).code == 2


def test_a_file_that_cannot_be_written_stops_what_relies_on_it(repo):
    repo.write(GITLAB, "job: {script: x}\n")
    repo.write(".gitlab", "a file in the way")
    assert (f"Stopped at {JOB}" in repo.ok("init"), repo.read(GITLAB)) == (True, "job: {script: x}\n")


def test_yamllint_is_told_to_pass_over_the_jobs(repo):
    repo.write(".yamllint", "extends: default\n")
    repo.write(GITLAB)
    repo.ok("init")
    assert repo.read(JOB).startswith("# yamllint disable-file\n")


def test_outside_a_repository_nothing_is_changed(tmp_path):
    assert ("git init" in Repo(tmp_path).run("init").err, os.listdir(tmp_path)) == (True, [])


@pytest.mark.parametrize(
    "start",
    [
        "repos:\n- repo: x\n  hooks:\n  - id: y\n",
        "repos:\n-   repo: x\n    hooks:\n    -   id: y\n",
        "repos:\n    - repo: x\n      hooks:\n          - id: y\n",
    ],
)
def test_new_yaml_is_laid_out_like_the_old(repo, start):
    repo.write(CONFIG, start)
    repo.ok("init", *REMOTE)
    added = repo.read(CONFIG).removeprefix(start).splitlines()
    assert [line.partition(":")[0] for line in (added[0], *added[2:4])] == re.findall("(?m)^(.*?):", start)[1:]


def test_the_manual_names_every_hook_id():
    page = (ROOT / "docs/install.md").read_text()
    assert all(f"`{hook['id']}`" in page for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text()))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("lefthook.jsonc", '{\n  // Ours\n  "colors": false\n}\n'),
        ("lefthook.jsonc", '{"colors": false,}\n'),
        (".cursor/hooks.json", '{/* Ours */ "version": 1}\n'),
        ("lefthook.yml", "colors: false\n---\ncolors: true\n"),
    ],
)
def test_a_valid_file_that_cannot_be_edited_is_not_called_invalid(repo, name, text):
    repo.write(name, text)
    refusal = repo.ok("init", "--recorders").partition(f"Left {name} alone")[2].partition("\n")[0]
    assert ("add this by hand" in refusal, "valid" in refusal, "Correct" in refusal) == (True, False, False)


@pytest.mark.parametrize(
    ("default", "is_a_clone", "branches"),
    [
        ("develop", True, ["develop"]),
        ("2.0", True, ["2.0"]),
        ("c++,next", True, ["c\\+\\+,next"]),
        ("trunk", False, ["trunk", "main", "master"]),
        ("main", False, ["main", "master"]),
    ],
)
def test_the_workflow_runs_on_the_default_branch_whatever_its_name(repo, tmp_path, default, is_a_clone, branches):
    repo.git("checkout", "-q", "-B", default)
    repo.write(".github/workflows/ci.yml")
    repo.commit()
    if is_a_clone:
        repo = repo.clone(tmp_path / "clone")
        repo.git("checkout", "-qb", "my-work")
    repo.ok("init")
    assert yaml.safe_load(repo.read(".github/workflows/living-memory.yml"))[True]["push"]["branches"] == branches


def test_a_guess_at_the_default_branch_is_called_one(repo):
    repo.git("checkout", "-q", "-B", "develop")
    repo.write(".github/workflows/ci.yml")
    repo.commit()
    repo.git("checkout", "-qb", "my-work")
    assert "has your default branch" in repo.ok("init")
    assert "branches: [develop, main, master]" in repo.read(".github/workflows/living-memory.yml")


def test_each_project_of_a_monorepo_has_its_own_repair_label(repo):
    repo.write(".github/workflows/ci.yml")
    repo.write("shop/AGENTS.md", "Be kind.\n")
    assert "Create the label fix-memory-shop," in repo.ok("init", "--repair", "--project=shop")
    assert "== 'fix-memory-shop'" in repo.read(".github/workflows/living-memory-shop-repair.yml")
    assert "without --dry-run" not in repo.ok("init", "--repair", "--project=shop", "--dry-run")


@pytest.mark.parametrize(
    ("sign", "name"),
    [
        (".github/workflows/ci.yml", ".github/workflows/living-memory-repair.yml"),
        (".gitlab-ci.yml", ".gitlab/living-memory.yml"),
    ],
)
def test_remove_deletes_an_edited_job_only_once_git_has_the_edit(repo, sign, name):
    repo.write(sign, "a: {script: x}\n")
    repo.ok("init", "--repair")
    edited = repo.read(name).replace("--quiet", "--verbose")
    repo.write(name, edited)
    included = repo.read(sign)
    assert "edits that are not committed" in repo.ok("init", "--remove")
    assert (repo.read(name), repo.read(sign)) == (edited, included)
    repo.commit()
    repo.ok("init", "--remove")
    assert ((repo / name).exists(), repo.read(sign)) == (False, "a: {script: x}\n")


def test_remove_takes_out_every_gitlab_job_of_ours_and_keeps_the_teams_running(repo):
    repo.write(".gitlab-ci.yml", "a: {script: x}\n")
    repo.ok("init")
    repo.write(".gitlab/living-memory.yml", repo.read(".gitlab/living-memory.yml") + "\nlint: {script: x}\n")
    repo.commit()
    repo.ok("init", "--repair")
    repo.ok("init", "--remove")
    assert list(yaml.safe_load(repo.read(".gitlab/living-memory.yml"))) == ["lint"]
    assert ".gitlab/living-memory.yml" in repo.read(".gitlab-ci.yml")
