from argparse import ArgumentParser, Namespace
from dataclasses import replace

from living_memory.collect import collect
from living_memory.evidence import publish
from living_memory.evidence.ledger import LEDGER
from living_memory.hooks.arguments import add_dry_run, add_timeout
from living_memory.hooks.common_options import mention_bad_settings, open_project
from living_memory.hooks.progress import progress
from living_memory.hooks.terminal import complain, say
from living_memory.hooks.timeout import time_limit
from living_memory.model.errors import Problem, UsageError
from living_memory.model.text import count
from living_memory.repo import staging
from living_memory.sources import Sources

ABOUT = "Publish local evidence into the committed ledger."
EXAMPLES = ("sync", "sync --compact")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--compact", action="store_true", help="also fold the ledger's files into one")
    add("--hook", action="store_true", help="as a pre-commit hook: stage the new file, where that is safe")
    add_timeout(parser)
    add_dry_run(parser)


def run(arguments: Namespace) -> int:
    if arguments.hook and arguments.compact:
        raise UsageError(
            "A hook cannot compact, because that deletes tracked files. Run `living-memory sync --compact`."
        )
    sources = open_project(arguments)
    if arguments.hook:
        with time_limit(arguments.timeout):
            _as_hook(sources, arguments.dry_run)
        return 0
    mention_bad_settings(sources)
    with progress("reading history and evidence"):
        plan = _plan(sources, arguments.compact)
    if not plan:
        say(f"Nothing to publish: the ledger gives this machine's verdicts{' and is compact' * arguments.compact}.")
        return 0
    _write(sources, plan, arguments.dry_run)
    if sources.git.ignored([plan.name]):
        say(f"git ignores {LEDGER}, so CI will not see it. Remove it from .gitignore.")
    elif not arguments.dry_run:
        say(f"Commit {LEDGER} to share it.")
    return 0


def _as_hook(sources: Sources, dry_run: bool) -> None:
    if not staging.is_safe(sources.git):
        return
    if plan := _plan(sources, compact=False):
        _write(sources, plan, dry_run)
    # Also the files of an earlier attempt whose commit was abandoned.
    if not dry_run and (staged := staging.stage(sources.git, [*sources.ledger.files, *([plan.name] if plan else [])])):
        say(f"Staged {count(len(staged), 'ledger file')}.")


def _plan(sources: Sources, compact: bool) -> publish.Plan | None:
    snapshot = collect(sources, set() if sources.settings.opted_out else publish.NEEDS)
    published = sources.ledger.evidence
    if published.failure:
        raise Problem(published.failure)
    for message in filter(None, (snapshot.evidence.failure, *snapshot.evidence.notes)):
        complain(message)
    if snapshot.timeline.failure:
        raise Problem(snapshot.timeline.failure)
    plan = None
    if publish.lacks_something(snapshot, published):
        plan = publish.plan_sync(replace(snapshot, evidence=sources.evidence(by_day=True)), published)
    return publish.plan_compaction(sources.ledger, snapshot.timeline, plan) if compact else plan


def _write(sources: Sources, plan: publish.Plan, dry_run: bool) -> None:
    if not dry_run:
        publish.apply(sources.project, plan)
    replacing = f", in place of {count(len(plan.replaces), 'file')}" if plan.replaces else ""
    say(f"{'Would write' if dry_run else 'Wrote'} {plan.name} ({count(plan.records, 'record')}){replacing}.")
