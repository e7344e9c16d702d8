"""Where this installation came from, so that teammates and CI can install the same."""

import json
import re
from importlib import metadata
from typing import NamedTuple

from living_memory.model.errors import UsageError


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
    url, commit = _installed_from()
    if repo and _clean(repo) != url:
        url, commit = _clean(repo), None
    if rev and not url:
        raise UsageError("--rev needs --repo, because this copy was not installed from a git URL.")
    return Origin(url, rev or commit or "HEAD") if url else None


def _installed_from() -> tuple[str | None, str | None]:
    try:
        found = json.loads(metadata.distribution("living-memory-hooks").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None, None
    vcs = found.get("vcs_info", {})
    return (_clean(found["url"]), vcs.get("commit_id")) if vcs.get("vcs") == "git" else (None, None)


def _clean(url: str) -> str:
    """Without a token or password: the URL is about to be committed."""
    return re.sub(r"^(https?://)[^/]*@", r"\1", url.removeprefix("git+"))
