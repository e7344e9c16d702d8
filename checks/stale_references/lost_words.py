"""Which mentions the staged change can have broken: those whose words it has taken out of the repository somewhere."""

import re
from collections.abc import Callable

from living_memory.git.disk import MIB, decode
from living_memory.git.tree import Tree
from living_memory.memory.files import MemoryFile, Mention

_WORD = re.compile(r"[^\W_]+")


def exposed_by_the_change(tree: Tree) -> Callable[[MemoryFile, Mention], bool]:
    """A memory file that has moved can also break its own links."""
    lost, added = set[str](), set[str]()
    for change in tree.staged:
        if change.is_added:
            added.add(change.path)
        if change.is_removed:
            lost |= _words(change.path)
        if change.old_file:
            blobs = list(filter(None, (change.old_file, change.new_file)))
            old, *new = (set(decode(data).split("\n")) for data in tree.git.blobs(blobs, MIB))
            lost |= _words(" ".join(old.difference(*new)))

    def is_exposed(file: MemoryFile, mention: Mention) -> bool:
        return tree.prefix + file.path in added or set(_WORD.findall(mention.last_name.lower())) <= lost

    return is_exposed


def _words(text: str) -> set[str]:
    """Also without the punctuation inside them, since the heading `Node.js` has the anchor `nodejs`."""
    lowered = text.lower()
    return set(_WORD.findall(lowered + " " + re.sub(r"[^\w\s-]", "", lowered)))
