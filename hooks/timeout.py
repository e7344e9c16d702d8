"""The time after which a hook gives up."""

import atexit
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def giving_up(seconds: float, last_words: Callable[[], object]) -> Iterator[None]:
    """After `seconds`, calls `last_words` and exits with 0.

    That is safe at any point, because every write survives a kill.
    """
    first = threading.Lock()

    def give_up(*_: object) -> None:
        first.acquire()  # The later of the signal and the timer waits here, so that it cannot cut the last words short.
        try:
            last_words()
            atexit._run_exitfuncs()  # Removes scratch folders.
        finally:
            os._exit(0)

    # The timer thread can interrupt a wait on git or SQLite. Only a signal can interrupt a regular expression, which
    # holds the GIL.
    timer = threading.Timer(seconds + 0.1, give_up)
    timer.daemon = True
    timer.start()
    if sys.platform != "win32":
        previous = signal.signal(signal.SIGALRM, give_up)
        signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        timer.cancel()
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, previous)
