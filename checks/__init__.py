"""Runs the checks, and gives their report. Each check is a module or package of its name, which has a `CHECK`."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import cache
from importlib import import_module
from typing import NamedTuple

from living_memory.checks.tally import Check, turned_off
from living_memory.finding import Finding, Result, Status, Why
from living_memory.git.checkout import Checkout
from living_memory.git.run import Git
from living_memory.git.tree import Tree, working_tree
from living_memory.memory.files import KindOfMention
from living_memory.project import Project
from living_memory.text import count

NAMES = (
    "rule_staleness",
    "learning_orphans",
    "distillation_lag",
    "ttl_archival",
    "stale_references",
    "rule_loading",
    "copy_drift",
)


class Report(NamedTuple):
    project: Project
    checks: Mapping[str, Check]
    """The check behind each result, by name."""
    results: tuple[Result, ...]
    notes: tuple[str, ...] = ()
    since: str = ""
    """The revision that `Finding.new` compares with, if that comparison could be made."""
    only: tuple[str, ...] = ()
    """The checks that ran, unless all did."""

    @property
    def findings(self) -> list[Finding]:
        return [finding for result in self.results for finding in result.findings]

    @property
    def new_findings(self) -> list[Finding]:
        """The new findings, or all findings if there was no base to compare with."""
        return [finding for finding in self.findings if finding.new is not False]

    @property
    def ok(self) -> bool:
        return all(result.status is not Status.ERROR for result in self.results)

    @property
    def shortfall(self) -> str:
        """Why a lack of findings would not show that all is well, or ''."""
        if failed := sum(result.status is Status.ERROR for result in self.results):
            return f"Not everything was judged: {count(failed, 'check')} failed."
        reasons = {item.reason for result in self.results for item in result.unjudged}
        is_idle = all(result.status is Status.SKIP for result in self.results)
        extent = "Nothing was judged" if is_idle else "Not everything was judged"
        if self.project.gap or reasons & {Why.SHALLOW_HISTORY, Why.NO_HISTORY}:
            return f"{extent}: git history is missing."
        if reasons & {Why.UNREADABLE_EVIDENCE, Why.UNREADABLE_RULE}:
            return f"{extent}: a file cannot be read."
        if is_idle:
            return f"{extent}."
        return ""

    @property
    def failed_count(self) -> int:
        return sum(result.status in (Status.WARN, Status.ERROR) for result in self.results)

    def with_each_finding(self, change: Callable[[Finding], Finding]) -> "Report":
        results = (result._replace(findings=tuple(map(change, result.findings))) for result in self.results)
        return self._replace(results=tuple(results))


def project_at(
    checkout: Checkout, config: str | None, now: datetime, open_tree: Callable[[Git], Tree] = working_tree
) -> Project:
    return Project(checkout, config, now, _kinds, open_tree)


@cache
def _kinds() -> Sequence[KindOfMention]:
    """Imported late: a run that parses no file and reads no history does without them."""
    from living_memory.checks.stale_references.kinds import KINDS

    return list(KINDS.values())


def chosen(only: Sequence[str] | None = None) -> list[Check]:
    """Only the chosen checks are imported."""
    return [import_module(f"living_memory.checks.{name}").CHECK for name in NAMES if name in (only or NAMES)]


def run(project: Project, checks: list[Check]) -> Report:
    judged = _judge(project, [check for check in checks if not check.opted_out(project.settings)])
    results = []
    for check in checks:
        if why := check.opted_out(project.settings):
            results.append(turned_off(check, why))
        elif project.failure:  # Part of the project is unknown, so nothing may look fine.
            partial = judged.get(check.name) or _unfinished(project, check)
            results.append(partial._replace(status=Status.ERROR, summary=project.failure, summary_is_sentence=True))
        else:
            results.append(judged[check.name])
    if project.settings.problems:
        results.append(_SETTINGS.judge(project))

    by_name = {check.name: check for check in (*checks, _SETTINGS)}
    only: tuple[str, ...] = ()
    if len(checks) < len(NAMES):
        only = tuple(check.name for check in checks)
    return Report(project, by_name, tuple(results), _advice_on_history(project, results), only=only)


def _judge(project: Project, checks: list[Check]) -> dict[str, Result]:
    """Private text is read last, because nothing is cached afterwards."""
    results = {}
    for check in checks:
        with project.noting_failure():
            if check.read_before_secrets:
                check.read_before_secrets(project)
            else:
                results[check.name] = check.judge(project)
    for check in checks:
        if check.read_before_secrets:
            with project.noting_failure():
                results[check.name] = check.judge(project)
    project.save_caches()
    return results


def _unfinished(project: Project, check: Check) -> Result:
    params = check.params_on_failure(project.as_read_by_checks())
    return Result(check.name, Status.ERROR, params=tuple(params.items()))


def _advice_on_history(project: Project, results: list[Result]) -> tuple[str, ...]:
    """How to get the missing history, unless a check has said it."""
    gap = project.gap
    if not gap or any(gap.advice in (result.summary, *result.notes) for result in results):
        return ()
    return (gap.advice,)


def _bad_settings(project: Project) -> Result:
    summary = "Some settings cannot be read, and their defaults are used until they are corrected."
    return Result(_SETTINGS.name, Status.ERROR, summary, notes=project.settings.problems)


_SETTINGS = Check(
    "settings",
    _bad_settings,
    purpose="Settings that cannot be read",
    about="setting:",
    passes="Every key and value is known.",
    advice="Correct the line that the message names.",
)
