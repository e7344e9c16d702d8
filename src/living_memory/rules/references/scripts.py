"""Proves that a script which a memory file runs was removed from its manifest."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from living_memory.formats.manifests import MANIFEST_NAMES, MANIFESTS, PACKAGE, Manifest, package
from living_memory.model.memory.references import Mention
from living_memory.repo.files import MIB, decode
from living_memory.repo.past import Past
from living_memory.repo.tree import blob_of
from living_memory.rules.places import is_foreign
from living_memory.rules.references.paths import Removal
from living_memory.rules.references.presence import joined


class Scripts:
    """Its methods raise GitError in a partial clone, and ValueError for a manifest that cannot be read."""

    def __init__(self, past: Past) -> None:
        self._past, self._tree = past, past.tree
        self._texts: dict[str, str] = {}
        self._offered: dict[tuple[str, str, str], bool] = {}

    def is_missing(self, mention: Mention, bases: list[str]) -> bool:
        manifest = MANIFESTS[mention.tool.split()[0]]
        path = self._manifest_for(mention, manifest, bases)
        return bool(path) and not self._offers_now(manifest, path, mention)

    def removal_of(self, mention: Mention, bases: list[str]) -> Removal | None:
        manifest = MANIFESTS[mention.tool.split()[0]]
        path = self._manifest_for(mention, manifest, bases)
        if not path or self._offers_now(manifest, path, mention):
            return None
        number, blob = self._last_offered(manifest, path, mention.name)
        if not number or (
            mention.tool != "npm run" and manifest is PACKAGE and self._wraps_its_binary(blob, mention.name)
        ):
            return None
        others = () if mention.within else self._above_and_below(manifest, path)
        return (
            None if any(self._offers_now(manifest, other, mention) for other in others) else Removal(path, number, "")
        )

    def _above_and_below(self, manifest: Manifest, path: str) -> Iterator[str]:
        """The words around a command may send it to one of these."""
        folder = path[: path.rfind("/") + 1]
        for other in self._manifests:
            above, slash, name = other.rpartition("/")
            if name in manifest.names and (other.startswith(folder) or folder.startswith(above + slash)):
                yield other

    @cached_property
    def _manifests(self) -> list[str]:
        return [path for path in self._tree.entries if path.endswith(MANIFEST_NAMES) and not is_foreign(path)]

    def _manifest_for(self, mention: Mention, manifest: Manifest, bases: list[str]) -> str:
        """The nearest, or the one that a `cd` or a `--filter` names. It may have been removed."""
        if mention.within.startswith("="):
            named = self._packages.get(mention.within[1:], [])
            return named[0] if len(named) == 1 else ""
        folders = [joined(base, f"{mention.within}/") for base in bases] if mention.within not in ("", ".") else bases
        for folder in folders:
            paths = [f"{folder}{name}" for name in manifest.names if folder is not None]
            known = [path for path in paths if path in self._tree.entries] or sorted(
                filter(self._past.removal_of, paths), key=lambda path: -(self._past.removal_of(path) or 0)
            )
            if known:
                return known[0]
        return ""

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        """By the names that `--filter` takes."""
        by_name: dict[str, list[str]] = {}
        for path, entry in self._tree.entries.items():
            if path.endswith("/package.json"):
                key = f"package {blob_of(entry)}"
                if key not in self._past.answers:
                    found = re.search(r'"name"\s*:\s*"([^"]+)"', self._text(blob_of(entry)))
                    self._past.answers[key] = found[1] if found else ""
                name = self._past.answers[key]
                for spelling in {name, name.rpartition("/")[2], posixpath.dirname(path)}:
                    by_name.setdefault(spelling, []).append(path)
        return by_name

    def _text(self, blob: str) -> str:
        if blob not in self._texts:
            self._texts[blob] = decode(self._past.git.blob(blob, MIB)[1])
        return self._texts[blob]

    def _now(self, path: str) -> str:
        tree = self._tree
        name = posixpath.relpath(f"/{path}", f"/{tree.prefix}")
        blob = tree.stored_as(name)
        return self._text(blob) if blob else decode(tree.read(name, MIB, cut=True) or b"") if tree.is_file(name) else ""

    def _offers_now(self, manifest: Manifest, path: str, mention: Mention) -> bool:
        key = (path, mention.name, mention.tool)
        if key not in self._offered:
            self._offered[key] = self._look(manifest, path, mention.name, mention.tool)
        return self._offered[key]

    def _look(self, manifest: Manifest, path: str, name: str, tool: str) -> bool:
        text, folder = self._now(path), path[: path.rfind("/") + 1]
        if manifest.offers(text, name):
            return True
        if manifest is PACKAGE:
            package(text or "{}")
            # These also run a dependency's binary, and yarn runs any workspace's script that has a colon.
            is_binary = tool != "npm run" and bool(re.search(rf'[/"]{re.escape(name)}(?:-cli|/cli)?"\s*:', text))
            others = (
                other
                for other in self._tree.entries
                if tool.startswith("yarn") and ":" in name and other.endswith("/package.json")
            )
            return is_binary or any(manifest.offers(self._now(other), name) for other in others)
        included = re.findall(r"""(?m)^\s*(?:-?include|import\??|taskfile:)\s+['"]?([^'"#\n]+)""", text)
        for word in (word for line in included for word in line.split() if not word.endswith(("env", ".local"))):
            ending = re.split(r"[*)}]", word)[-1].removeprefix("./")
            parts = [part for part in self._tree.entries if part.endswith(ending) and part.endswith(manifest.parts)]
            parts = [part for part in parts if part.startswith(folder) or ".." in word or "$" in word]
            if not parts or any(manifest.offers(self._now(part), name) for part in parts):
                return True  # What is included from outside the repository may hold any script.
        return False

    def _last_offered(self, manifest: Manifest, path: str, name: str) -> tuple[int, str]:
        """The commit that took it out, or 0, and the last blob that had it."""
        past, key = self._past, f"script {path} {name}"
        searched_from, answer = past.answers.get(key, (None, found := (0, "")))
        versions = past.versions(path)
        for at in reversed(range(len(versions))):
            number, blob = versions[at]
            if searched_from and past.id_of(number) == searched_from:
                found = (answer[0], answer[1])
                break
            if blob and self._offered_by(manifest, blob, name):
                if not versions[at + 1 :]:  # Only an unstaged edit lacks it.
                    return found
                found = (versions[at + 1][0], blob)
                break
        if versions and (newest := past.id_of(versions[-1][0])) and newest != searched_from:
            past.answers[key] = (newest, found)
        return found

    def _offered_by(self, manifest: Manifest, blob: str, name: str) -> bool:
        try:
            return manifest.offers(self._text(blob), name)
        except ValueError:  # An old commit with a syntax error.
            return True

    def _wraps_its_binary(self, blob: str, name: str) -> bool:
        scripts = package(self._text(blob)).get("scripts")
        return isinstance(scripts, dict) and str(scripts.get(name)).split()[:1] == [name]
