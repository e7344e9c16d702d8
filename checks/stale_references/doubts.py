"""Doubts: the reasons why a line may need more than its target's new name, so that `fix` leaves it for a person."""

import posixpath
import re
from collections.abc import Callable
from itertools import takewhile

from living_memory.checks.stale_references.code_search import is_named_by_a_program, read_at
from living_memory.checks.stale_references.scan import DeadReference, Scan
from living_memory.code.languages import parts_of
from living_memory.errors import UnsafeRepairError
from living_memory.git.disk import MIB, decode
from living_memory.git.entries import blob_of
from living_memory.git.history import last_name
from living_memory.memory.files import Cue
from living_memory.memory.locations import partial_path_of, paths_among, places_of

Doubts = dict[str, Callable[[Scan, DeadReference], bool]]
"""Each test, by the sentence that `fix` prints if it holds. The two tables are at the end of this file."""

_FOLDERS_FOR_SCRIPTS = {
    *("bin", "hooks", "script", "scripts", "tools", "tooling", "src", "mcp"),
    *(".agents", ".claude", ".codex", ".cursor", ".gemini", ".github"),
}
_NOT_IN_USE = {
    *("archive", "archived", "archives", "attic", "backup", "backups", "bak", "completed", "deprecated", "disabled"),
    *("done", "draft", "drafts", "experimental", "inactive", "legacy", "obsolete", "off", "parked", "retired"),
    *("trash", "unsafe", "dangerous", "dangerously", "unused", "wip"),
    *("example", "examples", "sample", "samples", "fixtures", "templates"),
    "v",  # As in `docs/v1/`.
}
"""Words which say that a thing is not, or not yet, the one in ordinary use."""
_NEGATING = {"no", "not", "non", "un", "de", "dis", "skip", "without", "dry"}
_OPPOSED = (
    *("enable disable", "on off", "start stop", "up down", "add remove", "create delete destroy drop", "open close"),
    *("show hide", "push pull", "import export", "encrypt decrypt", "upload download", "backup restore", "allow deny"),
    *("setup teardown", "migrate rollback", "pause resume", "upgrade downgrade", "dev local staging prod production"),
    *("public private", "oldest newest", "first last", "min max", "read write"),
)
_NEAR = 2
"""How many lines above and below a mention are searched for the new path."""


def raise_any(doubts: Doubts, scan: Scan, dead: DeadReference) -> None:
    for reason, holds in doubts.items():
        if holds(scan, dead):
            raise UnsafeRepairError(reason)


def says_something_else(old: str, new: str) -> bool:
    """Whether a new name or path has another meaning, so that a line about the old one need not hold."""
    before = {word.lower() for word in parts_of(old)}
    after = {word.lower() for word in parts_of(new)}
    lost, gained = before - after, after - before
    changed = lost | gained
    if changed & (_NOT_IN_USE | _NEGATING) or "old" in gained:
        return True
    if any(prefix + word in changed for prefix in _NEGATING for word in changed):
        return True
    return any(lost.intersection(words) and gained.intersection(words) for words in map(str.split, _OPPOSED))


def _has_another_meaning(scan: Scan, dead: DeadReference) -> bool:
    new = dead.move.to
    if scan.tree.tracks(new):
        return says_something_else(dead.removal.path, new)
    return says_something_else(dead.mention.name, new)


def _is_newer(scan: Scan, dead: DeadReference) -> bool:
    return dead.age != "older" and not dead.mention.is_pointer


def _is_in_the_front_matter(scan: Scan, dead: DeadReference) -> bool:
    return dead.mention in dead.file.page.hooks


def _is_worded_as(cue: Cue) -> Callable[[Scan, DeadReference], bool]:
    return lambda scan, dead: dead.mention.has_cue(cue)


def _is_in_a_linked_heading(scan: Scan, dead: DeadReference) -> bool:
    row = dead.mention.line - 1
    with_the_next = "\n".join(scan.lines_of(dead.file)[row : row + 2])
    if dead.mention.is_pointer or not re.match(r"[ >]*#|.*\n[=-]+\s*$", with_the_next):
        return False
    from living_memory.memory.referrers import links_into

    return any(links_into(scan.tree, scan.files, dead.file.path, range(row, row + 1)))


def _is_a_name_in_plain_text(scan: Scan, dead: DeadReference) -> bool:
    mention = dead.mention
    is_set_off = scan.line_of(dead)[: mention.column - 1].endswith(("**", "["))  # In bold, or as a link's label.
    return mention.form == "word" and "/" not in mention.name and dead.removal.is_partial and not is_set_off


def _was_merged(scan: Scan, dead: DeadReference) -> bool:
    """Whether a folder went into one of another name that already existed, or whose files are mostly from elsewhere."""
    old, new = dead.removal.path, dead.move.to
    if not old.endswith("/") or last_name(old) == last_name(new):
        return False
    history = scan.history
    if any(parent in history.lifetime_of(new) for parent in history.ancestry.parents(dead.removal.number)):
        return True
    own = sum(path.startswith(old) for path in history.removed_files)
    return 2 * own < scan.tree.entries.count_for_a_hint(new)


def _left_the_folder_it_describes(scan: Scan, dead: DeadReference) -> bool:
    """A nested memory file lists its own files and subfolders, so one that moved out no longer belongs in the list."""
    mention, old = dead.mention, dead.removal.path
    own = posixpath.dirname(scan.tree.prefix + dead.file.path) + "/"
    if mention.tool or mention.form == "import" or not old.startswith(own) or dead.move.to.startswith(own):
        return False
    opens_an_entry = re.fullmatch(r"[ |]*[-*+#|][^\w]*", scan.line_of(dead)[: mention.column - 1])
    is_in_its_own_terms = "/" not in mention.name and bool(opens_an_entry)
    return is_in_its_own_terms or (old.endswith("/") and not mention.is_pointer)


def _may_be_run_in_its_new_folder(scan: Scan, dead: DeadReference) -> bool:
    """After `db/` moves to `web/db/`, people may run the same command in `web/`."""
    mention = dead.mention
    if mention.is_pointer or mention.tool in ("", "cd"):
        return False
    return dead.move.to.rstrip("/").endswith(f"/{partial_path_of(mention).rstrip('/')}")


def _may_be_switched_off(scan: Scan, dead: DeadReference) -> bool:
    """People switch a hook off by renaming its script, in ways that no list of words covers."""
    old, new = dead.removal.path, dead.move.to
    gained = set(new.split("/")) - set(old.split("/"))
    return dead.mention.form == "setting" and not gained <= _FOLDERS_FOR_SCRIPTS


def _is_a_loose_name(scan: Scan, dead: DeadReference) -> bool:
    """Whether a file name without a folder still fits, or may never have meant this file."""
    mention, old, new = dead.mention, dead.removal.path, dead.move.to
    is_linked = any(other.is_pointer and other.last_name == mention.name for other in scan.on_line_of(dead))
    if "/" in partial_path_of(mention) or is_linked or mention.form == "drawn":
        return False
    has_changed_folder = old.rpartition("/")[0] != new.rpartition("/")[0]
    return last_name(new) == mention.name or (dead.removal.is_partial and has_changed_folder)


def _has_lost_what_the_line_names(scan: Scan, dead: DeadReference) -> bool:
    names = {mention.name for mention in scan.on_line_of(dead) if mention.kind == "name"}
    if not names or dead.move.to not in scan.tree.entries:
        return False
    then = decode(read_at(scan, dead.removal.lifetime.last_commits[0], dead.removal.path))
    now = decode(scan.tree.git.blob(blob_of(scan.tree.entries[dead.move.to]), MIB)[1])
    gone_everywhere = {other.mention.name for other in scan.all_dead}
    return any(name in then and name not in now for name in names - gone_everywhere)


def _is_still_in_use(scan: Scan, dead: DeadReference) -> bool:
    """Whether code still names the old path. Not if the new path contains the old, as the search would match both."""
    return partial_path_of(dead.mention) not in dead.move.to and is_named_by_a_program(scan, dead)


def _is_climbed_out_of(scan: Scan, dead: DeadReference) -> bool:
    mention = dead.mention
    if mention.tool != "cd" or dead.removal.path.count("/") == dead.move.to.count("/"):
        return False
    line = scan.line_of(dead)
    before, after = line[: mention.column], line[mention.column :]
    if "`" in before:
        return ".." in after.partition("`")[0]
    below = scan.lines_of(dead.file)[mention.line :]
    in_the_fence = takewhile(lambda line: not line.lstrip().startswith(("```", "~~~")), below)
    return any(".." in line.partition("#")[0] for line in (after, *in_the_fence))


def _is_a_defined_label(scan: Scan, dead: DeadReference) -> bool:
    label = re.compile(rf"\[[^][]*{re.escape(dead.mention.written)}[^][]*\]")
    labels = tuple(f"{found}:" for found in label.findall(scan.line_of(dead)))
    return bool(labels) and any(line.lstrip().startswith(labels) for line in scan.lines_of(dead.file))


def _is_beside_the_new_path(scan: Scan, dead: DeadReference) -> bool:
    """As in a list of a right and a wrong path, or of places to try."""
    mention, to = dead.mention, dead.move.to.rstrip("/")
    if mention.is_pointer or mention.tool or mention.form == "drawn":
        return False
    near = paths_among(scan.on_line_of(dead, reach=_NEAR))
    return any(path.rstrip("/") == to for other in near for path in places_of(other, dead.bases))


DOUBTS_OF_ANY_KIND: Doubts = {
    "The new name says something else than the old one.": _has_another_meaning,
    "The line was written after the change, and may tell of it.": _is_newer,
    "The line may be a record of the past.": _is_worded_as("past"),
    "The line forbids or denies it, which need not hold for the new one.": _is_worded_as("negated"),
    "The line says where to make it, which a move need not change.": _is_worded_as("planned"),
    "It is given as an example, which may hang on the old text.": _is_worded_as("example"),
    "It stands in the front matter, where an edit cannot be proven.": _is_in_the_front_matter,
    "A link leads to this heading, and would break.": _is_in_a_linked_heading,
    "It is the label by which a link finds its definition.": _is_a_defined_label,
}
DOUBTS_OF_A_PATH: Doubts = {
    "History leaves doubt about its new place.": lambda scan, dead: dead.move.split,
    "The script may have been moved in order to switch it off.": _may_be_switched_off,
    "It was merged into another folder, which the line may not describe.": _was_merged,
    "It left the folder that this file describes.": _left_the_folder_it_describes,
    "The command may still be right, in the folder that now holds the path.": _may_be_run_in_its_new_folder,
    "A bare name may mean any file of that name.": _is_a_loose_name,
    "In plain text, that name may be a library's or a convention.": _is_a_name_in_plain_text,
    "The file no longer has a name that the line gives.": _has_lost_what_the_line_names,
    "A program still names the old path, so the line may be right.": _is_still_in_use,
    "A later `..` counts on the depth of that folder.": _is_climbed_out_of,
    "A line beside it already has the new path, so both may be meant.": _is_beside_the_new_path,
}
