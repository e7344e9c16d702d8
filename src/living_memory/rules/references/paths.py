"""Proves that a path which a memory file names was removed."""

import posixpath
import re
from typing import NamedTuple

from living_memory.model.memory.references import POINTERS, Mention
from living_memory.repo.past import Past
from living_memory.rules.places import is_foreign
from living_memory.rules.references.presence import Presence, joined

# Text names these to speak of any project that has one.
_EVERYWHERE = {
    *("package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb", "poetry.lock", "uv.lock"),
    *("Pipfile", "Pipfile.lock", "Cargo.lock", "Gemfile.lock", "composer.lock", "go.sum", "values.yaml", "Chart.yaml"),
    *(".env", ".env.local", ".DS_Store", "SECURITY.md", "CODE_OF_CONDUCT.md", "node_modules/", "vendor/", "dist/"),
    *("build/", "target/", "out/", "tmp/", "coverage/", "__pycache__/"),
}
_EXAMPLES = re.compile(r"(?i)(?:^|/)(?:examples?|samples?|demos?|playgrounds?|references|starters?)/")
_TESTS = re.compile(r"(?i)(?:^|/)_*(?:tests?|specs?|e2e|mocks?)_*/")


class Removal(NamedTuple):
    path: str
    number: int
    base: str | None
    """The folder that the reference counts from. None if it is only the tail of `path`."""


def last_name(mention: Mention) -> str:
    return mention.name.rstrip("/").rpartition("/")[2]


def spellings(mention: Mention) -> list[str]:
    """As written, and where a `cd` or a drawing puts it. A drawing's top may be the repository's own name."""
    if mention.form == "drawn":
        below_top = mention.within.partition("/")[2]
        return [mention.within + mention.name, *([below_top + mention.name] if mention.within else [])]
    return [posixpath.join(mention.within, mention.name), mention.name] if mention.within else [mention.name]


def places_of(mention: Mention, bases: list[str]) -> dict[str, str]:
    """Each path that it may mean, likeliest first, with the folder that it then counts from."""
    places: dict[str, str] = {}
    for name in spellings(mention):
        for base in bases[::-1] if name.startswith("/") else bases:
            if path := joined(base, name):
                above = name[: -len(mention.name)]
                places.setdefault(path, joined(base, above) or "" if above else base)
    return places


def tail_of(mention: Mention) -> str:
    return re.sub(r"^(?:\.{0,2}/)+", "", spellings(mention)[0])


def is_present(mention: Mention, bases: list[str], presence: Presence) -> bool:
    places = places_of(mention, bases)
    if not places or any(map(presence.is_tracked, places)):
        return True
    return mention.form not in POINTERS and presence.is_tail(tail_of(mention))


def removal_of(mention: Mention, bases: list[str], past: Past, presence: Presence) -> Removal | None:
    tail, is_pointer = tail_of(mention), mention.form in POINTERS
    is_bare, is_plain = "/" not in tail.rstrip("/"), re.search(r"\.\w+$|/$", tail)
    is_common = tail in _EVERYWHERE or mention.name in _EVERYWHERE
    if not is_pointer and (is_common or (mention.form == "word" and not is_plain and tail.count("/") < 2)):
        return None  # In prose, "client/server" is no path.
    is_route = mention.name[0] == "/" and is_bare and "." not in tail
    if is_route or (mention.form == "import" and not is_plain):
        return None  # `@shop/menu` is a package, and `/menu` a route or a command.
    if is_present(mention, bases, presence):
        return None
    removed = past.removals(last_name(mention))
    # `Shop.Core` names a project, wherever its folder is.
    may_be_folder = is_pointer or "/" in mention.within + mention.name
    found = [
        Removal(dead, removed[dead], base)
        for path, base in places_of(mention, bases).items()
        for dead in dict.fromkeys((path, f"{path.rstrip('/')}/"))
        if dead in removed and (may_be_folder or dead == path)
    ]
    if mention.form == "drawn" and (top := mention.within.partition("/")[0]):
        is_a_folder_here = presence.is_tail(f"{top}/") or past.ever_removed(top)
        found = [item for item in found if not is_a_folder_here or f"/{top}/" in f"/{item.path}"]
    # Any project has a `src/auth/`, so the tail of a folder proves nothing.
    may_be_tail = is_plain and tail[-1] != "/" and not mention.name.startswith(("/", "../")) and not is_pointer
    if may_be_tail and (mention.form != "word" if is_bare else not found):
        ends = (item for item in removed.items() if item[0].endswith(f"/{tail}") and _is_ours(item[0], tail, bases))
        found += [Removal(path, number, None) for path, number in ends if not (found and presence.is_ignored(path))]
    if not found:
        return None
    if any(presence.is_ignored(item.path) or presence.is_only_untracked(item.path) for item in found):
        return None
    return max(found, key=lambda item: item.number)


def _is_ours(path: str, tail: str, bases: list[str]) -> bool:
    """A `main.py` that some example or test once had is not the one that the text means."""
    above = path.removesuffix(tail).removeprefix(next(base for base in bases if path.startswith(base)))
    is_a_test = re.search(r"(?i)test|spec", tail)
    return not is_foreign(path) and not _EXAMPLES.search(above) and bool(is_a_test or not _TESTS.search(above))
