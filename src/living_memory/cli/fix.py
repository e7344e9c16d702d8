import os
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from living_memory import checks
from living_memory.checks import Report, hints
from living_memory.checks.stale_references import in_memory_files
from living_memory.cli.arguments import add_dry_run
from living_memory.cli.running import add_only, base_since, open_project, run_checks
from living_memory.cli.subjects import rule_spellings, unknown
from living_memory.cli.terminal import complain, say, say_diff
from living_memory.edits import GENERATED, Lines
from living_memory.errors import Problem
from living_memory.finding import Finding, Status
from living_memory.git.disk import MIB
from living_memory.git.run import Git, GitError
from living_memory.git.staging import announce
from living_memory.git.tree import Tree, working_tree
from living_memory.memory.judged_tree import judged_tree
from living_memory.memory.page_parser import parse_page
from living_memory.memory.repairs import Repairs
from living_memory.project import Project
from living_memory.reports.news import compared_with
from living_memory.text import count, some

ABOUT = "Make the mechanical repairs: moved paths and globs, wrong names, wrong keys."
EXAMPLES = ("fix --dry-run", "fix AGENTS.md", "fix --since origin/main", "fix --only copy_drift AGENTS.md")
_ROUNDS = 5
"""One repair can uncover the next, as when a renamed file starts to count as a rule."""
_SHORTEST_SEARCH = 20
"""The fewest characters that a line must have to be searched for in other files."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "subjects",
        nargs="*",
        metavar="SUBJECT",
        help="memory files to repair (default: all). With --only copy_drift, each takes over its copy's changes",
    )
    parser.add_argument("--since", metavar="REF", help="repair only what is new since the merge base with REF")
    add_only(parser)
    add_dry_run(parser)


def run(arguments: Namespace) -> int:
    wanted: set[str] | None = None
    repaired = 0
    for _ in range(_ROUNDS):
        project, report = _checked(arguments)
        if arguments.subjects and wanted is None:
            wanted = {_subject(project, report, typed) for typed in arguments.subjects}
        findings = [finding for finding in report.new_findings if wanted is None or finding.subject in wanted]
        if wanted and "copy_drift" in (arguments.only or ()):
            findings = _carrying_over(findings)
        repairs = Repairs(project.checkout)
        left = repairs.add_those_of(findings)
        renames = {project.tree.entry_of(old): new for old, new in repairs.renames}
        real_git = Git(project.checkout)  # That of the project may have a scratch index.
        tracked = {old: new for old, new in renames.items() if old in real_git.tracked}
        if not arguments.dry_run:
            repairs.apply()
        _show(project, repairs)
        if tracked and not arguments.dry_run:
            _announce(real_git, tracked)
        repaired += len(findings) - len(left)
        if wanted:
            wanted |= {f"rule:{rename.to}" for rename in repairs.renames}
        if arguments.dry_run or len(left) == len(findings):
            break
    _sum_up(repaired, arguments.dry_run)
    _list(project, left, arguments.since)
    _say_how_to_get_history(report)
    errors = [result.summary for result in report.results if result.status is Status.ERROR]
    for error in errors:
        complain(error)
    return int(bool(errors) or any(why for _, why in left))


def _say_how_to_get_history(report: Report) -> None:
    if "stale_references" in report.checks and not report.project.failure:
        references = in_memory_files(report.project)
        if references and references.advice:
            say(references.advice)


def _checked(arguments: Namespace) -> tuple[Project, Report]:
    project = open_project(arguments, judged_tree)
    if project.settings.problems:
        raise Problem(" ".join(("Nothing is changed until the settings can be read.", *project.settings.problems)))
    report = run_checks(project, [check for check in checks.chosen(arguments.only) if check.repairs])
    if arguments.since is None:
        return project, report
    return project, compared_with(project, report, base_since(project.git, arguments.since))


def _carrying_over(own: list[Finding]) -> list[Finding]:
    """A copy that lacks a change gets only that change in this round, since that may mend its other findings too."""
    carried = [finding._replace(repair=finding.carry_over, why_left="") for finding in own if finding.carry_over]
    waiting = {finding.subject for finding in carried}
    return carried + [finding for finding in own if finding.subject not in waiting]


def _announce(git: Git, renames: dict[str, str]) -> None:
    """Tells git about renamed files. Otherwise `git commit -a` would commit only the old names' deletion."""
    names = list(map(working_tree(git).entry_of, renames.values()))
    try:
        announce(git, dict(zip(renames, names, strict=True)))
        say(f"git was told of {some(names)}, so that `git commit -a` keeps it. Before a `git stash`, `git add` it.")
    except GitError as error:
        say(f"Add {some(names, 50)} to git yourself, or your next commit may lose it. {error}")


def _sum_up(repaired: int, dry_run: bool) -> None:
    if not repaired:
        say("Nothing to repair.")
    elif dry_run:
        say(f"Would repair {count(repaired, 'finding')}.")
    else:
        say(f"Repaired {count(repaired, 'finding')}. No edit is staged: review the changes, then `git add` them.")


def _list(project: Project, left: list[tuple[Finding, str]], since: str | None) -> None:
    if left:
        say(f"Left for a person ({len(left)}):")
    for finding, refusal in left:
        say(f"  {finding.message} {refusal or _why_left(project, finding)}".rstrip())
        if finding.quote:
            say(f"    > {finding.quote}")
    if left:
        say(f"Next: {hints.review(project, since)}")


def _why_left(project: Project, finding: Finding) -> str:
    if finding.why_left != GENERATED:
        return finding.why_left
    path = (finding.path or "").removeprefix(project.checkout.prefix)
    found = _sources_of(project.tree, path, finding.line or 1)
    return f"{GENERATED} The same line is in {some(found, 3)}." if found else GENERATED


def _subject(project: Project, report: Report, typed: str) -> str:
    known = {subject: subject for result in report.results for subject in result.subjects}
    known = {f"rule:{name.path}": file.subject for file in project.files for name in file.names} | known
    for spelling in rule_spellings(project.checkout, typed):
        if spelling in known:
            return known[spelling]
    raise unknown(typed, list(known))


def _show(project: Project, repairs: Repairs) -> None:
    may_hold_secrets = {file.path for file in project.files if file.is_settings}
    for path, before, after in repairs.texts():
        if path in may_hold_secrets:
            say(*(f"in {path}: {old} => {new}" for old, new in repairs.words(path)))
        else:
            say_diff(path, before.lines, Lines(after).lines, context=0)
    say(*(f"link {path} -> {to}" for path, to in repairs.relinks))
    say(*(f"rename {path} => {to}" for path, to in repairs.renames))


def _sources_of(tree: Tree, path: str, line: int) -> list[str]:
    """Few generators name their sources. So these are the tracked files, not generated, that have the same line."""
    text = "".join(tree.lenient_text(path).split("\n")[line - 1 : line]).strip()
    if len(text) < _SHORTEST_SEARCH:
        return []
    with suppress(GitError):
        search = ("grep", "-aFlz", "--full-name", "-f", "-")
        found = tree.git.paths(*search, stdin=os.fsencode(text), ok=(0, 1))
        return [other for other in found if other != path and not _is_generated(tree, other)]
    return []


def _is_generated(tree: Tree, path: str) -> bool:
    size, data = tree.beginning(path, MIB)
    return parse_page(data, size).is_generated
