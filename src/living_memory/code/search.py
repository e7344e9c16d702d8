"""For each of many words, a tracked file that has it. The answers are kept, so a later run reads only what changed."""

import os
from collections.abc import Iterable, Iterator

from living_memory.code.finders import Search
from living_memory.git.entries import blob_of, mode_of
from living_memory.git.tree import Tree
from living_memory.git.tree_cache import TreeCache


def absent_words(tree: Tree, search: Search, words: set[str], cache_suffix: str) -> set[str]:
    """The words that no tracked file has. Raises GitError in a partial clone that lacks the files."""
    if not words:
        return set()
    cache = TreeCache(tree, search.name + cache_suffix)
    known = cache.found
    holders = {word: known[word] for word in words if known.get(word) and known[word] not in cache.changed}
    holders |= _holders(tree, search, words - holders.keys(), sorted(cache.changed))
    if unsure := {word for word in words - holders.keys() if known.get(word) != ""}:  # New, or its holder lost it.
        paths = _spelling_any(tree, unsure) if search.is_literal else tree.entries.unwatched
        holders |= _holders(tree, search, unsure, (path for path in paths if path not in cache.changed))
    found = dict.fromkeys(words, "") | holders
    cache.save(found)
    for word, holder in found.items():
        _watch(tree, search, word, holder)
    return words - holders.keys()


def _watch(tree: Tree, search: Search, word: str, holder: str) -> None:
    """Says that a verdict goes by this file having the word, or with '' by no file having it."""
    if holder:
        piece = "" if search.needs_context(holder) else search.shortest(word)
        tree.watch.held_word(search.name, word, holder, piece)
    elif search.is_whole_word:
        tree.watch.absent_word(search.name, word)
    else:
        tree.watch.absent_letters(search.name, word, search.shortest(word))


def _texts_of(tree: Tree, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Those of the paths that are tracked plain files, each with all of its text. A binary file has none."""
    entries = tree.entries.unwatched
    files = [path for path in paths if mode_of(entries.get(path, "")).startswith("100")]
    return zip(files, tree.git.blobs([blob_of(entries[path]) for path in files]), strict=True)


def _holders(tree: Tree, search: Search, words: set[str], paths: Iterable[str]) -> dict[str, str]:
    holders: dict[str, str] = {}
    if not words:
        return holders
    find = search.finder(words)
    for path, data in _texts_of(tree, filter(search.reads, paths)):
        holders |= dict.fromkeys(find(path, data), path)
        if len(holders) == len(words):
            break
    return holders


def _spelling_any(tree: Tree, words: set[str]) -> list[str]:
    """The files at HEAD that have one of the words, and the staged ones. With `-I`, attributes would have a say."""
    head, listed = tree.git.head or "", os.fsencode("\n".join(words))
    output = tree.git.text("grep", "-alFz", "--full-name", "-f", "-", head, "--", stdin=listed, ok=(0, 1))
    committed = {name.removeprefix(f"{head}:") for name in output.split("\0")[:-1]}
    return sorted(committed.union(change.path for change in tree.staged))
