"""The tree of a Markdown text, by markdown-it-py, as a flat list of its leaves, and the anchors of its headings.

Notes and headings take their extent from `leaves_of`. Mentions are sought in `blocks_of`, which gives the text of each
leaf with what stands above it. The parser gives no columns, so `spans_in` finds what lies inside a block.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple
from urllib.parse import unquote

from living_memory.errors import Problem
from living_memory.front_matter import body_of, head_of

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

Rows = tuple[int, int]
"""The first line and the one after the last, counted from 0."""
LeafKind = Literal["paragraph", "heading", "header", "row", "code", "rule"]
MAX_LINES = 20_000
MAX_DEPTH = 40
_MAX_QUOTED = 2_000
_KINDS: dict[str, LeafKind] = {
    "paragraph_open": "paragraph",
    "heading_open": "heading",
    "tr_open": "row",
    "fence": "code",
    "code_block": "code",
    "hr": "rule",
}
_CONTAINERS = ("list_item", "blockquote", "table")
_ENTRY = re.compile(r"[ \t]*(?:@[\w.~/]|\*\*[^*]{1,80}(?:\*\*:|:\*\*)|[\u2022\u2190-\u2bff]|<(?:tr|li)\b)")
"""An import, a bold label, a typed bullet or a row of HTML."""
_LEAD = re.compile(r"(?::|(?<!-)>)\s*$")
"""What introduces entries: a colon, or a tag."""
_LIKE_A_HEADING = re.compile(r"(?i)<h([1-6])\b|(#{2,6})[^\s#]")
_LATER_NUMBER = re.compile(r"[\s>]*(?!0*1[.)])\d+[.)]")
"""Only a list that starts at 1 ends a paragraph."""
_HEADING_MARKS = re.compile(r"^[\s>*+\d.)-]*#{1,6}|\s#+\s*$")
_REFERENCE_LINK = re.compile(r"(`[^`]*`)|(?<=\])\[[^]]*\]")
"""Matches code too, so that brackets inside it are passed over."""
_KEPT_CATEGORIES = ("L", "M", "Nd", "Nl", "Pc")
"""Unicode's letters, combining marks, digits and connectors, such as the underscore."""
_NAMED = re.compile(r"""<\w+ [^<>]{0,200}?\b(?:name|id)=["']([^"']+)|\{#([\w-]+)\}""")


class Leaf(NamedTuple):
    kind: LeafKind
    first: int
    end: int
    containers: tuple[tuple[str, Rows], ...]
    """The list items, quotes and table around it, outermost first."""
    level: int = 0
    """Only for a heading that starts a section."""
    fenced: Rows | None = None
    """For a fence, the lines between its opening and its closing."""
    language: str = ""

    @property
    def owner(self) -> Rows:
        """The lines of the table if this is its header, of the list item if this starts one, and else of the leaf."""
        wanted = "table" if self.kind == "header" else "list_item"
        starting = (rows for name, rows in reversed(self.containers) if name == wanted and rows[0] == self.first)
        return next(starting, (self.first, self.end))

    @property
    def opens(self) -> Rows:
        """The lines of the outermost container that starts with this leaf, or else of the leaf."""
        return next((rows for _, rows in self.containers if rows[0] == self.first), (self.first, self.end))


class Block(NamedTuple):
    kind: LeafKind
    """Never `rule`. A table's header is a `row`."""
    first: int
    end: int
    """The block is `lines[first:end]`. A fence's opening and closing lines are left out."""
    language: str
    headings: tuple[str, ...]
    leads: tuple[str, ...]
    """What introduces it: the paragraph before its list, table or fence, and the items that it is nested in."""
    header: str
    """For a table's row, the text of the header row."""


class Span(NamedTuple):
    kind: Literal["code", "comment"]
    start: int
    end: int
    """The span includes its delimiters."""


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Prompts are full of tags such as <rule>, which as HTML blocks would swallow the fences inside them.
    markdown = MarkdownIt("commonmark", {"html": False, "maxNesting": MAX_DEPTH + 2})
    return markdown.enable("table").disable(["inline", "text_join", "reference"])


def _tree(tokens: list["Token"]) -> Iterator[Leaf]:
    containers: tuple[tuple[str, Rows], ...] = ()
    for token in tokens:
        first, end = token.map or (0, 0)
        name, _, edge = token.type.rpartition("_")
        if name in _CONTAINERS and edge == "open":
            containers += ((name, (first, end)),)
        elif name in _CONTAINERS:
            containers = containers[:-1]
        elif kind := _KINDS.get(token.type):
            leaf = Leaf(kind, first, end, containers)
            if kind == "heading" and not containers:
                leaf = leaf._replace(level=int(token.tag[1]))
            elif kind == "row" and containers[-1][1][0] == first:
                leaf = leaf._replace(kind="header")
            elif token.type == "fence":
                length = len(re.findall(r".*\n|.+", token.content))
                language = "".join(token.info.lower().split()[:1])
                leaf = leaf._replace(fenced=(first + 1, first + 1 + length), language=language)
            yield leaf


def leaves_of(lines: list[str]) -> list[Leaf]:
    """The leaves as the writer meant them, since agents read the text unrendered."""
    leaves: list[Leaf] = []
    for leaf in _tree(_parser().parse("\n".join(lines))):
        if leaf.kind == "paragraph":
            leaves += _entries_of(leaf, lines)
        elif leaf.kind == "heading" and leaf.end - leaf.first > 2:  # Several lines above `---` are no heading.
            leaves += _entries_of(leaf._replace(end=leaf.end - 1), lines)
            leaves.append(Leaf("rule", leaf.end - 1, leaf.end, leaf.containers))
        else:
            leaves.append(leaf)
    return leaves


def _entries_of(paragraph: Leaf, lines: list[str]) -> Iterator[Leaf]:
    """Splits a paragraph at lines that look like entries or headings, and where it leaves its list's indent."""
    rows = range(paragraph.first + 1, paragraph.end)
    outside = paragraph.end
    if any(name == "list_item" for name, _ in paragraph.containers):
        outside = next((row for row in rows if not lines[row].startswith((" ", "\t", ">"))), outside)
    has_entries = _ENTRY.match(lines[paragraph.first]) or _LEAD.search(lines[paragraph.first])
    starts = [
        row
        for row in rows
        if row == outside or (has_entries and _ENTRY.match(lines[row])) or _level(lines[row - 1]) or _level(lines[row])
    ]
    for first, end in pairwise((paragraph.first, *starts, paragraph.end)):
        if first < outside and paragraph.containers:
            yield Leaf("paragraph", first, end, paragraph.containers)
        elif level := _level(lines[first]):
            yield Leaf("heading", first, end, (), level)
        else:
            yield Leaf("paragraph", first, end, ())


def _level(line: str) -> int:
    found = _LIKE_A_HEADING.match(line)
    if not found:
        return 0
    return int(found[1] or len(found[2]))


def blocks_of(lines: list[str]) -> list[Block]:
    """Raises Problem for a text past a limit."""
    if len(lines) > MAX_LINES:
        raise Problem(f"has more than the limit of {MAX_LINES:,} lines. Split it.")
    if sum(line.lstrip().startswith(">") for line in lines) > _MAX_QUOTED:  # Quotes can take quadratic time.
        raise Problem(f"has more than the limit of {_MAX_QUOTED:,} quoted lines. Split it.")
    tokens = _parser().parse("\n".join(lines))
    if any(token.level > MAX_DEPTH for token in tokens):
        raise Problem(f"nests lists or quotes past the limit of {MAX_DEPTH} levels. Flatten it.")
    return list(_blocks(_without_underlines(_tree(tokens), lines), lines))


def _without_underlines(leaves: Iterator[Leaf], lines: list[str]) -> list[Leaf]:
    """Makes a paragraph of each underlined heading. The text above `---` is mostly prose that a rule follows.

    Any other underline is a line of that paragraph, which then runs on as Markdown's paragraphs do.
    """
    joined: list[Leaf] = []
    runs_on = False
    for leaf in leaves:
        is_underlined = leaf.kind == "heading" and leaf.end - leaf.first > 1
        is_above_a_rule = is_underlined and "---" in lines[leaf.end - 1]
        if is_above_a_rule:
            leaf = leaf._replace(kind="paragraph", end=leaf.end - 1)
        elif is_underlined:
            leaf = leaf._replace(kind="paragraph")
        if runs_on and _continues(joined[-1], leaf, lines):
            end = next((row for row in range(leaf.first, leaf.end) if not lines[row].strip(" \t>")), leaf.end)
            joined[-1] = joined[-1]._replace(end=end)
            if end < leaf.end:  # Indented code, which goes on below a blank line.
                joined.append(leaf._replace(first=end + 1))
            runs_on = end == leaf.end and not is_above_a_rule
        else:
            joined.append(leaf)
            runs_on = is_underlined and not is_above_a_rule
    return joined


def _continues(paragraph: Leaf, leaf: Leaf, lines: list[str]) -> bool:
    if paragraph.end != leaf.first or leaf.kind not in ("paragraph", "code") or leaf.fenced:
        return False
    if any(rows[0] == leaf.first for _, rows in leaf.containers):
        return leaf.containers[:-1] == paragraph.containers and bool(_LATER_NUMBER.match(lines[leaf.first]))
    return True


def _blocks(leaves: list[Leaf], lines: list[str]) -> Iterator[Block]:
    titles: dict[int, str] = {}  # Of the open sections, by level.
    last_paragraph: dict[tuple[Rows, ...], str] = {}  # By the list items around it.
    header = ""
    for leaf in leaves:
        if leaf.kind == "rule":
            continue
        kind = "row" if leaf.kind == "header" else leaf.kind
        text = " ".join(lines[leaf.first : leaf.end])
        items = tuple(rows for name, rows in leaf.containers if name == "list_item")
        leads = [last_paragraph.get(items[:depth], "") for depth in range(len(items) + 1)]
        if kind != "row":
            header = ""
            last_paragraph[items] = ""
        if kind == "paragraph":
            leads.pop()
            last_paragraph[items] = text
            if not items and leaf.end - leaf.first == 2 and re.fullmatch(r"=+\s*", lines[leaf.end - 1]):
                kind = "heading"
        if kind == "heading":
            marks = re.search("#+", lines[leaf.first])
            level = len(marks[0]) if marks else 1
            titles = {above: title for above, title in titles.items() if above < level}
            titles[level] = lines[leaf.first].strip("# ")
        first, end = leaf.fenced or (leaf.first, leaf.end)
        yield Block(kind, first, end, leaf.language, tuple(titles.values()), tuple(filter(None, leads)), header)
        if kind == "row" and not header:
            header = text


def spans_in(text: str) -> Iterator[Span]:
    """Code spans and HTML comments, in linear time. A comment that starts a line may end in a later block."""
    marks = list(re.finditer(r"\\.|`+|<!--", text.replace("\\`", " `")))
    next_alike: dict[int, re.Match[str] | None] = {}  # By where a mark starts.
    last_seen: dict[str, re.Match[str]] = {}
    for mark in reversed(marks):
        next_alike[mark.start()] = last_seen.get(mark[0])
        last_seen[mark[0]] = mark
    last_closing = text.rfind("-->")
    done = 0
    for mark in marks:
        start = mark.start()
        if start < done:
            continue
        if mark[0] == "<!--" and last_closing >= start + 2:
            done = text.index("-->", start + 2) + 3
            yield Span("comment", start, done)
        elif mark[0] == "<!--" and not text[text.rfind("\n", 0, start) + 1 : start].strip():
            done = len(text)
            yield Span("comment", start, done)
        elif mark[0][0] == "`" and (closing := next_alike[start]) and text[start - 1 : start] != "\\":
            done = closing.end()
            yield Span("code", start, done)


@lru_cache(maxsize=8)
def anchors_in(text: str) -> list[tuple[int, str]]:
    """Each anchor as (line, name), with lines counted from 0."""
    lines = body_of(text.split("\n"), head_of(text))
    rows = [leaf.first for leaf in leaves_of(lines) if leaf.kind == "heading"]
    headings = zip(rows, _numbered(anchor_of(lines[row]) for row in rows), strict=True)
    named = [(row, "".join(name)) for row, line in enumerate(lines) for name in _NAMED.findall(line)]
    return [(row, as_anchor(anchor)) for row, anchor in (*headings, *named)]


def anchor_of(heading: str) -> str:
    """GitHub makes it from the text that a reader sees, so the heading is rendered first."""
    import html

    source = _REFERENCE_LINK.sub(r"\1", _HEADING_MARKS.sub("", heading)).strip()
    rendered = _renderer()(source)
    text = html.unescape(re.sub(r"<!--.*?-->|<[^<>]*>", "", rendered)).lower()
    kept = (sign for sign in text if sign in " -" or unicodedata.category(sign).startswith(_KEPT_CATEGORIES))
    return "".join(kept).replace(" ", "-")


def _numbered(anchors: Iterable[str]) -> Iterator[str]:
    """A second heading of the same name gets `-1`, or the next number that is free."""
    taken: set[str] = set()
    repeats: Counter[str] = Counter()
    for anchor in anchors:
        free = anchor
        while free in taken:
            repeats[anchor] += 1
            free = f"{anchor}-{repeats[anchor]}"
        taken.add(free)
        yield free


def as_anchor(fragment: str) -> str:
    """What links are compared by. Sites differ on the hyphen that an emoji leaves at either end of a heading."""
    return unquote(fragment).lower().strip("-")


@cache
def _renderer() -> Callable[[str], str]:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").renderInline
