import json
import shutil

import junitparser
import pytest
import yaml

from story import ARCHIVE, DATA, ROOT, row


def test_the_templates_match_gitlabs_schema(repo):
    templates = sorted((ROOT / "ci-templates").glob("gitlab*.yml"))
    done = repo.spawn("check-jsonschema", "--builtin-schema", "vendor.gitlab-ci", *templates)
    assert (len(templates), done.code) == (2, 0), done.out


def test_the_job_passes_with_warnings_and_leaves_what_gitlab_parses(shop, source, need, tmp_path):
    runner = need(shutil.which("gitlab-ci-local"), "gitlab-ci-local")
    shop.write(
        ".gitlab-ci.yml", "stages: [build]\ndefault: {before_script: [exit 1]}\nbuild: {stage: build, script: x}\n"
    )
    shop.ok("init")
    shop.ok("sync")
    shop.commit()
    ci = shop.clone(tmp_path / "ci")
    variable = f"LIVING_MEMORY_SOURCE=git+{source.root.as_uri()}"
    options = ["--force-shell-executor", "--shell-isolation", "--no-color", "--home", tmp_path]
    done = ci.spawn(runner, "living-memory", "--variable", variable, *options)
    assert (done.code, "PASS  living-memory" in done.out) == (0, True), done.out + done.err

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


@pytest.mark.parametrize("due", [True, False])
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
