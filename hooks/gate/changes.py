"""Whether what has changed since a stamp may change a verdict. The answer is the reason for a full run, or ''."""

import re
import time

from living_memory.git.checkout import Checkout
from living_memory.git.diff import Change
from living_memory.git.since import MOST_COMMITS, NewCommit, Since
from living_memory.git.watch import NEVER_CODE, Sought, Watch
from living_memory.hooks.gate.stamp import Stamp
from living_memory.usage.closes import CLOSE_WORDS, inferred_slug

_MOST_FILES = 300
_A_DAY = 86400
_MANIFESTS = ("package.json", "Cargo.toml", "pyproject.toml")
_NO_TOOLCHAIN = rb'(?m)^(?!.*(?:node|bun|deno|python|rust-version)"? *[:=])'
"""The keys under which those manifests give a toolchain, whose minor version is read too."""
_VERSION = _NO_TOOLCHAIN + rb'(.*[:=] *"[\^~]?\d+)\.\d+\.\d+(?:-[a-z]+\.\d+)?"'
"""Finds what follows the major, in a value that is nothing but a version. No check reads that."""


def reason_to_run(checkout: Checkout, stamp: Stamp, now: float, path: str) -> str:
    """If there is none, the stamp at that path is moved up to HEAD."""
    if not stamp.since <= now < stamp.until:
        return "the time"
    since = Since(checkout, stamp.head)
    try:
        if reason := stamp.watch.changed_on_disk():
            return reason
        own, merged = since.commits(), since.merged_commits()
        if reason := _reason_in_commits(stamp, own, merged, max(now, time.time())):
            return reason
        committed = _changes_of(own + merged)
        net = since.changes()
        if _was_abandoned(stamp, committed, net):
            return "an abandoned change"
        changes = _unseen(stamp, own + merged, net)
        if reason := _reason_in_paths(stamp, changes) or _reason_in_code(stamp.watch, changes, since):
            return reason
        if stamp.watch.reads_transcripts and _transcripts_have_news(checkout, now):
            return "the transcripts"
        _advance(stamp, own, path)
        return ""
    finally:
        since.close()


def _reason_in_commits(stamp: Stamp, own: list[NewCommit], merged: list[NewCommit], now: float) -> str:
    line = _first_parents(own)
    if max(len(own), len(merged)) >= MOST_COMMITS or any(commit.is_lost for commit in own):
        return "another branch"
    if line and line[-1].parents[:1] != [stamp.head]:
        return "another first parent"
    if any(commit.committed < stamp.head_time for commit in line):
        return "a commit's date"
    for commit in (*own, *merged):
        if not stamp.head_time / 2 < commit.authored <= now + _A_DAY or commit.committed > now + _A_DAY:
            return "a commit's date"
        if _may_close(stamp, commit.message):
            return "a closed feature"
        if stamp.watch.is_a_new_author(commit.author):
            return "a new author"
    for commit in line:
        if commit.authored > stamp.merges_harmless_until and inferred_slug(commit.message, "", len(commit.parents) > 1):
            return "a landed feature"
    return ""


def _first_parents(commits: list[NewCommit]) -> list[NewCommit]:
    by_id = {commit.id: commit for commit in commits}
    line = commits[:1]
    while line and line[-1].parents and line[-1].parents[0] in by_id:
        line.append(by_id[line[-1].parents[0]])
    return line


def _may_close(stamp: Stamp, message: str) -> bool:
    lowered = message.lower().encode("utf-8", "replace")
    if any(word in lowered for word in CLOSE_WORDS):
        return True
    return bool(stamp.close_pattern and re.search(stamp.close_pattern, f"{message}\n", re.M))


def _reason_in_paths(stamp: Stamp, changes: list[Change]) -> str:
    if len(changes) > _MOST_FILES:
        return "many files"
    return next((change.path for change in changes if _is_watched(stamp, change)), "")


def _is_watched(stamp: Stamp, change: Change) -> bool:
    watch, path = stamp.watch, change.path
    is_plain = (change.old_file or change.is_added) and (change.new_file or change.is_removed)
    is_read = watch.has_content(path) and not _edits_a_manifest(change)
    if not is_plain or is_read or watch.has_pieces_of(path, edits_too=True):
        return True
    if not (change.is_added or change.is_removed):
        return False
    parts = path.split("/")
    steps = ("/".join(parts[:depth]) for depth in range(1, len(parts) + 1))
    new = (step for step in steps if step not in stamp.folders)
    return any(watch.has_existence(step) for step in new) or watch.has_pieces_of(path)


def _edits_a_manifest(change: Change) -> bool:
    return bool(change.old and change.new) and change.path.rpartition("/")[2] in _MANIFESTS


def _reason_in_code(watch: Watch, changes: list[Change], since: Since) -> str:
    may_gain = watch.has_absent_words()
    code = (change for change in changes if change.path.rpartition(".")[2].lower() not in NEVER_CODE)
    asked = [change for change in code if watch.has_lines_of(change.path) or (may_gain and change.new)]
    manifests = [change for change in changes if watch.has_content(change.path)]  # Other files had a reason above.
    blobs = sorted({blob for change in (*asked, *manifests) for blob in (change.old, change.new) if blob})
    texts = since.blobs(blobs)
    for change in manifests:
        if re.sub(_VERSION, rb"\1", texts[change.old]) != re.sub(_VERSION, rb"\1", texts[change.new]):
            return change.path
    for change in asked:
        old, new = (_unless_binary(texts.get(blob, b"")) for blob in (change.old, change.new))
        if reason := _reason_in_text(watch, change.path, old, new):
            return reason
    return ""


def _unless_binary(data: bytes) -> bytes:
    return b"" if b"\0" in data[:8000] else data


def _reason_in_text(watch: Watch, path: str, old: bytes, new: bytes) -> str:
    before, after = set(old.split(b"\n")), set(new.split(b"\n"))
    removed, added = b"\n".join(before - after), b"\n".join(after - before)
    if watch.touches_lines_with(path, removed + b"\n" + added):
        return path
    held, absent = watch.maybe_lost(path, removed), watch.maybe_gained(added)
    found = _found(held | absent, path, new)
    lost, gained = held - found, found - held
    if lost or gained:
        return f"{min(lost | gained)[1]} in {path}"
    return ""


def _found(sought: set[Sought], path: str, text: bytes) -> set[Sought]:
    """Runs the searches again, on this one file."""
    found: set[Sought] = set()
    for name in {name for name, _ in sought}:
        from living_memory.code.finders import SEARCHES

        if SEARCHES[name].reads(path):
            find = SEARCHES[name].finder({word for search, word in sought if search == name})
            found.update((name, word) for word in find(path, text))
    return found


def _transcripts_have_news(checkout: Checkout, now: float) -> bool:
    from living_memory.usage.transcripts.harvest import read_on_until_news

    return read_on_until_news(checkout, now)


def _was_abandoned(stamp: Stamp, committed: list[Change], net: list[Change]) -> bool:
    """Whether something that the stamp's run had staged was never committed, or has been undone since."""
    seen = {(change.path, change.new) for change in committed + net}
    return not (stamp.staged.items() <= seen and stamp.staged.keys() <= {change.path for change in net})


def _unseen(stamp: Stamp, commits: list[NewCommit], net: list[Change]) -> list[Change]:
    """The changes in each new commit and between the stamp and the index, except those staged in the stamp's run."""
    changes = _changes_of(commits)
    if stamp.is_dated and commits:  # Staged changes now have a commit date, which may alter a verdict.
        return list(dict.fromkeys(changes + net))
    for change in net:
        if change.path in stamp.staged:
            changes.append(change.after(stamp.staged[change.path]))
        else:
            changes.append(change)
    return [change for change in dict.fromkeys(changes) if stamp.staged.get(change.path) != change.new]


def _advance(stamp: Stamp, own: list[NewCommit], path: str) -> None:
    """Moves the stamp up to HEAD, so that the next hook need not ask about these commits again."""
    if own and stamp.staged.items() <= {(change.path, change.new) for change in _changes_of(own)}:
        stamp.head, stamp.head_time, stamp.staged = own[0].id, own[0].committed, {}
        stamp.save(path)


def _changes_of(commits: list[NewCommit]) -> list[Change]:
    return [change for commit in commits for change in commit.changes]
