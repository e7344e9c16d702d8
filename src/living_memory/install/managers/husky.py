"""husky points core.hooksPath at `.husky/_`, whose files run their namesakes in `.husky`. Up to 8, at `.husky`."""

import os
import posixpath

from living_memory.install.edit import Part
from living_memory.install.managers import script
from living_memory.install.site import Site

TITLE = "husky"


def script_of(site: Site) -> str | None:
    """The team's own script, if core.hooksPath is husky's."""
    folder = posixpath.dirname(site.hook).removesuffix("/_")
    is_huskys = folder.endswith(".husky") or site.first_of(f"{folder}/_/h", f"{folder}/_/husky.sh")
    return f"{folder}/pre-commit" if site.hooks_path and is_huskys else None


def calls(site: Site) -> str:
    """The code that git reaches before a commit."""
    return site.text(script_of(site) or site.hook) if site.hook_runs else ""


def is_running(site: Site) -> bool:
    return bool(script_of(site))


def is_configured(site: Site) -> bool:
    return os.path.isdir(site.top.path(".husky"))


def part(site: Site) -> Part:
    return script.part(site, script_of(site) or ".husky/pre-commit")


def steps_left(site: Site) -> list[str]:
    steps = [] if is_running(site) and site.hook_runs else ["Run `npx husky` (up to husky 8, `npx husky install`)."]
    return steps + script.steps_to_get_the_command(site)


def steps_after_removal(site: Site) -> list[str]:
    return []
