"""The full run of the commit hooks, `hook` and `sync --hook`, for when the gate does not let them stop."""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import AbstractContextManager

from living_memory import checks
from living_memory.checks import Report, hints
from living_memory.checks.tally import Check
from living_memory.cli.running import project_in, show, write_reports
from living_memory.cli.terminal import complain, emit, progress, say
from living_memory.cli.transcripts import read_new_sessions
from living_memory.errors import UsageError
from living_memory.git.checkout import Checkout, find_checkout
from living_memory.git.tree import index_tree
from living_memory.hooks.gate import is_run_by_an_agent
from living_memory.hooks.gate.stamping import leave_stamp
from living_memory.hooks.pausing import broken_by_the_change, budget_for, go_on
from living_memory.hooks.timeout import giving_up
from living_memory.project import Project
from living_memory.reports.shown import Shown
from living_memory.text import count, printable, shell


def run_in_full(arguments: Namespace, argv: list[str]) -> None:
    if arguments.command == "sync":
        _sync_hook(arguments, argv)
    else:
        _hook(arguments, argv)


def _hook(arguments: Namespace, argv: list[str]) -> None:
    if arguments.sync and arguments.format != "text":
        raise UsageError("--sync prints text. For another format, use --report FORMAT=FILE.")
    unreported: list[str] = []
    checkout = find_checkout(arguments.project)
    with _time_limit(checkout, arguments.timeout, unreported):
        project = project_in(checkout, arguments, index_tree)
        chosen = checks.chosen(arguments.only)
        budget = budget_for(project, arguments)
        warnings = []
        if not arguments.dry_run:
            warnings = _prepare(project, chosen, unreported, with_sync=arguments.sync)
        report = go_on(budget, project, chosen)
        if not report:
            say(*unreported, *warnings)
            unreported.clear()
            if any(check.name == "stale_references" for check in chosen):
                _tell_of_the_change(project, arguments)
            return
        write_reports(project, report, arguments)
        if arguments.format != "text":
            show(report, arguments)
            return
        shown = Shown(project)
        with progress("reading history and evidence"):
            news = shown.news_in(report)
        line = _known_findings(report, news)
        gives_leads = "stale_references" in report.checks
        index_key = _tell(project, news, line, arguments, report if gives_leads else None)
        if not arguments.dry_run:
            shown.save()
        say(*warnings)
        unreported.clear()
        is_settled = not arguments.sync or _publish(project, arguments.dry_run)
        if is_settled and not (news.results or warnings or arguments.dry_run or arguments.report):
            leave_stamp(argv, report, line, shown.due, index_key if gives_leads else None)


def _sync_hook(arguments: Namespace, argv: list[str]) -> None:
    if arguments.compact:
        raise UsageError(
            "A hook cannot compact, because that deletes tracked files. Run `living-memory sync --compact`."
        )
    checkout = find_checkout(arguments.project)
    with _time_limit(checkout, arguments.timeout):
        project = project_in(checkout, arguments, index_tree)
        if not arguments.dry_run:
            say(*read_new_sessions(project, in_hook=True))
        if _publish(project, arguments.dry_run) and not arguments.dry_run:
            leave_stamp(argv, Report(project, checks={}, results=()), line="", due=None)


def _time_limit(checkout: Checkout, seconds: float, unreported: Sequence[str] = ()) -> AbstractContextManager[None]:
    """`unreported` has the lines to print on giving up, about what was done until then."""

    def explain() -> None:
        say(*unreported)
        complain(
            f"gave up after {seconds:g} s so that the commit can go on. The next one takes the work up again. If this "
            "keeps happening, run `living-memory check` once, or raise the hook's --timeout."
        )
        checkout.budget.save()

    return giving_up(seconds, explain)


def _tell_of_the_change(project: Project, arguments: Namespace) -> None:
    if news := broken_by_the_change(project):
        _tell(project, news, "", arguments, None)
        shown = Shown(project)
        shown.add(news)
        shown.save()


def _prepare(project: Project, chosen: list[Check], unreported: list[str], *, with_sync: bool) -> list[str]:
    """Archives due entries and reads new transcripts. Returns any warnings about those."""
    if project.store and any(check.name == "ttl_archival" for check in chosen):
        from living_memory.archive.in_hook import archive_where_safe

        project.store_contents = archive_where_safe(
            project.store, project.tree, project.settings, project.today, unreported
        )
    if with_sync or any(check.uses_loads and not check.opted_out(project.settings) for check in chosen):
        return read_new_sessions(project, in_hook=True)
    return []


def _publish(project: Project, dry_run: bool) -> bool:
    from living_memory.cli.sync import publish_with_the_commit

    return publish_with_the_commit(project, dry_run)


def _known_findings(report: Report, news: Report) -> str:
    """The line that the gate repeats."""
    if known := len(report.findings) - len(news.findings):
        return printable(f"{count(known, 'known finding')}: {hints.ours(report.project, 'check')}") + "\n"
    return ""


def _tell(project: Project, news: Report, known_line: str, arguments: Namespace, full_report: Report | None) -> str:
    """An agent gets leads too, given the `full_report`. Returns the key of the index of passages, if that was read."""
    index_key = ""
    if is_run_by_an_agent():
        from living_memory.hooks.commit_leads import tell_the_agent

        index_key = tell_the_agent(project, news, known_line, full_report, dry_run=arguments.dry_run)
    else:
        show(news, arguments)
        emit(known_line)
    _say_how_to_get_the_command(news)
    return index_key


def _say_how_to_get_the_command(report: Report) -> None:
    """pre-commit and prek install us in a private environment, which they put first on PATH."""
    if "PRE_COMMIT" not in os.environ:
        return
    if not any("\nliving-memory " in f"\n{f.hint}" for f in report.findings):
        return
    if not any(name.startswith((".install_state", ".prek-hook")) for name in os.listdir(sys.prefix)):
        return
    import shutil

    ours = shutil.which("living-memory") or ""
    rest = [folder for folder in os.get_exec_path() if folder != os.path.dirname(ours)]
    if ours and not shutil.which("living-memory", path=os.pathsep.join(rest)):
        say(f"living-memory is not on your PATH. To get it in this shell: alias living-memory={shell(shell(ours))}")
