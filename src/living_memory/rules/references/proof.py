"""Goes from every mention to those that history proves stale."""

import re
from collections.abc import Iterator, Sequence

from living_memory.formats.manifests import MANIFEST_NAMES
from living_memory.model.memory.memory_files import MemoryFile
from living_memory.model.memory.references import POINTERS, Mention, Move, References, Stale
from living_memory.model.memory.repair import Replace
from living_memory.model.unjudged import Why
from living_memory.repo.git import PARTIAL, SHALLOW, GitError
from living_memory.repo.past import Past
from living_memory.rules.places import may_be_memory
from living_memory.rules.references import guards, paths
from living_memory.rules.references.guards import Suspect
from living_memory.rules.references.naming import Naming
from living_memory.rules.references.presence import Presence, bases_of
from living_memory.rules.references.scripts import Scripts
from living_memory.rules.references.set_aside import set_aside


def is_kept(path: str) -> bool:
    """Whether `Past` keeps a file's versions."""
    return path.endswith(MANIFEST_NAMES) or may_be_memory(path)


def prove(past: Past, files: Sequence[MemoryFile]) -> References:
    tree, git = past.tree, past.git
    presence, scripts, naming = Presence(tree), Scripts(past), Naming(past, files)
    left = dict(set_aside(tree, files))
    suspects = []
    for file in files:
        bases = bases_of(file, tree)
        for mention in () if file.subject in left else file.page.mentions:
            if mention.excuse in ("wording", "made"):
                continue
            try:
                if mention.form == "script":
                    removal = scripts.removal_of(mention, bases)
                else:
                    known = past.ever_removed(paths.last_name(mention))
                    removal = paths.removal_of(mention, bases, past, presence) if known else None
                named = removal and naming.named_before(removal.number, file, mention)
                if named and removal:
                    suspects.append(Suspect(file, mention, removal, is_reworded=named == "otherwise"))
                elif (removal and named is None) or (
                    git.boundary and not removal and _is_missing(mention, bases, presence, scripts)
                ):
                    left[file.subject] = Why.SHALLOW_HISTORY
            except GitError:
                left[file.subject] = Why.SHALLOW_HISTORY
            except ValueError:  # A package.json that is being edited proves nothing.
                continue
    stale = list(_described(past, _with_moves(past, files, suspects, presence, left), presence)) if suspects else []
    lacking = Why.SHALLOW_HISTORY in left.values()
    advice = " ".join(
        text for text, applies in ((SHALLOW, git.boundary), (PARTIAL, git.is_partial)) if applies and lacking
    )
    return References(tuple(stale), tuple(left.items()), advice)


def _is_missing(mention: Mention, bases: list[str], presence: Presence, scripts: Scripts) -> bool:
    """For a shallow clone, where that is all that can be known."""
    if mention.form == "script":
        return scripts.is_missing(mention, bases)
    if not re.search(r"/$|/.*\.\w+$", mention.name) and not (mention.form in ("link", "code") and "." in mention.name):
        return False
    places = paths.places_of(mention, bases)
    return (
        not mention.excuse
        and not paths.is_present(mention, bases, presence)
        and not any(map(presence.is_ignored, places))
    )


def _with_moves(
    past: Past, files: Sequence[MemoryFile], suspects: list[Suspect], presence: Presence, left: dict[str, Why]
) -> list[tuple[Suspect, Move]]:
    """Those that pass the guards, each with where its path went."""
    from living_memory.repo.renames import Renames

    by_path = {item.file.path: item.file for item in suspects}
    foreign = {path for path, file in by_path.items() if guards.speaks_of_others(file, past, presence)}
    suspects = [s for s in guards.topmost(suspects) if s.file.path not in foreign or s.mention.form in POINTERS]
    followed = Renames(past, presence.is_tracked).follow(s.removal[:2] for s in suspects if s.mention.form != "script")
    moves = []
    for item in suspects:
        move = Move("") if item.mention.form == "script" else followed[item.removal.path]
        if move is None:
            left[item.file.subject] = Why.SHALLOW_HISTORY
        elif not guards.is_meant(past, item, move):
            moves.append((item, move))
    moves = guards.unless_written_knowingly(moves)
    try:
        outputs = guards.made_at_run_time(past, files, moves)
    except GitError:
        outputs = {at for at, pair in enumerate(moves) if guards.name_in_code(*pair)}
        left |= {moves[at][0].file.subject: Why.SHALLOW_HISTORY for at in outputs}
    return [pair for at, pair in enumerate(moves) if at not in outputs]


def _described(past: Past, moves: list[tuple[Suspect, Move]], presence: Presence) -> Iterator[Stale]:
    from living_memory.rules.references.rewording import reworded

    commits = past.describe(item.removal.number for item, _ in moves)
    # A link's text and its target are one finding.
    lines: dict[tuple[str, int, str, Move], list[Suspect]] = {}
    for item, move in moves:
        gone = item.mention.name if item.mention.form == "script" else item.removal.path
        lines.setdefault((item.file.path, item.mention.line, gone, move), []).append(item)
    for (*_, move), group in lines.items():
        file, mention, removal, _ = max(group, key=lambda item: len(item.mention.name))
        bases = bases_of(file, past.tree)
        # A link's text must not change without its target.
        links = {m for m in file.page.mentions if m.line == mention.line and m.form == "link"}
        links = {m for m in links if paths.last_name(m) == paths.last_name(mention)}
        is_whole = not links or any(item.mention in links for item in group)
        texts = [
            reworded(item.mention, item.removal, move.to, bases, past.tree.prefix, presence)
            for item in group
            if move.to and not move.split and is_whole
        ]
        repair = tuple(
            Replace(file.path, item.mention.line, item.mention.column, item.mention.written, text)
            for item, text in zip(group, texts, strict=False)
            if text and None not in texts
        )
        yield Stale(file.subject, file.path, mention, removal.path, commits[removal.number], move, repair)
