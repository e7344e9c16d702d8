"""What the hook managers have in common: the questions that `init` asks each, and our hook as a line of shell."""

import os
import posixpath
import re
import shlex
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

from living_memory.install.edit import Addition
from living_memory.install.site import Site

_ONLY_OURS = re.compile(r"command -v living-memory >/dev/null (?:&& living-memory [^;&|\n]+)+\|\| true")
_CALL = re.compile(r"""(living-memory["']?\s+hook\b)([^;&|\n]*)""")
_SYNC_CALL = re.compile(r"""living-memory["']?\s+(?:sync\b|hook\b(?=[^;&|\n]*--sync))([^;&|\n]*)""")


class Manager(ABC):
    title: ClassVar[str]
    switches: ClassVar[dict[str, str]] = {}
    """The environment variables that make it skip our hook, each with a pattern for the values that do."""

    def __init__(self, site: Site) -> None:
        self.site = site

    @abstractmethod
    def is_running(self) -> bool:
        """Whether git's pre-commit hook runs this manager."""

    @abstractmethod
    def is_configured(self) -> bool: ...

    @abstractmethod
    def addition(self) -> Addition: ...

    @abstractmethod
    def steps_left(self) -> list[str]:
        """Once `addition` is in place, what still keeps a commit from running the hook."""

    def possible_obstacles(self) -> list[str]:
        """What may keep a commit from running the hook, where that cannot be told from here."""
        names = [name for name, values in self.switches.items() if re.fullmatch(values, os.environ.get(name, ""))]
        return [f"{name} is set in this shell, and can skip the hook." for name in names]

    def steps_after_removal(self) -> list[str]:
        return []


def command(site: Site) -> str:
    """It succeeds even if living-memory fails."""
    options = " --sync" if site.syncs else ""
    if site.folder:
        options += f" --project={shlex.quote(site.folder)}"
    return f"command -v living-memory >/dev/null && living-memory hook{options} || true"


def commands_in(site: Site, text: str) -> list[str]:
    """What `--remove` may cut out: our command for this project, with whatever options it has in `text`."""
    return [
        command(site),
        with_sync(site, command(site)),
        *(found for found in _ONLY_OURS.findall(text) if runs_hook(site, found)),
    ]


def runs_hook(site: Site, text: str) -> bool:
    return any(project_in(options) == site.folder for _, options in _CALL.findall(without_comments(text)))


def runs_sync(site: Site, text: str) -> bool:
    return site.folder in map(project_in, _SYNC_CALL.findall(without_comments(text)))


def with_sync(site: Site, text: str) -> str:
    """Gives this project's call of the hook `--sync`, unless `text` already syncs."""
    if runs_sync(site, text):
        return text

    def extended(call: re.Match[str]) -> str:
        if project_in(call[2]) != site.folder:
            return call[0]
        return f"{call[1]} --sync{call[2]}"

    lines = text.splitlines(keepends=True)
    return "".join(_CALL.sub(extended, line) if without_comments(line) == line else line for line in lines)


def purpose(site: Site, hook: str) -> str:
    """`--sync` is named, since it may be all that is new."""
    return f"{hook} with --sync" if site.syncs else hook


def addition(site: Site, name: str, snippet: str, add: Callable[[str], str], remove: Callable[[str], str]) -> Addition:
    """Our command as a line of shell in the file `name`. A line that is already there may gain `--sync`."""

    def add_or_extend(text: str) -> str:
        if site.syncs and runs_hook(site, text):
            return with_sync(site, text)
        return add(text)

    return Addition(name, purpose(site, "the hook"), snippet, add_or_extend, remove, extends_ours=True)


def without_comments(text: str) -> str:
    return re.sub(r"(?m)^[ \t]*(?:#|//).*", "", text)


def project_in(words: str) -> str:
    """The folder that a command or a list of arguments names, spelled as `Site.folder` is."""
    found = re.search(r"""--project(?:=|["']?,?\s+)(?:"([^"]*)"|'([^']*)'|([^\s"';&|]*))""", words)
    return as_folder("".join(found.groups(""))) if found else ""


def as_folder(typed: str) -> str:
    return "/".join(part for part in typed.split("/") if part not in ("", "."))


def running_script(site: Site) -> str:
    """The text of the script that runs before a commit, looking past husky's wrapper. '' if none runs."""
    if not site.hook_runs:
        return ""
    return site.text(script_behind_husky(site) or site.hook)


def script_behind_husky(site: Site) -> str | None:
    """husky points core.hooksPath at `.husky/_`, whose files run those in `.husky`. Up to 8, at `.husky` itself."""
    folder = posixpath.dirname(site.hook).removesuffix("/_")
    if site.hooks_path and (folder.endswith(".husky") or site.first_of(f"{folder}/_/h", f"{folder}/_/husky.sh")):
        return f"{folder}/pre-commit"
    return None


def steps_to_get_the_command(site: Site) -> list[str]:
    found = shutil.which("living-memory")
    if found and "archive-v0" not in found:  # There, uvx has put it on PATH for this one run.
        return []
    source = shlex.quote(site.origin.requirement) if site.origin else "SOURCE"
    return [f"Put living-memory on your PATH, for example with `pipx install {source}`."]
