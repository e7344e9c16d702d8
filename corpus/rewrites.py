"""The labelled rewrites in `rewrites.tsv`, and those that `fix` would make today.

Each row has a checksum of the new line. `markdown` says `parent` where the commit's edits to Markdown were undone.
"""

import csv
import subprocess
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from living_memory import checks
from living_memory.cli.running import run_checks
from living_memory.edits import Lines, Replace
from living_memory.git.disk import MIB
from living_memory.project import Project

UNDONE = " without its edits to Markdown"
"""Follows a commit's id, for the state that the hook saw before the maintainers corrected their memory."""


class Rewrite(NamedTuple):
    file: str
    line: int
    checksum: str
    """Of the new line. The corpus holds no text of other people's."""


class RewriteLabel(NamedTuple):
    sample: str
    repository: str
    commit: str
    rewrite: Rewrite
    is_right: bool


def read_rewrites(table: Path) -> list[RewriteLabel]:
    with table.open(encoding="utf-8", newline="") as file:
        return [_label(row) for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)]


def _label(row: dict[str, str]) -> RewriteLabel:
    rewrite = Rewrite(row["file"], int(row["line"]), row["checksum"])
    is_right = {"right": True, "wrong": False}[row["label"]]
    commit = row["commit"] + UNDONE if row.get("markdown") == "parent" else row["commit"]
    return RewriteLabel(row["sample"], row["repository"], commit, rewrite, is_right)


def with_the_parents_markdown(clone: str, commit: str, files: Sequence[str] = ("*.md", "*.mdc")) -> str:
    """Makes a twin of the commit that leaves these files, if they stay, as they were. Only the index is used."""

    def git(*arguments: str, stdin: bytes = b"") -> bytes:
        command = ["git", "-C", clone, "-c", "user.name=corpus", "-c", "user.email=corpus@example.invalid", *arguments]
        return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, check=True).stdout

    git("read-tree", commit)
    if undoing := git("diff-tree", "-p", "--binary", "--diff-filter=M", commit, f"{commit}^", "--", *files):
        git("apply", "--cached", "--whitespace=nowarn", stdin=undoing)
    parents = [word for parent in git("rev-parse", f"{commit}^@").decode().split() for word in ("-p", parent)]
    tree = git("write-tree", "--missing-ok").decode().strip()
    return git("commit-tree", *parents, "-m", "Twin", tree).decode().strip()


def rewrites_in(project: Project) -> set[Rewrite]:
    """Of references and of globs."""
    report = run_checks(project, checks.chosen(["stale_references", "rule_staleness"]))
    edits = {part for finding in report.findings for part in finding.repair if isinstance(part, Replace)}
    found = set()
    for path in {edit.path for edit in edits}:
        old = Lines(project.tree.read(path, MIB) or b"")
        own = [edit for edit in edits if edit.path == path]
        new = Lines(old.replaced({span: edit.new for edit in own if (span := old.span_of(edit))})).lines
        found |= {Rewrite(path, edit.line, _checksum(new[edit.line - 1])) for edit in own}
    return found


def _checksum(line: str) -> str:
    return f"{zlib.crc32(line.strip().encode('utf-8', 'surrogateescape')):08x}"
