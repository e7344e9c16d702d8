"""Learnings that a team commits as files: logs of entries, or one page each. Agents type these."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from typing import Literal, NamedTuple

from living_memory.dates import parse_day
from living_memory.errors import Problem
from living_memory.front_matter import Fields, head_of, meant_fields
from living_memory.git.cache import Cache
from living_memory.git.commits import Commit
from living_memory.git.disk import MIB, decode
from living_memory.git.run import Git
from living_memory.git.tree import Tree
from living_memory.memory.discovery import matching_files
from living_memory.settings import Settings

TargetState = Literal["written", "unchanged", "removed", "never_made", "unknown", "no_history"]
_LIMIT = 4 * MIB
_NO_LEARNINGS = ("readme.md", "index.md", "template.md")
_DAY = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?|\b\d{8}\b|\d\d?[-/.]\d\d?[-/.]\d{4}")
_PATH = re.compile(r"(?:[A-Za-z]:)?[\w~./\\@-]+", re.A)
_FENCE = re.compile(r"[ \t]*(`{3,}|~{3,})([^`]*)")
_HEADING = re.compile(r"(?i) {0,3}#{1,4}[ \t]*[*\[]*((?:LRN|ERR|FEAT)-\d[\w-]*|\d{4}-\d\d-\d\d)[*\]]*(.*)")
_FIELD = re.compile(r"[\s>*+-]*([A-Za-z][A-Za-z _-]{2,20})\**[ \t]*[:\uff1a]\**(.*)")
_TARGETS = ("promoted", "promotedto", "skillpath")


class Target(NamedTuple):
    """What became of a file that a learning was promoted to."""

    path: str
    state: TargetState
    changed: date | None = None
    commit: Commit | None = None
    """The commit that removed the file."""


class Lesson(NamedTuple):
    subject: str
    title: str
    path: str
    line: int
    logged: date | None = None
    features: tuple[str, ...] = ()
    """The features that the learning says it came from, in lower case."""
    is_promoted: bool = False
    promoted_to: tuple[str, ...] = ()
    """The target paths, as the author typed them."""
    targets: tuple[Target, ...] = ()
    store: str = ""
    shows_format: bool = True
    """Whether the file has the store's format. A folder without any such file is not treated as a store."""
    text: str = ""
    """The start of what it says, without fields and headings."""
    is_pending: bool = False
    """Whether a log's entry says so, or that it is open."""

    @property
    def name(self) -> str:
        return self.subject.removeprefix("learning:")


class Lessons(NamedTuple):
    found: tuple[Lesson, ...] = ()
    problems: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    """Every file in the stores, including those in which no entry was recognised."""


_Reader = Callable[[str, str], list[Lesson]]
"""Takes a file's text and its path."""


def read_lessons(tree: Tree, settings: Settings) -> Lessons:
    found: list[Lesson] = []
    problems = []
    places = {path: (store, reader) for path, store, reader in _places(tree, settings)}
    if not places:
        return Lessons()
    private = tree.git.ignored(tree.resolve(path) or "." for path in places if path not in tree.files)
    known = Cache(tree.checkout, "learnings")
    for path, (store, reader) in sorted(places.items()):
        try:
            if tree.resolve(path) not in private:
                found += (lesson._replace(store=store) for lesson in _read(tree, path, reader, known))
        except Problem as problem:
            problems.append(str(problem))
    known.save()
    stores = {lesson.store for lesson in found if lesson.shows_format}
    files = (path for path, (store, _) in places.items() if store in stores and tree.resolve(path) not in private)
    return Lessons(tuple(lesson for lesson in found if lesson.store in stores), tuple(problems), tuple(files))


def _places(tree: Tree, settings: Settings) -> Iterator[tuple[str, str, _Reader]]:
    """Each file that may hold learnings, with its store and its reader."""

    def holds_learnings(path: str) -> bool:
        return path.rpartition("/")[2].lower() not in _NO_LEARNINGS

    readers = {".learnings/": _entries_in, "docs/solutions/": _solution_in, ".aioson/learnings/": _aioson_learning_in}
    for store, reader in readers.items():
        found = filter(holds_learnings, tree.walk(store))
        yield from ((path, store, reader) for path in found if path.lower().endswith(".md"))
    for glob in settings.learnings:
        paths = matching_files(tree, [glob])
        yield from ((path, glob, _any_learnings_in) for path in paths if holds_learnings(path) or path == glob)


def _read(tree: Tree, path: str, reader: _Reader, known: Cache) -> list[Lesson]:
    blob = tree.stored_as(path)
    key = f"{blob} {reader.__name__} {path}"
    if key in known:
        return [
            x._replace(logged=parse_day(str(x.logged)), features=tuple(x.features), promoted_to=tuple(x.promoted_to))
            for x in map(Lesson._make, known[key])
        ]
    lessons = reader(tree.text(path, _LIMIT) or "", path)
    if blob:
        known[key] = [[str(value) if isinstance(value, date) else value for value in lesson] for lesson in lessons]
    return lessons


def has_grown(tree: Tree, lessons: Lessons, commit: str) -> bool:
    """Whether the stores have gained anything since a commit. In doubt, they have.

    A new file counts, and so does a new heading in a log: agents do not always keep to its format.
    """
    folders = {tree.prefix + "/".join(path.split("/")[:2]) for path in lessons.files}
    listed = tree.git.run("--literal-pathspecs", "ls-tree", "-r", "-z", commit, "--", *sorted(folders)[:500])
    records = (record.partition("\t") for record in os.fsdecode(listed).split("\0")[:-1])
    blobs = {path.removeprefix(tree.prefix): about.rpartition(" ")[2] for about, _, path in records}
    if not blobs.keys() >= set(lessons.files):
        return True
    pages = {lesson.path for lesson in lessons.found if lesson.name == lesson.path}
    logs = (path for path in lessons.files if path not in pages and blobs[path] != tree.stored_as(path))
    return any(
        _headings(tree.read(path, _LIMIT, cut=True)) - _headings(tree.git.blob(blobs[path], _LIMIT)[1]) for path in logs
    )


def logged_at(git: Git, commit: str, paths: Iterable[str]) -> list[Lesson]:
    """The entries that these logs had at a commit."""
    asked = sorted(path for path in paths if "\n" not in path)
    texts = git.blobs([f"{commit}:{git.checkout.prefix}{path}" for path in asked], _LIMIT)
    return [lesson for path, data in zip(asked, texts, strict=True) for lesson in _entries_in(decode(data), path)]


def _headings(data: bytes | None) -> set[str]:
    return {heading.strip() for heading in re.findall(r"(?m)^#{2,3} .*", decode(data or b""))} - {"### Resolution"}


def _entries_in(text: str, path: str) -> list[Lesson]:
    """Reads a log of entries such as `## [LRN-20260110-001] correction`."""
    lines = _visible(text)
    starts = [number for number, line in enumerate(lines) if _HEADING.match(line)]
    return [_entry(lines[start:end], path, start + 1) for start, end in zip(starts, [*starts[1:], None], strict=False)]


def _visible(text: str) -> list[str]:
    """The lines, with code fences and HTML comments blanked, since they hold templates. An unclosed fence is kept."""
    text = re.sub(r"(?ms)^[ \t]*<!--.{0,20000}?-->", lambda found: "\n" * found[0].count("\n"), text)
    lines = text.split("\n")
    opened, marks = None, ""
    for number, line in enumerate(lines):
        if not (fence := _FENCE.fullmatch(line)):
            continue
        if opened is None:
            opened, marks = number, fence[1]
        elif fence[1].startswith(marks) and not fence[2].strip():
            lines[opened : number + 1] = [""] * (number + 1 - opened)
            opened = None
    return lines


def _entry(lines: list[str], path: str, number: int) -> Lesson:
    heading = _HEADING.match(lines[0])
    assert heading
    fields: dict[str, list[str]] = {}
    for at, line in enumerate(lines[1:], 2):
        if re.match(r" {0,3}#{1,2} ", line):
            break
        if field := _FIELD.match(line) or re.match(r"(?i)#+ *(summary|promoted)\s*()$", line):
            value = field[2]
            below = next((text for text in lines[at : at + 3] if text.strip()), "")
            starts_another = below.startswith("#") or (_FIELD.match(below) and "**" in below)
            if not value.strip() and not starts_another:
                value = below
            fields.setdefault(re.sub("[^a-z]", "", field[1].lower()), []).append(value)

    def said(*keys: str) -> str:
        return " ; ".join(value.strip() for key in keys for value in fields.get(key, ()))

    status = said("status")
    targets = _paths_in(said(*_TARGETS))
    if not targets and _says_promoted(status):
        targets = _paths_in(status)
    is_pending = bool(re.match(r"(?i)\W*(pending|open)", status))
    return Lesson(
        f"learning:{heading[1].upper()}",
        (said("summary", "title").partition(" ; ")[0] or heading[2]).strip(" \t:*-")[:100],
        path,
        number,
        logged=_day_in(said("logged", "date")) or _day_in(heading[1]),
        features=_features_in(said("feature", "featureslug")),
        is_promoted=_says_promoted(status) or (bool(targets) and not is_pending),
        promoted_to=targets,
        text=_prose_in(lines),
        is_pending=is_pending,
    )


def _solution_in(text: str, path: str) -> list[Lesson]:
    """Reads a page in `docs/solutions/`.

    Its front matter must show the format, since some projects keep exercise answers or sales pages there.
    """
    fields = meant_fields(head_of(text))
    is_dated = any(key in fields for key in ("date", "created"))
    is_sorted = any(key in fields for key in ("tags", "category", "module"))
    shows_format = "problem_type" in fields or (is_dated and is_sorted)
    return [_page(fields, text, path)._replace(shows_format=shows_format)]


def _aioson_learning_in(text: str, path: str) -> list[Lesson]:
    if path.count("/") <= 2:  # Its learnings are in subfolders.
        return []
    return [_page(meant_fields(head_of(text)), text, path)]


def _any_learnings_in(text: str, path: str) -> list[Lesson]:
    if not text.strip():
        return []
    return _entries_in(text, path) or [_page(meant_fields(head_of(text)), text, path)]


def _page(fields: Fields, text: str, path: str) -> Lesson:
    def said(*keys: str) -> str:
        return ", ".join(item for key in keys for item in fields.items(key))

    body = text[len(head_of(text)) :]
    title = fields.text("title")
    if not title and (heading := re.search(r"(?m)^#+ +(.+)", body)):
        title = heading[1].strip()
    targets = _paths_in(said("promoted", "promoted_to"))
    return Lesson(
        f"learning:{fields.text('learning_id') or path}",
        title[:100],
        path,
        fields.line("promoted_to" if "promoted_to" in fields else "promoted"),
        logged=_day_in(fields.text("date") or fields.text("created") or fields.text("created_at")),
        features=_features_in(said("feature", "feature_slug")),
        is_promoted=bool(targets) or _says_promoted(fields.text("status")),
        promoted_to=targets,
        text=_prose_in(body.split("\n")),
    )


def _day_in(text: str) -> date | None:
    if found := _DAY.search(text):
        return parse_day(found[0])
    return parse_day(re.split(r"[(;]", text)[0].strip(" `*"))


def _prose_in(lines: list[str]) -> str:
    """The first lines that are neither headings nor bold fields."""
    return "\n".join(line for line in lines if line.strip() and not re.match(r"[\s>+-]*(#|\*\*.*:)", line))[:1000]


def _says_promoted(status: str) -> bool:
    return bool(re.search(r"(?i)(?<!not )(?<!be )(?<![a-z])promoted", status))


def _paths_in(text: str) -> tuple[str, ...]:
    if re.match(r"(?i)\W*(no|not|none|false|pending|n/a|tbd)\b", text):
        return ()
    words = (word.rstrip(".").replace("\\", "/") for word in _PATH.findall(re.sub(r"https?://\S+", "", text[:1000])))
    return tuple(dict.fromkeys(word for word in words if re.search(r"\w/[\w.]|\.[A-Za-z]\w+$", word)))


def _features_in(text: str) -> tuple[str, ...]:
    names = (re.split(r" \(| [-\u2014] ", name.strip())[0].strip("`*\"'[] ") for name in re.split("[,;]", text))
    return tuple(name.removeprefix("feature:").casefold() for name in names if name)
