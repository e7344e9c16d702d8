"""Reads git's raw diff. Every diff and log of changes in the project goes through here."""

import os
from collections import namedtuple
from collections.abc import Iterator

RAW = ("--raw", "--no-abbrev", "-z", "--ignore-submodules=none")
"""The options that make git print what `parse` reads."""


# The gate imports this, and typing would add a fifteenth to its time.
class Change(namedtuple("Change", "about path to", defaults=[""])):
    """One file's change. Its fields are cut out only when asked for, because a history has many thousands."""

    __slots__ = ()
    about: str
    """`:OLD_MODE NEW_MODE OLD_BLOB NEW_BLOB STATUS`. A merge has an old mode, blob and letter for each parent."""
    path: str
    to: str
    """Where a rename took it."""

    @property
    def is_added(self) -> bool:
        """For a merge: no parent had it."""
        return self.about[-1] == "A" and not self.about.rpartition(" ")[2].strip("A")

    @property
    def is_removed(self) -> bool:
        return self.about[-1] == "D"

    @property
    def old_mode(self) -> str:
        return self.about[1:7]

    @property
    def new_mode(self) -> str:
        return self.about[8:14]

    @property
    def is_folder(self) -> bool:
        """Only `-t` lists folders."""
        return "040000" in (self.old_mode, self.new_mode)

    @property
    def old_file(self) -> str:
        """The blob before, if that was a plain file."""
        return self.old if self.old_mode.startswith("100") else ""

    @property
    def new_file(self) -> str:
        return self.new if self.new_mode.startswith("100") else ""

    @property
    def is_unchanged(self) -> bool:
        """Only renamed."""
        return self.about.endswith(" R100")

    @property
    def old(self) -> str:
        """The blob before, or ''."""
        return _blob(self.about.rsplit(" ", 3)[1])

    @property
    def new(self) -> str:
        """The blob after, or ''."""
        return _blob(self.about.rsplit(" ", 2)[1])

    @classmethod
    def of_folder(cls, path: str, *, exists: bool) -> "Change":
        """A folder's addition or removal, as `git diff-tree -t` would list it."""
        return cls(":000000 040000 0 0 A" if exists else ":040000 000000 0 0 D", path)

    def after(self, blob: str) -> "Change":
        """This change, with `blob` as the file's old content. '' means that the file did not exist."""
        old_mode = "100644" if blob else "000000"
        status = "M" if blob else "A"
        if not self.new:
            status = "D"
        return Change(f":{old_mode} {self.new_mode} {blob or 0} {self.new or 0} {status}", self.path)

    def renamed(self, to: str, blob: str) -> "Change":
        """Turns this removal into a rename that git did not detect."""
        return Change(f"{self.about.rsplit(' ', 2)[0]} {blob} R050", self.path, to)


class Move(namedtuple("Move", "to split", defaults=[False])):
    __slots__ = ()
    to: str
    """The new path, or '' if it was deleted."""
    split: bool
    """Whether only part of the content went to `to`, so that a person must decide."""


def _blob(id: str) -> str:
    return id if id.strip("0") else ""


def parse(output: bytes) -> Iterator[tuple[str, list[Change]]]:
    """Each commit's heading, as git printed it, with its changes. A plain diff has the heading ''."""
    fields = iter(os.fsdecode(output).split("\0"))
    heading = ""
    changes: list[Change] = []
    for field in map(str.strip, fields):
        if field.startswith(":"):
            is_rename = field[-1].isdigit()
            changes.append(Change(field, next(fields), next(fields) if is_rename else ""))
        elif field:
            if heading:
                yield heading, changes
            heading, changes = field, []
    if heading or changes:
        yield heading, changes
