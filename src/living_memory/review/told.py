"""The leads and findings that agents have been told of in this clone. Losing this record only means a repeat."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress

from living_memory.git.checkout import Checkout, write_disposable

_KEPT = 7 * 86400
"""Seconds, after which a passage that nobody has edited may be a lead again."""


class Told:
    """Passages go by the checksums of their text, and findings by their fingerprints."""

    def __init__(self, checkout: Checkout, now: float) -> None:
        self._path = os.path.join(checkout.state_dir or os.devnull, "told.json")
        self._now = now
        self._times: dict[str, float] = {}
        with suppress(OSError, ValueError, TypeError, AttributeError), open(self._path, "rb") as file:
            self._times = {id: at for id, at in json.load(file).items() if abs(now - at) < _KEPT}

    def __contains__(self, id: str) -> bool:
        return id in self._times

    def add(self, ids: Iterable[str]) -> None:
        if new := dict.fromkeys(ids, self._now):
            self._times |= new
            with suppress(OSError):
                write_disposable(self._path, json.dumps(self._times).encode())
