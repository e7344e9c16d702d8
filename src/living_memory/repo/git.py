"""Runs git through GitPython's command wrapper.

Its object API is slow, ignores GIT_INDEX_FILE, and fails on SHA-256, reftable and index v4.
"""

import copy
import glob
import os
import subprocess
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from living_memory.model.errors import Problem
from living_memory.model.text import shell
from living_memory.model.timeline import Gap
from living_memory.repo.project import Project

# Personal settings that would change what git prints, and so give CI another answer.
_NEUTRAL = (
    *("log.showSignature=false", "log.follow=false", "log.showRoot=true", "diff.relative=false"),
    *("i18n.logOutputEncoding=UTF-8", "color.ui=false", "core.fsmonitor=false", "core.excludesFile="),
)
# The last two keep a partial clone from fetching on demand.
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_FLUSH": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
}
RAW_DIFF = ("--raw", "--no-renames", "--no-abbrev", "-z")


class GitError(Problem):
    pass


class Git:
    """One repository. Paths going in and out are relative to the project."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.head: str | None = None
        self.boundary: frozenset[str] = frozenset()
        """The commits at which a shallow clone is cut off."""
        self.gap: Gap | None = None
        self.usable = False
        self._reader: Any = None
        if project.top is None:
            advice = "Not a git repository, so history is left out. Run `git init` and commit to include it."
            self.gap = Gap("absent", advice)
            return
        _forget_other_repositories(project)
        try:
            self._open(project.top)
        except ImportError:
            self.gap = Gap("unreadable", "git was not found, so history cannot be read. Put git on PATH.")
        except GitError as error:
            self.gap = Gap("unreadable", str(error))

    def _open(self, top: str) -> None:
        import git

        self._command = git.Git(top)
        answer = self.run("rev-parse", "--git-path", "shallow", "--verify", "--quiet", "HEAD", ok=(0, 1))
        shallow, _, head = os.fsdecode(answer).strip().partition("\n")
        self.usable, self.head = True, head or None
        if not head:
            self.gap = Gap("absent", "The repository has no commits yet, so history is left out until one.")
        elif os.path.isfile(shallow := os.path.join(top, shallow)):
            with open(shallow, encoding="ascii") as file:
                self.boundary = frozenset(file.read().split())

    def at(self, commit: str) -> "Git":
        """The same repository, with its history ending at `commit`."""
        earlier = copy.copy(self)
        earlier.head = commit
        return earlier

    def start(self, *arguments: str) -> Any:
        """GitPython's wrapper of the running process, which ends it when it is dropped."""
        options = [word for setting in _NEUTRAL for word in ("-c", setting)]
        command: list[str] = [self._command.GIT_PYTHON_GIT_EXECUTABLE or "git", *options, *arguments]
        execute: Any = self._command.execute
        return execute(command, istream=subprocess.PIPE, as_process=True, env=_ENVIRONMENT)

    def run(self, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        running = self.start(*arguments)
        output, errors = running.proc.communicate(stdin)
        if running.proc.returncode not in ok:
            raise GitError(self._explain(arguments[0], os.fsdecode(errors)))
        return bytes(output)

    def _explain(self, command: str, errors: str) -> str:
        if "safe.directory" in errors:
            return (
                "The repository belongs to another user, so git will not read it. If you trust it, run: "
                f"git config --global --add safe.directory {shell(self.project.top or '')}"
            )
        # Each release of git words a missing object differently, but a partial clone always marks its packs.
        common = os.path.dirname(self.project.state_dir or "")
        if glob.glob(os.path.join(glob.escape(common), "objects", "pack", "*.promisor")):
            return (
                "This partial clone lacks the old files that the timeline is read from. Clone without "
                "--filter: drop `filter` and `sparse-checkout` from actions/checkout, or the --filter "
                "from GitLab's GIT_FETCH_EXTRA_FLAGS."
            )
        cause = errors.strip().rpartition("\n")[2]
        return f"`git {command}` failed ({cause}). Check the repository with `git status` and `git fsck`."

    def pathspecs(self, names: Iterable[str]) -> list[str]:
        return ["--", *(f":(literal){self.project.prefix}{name}" for name in names)]

    def paths(self, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> list[str]:
        """The project's share of a NUL-separated list of paths."""
        prefix = self.project.prefix
        names = os.fsdecode(self.run(*arguments, stdin=stdin, ok=ok)).split("\0")[:-1]
        return [name[len(prefix) :] for name in names if name.startswith(prefix)] if prefix else names

    @cached_property
    def index(self) -> dict[str, str]:
        """By path from the repository's top, the line `TAG MODE BLOB STAGE` of each staged file."""
        listed = os.fsdecode(self.run("ls-files", "-z", "-t", "--stage")) if self.usable else ""
        width = listed.find("\t") + 1
        return {record[width:]: record for record in listed.split("\0")[:-1]}

    @cached_property
    def tracked(self) -> frozenset[str]:
        return self.project.own(self.index)

    def tracks(self, from_top: str) -> bool:
        return from_top in self.index

    def ignored(self, names: Iterable[str]) -> set[str]:
        """Which of these paths the ignore rules cover. They need not exist."""
        listed = b"".join(os.fsencode(f"./{self.project.prefix}{name}\0") for name in names)
        if not listed or not self.usable:
            return set()
        found = self.run("check-ignore", "--no-index", "-z", "--stdin", stdin=listed, ok=(0, 1))
        return {name[2 + len(self.project.prefix) :] for name in os.fsdecode(found).split("\0")[:-1]}

    def blob(self, name: str, limit: int) -> tuple[int, bytes]:
        """An object's size and its first `limit` bytes. One process serves all the requests of a run."""
        reader = self._reader = self._reader or self.start("cat-file", "--batch")
        reader.stdin.write(f"{name}\n".encode())
        reader.stdin.flush()
        answer = reader.stdout.readline().split()
        if not answer or not answer[-1].isdigit():
            self._reader = reader if answer else None  # Some releases of git die of a missing object.
            raise GitError(self._explain("cat-file", "an object is missing"))
        size = int(answer[-1])
        data = reader.stdout.read(min(size, limit) + 1)[:-1]
        self._reader = reader if size <= limit else None  # Quicker than reading the rest.
        return size, data

    def changes(self, *arguments: str, stdin: bytes = b"") -> dict[str, list[tuple[str, str, str]]]:
        """For each commit of a log, the status, new blob and path of what it changed in the project."""
        output = self.run("log", "--format=%H", *RAW_DIFF, *arguments, stdin=stdin)
        fields = iter(os.fsdecode(output).split("\0"))
        commits: dict[str, list[tuple[str, str, str]]] = {}
        current: list[tuple[str, str, str]] = []
        prefix = self.project.prefix
        for field in map(str.strip, fields):
            if field.startswith(":"):
                _, blob, status = field.rsplit(" ", 2)
                if (path := next(fields)).startswith(prefix):
                    current.append((status, blob, path[len(prefix) :]))
            elif field:
                current = commits.setdefault(field, [])
        return commits


def _forget_other_repositories(project: Project) -> None:
    """A hook inherits variables that may describe another repository than the project's.

    They are dropped, not corrected: an explicit GIT_DIR would switch off git's ownership check.
    """
    for name in ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_LITERAL_PATHSPECS"):
        os.environ.pop(name, None)
    if index := os.environ.pop("GIT_INDEX_FILE", None):
        for start in (os.getcwd(), project.top or ""):
            if os.path.realpath(os.path.dirname(os.path.join(start, index))) == project.git_dir:
                os.environ["GIT_INDEX_FILE"] = os.path.join(start, index)
