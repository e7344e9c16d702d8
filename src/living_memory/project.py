"""One run's view of a project at one tree. Settings are read at once, and everything else when first needed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from datetime import date, datetime, timedelta, timezone
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from living_memory.archive.entries import Memory
from living_memory.archive.toon import find_store
from living_memory.errors import Problem
from living_memory.git.checkout import Checkout
from living_memory.git.dating import Chain, FileDates
from living_memory.git.run import Gap, Git, GitError
from living_memory.git.tree import Tree, commit_tree
from living_memory.memory.agents import Agent
from living_memory.memory.discovery import agents_in_use, claude_excludes, read_memory_files, read_names
from living_memory.memory.files import KindOfMention, MemoryFile, Name
from living_memory.memory.pages import Pages
from living_memory.memory.places import may_be_memory
from living_memory.memory.rules import Rule, read_rules
from living_memory.memory.scopes import Tracked
from living_memory.settings import read_settings
from living_memory.usage.evidence import Evidence
from living_memory.usage.features import CommitFacts, build_timeline, read_commit_facts
from living_memory.usage.gather import credited, read_evidence
from living_memory.usage.ledger import Ledger, read_ledger
from living_memory.usage.timeline import Timeline, Windows

if TYPE_CHECKING:
    from living_memory.archive.expiry import Note
    from living_memory.git.history import History
    from living_memory.usage.lessons import Lessons

_T = TypeVar("_T")


class Project:
    """What several features share. What only one needs is read by that one, through `once`."""

    def __init__(
        self,
        checkout: Checkout,
        config: str | None,
        now: datetime,
        kinds: Callable[[], Sequence[KindOfMention]],
        open_tree: Callable[[Git], Tree],
    ) -> None:
        self.checkout = checkout
        self.config = config
        """The settings file that the command line named."""
        self.now = now
        self.latest = max(now, datetime.now(timezone.utc)) + timedelta(days=1)
        """A later date cannot be right, whatever `--now` says."""
        self.kinds = kinds
        self.with_personal = False
        """Whether the developer's own memory is judged too."""
        self.failure = ""
        """The first problem that kept a part from being read."""
        self.records_read: dict[bool, Evidence] = {}
        """What `records` has read so far, by its argument."""
        self._open_tree = open_tree
        self._kept: dict[object, Any] = {}
        self.store = find_store(checkout)
        self.settings = read_settings(checkout, config, self.store.settings if self.store else None)

    def once(self, read: Callable[["Project"], _T]) -> _T:
        """The result of `read(self)`, or its Problem, is kept for the rest of the run."""
        if read not in self._kept:
            try:
                self._kept[read] = read(self)
            except Problem as problem:
                self._kept[read] = problem
        result: _T | Problem = self._kept[read]
        if isinstance(result, Problem):
            raise result.with_traceback(None)
        return result

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        """Ends the block at a Problem, and keeps that as `failure`."""
        try:
            yield
        except Problem as problem:
            self.failure = self.failure or str(problem)

    def save_caches(self) -> None:
        for name in ("history", "dates", "tracked", "chain"):
            if name in vars(self):
                getattr(self, name).save()

    def keep_secrets(self) -> None:
        """Saves the caches now, and turns off cache writes for the rest of the run.

        Call it before reading private text.
        """
        self.save_caches()
        self.checkout.keep_secrets()

    def at(self, commit: str) -> "Project":
        """The project as it was at a commit, under today's settings, clock and local evidence."""
        earlier = Project(self.checkout, self.config, self.now, self.kinds, commit_tree)
        earlier.git = self.git.at(commit)
        earlier.with_personal = self.with_personal
        return earlier

    @contextmanager
    def without_history(self, base: str) -> Iterator["Project"]:
        """The project with only that commit for its history, and all that differs from it as the staged change."""
        other = Project(self.checkout, self.config, self.now, self.kinds, self._open_tree)
        other.files = self.files
        with self.git.without_history(base) as other.git:
            yield other

    def replacing(self, **parts: object) -> "Project":
        """A copy with other values for some parts. It keeps what `once` has read, so that must not depend on them."""
        other = copy(self)
        vars(other).update(parts, _kept=dict(self._kept))
        for derived in ("windows", "by_path"):
            vars(other).pop(derived, None)
        return other

    def as_read_by_checks(self) -> "Project":
        """A copy in which the parts that no check has read are empty, so that a report does not read them."""
        from living_memory.usage.lessons import Lessons

        empty = {
            "timeline": Timeline(gap=self.git.gap),
            "evidence": Evidence(),
            "lessons": Lessons(),
            "store_contents": Memory(),
            "files": [],
            "notes": [],
        }
        unread = {name: value for name, value in empty.items() if name not in vars(self)}
        rules = [] if "files" in unread else self.rules
        return self.replacing(**unread, rules=rules)

    @property
    def today(self) -> date:
        return self.now.date()

    @property
    def gap(self) -> Gap | None:
        """What history is missing, as far as is known without reading the timeline."""
        return self.timeline.gap if "timeline" in vars(self) else self.git.gap

    @cached_property
    def uses_aioson(self) -> bool:
        return self.checkout.exists(".aioson") and not self.settings.aioson_is_off

    @cached_property
    def git(self) -> Git:
        return Git(self.checkout)

    @cached_property
    def tree(self) -> Tree:
        return self.once(Project._read_tree)

    def _read_tree(self) -> Tree:
        return self._open_tree(self.git)

    @cached_property
    def chain(self) -> Chain:
        return Chain(self.git, self.latest)

    @cached_property
    def history(self) -> "History":
        """Raises GitError in a clone without trees."""
        from living_memory.git.history import History

        def has_versions_kept(path: str) -> bool:
            return may_be_memory(path) or any(kind.reads(path) for kind in self.kinds())

        return History(self.tree, has_versions_kept)

    @cached_property
    def dates(self) -> FileDates:
        return FileDates(self.tree, self.now, self.latest)

    @cached_property
    def tracked(self) -> Tracked:
        return Tracked(self.tree)

    @cached_property
    def pages(self) -> Pages:
        return Pages(self.tree, self.kinds)

    def _read_names(self) -> tuple[list[Name], list[str]]:
        return read_names(self.tree, self.settings)

    @property
    def names(self) -> list[Name]:
        return self.once(Project._read_names)[0]

    @property
    def non_memory_paths(self) -> list[str]:
        """The files in agents' folders that no agent takes for memory."""
        return self.once(Project._read_names)[1]

    @cached_property
    def files(self) -> list[MemoryFile]:
        return self.once(Project._read_files)

    def _read_files(self) -> list[MemoryFile]:
        return read_memory_files(self.tree, self.names, self.pages)

    @cached_property
    def by_path(self) -> dict[str, MemoryFile]:
        """Each memory file, by its real path and by every other name that it has."""
        return {path: file for file in self.files for path in (file.path, *(name.path for name in file.names))}

    @cached_property
    def rules(self) -> list[Rule]:
        return read_rules(self.names, self.files)

    @cached_property
    def in_use(self) -> frozenset[Agent]:
        return agents_in_use(self.tree, self.names)

    @cached_property
    def claude_excludes(self) -> Callable[[str], bool]:
        return claude_excludes(self.tree)

    @cached_property
    def notes(self) -> list["Note"]:
        if not any(file.page.marks for file in self.files):
            return []
        from living_memory.archive.expiry import read_notes

        return list(read_notes(self.files, self.dates, lambda: self.timeline, self.today))

    @cached_property
    def lessons(self) -> "Lessons":
        from living_memory.usage.lessons import read_lessons

        return read_lessons(self.tree, self.settings)

    @cached_property
    def store_contents(self) -> Memory:
        return self.store.read(self.tree) if self.store else Memory()

    @cached_property
    def ledger(self) -> Ledger:
        return read_ledger(self.tree, self.latest)

    def records(self, by_day: bool = False) -> Evidence:
        """The evidence under the names that it was recorded with, for which no memory file is read."""
        if by_day not in self.records_read:
            self.records_read[by_day] = read_evidence(self.checkout, self.ledger, self.latest, by_day=by_day)
        return self.records_read[by_day]

    @cached_property
    def evidence(self) -> Evidence:
        """With each load credited to its rule."""
        return credited(self.records(), self.files, self.rules)

    @cached_property
    def commit_facts(self) -> CommitFacts:
        return self._read_commit_facts(whole=False)

    @cached_property
    def timeline(self) -> Timeline:
        return build_timeline(self.tree, self.commit_facts, self.now, self.latest)

    @cached_property
    def windows(self) -> Windows:
        return Windows(self.timeline, self.settings)

    def whole_timeline(self) -> Timeline:
        """With every inferred feature, where the checks get only the newest."""
        return build_timeline(self.tree, self._read_commit_facts(whole=True), self.now, self.latest)

    def _read_commit_facts(self, whole: bool) -> CommitFacts:
        try:
            return read_commit_facts(self.tree, self.settings.close_pattern, whole=whole)
        except GitError as error:
            self.git.gap, self.git.head = Gap("unreadable", str(error)), None
            return CommitFacts([])
