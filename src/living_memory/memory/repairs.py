"""Repairs to a rule's front matter, and how any repair reaches the disk: whole, or not at all."""

import difflib
import json
import os
import re
from collections.abc import Iterable

from living_memory.edits import Lines, Relink, Rename, Repair, Replace
from living_memory.errors import Problem
from living_memory.finding import Finding
from living_memory.front_matter import meant_fields
from living_memory.git import disk
from living_memory.git.checkout import Checkout
from living_memory.git.disk import MIB, read_bytes
from living_memory.memory.files import MemoryFile

_Edits = dict[tuple[int, int], str]


class Repairs:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._files: dict[str, Lines] = {}
        self._edits: dict[str, _Edits] = {}
        self.renames: list[Rename] = []
        self.relinks: list[Relink] = []

    def add(self, repair: Repair) -> None:
        """Raises Problem, and adds nothing, if any part of it cannot be made."""
        edits: dict[str, _Edits] = {}
        for part in repair:
            if isinstance(part, Replace):
                span, taken = self._span_of(part), self._edits.get(part.path, {})
                if taken.get(span) != part.new and any(_overlap(span, other) for other in taken):
                    raise Problem(f"Another repair changes {part.path}:{part.line}.")
                edits.setdefault(part.path, {})[span] = part.new
            elif isinstance(part, Rename):
                source, target = self._checkout.writable_entry(part.path), self._checkout.writable_entry(part.to)
                planned = any(part.to == other.to or part.path == other.path for other in self.renames)
                if planned or (os.path.lexists(target) and not disk.differ_only_in_case(source, target)):
                    raise Problem(f"{part.to} already exists.")
            elif not os.path.islink(self._checkout.writable_entry(part.path)):
                raise Problem(f"{part.path} is no symlink in this checkout.")
        for path, spans in edits.items():
            self._edits.setdefault(path, {}).update(spans)
        self.renames += [part for part in repair if isinstance(part, Rename)]
        self.relinks += [part for part in repair if isinstance(part, Relink)]

    def add_those_of(self, findings: Iterable[Finding]) -> list[tuple[Finding, str]]:
        """Returns the findings left unrepaired, each with the reason if its repair was refused."""
        left = []
        for finding in findings:
            try:
                self.add(finding.repair)
                if not finding.repair:
                    left.append((finding, ""))
            except Problem as problem:
                left.append((finding, str(problem)))
        return left

    def _span_of(self, edit: Replace) -> tuple[int, int]:
        if edit.path not in self._files:
            data = read_bytes(self._checkout.writable(edit.path), edit.path, MIB)
            if data is None:
                raise Problem(f"{edit.path} is not in this checkout.")
            self._files[edit.path] = Lines(data)
        if span := self._files[edit.path].span_of(edit):
            return span
        raise Problem(f"{edit.path}:{edit.line} has changed meanwhile.")

    def texts(self) -> list[tuple[str, Lines, bytes]]:
        """Each file that changes, as it is and as it will be."""
        return [(path, self._files[path], self._files[path].replaced(e)) for path, e in sorted(self._edits.items())]

    def words(self, path: str) -> list[tuple[str, str]]:
        """Only the texts that change in that file, each with its new one."""
        return [(self._files[path].text[start:end], new) for (start, end), new in sorted(self._edits[path].items())]

    def apply(self) -> None:
        """Renames come last, so after a crash the finding is still there and a rerun finishes it."""
        for path, _, after in self.texts():
            disk.write(self._checkout.writable(path), after)
        for path, to in self.relinks:
            disk.relink(self._checkout.writable_entry(path), to)
        for path, to in self.renames:
            disk.move(self._checkout.writable_entry(path), self._checkout.writable_entry(to))


def _overlap(one: tuple[int, int], other: tuple[int, int]) -> bool:
    """An insertion overlaps whatever starts at the same place."""
    (start, end), (other_start, other_end) = one, other
    return start == other_start or (start < other_end and other_start < end)


def glob_swapped(file: MemoryFile, key: str, old: str, new: str) -> tuple[Replace, ...]:
    """The edits that replace one glob with another. Empty if the new glob would need different quoting."""
    if not set(re.findall(r"[^\w./@+-]", new)) <= set(old) or new[0] == "@":
        return ()
    pattern = re.compile(rf"""(?<![^\s,"'[:]){re.escape(old)}(?![^\s,"'\]])""")
    lines = file.page.head.split("\n")
    found = ((row, match) for row in meant_fields(file.page.head).rows(key) for match in pattern.finditer(lines[row]))
    return tuple(Replace(file.path, row + 1, match.start() + 1, old, new) for row, match in found)


def with_list(head: str, key: str, new_key: str, globs: list[str], *, keep: bool = False) -> str:
    """The key's lines as a list of quoted globs, or with `keep`, that list below them."""
    lines = head.split("\n")
    rows = meant_fields(head).rows(key)
    old = lines[rows.start : rows.stop]
    items = [f"  - {json.dumps(glob, ensure_ascii=False)}" for glob in globs]
    if keep:
        new = [*old, f"{new_key}:", *items]
    else:
        comments = [line for line in old if line.lstrip().startswith("#")]
        remarks = [f"  {found[0]}" for line in old if (found := re.search(r"(?<=\S\s)\s*# .*", line))]
        new = [f"{new_key}:", *comments, *remarks, *items]
    return "\n".join([*lines[: rows.start], *new, *lines[rows.stop :]])


def head_rewritten(file: MemoryFile, head: str) -> Repair:
    """Only the lines that differ are replaced."""
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (file.page.head, head))
    changes = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return tuple(
        Replace(file.path, start + 1, 1, "".join(old[start:end]), "".join(new[first:last]))
        for kind, start, end, first, last in changes
        if kind != "equal" and not file.page.is_generated
    )
