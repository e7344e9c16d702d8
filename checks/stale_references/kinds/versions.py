"""Versions of toolchains and dependencies, such as "Go 1.22" or "React 18", that a commit changed in a manifest."""

import re
from collections.abc import Iterator

from living_memory.checks.stale_references.kinds.declared import Declared, is_a_manifest
from living_memory.checks.stale_references.kinds.inside_files import lifetime_in
from living_memory.checks.stale_references.kinds.pins import TOOLCHAINS, Pin, key_of
from living_memory.checks.stale_references.scan import Cause, DeadReference, Kind, Reason, Reference, Removal, Scan
from living_memory.finding import Why
from living_memory.memory.files import MemoryFile, Mention
from living_memory.memory.passages import Found, Passage, Token

_STATED = (
    r"(?<![\w/.@-])(?P<name>\.NET|C#|@?[A-Za-z][\w./-]{0,40}[A-Za-z]"
    r"(?: (?:CSS|Boot|Native|Router|on Rails))?)"
    r"[`*]{0,3}(?::[`*]{0,2} | ?\| ?| \(| |@)[`*]{0,2}(?:[Vv]ersion )?(?P<least>>= ?|\u2265 ?)?[v^~]?"
    r"(?P<version>\d\d?(?:\.\d+)?)(?:\.[\dx]+)*(?![\w%/-]|[.,:]\d)(?P<plus>\+)?"
)
_OR_LATER = re.compile(r"(?i)[`*)]* (?:or|and) (?:later|newer|higher|above|up)| ?(?:以上|이상)")
_NO_CLAIM = re.compile(
    r"(?i)\+?[`*]* ?(?:[-\u2013\u2192&/,]|->|to|through|or|and|vs\.?) ?v?\d"
    r"|(?-i:[`*]*(?:'s| (?!is |plus )[a-z]{2,}(?:s|ed)| now| no| can| will)\b)"
)
"""What follows one of several versions, or one of which the sentence tells: "Angular 21 rejects" stays true."""
_SINCE = re.compile(r"(?i)\b(?:since|from|before|until|in|as of|than|to|like|unlike)\W{1,4}$")
"""As in "new in React 18", which stays true."""
_COUNTED = {
    *("step", "phase", "level", "tier", "stage", "part", "rule", "option", "section", "chapter", "version", "layer"),
    *("the", "and", "for", "with", "top", "max", "min", "all", "are", "has", "only", "line", "exit", "of", "to", "is"),
}


def _find(passage: Passage) -> Iterator[Found]:
    """Each result's `tool` is the name's key, and `within` the version, with a + if it is a minimum."""
    text = passage.text
    if passage.block.kind in ("code", "heading"):
        return
    for found in re.finditer(_STATED, text):
        name, key = found["name"], key_of(found["name"])
        is_a_name = key in TOOLCHAINS or not name.islower() or text[: found.start()].endswith(("`", "**", "| "))
        if not is_a_name or key in _COUNTED or name == "go":
            continue
        if not (_NO_CLAIM.match(text, found.end()) or _SINCE.search(text[max(0, found.start() - 12) : found.start()])):
            is_minimum = found["least"] or found["plus"] or _OR_LATER.match(text, found.end())
            token = Token(f"{name} {found['version']}{'+' if is_minimum else ''}", *found.span())
            yield Found("code", token, within=token.name.rpartition(" ")[2], tool=key)


def _stated(mention: Mention) -> list[str]:
    """The numbers that are compared. A dependency's major of 0 says nothing."""
    numbers = mention.within.rstrip("+").split(".")
    if mention.tool in TOOLCHAINS:
        return numbers
    return [] if numbers[0] == "0" else numbers[:1]


def _comparable(mention: Mention, pins: list[Pin]) -> list[Pin]:
    """A minimum is compared only with a declared minimum of a toolchain. A feature may date from any version."""
    if mention.within.endswith("+"):
        return [pin for pin in pins if pin.version and pin.is_minimum and mention.tool in TOOLCHAINS]
    return [pin for pin in pins if pin.version]


def _matches(mention: Mention, pins: list[Pin]) -> bool:
    """As far as both go, so that a pin of 20 fits 20.4."""
    stated = _stated(mention)
    own = (pin.version.split(".") for pin in _comparable(mention, pins))
    return any(all(one == other for one, other in zip(stated, numbers, strict=False)) for numbers in own)


def _differing(scan: Scan, file: MemoryFile, mention: Mention) -> dict[str, list[Pin]]:
    """By manifest, today's pins, if there are any and none has the stated version. Those in the file's folder win."""
    today = scan.once(Declared).today(mention.tool)
    today = {path: pins for path, pins in today.items() if path.startswith(_folder_of(scan, file))} or today
    if any(_matches(mention, pins) for pins in today.values()):
        return {}
    return {path: own for path, pins in today.items() if (own := _comparable(mention, pins))}


def _folder_of(scan: Scan, file: MemoryFile) -> str:
    return scan.tree.prefix + min(name.base for name in file.names)


def _removal(scan: Scan, reference: Reference) -> Removal | None:
    mention, declared = reference.mention, scan.once(Declared)
    differing = _differing(scan, reference.file, mention)
    folder = _folder_of(scan, reference.file)  # A part may have its own needs, whatever the manifests elsewhere say.
    if reference.file.is_a_procedure or not any(path.startswith(folder) for path in differing):
        return None
    if not declared.is_all_readable():
        scan.unjudged[reference.file.subject] = Why.UNREADABLE_EVIDENCE
        return None
    matching = {path: declared.lifetime(path, mention.tool, lambda pins: _matches(mention, pins)) for path in differing}
    lifetime = lifetime_in(scan, list(matching.values()), any)
    if not (number := lifetime.final_removal):
        return None
    parents = scan.history.ancestry.parents(number)
    path = next(path for path, own in matching.items() if any(parent in own for parent in parents))
    return Removal(path, number, lifetime, part=mention.tool)


def _cause(scan: Scan, dead: DeadReference) -> Cause:
    mention, path = dead.mention, dead.removal.path
    name, precision = mention.name.rpartition(" ")[0], len(_stated(mention))
    now = ".".join(_differing(scan, dead.file, mention)[path][0].version.split(".")[:precision])
    told = f"the version of {name} in {path.removeprefix(scan.tree.prefix)}, which is now {now}"
    return Cause(Reason.VERSION_CHANGED, mention.name, "change", told, f"{name} {now}")


KIND = Kind(
    name="version",
    find=_find,
    is_missing=lambda scan, reference: bool(_differing(scan, reference.file, reference.mention)),
    removal=_removal,
    cause=_cause,
    reads=is_a_manifest,
    longer_name=r"\d",
    names_it_exactly=lambda dead: False,  # An old version is often named on purpose, so the wording always counts.
)
