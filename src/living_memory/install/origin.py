"""Where this installation came from, so that teammates and CI can install the same."""

import json
import os
import re
from importlib import metadata
from typing import NamedTuple

from living_memory.model.errors import UsageError
from living_memory.repo.git import Git
from living_memory.repo.project import Project

_RELEASE = r"v?\d+\.\d+\.\d+\w*"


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
        return f"git+{url}" + ("" if self.rev == "HEAD" else f"@{self.rev}")  # pip 23.0 fails on @HEAD.


def find_origin(repo: str | None, rev: str | None) -> Origin | None:
    """None for a wheel or a plain folder, which nobody else can install from."""
    url, installed = _installed_from()
    if repo and _clean(repo) != url:
        url, installed = _clean(repo), None
    if rev and not url:
        raise UsageError("--rev needs --repo, because this copy was not installed from a git URL.")
    return Origin(url, rev or _pinned(url, installed or "HEAD")) if url else None


def _pinned(url: str, revision: str) -> str:
    """A release's tag or else the commit, where the repository is on this machine. No server is asked."""
    folder = url.removeprefix("file://")
    if not os.path.exists(os.path.join(folder, ".git")):
        return revision
    git = Git(Project(folder))
    commit = git.commit_of(revision)
    tags = git.run("tag", "--no-column", "--sort=-v:refname", "--points-at", commit).decode().split() if commit else []
    return next((tag for tag in tags if re.fullmatch(_RELEASE, tag)), commit or revision)


def _installed_from() -> tuple[str | None, str | None]:
    try:
        found = json.loads(metadata.distribution("living-memory-hooks").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None, None
    vcs = found.get("vcs_info", {})
    # What pip was asked for may be a branch, which would move.
    revision = vcs.get(
        "requested_revision" if re.fullmatch(_RELEASE, vcs.get("requested_revision", "")) else "commit_id"
    )
    return (_clean(found["url"]), revision) if vcs.get("vcs") == "git" else (None, None)


def _clean(url: str) -> str:
    """Without a token or password: the URL is about to be committed."""
    return re.sub(r"^(https?://)[^/]*@", r"\1", url.removeprefix("git+"))
