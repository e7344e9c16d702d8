"""The scripts that package.json, a Makefile, a justfile or a Taskfile offers."""

import json
import re
from collections.abc import Callable
from typing import NamedTuple


class Manifest(NamedTuple):
    names: tuple[str, ...]
    offers: Callable[[str, str], bool]
    """Whether a text defines a script."""
    parts: tuple[str, ...] = ()
    """The endings of the files that it can include."""


def package(text: str) -> dict[str, object]:
    """Raises ValueError for a text that is no JSON object."""
    try:
        found = json.loads(text)
    except RecursionError as error:
        raise ValueError from error
    if not isinstance(found, dict):
        raise ValueError
    return found


def _in_package(text: str, name: str) -> bool:
    scripts = package(text).get("scripts") if f'"{name}"' in text else None
    return isinstance(scripts, dict) and name in scripts


def _in_makefile(text: str, name: str) -> bool:
    for targets in re.findall(r"(?m)^([^\s:#=][^:#=\n]*)::?(?![:=])", text.replace("\\\n", " ")):
        for target in targets.split():
            head, stem, tail = target.partition("%")
            if target == name or (stem and head + tail and name.startswith(head) and name.endswith(tail)):
                return True
            # A list of targets in a variable.
            if target.startswith("$") and re.search(rf"(?m)^[^\t#\n]*=(?:.*\s)?{re.escape(name)}(?:\s|$)", text):
                return True
    return False


def _in_justfile(text: str, name: str) -> bool:
    first = re.escape(name.partition("::")[0])
    return bool(re.search(rf"(?m)^(?:@?{first}(?:\s[^\n]*?)?:(?!=)|(?:alias|mod\??) +{first}(?![\w-]))", text))


def _in_taskfile(text: str, name: str) -> bool:
    names = "|".join(map(re.escape, {name, name.partition(":")[0]}))
    return bool(
        re.search(
            rf"""(?m)^ {{1,4}}["']?(?:{names})["']?:(?:\s|$)|^\s*aliases:.*(?<![\w:-])(?:{names})(?![\w:-])""", text
        )
    )


PACKAGE = Manifest(("package.json",), _in_package)
MANIFESTS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), PACKAGE),
    "make": Manifest(("GNUmakefile", "makefile", "Makefile"), _in_makefile, (".mk", ".make", ".mak", "akefile")),
    "just": Manifest(("justfile", "Justfile", ".justfile", "JUSTFILE"), _in_justfile, (".just", "ustfile")),
    "task": Manifest(
        ("Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml", "Taskfile.dist.yml"),
        _in_taskfile,
        (".yml", ".yaml"),
    ),
}
MANIFEST_NAMES = tuple(name for manifest in MANIFESTS.values() for name in manifest.names)
