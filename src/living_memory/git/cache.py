"""Disposable caches under git's common directory. A missing, damaged or unwritable one only costs time."""

import hashlib
import json
import os
import sys
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

import living_memory
from living_memory.git.checkout import Checkout, write_disposable

WORTH_SAVING = 20
"""With fewer new commits or changed files than this, reading them again is faster than rewriting a cache."""


class Cache:
    """A table of JSON values that outlives the run. The entries unused for longest are dropped."""

    def __init__(self, checkout: Checkout, name: str, inputs: object = None, *, is_resumable: bool = False) -> None:
        """`inputs` is all that the values depend on beside their keys. A cache of other inputs or code is empty.

        A resumable cache may be saved at any moment, so each of its entries must hold without the others. A cache
        without a name is neither loaded nor saved.
        """
        self._checkout, self.budget, self._is_resumable = checkout, checkout.budget, is_resumable
        folder, file = checkout.state_dir, f"{name}-{zlib.crc32(os.fsencode(checkout.prefix)):08x}.json"
        self._path = os.path.join(folder, "cache", file) if folder and name else ""
        self._inputs = json.dumps([_checksum_of_our_code(), checkout.prefix, inputs]).encode()
        self._stored = self._load()
        self._used: dict[str, Any] = {}
        self._new = 0
        if is_resumable:
            # An unfinished run drops nothing, since it has not come to all that it needs.
            self.budget.savers.append(lambda: self.save(spare=sys.maxsize))

    def __contains__(self, key: str) -> bool:
        return key in self._stored

    def is_empty(self) -> bool:
        return not self._stored

    def __getitem__(self, key: str) -> Any:
        return self._used.setdefault(key, self._stored[key])

    def get(self, key: str, default: object = None) -> Any:
        return self[key] if key in self._stored else default

    def __setitem__(self, key: str, value: object) -> None:
        self.update({key: value})

    def update(self, values: Mapping[str, object]) -> None:
        """In a resumable cache, values with a new key are one piece of work, after which the run may pause."""
        is_new = any(key not in self._stored for key in values)
        self._stored.update(values)
        self._used.update(values)
        self._new += len(values)
        if is_new and self._is_resumable:
            self.budget.after_a_piece()

    def save(self, spare: int = 500, least_new: int = 1) -> bool:
        """Keeps what this run used, and `spare` other entries. False if something new could not be written."""
        if self._new < least_new:
            return True
        if not self._path or self._checkout.has_secrets:
            return False
        unused = [item for item in list(self._stored.items()) if item[0] not in self._used]
        body = json.dumps(dict(unused[max(0, len(unused) - spare) :]) | self._used, separators=(",", ":")).encode()
        try:
            write_disposable(self._path, self._seal(body) + body)
        except OSError:
            return False
        self._new = 0  # Only now, so that a hook which gives up in the middle of this writes it again.
        return True

    def _load(self) -> dict[str, Any]:
        with suppress(OSError), open(self._path, "rb") as file:
            seal, body = file.readline(), file.read()
            if seal == self._seal(body):
                return dict(json.loads(body))
        return {}

    def _seal(self, body: bytes) -> bytes:
        return b"%s %d\n" % (self._inputs, zlib.crc32(body))


def content_key(data: bytes) -> str:
    """For an answer that depends only on this content, which the key does not give away."""
    return hashlib.sha256(data).hexdigest()[:32]


@cache
def _checksum_of_our_code() -> int:
    """Installs from git differ in more than their version."""
    checksum = 0
    for folder, below, names in os.walk(os.path.dirname(living_memory.__file__), followlinks=True):
        below[:] = sorted(set(below) - {"__pycache__"})
        for name in sorted(name for name in names if name.endswith(".py")):
            with open(os.path.join(folder, name), "rb") as file:
                checksum = zlib.crc32(file.read(), checksum)
    return checksum
