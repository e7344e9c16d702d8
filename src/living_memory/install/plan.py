"""What `init` finds in a repository, and the edits that follow from it."""

import os
from typing import NamedTuple

from living_memory.git.run import Git
from living_memory.install import agent_hooks, ci, managers
from living_memory.install.agent_hooks import RECORDERS, Hooks
from living_memory.install.edit import Edit, plan_addition, plan_removal
from living_memory.install.managers import Manager
from living_memory.install.managers.lefthook import Lefthook
from living_memory.install.managers.pre_commit import PreCommit, Prek
from living_memory.install.managers.scripts import Husky, Husky4, Plain, SimpleGitHooks, script_addition
from living_memory.install.site import Site
from living_memory.memory.agents import AGENTS, Agent
from living_memory.project import Project

# A script may hand over to another manager, so husky and the plain hook are asked last whether they run.
MANAGERS = (Lefthook, SimpleGitHooks, Prek, PreCommit, Husky, Husky4, Plain)
_CI_SIGNS = {"github": ci.WORKFLOWS, "gitlab": ci.GITLAB_CONFIG}
_CI_PARTS = {"github": ci.github_additions, "gitlab": ci.gitlab_additions}


class SetupPlan(NamedTuple):
    agents: list[Agent]
    manager: Manager
    services: list[str]
    edits: list[Edit]
    """The first edit is the one that adds the git hook."""
    briefed: list[Agent]


def _needs_recorders(project: Project) -> bool:
    """Other rules can be loaded by agents that no recorder sees, so records of their loads seldom give a verdict."""
    return bool(project.settings.rules) or any(rule.agent is Agent.AIOSON for rule in project.rules)


def hook_shares_evidence(git: Git) -> bool:
    site = Site(git, syncs=True)
    edit = plan_addition(site, _manager_in_use(site).addition())
    return not (edit.changes or edit.refusal)


def plan_setup(site: Site, project: Project, *, with_recorders: bool, with_brief: bool, with_repair: bool) -> SetupPlan:
    agents = [agent for agent, row in AGENTS.items() if any(map(project.checkout.exists, row.signs))]
    agents += [agent for agent in AGENTS if agent not in agents and any(rule.agent is agent for rule in project.rules)]
    recorded = agent_hooks.already_recorded(site)  # A teammate's clone gets its part of what the team chose.
    with_recorders = with_recorders or _needs_recorders(project)
    if with_recorders:
        recorded += agents
    site.syncs = with_recorders or bool(recorded)
    manager = _manager_in_use(site)
    edits = [plan_addition(site, manager.addition())]

    briefed = agent_hooks.agents_to_brief(site, agents) if with_brief else agent_hooks.already_briefed(site)
    hooks = agent_hooks.hooks_for(recorded, briefed)
    edits += [plan_addition(site, agent_hooks.shared_addition(site, agent, hooks[agent])) for agent in hooks]
    if Agent.CLAUDE in hooks:
        edits += _plan_local_hooks(site, hooks[Agent.CLAUDE])

    services = _ci_services(site)
    for service in services:
        for addition in _CI_PARTS[service](site, with_archival=_has_expiring_files(project), with_repair=with_repair):
            edits.append(plan_addition(site, addition))
            if edits[-1].refusal:  # An include of a missing file would break the pipeline.
                break
    return SetupPlan(agents, manager, services, edits, briefed)


def plan_teardown(site: Site) -> tuple[list[Edit], list[Manager]]:
    """Every place that `init` may have written to, in any clone, and the managers whose files change."""
    in_use = _manager_in_use(site)
    git_hooks = [(manager, manager.addition()) for manager in (in_use, *(kind(site) for kind in MANAGERS))]
    # A script that this clone's git does not run, or that a manager has since moved aside.
    scripts = [name for name in site.git.index if name.rpartition("/")[2].startswith("pre-commit")]
    git_hooks += [(Plain(site), script_addition(site, name)) for name in (*scripts, f"{site.hook}.legacy")]
    by_file: dict[str, Edit] = {}
    changed = []
    for manager, addition in git_hooks:
        if isinstance(in_use, SimpleGitHooks) and addition.name == site.hook:
            continue  # Generated from its config.
        if by_file.setdefault(os.path.realpath(site.top.path(addition.name)), plan_removal(site, addition)).changes:
            changed.append(manager)

    hooks = agent_hooks.hooks_for(RECORDERS, agent_hooks.already_briefed(site))
    additions = [agent_hooks.shared_addition(site, agent, hooks[agent]) for agent in hooks]
    additions += ci.github_additions(site, with_archival=True, with_repair=True)
    edits = [*by_file.values(), *(plan_removal(site, addition) for addition in additions)]
    edits += _plan_gitlab_removal(site)
    edits += _plan_local_removal(site, hooks[Agent.CLAUDE])
    return [edit for edit in edits if edit.changes or edit.refusal], changed


def _manager_in_use(site: Site) -> Manager:
    husky = Husky(site)
    if Husky4(site).is_running():
        return Husky4(site)
    if managers.runs_hook(site, managers.running_script(site)) and not SimpleGitHooks(site).is_running():
        return husky if husky.is_running() else Plain(site)
    candidates = [kind(site) for kind in MANAGERS]
    for manager in candidates:
        if manager.is_running():
            return manager
    # husky sets core.hooksPath anew. With one in place, the others refuse to install, or write into that folder.
    if husky.is_configured() and site.top.resolve(site.hook) is None:
        return husky
    if site.hooks_path:
        return Plain(site)
    return next((manager for manager in candidates if manager.is_configured()), PreCommit(site))


def _ci_services(site: Site) -> list[str]:
    if services := [name for name, sign in _CI_SIGNS.items() if site.top.exists(sign)]:
        return services
    remotes = site.git.text("config", "--get-regexp", r"^remote\..*\.url$", ok=(0, 1))
    return [name for name in _CI_SIGNS if f"{name}." in remotes][:1]


def _has_expiring_files(project: Project) -> bool:
    """Whether anything tracked can expire. No hook edits tracked files, so that needs the CI archival job."""
    has_store = project.store and project.store.path in project.git.tracked
    return bool(has_store or any(rule.expiry for rule in project.rules) or project.notes)


def _plan_local_hooks(site: Site, hooks: Hooks) -> list[Edit]:
    addition = agent_hooks.local_addition(site, hooks)
    name = site.top.resolve(addition.name) or addition.name
    if site.git_at_top.tracks(name):
        advice = f"git tracks it. To cover sessions in subfolders, `git rm --cached {name}` and do this again"
        return [Edit(addition._replace(snippet=""), refusal=advice)]
    edit = plan_addition(site, addition)
    if not edit.changes or site.git_at_top.ignored([name]):
        return [edit]
    ignore = plan_addition(site, agent_hooks.ignore_addition(site, name))
    return [ignore] if ignore.refusal else [ignore, edit]


def _plan_gitlab_removal(site: Site) -> list[Edit]:
    """The include stays as long as its file does, which may hold the team's own jobs by now."""
    additions = ci.gitlab_additions(site, with_archival=True, with_repair=True)
    jobs, include = (plan_removal(site, addition) for addition in additions)
    is_deleted = jobs.changes and jobs.after is None
    if is_deleted or not site.top.exists(jobs.addition.name):
        return [jobs, include]
    return [jobs]


def _plan_local_removal(site: Site, hooks: Hooks) -> list[Edit]:
    others = (name for name in site.git.index if name.endswith(hooks.file) and name != site.prefix + hooks.file)
    if any(agent_hooks.OURS.search(site.text(name)) for name in others):
        return []  # It also serves the repository's other projects.
    edit = plan_removal(site, agent_hooks.local_addition(site, hooks))
    if edit.refusal or (edit.after is not None and not edit.backups):
        return [edit]  # What the developer has put there since must stay out of git.
    return [edit, plan_removal(site, agent_hooks.ignore_addition(site, site.top.resolve(edit.addition.name) or ""))]
