"""The proof that a reference is stale: some commit has both the reference and its target, and the target is gone now.

`run_steps` lists the steps. Each takes the references to work on, and leaves out those that it rules out.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from living_memory.checks.stale_references.first_mentions import is_later
from living_memory.checks.stale_references.guards import FileGuard, Guard, chance, claims, ours, resolves
from living_memory.checks.stale_references.kinds import KINDS
from living_memory.checks.stale_references.lost_words import exposed_by_the_change
from living_memory.checks.stale_references.old_memory import OldMemory
from living_memory.checks.stale_references.repairs import Group, repair
from living_memory.checks.stale_references.scan import DeadReference, Reference, Scan
from living_memory.finding import Why
from living_memory.git.run import PARTIAL, SHALLOW, GitError
from living_memory.memory.files import MemoryFile
from living_memory.memory.locations import bases_of
from living_memory.project import Project

GUARDS: tuple[FileGuard | Guard, ...] = (
    ours.is_vendored,
    ours.is_from_a_toolkit,
    ours.is_a_record,
    ours.is_in_a_source_too,
    claims.is_in_a_log,
    ours.is_in_a_file_of_examples,
    chance.is_no_path,
    chance.is_in_any_project,
    resolves.has_a_live_namesake,
    chance.is_a_samples_import,
    resolves.is_spelt_otherwise,
    resolves.is_ignored,
    resolves.may_be_a_binary,
    resolves.is_in_another_manifest,
    resolves.lives_elsewhere,
    claims.is_about_the_past,
    claims.is_negated,
    claims.is_an_example,
    claims.is_yet_to_be_made,
    claims.is_optional,
    ours.is_in_a_tools_block,
    claims.is_below_a_dead_folder,
    ours.is_in_another_projects_file,
    chance.has_made_up_neighbours,
    chance.is_loose_in_a_procedure,
    chance.is_a_name_in_a_procedure,
    chance.was_named_before_it_existed,
    claims.names_the_new_path,
    chance.is_a_kind_of_document,
    chance.is_a_tools_place,
    resolves.may_be_filled_again,
    claims.came_with_the_move,
    claims.is_written_knowingly,
    resolves.is_in_code,
    claims.names_the_new_name,
    resolves.lives_in_another_spelling,
)
"""In the order in which they run. `explain` names the first that silences a reference."""
_QUOTED = 160
"""The most characters of a line that a finding quotes."""


class Proof(NamedTuple):
    stale: list[DeadReference]
    silenced: list[DeadReference]
    """Filled only for `explain`, because proving these takes time."""
    unjudged: dict[str, Why]
    """By subject, the files that get no verdict."""
    advice: str
    """How to get the history that those need."""


def prove(
    project: Project, files: Sequence[MemoryFile], *, with_silenced: bool = False, only_the_change: bool = False
) -> Proof:
    """The stale references in these files. Without history, all of the files are left unjudged."""
    git = project.git
    why = Why.NO_HISTORY
    advice = git.gap.advice if git.gap else ""
    try:
        if git.head:
            chain = project.chain if files[0].dated else None
            scan = Scan(project.tree, files, lambda: project.history, chain)
            if only_the_change:
                scan.is_asked, scan.cache_suffix = exposed_by_the_change(project.tree), "-change"
            return run_steps(scan, with_silenced=with_silenced)
    except GitError as error:
        advice = str(error)
        if git.is_partial:
            why = Why.SHALLOW_HISTORY
    return Proof([], [], {file.subject: why for file in files}, advice)


def run_steps(scan: Scan, guards: Sequence[FileGuard | Guard] = GUARDS, *, with_silenced: bool = False) -> Proof:
    """Raises GitError in a clone without trees."""
    file_guards = [guard for guard in guards if isinstance(guard, FileGuard)]
    early_guards = [guard for guard in guards if isinstance(guard, Guard) and not guard.needs_proof]
    late_guards = [guard for guard in guards if isinstance(guard, Guard) and guard.needs_proof]

    all_dead = [dead for file in scan.files for dead in _dead_in(scan, file, file_guards, with_silenced)]
    all_dead = apply_guards(scan, all_dead, early_guards, with_silenced)
    all_dead = find_ages(scan, all_dead)
    all_dead = follow(scan, all_dead)
    # A squash or a rebase discards the commits at which a line was true, so a move that git shows is proof enough.
    all_dead = [dead for dead in all_dead if dead.age != "newer" or dead.has_moved]
    all_dead = apply_guards(scan, all_dead, late_guards, with_silenced)

    groups = _group(all_dead)
    repair(scan, [group for group in groups if not group[0].guard])
    shown = [max(group, key=lambda dead: len(dead.mention.name)) for group in groups]
    _describe(scan, shown)
    stale = [dead for dead in shown if not dead.guard]
    silenced = [dead for dead in shown if dead.guard]
    return Proof(stale, silenced, scan.unjudged, _advice(scan))


def _dead_in(scan: Scan, file: MemoryFile, guards: list[FileGuard], with_silenced: bool) -> list[DeadReference]:
    if file.page.problem:
        scan.unjudged[file.subject] = Why.UNREADABLE_RULE
        return []
    guard = next((guard for guard in guards if guard.test(scan, file)), None)
    all_dead: list[DeadReference] = []
    if with_silenced or not guard:
        bases = bases_of(file, scan.tree)
        all_dead += find_dead(scan, (Reference(file, mention, bases) for mention in scan.asked_in(file)))
    if guard:
        scan.unjudged[file.subject] = guard.why
        for dead in all_dead:
            dead.silence(guard.name, guard.sentence)
    return all_dead


def find_dead(scan: Scan, references: Iterable[Reference]) -> Iterator[DeadReference]:
    """The references whose target history shows to be gone. For a dated text, gone since it was written."""
    for reference in references:
        file, mention, _ = reference
        kind = KINDS[mention.kind]
        is_shallow = bool(scan.history.git.boundary)
        try:
            if removal := kind.removal(scan, reference):
                if not file.dated or is_later(scan, removal.number, file.dated, mention.line):
                    yield DeadReference(reference, removal)
            elif is_shallow and not mention.is_marked and kind.is_missing(scan, reference):
                scan.unjudged[file.subject] = Why.SHALLOW_HISTORY
        except GitError:
            scan.unjudged[file.subject] = Why.SHALLOW_HISTORY


def find_ages(scan: Scan, all_dead: list[DeadReference]) -> list[DeadReference]:
    """Sets each reference's `age`. Rules out a partial path that memory did not have while it resolved."""
    kept = []
    for dead in all_dead:
        age = "older" if dead.file.dated else scan.once(OldMemory).age_of(dead)
        if not age:
            _lacks_history(scan, dead)
        elif age != "newer" or not dead.removal.is_partial:
            dead.age = age
            kept.append(dead)
    return kept


def follow(scan: Scan, all_dead: list[DeadReference]) -> list[DeadReference]:
    """Sets each reference's `move` to where its target went."""
    followed = set()
    for kind in dict.fromkeys(dead.mention.kind for dead in all_dead):
        of_kind = [dead for dead in all_dead if dead.mention.kind == kind]
        for dead, move in zip(of_kind, KINDS[kind].follow(scan, of_kind), strict=True):
            if move is not None:
                dead.move = move
                followed.add(dead)
            else:
                _lacks_history(scan, dead)
    return [dead for dead in all_dead if dead in followed]


def apply_guards(
    scan: Scan, all_dead: list[DeadReference], guards: list[Guard], with_silenced: bool
) -> list[DeadReference]:
    """Marks each reference with the first guard that silences it. Rules out those that this clone cannot decide."""
    for guard in guards:
        scan.all_dead = [dead for dead in all_dead if not dead.guard and guard.kind in (None, dead.mention.kind)]
        undecided = set()
        for dead in scan.all_dead:
            try:
                if guard.test(scan, dead):
                    dead.silence(guard.name, guard.sentence)
                    if guard.why:
                        scan.unjudged[dead.file.subject] = guard.why
            except GitError:
                _lacks_history(scan, dead)
                undecided.add(dead)
        all_dead = [dead for dead in all_dead if dead not in undecided]
    return [dead for dead in all_dead if with_silenced or not dead.guard]


def _lacks_history(scan: Scan, dead: DeadReference) -> None:
    if not dead.guard:
        scan.unjudged[dead.file.subject] = Why.SHALLOW_HISTORY


def _group(all_dead: list[DeadReference]) -> list[Group]:
    groups: dict[object, Group] = {}
    for dead in all_dead:
        key = (dead.file.path, dead.mention.line, dead.removal.path, dead.removal.part, dead.guard)
        groups.setdefault(key, []).append(dead)
    return list(groups.values())


def _describe(scan: Scan, all_dead: list[DeadReference]) -> None:
    if not all_dead:  # History may not have been read at all.
        return
    commits = scan.history.describe(dead.removal.number for dead in all_dead)
    for dead in all_dead:
        dead.commit = commits[dead.removal.number]
        dead.cause = KINDS[dead.mention.kind].cause(scan, dead)
        if not (dead.file.is_settings or dead.file.dated):  # Both may hold secrets.
            dead.quote = _quote(scan.line_of(dead), dead.mention.column, len(dead.mention.written))


def _quote(line: str, column: int, length: int) -> str:
    """The line, or the part of a long one around the mention."""
    start = max(0, min(column - _QUOTED // 2, len(line) - _QUOTED))
    end = max(start + _QUOTED, column + length)
    quote = " ".join(line[start:end].split())
    if start > 0:
        quote = f"...{quote}"
    if end < len(line):
        quote = f"{quote}..."
    return quote


def _advice(scan: Scan) -> str:
    remedies = []
    if Why.SHALLOW_HISTORY in scan.unjudged.values():
        if scan.tree.git.boundary:
            remedies.append(SHALLOW)
        if scan.tree.git.is_partial:
            remedies.append(PARTIAL)
    return " ".join(remedies)
