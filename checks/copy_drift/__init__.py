"""Memory files that were copies of each other, and have drifted apart."""

from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from living_memory.checks import hints
from living_memory.checks.copy_drift.pairs import FEWEST_LINES, Pair, Versions, candidates, drifted, in_step
from living_memory.checks.tally import Check, Tally
from living_memory.edits import Repair, Replace
from living_memory.errors import Problem, UnsafeRepairError
from living_memory.finding import Finding, Result, Why
from living_memory.git.commits import Commit
from living_memory.git.disk import read_text
from living_memory.git.run import SHALLOW, GitError
from living_memory.git.tree import Tree
from living_memory.memory.bodies import Text, body_in
from living_memory.memory.files import MemoryFile
from living_memory.project import Project
from living_memory.text import StrEnum, printable, shell


class Reason(StrEnum):
    COPY_BEHIND = "copy_behind"
    COPIES_DIFFER = "copies_differ"


class _Lack(NamedTuple):
    """`copy` lacks what `other` has."""

    pair: Pair
    copy: MemoryFile
    other: MemoryFile
    changed: MemoryFile
    number: int
    """The commit to report, which changed the file `changed`."""
    is_mutual: bool = False
    """The other lacks something of the copy's too."""

    @property
    def is_behind(self) -> bool:
        return self.copy.page.body.id == self.pair.body.id


def copy_drift(project: Project) -> Result:
    tally = Tally(CHECK, project)
    git = project.git
    files = candidates(project.files)
    copies = {file.subject for file in in_step(files)}
    findings = []
    try:
        if files and git.head:
            versions = Versions(project.history, files)
            pairs = [pair for pair in drifted(files, versions) if _are_still_copies(versions, pair)]
            findings = _findings_for(project, versions, pairs)
            copies |= {file.subject for pair in pairs for file in (pair.one, pair.other)}
            if git.boundary:
                _leave_the_rest_unjudged(tally, files, copies, Why.SHALLOW_HISTORY, SHALLOW)
        elif git.gap:
            _leave_the_rest_unjudged(tally, files, copies, Why.NO_HISTORY, git.gap.advice)
    except GitError as error:
        why = Why.SHALLOW_HISTORY if git.is_partial else Why.NO_HISTORY
        _leave_the_rest_unjudged(tally, files, copies, why, str(error))

    for finding in findings:
        tally.add_finding(finding)
    tally.passed += sorted(copies - {finding.subject for finding in findings})
    return tally.result(
        tally.count_findings("copy out of step", "copies out of step"),
        skip="No copies were found in what could be read." if tally.unjudged else "No memory file has a copy.",
    )


def _leave_the_rest_unjudged(tally: Tally, files: list[MemoryFile], copies: set[str], why: Why, advice: str) -> None:
    """A file without a known copy may have had one in the history that is missing."""
    for file in files:
        if file.subject not in copies and file.page.body.lines >= FEWEST_LINES:
            tally.add_unjudged(file.subject, why)
    if tally.unjudged:
        tally.remedies.append(advice)


def _are_still_copies(versions: Versions, pair: Pair) -> bool:
    """False if one is cut to under half or imports the other, or if both were rewritten and are no longer alike."""
    one, other, body, _ = pair
    is_cut = 2 * min(one.page.body.words, other.page.body.words) < body.words
    if is_cut or one.path in other.imported_by or other.path in one.imported_by:
        return False
    if body.id in (one.page.body.id, other.page.body.id):
        return True
    return _are_alike(versions.text_now(one), versions.text_now(other))


def _are_alike(one: str, other: str) -> bool:
    """Whether the longer has at least half of the shorter one's lines."""
    ours, theirs = (Counter(Text(text).worded_lines) for text in (one, other))
    return 2 * (ours & theirs).total() >= min(ours.total(), theirs.total())


def _findings_for(project: Project, versions: Versions, pairs: list[Pair]) -> list[Finding]:
    lacks = _one_for_each_file(versions, pairs)
    commits = versions.history.describe(lack.number for lack in lacks)
    return [_finding(project, versions, lack, commits[lack.number]) for lack in lacks]


def _one_for_each_file(versions: Versions, pairs: list[Pair]) -> list[_Lack]:
    """Keeps one lack for each file. It prefers a copy that the file is plainly behind, and then the newest text."""
    rank = versions.history.rank
    firsts: dict[tuple[str, str], _Lack] = {}
    for lack in sorted((_lack_in(versions, pair) for pair in pairs), key=lambda lack: rank(lack.number)):
        firsts.setdefault((lack.copy.path, lack.other.page.body.id), lack)  # The others only caught up with it.
    lacks = sorted(firsts.values(), key=lambda lack: (lack.is_behind, not lack.is_mutual, rank(lack.number)))
    preferred = {lack.copy.path: lack for lack in lacks}  # The last of each file.
    return [preferred[path] for path in sorted(preferred)]


def _lack_in(versions: Versions, pair: Pair) -> _Lack:
    sides = ((pair.one, pair.other), (pair.other, pair.one))
    for copy, other in sides:
        if copy.page.body.id == pair.body.id:
            return _Lack(pair, copy, other, changed=other, number=versions.changes_of(other)[-1])
    firsts = {file.path: _first_change(versions, file, pair.number) for file in (pair.one, pair.other)}
    earlier, later = sorted((pair.one, pair.other), key=lambda file: versions.history.rank(firsts[file.path]))
    for copy, other in sides:
        if not _has_its_own(versions.text_now(copy), versions.text_now(other), versions.text_at(pair.number, copy)):
            return _Lack(pair, copy, other, changed=later, number=firsts[later.path])
    return _Lack(pair, later, earlier, changed=later, number=firsts[later.path], is_mutual=True)


def _first_change(versions: Versions, file: MemoryFile, after: int) -> int:
    rank, changes = versions.history.rank, versions.changes_of(file)
    return next((number for number in changes if rank(number) > rank(after)), changes[-1])


def _has_its_own(copy: str, other: str, shared: str) -> bool:
    """Whether the copy has added, removed or moved a line since that shared text, and the other has not."""
    texts = [Text(text).worded_lines for text in (copy, other, shared)]
    ours, theirs, then = map(Counter, texts)
    once_in_all = {line for line in ours if ours[line] == theirs[line] == then[line] == 1}
    our_order, their_order, old_order = ([line for line in text if line in once_in_all] for text in texts)
    has_moved = our_order not in (their_order, old_order)
    has_added = not ours - then <= theirs - then
    has_removed = not then - ours <= then - theirs
    return has_moved or has_added or has_removed


def _finding(project: Project, versions: Versions, lack: _Lack, commit: Commit) -> Finding:
    copy, other = lack.copy, lack.other
    is_unstaged = not commit.id and _is_in_step_on_disk(project.tree, lack)
    carry_over: Repair = ()
    why_left = ""
    if not is_unstaged and not lack.is_mutual:
        from living_memory.checks.copy_drift.carry_over import CarryOver

        try:
            carry_over = CarryOver(versions, copy, other, lack.pair.number).repair()
        except UnsafeRepairError as reason:
            why_left = str(reason)

    if carry_over:
        command = hints.ours(project, f"fix --only copy_drift {shell(copy.subject)}")
        hint = [_how_to_need_one_file(lack), command]
        why_left = f"To carry the change over, run `{command}`."
    elif is_unstaged:
        hint = ["# the copy has the change, but that is not staged", f"git add -- {hints.file(project, copy.path)}"]
    else:
        hint = [_how_to_need_one_file(lack)]
        if why_left:
            hint.append(f"# {printable(why_left)}")
        hint.append(f"git diff --no-index -- {hints.file(project, copy.path)} {hints.file(project, other.path)}")

    if lack.is_behind:
        mention = f"{copy.path} was a copy of {other.path}, and is now behind it"
    elif carry_over:
        mention = f"{copy.path} was a copy of {other.path}, and has got only some of its changes"
    else:
        mention = f"{copy.path} and {other.path} were copies, and both have changed"
    cause = commit.did("change", lack.changed.path)
    return Finding(
        copy.subject,
        Reason.COPY_BEHIND if lack.is_behind else Reason.COPIES_DIFFER,
        f"{mention}. {cause}",
        "\n".join(hint),
        copy.path,
        next((part.line for part in carry_over if isinstance(part, Replace)), 1),
        key=(other.path,),
        carry_over=carry_over,
        why_left=why_left,
        reference=other.path,
        commit=commit,
        cause=cause,
        mention=mention,
    )


def _how_to_need_one_file(lack: _Lack) -> str:
    """Claude Code follows an import, and Codex does not."""
    if {lack.copy.path, lack.other.path} == {"AGENTS.md", "CLAUDE.md"}:
        return "# to need only one file, let CLAUDE.md hold just the import @AGENTS.md, or make it a symlink"
    return "# to need only one file, replace a copy with a symlink"


def _is_in_step_on_disk(tree: Tree, lack: _Lack) -> bool:
    """Whether the copy already matches in the working tree, so that its edit only needs staging."""
    path = lack.copy.path
    if not tree.stored_as(path):
        return False
    with suppress(Problem):
        return body_in(read_text(tree.checkout.readable(path), path) or "").id == lack.other.page.body.id
    return False


CHECK = Check(
    "copy_drift",
    copy_drift,
    purpose="Copies of a memory file that have drifted apart",
    about="rule:",
    passes="It is behind none of its copies.",
    noun="memory file",
    advice="`living-memory fix --only copy_drift COPY` carries a change over. A symlink or an import needs one file.",
    repairs=True,
)
