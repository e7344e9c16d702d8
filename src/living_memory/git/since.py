"""Asks git what has changed since a commit, for the gate."""

import os
import subprocess

from living_memory.git import diff
from living_memory.git.checkout import Checkout
from living_memory.git.diff import Change
from living_memory.git.setup import clean_environment, start

MOST_COMMITS = 100
_SECONDS = 2
_CHANGES = (*diff.RAW, "--no-renames")
_LOG = ("log", *_CHANGES, f"--max-count={MOST_COMMITS}", "--format=%m %at %ct %H %P%n%an <%ae>%n%B")


class NewCommit:
    def __init__(self, heading: str, changes: list[Change]) -> None:
        about, _, rest = heading.partition("\n")
        self.author, _, self.message = rest.partition("\n")
        side, authored, committed, self.id, *self.parents = about.split()
        self.is_lost = side == "<"
        """Whether the commit is reachable from the stamp's commit but not from HEAD, as after a rebase."""
        self.authored, self.committed = int(authored), int(committed)
        self.changes = changes
        """Empty for a merge."""


class Since:
    """Starts its git commands in parallel.

    Reading an answer raises OSError or SubprocessError if git fails or is slow.
    """

    def __init__(self, checkout: Checkout, since: str) -> None:
        clean_environment(checkout)
        self._checkout = checkout
        self._running: list[subprocess.Popen[bytes]] = []
        self._commits = self._start(*_LOG, f"{since}...HEAD", "--")
        self._index = self._start("diff-index", *_CHANGES, "--cached", "--ita-invisible-in-index", since, "--")
        self._blobs = self._start("cat-file", "--batch")

    def close(self) -> None:
        for process in self._running:
            with process:
                process.kill()

    def commits(self) -> list[NewCommit]:
        """HEAD comes first."""
        return [NewCommit(*record) for record in diff.parse(_answer(self._commits))]

    def merged_commits(self) -> list[NewCommit]:
        """The commits that an unfinished merge brings in."""
        heads = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
        if os.path.exists(path := os.path.join(self._checkout.git_dir or "", "MERGE_HEAD")):
            with open(path, "rb") as file:
                heads = os.fsdecode(file.read()).split()
        if not heads:
            return []
        listed = _answer(self._start(*_LOG, "--end-of-options", *heads, "^HEAD", "--"))
        return [NewCommit(*record) for record in diff.parse(listed)]

    def changes(self) -> list[Change]:
        """From the stamp's commit to the index."""
        return dict(diff.parse(_answer(self._index))).get("", [])

    def blobs(self, ids: list[str]) -> dict[str, bytes]:
        """Raises ValueError if one is missing."""
        if not ids:
            return {}
        output = _answer(self._blobs, "".join(f"{id}\n" for id in ids).encode())
        found = {}
        at = 0
        for id in ids:
            start = output.index(b"\n", at) + 1
            at = start + int(output[at:start].split()[-1]) + 1
            found[id] = output[start : at - 1]
        return found

    def _start(self, *arguments: str) -> subprocess.Popen[bytes]:
        self._running.append(start(self._checkout, *arguments))
        return self._running[-1]


def _answer(process: subprocess.Popen[bytes], question: bytes = b"") -> bytes:
    output = process.communicate(question, timeout=_SECONDS)[0]
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, "git")
    return output
