"""Runs git so that no personal setting changes what it prints and nothing is ever fetched."""

import copy
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple

from living_memory.errors import Problem
from living_memory.git import diff
from living_memory.git.blobs import BlobReader
from living_memory.git.cache import WORTH_SAVING, Cache
from living_memory.git.checkout import Checkout
from living_memory.git.commits import Commits
from living_memory.git.diff import Change
from living_memory.git.disk import MIB, decode, read_text
from living_memory.git.setup import COMMAND, ENVIRONMENT, clean_environment, ignore_files, start
from living_memory.text import shell

_OF_HISTORY = ("log", "rev-list", "diff-tree", "merge-base")
_A_FEW = 2 * WORTH_SAVING
"""The caches are seldom more commits behind."""
_AT_ONCE = 60
"""Blob requests per batch. A batch must fit in the smallest pipe buffer, or we would deadlock with git."""
PARTIAL = (
    "This partial clone lacks old files, so what needs them is not judged. Clone without --filter: drop `filter` "
    "and `sparse-checkout` from actions/checkout, or the --filter from GitLab's GIT_FETCH_EXTRA_FLAGS."
)
SHALLOW = (
    "This clone is shallow, so what needs older history is not judged. Set `fetch-depth: 0` on "
    'actions/checkout or `GIT_DEPTH: "0"` in GitLab, or run `git fetch --unshallow`.'
)
NO_COMMITS = "The repository has no commits yet, so history is left out until one."
"""Hooks do not print this, since whoever makes the first commit knows it."""
_NO_GIT = "git was not found, so history cannot be read. Put git on PATH."


class GitError(Problem):
    pass


class Gap(NamedTuple):
    """Why git history is not all there."""

    kind: Literal["absent", "unreadable", "shallow", "partial"]
    """`absent` is no repository or no commits."""
    advice: str
    horizon: datetime | None = None
    """Closes up to this time may be missing or misdated."""


class Git:
    """One repository. Paths going in and out are relative to the project."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.head: str | None = None
        self.boundary: frozenset[str] = frozenset()
        """The commits at which a shallow clone is cut off."""
        self.gap: Gap | None = None
        self.usable = False
        self._reader: BlobReader | None = None
        self.unstaged: frozenset[str] = frozenset()
        """The paths from the top whose changes count as staged, although they are only in the working tree."""
        self._variables: dict[str, str] = {}
        """Those that point git to a scratch index, or cut its history off."""
        self._scratch: object = None
        if checkout.top is None:
            advice = "Not a git repository, so history is left out. Run `git init` and commit to include it."
            self.gap = Gap("absent", advice)
            return
        clean_environment(checkout)
        try:
            self._open(checkout.top)
        except GitError as error:
            self.gap = Gap("unreadable", str(error))

    def _open(self, top: str) -> None:
        answer = self.text("rev-parse", "--git-path", "shallow", "--verify", "--quiet", "HEAD", ok=(0, 1))
        shallow, _, head = answer.strip().partition("\n")
        self.usable = True
        self.head = head or None
        if not head:
            self.gap = Gap("absent", NO_COMMITS)
        elif os.path.isfile(path := self.checkout.to_read(os.path.join(top, shallow))):
            with open(path, encoding="ascii") as file:
                self.boundary = frozenset(file.read().split())

    def at(self, commit: str) -> "Git":
        """The same repository, with its history ending at `commit`."""
        earlier = copy.copy(self)
        earlier.head = commit
        earlier._reader = None
        vars(earlier).pop("commits", None)
        return earlier

    @contextmanager
    def without_history(self, head: str) -> Iterator["Git"]:
        """The same repository, as a clone of that commit alone would see it."""
        from tempfile import TemporaryDirectory

        with TemporaryDirectory() as folder:
            path = os.path.join(folder, "shallow")
            with open(path, "wb") as file:
                file.write(f"{head}\n".encode())
            shallow = self.at(head)
            shallow.boundary = frozenset([head])
            shallow._variables = self._variables | {"GIT_SHALLOW_FILE": path}
            yield shallow

    def redirect(self, scratch: object, variables: dict[str, str], unstaged: frozenset[str]) -> None:
        """From now on git uses another index and other objects, which exist for as long as `scratch` is held."""
        self._scratch, self._variables, self.unstaged = scratch, variables, unstaged
        self._reader = None
        for name in ("index", "tracked"):
            vars(self).pop(name, None)

    @cached_property
    def commits(self) -> Commits:
        """The index that all readers of history share."""
        return Commits(self.head or "", self.cache("commits"), self.run)

    def cache(self, name: str, inputs: object = None, *, is_resumable: bool = False) -> Cache:
        """A cache for what was read from history. Deepening a shallow clone empties it."""
        if "GIT_SHALLOW_FILE" in self._variables:  # It must not replace the cache of the whole history.
            return Cache(self.checkout, "")
        return Cache(self.checkout, name, [sorted(self.boundary), inputs], is_resumable=is_resumable)

    def commit_of(self, revision: str) -> str:
        """'' if there is no such commit."""
        if not self.head:
            return ""
        asked = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        return self.text(*asked, ok=(0, 1, 128)).strip()

    def header_of(self, commit: str) -> defaultdict[str, list[str]]:
        """The commit's own fields, such as `parent`, which a shallow clone would otherwise hide."""
        fields = defaultdict(list)
        for line in decode(self.blob(commit, MIB)[1]).partition("\n\n")[0].split("\n"):
            name, _, value = line.partition(" ")
            fields[name].append(value)
        return fields

    def time_of(self, commit: str) -> int:
        """When it was committed."""
        found = re.search(r" (\d+) \S+$", "".join(self.header_of(commit)["committer"]))
        return int(found[1]) if found else 0

    @cached_property
    def merging(self) -> list[str]:
        """The commits that an unfinished merge brings in. A pre-merge-commit hook has them only in its environment."""
        listed = (read_text(os.path.join(self.checkout.git_dir or "", "MERGE_HEAD"), "MERGE_HEAD") or "").split()
        listed = listed or [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
        return [commit for name in listed if (commit := self.commit_of(name))]

    def merge_base(self, revision: str) -> str:
        other = self.commit_of(revision)
        advice = SHALLOW if self.boundary else "Check the name, or fetch it."
        if not other:
            raise GitError(f"There is no commit {revision} in this clone. {advice}")
        base = self.text("merge-base", other, self.head or "", ok=(0, 1)).strip()
        if not base:
            raise GitError(f"{revision} shares no history with HEAD. {advice}")
        return base

    def run(self, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,), is_recent: bool = False) -> bytes:
        """With `is_recent`, the command reads only the commits since an earlier run."""
        return self._run(arguments, stdin, ok, self._variables, is_recent=is_recent)

    def _run(
        self,
        arguments: Sequence[str],
        stdin: bytes,
        ok: tuple[int, ...],
        variables: Mapping[str, str],
        *,
        is_recent: bool,
    ) -> bytes:
        if _reads_much_history(arguments, stdin) and not is_recent:
            code, output, errors = self._through_gitpython(arguments, stdin, variables)
        else:
            with self._start(arguments, variables) as process:
                output, errors = process.communicate(stdin)
            code = process.returncode
        if code not in ok:
            raise GitError(self._explain(_command_in(arguments), os.fsdecode(errors)))
        return output

    def _start(self, arguments: Sequence[str], variables: Mapping[str, str]) -> "subprocess.Popen[bytes]":
        try:
            return start(self.checkout, *arguments, environment=variables)
        except OSError as error:
            raise GitError(_NO_GIT) from error

    def _through_gitpython(
        self, arguments: Sequence[str], stdin: bytes, variables: Mapping[str, str]
    ) -> tuple[int, bytes, bytes]:
        import git

        running = git.Git(self.checkout.top).execute(
            [*COMMAND, *arguments], istream=subprocess.PIPE, as_process=True, env={**ENVIRONMENT, **variables}
        )
        output, errors = running.communicate(stdin)
        return running.returncode, output, errors

    def text(self, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> str:
        """For a command that prints ids and paths. The content of a file goes through `decode`."""
        return os.fsdecode(self.run(*arguments, stdin=stdin, ok=ok))

    def _run_without_attributes(self, *arguments: str, stdin: bytes) -> bytes:
        """An attribute such as `-diff` changes how alike git finds two files, and no option turns attributes off.

        So git gets no working tree, and a common directory that lacks `info/attributes`. It can be given only ids.
        """
        from tempfile import TemporaryDirectory

        files = {"shallow": "".join(f"{commit}\n" for commit in self.boundary)}
        if len(self.head or "") == 64:
            files["config"] = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
        with TemporaryDirectory() as common:
            os.mkdir(os.path.join(common, "refs"))
            for name, text in files.items():
                with open(os.path.join(common, name), "wb") as file:
                    file.write(text.encode())
            places = {"GIT_DIR": self.checkout.git_dir or "", "GIT_COMMON_DIR": common}
            places["GIT_OBJECT_DIRECTORY"] = os.environ.get("GIT_OBJECT_DIRECTORY", self.objects)
            bare = ("--bare", "-c", "attr.tree=", *arguments)
            return self._run(bare, stdin, (0,), places | self._variables, is_recent=False)

    @property
    def objects(self) -> str:
        return os.path.join(self.checkout.common_dir, "objects")

    @cached_property
    def is_partial(self) -> bool:
        """Each release of git words a missing object differently, but a partial clone always marks its packs."""
        packs = os.path.join(self.objects, "pack")
        return os.path.isdir(packs) and any(name.endswith(".promisor") for name in os.listdir(packs))

    def _explain(self, command: str, errors: str) -> str:
        if "safe.directory" in errors:
            return (
                "The repository belongs to another user, so git will not read it. If you trust it, run: "
                f"git config --global --add safe.directory {shell(self.checkout.top or '')}"
            )
        if self.is_partial:
            return PARTIAL
        cause = errors.strip().rpartition("\n")[2]
        return f"`git {command}` failed ({cause}). Check the repository with `git status` and `git fsck`."

    def pathspecs(self, names: Iterable[str]) -> list[str]:
        return ["--", *(f":(literal){self.checkout.prefix}{name}" for name in names)]

    def paths(self, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> list[str]:
        """Of the NUL-separated paths that a command prints, those inside the project."""
        prefix = self.checkout.prefix
        names = self.text(*arguments, stdin=stdin, ok=ok).split("\0")[:-1]
        return [name[len(prefix) :] for name in names if name.startswith(prefix)]

    @cached_property
    def index(self) -> dict[str, str]:
        """By path from the repository's top, the line `TAG MODE BLOB STAGE` of each staged file."""
        if not self.usable:
            return {}
        listed = self.text("ls-files", "-z", "-t", "--stage")
        width = listed.find("\t") + 1
        return {record[width:]: record for record in listed.split("\0")[:-1]}

    @cached_property
    def tracked(self) -> frozenset[str]:
        return self.checkout.own(self.index)

    def tracks(self, from_top: str) -> bool:
        self.checkout.watch.existence(from_top)
        return from_top in self.index

    def ignored(self, names: Iterable[str]) -> set[str]:
        """Which of these paths any of this developer's ignore files hides. Verdicts ask `Presence` instead."""
        listed = b"".join(os.fsencode(f"./{self.checkout.prefix}{name}\0") for name in names)
        if not listed or not self.usable:
            return set()
        answer = self.text("check-ignore", "--no-index", "--verbose", "-z", "--stdin", stdin=listed, ok=(0, 1))
        words = answer.split("\0")
        sources, patterns, paths = words[0:-1:4], words[2::4], words[3::4]
        for source in {*sources, *ignore_files(self.checkout)}:
            self.checkout.watch.file(os.path.join(self.checkout.top or "", source))
        hidden = (path for pattern, path in zip(patterns, paths, strict=True) if not pattern.startswith("!"))
        return {path[2 + len(self.checkout.prefix) :] for path in hidden}

    def blob(self, name: str, limit: int) -> tuple[int, bytes]:
        """An object's size and its first `limit` bytes. One process serves all the requests of a run."""
        reader = self._take_the_reader()
        reader.ask([name])
        size = self._size_from(reader)
        if size is None:
            self._reader = reader
            raise self._missing_object()
        if size <= limit:  # A new process is quicker than reading the rest.
            self._reader = reader
        return size, reader.content(min(size, limit))

    def blobs(self, names: Sequence[str], limit: int = sys.maxsize) -> Iterator[bytes]:
        """Many texts at once, in order. One that is binary, or larger than the limit, is empty."""
        if not names:
            return
        reader = self._take_the_reader()
        for at in range(len(names)):
            if at % _AT_ONCE == 0:
                reader.ask(names[at : at + _AT_ONCE])
            size = self._size_from(reader)
            if size is None and self.is_partial:
                raise self._missing_object()
            data = b"" if size is None else reader.text(size, limit)  # Some mirrors leave out the largest files.
            if at == len(names) - 1:
                self._reader = reader
            yield data

    def _take_the_reader(self) -> BlobReader:
        """It is put back only when it has no more answers to give, since a caller may stop early."""
        reader, self._reader = self._reader, None
        return reader or BlobReader(self._start(("cat-file", "--batch"), self._variables))

    def _size_from(self, reader: BlobReader) -> int | None:
        try:
            return reader.size()
        except EOFError:
            raise self._missing_object() from None

    def _missing_object(self) -> GitError:
        return GitError(self._explain("cat-file", "an object is missing"))

    def diffs(self, command: str, *arguments: str, stdin: bytes = b"") -> dict[str, list[Change]]:
        """The changes under each heading that `log` or `diff-tree --stdin` prints. Paths are from the top."""
        finds_renames = any(argument.startswith(("-M", "-C")) for argument in arguments)
        run = self._run_without_attributes if finds_renames else self.run
        return dict(diff.parse(run(command, *diff.RAW, *arguments, stdin=stdin)))

    def diff(self, command: str, *arguments: str) -> list[Change]:
        """Paths are from the top."""
        return self.diffs(command, *arguments, "--").get("", [])

    def changes(self, *arguments: str, stdin: bytes = b"", heading: str = "%H") -> dict[str, list[Change]]:
        """For each commit of a log, what it changed in the project."""
        commits = self.diffs("log", f"--format={heading}", "--no-renames", *arguments, stdin=stdin)
        prefix = self.checkout.prefix
        if not prefix:
            return commits
        return {
            commit: [item._replace(path=item.path[len(prefix) :]) for item in changes if item.path.startswith(prefix)]
            for commit, changes in commits.items()
        }


def _command_in(arguments: Sequence[str]) -> str:
    return next(word for word in arguments if not word.startswith("-") and "=" not in word)


def _reads_much_history(arguments: Sequence[str], stdin: bytes) -> bool:
    """GitPython reads history. It is not worth importing for the files of today, or for a few commits."""
    names_a_few = "--stdin" in arguments and stdin.count(b"\n") <= _A_FEW
    return _command_in(arguments) in _OF_HISTORY and not names_a_few
