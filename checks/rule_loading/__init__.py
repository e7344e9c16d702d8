"""Memory files that an agent cannot load as they were meant. Each reason has the module of its name."""

from typing import TYPE_CHECKING

from living_memory.checks.rule_loading.broken_link import broken_links
from living_memory.checks.rule_loading.faults import Fault, Reason
from living_memory.checks.rule_loading.glob_unusable import unusable_globs
from living_memory.checks.rule_loading.incomplete import incomplete_front_matter
from living_memory.checks.rule_loading.scope_ignored import scopes_ignored, settings_buried
from living_memory.checks.rule_loading.too_long import cut_off, too_long_files
from living_memory.checks.rule_loading.wrong_name import wrong_letter_case, wrong_names
from living_memory.checks.tally import Check, Tally
from living_memory.finding import Finding, Result, Why
from living_memory.project import Project

if TYPE_CHECKING:
    from living_memory.checks.personal import Personal


_FINDERS = (
    wrong_names,
    wrong_letter_case,
    broken_links,
    scopes_ignored,
    settings_buried,
    unusable_globs,
    incomplete_front_matter,
    too_long_files,
)


def rule_loading(project: Project) -> Result:
    tally = Tally(CHECK, project)
    faults = project.once(_find_faults)
    for finding in faults:
        tally.add_finding(finding)
    if project.with_personal:
        from living_memory.checks.personal import read_personal

        with project.noting_failure():  # The faults of the shared files hold in any case.
            judge_personal(tally, project.once(read_personal))

    faulty = {finding.subject for finding in faults}
    unconfirmed = {rule.real_path for rule in project.rules if rule.left_because is Why.UNCONFIRMED}
    for file in project.files:
        if file.subject in faulty:
            continue
        if not file.page.is_text:
            tally.add_unjudged(file.subject, Why.UNREADABLE_RULE)
        elif file.path in unconfirmed:
            tally.add_unjudged(file.subject, Why.UNCONFIRMED)
        else:
            tally.passed.append(file.subject)
    return tally.result(
        tally.count_findings("loading fault"),
        skip="No memory file could be judged." if project.files else "No memory files were found.",
    )


def judge_personal(tally: Tally, personal: "Personal") -> None:
    """Of personal memory, only the index of Claude Code's notes can fail to load."""
    index = personal.notes_index
    if not index or not index.dated:
        return
    for link in personal.broken_links:
        fault = Fault(Reason.BROKEN_LINK, index.subject, index.place, link.line, reference=link.name)
        wrong = f"links to the note {link.name}, which is not there"
        tally.add_finding(fault.finding(tally.project, wrong, "correct or delete the line"))
    for finding in cut_off(tally.project, index, index.dated.text):
        tally.add_finding(finding)


def unloadable_paths(project: Project) -> set[str]:
    """The files that do not load as meant at all. One that is only too long does load."""
    return {
        finding.path for finding in project.once(_find_faults) if finding.path and finding.reason is not Reason.TOO_LONG
    }


def _find_faults(project: Project) -> list[Finding]:
    """A file that is only a symlink's text has no other fault, and broken front matter is one fault."""
    faults = []
    broken_at_the_top = set()
    for find in _FINDERS:
        for finding in find(project):
            file = project.by_path.get(finding.path or "")
            may_follow = (file and file.page.lone_path) or finding.reason is Reason.INCOMPLETE
            if not (may_follow and finding.path in broken_at_the_top):
                faults.append(finding)
            if finding.line == 1 or finding.reason is Reason.SCOPE_IGNORED:
                broken_at_the_top.add(finding.path)
    project.pages.save()
    return faults


CHECK = Check(
    "rule_loading",
    rule_loading,
    purpose="Files that the agent cannot load as meant",
    about="rule:",
    passes="Its name, front matter, links and length are as its agents want them.",
    noun="memory file",
    advice="Run `living-memory fix` for wrong names, keys and quotes. `explain file:PATH` shows what loads.",
    repairs=True,
    read_before_secrets=lambda project: project.once(_find_faults),
)
