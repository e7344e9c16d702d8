"""Loads from the agents' own logs, which are read only after the developer has asked.

That choice is kept under git's own folder, where no commit can put it. Nothing leaves this package but a memory file's
path, a time and an agent's name.
"""

import os
from contextlib import suppress

from living_memory.git import disk
from living_memory.git.checkout import Checkout
from living_memory.usage import journal

IN_A_HOOK = 4 * disk.MIB
"""The most bytes that a hook reads."""


def folder_of(checkout: Checkout) -> str:
    return os.path.join(os.path.dirname(journal.folder_of(checkout)), "transcripts")


def is_on(checkout: Checkout) -> bool:
    return bool(checkout.state_dir) and os.path.exists(checkout.to_read(os.path.join(folder_of(checkout), "on")))


def turn_on(checkout: Checkout) -> None:
    disk.write(os.path.join(folder_of(checkout), "on"), b"")


def turn_off(checkout: Checkout) -> None:
    """Deletes the reading state but keeps the clone's id, so that turning it on again does not count a new clone."""
    folder = folder_of(checkout)
    if os.path.isdir(folder):
        for name in set(os.listdir(folder)) - {"clone"}:
            disk.remove(os.path.join(folder, name))


def clone_id(checkout: Checkout) -> str:
    path = os.path.join(folder_of(checkout), "clone")
    with suppress(FileNotFoundError), open(path, "rb") as file:
        if (known := file.read().strip()).isalnum():
            return known.decode()
    fresh = os.urandom(4).hex()
    disk.write(path, fresh.encode())
    return fresh
