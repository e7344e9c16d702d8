"""What memory names and the repository lacks, where that gives no finding: a guard spoke, or history has no proof."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from living_memory.checks.stale_references.guards import chance
from living_memory.checks.stale_references.kinds import KINDS, names
from living_memory.checks.stale_references.scan import Reference, Scan
from living_memory.git.disk import MIB
from living_memory.git.run import GitError
from living_memory.memory.files import MemoryFile, Mention
from living_memory.memory.locations import KIND_NAME, bases_of, folder_above, partial_path_of, places_of
from living_memory.project import Project


class Missing(NamedTuple):
    file: MemoryFile
    mention: Mention
    is_near_home: bool
    """For a path, whether its folder exists or its last name once did. Other paths are often another project's."""


def missing_in(
    project: Project, files: Sequence[MemoryFile], is_asked: Callable[[MemoryFile, Mention], bool]
) -> Iterator[Missing]:
    """Those with a finding too."""
    scan = Scan(project.tree, files, lambda: project.history)
    scan.is_asked, scan.cache_suffix = is_asked, "-missing"
    for file in scan.files:
        bases = bases_of(file, scan.tree)
        for mention in scan.asked_in(file):
            if mention.is_marked or project.settings.ignoring(file.subject, project.today, mention.name):
                continue
            with suppress(GitError):  # A partial clone.
                if KINDS[mention.kind].is_missing(scan, Reference(file, mention, bases)) and not _is_generic(
                    scan, mention
                ):
                    yield Missing(file, mention, mention.kind == KIND_NAME and _is_near_home(scan, mention, bases))


def with_names_in_commands(project: Project, file: MemoryFile) -> MemoryFile:
    """The flags and names in shell fences are too often made up for a finding, so a page has no mentions of them."""
    from living_memory.memory.page_parser import parse_page

    size, data = project.tree.beginning(file.path, MIB)
    more = parse_page(data, size, [names.KIND._replace(find=names.in_commands)]).mentions
    return file._replace(page=file.page._replace(mentions=file.page.mentions + more))


def _is_generic(scan: Scan, mention: Mention) -> bool:
    """Also true for a bare suffix, and for `shutil.which`, whose suffix no file has."""
    if mention.kind != KIND_NAME:
        return False
    if "/" not in mention.within + mention.name and not mention.is_pointer:
        stem, _, suffix = mention.name.rpartition(".")
        is_a_files_name = stem[:1] not in ("", ".") and scan.tree.entries.containing(f".{suffix}\0")
        if not (is_a_files_name or scan.history.ever_had(mention.name)):
            return True
    return chance.only_looks_like_a_path(mention) or chance.fits_any_project(mention)


def _is_near_home(scan: Scan, mention: Mention, bases: list[str]) -> bool:
    folders = (folder_above(path.rstrip("/")) for path in places_of(mention, bases))
    has_a_folder = "/" in partial_path_of(mention).rstrip("/") or mention.form == "drawn"
    is_in_a_folder = has_a_folder and any(not folder or scan.tree.tracks(folder) for folder in folders)
    return is_in_a_folder or scan.history.ever_had(mention.last_name)
