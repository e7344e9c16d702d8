"""Lists in the project's always-on memory that named every package or folder in a place, until a commit added one."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from living_memory.checks import hints
from living_memory.checks.distillation_lag.reason import Reason
from living_memory.checks.listed_folders import ListedFolder, is_named, listed_folders
from living_memory.finding import Finding
from living_memory.git.commits import Commit
from living_memory.git.disk import MIB, decode
from living_memory.git.history import last_name
from living_memory.memory.agents import Role
from living_memory.memory.files import MemoryFile
from living_memory.memory.places import folder_of, may_be_memory
from living_memory.project import Project
from living_memory.text import some

_FEWEST = 4
_MATCHING = 0.7
_NEARLY_ALL = 0.8
_DOCUMENTS = re.compile(r"(?i)(?:^|/)docs?/$")
"""A list of documents is nearly always a choice of what to read."""


def not_listed(project: Project) -> Iterator[Finding]:
    """One finding for a folder in a file, however often that lists it. Raises GitError in a partial clone."""
    files = [file for file in project.files if _is_always_on(project, file)]
    for file in (file for file in files if not all(name.base for name in file.names)):
        reported = set()
        for folder in listed_folders(project.tree, file, _may_be_an_inventory):
            unlisted = (path for path in folder.unlisted if path.endswith("/") and _holds_nearly_all(folder))
            members = [path for path in unlisted if not _is_named_in_any(project, files, path)]
            members = _not_ignored(project, file, members)
            if members and folder.folder not in reported and (added := _added_since_complete(project, folder, members)):
                reported.add(folder.folder)
                yield _finding(project, folder, added)


def _is_always_on(project: Project, file: MemoryFile) -> bool:
    has_versions = may_be_memory(project.checkout.prefix + file.path)
    return has_versions and any(name.role is Role.ALWAYS for name in file.names)


def _may_be_an_inventory(folder: ListedFolder) -> bool:
    """Lists of files, and those in nested memory, are too often selections. An agent finds its own skills anyway."""
    listing, folders = folder.listing, sum(member.endswith("/") for member in folder.listed)
    is_large = folders >= _FEWEST and len(folder.listed) >= _MATCHING * len(listing.names)
    is_an_agents = folder_of(f"{folder.folder}x") is not None
    return is_large and not (listing.is_hedged or is_an_agents or _DOCUMENTS.search(folder.folder))


def _holds_nearly_all(folder: ListedFolder) -> bool:
    """Of the members that the file names anywhere. Otherwise it is a selection, and the file complete by chance."""
    return len(folder.listed) >= _NEARLY_ALL * (len(folder.listed) + folder.named_elsewhere)


def _is_named_in_any(project: Project, files: list[MemoryFile], member: str) -> bool:
    return any(is_named(member, project.tree.lenient_text(file.path).lower()) for file in files)


def _not_ignored(project: Project, file: MemoryFile, members: list[str]) -> list[str]:
    """All of them if every one is ignored, so that the report counts the finding as such."""
    settings, prefix = project.settings, project.checkout.prefix
    names = {member: member.removeprefix(prefix).rstrip("/") for member in members}
    return [
        member for member in members if not settings.ignoring(file.subject, project.today, names[member])
    ] or members


def _added_since_complete(project: Project, folder: ListedFolder, members: list[str]) -> dict[str, int]:
    """Each of the members with the commit that added it. Empty unless the list lacked none when it last gained one."""
    history = project.history
    extended = _last_extension(project, folder)
    if not extended or any(extended in history.lifetime_of(member) for member in members):
        return {}
    added = {member: additions[-1] for member in members if (additions := history.lifetime_of(member).additions)}
    files_in = project.tree.entries.unwatched_starting
    # A new file that is not even staged may be a stray one.
    staged = {member for member in added if not project.git.unstaged.issuperset(files_in(member))}
    return {
        member: number
        for member, number in added.items()
        if (history.id_of(number) or member in staged) and not _is_a_rename(project, folder, number)
    }


def _is_a_rename(project: Project, folder: ListedFolder, number: int) -> bool:
    """Whether that commit removed something that the list names. stale_references reports that."""
    history = project.history
    names = map(last_name, folder.listing.names)
    gone = (path for name in names for path in history.gone(name) if path.startswith(folder.folder))
    return any(history.removal_of(path) == number for path in gone)


def _last_extension(project: Project, folder: ListedFolder) -> int:
    """The first commit at which the file named all that the list has today, or 0."""
    history, path = project.history, project.checkout.prefix + folder.file.path
    versions = [(number, blob) for number, blob in history.committed_versions(path) if blob]

    def names_all(version: tuple[int, str]) -> bool:
        text = decode(project.git.blob(version[1], MIB)[1]).lower()
        return all(is_named(member, text) for member in folder.listed)

    key = f"listed {history.checksum(number for number, _ in versions)} {path} {folder.listed}"
    if key not in history.answers:
        history.answers[key] = bisect_left(versions, True, key=names_all)
    first: int = history.answers[key]
    return versions[first][0] if first < len(versions) else 0


def _finding(project: Project, folder: ListedFolder, added: dict[str, int]) -> Finding:
    history, file, line = project.history, folder.file, folder.listing.line
    number = max(added.values(), key=history.rank)
    commit = history.describe([number])[number]
    names = {member: member.removeprefix(project.checkout.prefix).rstrip("/") for member in added}
    newest = [names[member] for member in added if added[member] == number]
    earlier = [names[member] for member in added if added[member] != number]
    cause = (
        f"{commit.title} {'added' if commit.id else 'adds'} {some(newest)}{_for_a_feature(project, commit, number)}."
    )
    listed = f"{file.path}:{line} lists the other {_in_words(len(folder.listed))}"
    if earlier:
        listed = f"{file.path}:{line} lists {_in_words(len(folder.listed))} others, and lacks {some(earlier)} too"
    hint = f'# add it to the list, or mark the list as a selection, as with "for example"\n{hints.review(project)}'
    message = f"{cause} {listed}."
    finding = Finding(file.subject, Reason.NOT_LISTED, message, hint, file.path, line, key=(newest[0],))
    return finding._replace(reference=newest[0], commit=commit, cause=cause, mention=listed)


def _in_words(number: int) -> str:
    return {4: "four", 5: "five", 6: "six", 7: "seven", 8: "eight", 9: "nine"}.get(number, str(number))


def _for_a_feature(project: Project, commit: Commit, number: int) -> str:
    """The feature that the commit, or its merge, closed. Or else the next that was declared."""
    commits = project.git.commits
    if number > len(commits):
        return ""
    closing = (commit.id, commits.id_of(commits.merged_by(number)))
    features = [feature for feature in project.windows.general_timeline.features if feature.commit in closing]
    features += [feature for feature in project.timeline.declared if feature.at.timestamp() >= commits.times[number]]
    # The name of an inferred feature is a pull request's number, or else only the commit's subject again.
    named = [feature.slug for feature in features[:1] if feature.source != "inferred" or feature.slug[0] in "#!"]
    return f", for the feature {named[0]}" if named else ""
