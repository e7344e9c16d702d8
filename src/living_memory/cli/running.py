"""Runs the chosen checks and delivers their report, for every command that has one."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from datetime import datetime, timezone
from importlib import import_module

from living_memory import checks
from living_memory.checks import Report, project_at
from living_memory.checks.tally import Check
from living_memory.cli.terminal import complain, emit, progress, wants_colour
from living_memory.errors import Problem, UsageError, describe
from living_memory.git.checkout import Checkout, find_checkout, relative
from living_memory.git.run import Git, GitError
from living_memory.git.tree import Tree, working_tree
from living_memory.project import Project
from living_memory.reports import FORMATS
from living_memory.reports.common import Options


def add_only(parser: ArgumentParser) -> None:
    about = f"{', '.join(checks.NAMES)}; repeatable"
    parser.add_argument("--only", action="append", type=_check, metavar="CHECK", help=about)


def add_report_options(parser: ArgumentParser) -> None:
    add_only(parser)
    add = parser.add_argument
    add("--format", choices=FORMATS, default="text", metavar="FORMAT", help=f"for stdout: {', '.join(FORMATS)}")
    about = "also write a file; repeatable"
    add("--report", action="append", default=[], type=_report, metavar="FORMAT=FILE", help=about)
    add("--junit-warnings", choices=("failure", "skipped"), default="failure", help="how JUnit shows a finding")


def _check(text: str) -> str:
    name = text.lower().removeprefix("living-memory:").replace("-", "_")
    if name not in checks.NAMES:
        raise ArgumentTypeError(f"'{text}' is not one of {', '.join(checks.NAMES)}")
    return name


def _report(text: str) -> tuple[str, str]:
    name, _, path = text.partition("=")
    names = (*FORMATS, "patch")  # A patch holds raw bytes, which are not for a terminal or a log.
    if name not in names or not path:
        raise ArgumentTypeError(f"'{text}' is not FORMAT=FILE with one of {', '.join(names)}")
    return name, os.path.expanduser(path)


def run_checks(project: Project, chosen: list[Check]) -> Report:
    with progress("reading history and evidence"):
        return checks.run(project, chosen)


def _render(report: Report, name: str, options: Options) -> str:
    text: str = import_module(f"living_memory.reports.{name}").render(report, options)
    return text


def show(report: Report, arguments: Namespace) -> None:
    options = Options(wants_colour(), arguments.length, arguments.junit_warnings)
    emit(_render(report, arguments.format, options))


def write_reports(project: Project, report: Report, arguments: Namespace) -> list[tuple[str, str]]:
    """Writes the `--report` files and returns those written. Call it before `show`, which a closed pipe can abort."""
    in_hook = arguments.command == "hook"
    if in_hook and arguments.dry_run:
        return []
    options = Options(junit_warnings=arguments.junit_warnings, has_base=not in_hook and bool(arguments.since))
    written = []
    for name, path in arguments.report:
        try:
            _refuse_unsafe_path(project, path, in_hook)
            text = _render(report, name, options)
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            with open(path, "w", encoding="utf-8", errors="surrogateescape", newline="\n") as file:
                file.write(text)
            written.append((name, path))
        except (OSError, Problem) as error:
            complain(f"The {name} report was not written. {describe(error)}")
    return written


def _refuse_unsafe_path(project: Project, path: str, in_hook: bool) -> None:
    """The repository could have put a symlink at the path, and a hook must not edit a tracked file."""
    checkout = project.checkout
    top = os.path.join(checkout.top or checkout.root, "")
    typed, real = os.path.abspath(path), os.path.realpath(path)
    if typed.startswith(top) and typed != real and (not real.startswith(top) or f"{os.sep}.git{os.sep}" in real):
        raise Problem(f"{path} is a symlink that leads out of the working tree. Remove it or choose another file.")
    if in_hook and real.startswith(top) and project.git.tracks(relative(real, top)):
        raise Problem(f"git tracks {path}, and a hook that edits it fails the commit. Choose an ignored file.")


def open_project(arguments: Namespace, open_tree: Callable[[Git], Tree] = working_tree) -> Project:
    checkout = find_checkout(getattr(arguments, "folder", None) or arguments.project)
    return project_in(checkout, arguments, open_tree)


def project_in(checkout: Checkout, arguments: Namespace, open_tree: Callable[[Git], Tree]) -> Project:
    return project_at(checkout, arguments.config, arguments.now or datetime.now(timezone.utc), open_tree)


def base_since(git: Git, revision: str) -> str:
    """The merge base for `--since`, in a command that cannot go on without it."""
    try:
        return git.merge_base(revision)
    except GitError as error:
        raise UsageError(str(error)) from error


def mention_bad_settings(project: Project) -> None:
    """Prints problems in the settings, for commands that have no report in which to show them."""
    for problem in project.settings.problems:
        complain(problem)
