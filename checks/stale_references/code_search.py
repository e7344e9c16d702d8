"""What the code says of a reference: whether a program names its path, and which files once declared its name."""

from collections.abc import Iterator

from living_memory.checks.stale_references.scan import DeadReference, Scan
from living_memory.code.files import is_generated, own_language
from living_memory.code.finders import MENTIONS, name_finder
from living_memory.code.languages import declaring_lines
from living_memory.code.search import absent_words
from living_memory.git.disk import MIB, decode
from living_memory.git.run import GitError
from living_memory.memory.locations import KIND_NAME, partial_path_of

LARGEST = 8 * MIB
"""A larger file is taken for data, which declares nothing."""
_MOST_CHANGES = 90_000
"""The most changed files to hold in RAM at once."""


def is_named_by_a_program(scan: Scan, dead: DeadReference) -> bool:
    """One search serves all of the step's references. False for a link, whose target no program would create."""
    return not dead.mention.is_pointer and partial_path_of(dead.mention) in scan.once(_names_in_code)


def _names_in_code(scan: Scan) -> set[str]:
    mentions = (dead.mention for dead in scan.all_dead if dead.mention.kind == KIND_NAME)
    partials = {partial_path_of(mention) for mention in mentions if not mention.is_pointer}
    return partials - absent_words(scan.tree, MENTIONS, partials, scan.cache_suffix)


def declares(path: str, data: bytes, name: str) -> bool:
    language = own_language(path)
    return bool(language and not is_generated(data) and declaring_lines(language, decode(data), name))


def read_at(scan: Scan, number: int, path: str) -> bytes:
    """Empty if that commit has no such file. One that is too large is cut off."""
    git = scan.tree.git
    newest = git.head if scan.tree.is_commit else ":0"
    id = scan.history.id_of(number) or newest
    try:
        return git.blob(f"{id}:{path}", LARGEST)[1]
    except GitError:
        if git.is_partial:
            raise
        return b""


def declarers(scan: Scan, wanted: dict[int, set[str]]) -> dict[tuple[int, str], list[str]]:
    """The files that declared each name, by commit and name.

    No code has these names today, so only files that have changed since that commit are read.
    """
    history, answers = scan.history, scan.history.answers
    keys = {number: f"declared {history.id_of(number)}" for number in wanted}
    unknown = {number: names - answers.get(keys[number], {}).keys() for number, names in wanted.items()}
    numbers = [number for number, names in unknown.items() if names]
    find = name_finder({name for names in unknown.values() for name in names})
    declared: dict[str, set[str]] = {}  # By blob.
    at_once = 1 + _MOST_CHANGES // (len(scan.tree.entries) + 1)
    for start in range(0, len(numbers), at_once):
        for number, own in _changed_since(scan, numbers[start : start + at_once]):
            unread = {blob: path for path, blob in own.items() if blob not in declared}
            for (blob, path), data in zip(unread.items(), scan.tree.git.blobs(list(unread), LARGEST), strict=True):
                declared[blob] = {name for name in find(data) if declares(path, data, name)}
            holders = {path: declared[blob] for path, blob in sorted(own.items()) if declared[blob]}
            found = {name: [path for path in holders if name in holders[path]] for name in unknown[number]}
            answers[keys[number]] = answers.get(keys[number], {}) | found
    return {(number, name): answers[keys[number]][name] for number, names in wanted.items() for name in names}


def _changed_since(scan: Scan, numbers: list[int]) -> Iterator[tuple[int, dict[str, str]]]:
    """For each commit, the project's own source files that differ today, with their blobs at that commit."""
    git = scan.tree.git
    ids = {number: scan.history.id_of(number) or "" for number in numbers}
    pairs = "".join(f"{id} {git.head}\n" for id in ids.values())
    diffs = git.diffs("diff-tree", "-r", "--no-renames", "--diff-filter=d", "--stdin", stdin=pairs.encode())
    staged = {change.path: change.old_file for change in scan.tree.staged}
    for number, id in ids.items():
        then = staged | {change.path: change.new_file for change in diffs.get(id, ())}
        own = (path for path, blob in then.items() if blob and scan.once(_is_own, path))
        existing = (path for path in own if path not in staged or number in scan.history.lifetime_of(path))
        yield number, {path: then[path] for path in existing}


def _is_own(scan: Scan, path: str) -> bool:
    return own_language(path) is not None
