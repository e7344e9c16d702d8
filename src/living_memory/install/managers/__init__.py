"""The hook managers that `init` can reach: one module each, with the functions of `Manager`."""

from typing import Protocol

from living_memory.install.edit import Part
from living_memory.install.managers import husky, lefthook, plain, pre_commit, prek, script, simple_git_hooks
from living_memory.install.site import Site


class Manager(Protocol):
    @property
    def TITLE(self) -> str: ...

    def is_running(self, site: Site) -> bool:
        """Whether the file that git runs before a commit leads to it."""
        ...

    def is_configured(self, site: Site) -> bool: ...

    def part(self, site: Site) -> Part: ...

    def steps_left(self, site: Site) -> list[str]:
        """Once `part` is in place, what still keeps a commit from running the hook."""
        ...

    def steps_after_removal(self, site: Site) -> list[str]: ...


# A script may hand over to another manager, so husky and the plain hook are asked last whether they run.
MANAGERS: tuple[Manager, ...] = (lefthook, simple_git_hooks, prek, pre_commit, husky, plain)


def choose(site: Site) -> Manager:
    if script.runs_hook(site, husky.calls(site)) and not simple_git_hooks.is_running(site):
        return husky if husky.is_running(site) else plain
    if running := next((manager for manager in MANAGERS if manager.is_running(site)), None):
        return running
    # husky sets core.hooksPath anew. With one in place, the others refuse to install, or write into that folder.
    if husky.is_configured(site) and site.top.resolve(site.hook) is None:
        return husky
    configured = (manager for manager in MANAGERS if manager.is_configured(site))
    return plain if site.hooks_path else next(configured, pre_commit)
