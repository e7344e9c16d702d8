"""From a memory file's text to what is kept of it. Only a changed file needs this, and so markdown-it-py."""

import re

from living_memory.formats.front_matter import head_of
from living_memory.formats.markdown import blocks_of
from living_memory.model.errors import Problem
from living_memory.model.memory_files import Page
from living_memory.repo.files import MIB, decode
from living_memory.rules.references.mentions import mentions_in, passages_of

LIMIT = MIB


def parse_page(data: bytes, size: int) -> Page:
    """`data` is the file's first `LIMIT` bytes."""
    if b"\0" in data:
        return Page(size, problem="is not UTF-8 text (UTF-16 or binary, perhaps). Save it as UTF-8.", is_text=False)
    text = decode(data)
    page = Page(size, head_of(text))
    if size > LIMIT:
        return page._replace(problem=f"is larger than the limit of {LIMIT // MIB} MiB. Split or shorten it.")
    lines = text.split("\n")
    # Of the front matter, only the description is prose.
    for number in range(page.head.count("\n") if page.head.lstrip().startswith("---") else 0):
        lines[number] = lines[number] if re.match("description:", lines[number]) else ""
    try:
        mentions = mentions_in(lines, list(passages_of(lines, blocks_of(lines))))
    except Problem as problem:
        return page._replace(problem=str(problem))
    return page._replace(mentions=tuple(mentions))
