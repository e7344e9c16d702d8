"""The GitHub workflows and GitLab jobs that `init` adds: the CI templates, fitted to what the repository has."""

import glob
import json
import os
import re
from pathlib import Path

from living_memory import ci_templates
from living_memory.documents import as_list, value_at
from living_memory.errors import Problem
from living_memory.git.disk import decode
from living_memory.install import yaml_edit
from living_memory.install.edit import Addition
from living_memory.install.site import Site
from living_memory.install.yaml_edit import scalar
from living_memory.yaml_nodes import read_mapping

GITLAB_CONFIG = ".gitlab-ci.yml"
_KEYWORDS = {"default", "include", "spec", "variables", "workflow", "cache", "image"}
_MOST_INCLUDES = 150
"""GitLab's own limit."""
_HEADER = re.compile(r"(?ms)(?:(?:#[^\n]*|---)?\n)*spec:.*?^---[^\n]*\n")
_IN_MERGE_REQUESTS = re.compile(
    r"""== *["']merge_request_event|=~.*merge_request"""
    r"""|\$CI_MERGE_REQUEST_\w+\b(?! *(?:== *(?:null|""|'')|!=(?! *null)|!~))"""
)
"""A condition that holds in a merge request's pipeline. `$CI_MERGE_REQUEST_IID == null` says the opposite."""
SOURCE = "LIVING_MEMORY_SOURCE"
WORKFLOWS = ".github/workflows"
LABEL = "fix-memory"
GUESSED = "# a guess at your default branch"
_TEMPLATE_BRANCHES = "[main, master] # your default branch"
_USUAL_BRANCHES = ("main", "master")
_LONG_LIVED = {*_USUAL_BRANCHES, "develop", "development", "dev", "trunk", "next"}
_RUNS_CHECK = re.compile(r"""(?m)^[^#\n]*(uses:.*/living-memory[\w-]*@|living-memory["']? check\b)""")


class Pipeline:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._seen: set[str] = set()
        self._unread: list[object] = []
        """The includes that cannot be read from here, or that hold only on some condition."""
        self._own = self._read(GITLAB_CONFIG)
        self._config = self._with_includes(self._own)

    def stage(self) -> str:
        """A stage that the pipeline lacks would invalidate it. `.post` is always there, but never runs by itself."""
        stages = [stage for stage in self._sure_stages() if isinstance(stage, str) and not stage.startswith((".", "$"))]
        if "test" in stages:
            return "test"
        # The last, because later stages would wait for our job. With `needs: []`, it waits for none.
        return stages[-1] if stages else ".post"

    def has_merge_request_pipelines(self) -> bool:
        """If not, our rule for them would start pipelines with only our job, which hide the real result."""
        rules = as_list(value_at(self._config, "workflow", "rules"))
        if "CI_OPEN_MERGE_REQUESTS" in str(rules) or "MergeRequest-Pipelines" in str(self._unread):
            return True
        if not rules:
            jobs = _jobs(self._config).values()
            if any("merge_requests" in str(job.get("only")) for job in jobs):
                return True
            rules = [rule for job in jobs for rule in as_list(job.get("rules"))]
        conditions = (str(value_at(rule, "if")) for rule in rules if value_at(rule, "when") != "never")
        return any(map(_IN_MERGE_REQUESTS.search, conditions))

    def _sure_stages(self) -> list[object]:
        """Those of `stages`, unless an unread file may replace that list. Then, those that the main file names."""
        stages = as_list(self._config.get("stages"))
        groups = [as_list(item) for item in stages]
        # `!reference [.template, key]` reads as a list that starts with a hidden job's name.
        has_reference = any(re.fullmatch(r"\.(?!pre$|post$).*", str(items[0])) for items in (stages, *groups) if items)
        if not has_reference and ("stages" in self._own or not self._unread):
            return [stage for group in groups for stage in group] or ["test"]
        return [job.get("stage") for name, job in _jobs(self._own).items() if not name.startswith(".")]

    def _read(self, name: str) -> dict[str, object]:
        self._seen.add(name)
        try:
            self._site.top.readable(name)
            return read_mapping(header_and_body(self._site.text(name))[1], name)
        except Problem:
            self._unread.append(name)
            return {}

    def _with_includes(self, config: dict[str, object]) -> dict[str, object]:
        merged: dict[str, object] = {}
        for include in as_list(config.get("include")):
            names = [] if value_at(include, "rules") else self._matching(local_name(include))
            if not names:
                self._unread.append(include)
            for name in names:
                if name == GITLAB_CONFIG or "/living-memory" in name:
                    continue
                if name not in self._seen and len(self._seen) < _MOST_INCLUDES:
                    merged |= self._with_includes(self._read(name))
                elif "stages" in self._site.text(name):  # Which of two inclusions wins is not certain.
                    self._unread.append(name)
        return merged | config

    def _matching(self, pattern: str) -> list[str]:
        """For GitLab, `**` reaches into subfolders wherever it stands, as in `ci/**.yml`."""
        if "*" not in pattern:
            return [pattern] if pattern and self._site.first_of(pattern) else []
        regex = re.escape(pattern).replace(r"\*\*", ".*").replace(r"\*", "[^/]*")
        listed = self._site.git_at_top.paths("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return sorted(filter(re.compile(regex).fullmatch, listed))


def header_and_body(text: str) -> tuple[str, str]:
    """A file that takes inputs opens with a `spec:` document."""
    header = _HEADER.match(text)
    return (header[0], text[header.end() :]) if header else ("", text)


def local_name(include: object) -> str:
    name = value_at(include, "local") or include
    return name.lstrip("/") if isinstance(name, str) and "://" not in name else ""


def _jobs(config: dict[str, object]) -> dict[str, dict[str, object]]:
    """Without the hidden templates that no other job names."""
    jobs = {key: job for key, job in config.items() if isinstance(job, dict) and key not in _KEYWORDS}
    named = str(list(config.values()))
    return {name: job for name, job in jobs.items() if not name.startswith(".") or f"'{name}'" in named}


def source_of(site: Site) -> str:
    """The pip requirement from which CI installs living-memory, or '' if there is none that CI could reach."""
    return site.origin.requirement if site.origin and not site.origin.is_local else ""


def github_additions(site: Site, with_archival: bool, with_repair: bool) -> list[Addition]:
    stem = f"{WORKFLOWS}/living-memory{site.suffix}"
    names = (f"{WORKFLOWS}/{name}" for name in sorted(glob.glob("*.y*ml", root_dir=site.top.path(WORKFLOWS))))
    others = {name: site.text(name) for name in names if "/living-memory" not in name}
    replacements = {
        "working-directory: .\n": f"working-directory: {scalar(site.folder or '.')}\n",
        _TEMPLATE_BRANCHES: _branches(site),
        LABEL: LABEL + site.suffix,  # If one label started each project's job, only the first could push.
    }
    if source := source_of(site):  # A fork's pull request may see no variables.
        replacements["${{ vars." + SOURCE + " }}"] = scalar(source)

    def workflow(name: str, purpose: str, template: str, job: str) -> Addition:
        text = _from_template(site, template, replacements, like=next(iter(others.values()), ""))

        def remove(existing: str) -> str:
            jobs = read_mapping(existing, name).get("jobs")
            if not isinstance(jobs, dict) or SOURCE not in str(jobs.get(job)):
                return existing
            rest = yaml_edit.remove(existing, name, ("jobs", job)) if len(jobs) > 1 else ""
            _refuse_to_lose_edits(site, name, existing, rest)
            return rest

        # A file that is already there is the team's own by now.
        return Addition(name, purpose, text, lambda existing: existing or text, remove)

    check = workflow(f"{stem}.yml", "the GitHub workflow", "github.yml", "living-memory")
    theirs = [name for name, text in others.items() if _RUNS_CHECK.search(text)]
    if theirs and not site.folder and not site.top.exists(check.name):
        check = _teams_own_check(theirs[0])
    additions = [check]
    if with_archival:
        purpose = "the weekly archival pull request"
        additions.append(workflow(f"{stem}-archival.yml", purpose, "github-archival.yml", "archive"))
    if with_repair:
        purpose = "the repair that a reviewer can start"
        additions.append(workflow(f"{stem}-repair.yml", purpose, "github-repair.yml", "repair"))
    return additions


def _refuse_to_lose_edits(site: Site, name: str, before: str, after: str) -> None:
    """A team's edits to our job go with that job, so git must have every line that is cut."""
    committed = decode(site.git_at_top.run("cat-file", "blob", f"HEAD:{name}", ok=(0, 128)))
    if set(before.splitlines()) - {*after.splitlines(), *committed.splitlines(), ""}:
        raise Problem("it has edits that are not committed")


def has_repair(site: Site) -> bool:
    stem = f"living-memory{site.suffix}"
    in_gitlab = f"living-memory-repair{site.suffix}:" in site.text(f".gitlab/{stem}.yml")
    return in_gitlab or site.top.exists(f"{WORKFLOWS}/{stem}-repair.yml")


def _branches(site: Site) -> str:
    """The default branch, where a remote names it. Otherwise a guess, which keeps a comment that says so."""
    listed = site.git.run("for-each-ref", "--format=%(refname) %(symref)", "refs/remotes", "refs/heads")
    targets = dict(line.split(" ") for line in os.fsdecode(listed).splitlines())
    for head in (targets.get("refs/remotes/origin/HEAD"), *targets.values()):
        if head:
            return f"[{_as_item(head.split('/', 3)[-1])}]"
    likely = {re.sub(r"^refs/(?:heads|remotes/[^/]+)/", "", name) for name in targets}
    if len(likely) > 1:
        likely &= _LONG_LIVED
    unusual = sorted(likely.difference(_USUAL_BRANCHES))
    if not targets or (likely and not unusual):
        return _TEMPLATE_BRANCHES
    return f"[{', '.join(map(_as_item, (*unusual, *_USUAL_BRANCHES)))}] {GUESSED}"


def _as_item(branch: str) -> str:
    """The branch as an item of a workflow's branch filter, where `+` and a leading `!` must be escaped."""
    pattern = re.sub(r"[+!]", r"\\\g<0>", branch)
    return scalar(pattern) if re.fullmatch(r"[\w./-]+", pattern) else json.dumps(pattern, ensure_ascii=False)


def gitlab_additions(site: Site, with_archival: bool, with_repair: bool) -> list[Addition]:
    """A file with our jobs, and its include."""
    name = f".gitlab/living-memory{site.suffix}.yml"
    pipeline = Pipeline(site)
    jobs = _gitlab_jobs(site, pipeline, with_archival, with_repair)
    if not jobs:
        return [_teams_own_check(GITLAB_CONFIG)]

    def add(text: str) -> str:
        present = read_mapping(text, name)
        pieces = [text, *(job for key, job in jobs.items() if key not in present)]
        return "\n".join(piece for piece in pieces if piece)

    def remove(text: str) -> str:
        present = read_mapping(text, name)
        ours = [key for key in jobs if SOURCE in str(present.get(key))]
        rest = text
        for key in ours:
            rest = yaml_edit.remove(rest, name, (key,))
        if len(ours) == len(present):
            rest = ""
        _refuse_to_lose_edits(site, name, text, rest)
        return rest

    def include(text: str) -> str:
        header, body = header_and_body(text)
        config = read_mapping("\n" * header.count("\n") + body, GITLAB_CONFIG)  # So that a fault has its true line.
        if name in map(local_name, as_list(config.get("include"))):
            return text
        return header + yaml_edit.append(body, GITLAB_CONFIG, ("include",), f"- local: {name}\n")

    def exclude(text: str) -> str:
        header, body = header_and_body(text)
        included = read_mapping(body, GITLAB_CONFIG).get("include")
        names = list(map(local_name, as_list(included)))
        if name not in names:
            return text
        keys = ("include", names.index(name)) if isinstance(included, list) else ("include",)
        return header + yaml_edit.remove(body, GITLAB_CONFIG, keys)

    purpose = "the GitLab job" if len(jobs) == 1 else "the GitLab jobs"
    if pipeline.stage() == ".post":
        purpose += " (in the stage .post, as no other is known from here)"
    return [
        Addition(name, purpose, add(""), add, remove, extends_ours=True),
        Addition(GITLAB_CONFIG, "an include of that job", f"include:\n  - local: {name}\n", include, exclude),
    ]


def _gitlab_jobs(site: Site, pipeline: Pipeline, with_archival: bool, with_repair: bool) -> dict[str, str]:
    """The text of each job, by its name."""
    _, theirs = header_and_body(site.text(GITLAB_CONFIG))
    variables = {SOURCE: source_of(site), "LIVING_MEMORY_PROJECT": site.folder}
    depth = "    GIT_DEPTH: 0\n"
    replacements = {
        depth: depth + "".join(f"    {key}: {scalar(value)}\n" for key, value in variables.items() if value),
        "stage: test": f"stage: {scalar(pipeline.stage())}",
    }
    if variables[SOURCE]:
        replacements[f"# Set the variable {SOURCE} to git+https://HOST/PATH.git@REVISION.\n"] = ""
    templates = {}
    if site.folder or not _RUNS_CHECK.search(theirs):
        templates["living-memory"] = "gitlab.yml"
    if with_archival:
        templates["living-memory-archival"] = "gitlab-archival.yml"
    if with_repair:
        templates["living-memory-repair"] = "gitlab-repair.yml"
    replacements |= {f"\n{job}:": f"\n{job}{site.suffix}:" for job in templates}
    jobs = {}
    for job, template in templates.items():
        text = _from_template(site, template, replacements, like=theirs)
        if not pipeline.has_merge_request_pipelines():
            text = re.sub(r"(?ms)^ *# Drop the next two rules.*?when: never\n", "", text)
        jobs[job + site.suffix] = text
    return jobs


def _teams_own_check(name: str) -> Addition:
    return Addition(name, "the check", snippet="", add=lambda text: text, remove=lambda text: text)


def _from_template(site: Site, name: str, replacements: dict[str, str], like: str) -> str:
    text = Path(ci_templates.__file__).with_name(name).read_text(encoding="utf-8")
    text = text.replace("living-memory/archive\n", f"living-memory/archive{site.suffix}\n")
    for old, new in replacements.items():
        text = text.replace(old, new)
    text = yaml_edit.restyle(text, like)
    # No one layout passes every team's yamllint, which by default also wants lines of at most 80 characters.
    has_yamllint_config = site.first_of(".yamllint", ".yamllint.yml", ".yamllint.yaml")
    if has_yamllint_config or "yamllint" in site.text(".pre-commit-config.yaml"):
        return "# yamllint disable-file\n" + text
    return text
