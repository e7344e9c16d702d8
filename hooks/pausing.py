"""The commit hook's budget: when a run may pause, and what it can then say of the staged change."""

import os
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from math import inf
from typing import TypeVar

from living_memory.checks import Report
from living_memory.checks.tally import Check
from living_memory.cli.running import run_checks
from living_memory.errors import Problem, UsageError
from living_memory.finding import Result, Status
from living_memory.git.budget import Paused
from living_memory.git.cache import Cache
from living_memory.project import Project

_T = TypeVar("_T")
_BUDGET = 1.5
"""Seconds for the checks."""
_BUDGET_FOR_THE_CHANGE = 0.7
"""More seconds, for parsing the memory files that the change is judged against."""
_MOST_PAUSES = 20
"""After so many in a row, a hook runs to the end. Each commit's own new work might otherwise use up the budget."""


def budget_for(project: Project, arguments: Namespace) -> float:
    """Only a commit on a laptop is followed by another that can go on. A report must have every finding."""
    if os.environ.get("CI") or arguments.format != "text" or arguments.report or arguments.dry_run:
        return inf
    try:
        seconds = float(os.environ.get("LIVING_MEMORY_BUDGET") or _BUDGET)
    except ValueError as error:
        raise UsageError("LIVING_MEMORY_BUDGET is not a number of seconds, such as 1.5 or inf.") from error
    with suppress(Problem):  # The checks report it.
        if project.git.head and project.tree.staged and not project.git.merging:
            return seconds
    return inf


def go_on(seconds: float, project: Project, chosen: list[Check]) -> Report | None:
    """None if the run paused."""
    pauses, hook = Cache(project.checkout, "pauses"), " ".join(check.name for check in chosen)
    in_a_row = pauses.get(hook, 0)
    report = _within(seconds if in_a_row < _MOST_PAUSES else inf, project, lambda: run_checks(project, chosen))
    if not report:
        pauses[hook] = in_a_row + 1
    elif in_a_row:
        pauses[hook] = 0
    pauses.save()
    return report


def _within(seconds: float, project: Project, work: Callable[[], _T]) -> _T | None:
    """None if the work paused."""
    project.checkout.budget.allow(seconds)
    try:
        return work()
    except Paused:
        project.save_caches()
        return None
    finally:
        project.checkout.budget.allow()


def broken_by_the_change(project: Project) -> Report | None:
    """The references that the staged change breaks, if any."""
    from living_memory.checks.stale_references import CHECK, broken_since, with_findings

    findings = _within(_BUDGET_FOR_THE_CHANGE, project, lambda: broken_since(project, project.git.head or ""))
    if not findings:
        return None
    result = with_findings(Result(CHECK.name, Status.OK), findings)
    return Report(project, {CHECK.name: CHECK}, (result,), only=(CHECK.name,))
