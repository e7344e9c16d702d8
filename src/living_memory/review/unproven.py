"""Leads to paths, scripts and names that memory gives and the repository lacks."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from living_memory.checks.stale_references.missing import Missing, missing_in, with_names_in_commands
from living_memory.finding import Finding
from living_memory.git.diff import Change
from living_memory.memory.files import MemoryFile, Mention
from living_memory.memory.frequency import Frequency
from living_memory.project import Project
from living_memory.review.diff import Diff
from living_memory.review.lead import Lead
from living_memory.review.memory import Memory
from living_memory.review.passages import lines_of_blob
from living_memory.review.terms import file_names_in
from living_memory.text import some

_INVENTED, _OF_THE_CHANGE = 10.0, 1.0
"""What a lead's score gains over that of its passage."""
_BY_KIND = {
    "version": 5.0,
    "script": 4.0,
    "tool": 3.0,
    "path": 3.0,
    "package": 3.0,
    "heading": 3.0,
    "import": 2.0,
    "name": 1.5,
}
_MOST_REMOVED = 50
_LACKING = "which the repository does not have"


def of_the_change(project: Project, changes: list[Change], diff: Diff, findings: Sequence[Finding]) -> Iterator[Lead]:
    """Only for what the change wrote into memory, or removed from the repository."""
    prefix, edited = project.checkout.prefix, {change.path: change for change in changes}
    gone = [change for change in changes if change.is_removed]
    lost_names = {name for change in gone for name in change.path.split("/")}
    lost_words = file_names_in("\n".join(line for edit in diff.edits for line in edit.removed))

    @cache
    def earlier_text(path: str) -> str:
        """A new file may have taken its text from any document that was removed."""
        sources = [edited[path]]
        if edited[path].is_added:
            sources = [change for change in gone if change.path.endswith((".md", ".mdc"))][:_MOST_REMOVED]
        return "\n".join(line for change in sources for line in lines_of_blob(project, change.old_file))

    def is_written(file: MemoryFile, mention: Mention) -> bool:
        return prefix + file.path in edited and mention.written not in earlier_text(prefix + file.path)

    def is_asked(file: MemoryFile, mention: Mention) -> bool:
        if is_written(file, mention):
            return True
        if mention.kind == "path":
            return mention.last_name in lost_names
        words = file_names_in(mention.last_name)
        return bool(words) and words <= lost_words

    missing = list(missing_in(project, list(project.once(Memory).files.values()), is_asked))
    written = [item for item in missing if is_written(item.file, item.mention)]
    for lead, items in _by_passage(project, written, findings):
        is_strong = any(map(_seems_invented, items))
        why = f"The change wrote {_names(items)}, {_LACKING}."
        yield lead._replace(why=why, strong=is_strong, score=_INVENTED if is_strong else _OF_THE_CHANGE)
    removed = [item for item in missing if not is_written(item.file, item.mention)]
    for lead, items in _by_passage(project, removed, findings):
        why = f"It names {_names(items)}, {_LACKING}. The change removed something of that name."
        yield lead._replace(why=why, score=_OF_THE_CHANGE)


def _seems_invented(missing: Missing) -> bool:
    """A skill often serves any project, and a cue says that the thing is an example, say, or yet to be made."""
    mention = missing.mention
    is_a_whole_path = mention.kind == "path" and mention.form != "word" and "/" in mention.name.rstrip("/")
    is_ours = missing.is_near_home or is_a_whole_path or mention.kind == "script"
    return is_ours and not (mention.cues or missing.file.is_a_procedure)


def of_the_backlog(project: Project, findings: Sequence[Finding]) -> Iterator[Lead]:
    """The scores only order the leads of one file."""
    memory = project.once(Memory)
    files = [
        with_names_in_commands(project, file) if memory.frequency[path] is Frequency.ALWAYS else file
        for path, file in memory.files.items()
    ]
    for lead, items in _by_passage(project, missing_in(project, files, lambda file, mention: True), findings):
        yield lead._replace(why=f"It names {_names(items)}, {_LACKING}.", score=max(map(_score_of, items)))


def _score_of(missing: Missing) -> float:
    score = _BY_KIND.get(missing.mention.kind, 2.0)
    if missing.is_near_home or missing.mention.name.startswith("--"):
        score += 2
    if missing.mention.cues:
        score -= 2
    return score


def _by_passage(
    project: Project, missing: Iterable[Missing], findings: Sequence[Finding]
) -> Iterator[tuple[Lead, list[Missing]]]:
    """Leaves out the lines that have a finding."""
    memory, found = project.once(Memory), {(finding.path, finding.line) for finding in findings}
    groups: dict[tuple[str, int, int], list[Missing]] = {}
    for item in missing:
        path, line = project.checkout.prefix + item.file.path, item.mention.line
        if (path, line) not in found:
            block = memory.block_at(path, line)
            groups.setdefault((path, block.first + 1, block.end) if block else (path, line, line), []).append(item)
    for (path, line, end), items in groups.items():
        focus = tuple(item.mention.line for item in items)
        heading, id = memory.heading_at(path, line), memory.id_of(path, line, end)
        yield Lead("unproven", path, line, end, heading, why="", id=id, focus=focus), items


def _names(missing: list[Missing]) -> str:
    return some(list(dict.fromkeys(f"`{_in_full(item.mention)}`" for item in missing)))


def _in_full(mention: Mention) -> str:
    if mention.kind == "script":
        return f"{mention.tool} {mention.name}"
    return mention.within + mention.name if mention.form == "drawn" else mention.name
