"""Is the match more than chance? Guards for a generic or made-up name that happens to fit something removed."""

import posixpath
import re

from living_memory.checks.stale_references.guards import guard
from living_memory.checks.stale_references.kinds.paths import ends_a_live_path, resolves
from living_memory.checks.stale_references.old_memory import OldMemory
from living_memory.checks.stale_references.scan import DeadReference, Scan
from living_memory.git.run import SHALLOW, GitError
from living_memory.memory.files import MemoryFile, Mention
from living_memory.memory.locations import (
    bases_of,
    looks_like_a_path,
    partial_path_of,
    paths_among,
    places_of,
    top_of_drawing,
)
from living_memory.memory.places import is_foreign

_IN_ANY_PROJECT = {
    *("package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb", "poetry.lock", "uv.lock"),
    *("Pipfile", "Pipfile.lock", "Cargo.lock", "Gemfile.lock", "composer.lock", "go.sum", "values.yaml", "Chart.yaml"),
    *(".env", ".DS_Store", "SECURITY.md", "CODE_OF_CONDUCT.md", "node_modules/", "vendor/", "dist/"),
    *("build/", "target/", "out/", "tmp/", "coverage/", "__pycache__/"),
}
_TOOLS_FOLDER = re.compile(r"/\.[\w-]+(?:/\w+)?/?$")
_SAMPLES = re.compile(r"(?i)(?:^|/)(?:evals?|examples?|samples?|demos?|references|templates?|starters?|tests?)/")
_IN_EVERY_STARTER = re.compile(r"[@~]/(?:lib/\w+|components/ui/[\w-]+|\w+)$")
_MOST_PATHS = 40
"""The most paths that are looked up, to tell whether a list of them is made up."""


@guard(
    "no_path",
    "The text only looks like a path: it is a pair of words (client/server), a URL route or a package name",
    kind="path",
)
def is_no_path(scan: Scan, dead: DeadReference) -> bool:
    return only_looks_like_a_path(dead.mention)


def only_looks_like_a_path(mention: Mention) -> bool:
    partial = partial_path_of(mention)
    is_a_route = mention.name.startswith("/") and "/" not in partial.rstrip("/") and "." not in partial
    is_a_package = mention.form == "import"
    is_a_pair_of_words = mention.form == "word" and partial.count("/") < 2
    return is_a_route or ((is_a_package or is_a_pair_of_words) and not looks_like_a_path(partial))


@guard(
    "any_project",
    "The path is one that any project may have, such as `yarn.lock`, `dist/` or `settings.local.json`",
    kind="path",
)
def is_in_any_project(scan: Scan, dead: DeadReference) -> bool:
    return fits_any_project(dead.mention)


def fits_any_project(mention: Mention) -> bool:
    if mention.is_pointer:
        return False
    is_personal = "local" in mention.last_name.split(".")[1:]
    return is_personal or partial_path_of(mention) in _IN_ANY_PROJECT or mention.name in _IN_ANY_PROJECT


@guard(
    "sample_import",
    "The imported module was part of a sample project, or a skill imports a module that most starter projects have, "
    "such as `@/lib/utils`",
    kind="import",
)
def is_a_samples_import(scan: Scan, dead: DeadReference) -> bool:
    is_a_starters = dead.file.is_a_procedure and _IN_EVERY_STARTER.match(dead.mention.name)
    return bool(is_a_starters or _SAMPLES.search(dead.removal.path) or is_foreign(dead.removal.path))


@guard(
    "made_up_neighbours",
    "The reference is a file name, a partial path or an entry in a directory tree, and most paths listed with it "
    "never existed in this repository",
    kind="path",
    needs_proof=True,
)
def has_made_up_neighbours(scan: Scan, dead: DeadReference) -> bool:
    """Only for a loose match: a drawn tree whose top is taken for the repository, a bare name, or a partial path."""
    mention, removal = dead.mention, dead.removal
    top = top_of_drawing(mention)
    if top and (removal.is_partial or f"/{top}/" not in f"/{removal.path}"):
        return scan.once(_is_a_made_up_drawing, dead.file.path, top)
    if mention.is_pointer or (not removal.is_partial and "/" in partial_path_of(mention)):
        return False
    others = [other for other in paths_among(scan.on_line_of(dead)) if other.name != mention.name]
    listed = [other for other in others if other.form == "code" and "/" not in other.name]
    if len(listed) > 1:
        return are_mostly_made_up(scan, dead.file, listed)
    suffix = posixpath.splitext(mention.name)[1]
    of_its_type = [other for other in others if other.name.endswith(suffix)]
    return removal.is_partial and are_mostly_made_up(scan, dead.file, of_its_type)


def _is_a_made_up_drawing(scan: Scan, path: str, top: str) -> bool:
    file = scan.by_path[path]
    bases = bases_of(file, scan.tree)
    mentions = paths_among(file.page.mentions)
    sample = _thinned([item for item in mentions if item.form == "drawn" and item.within.startswith(f"{top}/")])
    real = sum(_existed_right_there(scan, mention, bases) for mention in sample)
    return real < len(sample) / 2


def are_mostly_made_up(scan: Scan, file: MemoryFile, mentions: list[Mention]) -> bool:
    bases = bases_of(file, scan.tree)
    sample = _thinned(mentions)
    real = sum(_ever_existed(scan, mention, bases) for mention in sample)
    return real < len(sample) / 2


def _thinned(mentions: list[Mention]) -> list[Mention]:
    step = 1 + len(mentions) // _MOST_PATHS
    return mentions[::step]


def _ever_existed(scan: Scan, mention: Mention, bases: list[str]) -> bool:
    if _existed_right_there(scan, mention, bases) or ends_a_live_path(scan, mention):
        return True
    return any(f"/{path}".endswith(f"/{partial_path_of(mention)}") for path in scan.history.gone(mention.last_name))


def _existed_right_there(scan: Scan, mention: Mention, bases: list[str]) -> bool:
    if resolves(scan, mention, bases):
        return True
    return any(scan.history.removal_of(path) or scan.presence.is_ignored(path) for path in places_of(mention, bases))


@guard(
    "loose_in_skill",
    "A skill, command or subagent gives a partial path, and the matching file was removed rather than moved",
    kind="path",
    needs_proof=True,
)
def is_loose_in_a_procedure(scan: Scan, dead: DeadReference) -> bool:
    """Skills and other procedures are full of outputs, samples and other projects' names, which match by chance."""
    return dead.file.is_a_procedure and dead.removal.is_partial and not dead.move.to


@guard(
    "name_in_skill",
    "A skill, command or subagent gives a name that was removed rather than renamed",
    kind="name",
    needs_proof=True,
)
def is_a_name_in_a_procedure(scan: Scan, dead: DeadReference) -> bool:
    """Such files are full of examples and of frameworks' names. `review` gives the line as a lead."""
    return dead.file.is_a_procedure and not dead.move.to


@guard(
    "named_first",
    "The line was written before any such file existed, so it is probably a naming convention. This applies to a "
    "partial path, and to a removed file in a skill, command or subagent",
    kind="path",
    needs_proof=True,
)
def was_named_before_it_existed(scan: Scan, dead: DeadReference) -> bool:
    history = scan.history
    if dead.removal.is_partial:
        end = f"/{partial_path_of(dead.mention)}"
        paths = [path for path in history.paths_named(dead.mention.last_name) if f"/{path}".endswith(end)]
    elif dead.file.is_a_procedure and not dead.move.to:
        paths = [dead.removal.path]
    else:
        return False
    first = min((number for path in paths for number in history.lifetime_of(path).additions), key=history.rank)
    if history.id_of(first) in history.git.boundary:
        raise GitError(SHALLOW)  # The file is older than the clone, and the line may be older still.
    return any(scan.once(OldMemory).had_the_line(dead, parent) for parent in history.ancestry.parents(first))


@guard(
    "any_document",
    "The line gives only the name of a `.md` or `.mdc` file, and the file of that name was in another folder and was"
    " removed rather than moved",
    kind="path",
    needs_proof=True,
)
def is_a_kind_of_document(scan: Scan, dead: DeadReference) -> bool:
    is_bare = dead.removal.is_partial and "/" not in partial_path_of(dead.mention)
    return is_bare and not dead.move.to and dead.removal.path.endswith((".md", ".mdc"))


@guard(
    "tools_place",
    "A skill, command or subagent names a place where a tool looks in any project: a hidden folder such as "
    "`.claude/rules/`, or a removed JSON file such as `.mcp.json`",
    kind="path",
    needs_proof=True,
)
def is_a_tools_place(scan: Scan, dead: DeadReference) -> bool:
    if not dead.file.is_a_procedure or dead.mention.is_pointer:
        return False
    name = f"/{partial_path_of(dead.mention)}"
    if dead.removal.path.endswith("/"):
        return bool(_TOOLS_FOLDER.search(name))
    return dead.removal.path.endswith(".json") and "/." in name and not dead.move.to
