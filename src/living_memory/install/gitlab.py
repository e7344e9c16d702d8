"""The GitLab jobs that `init` adds, fitted to the project's stages and kinds of pipeline."""

import glob
import re
from contextlib import suppress

from living_memory.formats import yaml_edit
from living_memory.formats.yaml_edit import as_list, value_at
from living_memory.formats.yaml_style import scalar
from living_memory.install import ci
from living_memory.install.edit import Part
from living_memory.install.site import Site
from living_memory.model.errors import Problem

CONFIG = ".gitlab-ci.yml"
_KEYWORDS = {"default", "include", "spec", "variables", "workflow", "cache", "image"}
_UNKNOWN_STAGES = " (in the stage .post, as no other is known from here)"
_IN_MERGE_REQUESTS = re.compile(r"""== *["']merge_request_event|=~.*merge_request|\$CI_MERGE_REQUEST_""")


def parts(site: Site, with_archival: bool) -> list[Part]:
    name, like = f".gitlab/living-memory{site.suffix}.yml", site.text(CONFIG)
    config, unread = _pipeline(site)
    variables = {ci.SOURCE: ci.source_of(site), "LIVING_MEMORY_PROJECT": site.folder}
    depth = "    GIT_DEPTH: 0\n"
    replacements = {
        depth: depth + "".join(f"    {key}: {scalar(value)}\n" for key, value in variables.items() if value),
        "stage: test": f"stage: {scalar(_stage(config, unread))}",
        "\nliving-memory:": f"\nliving-memory{site.suffix}:",
        "\nliving-memory-archival:": f"\nliving-memory-archival{site.suffix}:",
    }
    if variables[ci.SOURCE]:
        replacements[f"# Set the variable {ci.SOURCE} to git+https://HOST/PATH.git@REVISION.\n"] = ""
    check, archival = (ci.template(site, t, replacements, like) for t in ("gitlab.yml", "gitlab-archival.yml"))
    if not _has_merge_request_pipelines(config, unread):
        check = re.sub(r"(?ms)^ *# Drop the next two rules.*?when: never\n", "", check)
    is_theirs = not site.folder and ci.runs_check(like)
    jobs = {} if is_theirs else {f"living-memory{site.suffix}": check}
    jobs |= {f"living-memory-archival{site.suffix}": archival} if with_archival else {}
    if not jobs:
        return [Part(CONFIG, "the check", "", str, str)]

    def add(text: str) -> str:
        present = yaml_edit.read_mapping(text, name)
        return "\n".join(filter(None, (text, *(job for key, job in jobs.items() if key not in present))))

    def remove(text: str) -> str:
        present = yaml_edit.read_mapping(text, name)
        ours = [key for key in jobs if ci.SOURCE in str(present.get(key))]
        for key in ours:
            text = yaml_edit.remove(text, name, (key,))
        return "" if len(ours) == len(present) else text

    def include(text: str) -> str:
        is_included = name in map(_local, as_list(yaml_edit.read_mapping(text, CONFIG).get("include")))
        return text if is_included else yaml_edit.append(text, CONFIG, ("include",), f"- local: {name}\n")

    def exclude(text: str) -> str:
        included = yaml_edit.read_mapping(text, CONFIG).get("include")
        names = list(map(_local, as_list(included)))
        if name not in names or remove(site.text(name)):  # The team's own jobs are in it now.
            return text
        return yaml_edit.remove(text, CONFIG, ("include", names.index(name))[: 1 + isinstance(included, list)])

    return [
        Part(name, "the GitLab job" + _UNKNOWN_STAGES * ("stage: .post" in check), add(""), add, remove),
        Part(CONFIG, "an include of that job", f"include:\n  - local: {name}\n", include, exclude),
    ]


def _local(include: object) -> str:
    name = value_at(include, "local") or include
    return name.lstrip("/") if isinstance(name, str) and "://" not in name else ""


def _pipeline(site: Site) -> tuple[dict[str, object], list[object]]:
    """The config with the local files that it includes, and the includes that cannot be read from here."""
    unread: list[object] = []
    seen: set[str] = set()

    def read(name: str) -> dict[str, object]:
        seen.add(name)
        merged: dict[str, object] = {}
        own = None
        with suppress(Problem):
            site.top.readable(name)
            own = yaml_edit.read_mapping(site.text(name), name)
        unread.extend([name] if own is None else [])
        for include in as_list(value_at(own, "include")):
            names = sorted(glob.glob(_local(include), root_dir=site.top.root, recursive=True))
            unread.extend([] if names else [include])
            for other in (other for other in names if other not in seen and "/living-memory" not in other):
                merged |= read(other) if len(seen) < 150 else {}  # GitLab's own limit.
        return merged | (own or {})

    return read(CONFIG), unread


def _jobs(config: dict[str, object]) -> list[dict[str, object]]:
    return [job for key, job in config.items() if isinstance(job, dict) and key not in _KEYWORDS]


def _stage(config: dict[str, object], unread: list[object]) -> str:
    """A stage that the pipeline lacks would invalidate it. `.post` is always there, but never runs by itself."""
    stages = [stage for item in as_list(config.get("stages")) for stage in as_list(item)]
    if not stages:
        jobs = _jobs({key: job for key, job in config.items() if not key.startswith(".")})
        used = [job.get("stage", None if "extends" in job or "script" not in job else "test") for job in jobs]
        stages = used if unread else ["test"]
    known = [stage for stage in stages if isinstance(stage, str) and not stage.startswith((".", "$"))]
    # The last, because later stages would wait for our job. With `needs: []`, it waits for none.
    return "test" if "test" in known else known[-1] if known else ".post"


def _has_merge_request_pipelines(config: dict[str, object], unread: list[object]) -> bool:
    """Where there are none, a rule of ours would start some that hold only our job, and hide the real result."""
    workflow = as_list(value_at(config, "workflow", "rules"))
    if "CI_OPEN_MERGE_REQUESTS" in str(workflow) or "MergeRequest-Pipelines" in str(unread):
        return True
    rules = workflow or [rule for job in _jobs(config) for rule in as_list(job.get("rules"))]
    conditions = (str(value_at(rule, "if")) for rule in rules if value_at(rule, "when") != "never")
    by_only = not workflow and any("merge_requests" in str(job.get("only")) for job in _jobs(config))
    return by_only or any(map(_IN_MERGE_REQUESTS.search, conditions))
