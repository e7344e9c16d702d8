"""When and where memory first had some words: at which commit, and in which file if the text has since moved.

A dated text has no commits of its own. Its date places it on HEAD's first-parent line, where a merged branch counts
from the day of its merge.
"""

from collections.abc import Callable, Iterator
from datetime import datetime
from posixpath import commonprefix

from living_memory.checks.stale_references.scan import Reference, Removal, Scan
from living_memory.git.disk import MIB, decode
from living_memory.memory.files import Dated, MemoryFile, Mention
from living_memory.memory.locations import bases_of, folder_above, joined
from living_memory.memory.places import may_be_memory

Finder = Callable[[set[str]], Callable[[bytes], set[str]]]
"""From some words, makes a function that tells which of them a text has."""


def first_mentions(scan: Scan, path: str, words: set[str], finder: Finder) -> list[tuple[str, int]]:
    """Each word with the first commit at which the memory file had it, also under the file's earlier names.

    A word that no commit had is left out. A dated text may give several commits for each word.
    """
    if not words:
        return []
    if dated := scan.by_path[path].dated:
        return [(word, number) for word in words for number in _commits_around(scan, dated, word)]
    from_the_top = scan.tree.prefix + path
    found = _in_versions(scan, from_the_top, words, finder)
    additions = scan.history.lifetime_of(from_the_top).additions
    for word in words:
        came_with_the_file = word not in found or found[word] in additions
        if came_with_the_file:
            for earlier, _ in _earlier_files(scan, from_the_top, word, {from_the_top}):
                found |= _in_versions(scan, earlier, {word}, finder)
    return list(found.items())


def _in_versions(scan: Scan, path: str, words: set[str], finder: Finder) -> dict[str, int]:
    history = scan.history
    versions = sorted(_committed(scan, path), key=lambda version: history.rank(version[0]))
    key = f"first {history.checksum(number for number, _ in versions)} {path}"
    # For each word, the index of the first version that has it, or -1.
    known: dict[str, int] = dict(history.answers.get(key, {}))
    if missing := words - known.keys():
        find = finder(missing)
        for at, (_, blob) in enumerate(versions):
            (data,) = scan.tree.git.blobs([blob], MIB)  # Leaving a batch unread would cost a new git process.
            known |= dict.fromkeys(find(data) - known.keys(), at)
            if missing <= known.keys():
                break
        known = dict.fromkeys(missing, -1) | known
        history.answers[key] = known
    return {word: versions[known[word]][0] for word in words if known[word] >= 0}


def _committed(scan: Scan, path: str) -> Iterator[tuple[int, str]]:
    history = scan.history
    versions = history.versions(path) if may_be_memory(path) else scan.once(_versions_by_log, path)
    return ((number, blob) for number, blob in versions if blob and history.id_of(number))


def _versions_by_log(scan: Scan, path: str) -> list[tuple[int, str]]:
    """Asks `git log`, since `History` keeps no versions of a file that is memory only by being imported or listed."""
    history, git = scan.history, scan.tree.git
    head, known = history.answers.get(f"versions {path}", ("", []))
    if head != git.head:
        if head and history.ancestry.number_of(head):
            commits = f"{head}..{git.head}"
        else:
            commits, known = git.head or "", []
        log = git.diffs("log", "--format=%H", "--no-renames", "--full-history", commits, "--", f":(literal){path}")
        known = [(id, change.new) for id, changes in log.items() for change in changes] + known
        history.answers[f"versions {path}"] = (git.head, known)
    return [(history.ancestry.number_of(id), blob) for id, blob in known]


def removal_by_its_own_move(scan: Scan, reference: Reference) -> Removal | None:
    """For a relative link that broke because its text moved to another folder. Its target may have gone since too."""
    file, mention, _ = reference
    if not _is_a_broken_link(scan, file, mention):
        return None
    history, path = scan.history, scan.tree.prefix + file.path
    if any(history.lifetime_of(target).meets(history.lifetime_of(path)) for target in _targets(path, mention)):
        return None  # It has worked from where it is, so its target is what went.
    for earlier, number in _earlier_files(scan, path, mention.written, {path}):
        for target in _targets(earlier, mention):
            lifetime, then = history.lifetime_of(target), history.lifetime_of(earlier)
            if lifetime.final_removal:
                return Removal(target, lifetime.final_removal, lifetime, folder_above(path))
            if any(commit in lifetime for commit in (*history.ancestry.parents(number), *then.last_commits)):
                return Removal(target, number, then, folder_above(path), moved_from=earlier)
    return None


def _targets(path: str, mention: Mention) -> tuple[str, str]:
    """The file and the folder that the link means, in the memory file at `path`."""
    bare = (joined(folder_above(path), mention.name) or "").rstrip("/")
    return bare, f"{bare}/"


def _is_a_broken_link(scan: Scan, file: MemoryFile, mention: Mention) -> bool:
    """An agent also tries the folders above, but `./` and `../` are relative only to the file's own folder."""
    if not mention.is_pointer or file.is_settings or mention.name.startswith("/"):
        return False
    own_paths = [file.path] + [name.path for name in file.names]
    folders = [folder_above(scan.tree.prefix + path) for path in own_paths]
    if not mention.name.startswith(("./", "../")):
        folders += bases_of(file, scan.tree)
    targets = (joined(folder, mention.name) for folder in folders)
    return not any(target and scan.presence.is_tracked(target) for target in targets)


def _earlier_files(scan: Scan, path: str, link: str, seen: set[str]) -> Iterator[tuple[str, int]]:
    """Newest first: the memory files that lost this link as the next one was added, and the commits that did so.

    git's renames would miss a short file that gains front matter, and one that leaves a stub behind.
    """
    for number in reversed(scan.history.lifetime_of(path).additions):
        # If many files moved at once, the likeliest origin shares the longest path suffix with this one.
        for earlier in sorted(_losing(scan, number, link), key=lambda old: -len(commonprefix([old[::-1], path[::-1]]))):
            if earlier not in seen:
                seen.add(earlier)
                yield earlier, number
                yield from _earlier_files(scan, earlier, link, seen)


def _losing(scan: Scan, number: int, link: str) -> list[str]:
    """The memory files that had the link before that commit, and that it removed or cut."""
    history, id = scan.history, scan.history.id_of(number)
    key = f"losing {id} {link}"
    if not id or key not in history.answers:
        texts = scan.once(_replaced_texts, number)
        history.answers[key] = sorted({path for path, old, new in texts if link in old and link not in new})
    return list(history.answers[key])


def _replaced_texts(scan: Scan, number: int) -> list[tuple[str, str, str]]:
    """Each memory file that a commit changed or removed, with its text before and after."""
    history = scan.history

    def text(blob: str) -> str:
        return decode(scan.tree.git.blob(blob, MIB)[1]) if blob else ""

    found = []
    for path in filter(may_be_memory, history.kept_paths):
        new = history.version_at(number, path)
        olds = {history.version_at(parent, path) for parent in history.ancestry.parents(number)} - {"", new}
        found += [(path, text(old), text(new)) for old in olds]
    return found


def is_later(scan: Scan, number: int, dated: Dated, line: int) -> bool:
    """Whether that commit reached HEAD's line after that line of the text was written."""
    return scan.once(_steps_by_commit)[number] > scan.once(_step_at, dict(dated.older).get(line, dated.written))


def _commits_around(scan: Scan, dated: Dated, word: str) -> list[int]:
    """The last commit before the word was written, and the next, which often holds the work that it describes."""
    lines = dated.text.split("\n")
    dates = {dated.written, *(written for line, written in dated.older if word in lines[line - 1])}
    steps = sorted({scan.once(_step_at, written) for written in dates})
    around = (number for step in steps for number in scan.once(_main_line)[max(step, 0) : step + 2])
    return [number for number in dict.fromkeys(around) if scan.history.id_of(number)]


def _step_at(scan: Scan, written: datetime) -> int:
    """The index in `_main_line` of the newest commit at that time, or -1."""
    commit = scan.chain.last_until(written) if scan.chain else None
    if commit and (number := scan.history.ancestry.number_of(commit)):
        return scan.once(_steps_by_commit)[number]
    return -1


def _main_line(scan: Scan) -> list[int]:
    """The staged change and its first parents, oldest first."""
    ancestry = scan.history.ancestry
    line = [len(ancestry)]
    while parents := ancestry.parents(line[-1]):
        line.append(parents[0])
    return line[::-1]


def _steps_by_commit(scan: Scan) -> dict[int, int]:
    """For each commit, the index in `_main_line` of the first commit that is it or descends from it."""
    steps: dict[int, int] = {}
    for step, commit in enumerate(scan.once(_main_line)):
        waiting = [commit]
        while waiting:
            if (number := waiting.pop()) not in steps:
                steps[number] = step
                waiting += scan.history.ancestry.parents(number)
    return steps
