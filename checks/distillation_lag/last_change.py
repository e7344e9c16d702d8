"""When memory last changed, and whether too many features have closed since."""

import posixpath
from datetime import datetime, timedelta
from math import inf
from typing import NamedTuple

from living_memory.checks import hints
from living_memory.checks.distillation_lag.reason import Reason
from living_memory.checks.tally import Tally
from living_memory.dates import from_epoch
from living_memory.finding import Finding, Why
from living_memory.git.run import SHALLOW
from living_memory.memory.agents import AIOSON_RULES, Role
from living_memory.memory.files import MemoryFile
from living_memory.memory.frequency import frequencies
from living_memory.memory.places import may_be_memory
from living_memory.project import Project
from living_memory.text import count
from living_memory.usage.timeline import Feature, count_features

_LEAST_WAIT = timedelta(days=30)
"""Up to the newest close, so that neither a busy week nor a holiday after it is a lag."""


class LastChange(NamedTuple):
    file: MemoryFile
    """The one that agents read most, which stands for all."""
    at: datetime
    closed_since: list[Feature]
    is_known: bool = True
    """False if it is older than a shallow clone."""
    is_a_review: bool = False


def judge_last_change(tally: Tally) -> str:
    """Returns the summary, or '' if the project has no such memory."""
    project = tally.project
    last = project.once(read_last_change)
    if not last:
        return ""
    subject, closed = last.file.subject, len(project.windows.general_timeline.features)
    if not last.is_known:
        tally.add_unjudged(subject, Why.SHALLOW_HISTORY)
        tally.remedies.append(SHALLOW)
        return "Memory last changed before this clone's history begins."
    if closed < project.settings.min_closed:
        return f"{count(closed, 'feature')} closed, and this check starts at {project.settings.min_closed}."
    done = "was last reviewed" if last.is_a_review else "last changed"
    said = f"Memory {done} on {last.at.date()}, and {count_features(len(last.closed_since))} closed since."
    if not _is_stalled(project, last):
        tally.passed.append(subject)
        return said
    hint = "# have an agent check it. If it needs no change, commit with the line Memory-Reviewed: yes\n"
    finding = Finding(subject, Reason.STALLED, said, hint + hints.review(project), last.file.path, 1)
    tally.add_finding(finding._replace(key=(str(last.at.date()),)))
    return ""


def _is_stalled(project: Project, last: LastChange) -> bool:
    since = last.closed_since
    return len(since) >= max(1, 2 * project.settings.min_closed) and since[-1].at - last.at >= _LEAST_WAIT


def harmless_until(project: Project) -> float:
    """For the gate: a feature that closes no later than this cannot make memory stalled."""
    last = project.once(read_last_change)
    if not last or not last.is_known or _is_stalled(project, last):
        return inf
    return (last.at + _LEAST_WAIT).timestamp() - 1


def read_last_change(project: Project) -> LastChange | None:
    """Of the always-on files and the rules. It counts from when a change reached the main line."""
    files = [file for file in project.files if _is_read_for_work(file)]
    if not files or not project.git.head:
        return None
    often = frequencies(project.files, project.rules)
    main = min(files, key=lambda file: (often[file.path], file.path.count("/"), file.path))
    commits = project.git.commits
    changed = max(_last_commit_of(project, file) for file in files)
    if changed > len(commits):
        return LastChange(main, project.now, [])
    reviewed = max((fact.number for fact in project.commit_facts.facts if fact.kind == "reviewed"), default=0)
    number = commits.merged_by(max(changed, reviewed))
    at, id = from_epoch(commits.times[number]), commits.id_of(number)
    since = [
        feature for feature in project.windows.general_timeline.features if feature.at > at and feature.commit != id
    ]
    folder = posixpath.commonpath([name.base for file in files for name in file.names])
    if since and (folder or project.checkout.prefix):
        since = _touching(project, folder, id, since)
    return LastChange(main, at, since, is_known=id not in project.git.boundary, is_a_review=reviewed > changed)


def _is_read_for_work(file: MemoryFile) -> bool:
    """AIOSON's rules have their own records."""
    has_the_role = any(name.role in (Role.ALWAYS, Role.IMPORTED, Role.RULE) for name in file.names)
    return has_the_role and not file.path.startswith(AIOSON_RULES)


def _last_commit_of(project: Project, file: MemoryFile) -> int:
    """Its number. That is past those of all commits for a change that is not committed."""
    history, git, path = project.history, project.git, project.checkout.prefix + file.path
    if file.path not in project.tree.files or any(change.path == path for change in project.tree.staged):
        return len(history.ancestry)
    if may_be_memory(path):
        return max((number for number, _ in history.versions(path)), default=1)
    project.checkout.watch.content(path)
    head, id = history.answers.get(f"changed {path}", ("", ""))
    if head != git.head:
        is_known = bool(head) and head in git.commits
        commits = f"{head}..{git.head}" if is_known else git.head or ""
        newer = git.run("log", "-1", "--format=%H", commits, *git.pathspecs([file.path]), is_recent=is_known)
        id = newer.decode().strip() or id
        history.answers[f"changed {path}"] = (git.head, id)
    return history.ancestry.number_of(id) or 1


def _touching(project: Project, folder: str, since: str, features: list[Feature]) -> list[Feature]:
    """In a monorepo, only the features that changed something in the folder which memory is about."""
    git, commits = project.git, project.git.commits
    asked = ("rev-list", "--first-parent", f"{since}..{git.head}", *git.pathspecs([folder]))
    touching = {commits.ancestry.number_of(id) for id in git.text(*asked).split()}
    numbers = (commits.ancestry.number_of(feature.commit) if feature.commit else 0 for feature in features)
    landings = (number and commits.merged_by(number) for number in numbers)
    return [feature for feature, landing in zip(features, landings, strict=True) if landing in touching]
