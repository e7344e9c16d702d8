"""What `init` finds in a repository, and the edits that follow from it."""

import os
from typing import NamedTuple

from living_memory.install import ci, pre_commit, recorders
from living_memory.install.edit import Edit
from living_memory.install.origin import Origin
from living_memory.model.agents import Agent
from living_memory.model.errors import Problem
from living_memory.repo.project import Project
from living_memory.sources import Sources

# Files that show an agent in use even where it has no rule files of its own.
_SIGNS = {
    Agent.CLAUDE: (".claude", "CLAUDE.md"),
    Agent.CURSOR: (".cursor", ".cursorrules"),
    Agent.AIOSON: (".aioson",),
}


class Plan(NamedTuple):
    agents: list[Agent]
    store: str | None
    services: list[str]
    edits: list[Edit]


def plan_setup(sources: Sources, origin: Origin | None) -> Plan:
    project, git = sources.project, sources.git
    if not git.usable or not project.top:
        raise Problem(f"Nothing was set up. {git.gap.advice if git.gap else ''}")
    top = Project(project.top)
    agents = {rule.agent for rule in sources.rules}
    agents |= {agent for agent, names in _SIGNS.items() if any(map(project.exists, names))}
    store = sources.store
    encrypted = bool(store and store.is_encrypted())

    edits = [pre_commit.plan_pre_commit(top, project.prefix, origin, encrypted)]
    edits += [recorders.plan_recorder(project, agent) for agent in recorders.RECORDERS if agent in agents]

    services = [name for name, sign in (("github", ".github/workflows"), ("gitlab", ci.GITLAB_CI)) if top.exists(sign)]
    if not services:
        remotes = os.fsdecode(git.run("config", "--get-regexp", r"^remote\..*\.url$", ok=(0, 1)))
        services = [name for name in ("github", "gitlab") if f"{name}." in remotes][:1]
    source = origin.requirement if origin and not origin.is_local else None
    for service in services:
        plan_service = ci.plan_github if service == "github" else ci.plan_gitlab
        edits += plan_service(top, project.prefix, source, bool(store and store.path in git.tracked))
    return Plan(sorted(agents), os.path.dirname(store.path) if store else None, services, edits)
