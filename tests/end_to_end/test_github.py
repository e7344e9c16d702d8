"""Runs the action's and the workflows' own shell steps, as GitHub's runner would."""

import os
import re
import shutil
import sys

import junitparser
import pytest
import yaml

from living_memory.install.origin import Origin
from story import ARCHIVE, DATA, ROOT, Repo, row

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
    def run(repo, python=installed, **inputs):
        inputs = {name: spec["default"] for name, spec in ACTION["inputs"].items()} | inputs
        context = {f"inputs.{name}": value for name, value in inputs.items()} | {"steps.install.outputs.python": python}
        return run_step(repo, CHECK, tmp_path / "runner", context)

    return run


def test_warnings_become_annotations_a_summary_a_report_and_outputs(shop, action):
    shop.store(*(row(f"n{number}", "2025-01-01") for number in range(12)))
    done, outputs, summary = action(shop)
    assert (done.code, outputs) == (0, {"warnings": "15", "junit-file": "living-memory-junit.xml"})
    assert "::warning file=.aioson/rules/unused.md,line=1,title=living-memory%3Arule_staleness::Rule" in done.out
    assert summary.count("\n- ") == 15
    assert junitparser.JUnitXml.fromfile(str(shop / outputs["junit-file"])).failures == 15
    assert not (shop / ARCHIVE).exists()


def test_every_input_and_every_output(shop, action):
    files = {f"{name}-file": f"out $(x)/report.{name}" for name in ("junit", "json", "sarif", "html")}
    done, outputs, _ = action(Repo(shop.root.parent), project="repo", checks="rule-staleness,\nttl_archival", **files)
    assert (done.code, outputs) == (0, {"warnings": "1", **files})
    assert all((shop.root.parent / path).stat().st_size for path in files.values())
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


def steps_of(template):
    (job,) = yaml.safe_load((ROOT / "ci-templates" / template).read_text())["jobs"].values()
    return [step for step in job["steps"] if "run" in step]


@pytest.mark.parametrize("configured", [True, False])
def test_the_workflow_passes_with_or_without_its_one_variable(shop, source, tmp_path, configured):
    value = Origin(source.root.as_uri(), "HEAD").requirement if configured else ""
    done, _, summary = run_step(shop, steps_of("github.yml")[0], tmp_path / "runner", {}, LIVING_MEMORY_SOURCE=value)
    assert (done.code, done.out.count("::warning ")) == (0, 3 if configured else 1)
    assert ("Rule 'unused'" in summary) == configured
    assert len(list(tmp_path.glob("runner/living-memory/reports/*"))) == 2 * configured


def test_the_archival_workflow_pushes_both_files_and_opens_a_pull_request(repo, source, tmp_path):
    repo.store(row("old", "2025-01-01"))
    repo.git("add", "-f", DATA)
    repo.commit()
    job = repo.clone(tmp_path / "job")
    gh = Repo(tmp_path / "bin").write("gh", f'#!/bin/sh\necho "$@" >> {tmp_path}/gh.log\n')
    gh.chmod(0o755)
    env = {"LIVING_MEMORY_SOURCE": f"git+{source.root.as_uri()}", "PATH": f"{gh.parent}:{os.environ['PATH']}"}
    for step in steps_of("github-archival.yml"):
        done = run_step(job, step, tmp_path / "runner", {"secrets.TOON_MEMORY_KEY": "", "github.token": "t"}, **env)[0]
        assert done.code == 0, done
    assert repo.git("diff", "--name-only", "main", "living-memory/archive").split() == [ARCHIVE, DATA]
    assert "pr create --head living-memory/archive" in (tmp_path / "gh.log").read_text()


@pytest.fixture
def workflows(repo):
    """The templates, this project's own workflow, and what `init` makes of the templates."""
    shutil.copytree(ROOT / ".github", repo / ".github")
    shutil.copy(ROOT / "action.yml", repo.root)
    for name in ("github.yml", "github-archival.yml"):
        shutil.copy(ROOT / "ci-templates" / name, repo / ".github/workflows")
    project = Repo(repo / "apps/shop")
    project.store()
    project.git("add", "-f", DATA)
    project.ok("init", "--repo", "https://git.example.com/living-memory.git", "--rev", "v1")
    return sorted((repo / ".github/workflows").iterdir())


def test_schemas_and_zizmor(repo, workflows):
    assert len(workflows) == 5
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
