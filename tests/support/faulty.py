"""Runs a command with one of its write steps failing: `faulty.py KIND STEP ARGUMENT...`.

An audit hook sees every change that is about to be made to the file system, whichever function asks.
Exits with 77 if the command has fewer steps.
"""

import errno
import os
import signal
import sys

from living_memory.hooks.main import main

EVENTS = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.link", "os.chmod", "os.chown", "os.utime"}
kind, left = sys.argv[1], int(sys.argv[2])


def step(path):
    global left
    left -= 1
    if left == -1:
        if kind == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        raise OSError(getattr(errno, kind), os.strerror(getattr(errno, kind)), path)


def audit(event, arguments):
    writing = event == "open" and isinstance(arguments[0], str) and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if (writing and arguments[0] != os.devnull) or event in EVENTS:
        step(arguments[0])


def fsync(handle):
    """A full disk shows when data is flushed, and leaves part of it behind."""
    if left == 0 and os.path.isfile(handle):
        os.ftruncate(handle, os.fstat(handle).st_size // 2)
    step(None)


sys.dont_write_bytecode = True
os.fsync = fsync
sys.addaudithook(audit)
code = main(sys.argv[3:])
os._exit(77 if left >= 0 else code)
