"""When history shows a removal, and the text may be right all the same."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from living_memory.model.memory.memory_files import MemoryFile
from living_memory.model.memory.references import POINTERS, Mention, Move
from living_memory.repo.past import Past
from living_memory.rules.places import may_be_memory, place_of
from living_memory.rules.references.paths import Removal, is_present, last_name, places_of, tail_of
from living_memory.rules.references.presence import Presence, bases_of

_PROSE = (".md", ".mdc", ".mdx", ".rst", ".txt", ".adoc", ".lock", ".snap", ".jsonl", ".patch", ".diff")
_FEWEST, _MOST = 4, 40
"""Paths that are looked at to tell whose project a file speaks of."""


class Suspect(NamedTuple):
    file: MemoryFile
    mention: Mention
    removal: Removal
    is_reworded: bool
    """The words around it are newer than the removal."""


def topmost(suspects: list[Suspect]) -> list[Suspect]:
    """What is drawn below a dead folder goes with that folder."""
    folders = {(file.path, removal.path) for file, mention, removal, _ in suspects if mention.form == "drawn"}
    return [
        item
        for item in suspects
        if item.mention.form != "drawn"
        or not any(
            path == item.file.path and dead[-1] == "/" and item.removal.path[:-1].startswith(dead)
            for path, dead in folders
        )
    ]


def speaks_of_others(file: MemoryFile, past: Past, presence: Presence) -> bool:
    """Where most paths never existed here, they are made up, and one that did is a coincidence."""
    bases, paths = bases_of(file, past.tree), {}
    for mention in file.page.mentions:
        if mention.form != "script" and "/" in tail_of(mention).rstrip("/") and re.search(r"\.\w+$|/$", mention.name):
            paths[tail_of(mention)] = mention
    sample = list(paths.items())[:: 1 + len(paths) // _MOST]
    ours = sum(
        is_present(mention, bases, presence)
        or any(f"/{path}".endswith(f"/{tail}") for path in past.removals(last_name(mention)))
        or any(past.removal_of(path) or presence.is_ignored(path) for path in places_of(mention, bases))
        for tail, mention in sample
    )
    return len(sample) >= _FEWEST and 2 * ours < len(sample)


def is_meant(past: Past, suspect: Suspect, move: Move) -> bool:
    """Whether the line knows of the removal, or names a place that may be filled again."""
    file, mention, removal, _ = suspect
    line = [other for other in file.page.mentions if other.line == mention.line]
    if mention.form not in POINTERS and any(o.excuse and last_name(o) == last_name(mention) for o in line):
        return not mention.excuse
    if not move.to:
        # Text on how to write rules shows the project's own as examples.
        is_specimen = (mention.form == "drawn" or removal.base is None) and may_be_memory(removal.path)
        return is_specimen or _may_come_back(past, mention, removal)
    gone, to = (f"/{path}".rstrip("/") for path in (removal.path, move.to))
    tails = (f"/{tail_of(other)}".rstrip("/") for other in line)
    return any(to.endswith(tail) and not gone.endswith(tail) for tail in tails)


def _may_come_back(past: Past, mention: Mention, removal: Removal) -> bool:
    """git forgets an empty folder, where the text may still rightly send new files."""
    if not removal.path.endswith("/"):
        return mention.form != "script" and past.come_and_go({removal.path: removal.number})
    if mention.is_mould:
        return True
    key = f"refilled {past.id_of(removal.number)} {removal.path}"
    if key not in past.answers or removal.number > past.last:
        lost = {path: number for path, number in past.removed_files.items() if path.startswith(removal.path)}
        past.answers[key] = past.come_and_go(lost)
    return bool(past.answers[key])


def unless_written_knowingly(moves: list[tuple[Suspect, Move]]) -> list[tuple[Suspect, Move]]:
    """Who wrote a line after the removal may well have known. Not so if the path moved, or older lines name it too."""
    old = {(item.removal, item.mention.name) for item, _ in moves if not item.is_reworded}
    return [
        (item, move) for item, move in moves if (item.removal, item.mention.name) in old or (move.to and not move.split)
    ]


def made_at_run_time(past: Past, files: Sequence[MemoryFile], moves: list[tuple[Suspect, Move]]) -> set[int]:
    """What memory says to write, or code still mentions, was an output that someone once committed.

    Gives places in `moves`. Raises GitError in a partial clone that lacks the code.
    """
    from living_memory.repo.search import mentioned

    made = {tail_of(mention) for file in files for mention in file.page.mentions if mention.excuse == "made"}
    names = [name_in_code(suspect, move) for suspect, move in moves]
    asked = (name for name in names if name)
    in_code = mentioned(past.tree, asked, _is_code)
    return {at for at, name in enumerate(names) if name in in_code or (name in made and not moves[at][1].to)}


def name_in_code(suspect: Suspect, move: Move) -> str:
    name = tail_of(suspect.mention)
    is_bare_file = "/" not in name
    return name if suspect.mention.form in ("code", "word", "drawn") and (is_bare_file or not move.to) else ""


def _is_code(path: str) -> bool:
    return not (path.endswith(_PROSE) or may_be_memory(path) or place_of(path))
