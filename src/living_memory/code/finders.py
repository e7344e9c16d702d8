"""What it takes for one file to have a word, in each of the searches. The gate imports this, so it stays light."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from living_memory.code.files import is_a_program, is_code, is_test
from living_memory.code.languages import declaring_lines, language_of, parts_of, without_comments
from living_memory.git.disk import decode
from living_memory.git.watch import AS_WORDS

_PIECE = re.compile(rb"(?s).{1,1000000}\S*")
"""A list of all the words of a large file would take many times its size."""
_COMMENT = re.compile(r"(?m)^[ \t]*(?://|/?\*+ |# ).*")

_Finder = Callable[[str, bytes], set[str]]


class Search(NamedTuple):
    name: str
    """The name of its cache."""
    reads: Callable[[str], bool]
    """Whether to search the file at this path."""
    finder: Callable[[set[str]], _Finder]
    """Takes the words to look for, and returns a function that tells which of them a file has."""
    shortest: Callable[[str], str] = str
    """For a word, what every line that has it must contain, in some spelling."""
    is_whole_word: bool = False
    """A file only has a word that stands alone, spelt as given. A flag may lack its dashes."""
    needs_context: Callable[[str], object] = lambda path: False
    """Whether other lines of this file also decide if it has a word."""
    is_literal: bool = False
    """A file can only have a word that it spells exactly so, which lets `git grep` pick the files to read."""


def name_finder(names: set[str]) -> Callable[[bytes], set[str]]:
    """Returns a function that tells which of `names` a text contains, even in a comment."""
    spelt: dict[bytes, set[str]] = {}
    for name in names:
        for spelling in (name, name.removeprefix("--")):
            spelt.setdefault(spelling.encode().translate(AS_WORDS), set()).add(name)
    words = set(spelt)

    def found_in(data: bytes) -> set[str]:
        found: set[bytes] = set()
        for piece in _PIECE.finditer(data.translate(AS_WORDS)):
            found |= words.intersection(piece[0].split())
        return {name for word in found for name in spelt[word]}

    return found_in


def _in_code(names: set[str]) -> Callable[[str, bytes], set[str]]:
    """Returns a function that finds `names` in a file, outside comments. It reports each name only once."""
    find, missing = name_finder(names), set(names)

    def found_in(path: str, data: bytes) -> set[str]:
        found = find(data) & missing
        if found:
            found &= find(_without_comments(path, data))
        if found and (language := language_of(path)) and is_test(path):  # A test may only assert its absence.
            found = {name for name in found if declaring_lines(language, decode(data), name)}
        missing.difference_update(found)
        return found

    return found_in


def _in_any_spelling(names: set[str]) -> Callable[[str, bytes], set[str]]:
    def found_in(path: str, data: bytes) -> set[str]:
        if is_test(path):
            return set()
        letters = data.lower().translate(None, b"_-")
        likely = [name for name in names if _spellings(name)[0] in letters]
        if not likely:
            return set()
        text = _without_comments(path, data)
        return {name for name in likely if _spellings(name)[1].search(text)}

    return found_in


@cache
def _spellings(name: str) -> tuple[bytes, re.Pattern[bytes]]:
    """The name's letters in lower case, and a pattern for the name in any style (camelCase, snake_case, ...).

    `APP_MAX_SIZE` is searched for as `MAX_SIZE`, since code may add a variable's prefix.
    """
    parts = parts_of(name)
    if name.isupper() and len(parts) > 2:
        parts = parts[1:]
    pattern = "(?:(?<![A-Za-z])|(?=[A-Z]))(?i:{})(?![a-z0-9_A-Z])".format("[_-]?".join(parts))
    return "".join(parts).lower().encode(), re.compile(pattern.encode())


def _without_comments(path: str, data: bytes) -> bytes:
    if language := language_of(path):
        return without_comments(language, data.decode("latin-1")).encode("latin-1")
    return data


def _shortest_spelling(name: str) -> str:
    return _spellings(name)[0].decode()


def _mentions_finder(names: set[str]) -> _Finder:
    missing = set(names)

    def found_in(path: str, data: bytes) -> set[str]:
        text = _COMMENT.sub("", decode(data))
        found = {name for name in missing if _stands_in(name, text)}
        missing.difference_update(found)
        return found

    return found_in


def _stands_in(name: str, text: str) -> bool:
    """A file's name counts anywhere, but a folder's not at the end of a path: `lib/utils` is no mention of `utils`."""
    if name not in text:
        return False
    return bool(re.search(r"\.\w+$", name) or re.search(rf"(?<![\w-])(?<![\w-]/){re.escape(name)}", text))


NAMES = Search("names", is_code, _in_code, is_whole_word=True, needs_context=is_test)
SPELLINGS = Search("spellings", is_code, _in_any_spelling, _shortest_spelling)
MENTIONS = Search("mentions", is_a_program, _mentions_finder, is_literal=True)
"""For names of files and folders, outside comments."""
SEARCHES = {search.name: search for search in (NAMES, SPELLINGS, MENTIONS)}
