import difflib
import os
from argparse import ArgumentParser, Namespace

from living_memory import checks
from living_memory.hooks.archiving import describe_pass
from living_memory.hooks.arguments import add_dry_run
from living_memory.hooks.common_options import open_project
from living_memory.hooks.reporting import run_checks
from living_memory.hooks.terminal import complain, emit, say, wants_colour
from living_memory.install.edit import Edit
from living_memory.install.origin import Origin, find_origin
from living_memory.install.plan import Plan, plan_setup
from living_memory.model.errors import Problem, describe
from living_memory.repo.files import decode
from living_memory.reports import text
from living_memory.reports.options import Options
from living_memory.sources import Sources

ABOUT = "Set up hooks, recorders and CI for what this repository uses."
EXAMPLES = ("init --dry-run", "init --repo https://git.example.com/tools/living-memory.git --rev main")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--repo", metavar="URL", help="where teammates and CI install living-memory from")
    parser.add_argument("--rev", help="the tag or commit of --repo")
    add_dry_run(parser)


def run(arguments: Namespace) -> int:
    sources = open_project(arguments)
    repo = arguments.repo
    origin = find_origin(os.path.abspath(repo) if repo and os.path.isdir(repo) else repo, arguments.rev)
    plan = plan_setup(sources, origin)
    say(
        f"Agents: {', '.join(plan.agents) or 'none found'}",
        f"Memory store: {plan.store or 'none found'}",
        f"CI: {', '.join(plan.services) or 'none found'}",
        "",
    )
    for edit in plan.edits:
        _carry_out(edit, arguments.dry_run)
    _preview_archival(sources)

    say("")
    report = run_checks(sources, checks.chosen())
    emit(text.render(report, Options(colour=wants_colour())))
    if any(edit.after != edit.before for edit in plan.edits) and not arguments.dry_run:
        say("", "Next:", *(f"  - {step}" for step in _next_steps(plan, origin)))
    return 0


def _carry_out(edit: Edit, dry_run: bool) -> None:
    if edit.refusal:
        say(f"Left {edit.name} alone: {edit.refusal}. For {edit.purpose}, add this by hand:", "")
        say(*(f"    {line}" for line in edit.snippet.splitlines()), "")
    elif edit.after == edit.before:
        say(f"{edit.name} already has {edit.purpose}.")
    elif dry_run:
        before, after = (decode(data or b"").splitlines() for data in (edit.before, edit.after))
        old = "/dev/null" if edit.before is None else f"a/{edit.name}"
        say(f"Would add {edit.purpose} to {edit.name}:")
        say(*(line.expandtabs(4) for line in difflib.unified_diff(before, after, old, f"b/{edit.name}", lineterm="")))
    else:
        try:
            edit.apply()
            say(f"Added {edit.purpose} to {edit.name}.")
        except OSError as error:
            complain(describe(error))


def _preview_archival(sources: Sources) -> None:
    try:
        plan = sources.store and sources.store.plan_pass(sources.settings, sources.today)
    except Problem:
        return  # The check that follows says why.
    if plan and plan.moves:
        say("", f"The first archival would move these to {plan.archive}:", *describe_pass(plan, dry_run=True)[1:])


def _next_steps(plan: Plan, origin: Origin | None) -> list[str]:
    steps = ["Run `pre-commit install` (or `prek install`), and commit the changed files."]
    if not origin:
        steps.append("The hooks use the living-memory on PATH, and do nothing for a teammate who has none.")
    elif origin.is_local:
        steps.append(f"{origin.url} exists only on this machine. Put a shared URL in the config before you push.")
    elif origin.rev == "HEAD":
        steps.append("Pin the hooks' revision: `pre-commit autoupdate`.")
    if plan.services and (not origin or origin.is_local):
        steps.append("Set the CI variable LIVING_MEMORY_SOURCE to git+https://HOST/PATH.git@REVISION.")
    return steps
