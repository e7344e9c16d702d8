import json
import re
import shutil

import junitparser
import pytest
import yaml

from story import ARCHIVE, DATA, ROOT, row


def test_the_templates_match_gitlabs_schema(repo):
    templates = sorted((ROOT / "ci-templates").glob("gitlab*.yml"))
    done = repo.spawn("check-jsonschema", "--builtin-schema", "vendor.gitlab-ci", *templates)
    assert (len(templates), done.code) == (3, 0), done.out


STAGES = "stages: [build, ship]\nbuild: {stage: build, script: x}\n"
SWITCHING = """workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
      when: never
    - if: $CI_COMMIT_BRANCH
"""
PIPELINES = {
    "push": {"CI_PIPELINE_SOURCE": "push"},
    "push with a request": {"CI_PIPELINE_SOURCE": "push", "CI_OPEN_MERGE_REQUESTS": "a/b!1"},
    "request": {"CI_PIPELINE_SOURCE": "merge_request_event", "CI_OPEN_MERGE_REQUESTS": "a/b!1", "CI_COMMIT_BRANCH": ""},
    "schedule": {"CI_PIPELINE_SOURCE": "schedule", "LIVING_MEMORY_TOKEN": "t"},
}


@pytest.mark.parametrize(("workflow", "shown_in"), [("", "push with a request"), (SWITCHING, "request")])
def test_one_pipeline_has_the_job_and_a_schedule_archives_in_any_stages(repo, need, tmp_path, workflow, shown_in):
    runner = need(shutil.which("gitlab-ci-local"), "gitlab-ci-local")
    repo.write(".gitlab-ci.yml", workflow + STAGES)
    repo.write("AGENTS.md", "- Freeze. <!-- expires: 30d -->\n")
    repo.ok("init")
    repo.commit()
    found = {}
    for pipeline, variables in PIPELINES.items():
        options = [word for pair in variables.items() for word in ("--variable", "=".join(pair))]
        done = repo.spawn(runner, "--list-csv", "--no-color", "--home", tmp_path, *options)
        assert done.code == 0, done
        found[pipeline] = re.findall(r"(?m)^(living-memory[\w-]*);.*\bship;", done.out)
    assert found == {
        **{pipeline: ["living-memory"] * (pipeline in ("push", shown_in)) for pipeline in PIPELINES},
        "schedule": ["living-memory", "living-memory-archival"],
    }


def test_the_job_passes_with_warnings_and_leaves_what_gitlab_parses(shop, source, need, tmp_path):
    runner = need(shutil.which("gitlab-ci-local"), "gitlab-ci-local")
    shop.write(
        ".gitlab-ci.yml", "stages: [build]\ndefault: {before_script: [exit 1]}\nbuild: {stage: build, script: x}\n"
    )
    shop.ok("init")
    shop.ok("sync")
    base = shop.commit()
    ci = shop.clone(tmp_path / "ci")
    variable = f"LIVING_MEMORY_SOURCE=git+{source.root.as_uri()}"
    options = ["--force-shell-executor", "--shell-isolation", "--no-color", "--home", tmp_path]
    options += ["--variable", f"CI_MERGE_REQUEST_DIFF_BASE_SHA={base}"]
    done = ci.spawn(runner, "living-memory", "--variable", variable, *options)
    assert (done.code, "PASS  living-memory" in done.out) == (0, True), done.out + done.err
    assert f"since {base[:7]}" in done.out

    artifacts = ci / ".gitlab-ci-local/artifacts/living-memory"
    (junit,) = artifacts.rglob("living-memory-junit.xml")
    cases = [case for suite in junitparser.JUnitXml.fromfile(str(junit)) for case in suite]
    assert len({(case.classname, case.name) for case in cases}) == len(cases)
    failed = {case.name: case.result[0].text for case in cases if not (case.is_passed or case.is_skipped)}
    assert set(failed) == {"rule:unused", "learning:lost", "feature:three"}
    assert all("Hint:" in body for body in failed.values())
    (quality,) = artifacts.rglob("living-memory-quality.json")
    issues = json.loads(quality.read_text())
    assert len({issue["fingerprint"] for issue in issues}) == 3
    for issue in issues:
        assert set(issue) == {"description", "check_name", "fingerprint", "severity", "location"}
        assert (ci / issue["location"]["path"]).is_file()
        assert issue["location"]["lines"]["begin"] >= 1
    assert (artifacts / "living-memory.html").is_file()
    assert (artifacts / "living-memory.patch").is_file()


@pytest.mark.parametrize("due", [True, False])
@pytest.mark.usefixtures("shared_pip")
def test_the_archival_job_asks_for_a_merge_request_only_when_something_moved(repo, source, tmp_path, due):
    repo.store(row("old", "2025-01-01", pin=int(not due)))
    repo.git("add", "-f", DATA)
    repo.commit()
    server = repo.clone(tmp_path / "server.git", "--bare")
    server.git("config", "receive.advertisePushOptions", "true")
    server.write("hooks/pre-receive", '#!/bin/sh\necho "$GIT_PUSH_OPTION_0" > asked\n').chmod(0o755)
    script = yaml.safe_load((ROOT / "ci-templates/gitlab-archival.yml").read_text())["living-memory-archival"]["script"]
    env = {"LIVING_MEMORY_SOURCE": f"git+{source.root.as_uri()}", "CI_PROJECT_URL": str(tmp_path / "server")}
    done = repo.spawn("bash", "-ec", "\n".join(script), env=env | {"TMPDIR": str(tmp_path)})
    assert (done.code, (server / "asked").exists()) == (0, due), done
    if due:
        assert server.read("asked") == "merge_request.create\n"
        assert server.git("diff", "--name-only", "main", "living-memory/archive").split() == [ARCHIVE, DATA]
