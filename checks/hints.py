"""The commands that findings end in. Names from the repository are quoted, in comments too."""

from living_memory.model.agents import Agent
from living_memory.model.rules import Rule
from living_memory.model.snapshot import Snapshot
from living_memory.model.text import shell

_REASON = '--reason="<reason>"'


def _folder(snapshot: Snapshot) -> str:
    return shell(f"./{snapshot.from_cwd}" if snapshot.from_cwd.startswith("-") else snapshot.from_cwd)


def ours(snapshot: Snapshot, command: str) -> str:
    return f"living-memory {command}" + (f" --project {_folder(snapshot)}" if snapshot.from_cwd != "." else "")


def archive(snapshot: Snapshot, subject: str, *, with_aioson: bool = False) -> str:
    if not with_aioson:
        return ours(snapshot, f"archive {shell(subject)} {_REASON}")
    folder = f" {_folder(snapshot)}" if snapshot.from_cwd != "." else ""
    return f"aioson memory:archive{folder} --id={shell(subject)} {_REASON}"


def archive_rule(snapshot: Snapshot, rule: Rule) -> str:
    # AIOSON's own command refuses rules in subfolders.
    command = archive(snapshot, rule.subject, with_aioson=rule.agent is Agent.AIOSON and "/" not in rule.name)
    if rule.auto_promoted:
        return f"# AIOSON recreates this rule at the next close unless its learning is archived too\n{command}"
    return command


def file(snapshot: Snapshot, path: str) -> str:
    return shell(path) if snapshot.from_cwd == "." else f"{_folder(snapshot)}/{shell(path)}"
