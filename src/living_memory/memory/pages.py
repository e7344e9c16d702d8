"""Memory files' pages, cached by their content."""

import hashlib
from collections.abc import Callable, Sequence

from living_memory.errors import Problem
from living_memory.git.cache import Cache
from living_memory.git.disk import MIB, encode
from living_memory.git.tree import Tree
from living_memory.memory.files import Body, KindOfMention, Listing, Mark, Mention, Page


class Pages:
    def __init__(self, tree: Tree, kinds: Callable[[], Sequence[KindOfMention]], name: str = "pages") -> None:
        self._tree = tree
        self._kinds = kinds
        self._known = Cache(tree.checkout, name, is_resumable=True)

    def read(self, path: str, *, is_settings: bool = False) -> Page:
        try:
            return self._page(self._learn(path, is_settings))
        except Problem as problem:
            return Page(problem=str(problem).removeprefix(f"{path} "), is_text=False)

    def of_text(self, text: str) -> Page:
        data = encode(text)
        return self._page(self._parse(_id_of(len(data), data), len(data), data[:MIB], is_settings=False))

    def _page(self, key: str) -> Page:
        page = Page(*self._known[key])
        return page._replace(
            mentions=tuple(map(Mention._make, page.mentions)),
            hooks=tuple(map(Mention._make, page.hooks)),
            marks=tuple(map(Mark._make, page.marks)),
            lists=tuple(map(Listing._make, page.lists)),
            claude_globs=tuple(page.claude_globs),
            claude_keys=tuple(page.claude_keys),
            body=Body(*page.body),
        )

    def _learn(self, path: str, is_settings: bool) -> str:
        """Parses the file unless it is cached, and returns its page's cache key."""
        prefix = "settings " if is_settings else ""
        blob = self._tree.stored_as(path)
        if blob and prefix + blob in self._known:
            return prefix + blob
        size, data = self._tree.beginning(path, MIB)
        return self._parse(prefix + (blob or _id_of(size, data)), size, data, is_settings=is_settings)

    def _parse(self, key: str, size: int, data: bytes, *, is_settings: bool) -> str:
        if key not in self._known:
            from living_memory.memory.page_parser import parse_page, parse_settings

            if is_settings:
                self._known[key] = parse_settings(data, size)
            else:
                self._known[key] = parse_page(data, size, self._kinds())
        return key

    def save(self) -> None:
        self._known.save(spare=200)


def _id_of(size: int, data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (size, data), usedforsecurity=False).hexdigest()
