"""Runs the action's and the workflows' own shell steps, as GitHub's runner would."""

import json
import os
import re
import shutil
import sys

import junitparser
import pytest
import yaml

from living_memory import __version__
from living_memory.install.site import Origin
from story import ARCHIVE, DATA, ROOT, Repo, row, symlink

pytestmark = pytest.mark.xdist_group("github")
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
INSTALL, CHECK = ACTION["runs"]["steps"]


def run_step(repo, step, temp, context, **env):
    """Gives the outcome, the step's outputs and its summary."""
    temp.mkdir(exist_ok=True)
    files = {name: temp / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_PATH", "GITHUB_ENV")}
    for file in files.values():
        file.write_text("")
    assert "${{" not in step["run"]
    (temp / "step.sh").write_text(step["run"])
    context = {"github.event.merge_group.base_sha": ""} | context
    env = {"GITHUB_BASE_REF": "", "GITHUB_EVENT_PATH": ""} | env  # These tests may run in a pull request.
    env |= {name: context[re.fullmatch(r"\$\{\{ (.*) }}", value)[1]] for name, value in step.get("env", {}).items()}
    env |= {name: str(file) for name, file in files.items()} | {"RUNNER_TEMP": str(temp)}
    done = repo.spawn("bash", "--noprofile", "--norc", "-eo", "pipefail", temp / "step.sh", env=env)
    assert files["GITHUB_PATH"].read_text() + files["GITHUB_ENV"].read_text() == ""
    outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
    return done, outputs, files["GITHUB_STEP_SUMMARY"].read_text()


@pytest.fixture(scope="module")
def installed(source, tmp_path_factory):
    before = source.files()
    done, outputs, _ = run_step(
        source, INSTALL, tmp_path_factory.mktemp("runner"), {}, GITHUB_ACTION_PATH=str(source.root)
    )
    assert (done.code, source.files()) == (0, before)
    assert not outputs["python"].startswith(sys.prefix)
    return outputs["python"]


@pytest.fixture
def action(installed, tmp_path):
    def run(repo, python=installed, env=(), **inputs):
        inputs = {name: spec["default"] for name, spec in ACTION["inputs"].items()} | inputs
        context = {f"inputs.{name}": value for name, value in inputs.items()} | {"steps.install.outputs.python": python}
        return run_step(repo, CHECK, tmp_path / "runner", context, **dict(env))

    return run


def test_warnings_become_annotations_a_summary_a_report_and_outputs(shop, action):
    shop.store(*(row(f"n{number}", "2025-01-01") for number in range(12)))
    done, outputs, summary = action(shop)
    assert (done.code, outputs) == (
        0,
        {"warnings": "15", "new-warnings": "15", "junit-file": "living-memory-junit.xml"},
    )
    assert "::warning file=.aioson/rules/unused.md,line=1,title=living-memory%3Arule_staleness::Rule" in done.out
    assert summary.count("\n- ") == 15
    assert junitparser.JUnitXml.fromfile(str(shop / outputs["junit-file"])).failures == 15
    assert not (shop / ARCHIVE).exists()


def test_every_input_and_every_output(shop, action):
    files = {f"{name}-file": f"out $(x)/report.{name}" for name in ("junit", "json", "sarif", "html", "patch")}
    done, outputs, _ = action(Repo(shop.root.parent), project="repo", checks="rule-staleness,\nttl_archival", **files)
    assert (done.code, outputs) == (0, {"warnings": "1", "new-warnings": "1", **files})
    assert [path for path in files.values() if not (shop.root.parent / path).stat().st_size] == [files["patch-file"]]
    assert {name: spec["value"] for name, spec in ACTION["outputs"].items()} == {
        name: f"${{{{ steps.check.outputs.{name} }}}}" for name in outputs
    }


@pytest.mark.parametrize("inputs", [{}, {"checks": "$(touch pwned)"}, {"project": "missing"}, {"python": ""}])
def test_only_strict_fails_the_step(shop, action, inputs):
    done = action(shop, **inputs)[0]
    assert (done.code, "::warning " in done.out) == (0, True)
    assert action(shop, strict="true", **inputs)[0].code == 1
    assert not (shop / "pwned").exists()


def test_strict_passes_a_clean_project(repo, action):
    repo.commit()
    done, outputs, _ = action(repo, strict="true")
    assert (done.code, outputs["warnings"]) == (0, "0")


def pull_request(repo, folder, *options, breaks=True):
    """The checkout of a branch, on a base that has one stale reference already."""
    repo.write("AGENTS.md", "See `lib/old.ts`.\n\nPrices are in `lib/menu.ts`.\n")
    repo.write("lib/old.ts", "old\n")
    repo.write("lib/menu.ts", "menu\n")
    repo.commit()
    (repo / "lib/old.ts").unlink()
    repo.commit()
    repo.git("switch", "-qc", "change")
    if breaks:
        repo.git("mv", "lib/menu.ts", "lib/prices.ts")
    repo.commit()
    return repo.clone(folder, *options)


@pytest.mark.parametrize("known_by", ["branch", "event", "queue"])
def test_a_pull_request_is_annotated_only_with_what_it_causes(repo, action, tmp_path, known_by):
    job, base = pull_request(repo, tmp_path / "job"), repo.git("rev-parse", "main")
    sent = {"merge_group": {"base_sha": base}} if known_by == "queue" else {"pull_request": {"base": {"sha": base}}}
    event = Repo(tmp_path).write("event.json", json.dumps(sent))
    branch = {"branch": "main", "event": "unfetched", "queue": ""}[known_by]
    env = {"GITHUB_BASE_REF": branch, "GITHUB_EVENT_PATH": str(event)}
    done, outputs, summary = action(job, env=env)
    assert (outputs["warnings"], outputs["new-warnings"]) == ("2", "1")
    assert re.findall(r"::warning file=AGENTS.md,line=(\d)", done.out) == ["3"]
    assert summary.index("lib/menu.ts") < summary.index("lib/old.ts")


@pytest.mark.parametrize(
    ("breaks", "since", "code"),
    [(False, "", 1), (False, "origin/main", 0), (True, "origin/main", 1), (False, "gone", 1)],
)
def test_strict_excuses_old_findings_only_where_since_is_set_by_hand(repo, action, tmp_path, breaks, since, code):
    job = pull_request(repo, tmp_path / "job", breaks=breaks)
    done = action(job, env={"GITHUB_BASE_REF": "main"}, strict="true", since=since)[0]
    assert (done.code, "cannot be told" in done.out) == (code, since == "gone")


def test_a_shallow_checkout_says_what_to_set(repo, action, tmp_path):
    done, _, summary = action(pull_request(repo, tmp_path / "job", "--depth=1"), env={"GITHUB_BASE_REF": "main"})
    assert (done.code, "cannot be told" in summary, "fetch-depth" in done.out) == (0, True, True)


@pytest.mark.usefixtures("shared_pip")
def test_the_workflow_that_init_writes_needs_no_variable_and_uses_the_base(repo, source, tmp_path):
    job, url = pull_request(repo, tmp_path / "job"), "https://git.example.invalid/living-memory.git"
    job.write(".github/workflows/ci.yml")
    job.ok("init", "--repo", url)
    text = job.read(".github/workflows/living-memory.yml")
    workflow = yaml.safe_load(text)
    env = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{source.root.as_uri()}.insteadOf",
        "GIT_CONFIG_VALUE_0": url,
    }
    step = workflow["jobs"]["living-memory"]["steps"][1]
    done = run_step(job, step, tmp_path / "runner", {}, GITHUB_BASE_REF="main", **workflow["env"], **env)[0]
    assert (done.code, re.findall(r"::warning file=AGENTS.md,line=(\d)", done.out)) == (0, ["3"])
    assert "vars." not in text
    job.git("apply", "--check", tmp_path / "runner/living-memory/reports/living-memory.patch")
    queued = {"github.event.merge_group.base_sha": repo.git("rev-parse", "main")}
    already_there = {"LIVING_MEMORY_SOURCE": "cryptography"}  # Spares a second install.
    assert run_step(job, step, tmp_path / "runner", queued, **already_there)[0].out.count("::warning file") == 1


@pytest.mark.parametrize(("tag", "code"), [(f"v{__version__}", 0), ("v9.9.9", 1)])
def test_a_release_needs_the_tag_of_its_version(repo, tmp_path, tag, code):
    steps = yaml.safe_load((ROOT / ".github/workflows/release.yml").read_text())["jobs"]["release"]["steps"]
    symlink(repo / ".venv", sys.prefix)
    step = next(step for step in steps if "--version" in step.get("run", ""))
    assert run_step(repo, step, tmp_path / "runner", {}, GITHUB_REF_NAME=tag)[0].code == code


def steps_of(template):
    (job,) = yaml.safe_load((ROOT / "ci-templates" / template).read_text())["jobs"].values()
    return [step for step in job["steps"] if "run" in step]


@pytest.mark.parametrize("configured", [True, False])
@pytest.mark.usefixtures("shared_pip")
def test_the_workflow_passes_with_or_without_its_one_variable(shop, source, tmp_path, configured):
    value = Origin(source.root.as_uri(), "HEAD").requirement if configured else ""
    done, _, summary = run_step(shop, steps_of("github.yml")[0], tmp_path / "runner", {}, LIVING_MEMORY_SOURCE=value)
    assert (done.code, done.out.count("::warning ")) == (0, 3 if configured else 1)
    assert ("Rule 'unused'" in summary) == configured
    assert len(list(tmp_path.glob("runner/living-memory/reports/*"))) == 3 * configured


@pytest.mark.usefixtures("shared_pip")
def test_the_archival_workflow_pushes_all_that_moved_and_opens_a_pull_request(repo, source, tmp_path):
    repo.store(row("old", "2025-01-01"))
    repo.git("add", "-f", DATA)
    repo.write("AGENTS.md", "- Stay.\n- Freeze. <!-- expires: 2025-06-01 -->\n")
    repo.write(".claude/rules/old.md", "---\nexpires: 2025-06-01\n---\nAn old rule.\n")
    repo.commit()
    job = repo.clone(tmp_path / "job")
    gh = Repo(tmp_path / "bin").write("gh", f'#!/bin/sh\necho "$@" >> {tmp_path}/gh.log\n')
    gh.chmod(0o755)
    env = {"LIVING_MEMORY_SOURCE": f"git+{source.root.as_uri()}", "PATH": f"{gh.parent}:{os.environ['PATH']}"}
    for step in steps_of("github-archival.yml"):
        done = run_step(job, step, tmp_path / "runner", {"secrets.TOON_MEMORY_KEY": "", "github.token": "t"}, **env)[0]
        assert done.code == 0, done
    changed = repo.git("diff", "--name-only", "--no-renames", "main", "living-memory/archive").split()
    assert {ARCHIVE, DATA, "AGENTS.md", ".claude/rules/old.md"} < set(changed)
    for words in ("Freeze.", "An old rule."):
        assert repo.git("grep", "-l", words, "living-memory/archive").partition(":")[2].startswith(".living-memory/")
    assert job.git("status", "--porcelain") == ""
    assert "pr create --head living-memory/archive" in (tmp_path / "gh.log").read_text()


@pytest.fixture
def workflows(repo):
    """The templates, this project's own workflow, and what `init` makes of the templates."""
    shutil.copytree(ROOT / ".github", repo / ".github")
    shutil.copy(ROOT / "action.yml", repo.root)
    for name in ("github.yml", "github-archival.yml", "github-repair.yml"):
        shutil.copy(ROOT / "ci-templates" / name, repo / ".github/workflows")
    project = Repo(repo / "apps/shop")
    project.store()
    project.git("add", "-f", DATA)
    project.ok("init", "--repo", "https://git.example.com/living-memory.git", "--rev", "v1")
    return sorted((repo / ".github/workflows").iterdir())


def test_schemas_and_zizmor(repo, workflows):
    assert len(workflows) == 7
    for command in (
        ["check-jsonschema", "--builtin-schema", "vendor.github-workflows", *workflows],
        ["check-jsonschema", "--builtin-schema", "vendor.github-actions", "action.yml"],
        ["zizmor", "--offline", "--strict-collection", "action.yml", *workflows],
    ):
        done = repo.spawn(*command)
        assert done.code == 0, done.out + done.err


def test_actionlint(repo, workflows, need):
    done = repo.spawn(need(shutil.which("actionlint"), "actionlint"), *workflows)
    assert done.code == 0, done.out + done.err


def test_the_action_under_act(repo, source, tmp_path, need):
    """act reads action.yml as GitHub's runner does, and with these options needs no Docker."""
    act, job = need(shutil.which("act"), "act"), pull_request(repo, tmp_path / "job")
    steps = [
        {"uses": "actions/checkout@v7"},
        {"id": "memory", "uses": "owner/living-memory@v0", "with": {"json-file": "memory.json"}},
        {"run": 'echo "new=${{ steps.memory.outputs.new-warnings }} of ${{ steps.memory.outputs.warnings }}"'},
        {"run": "test -s '${{ steps.memory.outputs.json-file }}'"},
    ]
    workflow = {"on": "pull_request", "jobs": {"memory": {"runs-on": "ubuntu-latest", "steps": steps}}}
    job.write(".github/workflows/memory.yml", json.dumps(workflow))
    base = {"ref": "main", "sha": repo.git("rev-parse", "main")}
    event = Repo(tmp_path).write("event.json", json.dumps({"pull_request": {"base": base, "head": {"ref": "change"}}}))
    options = ["-e", event, "-P", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--no-cache-server"]
    options += ["--local-repository", f"owner/living-memory@v0={source.root}", "--container-daemon-socket", "-"]
    done = job.spawn(act, "pull_request", *options, env={"ACT_DISABLE_VERSION_CHECK": "1"})
    assert (done.code, "new=1 of 2" in done.out) == (0, True), done.out + done.err
