"""The terms of the proof: a reference and what history shows of it, the scan that holds them, and a kind."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar, get_args

from living_memory.edits import Replace
from living_memory.finding import Why
from living_memory.git.ancestry import Lifetime
from living_memory.git.checkout import unicode_forms
from living_memory.git.commits import Commit
from living_memory.git.dating import Chain
from living_memory.git.diff import Move
from living_memory.git.history import History
from living_memory.git.presence import Presence
from living_memory.git.run import GitError
from living_memory.git.tree import Tree
from living_memory.memory.files import Cue, MemoryFile, Mention
from living_memory.memory.passages import Found
from living_memory.text import StrEnum

if TYPE_CHECKING:
    from living_memory.memory.passages import Passage

_T = TypeVar("_T")
Age = Literal["older", "reworded", "newer"]
"""Whether memory had the reference while it resolved: in much the same words, in other words, or not at all."""


class Reason(StrEnum):
    PATH_MOVED = "path_moved"
    PATH_REMOVED = "path_removed"
    MEMORY_MOVED = "memory_moved"
    SCRIPT_REMOVED = "script_removed"
    PACKAGE_REMOVED = "package_removed"
    HEADING_REMOVED = "heading_removed"
    NAME_REMOVED = "name_removed"
    VERSION_CHANGED = "version_changed"
    TOOL_REPLACED = "tool_replaced"


class Cause(NamedTuple):
    """What a commit did to a reference. Paths are relative to the project."""

    reason: Reason
    reference: str
    verb: str
    rest: str
    """With `verb`, for `Commit.did`."""
    replacement: str | None = None
    is_split: bool = False
    """Only part of it became the replacement."""


class Reference(NamedTuple):
    file: MemoryFile
    mention: Mention
    bases: list[str]
    """The folders that the mention may be relative to, nearest first."""


class Removal(NamedTuple):
    """How history shows a reference to be gone. Paths are from the repository's top."""

    path: str
    """What was removed, or the file that held it."""
    number: int
    """The number of the commit that removed it."""
    lifetime: Lifetime
    """The commits at which the reference can have resolved."""
    base: str | None = ""
    """The folder that the reference is relative to. None for a partial path."""
    part: str = ""
    """What the reference names inside that file, such as a script."""
    moved_from: str = ""
    """The memory file's earlier path, if `path` still exists and moving the memory file broke the link."""

    @property
    def is_partial(self) -> bool:
        """Whether the reference is a partial path, which gives only the end of `path`."""
        return self.base is None


class Rewrite(NamedTuple):
    """New text for a mention."""

    mention: Mention
    text: str
    bases: list[str] | None
    """The folders that a reader will resolve the text against. None for a link's label, which is not resolved."""


class DeadReference:
    """A reference to something that is gone. The proof fills in the rest, step by step."""

    commit: Commit
    cause: Cause
    """With `commit` and `quote`, set by the last step, on the references that the proof returns."""

    def __init__(self, reference: Reference, removal: Removal) -> None:
        self.file, self.mention, self.bases = reference
        self.removal = removal
        self.age: Age = "newer"
        self.move = Move("")
        self.guard = ""
        """The name of the guard that silenced it."""
        self.excuse = ""
        """That guard's sentence."""
        self.repair: tuple[Replace, ...] = ()
        self.why_left = ""
        """Why `fix` does not update it, although its target moved."""
        self.quote = ""

    def silence(self, guard: str, excuse: str) -> None:
        self.guard = guard
        self.excuse = excuse

    @property
    def has_moved(self) -> bool:
        """Whether the thing moved as a whole, to one place."""
        return bool(self.move.to) and not self.move.split


class Scan:
    """One run of the proof over some memory files: what the kinds and guards read, and what they have worked out."""

    def __init__(
        self, tree: Tree, files: Sequence[MemoryFile], history: Callable[[], History], chain: Chain | None = None
    ) -> None:
        """Dated texts need the `chain`. They get a scan of their own, so that they change no tracked file's verdict."""
        self.tree = tree
        self.chain = chain
        self._history = history
        self.files = [self._spelt_as_in_git(file) for file in files]
        self.by_path = {file.path: file for file in self.files}
        self.presence = Presence(tree)
        self.cache_suffix = "-dated" if chain else ""
        """A word cache keeps only the words of its last search, so each sort of scan has caches of its own."""
        self.all_dead: list[DeadReference] = []
        """What the current step works on. For a guard, the references of its kind that are not yet silenced."""
        self.is_asked: Callable[[MemoryFile, Mention], bool] = lambda file, mention: True
        """Which mentions are to be judged."""
        self.unjudged: dict[str, Why] = {}
        self._kept: dict[tuple[object, ...], Any] = {}

    @cached_property
    def history(self) -> History:
        return self._history()

    def once(self, work: Callable[..., _T], *arguments: object) -> _T:
        """The result of `work(self, *arguments)`, or its GitError, is kept for the rest of the scan."""
        key = (work, *arguments)
        if key not in self._kept:
            try:
                self._kept[key] = work(self, *arguments)
            except GitError as error:
                self._kept[key] = error
        result: _T | GitError = self._kept[key]
        if isinstance(result, GitError):
            raise result.with_traceback(None)
        return result

    def asked_in(self, file: MemoryFile) -> list[Mention]:
        return [mention for mention in file.page.mentions if self.is_asked(file, mention)]

    def lines_of(self, file: MemoryFile) -> list[str]:
        return self.once(_lines, file.path)

    def line_of(self, dead: DeadReference) -> str:
        return "".join(self.lines_of(dead.file)[dead.mention.line - 1 : dead.mention.line])

    def on_line(self, file: MemoryFile, line: int) -> list[Mention]:
        return self.once(_by_line)[file.path].get(line, [])

    def on_line_of(self, dead: DeadReference, reach: int = 0) -> list[Mention]:
        """The mentions on the reference's line, and on `reach` lines above and below it."""
        lines = range(dead.mention.line - reach, dead.mention.line + reach + 1)
        return [mention for line in lines for mention in self.on_line(dead.file, line)]

    def _spelt_as_in_git(self, file: MemoryFile) -> MemoryFile:
        """An `é` is one character, or an `e` and an accent. Memory may spell a path one way, and git the other."""
        if all((mention.name + mention.within).isascii() for mention in file.page.mentions):
            return file
        mentions = tuple(
            mention._replace(name=self._known_form(mention.name), within=self._known_form(mention.within))
            for mention in file.page.mentions
        )
        return file._replace(page=file.page._replace(mentions=mentions))

    def _known_form(self, path: str) -> str:
        names = []
        for name in path.split("/"):
            forms = unicode_forms(name)
            known = [form for form in forms if len(forms) > 1 and self.history.ever_had(form)]
            names.append(known[0] if known else name)
        return "/".join(names)


def _lines(scan: Scan, path: str) -> list[str]:
    if dated := scan.by_path[path].dated:
        return dated.text.split("\n")
    return scan.tree.lenient_text(path).split("\n")


def _by_line(scan: Scan) -> dict[str, dict[int, list[Mention]]]:
    lines: dict[str, dict[int, list[Mention]]] = {}
    for file in scan.files:
        for mention in file.page.mentions:
            lines.setdefault(file.path, {}).setdefault(mention.line, []).append(mention)
    return lines


def _went_nowhere(scan: Scan, all_dead: list[DeadReference]) -> list[Move]:
    return [Move("")] * len(all_dead)


def _with_the_new_name(scan: Scan, dead: DeadReference) -> list[Rewrite]:
    return [Rewrite(dead.mention, dead.move.to, dead.bases)]


class Kind(NamedTuple):
    """One sort of thing that memory can name. Its functions may raise GitError in a partial clone.

    Every kind gives the fields up to `cause`. A kind whose things can be renamed also gives `follow`, and the next
    three where their defaults do not fit. The rest is seldom needed.
    """

    name: str
    find: Callable[["Passage"], Iterable[Found]]
    """Its mentions in a passage."""
    is_missing: Callable[[Scan, Reference], bool]
    """Whether a reference plainly does not resolve today, which is all that a shallow clone can tell."""
    removal: Callable[[Scan, Reference], Removal | None]
    """How history shows a reference to be gone. None if it still resolves, or never did."""
    cause: Callable[[Scan, DeadReference], Cause]
    """What the commit did, in the finding's words."""
    follow: Callable[[Scan, list[DeadReference]], Sequence[Move | None]] = _went_nowhere
    """Where each target went. None where this clone cannot tell."""
    rewrite: Callable[[Scan, DeadReference], list[Rewrite]] = _with_the_new_name
    """New text for a reference whose target moved. It raises UnsafeRepairError to leave that for a person."""
    target: Callable[[Scan, Reference], str] = lambda scan, reference: reference.mention.name
    """What a reference resolves to today, spelt like `Move.to` but with no trailing slash. '' if nothing."""
    old_texts: Callable[[DeadReference], list[str]] = lambda dead: [dead.mention.written]
    """What a repair must leave nowhere in the file."""
    reads: Callable[[str], bool] = lambda path: False
    """Whether editing that file can affect such references. Adding or removing any file always can."""
    spelling: Callable[[Mention], list[str]] = lambda mention: [mention.written]
    """The words to look for, in this order on one line, in earlier memory."""
    longer_name: str = r"[A-Za-z0-9_-]|[.:][A-Za-z0-9_]*[a-z]"
    """A pattern for text that, right after the spelling, shows it to be the start of a longer name."""
    names_it_exactly: Callable[[DeadReference], bool] = lambda dead: True
    """Whether the mention can mean nothing but the thing that went."""
    silenced_by: tuple[Cue, ...] = get_args(Cue)
    """The cues that can silence a mention."""
    limit: int = 5_000
    """The most mentions that one file may have."""
