"""The repository that `init` works on, and where its teammates and CI are to install living-memory from."""

import json
import os
import re
from functools import cached_property
from importlib import metadata
from typing import NamedTuple

from living_memory.errors import Problem, UsageError
from living_memory.git.checkout import Checkout, relative
from living_memory.git.disk import read_text
from living_memory.git.run import Git
from living_memory.install import json_edit

_RELEASE = re.compile(r"v?\d+\.\d+\.\d+\w*")
_JSON_MODELS = ("package.json", "biome.json", "biome.jsonc", "tsconfig.json", "composer.json", "renovate.json")


class Origin(NamedTuple):
    url: str
    rev: str

    @property
    def is_local(self) -> bool:
        return self.url.startswith("file:") or not re.match(r"[\w+]+://|[\w.-]+@[\w.-]+:", self.url)

    @property
    def requirement(self) -> str:
        """As pip spells it."""
        url = re.sub(r"^([\w.-]+@[\w.-]+):", r"ssh://\1/", self.url)
        return f"git+{url}" if self.rev == "HEAD" else f"git+{url}@{self.rev}"  # pip 23.0 fails on @HEAD.


class Site:
    """Names are from the repository's top, where hooks run and CI looks."""

    def __init__(self, git: Git, origin: Origin | None = None, encrypted: bool = False, syncs: bool = False) -> None:
        checkout = git.checkout
        if not (git.usable and checkout.top and checkout.state_dir):
            raise Problem(f"Nothing was changed. {git.gap.advice if git.gap else ''}")
        self.git = git
        self.origin = origin
        self.encrypted = encrypted
        self.syncs = syncs
        """Whether the git hook is to share evidence, through `--sync`."""
        self.top = Checkout(checkout.top)
        self.state_dir = checkout.state_dir
        self._common_dir = checkout.common_dir
        self.prefix = checkout.prefix
        self.folder = checkout.prefix[:-1]
        self.suffix = re.sub(r"[\W_]+", "-", f"/{self.prefix}".lower()).rstrip("-")
        """Each project of a monorepo gets files and jobs of its own."""

    @cached_property
    def git_at_top(self) -> Git:
        return Git(self.top) if self.prefix else self.git

    def in_git_dir(self, name: str) -> str:
        return relative(os.path.join(self._common_dir, name), self.top.root)

    def is_private(self, name: str) -> bool:
        """Whether it is one of this clone's own hooks or ignore files."""
        parent, folder = os.path.split(os.path.dirname(os.path.realpath(self.top.path(name))))
        return parent == self._common_dir and folder in ("hooks", "info")

    def writable(self, name: str) -> str:
        if self.is_private(name):
            return os.path.realpath(self.top.path(name))
        if self.top.resolve(name) is None:
            raise Problem("it lies outside this repository's working tree")
        return self.top.writable(name)

    def text(self, name: str) -> str:
        """The file's text, or '' if it cannot be read. Planning an edit of that file reports the cause."""
        try:
            return read_text(self.top.path(name), name, cut=True) or ""
        except Problem:
            return ""

    def first_of(self, *names: str) -> str | None:
        return next((name for name in names if os.path.isfile(self.top.path(name))), None)

    @cached_property
    def hooks_path(self) -> str:
        return self.git.text("config", "--path", "core.hooksPath", ok=(0, 1)).rstrip("\n")

    @cached_property
    def hook(self) -> str:
        """The file that git runs before a commit, if it is there."""
        name = os.path.join(self.hooks_path or self.in_git_dir("hooks"), "pre-commit")
        inside = relative(self.top.path(name), self.top.root)
        return name if inside.startswith("../") else inside

    @property
    def hook_runs(self) -> bool:
        return bool(self.first_of(self.hook)) and os.access(self.top.path(self.hook), os.X_OK)

    @cached_property
    def json_indent(self) -> str:
        """The indent for a new JSON file, copied from existing ones, since formatters want one indent everywhere."""
        for name in _JSON_MODELS:
            if indent := json_edit.indent_of(self.text(name)):
                return indent
        return "  "


def find_origin(repo: str | None, rev: str | None) -> Origin | None:
    """None for a wheel or a plain folder, which nobody else can install from."""
    origin = _installed_from()
    if repo and not (origin and origin.url == _without_secrets(repo)):
        origin = Origin(_without_secrets(repo), "HEAD")
    if origin:
        return Origin(origin.url, rev or _pinned(origin))
    if rev:
        raise UsageError("--rev needs --repo, because this copy was not installed from a git URL.")
    return None


def _installed_from() -> Origin | None:
    try:
        found = json.loads(metadata.distribution("living-memory-hooks").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    vcs = found.get("vcs_info", {})
    if vcs.get("vcs") != "git":
        return None
    revision = vcs.get("requested_revision", "")
    if not _RELEASE.fullmatch(revision):  # It may be a branch, which would move.
        revision = vcs.get("commit_id") or "HEAD"
    return Origin(_without_secrets(found["url"]), revision)


def _pinned(origin: Origin) -> str:
    """A release's tag or else the commit, where the repository is on this machine. No server is asked."""
    folder = origin.url.removeprefix("file://")
    if not os.path.exists(os.path.join(folder, ".git")):
        return origin.rev
    git = Git(Checkout(folder))
    if not (commit := git.commit_of(origin.rev)):
        return origin.rev
    tags = git.run("tag", "--no-column", "--sort=-v:refname", "--points-at", commit).decode().split()
    return next((tag for tag in tags if _RELEASE.fullmatch(tag)), commit)


def _without_secrets(url: str) -> str:
    """The URL is about to be committed."""
    return re.sub(r"^(https?://)[^/]*@", r"\1", url.removeprefix("git+"))
