"""The lines that a change removed and added, in the files that may give a lead and may be quoted."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from living_memory.code.files import is_generated, is_source
from living_memory.git.diff import Change
from living_memory.git.disk import decode
from living_memory.git.run import Git
from living_memory.memory.places import is_private, may_be_memory

MOST_FILES = 200
MOST_LINES = 6000
_MOST_OF_A_FILE = 600
"""Removed lines, and as many added ones."""
_LARGEST = 300_000
"""Bytes. A larger file is taken for data."""
_WIDEST = 400
_NEAR = 3
_DOCUMENTS = (".md", ".mdx", ".rst")
_RECORD = re.compile(
    r"(?i)(?<![a-z])(?:change(?:log|set)?|plan|(?:open)?spec|todo|task|history|journal|report|progress)s?(?![a-z])"
)
"""Such a document tells of the change, in words that fit every passage on its subject."""
_MADE_BY_A_TOOL = re.compile(
    r"(?i)(?:\.lockb|(?:^|[/._-])lock\.(?:json|ya?ml|hcl|toml)|\.lockfile|go\.sum|shrinkwrap\.\w+|\.resolved|\.pbxproj)$"
    r"|(?:^|/)_*generated_*/|[._-](?:gen|generated|pb2?|g)\.\w+$"
)


class Edit(NamedTuple):
    """One file's change. Lines are stripped, and one that only moved, even to another file, is in neither set."""

    change: Change
    removed: set[str]
    added: set[str]
    near: set[str]
    """The unchanged lines around the added ones."""


class Diff(NamedTuple):
    edits: list[Edit]
    is_cut: bool = False

    def paths(self) -> list[str]:
        return [edit.change.path for edit in self.edits]


def read_diff(git: Git, changes: Sequence[Change], memory: Collection[str]) -> Diff:
    """`memory` has the paths of the memory files. All paths are from the repository's top."""
    wanted = quotable(git, [change for change in changes if change.path not in memory])
    wanted.sort(key=lambda change: change.path.endswith(_DOCUMENTS))
    gone = {change.old_file for change in wanted if change.is_removed}
    only_moved = gone & {change.new_file for change in wanted if change.is_added}
    edits, lines, is_cut = [], 0, len(wanted) > MOST_FILES
    for change in wanted[:MOST_FILES]:
        if lines > MOST_LINES:
            edits.append(Edit(change, set(), set(), set()))
            is_cut = True
        elif edit := _read_edit(git, change):
            if (change.old_file or change.new_file) in only_moved:  # The cut may leave its other half unread.
                edit = Edit(change, set(), set(), set())
            edits.append(edit)
            lines += len(edit.removed) + len(edit.added)
            is_cut = is_cut or _MOST_OF_A_FILE in (len(edit.removed), len(edit.added))
    moved = set[str]().union(*(edit.removed for edit in edits)) & set[str]().union(*(edit.added for edit in edits))
    return Diff([edit._replace(removed=edit.removed - moved, added=edit.added - moved) for edit in edits], is_cut)


def quotable(git: Git, changes: Sequence[Change]) -> list[Change]:
    """By their paths, the changes to the project's own code and documents that hold nothing private."""
    prefix = git.checkout.prefix
    own = [change for change in changes if change.path.startswith(prefix) and _may_give_a_lead(change)]
    ignored = git.ignored(
        change.path.removeprefix(prefix) for change in own if not git.checkout.is_behind_a_link(change.path)
    )
    return [change for change in own if change.path.removeprefix(prefix) not in ignored]


def _may_give_a_lead(change: Change) -> bool:
    path = change.path
    if not (change.old_file or change.new_file) or is_private(path) or _MADE_BY_A_TOOL.search(path):
        return False
    if path.endswith(_DOCUMENTS):
        return not (may_be_memory(path) or _RECORD.search(path) or ".local." in path)
    return is_source(path)


def _read_edit(git: Git, change: Change) -> Edit | None:
    """None for a binary, generated or very large file."""
    old, new = (b"".join(git.blobs([blob], _LARGEST)) if blob else b"" for blob in (change.old_file, change.new_file))
    is_unread = (change.new_file and not new) or not (old or new)
    if is_unread or is_generated(old) or is_generated(new):
        return None
    before, after = ([line.strip()[:_WIDEST] for line in decode(data).split("\n")] for data in (old, new))
    had, has = set(before), set(after)
    removed = [line for line in dict.fromkeys(before) if line not in has]
    added = [line for line in dict.fromkeys(after) if line not in had]
    rows = [row for row, line in enumerate(after) if line not in had][:_MOST_OF_A_FILE]
    near = {line for row in rows for line in after[max(0, row - _NEAR) : row + _NEAR + 1] if line in had}
    return Edit(change, set(removed[:_MOST_OF_A_FILE]), set(added[:_MOST_OF_A_FILE]), near)
