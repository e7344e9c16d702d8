"""Tells whether a name is a rule, and which, as cheaply as the recorder needs: no git, and no PyYAML."""

import os
import posixpath
import re

from living_memory.model.places import AIOSON_RULES
from living_memory.repo.project import SETTINGS_FILES, Project
from living_memory.rules.places import place_of


def is_rule(project: Project, path: str, config: str | None) -> bool:
    if path.startswith("../") or not os.path.isfile(project.path(path)):
        return False
    return place_of(path) is not None or _is_listed(project, path, config)


def _is_listed(project: Project, path: str, config: str | None) -> bool:
    settings = config or next((project.readable(name) for name in SETTINGS_FILES if project.exists(name)), None)
    if not settings:
        return False
    from living_memory.formats.front_matter import Fields
    from living_memory.repo.files import read_text

    listed = Fields(read_text(settings, settings) or "").items("rules")
    # Most files differ from every glob in their plain beginning or end, and cost no glob library.
    ends = (re.split(r"[][*?{}()\\]", glob.removeprefix("./").strip("/")) for glob in listed)
    if not any(path.startswith(plain[0]) and path.endswith(plain[-1].lstrip("/")) for plain in ends):
        return False
    from living_memory.formats import globs

    return any(globs.matching(globs.expand(listed), [path]))


def rule_named(project: Project, typed: str) -> str:
    """The subject for a slug or a path with either slash. It is never absolute: the ledger is shared."""
    name = typed.strip().strip("`'\"").removeprefix("rule:").replace("\\", "/")
    if not name:
        return ""
    name = posixpath.normpath(name)
    if AIOSON_RULES in name:
        return "rule:" + name.partition(AIOSON_RULES)[2].removesuffix(".md")
    if re.match(r"/|~|\.\./|\w:/", name):
        name = name.removeprefix(project.root.replace(os.sep, "/") + "/")
        name = posixpath.basename(name) if re.match(r"/|~|\.\./|\w:/", name) else name
    return "rule:" + name
