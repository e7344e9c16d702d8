"""One file that `init` would change."""

from collections.abc import Callable
from typing import NamedTuple

from living_memory.model.errors import Problem
from living_memory.repo import disk
from living_memory.repo.files import MIB, decode, read_bytes
from living_memory.repo.project import Project


class Edit(NamedTuple):
    name: str
    """Relative to the folder that `path` was resolved in."""
    purpose: str
    path: str = ""
    before: bytes | None = None
    after: bytes | None = None
    refusal: str = ""
    snippet: str = ""
    """What to paste by hand after a refusal."""

    def apply(self) -> None:
        if self.after is not None and self.after != self.before:
            disk.write(self.path, self.after)


def plan_edit(folder: Project, name: str, purpose: str, snippet: str, change: Callable[[str], str]) -> Edit:
    """`change` sees text with plain line feeds. The file's BOM and line ends are put back afterwards."""
    try:
        path = folder.writable(name)
        before = read_bytes(path, name, MIB)
        text = decode(before or b"")
        changed = change(text)
        if changed == text:
            return Edit(name, purpose, path, before, before)
        mark = b"\xef\xbb\xbf" if (before or b"").startswith(b"\xef\xbb\xbf") else b""
        newline = "\r\n" if b"\r\n" in (before or b"") else "\n"

        def encode(text: str) -> bytes:
            return mark + text.replace("\n", newline).encode("utf-8", "surrogateescape")

        if encode(text) != (before or b""):
            raise Problem("it mixes line ends")
        return Edit(name, purpose, path, before, encode(changed))
    except Problem as problem:
        return Edit(name, purpose, refusal=str(problem).rstrip("."), snippet=snippet)
