"""A cache for searches of the tracked files, which knows what has changed since."""

from contextlib import suppress

from living_memory.git.cache import Cache
from living_memory.git.entries import blob_of
from living_memory.git.run import GitError
from living_memory.git.tree import Tree


class TreeCache:
    """The paths that earlier searches of the tracked files found, and the paths that have changed since."""

    def __init__(self, tree: Tree, name: str) -> None:
        self._tree, self._cache = tree, Cache(tree.checkout, name)
        self.found: dict[str, str] = {}
        self.changed: set[str] = set()
        """From the repository's top. Some may be gone."""
        if "found" in self._cache:
            with suppress(GitError):  # That commit may be gone after a rewrite.
                self.changed = self._changed_since(self._cache["commit"], self._cache["staged"])
                self.found = self._cache["found"]

    def changed_files(self) -> list[str]:
        """Those that still exist in the project, sorted and relative to its root."""
        return sorted(self._tree.checkout.own(self.changed & self._tree.entries.unwatched.keys()))

    def save(self, found: dict[str, str]) -> None:
        tree, cache = self._tree, self._cache
        if tree.git.head and not tree.is_commit and (found != self.found or self.changed):
            cache["commit"] = tree.git.head
            cache["staged"] = {change.path: change.new for change in tree.staged}
            cache["found"] = found
            cache.save()

    def _changed_since(self, commit: str, staged: dict[str, str]) -> set[str]:
        tree, entries = self._tree, self._tree.entries.unwatched
        changes = tree.staged if commit == tree.git.head else tree.changes_since(commit)
        now = {path: blob_of(entries[path]) for path in staged if path in entries}
        restaged = {path for path, blob in staged.items() if now.get(path, "") != blob}
        return ({change.path for change in changes} - staged.keys()) | restaged
