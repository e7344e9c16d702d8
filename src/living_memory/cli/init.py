import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from living_memory import checks
from living_memory.checks import hints
from living_memory.cli.archive import describe_pass
from living_memory.cli.arguments import add_dry_run
from living_memory.cli.running import open_project, run_checks
from living_memory.cli.terminal import say, say_diff
from living_memory.errors import Problem, UsageError, describe
from living_memory.git.checkout import from_here
from living_memory.git.disk import decode
from living_memory.install import ci
from living_memory.install.agent_hooks import BRIEFS
from living_memory.install.edit import Edit
from living_memory.install.plan import SetupPlan, plan_setup, plan_teardown
from living_memory.install.site import Site, find_origin
from living_memory.memory.agents import AGENTS
from living_memory.project import Project
from living_memory.reports.reading_order import arrange, closing
from living_memory.text import shell

ABOUT = "Set up the hook and CI for what this repository uses."
EXAMPLES = (
    "init --dry-run",
    "init --repo https://git.example.com/tools/living-memory.git --rev REVISION",
    "init --brief",
    "init --repair",
    "init --remove",
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--repo", metavar="URL", help="where teammates and CI install living-memory from")
    parser.add_argument("--rev", help="the tag or commit of --repo")
    about = "also tell Claude Code and Codex what is stale in the memory that they load"
    parser.add_argument("--brief", action="store_true", help=about)
    about = "also record which rules and skills the agents load, and share that in each commit"
    parser.add_argument("--recorders", action="store_true", help=about)
    about = "also add the CI job with which a reviewer has a pull or merge request repaired"
    parser.add_argument("--repair", action="store_true", help=about)
    parser.add_argument("--remove", action="store_true", help="take out what init added")
    add_dry_run(parser)


def run(arguments: Namespace) -> int:
    repo, dry_run = arguments.repo, arguments.dry_run
    if arguments.remove and (repo or arguments.rev or arguments.brief or arguments.recorders or arguments.repair):
        raise UsageError("--remove takes out all that init added, and goes with no option that adds something.")
    project = open_project(arguments)
    if arguments.remove:
        _remove(Site(project.git), dry_run)
        return 0
    if repo and os.path.isdir(repo):
        repo = os.path.abspath(repo)
    origin = find_origin(repo, arguments.rev)
    site = Site(project.git, origin, bool(project.store and project.store.is_encrypted()))
    plan = plan_setup(
        site, project, with_recorders=arguments.recorders, with_brief=arguments.brief, with_repair=arguments.repair
    )
    if arguments.repair and not plan.services:
        raise UsageError("--repair needs GitHub Actions or GitLab CI, and this repository shows no sign of either.")
    in_general = "any that reads AGENTS.md" if project.checkout.exists("AGENTS.md") else "none found"
    say(f"Agents: {', '.join(AGENTS[agent].title for agent in plan.agents) or in_general}")
    if project.store:
        say(f"Memory store: {os.path.dirname(project.store.path)}")
    say(f"Hook manager: {plan.manager.title}", f"CI: {', '.join(plan.services) or 'none found'}", "")
    plan = plan._replace(edits=_carry_out(site, plan.edits, dry_run))
    _preview_archival(project)
    step = ""
    if dry_run and any(edit.changes for edit in plan.edits):
        step = "Run this again without --dry-run."
    elif not dry_run:
        _list("For your team:", _steps_for_the_team(site, plan))
        _offer(site, plan, project)
        step = _say_whether_it_runs(plan)
    _conclude(project, step)
    return 0


def _remove(site: Site, dry_run: bool) -> None:
    edits, changed = plan_teardown(site)
    if not edits:
        say("There is nothing of living-memory's to take out.")
    edits = _carry_out(site, edits, dry_run)
    if not dry_run:
        steps = [step for manager in changed for step in manager.steps_after_removal()]
        _list("Next:", [*_staging(site, edits), *dict.fromkeys(steps)])
    if edits and site.git.checkout.exists(".living-memory"):
        say("", "The ledger and the archives in .living-memory/ are yours, and stay.")


def _carry_out(site: Site, edits: list[Edit], dry_run: bool) -> list[Edit]:
    """Applies the edits and returns those that were handled. One that fails ends the list, as a refusal."""
    done: list[Edit] = []
    for edit in edits:
        if edit.changes and not dry_run:
            try:
                edit.apply(site)
            except OSError as error:
                # A later edit may rely on this one, as an include does on its file.
                say(f"Stopped at {edit.addition.name}: {describe(error)}")
                return [*done, Edit(edit.addition, refusal=describe(error))]
        _describe(edit, dry_run)
        done.append(edit)
    return done


def _describe(edit: Edit, dry_run: bool) -> None:
    name, purpose, snippet = edit.addition[:3]
    if edit.refusal and edit.removes:
        say(f"Left {name} alone: {edit.refusal}. Take {purpose} out by hand.")
    elif edit.refusal and not snippet:
        say(f"Left {name} alone: {edit.refusal}.")
    elif edit.refusal:
        say(f"Left {name} alone: {edit.refusal}. For {purpose}, add this by hand:", "")
        say(*(f"    {line}" for line in snippet.splitlines()), "")
    elif not edit.changes:
        say(f"{name} already has {purpose}.")
    elif dry_run:
        say(f"Would take {purpose} out of {name}:" if edit.removes else f"Would add {purpose} to {name}:")
        before, after = (None if data is None else decode(data).splitlines() for data in (edit.before, edit.after))
        say_diff(name, before, after, context=3 if edit.addition.is_shared else 0)  # A private file may hold secrets.
    elif not edit.removes:
        say(f"Added {purpose} to {name}.")
    elif edit.after is None:
        say(f"Took {purpose} out of {name}, and deleted the file.")
    else:
        say(f"Took {purpose} out of {name}.")


def _preview_archival(project: Project) -> None:
    if not project.store:
        return
    try:
        plan = project.store.plan_pass(project.settings, project.today)
    except Problem:
        return  # The check that follows says why.
    if plan.moves:
        say("", f"The first archival would move these to {plan.archive}:", *describe_pass(plan, dry_run=True)[1:])


def _conclude(project: Project, step_for_the_set_up: str) -> None:
    """Today's findings in one line, and the one step that matters most."""
    report = run_checks(project, checks.chosen())
    tally, command = closing(arrange(report).report)
    if report.findings:
        tally += f" `{hints.ours(project, 'check')}` has the list."
    say("", f"Today: {tally}")
    if step_for_the_set_up:
        say(f"Next: {step_for_the_set_up}")
    elif command:
        say(f"Next: {command}")
    elif not report.ok:
        say("Next: living-memory check")
    else:
        say("Next: Commit as usual. The hook speaks when a commit makes the memory stale.")


def _staging(site: Site, edits: list[Edit]) -> list[str]:
    """The `git add` step to suggest. pre-commit refuses to run while its config has unstaged changes."""
    changed = (edit for edit in edits if edit.changes and edit.addition.is_shared)
    names = {site.top.resolve(edit.path) or "": edit for edit in changed}
    ignored = site.git_at_top.ignored(names)
    # `git add` fails on a name that is ignored, or gone without ever having been tracked.
    paths = [e.path for n, e in names.items() if site.git.tracks(n) or (e.after is not None and n not in ignored)]
    if not paths:
        return []
    return [f"Stage the changes: git add {' '.join(shell(from_here(path)) for path in paths)}"]


def _steps_for_the_team(site: Site, plan: SetupPlan) -> list[str]:
    written = b"".join(edit.after or b"" for edit in plan.edits if edit.changes).decode(errors="replace")
    steps = [*_staging(site, plan.edits), *_sharing_the_hook(site, plan), *_setting_up_ci(site, written)]
    if "brief --agent codex" in written:
        steps.append("Trust the new hooks in Codex, which runs none before that. Each teammate must do so too.")
    return steps


def _offer(site: Site, plan: SetupPlan, project: Project) -> None:
    if not any(edit.changes for edit in plan.edits):
        return
    offers = []
    if _could_be_briefed(plan, project):
        offers.append("`living-memory init --brief` tells Claude Code and Codex what is stale as they read it.")
    if plan.services and not ci.has_repair(site):
        offers.append("`living-memory init --repair` lets a reviewer have a pull or merge request repaired.")
    _list("Not added:", offers)


def _sharing_the_hook(site: Site, plan: SetupPlan) -> Iterator[str]:
    origin, hook = site.origin, plan.edits[0]
    if not hook.changes:
        return
    if not hook.addition.is_shared:
        yield f"Have each teammate add the hook too: {hook.addition.name} is this clone's own."
    if b"command -v living-memory" in (hook.after or b""):
        yield "Have teammates install living-memory. Without it they commit as before, unchecked."
    elif origin and origin.is_local:
        yield f"Put a shared URL in {hook.addition.name} before you push: {origin.url} is only on this machine."
    elif origin and origin.rev == "HEAD":
        yield f"Pin the hooks to a release: {plan.manager.title} autoupdate"


def _setting_up_ci(site: Site, written: str) -> Iterator[str]:
    if ci.SOURCE in written and not ci.source_of(site):
        yield f"Set the CI variable {ci.SOURCE} to git+https://HOST/PATH.git@REVISION."
    if ci.GUESSED in written:
        yield "Check that `branches:` in the workflow has your default branch. This clone does not say which that is."
    if "archive --expired" in written:
        yield "Give the archival job what the comment at its top asks for."
    if ci.LABEL in written:
        yield f"Create the label {ci.LABEL}{site.suffix}, with which a reviewer starts the repair."
    if "living-memory-repair" in written:
        yield "For the repair job, allow Git push requests in the project's job token permissions."


def _could_be_briefed(plan: SetupPlan, project: Project) -> bool:
    readers = {*plan.agents, *(agent for file in project.files for name in file.names for agent in name.readers)}
    return not plan.briefed and not readers.isdisjoint(BRIEFS)


def _say_whether_it_runs(plan: SetupPlan) -> str:
    """Returns the first step that is left before it does, if there is one."""
    hook, steps = plan.edits[0], plan.manager.steps_left()
    if hook.refusal:
        steps = [f"Add {hook.addition.purpose} to {hook.addition.name} by hand.", *steps]
    if steps:
        say("", "The next commit will not run the hook yet.")
        say(*(f"  - After the step below: {step}" for step in steps[1:]))
        return steps[0]
    if reasons := plan.manager.possible_obstacles():
        _list("Whether the next commit will run the hook cannot be told from here:", reasons)
        return "To find out, commit with LIVING_MEMORY_DEBUG=1 set. If the hook runs, it prints a line with `gate:`."
    say("", f"The next commit will run the hook, through {plan.manager.title}.")
    return ""


def _list(title: str, steps: list[str]) -> None:
    if steps:
        say("", title, *(f"  - {step}" for step in steps))
