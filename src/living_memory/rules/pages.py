"""Memory files' pages, cached by their content."""

import hashlib

from living_memory.model.errors import Problem
from living_memory.model.memory.memory_files import Page
from living_memory.model.memory.notes import Mark
from living_memory.model.memory.references import Mention
from living_memory.repo.cache import Answers
from living_memory.repo.files import MIB
from living_memory.repo.tree import Tree


class Pages:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._known = Answers(tree.project, "pages")

    def read(self, path: str) -> Page:
        key = self._tree.stored_as(path)
        if key is None or key not in self._known:
            try:
                size, data = self._tree.beginning(path, MIB)
            except Problem as problem:
                return Page(problem=str(problem).removeprefix(f"{path} "), is_text=False)
            key = key or hashlib.sha1(b"blob %d\0%s" % (size, data), usedforsecurity=False).hexdigest()
            if key not in self._known:
                from living_memory.rules.page_parser import parse_page

                self._known[key] = parse_page(data, size)
        page = Page(*self._known[key])
        return page._replace(
            mentions=tuple(map(Mention._make, page.mentions)),
            marks=tuple(map(Mark._make, page.marks)),
            claude_globs=tuple(page.claude_globs),
            claude_keys=tuple(page.claude_keys),
        )

    def save(self) -> None:
        self._known.save(spare=200)
