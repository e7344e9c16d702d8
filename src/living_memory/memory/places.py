"""What a path is to the agents, and which rule a name means. Light enough for the recorder: no git, no PyYAML."""

import os
import posixpath
import re
from collections.abc import Iterator

from living_memory.git.checkout import SETTINGS_FILES, Checkout, relative
from living_memory.memory.agents import AGENTS, AIOSON_RULES, Agent, Role, RuleFormat

# Memory below these folders belongs to a fixture or to someone else's code.
_FOREIGN = {
    *("node_modules", "vendor", "vendored", "third_party", "third-party", "site-packages", ".venv"),
    *("fixtures", "fixture", "__fixtures__", "testdata", "test-data", "test_data", "test-fixtures"),
    *("__snapshots__", ".living-memory"),
}
_TEMPLATES = {"template", "templates"}
# These may have an AGENTS.md of their own, but an agent's folder inside them is a specimen.
_SPECIMENS = {"__tests__", "test", "tests", "example", "examples", "samples", "scaffold", "skeleton", "stubs"}
_JUNK = (".bak", ".log", ".tmp", ".swp", ".DS_Store", ".gitkeep", ".png", ".jpg", ".svg", ".pdf")
_PRIVATE = (
    r"(?i)\.(?:env|envrc|pem|key|npmrc|pypirc|netrc|tfvars|dev\.vars)$|(?:^|/)\.env[._-]|\.local\.(?:md|json|ya?ml|toml)$"
    r"|(?:secret|credential)s?(?:/[^/]*|[^/]*)\.(?:json|ya?ml|toml|ini|txt|properties)$"
    # Settings in a hidden folder or file, which most agents have. CI's own are left out.
    r"|(?:^|/)(?:\.(?!github/workflows/|gitlab|circleci/|pre-commit)|opencode\.|mcp\.).*(?:jsonc?|toml|ya?ml)$"
)
_OWNERS = {sign: agent for agent, row in AGENTS.items() for sign in row.signs}


class Folder:
    """A folder of rules, skills, commands, subagents or documents, and all the agents that read it."""

    def __init__(self, path: str, role: Role, rules: RuleFormat) -> None:
        self.path = path
        self.role = role
        self.rules = rules
        self.suffixes: tuple[str, ...] = ()
        self.readers: frozenset[Agent] = frozenset()
        self.agent = _OWNERS.get(path.partition("/")[0]) or _OWNERS.get(path[:-1], Agent.SHARED)

    def holds(self, name: str) -> bool:
        if not name.endswith(self.suffixes) or name.endswith(_JUNK):
            return False
        parts = name.lower().split("/")
        if self.agent is Agent.AIOSON:
            return parts[-1] != "readme.md" and not any(part.startswith("_") for part in parts)
        if self.role is Role.RULE:
            return not (self.path == ".clinerules/" and name.startswith("hooks/"))
        if self.role is Role.SKILL:
            return len(parts) == 2
        return self.role is Role.DOCUMENT or parts[-1] != "readme.md"


def _folders() -> dict[str, Folder]:
    folders: dict[str, Folder] = {}
    for agent, row in AGENTS.items():
        listed = [(path, Role.RULE, rules.suffixes, rules) for path, rules in row.rules.items()]
        listed += [(path, Role.SKILL, ("/SKILL.md",), RuleFormat()) for path in row.skills]
        by_role = {Role.COMMAND: row.commands, Role.SUBAGENT: row.subagents, Role.DOCUMENT: row.documents}
        for role, globs in by_role.items():
            listed += [(path, role, (suffix,), RuleFormat()) for path, suffix in (glob.split("*") for glob in globs)]
        for path, role, suffixes, rules in listed:
            for name in {path, path.replace("-MODE", "")}:
                folder = folders.setdefault(name, Folder(name, role, rules))
                folder.suffixes += tuple(suffix for suffix in suffixes if suffix not in folder.suffixes)
                folder.readers |= {agent}
    return folders


FOLDERS = _folders()
TOPS = frozenset(path.partition("/")[0] for path in FOLDERS)
ALWAYS_ON = frozenset(name for row in AGENTS.values() for name in row.always)
NESTED = tuple(sorted({f"/{name}" for row in AGENTS.values() for name in row.nested}, key=len, reverse=True))
_ALWAYS_ON_ENDINGS = tuple(f"/{name}" for name in ALWAYS_ON)
_IN_A_FOLDER = "|".join(re.escape(f"/{path.partition('MODE')[0]}") for path in FOLDERS)
"""A pattern that is left uncompiled, so that importing this module stays quick."""


def folder_of(path: str) -> tuple[Folder, str, str] | None:
    """The agents' folder that a path lies in, the folder that this governs ('' or 'sub/'), and the rest."""
    parts = path.split("/")
    for at, part in enumerate(parts[:-1]):
        if part not in TOPS:
            continue
        second, dash, _ = parts[at + 1].partition("-")
        for name in (f"{part}/{parts[at + 1]}/", f"{part}/{second}{dash}MODE/", f"{part}/"):
            if (folder := FOLDERS.get(name)) and (rest := "/".join(parts[at + name.count("/") :])):
                above = {part.lower() for part in parts[:at]}
                is_a_specimen = any(part in _SPECIMENS or "template" in part or "{{" in part for part in above)
                if is_a_specimen or above & _FOREIGN or (at and folder.agent is Agent.AIOSON):
                    return None
                return folder, "".join(f"{part}/" for part in parts[:at]), rest
    return None


def place_of(path: str) -> tuple[Folder, str] | None:
    """For a rule, a skill, a command or a subagent: its folder, and the folder that it governs."""
    if found := folder_of(path):
        folder, base, rest = found
        if folder.role is not Role.DOCUMENT and folder.holds(rest):
            return folder, base
    return None


def always_on(path: str) -> tuple[frozenset[Agent], str] | None:
    """For a file such as AGENTS.md: its readers, and the folder that it governs."""
    if path in ALWAYS_ON:
        return frozenset(agent for agent, row in AGENTS.items() if path in row.always), ""
    name = next((name[1:] for name in NESTED if path.endswith(name)), None)
    if not name:
        return None
    base = path.removesuffix(name)
    if (_FOREIGN | _TEMPLATES).intersection(base.lower().split("/")) or folder_of(path):
        return None
    return frozenset(agent for agent, row in AGENTS.items() if name in row.nested), base


def is_foreign(path: str) -> bool:
    return not _FOREIGN.isdisjoint(path.lower().split("/")[:-1])


def may_be_memory(path: str) -> bool:
    """By its name alone. It also holds for a path from the top of a monorepo."""
    rooted = f"/{path}"
    if rooted.endswith(_ALWAYS_ON_ENDINGS):
        return True
    return path.endswith((".md", ".mdc")) and bool(re.search(_IN_A_FOLDER, rooted))


def is_private(path: str) -> bool:
    """Whether such a file may hold secrets or be one developer's own, as `.env` or an agent's settings do."""
    return bool(re.search(_PRIVATE, path))


def is_a_source(path: str) -> bool:
    """Whether a generator writes the agents' files from it."""
    place = folder_of(path)
    return place is not None and any(AGENTS[agent].is_generator for agent in place[0].readers)


def subject_of(path: str) -> str:
    if path.startswith(AIOSON_RULES):
        return "rule:" + path[len(AIOSON_RULES) :].removesuffix(".md")
    return "rule:" + path


def is_rule(checkout: Checkout, path: str, config: str | None) -> bool:
    if path.startswith("../") or not os.path.isfile(checkout.path(path)):
        return False
    return place_of(path) is not None or _is_listed(checkout, path, config)


def linked_name(checkout: Checkout, path: str, near: str) -> str | None:
    """The rule that is a symlink to this file, in the agents' folders at or above `near`. Clients report real paths."""
    if not path.endswith((".md", ".mdc")) or not (real := checkout.resolve(path)):
        return None
    for above in dict.fromkeys((*folders_up(os.path.realpath(near)), checkout.root)):
        if not os.path.isdir(above):
            continue
        tops = os.listdir(above)
        for folder in (folder for name, folder in FOLDERS.items() if name.partition("/")[0] in tops):
            start = relative(os.path.join(above, folder.path), checkout.root)
            depth = 2 if folder.role is Role.SKILL else 4
            for link in (start, *_links(checkout, start, depth)):
                target = checkout.resolve(link)
                if target and f"{real}/".startswith(f"{target}/") and place_of(name := link + real[len(target) :]):
                    return name
    return None


def _links(checkout: Checkout, folder: str, depth: int) -> Iterator[str]:
    if not depth or not os.path.isdir(checkout.path(folder)):
        return
    for entry in list(os.scandir(checkout.path(folder))):
        if entry.is_symlink():
            yield f"{folder}/{entry.name}"
        elif entry.is_dir():
            yield from _links(checkout, f"{folder}/{entry.name}", depth - 1)


def folders_up(folder: str) -> Iterator[str]:
    """A folder and those above it, as far as the repository's top."""
    yield folder
    while not os.path.exists(os.path.join(folder, ".git")) and os.path.dirname(folder) != folder:
        folder = os.path.dirname(folder)
        yield folder


def _is_listed(checkout: Checkout, path: str, config: str | None) -> bool:
    settings = config or next((checkout.readable(name) for name in SETTINGS_FILES if checkout.exists(name)), None)
    if not settings:
        return False
    from living_memory.front_matter import Fields
    from living_memory.git.disk import read_text

    listed = Fields(read_text(settings, settings) or "").items("rules")
    # Most files differ from every glob in their plain beginning or end, and cost no glob library.
    ends = (re.split(r"[][*?{}()\\]", glob.removeprefix("./").strip("/")) for glob in listed)
    if not any(path.startswith(plain[0]) and path.endswith(plain[-1].lstrip("/")) for plain in ends):
        return False
    from living_memory.memory import globs

    return any(globs.matching(globs.expand(listed), [path]))


def rule_named(checkout: Checkout, typed: str) -> str:
    """The subject for a slug or a path with either slash. It is never absolute: the ledger is shared."""
    name = typed.strip().strip("`'\"").removeprefix("rule:").replace("\\", "/")
    if not name:
        return ""
    name = posixpath.normpath(name)
    if AIOSON_RULES in name:
        return "rule:" + name.partition(AIOSON_RULES)[2].removesuffix(".md")
    name = name.removeprefix(checkout.root.replace(os.sep, "/") + "/")
    if re.match(r"/|~|\.\./|\w:/", name):
        name = posixpath.basename(name)
    return "rule:" + name
