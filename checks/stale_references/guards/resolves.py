"""Does it still resolve? Guards for a reference that may have a target which its kind's plain lookup misses.

Each is for one kind of reference: paths first, then scripts, headings and names.
"""

import posixpath
import re

from living_memory.checks.stale_references.code_search import is_named_by_a_program
from living_memory.checks.stale_references.guards import guard
from living_memory.checks.stale_references.kinds.headings import text_today
from living_memory.checks.stale_references.kinds.paths import ends_a_live_path
from living_memory.checks.stale_references.kinds.script_lookup import ScriptLookup, manifest_of
from living_memory.checks.stale_references.scan import DeadReference, Scan
from living_memory.code.finders import SPELLINGS
from living_memory.code.search import absent_words
from living_memory.documents import from_json, table_at
from living_memory.git.disk import decode
from living_memory.git.history import last_name, waits_for_a_release
from living_memory.git.ignore_patterns import steps_to
from living_memory.git.run import SHALLOW, GitError
from living_memory.memory.locations import folder_above, is_put_away, partial_path_of, paths_among, places_of
from living_memory.memory.places import may_be_memory

_SETTINGS = re.compile(r"(?:\.(?:json|toml|ya?ml|xml|ini|cfg|neon|dist|config\.\w+)|/\.\w+|/[A-Z]\w+file)$")
_BEFORE_A_PROGRAM = r"(?:(?:\w+=\S*|npx|bunx|pnpm|yarn|exec|cross-env) +)*"


@guard(
    "namesake",
    "The line gives a partial path that still matches another file: `a.ts`, when `lib/a.ts` is gone but "
    "`server/a.ts` exists",
    kind="path",
)
def has_a_live_namesake(scan: Scan, dead: DeadReference) -> bool:
    return dead.removal.is_partial and ends_a_live_path(scan, dead.mention)


@guard(
    "git_ignored", "A committed `.gitignore` matches the path, so the file may exist without being tracked", kind="path"
)
def is_ignored(scan: Scan, dead: DeadReference) -> bool:
    """A partial path may also mean an ignored file at the very place that it gives."""
    if scan.presence.is_ignored(dead.removal.path):
        return True
    places = places_of(dead.mention, dead.bases)
    return any(
        scan.presence.is_ignored(path) for path in places if dead.removal.is_partial or scan.history.removal_of(path)
    )


@guard(
    "lives_elsewhere",
    "The line gives the missing file's full path, but could also mean a file that exists deeper down: `lib/a.ts` for"
    " `server/lib/a.ts`",
    kind="path",
    needs_proof=True,
)
def lives_elsewhere(scan: Scan, dead: DeadReference) -> bool:
    """An old mention of `phpunit.xml` is still stale if that file moved to `Build/` and no other has its name."""
    mention = dead.mention
    if dead.removal.is_partial or not ends_a_live_path(scan, mention):
        return False
    end = f"/{partial_path_of(mention)}".rstrip("/")
    named = scan.history.paths_named(mention.last_name)
    live = [path for path in named if f"/{path}".rstrip("/").endswith(end) and scan.tree.tracks(path)]
    if dead.age != "older":
        return True
    if _is_sought_at_the_root(scan, dead, live):
        return False
    if not dead.has_moved:
        return True
    if mention.form == "drawn":  # A drawing says where the thing is.
        return False
    return live != [dead.move.to] or _is_still_its_short_name(dead)


def _is_sought_at_the_root(scan: Scan, dead: DeadReference, live: list[str]) -> bool:
    """Whether the file had to be at the root: a tool's settings, or a memory file that nested ones only add to."""
    path, name = dead.removal.path, dead.mention.last_name
    if path != scan.tree.prefix + name or dead.file.is_a_procedure:
        return False
    if may_be_memory(path) and last_name(dead.file.path) != name:
        return True
    if len(live) != 1 or not _SETTINGS.search(f"/{path}"):
        return False
    return live[0] == dead.move.to or dead.removal.number in scan.history.lifetime_of(live[0]).additions


def _is_still_its_short_name(dead: DeadReference) -> bool:
    """Whether the old text still works as a short name for the new path.

    `tests/` does for `sdk/tests/`, and `src/a.ts` does for `web/src/a.ts` in a file that mentions `web/`.
    """
    name = partial_path_of(dead.mention).rstrip("/")
    base = dead.removal.base or ""
    if not dead.move.to.startswith(base):
        return False
    if "/" not in name:
        return True
    folder = dead.move.to.removeprefix(base).rstrip("/").removesuffix(name)
    return any(f"{partial_path_of(other)}/".startswith(folder) for other in paths_among(dead.file.page.mentions))


@guard(
    "comes_and_goes",
    "The folder is only empty for now: the line says to put files there, or files are routinely added to it and "
    "removed, as in `.changeset/` or `notes/<day>.md`",
    kind="path",
    needs_proof=True,
)
def may_be_filled_again(scan: Scan, dead: DeadReference) -> bool:
    """git forgets an empty folder, where the text may still rightly send new files."""
    path, to = dead.removal.path, dead.move.to
    if to and not (is_put_away(to) and dead.mention.has_placeholder):
        return False
    if not path.endswith("/"):
        return waits_for_a_release(path)
    if dead.mention.has_cue("destination") and not dead.mention.is_pointer:
        return True
    is_in_use = dead.mention.has_placeholder or scan.once(_was_refilled, path) or scan.once(_was_kept_empty, path)
    return is_in_use or waits_for_a_release(path)


def _was_kept_empty(scan: Scan, folder: str) -> bool:
    if not any(path.startswith(folder) for path in scan.history.gone(".gitkeep")):
        return False
    return all(path.endswith("/.gitkeep") for path in scan.history.removed_files if path.startswith(folder))


def _was_refilled(scan: Scan, folder: str) -> bool:
    """Whether the folder was emptied and later filled again with new files, not by a revert."""
    history, lifetime = scan.history, scan.history.lifetime_of(folder)
    if min(len(lifetime.additions), len(lifetime.removals)) < 2:
        if any(history.id_of(number) in history.git.boundary for number in lifetime.additions):
            raise GitError(SHALLOW)  # It may have been emptied and filled before the clone begins.
        return False
    removals = history.checksum(lifetime.removals)
    key = f"refilled {removals} {folder}"
    if not removals or key not in history.answers:
        files = (path for path in history.removed_files if path.startswith(folder))
        history.answers[key] = all(len(history.lifetime_of(path).additions) < 2 for path in files)
    return bool(history.answers[key])


@guard(
    "in_code",
    "Code still mentions the file outside comments, so a program may create it. If the file moved, this applies only"
    " to a file name without a folder",
    kind="path",
    needs_proof=True,
)
def is_in_code(scan: Scan, dead: DeadReference) -> bool:
    if "/" in partial_path_of(dead.mention) and dead.move.to:
        return False
    if not dead.removal.is_partial and ends_a_live_path(scan, dead.mention):  # The code may mean that tracked file.
        return False
    return is_named_by_a_program(scan, dead)


@guard(
    "binary",
    "The script is gone, but the command may run a dependency's program of the same name, as `yarn tsc` does",
    kind="script",
)
def may_be_a_binary(scan: Scan, dead: DeadReference) -> bool:
    """pnpm, yarn and bun run a dependency's program where no script has its name, and Composer a plugin's command."""
    lookup = scan.once(ScriptLookup)
    mention, manifest = dead.mention, dead.removal.path
    name = re.escape(mention.name)
    if mention.tool == "composer":
        return bool(re.search(rf'/composer-{name}(?:-plugin)?"', lookup.text_now(manifest)))
    if mention.tool.split()[0] not in ("pnpm", "yarn", "bun"):
        return False
    if re.search(rf'[/"]{name}(?:-cli|/cli)?"\s*:', lookup.text_now(manifest)):
        return True
    try:
        before = from_json(lookup.text(scan.history.version_at(dead.removal.lifetime.last_commits[0], manifest)))
    except ValueError:
        return True
    old_command = str(table_at(before, "scripts").get(mention.name))
    return bool(re.match(rf"{_BEFORE_A_PROGRAM}{name}(?!\S)", old_command))


@guard(
    "other_manifest",
    "A manifest in a parent folder still defines the script, or one in a subfolder does and it was not renamed",
    kind="script",
    needs_proof=True,
)
def is_in_another_manifest(scan: Scan, dead: DeadReference) -> bool:
    """The prose may say to run it in a folder above or below.

    After a `cd`, only the runner's own search counts. yarn finds a script with a colon in its name in any workspace.
    """
    lookup = scan.once(ScriptLookup)
    mention, own = dead.mention, dead.removal.path
    if mention.name != dead.removal.part:
        return False
    others = [path for path in lookup.all if posixpath.basename(path) in manifest_of(mention).names]
    if mention.tool.startswith("yarn") and ":" in mention.name:
        return any(lookup.offers(path, mention) for path in others)
    if _searches_above(scan, dead):
        *above, _own_folder = ["", *steps_to(own)[:-1]]
        if any(lookup.may_come_from_beside(folder, mention) for folder in above):
            return True
        if any(lookup.offers(path, mention) for path in others if folder_above(path) in above):
            return True
    nested = [path for path in others if _are_nested(path, own)]
    if dead.move.to:
        nested = [path for path in nested if own.startswith(folder_above(path))]
    return not mention.within and any(lookup.offers(path, mention) for path in nested)


def _searches_above(scan: Scan, dead: DeadReference) -> bool:
    """Every runner but make does so from a folder that has no manifest."""
    mention, path = dead.mention, dead.removal.path
    if not scan.tree.tracks(posixpath.dirname(path) + "/"):
        return False
    return manifest_of(mention).inherits or (mention.tool != "make" and not scan.tree.tracks(path))


def _are_nested(one: str, other: str) -> bool:
    return one.startswith(folder_above(other)) or other.startswith(folder_above(one))


@guard(
    "same_heading",
    "The linked file still has the heading, with only its punctuation or spacing changed",
    kind="heading",
)
def is_spelt_otherwise(scan: Scan, dead: DeadReference) -> bool:
    """Sites differ in how they turn punctuation into anchors."""
    lines = decode(text_today(scan, dead.removal.path)).split("\n")
    titles = (re.sub(r"<[^<>]*>", "", line) for line in lines if re.match(r"\s*(?:#|<(?:h\d|summary))", line))
    return _letters(dead.mention.name) in map(_letters, titles)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


@guard(
    "other_spelling",
    "The name was not clearly renamed, and the code still has it in another case style (`price_map` for `PriceMap`),"
    " or with a prefix added or dropped",
    kind="name",
    needs_proof=True,
)
def lives_in_another_spelling(scan: Scan, dead: DeadReference) -> bool:
    return not dead.has_moved and dead.mention.name not in scan.once(_gone_in_every_spelling)


def _gone_in_every_spelling(scan: Scan) -> set[str]:
    names = {item.mention.name for item in scan.all_dead if not item.has_moved}
    return absent_words(scan.tree, SPELLINGS, names, scan.cache_suffix)
