"""Finds lists of names: the branches of a drawn tree, a table's first column, a bullet list, or a row of code spans."""

import re
from collections.abc import Iterable, Iterator

from living_memory.memory.files import Listing, Mention
from living_memory.memory.passages import TREE_ROW, Passage

_FEWEST = 3
_FIRST_WORD = re.compile(r"[\s>]*(?:[-*+] |\d+[.)] |\||(?=\*\*))\s*[*_`\[]*([\w@.][\w@./-]*)")
_HEDGE = re.compile(
    r"(?i)\b(?:e\.g|etc|such as|for example|examples?|includ(?:es?|ing)|key|main|major|important|notable|core|selected"
    r"|some|common|primary|highlights?|more|others?|like|non-exhaustive|partial|essential|critical|entry points?)\b"
    r"|\.\.\.|\u2026|主要|关键|核心|部分|など|等|주요"
)
_AND_SO_ON = re.compile(r"(?i)\W*(?:\.\.\.|\u2026|etc\b|and more|others?\b|\*\.|\*$|<\w+>|\{\w+\}|\[\w+\])")


def lists_in(passages: list[Passage], mentions: list[Mention]) -> Iterator[Listing]:
    marked = {mention.line for mention in mentions if mention.is_marked}
    for listing in (*_in_drawings(passages, mentions), *_of_items(passages), *_in_sentences(passages)):
        if len(listing.names) >= _FEWEST and listing.line not in marked:
            yield listing


def _in_drawings(passages: list[Passage], mentions: list[Mention]) -> Iterator[Listing]:
    drawn = [mention for mention in mentions if mention.form == "drawn"]
    for passage in (passage for passage in passages if passage.is_drawing):
        branches: dict[str, list[Mention]] = {}
        for mention in (mention for mention in drawn if mention.line - 1 in passage.rows):
            branches.setdefault(mention.within, []).append(mention)
        for within, own in branches.items():
            first, last = own[0], own[-1]
            lines = passage.lines[first.line - 1 - passage.block.first : last.line + 1 - passage.block.first]
            rows = filter(None, map(TREE_ROW.match, lines))
            goes_on = any(_AND_SO_ON.match(row[2]) for row in rows if len(row[1]) == first.column - 1)
            names = _unique(mention.name for mention in own)
            yield Listing(first.line, last.line, within, names, goes_on or _is_hedged(passage), is_drawn=True)


def _of_items(passages: list[Passage]) -> Iterator[Listing]:
    """Items belong together if the same text introduces them, even with nested items between."""
    lists: dict[object, list[tuple[Passage, str]]] = {}
    for passage in passages:
        block = passage.block
        is_an_item = block.kind == "paragraph" or (block.kind == "row" and block.header)
        if is_an_item and (word := _FIRST_WORD.match(passage.text)):
            leads = () if passage.text.startswith("**") else block.leads
            lists.setdefault((block.headings, leads, block.header), []).append((passage, word[1]))
    for items in lists.values():
        first, last = items[0][0], items[-1][0]
        names = _unique(name for _, name in items)
        is_hedged = _is_hedged(first) or bool(_AND_SO_ON.match(items[-1][1]))
        yield Listing(first.block.first + 1, last.block.end, "", names, is_hedged)


def _in_sentences(passages: list[Passage]) -> Iterator[Listing]:
    for passage in passages:
        names = _unique(span.name for span in passage.code_spans if re.fullmatch(r"[\w@./-]+", span.name))
        if len(names) > _FEWEST and passage.text.count(",") >= _FEWEST:
            is_hedged = bool(_HEDGE.search(passage.prose))
            yield Listing(passage.block.first + 1, passage.block.end, "", names, is_hedged)


def _is_hedged(passage: Passage) -> bool:
    block = passage.block
    return bool(_HEDGE.search(" ".join((*block.headings[-1:], *block.leads[-1:], block.header))[-400:]))


def _unique(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.rstrip(".") for name in names))
