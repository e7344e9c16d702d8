"""Whether some memory file named a thing just before a commit removed it."""

import re
from collections.abc import Iterator, Sequence

from living_memory.model.memory_files import MemoryFile
from living_memory.repo.files import MIB, decode
from living_memory.repo.git import GitError
from living_memory.repo.past import Past
from living_memory.repo.tree import blob_of
from living_memory.rules.places import may_be_memory


class Naming:
    def __init__(self, past: Past, files: Sequence[MemoryFile]) -> None:
        self._past = past
        paths = (past.tree.prefix + file.path for file in files)
        self._unversioned = [path for path in paths if not may_be_memory(path)]
        self._texts: dict[str, str | None] = {}
        self._blobs: dict[int, dict[str, str]] = {}

    def named_before(self, number: int, words: str, likeliest: str) -> bool | None:
        """`words` may stand apart on one line. None if a partial clone lacks the files that could tell."""
        past = self._past
        parent = past.id_of(number - 1) or ""
        key = f"named {parent} {words}"
        if key not in past.answers or (not past.answers[key] and past.answers[f"{key} in"] != self._unversioned):
            parts = words.split("\n")
            pattern = re.compile(
                "[^\n]*".join(
                    rf"(?<![\w-]){re.escape(part)}(?![\w-]|[.:]\w*[a-z])"
                    if part[-1] != "/"
                    else rf"(?<![\w-]){re.escape(part)}"
                    for part in parts
                )
            )
            complete = True
            for text in self._texts_before(number, parent, likeliest):
                complete = complete and text is not None
                if text and parts[-1] in text and pattern.search(text):
                    past.answers[key] = True
                    break
            else:
                if not complete:
                    return None
                past.answers[key], past.answers[f"{key} in"] = False, self._unversioned
        return bool(past.answers[key])

    def _texts_before(self, number: int, parent: str, likeliest: str) -> Iterator[str | None]:
        if number not in self._blobs:
            kept = self._past.blobs_before(number).items()
            self._blobs[number] = {path: blob for path, blob in kept if may_be_memory(path)}
        names = self._blobs[number] | {path: f"{parent}:{path}" for path in self._unversioned if "\n" not in path}
        for path in sorted(names, key=lambda path: path != likeliest):
            if names[path] not in self._texts:
                self._texts[names[path]] = self._read(names[path], path)
            yield self._texts[names[path]]

    def _read(self, name: str, path: str) -> str | None:
        git, entry = self._past.git, self._past.tree.entries.get(path)
        # Asking a partial clone for an old file costs a git process each time.
        if git.is_partial and None in self._texts.values() and not (entry and blob_of(entry) == name):
            return None
        try:
            return decode(git.blob(name, MIB)[1]).replace("\\", "/")
        except GitError:
            return None if git.is_partial else ""
