"""What came in place of a removed thing, going by the commit that removed it."""

import posixpath
from contextlib import suppress
from typing import NamedTuple

from living_memory.finding import Finding
from living_memory.git.diff import Change
from living_memory.git.run import GitError
from living_memory.project import Project
from living_memory.review.diff import quotable, read_diff
from living_memory.review.hunks import Hunk, hunk_of
from living_memory.review.terms import stems_in, tokens_in

_MOST = 5
_LIKELY = 3
"""The same suffix is not enough, and nor is the same folder."""
_MOST_COMPARED = 2000


class Aftermath(NamedTuple):
    successors: list[str]
    """Files and folders that the commit added or moved its files to, likeliest first. They exist today."""
    hunk: Hunk | None = None
    """For something that was inside a file, the lines that removed it."""


def aftermath_of(project: Project, finding: Finding) -> Aftermath:
    """Paths are from the repository's top."""
    if finding.commit and finding.source:
        with suppress(GitError):  # A shallow or partial clone.
            changes = project.once(_Commits).changes(finding.commit.id)
            edited = [change for change in changes if change.path == finding.source and change.new_file]
            if edited and not edited[0].to:
                return Aftermath([], _hunk(project, edited, finding.reference or ""))
            return Aftermath(_successors(project, finding.source, changes))
    return Aftermath([])


class _Commits:
    def __init__(self, project: Project) -> None:
        self._git = project.git
        self._changes: dict[str | None, list[Change]] = {}

    def changes(self, id: str | None) -> list[Change]:
        """With renames. None is the change that is not committed."""
        if id not in self._changes:
            compared = ("diff-tree", "-r", f"{id}^", id) if id else ("diff-index", "--cached", self._git.head or "")
            self._changes[id] = self._git.diff(*compared, "-M")
        return self._changes[id]


def _hunk(project: Project, changes: list[Change], reference: str) -> Hunk | None:
    if not read_diff(project.git, changes, ()).edits:
        return None
    name = tokens_in(reference.rpartition(" ")[2].rpartition("#")[2].lower())
    return hunk_of(project.git, changes[0], lambda line: line[0] == "-" and set(name) <= set(tokens_in(line.lower())))


def _successors(project: Project, gone: str, changes: list[Change]) -> list[str]:
    moved = [change.to for change in changes if change.to and f"{change.path}/".startswith(f"{gone.rstrip('/')}/")]
    added = [change.path for change in quotable(project.git, changes[:_MOST_COMPARED]) if change.is_added]
    if gone.endswith("/"):
        moved = [f"{posixpath.dirname(path)}/" for path in moved if "/" in path]
        added = _new_folders(project, gone, added, changes)
    stems, folder = stems_in([posixpath.basename(gone.rstrip("/"))]), posixpath.dirname(gone.rstrip("/"))

    def likeness(path: str) -> int:
        is_beside = posixpath.dirname(path.rstrip("/")) == folder
        has_its_suffix = posixpath.splitext(path)[1] == posixpath.splitext(gone)[1]
        return 4 * moved.count(path) + 2 * len(stems & stems_in([path])) + 2 * is_beside + has_its_suffix

    likely = sorted(
        (path for path in {*moved, *added} if likeness(path) >= _LIKELY), key=lambda path: (-likeness(path), path)
    )
    return [path for path in likely if project.tree.tracks(path)][:_MOST]


def _new_folders(project: Project, gone: str, added: list[str], changes: list[Change]) -> list[str]:
    """For each added file, the outermost folder of which the commit made most, or else the file's own."""
    made = {change.to or change.path for change in changes if change.to or change.is_added}
    folders = []
    for folder in {posixpath.dirname(path) for path in added} - {""}:
        while not gone.startswith(above := posixpath.dirname(folder)) and _is_mostly(project, above, made):
            folder = above
        folders.append(f"{folder}/")
    return folders


def _is_mostly(project: Project, folder: str, made: set[str]) -> bool:
    own = sum(path.startswith(f"{folder}/") for path in made)
    return 2 * own > project.tree.entries.count_for_a_hint(f"{folder}/")
