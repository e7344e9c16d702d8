"""Symlinks that lead nowhere or were committed as text, and imports of files that never existed."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress

from living_memory.model.agents import Agent, Role
from living_memory.model.loading import Fault, Trouble
from living_memory.model.memory_files import MemoryFile
from living_memory.model.repair import Relink, Repair, Replace
from living_memory.repo.git import GitError
from living_memory.rules.agents import AGENTS
from living_memory.rules.inbound import target_of
from living_memory.rules.loading.survey import Survey
from living_memory.rules.memory_files import IMPORTABLE
from living_memory.rules.places import FOLDERS, TOPS, folder_of, subject_of
from living_memory.rules.references.paths import places_of
from living_memory.rules.references.presence import Presence, bases_of

_IMPORTERS = frozenset(agent for agent, row in AGENTS.items() if row.imports)


def broken_links(survey: Survey) -> Iterator[Fault]:
    tree, presence = survey.tree, Presence(survey.tree)
    folders = [path for path in (*TOPS, *(folder[:-1] for folder in FOLDERS)) if path in tree.files]
    skills = [p for p in survey.others if (at := folder_of(p)) and at[0].role is Role.SKILL and "/" not in at[2]]
    for path in sorted({*folders, *skills, *(name.path for name in survey.names)}):
        if tree.kind(path) == "link":
            yield from _dangling(survey, presence, path)
        elif path in survey.by_path or (tree.is_file(path) and "." not in posixpath.basename(path)[1:]):
            yield from _as_text(survey, path)
    for file in survey.files:
        yield from _imports(survey, presence, file)


def _dangling(survey: Survey, presence: Presence, path: str) -> Iterator[Fault]:
    """What set-up makes later is no fault: ignored files, submodules, and places outside the repository."""
    tree = survey.tree
    if tree.exists(path):
        return
    target = target_of(tree, path)
    from_top = posixpath.normpath(posixpath.join(tree.prefix, target))
    if from_top.startswith(("/", "../")) or presence.is_ignored(f"{from_top}/") or presence.is_ignored(from_top):
        return
    if presence.is_tracked(f"{from_top}/") and (tree.kind(target) != "link" or target != path):
        return
    repair: Repair = ()
    to = _moved_to(survey, presence, from_top)
    if to:
        repair = (Relink(path, posixpath.relpath(f"/{to}", posixpath.dirname(f"/{tree.prefix}{path}"))),)
    told = f"is a symlink to {target}, which {f'moved to {to}' if to else 'does not exist'}."
    advice = "point the link at what it should load, or remove it"
    yield Fault(subject_of(path), path, 1, Trouble.BROKEN_LINK, told, advice, repair, None, to or None)


def _moved_to(survey: Survey, presence: Presence, path: str) -> str:
    from living_memory.repo.renames import Renames

    with suppress(GitError):
        for dead in (path, f"{path}/") if survey.tree.git.head else ():
            if number := survey.past().removal_of(dead):
                move = Renames(survey.past(), presence.is_tracked).follow([(dead, number)])[dead]
                return move.to.rstrip("/") if move and not move.split else ""
    return ""


def _as_text(survey: Survey, path: str) -> Iterator[Fault]:
    file = survey.by_path.get(path)
    text = (file.page if file else survey.pages.read(path)).lone_path
    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), text))
    if not text or target == path or not (survey.tree.is_file(target) if file else survey.tree.is_folder(target)):
        return
    # An import does the same for these, and survives a checkout without symlinks.
    can_import = posixpath.basename(path) in ("CLAUDE.md", "GEMINI.md")
    told = f"holds only the text {text}, like a symlink that was committed as a file. That name is all that loads."
    repair = (Replace(path, 1, 1, text, f"@{text}"),) if can_import else ()
    yield Fault(subject_of(path), path, 1, Trouble.BROKEN_LINK, told, "make it a real symlink", repair)


def _imports(survey: Survey, presence: Presence, file: MemoryFile) -> Iterator[Fault]:
    """A file that once existed is a matter for stale_references."""
    tree = survey.tree
    imports = [m for m in file.page.mentions if m.form == "import" and m.name.endswith(IMPORTABLE) and not m.excuse]
    if not imports or not _is_followed(survey, file, set()) or not tree.git.head or tree.git.boundary:
        return
    for mention in imports:
        places = places_of(mention, bases_of(file, tree))
        if not places or ".local." in mention.name or any(map(presence.is_tracked, places)):
            continue
        with suppress(GitError):
            if not any(
                presence.is_ignored(p) or presence.is_only_untracked(p) or survey.past().removal_of(p) for p in places
            ):
                told, advice = f"imports {mention.name}, which never existed.", "correct the path, or delete the import"
                yield Fault(file.subject, file.path, mention.line, Trouble.BROKEN_LINK, told, advice, (), mention.name)


def _is_followed(survey: Survey, file: MemoryFile, seen: set[str]) -> bool:
    """Elsewhere `@name.md` is only a way to mention a file."""
    for name in file.names:
        is_own = name.role is Role.RULE or (name.role is Role.ALWAYS and Agent.CURSOR not in name.readers)
        if is_own and name.readers & _IMPORTERS:
            return True
    importers = (survey.by_path[path] for path in file.imported_by if path not in seen)
    return any(_is_followed(survey, importer, seen | {file.path}) for importer in importers)
