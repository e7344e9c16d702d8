"""What memory files name, and the proof that it is gone."""

from datetime import date
from typing import Literal, NamedTuple

from living_memory.model.memory.repair import Repair
from living_memory.model.unjudged import Why

Form = Literal["link", "import", "code", "word", "drawn", "script"]
"""`word` stands in prose, and `drawn` in a directory tree."""
POINTERS = ("link", "import")
Excuse = Literal["", "wording", "made", "marked"]
"""`made` is wording which says that the path is yet to be written."""


class Mention(NamedTuple):
    form: Form
    name: str
    """The path or script, with plain slashes and without anchors."""
    written: str
    """The characters that stand for `name` at `line` and `column`, both from 1."""
    line: int
    column: int
    line_id: str
    """A checksum of the line's words."""
    excuse: Excuse = ""
    within: str = ""
    """The folder or package that a `cd`, a `--filter` or a drawing puts it in."""
    tool: str = ""
    """What runs the script, such as `npm run`."""
    is_mould: bool = False
    """Only the folder of a path with a placeholder, such as `notes/<day>.md`, which may be empty for now."""


class Commit(NamedTuple):
    id: str | None
    """None for the staged change."""
    day: date | None
    subject: str

    @property
    def title(self) -> str:
        if not self.id:
            return "This commit"
        return f'Commit {self.id[:10]} ({self.day}, "{self.subject[:72]}{"..." * (len(self.subject) > 72)}")'

    def did(self, verb: str, rest: str) -> str:
        """A sentence. `verb` ends in e."""
        return f"{self.title} {verb}{'d' if self.id else 's'} {rest}."


class Move(NamedTuple):
    to: str
    split: bool = False
    """Only part went there, so a person must choose."""


class Stale(NamedTuple):
    subject: str
    path: str
    mention: Mention
    gone: str
    """The removed path, or the file that held the script."""
    commit: Commit
    move: Move = Move("")
    repair: Repair = ()


class References(NamedTuple):
    stale: tuple[Stale, ...] = ()
    unjudged: tuple[tuple[str, Why], ...] = ()
    advice: str = ""
    """How to get the history that the unjudged ones need."""
