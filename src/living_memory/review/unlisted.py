"""Leads to lists that lack a member of the folder which they are about."""

from collections.abc import Iterator, Sequence

from living_memory.checks.listed_folders import ListedFolder, listed_folders
from living_memory.finding import Finding
from living_memory.git.diff import Change
from living_memory.project import Project
from living_memory.review.lead import Lead
from living_memory.review.memory import Memory
from living_memory.text import some


def of_the_change(project: Project, changes: list[Change], findings: Sequence[Finding]) -> Iterator[Lead]:
    """Only for the members that the change added."""
    added = {change.path for change in changes if change.is_added}
    had = [change.path for change in changes if not change.is_added]

    def is_new(member: str) -> bool:
        if not member.endswith("/"):
            return member in added
        has_only_new_files = added.issuperset(project.tree.entries.starting(member))
        return has_only_new_files and not any(path.startswith(member) for path in had)

    for folder in _lists(project, findings) if added else ():
        if new := list(filter(is_new, folder.unlisted)):
            yield _lead(project, folder, new)


def of_the_backlog(project: Project, findings: Sequence[Finding]) -> Iterator[Lead]:
    """The scores only order the leads of one file."""
    for folder in _lists(project, findings):
        if folder.unlisted:
            share = len(folder.listed) / (len(folder.listed) + len(folder.unlisted))
            yield _lead(project, folder, folder.unlisted)._replace(score=share + (1 if folder.listing.is_hedged else 3))


def _lists(project: Project, findings: Sequence[Finding]) -> Iterator[ListedFolder]:
    """Those without a finding."""
    found = {(finding.path, finding.line) for finding in findings if finding.reason == "not_listed"}
    for path, file in project.once(Memory).files.items():
        yield from (folder for folder in listed_folders(project.tree, file) if (path, folder.listing.line) not in found)


def _lead(project: Project, folder: ListedFolder, members: list[str]) -> Lead:
    """Its passage is the whole drawing, or the list with the line that introduces it."""
    memory, listing, path = project.once(Memory), folder.listing, project.checkout.prefix + folder.file.path
    line, end = listing.line, listing.end
    if listing.is_drawn and (fence := memory.block_at(path, line)):
        line, end = fence.first + 1, fence.end
    elif line > 1 and memory.lines(path, line - 1, line - 1)[0].rstrip("*_ ").endswith(":"):
        line -= 1
    heading, id = memory.heading_at(path, listing.line), memory.id_of(path, line, end)
    return Lead("unlisted", path, line, end, heading, _why(folder, members), id=id, focus=(listing.line, listing.end))


def _why(folder: ListedFolder, members: list[str]) -> str:
    names = some([path.removeprefix(folder.folder) for path in members], 8)
    why = f"It lists {len(folder.listed)} members of {folder.folder}, and lacks {names}."
    if folder.listing.is_hedged:
        return f"{why} Its wording says that it is a selection."
    if others := len(folder.unlisted) - len(members):
        return f"{why} It lacked {others} more before, so it may be a selection."
    if len(members) <= len(folder.listed) / 2:
        return f"{why} It has all the others, so it seems meant to be complete."
    return f"{why} It may be a selection."
