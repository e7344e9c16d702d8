"""A file that some agent reads, what its text holds, and what it names."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple, Protocol

from living_memory.memory.agents import Agent, Role

Form = Literal["link", "import", "code", "word", "drawn", "setting"]
"""`word` stands in prose, `drawn` in a directory tree, and `setting` in a command that an agent's settings run."""
POINTERS = ("link", "import", "setting")
Cue = Literal["past", "record", "negated", "example", "planned", "destination", "optional", "generated"]
"""What the words around a mention say of it. Guards decide what follows from that."""


class Mention(NamedTuple):
    kind: str
    """The name of a row in the table of kinds, such as `path`."""
    form: Form
    name: str
    """The path or script, with plain slashes and without anchors."""
    written: str
    """The characters that stand for `name` at `line` and `column`, both from 1."""
    line: int
    column: int
    line_id: str
    """A checksum of the line's words."""
    within: str = ""
    """The folder or package that a `cd`, a `--filter` or a drawing puts it in. For a version, its number."""
    tool: str = ""
    """What runs the script, such as `npm run`. For a path in a command, its first word. For a version, whose it is."""
    has_placeholder: bool = False
    """`name` is only the folder of a path such as `notes/<day>.md`."""
    is_marked: bool = False
    """A `living-memory: ignore` comment covers it."""
    cues: str = ""
    """The mention's `Cue` values, separated by spaces."""
    mark_goes_above: bool = False
    """An ignore comment at the end of its line would change what the line means."""

    @property
    def is_pointer(self) -> bool:
        """A link, an import or a setting, which a program follows whatever the words around it say."""
        return self.form in POINTERS

    @property
    def last_name(self) -> str:
        return self.name.rstrip("/").rpartition("/")[2]

    def has_cue(self, cue: Cue) -> bool:
        return cue in self.cues.split()


class KindOfMention(Protocol):
    """What reading memory takes from a kind of reference. The kinds themselves belong to `stale_references`."""

    @property
    def name(self) -> str: ...
    @property
    def find(self) -> Callable[[Any], Iterable[Any]]:
        """From a `Passage` to what is `Found` in it."""

    @property
    def limit(self) -> int: ...
    @property
    def reads(self) -> Callable[[str], bool]: ...


class Name(NamedTuple):
    """One of the paths under which agents find a file."""

    path: str
    role: Role
    readers: frozenset[Agent]
    base: str = ""
    """The folder that it governs: '' or 'sub/'."""


class Body(NamedTuple):
    """What copies are compared by."""

    id: str = ""
    """A checksum of its words."""
    words: int = 0
    lines: int = 0


class Mark(NamedTuple):
    key: str
    """Made of the passage's first words."""
    title: str
    written: str
    """The whole comment."""
    ttl: str
    line: int
    first: int
    end: int
    """With `first`, the lines that it covers, counted from 0. They are equal if it covers no text."""


class Listing(NamedTuple):
    """Names that stand side by side, and may be those of a folder's members."""

    line: int
    end: int
    within: str
    """The folder that a drawing puts them in."""
    names: Sequence[str]
    is_hedged: bool
    """Its wording says that it is a selection."""
    is_drawn: bool = False


class Page(NamedTuple):
    """What is parsed out of a memory file's text. It depends on the file's bytes alone."""

    size: int = 0
    head: str = ""
    """The text up to the end of what looks like front matter."""
    mentions: tuple[Mention, ...] = ()
    problem: str = ""
    """Why the body was not read. It follows the file's path in a message."""
    is_text: bool = True
    marks: tuple[Mark, ...] = ()
    claude_globs: tuple[str, ...] = ()
    """Its `paths`, as Claude Code reads them."""
    claude_keys: tuple[str, ...] = ()
    """The keys with a value that Claude Code finds in its front matter."""
    lone_path: str = ""
    """Its whole text, if that is one path, as when a symlink is committed as text."""
    is_generated: bool = False
    second_head: str = ""
    """Further front matter that follows at once, with the blank lines above it."""
    body: Body = Body()
    hooks: tuple[Mention, ...] = ()
    """The scripts of the hooks in its front matter. They join `mentions` if an agent runs them."""
    lists: tuple[Listing, ...] = ()


class Dated(NamedTuple):
    """A text that has a date in place of a history, such as a store's entry."""

    written: datetime
    text: str
    place: str
    """The file that holds it: relative to the project, or absolute."""
    row: int = 0
    """For an entry, its line in that file."""
    older: tuple[tuple[int, datetime], ...] = ()
    """The lines that are known to be older than `written`, each with its date."""


class MemoryFile(NamedTuple):
    subject: str
    path: str
    """The real path, with symlinks resolved."""
    names: tuple[Name, ...]
    page: Page
    imported_by: tuple[str, ...] = ()
    dated: Dated | None = None
    """If set, `path` need not be a real file. It only identifies this text and gives its folder."""

    @property
    def place(self) -> str:
        """The file to open."""
        return self.dated.place if self.dated else self.path

    @property
    def is_a_procedure(self) -> bool:
        """A skill, a command or a subagent. These are often written to serve in any project."""
        return all(name.role in (Role.SKILL, Role.HELPER, Role.COMMAND, Role.SUBAGENT) for name in self.names)

    @property
    def is_settings(self) -> bool:
        """It may hold secrets, so no line of it is ever shown."""
        return any(name.role is Role.SETTINGS for name in self.names)
