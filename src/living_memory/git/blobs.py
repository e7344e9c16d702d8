"""Reads objects through one `git cat-file --batch`."""

import os
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from typing import IO, cast

from living_memory.git.disk import MIB

_BEGINNING = 8000
"""git takes a file for binary if so many first bytes have a zero."""


class BlobReader:
    """Each question has one answer, in order: a `size`, and then the content. The process ends with this object."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._process = process
        self._questions = cast(IO[bytes], process.stdin)
        self._answers = cast(IO[bytes], process.stdout)

    def __del__(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()

    def ask(self, names: Iterable[str]) -> None:
        self._questions.write(os.fsencode("".join(f"{name}\n" for name in names)))
        self._questions.flush()

    def size(self) -> int | None:
        """None if there is no such object. Raises EOFError where git dies of that, as some releases do."""
        header = self._answers.readline().split()
        if not header:
            raise EOFError
        return int(header[-1]) if header[-1].isdigit() else None

    def content(self, size: int) -> bytes:
        """With less than the object's size, this reader can give no further answer."""
        return self._answers.read(size + 1)[:-1]

    def text(self, size: int, limit: int) -> bytes:
        """Empty if the object is binary, or larger than the limit."""
        start = self._answers.read(min(size, _BEGINNING))
        if size <= limit and b"\0" not in start:
            return start + self.content(size - len(start))
        for left in range(size - len(start) + 1, 0, -MIB):
            self._answers.read(min(left, MIB))
        return b""
