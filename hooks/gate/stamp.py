"""What a hook's last quiet run depended on. A missing or damaged stamp only means the full run."""

import marshal
import os
import sys
import zlib
from contextlib import suppress

from living_memory.git.checkout import Checkout, write_disposable
from living_memory.git.watch import Watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Stamp:
    def __init__(self, watch: Watch) -> None:
        self.watch = watch
        self.line = ""
        """All that the hook prints."""
        self.briefing: dict[str, Any] = {}
        """What `brief` has to tell."""
        self.index_key: str | None = None
        """That of the cached passages, or '' if this run did not need them. None for a hook that gives no leads."""
        self.head, self.head_time = "", 0
        self.staged: dict[str, str] = {}
        """By path, the blob that was staged, or '' for a removal."""
        self.folders: set[str] = set()
        """The watched folders that exist. One file of each is watched too."""
        self.since, self.until = 0.0, 0.0
        """The stamp holds between these times."""
        self.is_dated = False
        """Whether a verdict may depend on dates, including the date on which the staged changes are committed."""
        self.merges_harmless_until = 0.0
        """A pull request that is merged no later than this moves the window too little to change a verdict."""
        self.close_pattern = ""

    def save(self, path: str) -> None:
        body = marshal.dumps({**vars(self), "watch": vars(self.watch)})
        with suppress(OSError):
            write_disposable(path, _seal(body) + body)


def load_stamp(path: str) -> Stamp | None:
    with suppress(OSError), open(path, "rb") as file:
        seal, body = file.read(8), file.read()
        if seal == _seal(body):
            fields = marshal.loads(body)
            stamp = Stamp(Watch())
            vars(stamp.watch).update(fields.pop("watch"))
            vars(stamp).update(fields)
            return stamp
    return None


def _seal(body: bytes) -> bytes:
    return b"%08x" % zlib.crc32(body, sys.hexversion)


def path_for(checkout: Checkout, argv: list[str]) -> str:
    """The stamp's path, which differs by command line, worktree and installation. '' outside a repository."""
    pairs = zip(["", *argv], argv, strict=False)
    words = [word for before, word in pairs if "--now" not in (before, word.partition("=")[0])]
    return path_by_key(checkout, (words, os.getcwd(), os.environ.get("TOON_MEMORY_KEY")))


def path_by_key(checkout: Checkout, key: object) -> str:
    if not checkout.state_dir:
        return ""
    name = f"stamp-{zlib.crc32(ascii((key, checkout.root, __file__)).encode()):08x}"
    return os.path.join(checkout.state_dir, "cache", name)
