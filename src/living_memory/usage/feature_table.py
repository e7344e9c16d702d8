"""Reads AIOSON's table of features, as agents and people type it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

TABLE_LIMIT = 16 * 1024 * 1024
_HIDDEN = r"(?ms)<!--.*?(?:-->|\Z)|^ {0,3}```.*?(?:^ {0,3}```|\Z)"
_SLUG_TITLES = ("slug", "featureslug", "feature", "name")
_DATE_TITLES = ("completed", "completedat", "completedon", "closed", "finished")
_NO_DATE = ("", "-", "--", "\u2013", "\u2014", "n/a", "tbd")


class DoneRow(NamedTuple):
    slug: str
    completed: str
    line: int


def done_rows(text: str, seen: set[str] | None = None) -> Iterator[DoneRow]:
    """The rows whose status is done. Lines in `seen` are skipped, and done ones are added to it."""
    if "<!--" in text or "```" in text:
        text = re.sub(_HIDDEN, lambda match: "\n" * match.group().count("\n"), text)
    columns: tuple[int, int, int | None] = (0, 1, 3)
    for number, line in enumerate(text.split("\n"), 1):
        if (seen and line in seen) or "|" not in line:
            continue
        cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|"))
        words = [re.sub("[^a-z]", "", cell.lower()) for cell in cells]
        slug, status, completed = columns
        if "status" in words and (title := _find(words, _SLUG_TITLES)) is not None:
            columns = (title, words.index("status"), _find(words, _DATE_TITLES))
        elif len(cells) > max(slug, status) and words[status] == "done" and (name := _plain(cells[slug])):
            day = ""
            if completed is not None and completed < len(cells):
                day = _plain(cells[completed])
            if seen is not None:
                seen.add(line)
            yield DoneRow(name, "" if day.lower() in _NO_DATE else day, number)


def _find(words: list[str], titles: tuple[str, ...]) -> int | None:
    return next((words.index(title) for title in titles if title in words), None)


def _plain(cell: str) -> str:
    cell = cell.replace("\\|", "|").strip().strip("`*").strip()
    if link := re.fullmatch(r"\[([^]]*)\]\(.*\)", cell):
        return link[1].strip("`* ")
    return cell
