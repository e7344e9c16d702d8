"""Goes from every mention to those that history proves stale."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from living_memory.formats.front_matter import parse_front_matter
from living_memory.formats.manifests import MANIFEST_NAMES
from living_memory.model.agents import Role
from living_memory.model.errors import Problem
from living_memory.model.memory_files import MemoryFile
from living_memory.model.references import Mention, Move, References, Stale
from living_memory.model.repair import Replace
from living_memory.model.unjudged import Why
from living_memory.repo.files import parse_json_object
from living_memory.repo.git import PARTIAL, SHALLOW, GitError
from living_memory.repo.past import Past
from living_memory.repo.tree import Tree
from living_memory.rules.places import folder_of, may_be_memory
from living_memory.rules.references import paths
from living_memory.rules.references.naming import Naming
from living_memory.rules.references.presence import Presence, bases_of
from living_memory.rules.references.scripts import Scripts

_PROSE = (".md", ".mdc", ".mdx", ".rst", ".txt", ".adoc", ".lock", ".snap", ".jsonl", ".patch", ".diff")
# A changelog, a plan or an archive speaks of another time.
_RECORD = (
    r"(?i)(?:^|/)(?:changelog|changes|history|plans?|_?archived?|sources|retros?|reports|journal|adrs?|decisions|solutions)"
    r"(?:/|\.\w+$)|[_.-](?:plan|changelog|history|log)\.\w+$|20\d\d-?[01]\d-?[0-3]\d"
)
# These toolkits copy their commands and skills into each project that uses them.
_INSTALLED = r"(?:speckit|opsx|openspec|bmad|gsd)[./:-]"


class _Suspect(NamedTuple):
    file: MemoryFile
    mention: Mention
    removal: paths.Removal


def is_kept(path: str) -> bool:
    """Whether `Past` keeps a file's versions."""
    return path.endswith(MANIFEST_NAMES) or may_be_memory(path)


def prove(past: Past, files: Sequence[MemoryFile]) -> References:
    tree, git = past.tree, past.git
    presence, scripts, naming = Presence(tree), Scripts(past), Naming(past, files)
    left = dict(_set_aside(tree, files))
    suspects = []
    for file in files:
        bases = bases_of(file, tree)
        for mention in () if file.subject in left else file.page.mentions:
            if mention.excuse == "wording":
                continue
            try:
                if mention.form == "script":
                    removal = scripts.removal_of(mention, bases)
                else:
                    known = past.ever_removed(paths.last_name(mention))
                    removal = paths.removal_of(mention, bases, past, presence) if known else None
                named = removal and naming.named_before(removal.number, _words(mention), tree.prefix + file.path)
                if named and removal:
                    suspects.append(_Suspect(file, mention, removal))
                elif (removal and named is None) or (
                    git.boundary and not removal and _is_missing(mention, bases, presence, scripts)
                ):
                    left[file.subject] = Why.SHALLOW_HISTORY
            except GitError:
                left[file.subject] = Why.SHALLOW_HISTORY
            except ValueError:  # A package.json that is being edited proves nothing.
                continue
    stale = list(_described(past, _without_run_time_files(tree, _topmost(suspects), left), presence, left))
    lacking = Why.SHALLOW_HISTORY in left.values()
    advice = " ".join(
        text for text, applies in ((SHALLOW, git.boundary), (PARTIAL, git.is_partial)) if applies and lacking
    )
    return References(tuple(stale), tuple(left.items()), advice)


def _words(mention: Mention) -> str:
    if mention.form == "script":
        return f"{mention.tool.split()[0]}\n{mention.name}"
    return re.sub(r"^(?:\.{0,2}/)+", "", mention.written.replace("\\", "/")).rstrip("/") + "/" * (
        mention.written[-1] == "/" and "/" not in mention.written[:-1]
    )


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


def _set_aside(tree: Tree, files: Sequence[MemoryFile]) -> Iterator[tuple[str, Why]]:
    vendored = _locked_skills(tree)
    for file in files:
        if any(name.role is Role.SKILL for name in file.names):
            with suppress(Problem):
                fields = parse_front_matter(file.page.head, file.path)
                if fields.text("license") or fields.text("author") or re.search(r"\bauthor:", fields.text("metadata")):
                    vendored.add(file.path.split("/")[-2] if "/" in file.path else "")
    for file in files:
        places = [place for name in file.names if (place := folder_of(name.path))]
        skills = {rest.partition("/")[0] for folder, _, rest in places if folder.role is Role.SKILL}
        # A command or a skill may well be called `plan`.
        is_instruction = any(name.role in (Role.SKILL, Role.COMMAND, Role.SUBAGENT) for name in file.names)
        own_name = places[0][2].partition("/")[2] if skills else places[0][2] if places else file.path
        if file.page.problem:
            yield file.subject, Why.UNREADABLE_RULE
        elif skills & vendored or (is_instruction and places and re.match(_INSTALLED, places[0][2])):
            yield file.subject, Why.VENDORED
        elif not is_instruction and re.search(_RECORD, own_name):
            yield file.subject, Why.A_RECORD


def _locked_skills(tree: Tree) -> set[str]:
    with suppress(Problem):
        skills = parse_json_object(tree.text("skills-lock.json"), "skills-lock.json").get("skills")
        if isinstance(skills, dict):
            return {name for name, about in skills.items() if '"local"' not in json.dumps(about)}
    return set()


def _topmost(suspects: list[_Suspect]) -> list[_Suspect]:
    """What is drawn below a dead folder goes with that folder."""
    folders = {(file.path, removal.path) for file, mention, removal in suspects if mention.form == "drawn"}
    return [
        item
        for item in suspects
        if item.mention.form != "drawn"
        or not any(
            path == item.file.path and dead[-1] == "/" and item.removal.path[:-1].startswith(dead)
            for path, dead in folders
        )
    ]


def _without_run_time_files(tree: Tree, suspects: list[_Suspect], left: dict[str, Why]) -> list[_Suspect]:
    """A bare name that code still mentions is a file that the program writes, or reads from its users."""

    def bare_name(item: _Suspect) -> str:
        name = paths.tail_of(item.mention)
        return name if item.mention.form in ("code", "word", "drawn") and "/" not in name.rstrip("/") else ""

    def can_be_written(item: _Suspect) -> bool:
        return bool(bare_name(item)) and not (item.removal.path.endswith("/") and item.removal.base is not None)

    doubtful = [item for item in suspects if can_be_written(item)]
    if not doubtful:
        return suspects
    from living_memory.repo.search import mentioned

    try:
        names = mentioned(
            tree, map(bare_name, doubtful), lambda path: not path.endswith(_PROSE) and not may_be_memory(path)
        )
    except GitError:
        names = set(map(bare_name, doubtful))
        left |= {item.file.subject: Why.SHALLOW_HISTORY for item in doubtful}
    return [item for item in suspects if not (can_be_written(item) and bare_name(item) in names)]


def _described(past: Past, suspects: list[_Suspect], presence: Presence, left: dict[str, Why]) -> Iterator[Stale]:
    if not suspects:
        return
    from living_memory.repo.renames import Renames
    from living_memory.rules.references.rewording import reworded

    prefix = past.tree.prefix
    commits = past.describe(item.removal.number for item in suspects)
    moves = Renames(past, presence.is_tracked).follow(
        item.removal[:2] for item in suspects if item.mention.form != "script"
    )
    # A link's text and its target are one finding.
    lines: dict[tuple[str, int, str], list[_Suspect]] = {}
    for item in suspects:
        gone = item.mention.name if item.mention.form == "script" else item.removal.path
        lines.setdefault((item.file.path, item.mention.line, gone), []).append(item)
    for group in lines.values():
        file, mention, removal = max(group, key=lambda item: len(item.mention.name))
        move = Move("") if mention.form == "script" else moves[removal.path]
        if move is None:
            left[file.subject] = Why.SHALLOW_HISTORY
            continue
        if (
            _tells_of_the_move(file, mention, removal.path, move.to)
            if move.to
            else _may_come_back(past, mention, removal)
        ):
            continue
        bases = bases_of(file, past.tree)
        texts = [
            reworded(item.mention, item.removal, move.to, bases, prefix, presence)
            for item in group
            if move.to and not move.split
        ]
        repair = tuple(
            Replace(file.path, item.mention.line, item.mention.column, item.mention.written, text)
            for item, text in zip(group, texts, strict=False)
            if text and None not in texts
        )
        yield Stale(file.subject, file.path, mention, removal.path, commits[removal.number], move, repair)


def _tells_of_the_move(file: MemoryFile, mention: Mention, gone: str, to: str) -> bool:
    """A line that names the new path too was written by someone who knew."""
    tails = (f"/{paths.tail_of(other).rstrip('/')}" for other in file.page.mentions if other.line == mention.line)
    return any(f"/{to}".rstrip("/").endswith(tail) and not f"/{gone}".rstrip("/").endswith(tail) for tail in tails)


def _may_come_back(past: Past, mention: Mention, removal: paths.Removal) -> bool:
    """git forgets an empty folder, where the text may still rightly send new files."""
    if not removal.path.endswith("/"):
        return mention.form != "script" and past.come_and_go({removal.path: removal.number})
    if mention.is_mould or (removal.base is None and "/" not in paths.tail_of(mention).rstrip("/")):
        return True
    key = f"refilled {past.id_of(removal.number)} {removal.path}"
    if key not in past.answers or removal.number > past.last:
        lost = {path: number for path, number in past.removed_files.items() if path.startswith(removal.path)}
        past.answers[key] = past.come_and_go(lost)
    return bool(past.answers[key])
