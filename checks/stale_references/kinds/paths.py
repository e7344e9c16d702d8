"""Files and folders that a commit moved or removed."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from living_memory.checks.stale_references.first_mentions import removal_by_its_own_move
from living_memory.checks.stale_references.scan import (
    Cause,
    DeadReference,
    Kind,
    Reason,
    Reference,
    Removal,
    Rewrite,
    Scan,
)
from living_memory.code.languages import language_of
from living_memory.errors import UnsafeRepairError
from living_memory.git.diff import Move
from living_memory.git.history import last_name
from living_memory.memory.files import Mention
from living_memory.memory.locations import (
    KIND_NAME,
    looks_like_a_path,
    partial_path_of,
    places_of,
    top_of_drawing,
    without_lead,
)
from living_memory.memory.passages import Found, Passage
from living_memory.memory.places import is_foreign

if TYPE_CHECKING:
    from living_memory.git.renames import Renames

_MOST_PARTIAL = 20
_EXAMPLES = re.compile(r"(?i)(?:^|/)(?:examples?|samples?|demos?|playgrounds?|references|starters?)/")
_TESTS = re.compile(r"(?i)(?:^|/)_*(?:tests?|specs?|e2e|mocks?)_*/")


def _find(passage: Passage) -> Iterator[Found]:
    """Imported late, because a run with warm caches parses nothing."""
    from living_memory.checks.stale_references.kinds.path_mentions import paths_in

    return paths_in(passage)


def _target(scan: Scan, reference: Reference) -> str:
    for path in _real_places(scan, reference.mention, reference.bases):
        if scan.presence.is_tracked(path):
            return path.rstrip("/")
    return ""


def _is_missing(scan: Scan, reference: Reference) -> bool:
    _, mention, bases = reference
    is_plain = re.search(r"/$|/.*\.\w+$", mention.name) or (mention.form in ("link", "code") and "." in mention.name)
    if not is_plain or resolves(scan, mention, bases) or ends_a_live_path(scan, mention):
        return False
    return not any(map(scan.presence.is_ignored, places_of(mention, bases)))


def resolves(scan: Scan, mention: Mention, bases: list[str]) -> bool:
    """True too for a path outside the repository, of which nothing can be known."""
    places = _real_places(scan, mention, bases)
    return not places or any(map(scan.presence.is_tracked, places))


def ends_a_live_path(scan: Scan, mention: Mention) -> bool:
    return not mention.is_pointer and scan.presence.has_partial_path(partial_path_of(mention))


def _real_places(scan: Scan, mention: Mention, bases: list[str]) -> dict[str, str]:
    real: dict[str, str] = {}
    for path, base in places_of(mention, bases).items():
        real.setdefault(scan.presence.behind_symlinks(path), base)
    return real


def _removal(scan: Scan, reference: Reference) -> Removal | None:
    if not scan.history.ever_had(reference.mention.last_name):
        return None
    return removal_by_its_own_move(scan, reference) or _removal_of_the_target(scan, reference)


def _removal_of_the_target(scan: Scan, reference: Reference) -> Removal | None:
    _, mention, bases = reference
    if resolves(scan, mention, bases) or not scan.history.gone(mention.last_name):
        return None
    found = _removed_places(scan, reference)
    if _may_be_partial(reference, is_found=bool(found)):
        partials = _removed_partial_paths(scan, mention)
        ours = [item for item in partials if not is_a_samples_file(item, mention, bases)]
        found += [item for item in ours if not (found and scan.presence.is_ignored(item.path))]
        found = found or partials
    return max(found, key=lambda item: (scan.history.rank(item.number), not item.is_partial), default=None)


def _removed_places(scan: Scan, reference: Reference) -> list[Removal]:
    _, mention, bases = reference
    # `Shop.Core` names a project, wherever its folder is.
    may_be_folder = mention.is_pointer or "/" in mention.within + mention.name
    found = []
    for path, base in _real_places(scan, mention, bases).items():
        found += removals_of(scan, [path], base)
        if may_be_folder:
            found += removals_of(scan, [f"{path.rstrip('/')}/"], base)
    # A drawing's top stands for the repository itself only if no folder has that name.
    top = top_of_drawing(mention)
    if found and top and (scan.presence.has_partial_path(f"{top}/") or scan.history.gone(top)):
        return [item for item in found if f"/{top}/" in f"/{item.path}"]
    return found


def _may_be_partial(reference: Reference, *, is_found: bool) -> bool:
    """Whether the mention may be only the end of a file's path. Never for a folder: any project has a `src/auth/`."""
    file, mention, _ = reference
    end = partial_path_of(mention)
    if mention.is_pointer or mention.name.startswith(("/", "../")) or end.endswith("/") or not looks_like_a_path(end):
        return False
    if "/" in end:
        return not is_found
    is_a_product = re.fullmatch(r"[A-Z]\w*\.js", end)
    return mention.form != "word" or not (file.is_a_procedure or is_a_product)


def _removed_partial_paths(scan: Scan, mention: Mention) -> list[Removal]:
    """Only the latest few, since a name such as index.ts may have been removed from thousands of folders."""
    history, end = scan.history, f"/{partial_path_of(mention)}"
    events, merges = history.paths_named(mention.last_name), history.ancestry.merges

    def last_change(path: str) -> tuple[tuple[int, str], str]:
        return max((history.rank(at) for at, _ in events[path] if at not in merges), default=(0, "")), path

    paths = (path for path in history.gone(mention.last_name) if path.endswith(end))
    return removals_of(scan, sorted(paths, key=last_change)[-_MOST_PARTIAL:], None)


def removals_of(scan: Scan, paths: Iterable[str], base: str | None) -> list[Removal]:
    """One for each of the paths that is gone."""
    numbers = ((path, scan.history.removal_of(path)) for path in paths)
    return [Removal(path, number, scan.history.lifetime_of(path), base) for path, number in numbers if number]


def is_a_samples_file(removal: Removal, mention: Mention, bases: list[str]) -> bool:
    """A `main.py` that some example or test once had is not the one that the text means."""
    if not removal.is_partial:
        return False
    path, partial = removal.path, partial_path_of(mention)
    above = path.removesuffix(partial).removeprefix(next(base for base in bases if path.startswith(base)))
    is_among_tests = _TESTS.search(above) and not re.search(r"(?i)test|spec", partial)
    return bool(is_foreign(path) or _EXAMPLES.search(above) or is_among_tests)


def _spelling(mention: Mention) -> list[str]:
    return [_trimmed(without_lead(mention.written.replace("\\", "/")))]


def _trimmed(path: str) -> str:
    """Without its trailing slash, unless only that shows it to be a path."""
    return path.rstrip("/") if "/" in path[:-1] else path


def _names_it_exactly(dead: DeadReference) -> bool:
    """False for a bare file name that matched only a path's end, or whose file moved and kept that name."""
    name = dead.mention.name
    return "/" in name or not (dead.removal.is_partial or last_name(dead.move.to) == name)


def _follow(scan: Scan, all_dead: list[DeadReference]) -> list[Move | None]:
    """If several branches removed a path, this also settles which of their commits to blame."""
    from living_memory.git.renames import Renames

    renames = Renames(scan.history, scan.presence.is_tracked)
    removals = [dead.removal for dead in all_dead]
    by_path = renames.follow((removal.path, removal.number) for removal in removals if not removal.moved_from)
    moves = []
    for dead, removal in zip(all_dead, removals, strict=True):
        move = Move(removal.path) if removal.moved_from else by_path[removal.path]
        if move == Move("") and removal.lifetime.removals != [removal.number]:
            number, move = _surviving_move(renames, removal.path, removal.lifetime.standing_removals)
            dead.removal = removal._replace(number=number)
        moves.append(move)
    return moves


def _surviving_move(renames: "Renames", path: str, removals: list[int]) -> tuple[int, Move]:
    """If one branch deleted a file and another moved it, the move counts when the merge kept it."""
    for number in removals[1:]:
        if (move := renames.follow([(path, number)])[path]) and move.to:
            return number, move
    return removals[0], Move("")


def _cause(scan: Scan, dead: DeadReference) -> Cause:
    mention, move = dead.mention, dead.move
    # The project's own folder has no name inside the project, so it keeps its whole path.
    gone, to = (path.removeprefix(scan.tree.prefix) or path for path in (dead.removal.path, move.to))
    reference = mention.within + mention.name if mention.form == "drawn" else mention.name
    if earlier := dead.removal.moved_from.removeprefix(scan.tree.prefix):
        return Cause(Reason.MEMORY_MOVED, reference, "move", f"the file with the link away from {earlier}", to)
    if not to:
        return Cause(Reason.PATH_REMOVED, reference, "remove", gone)
    moved = f"part of {gone}" if move.split else gone
    return Cause(Reason.PATH_MOVED, reference, "move", f"{moved} to {to}", to, move.split)


def _rewrite(scan: Scan, dead: DeadReference) -> list[Rewrite]:
    from living_memory.checks.stale_references.doubts import DOUBTS_OF_A_PATH, raise_any
    from living_memory.checks.stale_references.kinds.new_paths import rewrites_of

    raise_any(DOUBTS_OF_A_PATH, scan, dead)
    if other := _other_meaning(scan, dead):
        raise UnsafeRepairError(f"It may also mean {other.removeprefix(scan.tree.prefix)}.")
    return rewrites_of(scan, dead)


def _other_meaning(scan: Scan, dead: DeadReference) -> str:
    """Another file that the same text fitted at the same time, and that did not go to the same place."""
    from living_memory.git.renames import Renames

    removal, reference = dead.removal, Reference(dead.file, dead.mention, dead.bases)
    if dead.mention.is_pointer:
        return ""
    fitting = _removed_partial_paths(scan, dead.mention) if removal.is_partial else _removed_places(scan, reference)
    others = [
        (item.path, item.number)
        for item in fitting
        if item.path != removal.path and item.lifetime.meets(removal.lifetime)
    ]
    moves = Renames(scan.history, scan.presence.is_tracked).follow(others)
    return min((path for path, move in moves.items() if not move or move.to != dead.move.to), default="")


def _old_texts(dead: DeadReference) -> list[str]:
    """The path as written and in full, as a module, and its file name if that changed too."""
    if dead.removal.moved_from:
        return [dead.mention.written]
    old, written = dead.removal.path, without_lead(dead.mention.name)
    texts = [_trimmed(old)]
    if "/" in written:
        texts.append(_trimmed(written))
    if last_name(old) != last_name(dead.move.to) and not old.endswith("/"):
        texts.append(last_name(old))
    return [*texts, *as_modules(old, dead.move.to)]


def as_modules(old: str, new: str) -> list[str]:
    """How code spells the end of a source file's path, unless that end is unchanged."""
    module, successor = (path.rpartition(".")[0].split("/")[-2:] for path in (old, new))
    if not language_of(old) or len(module) < 2 or module == successor:
        return []
    return ["/".join(module), ".".join(module), " import ".join(module), "::".join(module)]


KIND = Kind(
    name=KIND_NAME,
    find=_find,
    is_missing=_is_missing,
    removal=_removal,
    target=_target,
    spelling=_spelling,
    cause=_cause,
    follow=_follow,
    rewrite=_rewrite,
    names_it_exactly=_names_it_exactly,
    old_texts=_old_texts,
)
