"""Follows a name from a file that declared it to the commit that removed or renamed it."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from living_memory.checks.stale_references.code_search import LARGEST, declares, read_at
from living_memory.checks.stale_references.scan import Scan
from living_memory.code.files import is_source, own_language
from living_memory.code.finders import name_finder
from living_memory.code.languages import (
    as_word,
    declaring_lines,
    language_of,
    parts_of,
    without_comments,
)
from living_memory.git.ancestry import loss_after
from living_memory.git.diff import Change, Move
from living_memory.git.disk import decode, encode

_MOST_ADDED = 50
"""The most added files that are searched for a deleted file's successor."""
_IN_MANY_NAMES = {"get", "set", "is", "on", "use", "to", "max", "min", "error", "handle", "default", "create"}
_CLASS_OR_FUNCTION = re.compile(
    r"\b(?:class|struct|interface|trait|enum|record|object|protocol|actor|module|function|type) \0"
    r"|\b(?:def|fn|fun|func) [^=]*\0|\0 ?(?:<.*>)?\(|\0(?::.*)? = (?:async )?(?:function\b|\(.*(?:=>|[({]$))"
)
"""Matches a declaration that has a zero byte in place of its name."""
_METHODS = re.compile(r"func \(\w* ?\*?\0|(?:impl|extension)\b.*\0")
"""Go, Rust and Swift give a type methods outside its declaration."""


class Loss(NamedTuple):
    path: str
    """The last file that declared it."""
    parent: int
    number: int
    """The commit that removed the declaration."""
    successor: str = ""
    """The file that declares its new name."""
    move: Move = Move("")


class Edited(NamedTuple):
    """One file's texts. The new text of a deleted file is that of all the files which the commit added."""

    path: str
    before: str
    after: str


class _Outcome(NamedTuple):
    """What one commit made of a declaration."""

    successor: str = ""
    """The file that has it afterwards."""
    name: str = ""
    is_sure: bool = False


class _Diff(NamedTuple):
    """The part of a commit that concerns some names."""

    names: set[str]
    """Those of them that its files had."""
    edited: list[Edited]
    """The files that had one."""
    new_texts: dict[str, bytes]
    """By path, the files that may declare one of them, or its successor, afterwards."""

    def declarer_of(self, name: str) -> str:
        spelt = encode(name.removeprefix("--"))
        having = sorted(path for path, data in self.new_texts.items() if spelt in data)
        return next((path for path in having if declares(path, self.new_texts[path], name)), "")


class NameHistory:
    def __init__(self, scan: Scan, names: set[str]) -> None:
        self._scan, self._history, self._names = scan, scan.history, names
        self._staged: dict[str, _Outcome] = {}

    def loss_of(self, name: str, number: int, path: str) -> Loss | None:
        """Where the name was lost after commit `number`, at which `path` declared it. Follows moves to other files."""
        while edge := loss_after(self._history.ancestry, number, partial(self._is_declared, name, path)):
            parent, number = edge
            successor, new, is_sure = self._outcome(name, parent, number)
            if new != name:
                return Loss(path, parent, number, successor, Move(new, split=bool(new) and not is_sure))
            path = successor
        return None

    def _is_declared(self, name: str, path: str, number: int) -> bool:
        id, answers = self._history.id_of(number), self._history.answers
        if not id:
            return self._is_declared_today(name, path, number)
        key = f"declares {id} {name} {path}"
        if key not in answers:
            answers[key] = declares(path, read_at(self._scan, number, path), name)
        return bool(answers[key])

    def _is_declared_today(self, name: str, path: str, number: int) -> bool:
        tree = self._scan.tree
        tree.watch.lines_with(path, name)
        return path in tree.entries and declares(path, read_at(self._scan, number, path), name)

    def _outcome(self, name: str, parent: int, number: int) -> _Outcome:
        """A commit's files are read once, for all the names that they had, and are then let go."""
        id_of, answers = self._history.id_of, self._history.answers
        known = answers if id_of(number) else self._staged
        start = f"outcome {id_of(parent)} {id_of(number)}"
        if f"{start} {name}" not in known:
            diff = _read_diff(self._scan, parent, number, self._names | {name})
            for each in diff.names | {name}:
                if f"{start} {each}" not in known:  # A run that gave up may have come this far.
                    known[f"{start} {each}"] = _outcome_in(each, diff)
        return _Outcome(*known[f"{start} {name}"])


def _read_diff(scan: Scan, parent: int, number: int, names: set[str]) -> _Diff:
    changes = [change for change in _changes(scan, parent, number) if is_source(change.to or change.path)]
    added = [change.path for change in changes if change.is_added and own_language(change.path)][:_MOST_ADDED]
    ids = [blob for change in changes for blob in (change.old_file, change.new_file) if blob]
    blobs = scan.tree.git.blobs(ids, LARGEST)
    find = name_finder(names)
    diff = _Diff(set(), [], {})
    old_texts = {}
    for change in changes:
        old, new = (next(blobs) if blob else b"" for blob in (change.old_file, change.new_file))
        if found := find(old):
            old_texts[change] = old
            diff.names.update(found)
        if found or change.path in added or find(new):
            diff.new_texts[change.to or change.path] = new
    all_added = "\n".join(decode(diff.new_texts[path]) for path in added)
    for change, old in old_texts.items():
        after = all_added if change.is_removed else decode(diff.new_texts[change.to or change.path])
        diff.edited.append(Edited(change.path, decode(old), after))
    return diff


def _changes(scan: Scan, parent: int, number: int) -> list[Change]:
    before = scan.history.id_of(parent) or ""
    if after := scan.history.id_of(number):
        return scan.tree.git.diff("diff-tree", "-r", "-M", before, after)
    return scan.tree.git.diff("diff-index", "--cached", "-M", before)


def _outcome_in(name: str, diff: _Diff) -> _Outcome:
    if successor := diff.declarer_of(name):
        return _Outcome(successor, name, is_sure=True)
    bare = name.removeprefix("--")
    new, is_sure = _new_name(name, [file for file in diff.edited if bare in file.before])
    if new and (successor := diff.declarer_of(new)):
        return _Outcome(successor, new, is_sure)
    return _Outcome()


def _new_name(name: str, files: list[Edited]) -> tuple[str, bool]:
    """The name that replaced `name` in otherwise equal lines, or ''; and whether it replaced every lost use."""
    candidates = {found for file in files for found in _in_its_place(name, file)}
    if len(candidates) != 1:
        return "", False
    new = candidates.pop()
    if name.startswith("--"):
        new = f"--{new}"
    old_word, new_word = as_word(name), as_word(new)
    gains = [(-_gain(old_word, file), _gain(new_word, file)) for file in files]
    is_used = sum(min(lost, gained) for lost, gained in gains if lost > 0) > 1
    if not is_used and not _parts(name) & _parts(new):  # `MAX_RETRIES = 3` may just have gone as `TAB_WIDTH = 3` came.
        return "", False
    if any(_is_anothers_successor(name, new, file) for file in files):
        return "", False
    return new, all(gained >= lost for lost, gained in gains)


def _in_its_place(name: str, file: Edited) -> Iterator[str]:
    """Yields the names that stand where `name` was declared.

    Many lines look like `def NAME():`, so the next line must match too, or another line that used the name.
    """
    if not (language := language_of(file.path)):
        return
    word = as_word(name)
    old, new = ([line.strip() for line in text.split("\n")] for text in (file.before, file.after))
    added = set(new) - set(old)
    known = set(re.findall(r"\w+(?:-\w+)*", file.before))
    uses = [line for line in old if word.search(line)]
    for row in declaring_lines(language, file.before, name)[:3]:
        pattern = _with_any_name(word.split(old[row]))
        for at, line in enumerate(new):
            match = line in added and pattern.fullmatch(line)
            if not match or match[1] in known:
                continue
            found = match[1]
            is_used = any(word.sub(found, use) in added for use in uses if use != old[row])
            if is_used or _differ_by_renames(word.sub(found, _next_line(old, row)), _next_line(new, at), file):
                yield found


def _with_any_name(pieces: list[str]) -> re.Pattern[str]:
    """Matches the pieces with one name in all their gaps. A group for each gap would take exponential time."""
    first, *rest = map(re.escape, pieces)
    return re.compile(first + r"(?P<name>[\w-]+?)" + "(?P=name)".join(rest))


def _differ_by_renames(old: str, new: str, file: Edited) -> bool:
    """Whether two lines are equal, except for names of several words that the file lost in the same commit."""
    before, after = (re.findall(r"\w+|\S", line) for line in (old, new))
    changed = (one for one, other in zip(before, after, strict=False) if one != other)
    return len(before) == len(after) and all(len(parts_of(word)) > 1 and word not in file.after for word in changed)


def _next_line(lines: list[str], row: int) -> str:
    return next((line for line in lines[row + 1 : row + 6] if re.search(r"\w", line)), "")


def _gain(word: re.Pattern[str], file: Edited) -> int:
    return len(word.findall(file.after)) - len(word.findall(file.before))


def _parts(name: str) -> set[str]:
    return {part.lower() for part in parts_of(name)} - _IN_MANY_NAMES


def _is_anothers_successor(name: str, new: str, file: Edited) -> bool:
    """As when `loadOld` is deleted, and `loadNew` becomes `load`."""
    is_own = _declarations(name, file.path, file.before) == _declarations(new, file.path, file.after)
    return not is_own and _has_lost_a_twin(name, new, file)


def is_plain_rename(name: str, new: str, file: Edited) -> bool:
    """Whether one class or function got the new name, and is otherwise the same.

    A flag, a variable or a field is nothing but its name, so another name may give it another meaning.
    """
    before, after = _declarations(name, file.path, file.before), _declarations(new, file.path, file.after)
    if len(before) != 1 or before != after or name.startswith("--") or name.isupper():
        return False
    if (name[0].isupper(), name[0] == "_") != (new[0].isupper(), new[0] == "_"):  # It became private, or public.
        return False
    return bool(_CLASS_OR_FUNCTION.search(before[0][0])) and not _has_lost_a_twin(name, new, file)


def _has_lost_a_twin(name: str, new: str, file: Edited) -> bool:
    """Whether the file also lost another name whose declaration was just what the new one is."""
    lost = set(re.findall(r"\w+", file.before)) - set(re.findall(r"\w+", file.after)) - {name}
    successor = _declarations(new, file.path, file.after)
    if not successor:
        return False
    lines = {line.strip() for line in file.before.split("\n")}
    likely = (other for other in lost if successor[0][0].replace("\0", other) in lines)
    return any(_declarations(other, file.path, file.before) == successor for other in likely)


def _declarations(name: str, path: str, text: str) -> list[list[str]]:
    """The stripped lines that belong to each declaration, with a zero byte in place of the name."""
    language = language_of(path)
    if not language:
        return []
    lines = as_word(name).sub("\0", without_comments(language, text)).split("\n")
    methods = [line for row, head in enumerate(lines) if _METHODS.match(head) for line in _with_body(lines, row)]
    rows = declaring_lines(language, text, name)
    return [[*_with_body(lines, row), *_decorators(lines, row), *methods] for row in rows]


def _decorators(lines: list[str], row: int) -> list[str]:
    """The lines directly above a declaration, as far as the first of them that is a decorator or an attribute."""
    above = list(takewhile(bool, (line.strip() for line in reversed(lines[max(0, row - 20) : row]))))
    while above and not above[-1].startswith(("@", "#[", "[")):
        above.pop()
    return above


def _with_body(lines: list[str], row: int) -> list[str]:
    """The body is indented further than its declaration, except for brackets."""
    indent = len(lines[row]) - len(lines[row].lstrip())
    found = [lines[row].strip()]
    for line in lines[row + 1 :]:
        if line[:indent].strip() or line[indent : indent + 1].strip(" \t{})"):
            break
        if line.strip():
            found.append(line.strip())
    return found
