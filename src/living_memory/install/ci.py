"""The CI jobs that `init` adds, made from the templates."""

import json
import re
from pathlib import Path

from living_memory import ci_templates
from living_memory.formats import yaml_edit
from living_memory.install.edit import Edit, plan_edit
from living_memory.model.errors import Problem
from living_memory.repo.files import read_text
from living_memory.repo.project import Project

GITLAB_CI = ".gitlab-ci.yml"


def _template(name: str, replacements: dict[str, str]) -> str:
    text = Path(ci_templates.__file__).with_name(name).read_text(encoding="utf-8")
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text


def _suffix(prefix: str) -> str:
    """Each project of a monorepo gets files and jobs of its own."""
    return re.sub(r"[^a-z0-9]+", "-", f"/{prefix}".lower()).rstrip("-")


def _new_file(top: Project, name: str, purpose: str, text: str) -> Edit:
    """A file that is already there is the team's own by now."""
    return plan_edit(top, name, purpose, text, lambda existing: existing or text)


def plan_github(top: Project, prefix: str, source: str | None, with_archival: bool) -> list[Edit]:
    replacements = {"${{ vars.LIVING_MEMORY_SOURCE }}": json.dumps(source)} if source else {}
    if prefix:
        replacements["working-directory: .\n"] = f"working-directory: {json.dumps(prefix[:-1])}\n"
        replacements["living-memory/archive"] = f"living-memory/archive{_suffix(prefix)}"
    stem = f".github/workflows/living-memory{_suffix(prefix)}"
    edits = [_new_file(top, f"{stem}.yml", "the GitHub workflow", _template("github.yml", replacements))]
    if with_archival:
        text = _template("github-archival.yml", replacements)
        edits.append(_new_file(top, f"{stem}-archival.yml", "the weekly archival pull request", text))
    return edits


def plan_gitlab(top: Project, prefix: str, source: str | None, with_archival: bool) -> list[Edit]:
    variables = {"LIVING_MEMORY_SOURCE": source, "LIVING_MEMORY_PROJECT": prefix[:-1]}
    depth, suffix = '    GIT_DEPTH: "0"\n', _suffix(prefix)
    replacements = {
        depth: depth + "".join(f"    {key}: {json.dumps(value)}\n" for key, value in variables.items() if value),
        "stage: test": f"stage: {_stage(top)}",
        "\nliving-memory:": f"\nliving-memory{suffix}:",
        "\nliving-memory-archival:": f"\nliving-memory-archival{suffix}:",
        "living-memory/archive": f"living-memory/archive{suffix}",
    }
    if source:
        replacements["# Set the variable LIVING_MEMORY_SOURCE to git+https://HOST/PATH.git@REVISION.\n"] = ""
    names = ["gitlab.yml", "gitlab-archival.yml"] if with_archival else ["gitlab.yml"]
    name = f".gitlab/living-memory{suffix}.yml"
    job = _new_file(top, name, "the GitLab job", "\n".join(_template(n, replacements) for n in names))
    if job.refusal:
        return [job]
    item = f"- local: {name}\n"

    def include(text: str) -> str:
        included = name in json.dumps(yaml_edit.read_mapping(text, GITLAB_CI).get("include"))
        return text if included else yaml_edit.append(text, GITLAB_CI, "include", item)

    return [job, plan_edit(top, GITLAB_CI, "an include of that job", f"include:\n  {item}", include)]


def _stage(top: Project) -> str:
    """A job in a stage that the pipeline lacks would invalidate the whole pipeline. `.post` always exists."""
    try:
        config = yaml_edit.read_mapping(read_text(top.path(GITLAB_CI), GITLAB_CI) or "", GITLAB_CI)
    except Problem:
        return ".post"
    stages = config.get("stages", None if "include" in config else ["test"])
    return "test" if isinstance(stages, list) and "test" in stages else ".post"
