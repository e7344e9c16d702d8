"""The shell commands that findings suggest. Names from the repository are quoted, even in shell comments."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from living_memory.errors import Problem
from living_memory.git.checkout import from_here
from living_memory.git.commits import Commit
from living_memory.memory.agents import Mode
from living_memory.memory.rules import Rule
from living_memory.project import Project
from living_memory.text import shell

if TYPE_CHECKING:
    from living_memory.memory.referrers import Referrer


def ours(project: Project, command: str) -> str:
    words = ["living-memory", command]
    if folder := _folder(project):
        words += ["--project", folder]
    if project.config:
        words.append(f"--config={shell(project.config)}")
    return " ".join(words)


def explain(project: Project, subject: str) -> str:
    return ours(project, f"explain {shell(subject)}")


def fix_since(project: Project, revision: str) -> str:
    return ours(project, f"fix --since {shell(revision)}")


def show(commit: Commit) -> str:
    if commit.id:
        return f"git show --stat {commit.id[:10]}"
    return "git diff --cached --stat"


def review(project: Project, since: str | None = None) -> str:
    """With `--all`, it shows every finding, before and after its commit is made."""
    if since:
        return ours(project, f"review --since {shell(since)}")
    return ours(project, "review --all")


def archive(project: Project, subject: str, reason: str, *, with_aioson: bool = False) -> str:
    why = f"--reason={shell(reason)}"
    if re.fullmatch(r"[\w ,.-]+", reason):
        why = f'--reason="{reason}"'
    if not with_aioson:
        return ours(project, f"archive {shell(subject)} {why}")
    command = f"aioson memory:archive {_folder(project)}".rstrip()
    return f"{command} --id={shell(subject)} {why}"


def archive_rule(project: Project, rule: Rule, reason: str) -> str:
    if referrer := project.once(_needed_by).get(rule.subject):
        place = file(project, referrer.path)
        if referrer.line:
            place += f" line {referrer.line}"
        return f"# to archive it, first remove the {referrer.form} at {place}\n{explain(project, rule.subject)}"
    if rule.is_shipped:
        advice = "# `aioson update` would bring it back, so add this under `ignore:` in .living-memory.yaml"
        item = f"#   - {{subject: '{rule.subject}', reason: shipped by AIOSON}}"
        return f"{advice}\n{item}\n{explain(project, rule.subject)}"
    # Not `aioson memory:archive`, whose archive AIOSON goes on loading.
    command = archive(project, rule.subject, reason)
    if rule.auto_promoted:
        return f"# AIOSON recreates this rule at the next close unless its learning is archived too\n{command}"
    return command


def file(project: Project, path: str) -> str:
    if folder := _folder(project):
        return f"{folder}/{shell(path)}"
    return shell(path)


def _needed_by(project: Project) -> dict[str, "Referrer"]:
    """By subject: an import, link or symlink that archiving the rule would break."""
    from living_memory.memory.referrers import referrers_of, unit_of

    archivable = [rule for rule in project.rules if rule.mode is not Mode.ALWAYS or rule.expiry]
    with suppress(Problem):  # `archive` looks again, and then names the cause.
        referrers = referrers_of(project.tree, project.files, map(unit_of, archivable), mentions=False)
        return {rule.subject: referrers[unit_of(rule)][0] for rule in archivable if unit_of(rule) in referrers}
    return {}


def _folder(project: Project) -> str:
    """The project as seen from the working directory, or '' if that is the project."""
    folder = project.once(_from_here)
    if folder == ".":
        return ""
    if folder.startswith("-"):
        folder = f"./{folder}"
    return shell(folder)


def _from_here(project: Project) -> str:
    return from_here(project.checkout.root)
