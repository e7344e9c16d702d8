"""The index of history: which commits there are, and the tables of what has been read from them so far.

Only this module numbers commits and notices a rewritten history. It counts from 1, each after its parents and the
first parent first. So the numbers up to a commit of the first-parent line hold on every branch that grows from it.
"""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from functools import cached_property
from typing import NamedTuple

from living_memory.errors import Problem
from living_memory.git.ancestry import Ancestry
from living_memory.git.cache import WORTH_SAVING, Cache

_HEADER = "--format=%H %ct %P%n%at %an <%ae>%n"
WITH_MESSAGES = ("-z", f"{_HEADER}%B")
"""The options that make git print what `Log` reads."""
WITH_SUBJECTS = ("-z", f"{_HEADER}%s")
Row = tuple[str, str, int, str]
"""What was read from a commit: a table, a key in it, the commit's number, and a text without NUL."""
_LONGEST_TITLE = 72


class Message(NamedTuple):
    time: int
    """When it was written."""
    author: str
    text: str


class Log:
    """Some commits, kept as git printed them: an object for each of 100,000 would cost more than git does."""

    def __init__(self, output: bytes = b"") -> None:
        self._lowered = output.lower()
        self._width = width = output.find(b" ")
        self._records = {record[:width]: record for record in output.decode("utf-8", "replace").split("\0")[:-1]}
        self._mentioning: dict[tuple[bytes, ...], set[str]] = {}

    def __contains__(self, id: str) -> bool:
        return id in self._records

    def __getitem__(self, id: str) -> Message:
        _, stamp, text = self._records[id].split("\n", 2)
        time, _, author = stamp.partition(" ")
        return Message(int(time or 0), author, text)

    def parents_first(self, tips: list[str]) -> list[str]:
        """The ancestors of `tips` in this log, the first parent first. Each is `ID COMMIT_TIME PARENT...`."""
        headers = [record[: record.index("\n")] for record in self._records.values()]
        if len(tips) == 1 and max(map(len, headers), default=0) < 3 * self._width:  # No header has two parents.
            return headers[::-1]
        unseen = dict(zip(self._records, headers, strict=True))
        ordered, waiting = [], tips[::-1]
        opened: dict[str, str] = {}
        while waiting:
            if header := unseen.pop(waiting[-1], ""):
                opened[waiting[-1]] = header
                waiting += filter(unseen.__contains__, reversed(header.split(" ")[2:]))
            elif header := opened.pop(waiting.pop(), ""):
                ordered.append(header)
        return ordered

    def grows_from(self, id: str) -> str:
        """The first commit outside this log on the first-parent line of `id`, or '' if that line ends inside."""
        while record := self._records.get(id):
            id = record[: record.index("\n")].split(" ")[2]
        return id

    def mentioning(self, words: tuple[bytes, ...]) -> set[str]:
        """The commits whose text has one of these lower-case words."""
        if words not in self._mentioning:
            self._mentioning[words] = {id for word in words for id in self._having(word)}
        return self._mentioning[words]

    def _having(self, word: bytes) -> Iterator[str]:
        text, end = self._lowered, 0
        while (hit := text.find(word, end)) >= 0:
            start, end = text.rfind(b"\0", 0, hit) + 1, text.index(b"\0", hit)
            yield text[start : start + self._width].decode()


class Commit(NamedTuple):
    id: str | None
    """None for the staged change."""
    day: date | None
    subject: str
    """For the staged change, what to call it."""

    @property
    def title(self) -> str:
        if not self.id:
            return self.subject
        subject = self.subject
        if not subject:
            return f"Commit {self.id[:10]} ({self.day})"
        if len(subject) > _LONGEST_TITLE:
            subject = f"{subject[:_LONGEST_TITLE]}..."
        return f'Commit {self.id[:10]} ({self.day}, "{subject}")'

    def did(self, verb: str, rest: str) -> str:
        """A sentence such as "This commit removes a.py." `verb` must end in e, so that adding d or s inflects it."""
        return f"{self.title} {verb}{'d' if self.id else 's'} {rest}."


class Commits:
    """The ancestors of `head`, with their parents and times. It needs no trees."""

    def __init__(self, head: str, cache: Cache, run: Callable[..., bytes]) -> None:
        """`run` gives the output of a git command."""
        self._head, self._run = head, run
        self._listed = Log()
        """The commits that this run had to list. Printing their messages too costs git next to nothing."""
        self.ancestry = Ancestry(len(head), *cache.get("ancestry", ()))
        self.times: list[int] = cache.get("times", [0])
        """By number, when each was committed."""
        if _is_time_to_save(self._catch_up(), is_first="times" not in cache):
            cache["ancestry"], cache["times"] = self.ancestry.packed(), self.times
            cache.save()

    def __len__(self) -> int:
        return len(self.ancestry)

    def __contains__(self, id: str) -> bool:
        return bool(self.ancestry.number_of(id))

    def id_of(self, number: int) -> str:
        return self.ancestry.id_of(number) or ""

    @cached_property
    def line(self) -> list[int]:
        """The first-parent commits, oldest first."""
        return self.ancestry.first_parent_line()

    def merged_by(self, number: int) -> int:
        """The commit of the first-parent line that is this one, or that brought it in."""
        return self.line[bisect_left(self.line, number)]

    def messages(self, ids: Collection[str]) -> Log:
        """A log that has at least these commits."""
        if all(map(self._listed.__contains__, ids)):
            return self._listed
        return self._read(ids, WITH_MESSAGES)

    def subjects(self, ids: Collection[str]) -> Log:
        return self._read(ids, WITH_SUBJECTS)

    def brought_by(self, tips: list[str]) -> Iterator[tuple[str, list[str]]]:
        """The commits that merging `tips` would add, parents first, each with its parents."""
        return map(_with_parents, self._list(*tips, f"^{self._head}").parents_first(tips))

    def _catch_up(self) -> int:
        """Forgets the cached commits that no longer hold, adds the new ones, and returns how many those are."""
        kept, self._listed = self._compare_with_the_cache()
        self.ancestry.forget_after(kept)
        new = self._listed.parents_first([self._head])
        self.ancestry.extend(map(_with_parents, new))
        self.times[kept + 1 :] = [int(header.split(" ", 2)[1] or 0) for header in new]
        return len(new)

    def _compare_with_the_cache(self) -> tuple[int, Log]:
        """How many of the cached commits keep their numbers, and the commits that follow them."""
        tip = self.ancestry.id_of(len(self))
        if tip == self._head:
            return len(self), Log()
        if tip:
            with suppress(Problem):  # The cached tip may be gone after a rewrite.
                new = self._list(self._head, f"^{tip}", is_recent=True)
                fork = new.grows_from(self._head)
                if fork == tip:
                    return len(self), new
                if fork and (number := self.ancestry.number_of(fork)) in self.ancestry.first_parent_line():
                    return number, self._list(self._head, f"^{fork}")
        return 0, self._list(self._head)

    def _list(self, *revisions: str, is_recent: bool = False) -> Log:
        return Log(self._run("log", *WITH_MESSAGES, *revisions, "--", is_recent=is_recent))

    def _read(self, ids: Collection[str], options: tuple[str, ...]) -> Log:
        return Log(self._run("log", *options, "--no-walk=unsorted", "--stdin", stdin="\n".join(ids).encode()))


class HistoryTables:
    """What is read from every commit, such as what it changed. The tables are filled in slices, and saved on the way.

    The rows of one key stay packed in one string, which loads at once.
    """

    def __init__(self, commits: Commits, cache: Cache) -> None:
        self._commits, self._cache = commits, cache
        self._tables: dict[str, dict[str, str]] = self._cache.get("tables", {})
        saved = self._cache.get("count", 0)
        self.count: int = min(saved, self._newest_shared(self._cache.get("milestones", ())))
        """The commits up to this number have been read."""
        self._saved = self.count
        if self.count < saved:
            self._tables = {name: _up_to(table, self.count) for name, table in self._tables.items()}

    def catch_up(self, read: Callable[[range], Iterable[Row]], at_once: int) -> None:
        """Reads the commits that it lacks. `read` takes their numbers, and yields rows in the order of those."""
        total = len(self._commits)
        while self.count < total:
            numbers = range(self.count + 1, min(self.count + at_once, total) + 1)
            self.add(read(numbers))
            self.count = numbers[-1]
            # Saving each time that the count has doubled costs at most as much as saving everything twice.
            if self.count == total or self.count >= 2 * self._saved:
                self.save()
            if self.count < total:
                self._cache.budget.after_a_piece(self.save)

    def add(self, rows: Iterable[Row]) -> None:
        added: dict[tuple[str, str], list[str]] = {}
        for name, key, number, text in rows:
            added.setdefault((name, key), []).append(f"\0{number} {text}")
        for (name, key), packed in added.items():
            table = self._tables.setdefault(name, {})
            table[key] = table.get(key, "") + "".join(packed)

    def save(self) -> bool:
        """False if the next run will have to read some of the same commits."""
        if not _is_time_to_save(self.count - self._saved, is_first=not self._saved):
            return self._saved == self.count
        self._cache["tables"] = self._tables
        self._cache["count"] = self.count
        self._cache["milestones"] = list(self._milestones())
        if not self._cache.save():
            return False
        self._saved = self.count
        return True

    def table(self, name: str) -> Mapping[str, object]:
        return self._tables.get(name, {})

    def rows(self, name: str, key: str = "") -> list[tuple[int, str]]:
        """Oldest first, each commit's number with its text."""
        packed = self._tables.get(name, {}).get(key, "")
        rows = (row.partition(" ") for row in packed.split("\0")[1:])
        return [(int(number), text) for number, _, text in rows]

    def _milestones(self) -> Iterator[tuple[int, str]]:
        """First-parent commits at doubling distances, so that a rewrite costs at most twice the commits it replaced."""
        line = self._commits.line
        newest, back = bisect_left(line, self.count), 0
        while back <= newest:
            yield line[newest - back], self._commits.id_of(line[newest - back])
            back = max(1, 2 * back)

    def _newest_shared(self, milestones: Iterable[tuple[int, str]]) -> int:
        commits = self._commits
        for number, id in milestones:
            if commits.id_of(number) == id and commits.merged_by(number) == number:
                return number
        return 0


def _with_parents(header: str) -> tuple[str, list[str]]:
    id, _, parents = header.split(" ", 2)
    return id, parents.split()


def _is_time_to_save(new: int, *, is_first: bool) -> bool:
    return new >= WORTH_SAVING or (is_first and new > 0)


def _up_to(table: dict[str, str], last: int) -> dict[str, str]:
    """The table without the rows of commits numbered above `last`."""
    kept = {}
    for key, packed in table.items():
        end = len(packed)
        while end:
            start = packed.rindex("\0", 0, end)
            if int(packed[start + 1 : packed.index(" ", start)]) <= last:
                kept[key] = packed[:end]
                break
            end = start
    return kept
