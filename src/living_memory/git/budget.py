"""How long a run may work on what its caches lack, before it leaves the rest to the next run."""

import time
from collections.abc import Callable

Saver = Callable[[], bool]
"""Saves some work, and tells whether that could be done."""
_NO_LIMIT = float("inf")
_LEAST_WORK = 0.5
"""Seconds of new work that a run may always do, however long it took to get to that."""


class Paused(BaseException):
    """The budget is spent and the work is saved. It is no error, so no handler of errors may catch it."""


class Budget:
    """A run pauses only between pieces of new work, and only if it could save them. So the next one gets further."""

    def __init__(self) -> None:
        self.savers: list[Saver] = []
        """These may be called at any moment."""
        self._seconds = _NO_LIMIT
        self._allowed = 0.0
        self._first_piece: float | None = None

    def allow(self, seconds: float = _NO_LIMIT) -> None:
        """A run that only uses its caches does no new piece, and so always ends."""
        self._seconds = seconds
        self._allowed = time.monotonic()
        self._first_piece = None

    def after_a_piece(self, *more_savers: Saver) -> None:
        """Raises Paused if the time is up."""
        now = time.monotonic()
        if self._first_piece is None:
            self._first_piece = now
        elif now - self._allowed >= self._seconds and now - self._first_piece >= min(self._seconds, _LEAST_WORK):
            self.allow()
            if self.save(*more_savers):
                raise Paused

    def save(self, *more_savers: Saver) -> bool:
        saved = [save() for save in (*more_savers, *self.savers)]
        return all(saved)
