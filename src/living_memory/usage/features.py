"""Builds the timeline from the feature table, OpenSpec's folders, and what commits said and did.

`read_commit_facts` takes the few facts that count from history, and `build_timeline` joins them with today's files.
"""

import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from functools import partial
from itertools import islice
from typing import Literal, NamedTuple, cast, get_args

from living_memory.dates import FIRST_COMMIT, from_epoch, parse_day, start_of, why_unreadable
from living_memory.errors import Problem
from living_memory.front_matter import LIMIT, parse_front_matter
from living_memory.git.commits import HistoryTables, Row
from living_memory.git.diff import Change
from living_memory.git.disk import decode, encode, refuse_conflicts
from living_memory.git.run import SHALLOW, Gap, Git, GitError
from living_memory.git.tree import Tree
from living_memory.memory.agents import AIOSON_RULES, CLOSED_CHANGES, FEATURE_TABLE
from living_memory.usage import closes
from living_memory.usage.feature_table import TABLE_LIMIT, DoneRow, done_rows
from living_memory.usage.timeline import Feature, Source, Timeline

_AT_ONCE = 25_000
"""Commits in one slice."""
_MOST_INFERRED = 1501
"""More than the largest window, with room for those that were reverted."""
_FACTS = "facts"
"""The table that holds, by kind, each fact's time and value."""
_MAYBE_INFERRED = "maybe inferred"
"""The commits whose message may be that of a pull request."""
_TABLE_VERSIONS = "table versions"
"""The time and the blob of each version of the feature table."""
FactKind = Literal["marker", "inferred", "table", "folder", "revert", "reopen", "added", "cut", "reviewed"]
_Close = tuple[int, Feature]
"""A feature with its commit's number in history, which orders the closes of one day."""
_HIDDEN = -1
_UNCOMMITTED = 1 << 62


class CommitFact(NamedTuple):
    number: int
    kind: FactKind
    """`revert` is of a commit, `reopen` of a slug and `added` of a rule. `cut` ends a shallow history."""
    value: str
    commit: str
    time: int
    merged_by: str
    """The first-parent commit that is this one, or that brought it in."""


class CommitFacts(NamedTuple):
    facts: list[CommitFact]
    """Oldest first."""
    table_failure: str = ""
    """Why the earlier versions of files could not be read."""


def read_commit_facts(tree: Tree, pattern: str | None, *, whole: bool = False) -> CommitFacts:
    """With `whole`, it has every inferred close and not only the newest."""
    git = tree.git
    if not git.head:
        return CommitFacts([])
    files = _FollowedFiles(tree)
    messages = HistoryTables(git.commits, git.cache("messages", pattern))
    messages.catch_up(partial(_read_messages, git, pattern), _AT_ONCE)
    facts = [*_facts_in(git, messages), *_inferred(git, messages, whole=whole)]
    from_files, failure = files.facts()
    return CommitFacts(sorted(facts + from_files), failure)


def _read_messages(git: Git, pattern: str | None, numbers: range) -> Iterator[Row]:
    ids = git.commits.ancestry.by_id(numbers)
    log = git.commits.messages(ids)
    for id in sorted(git.boundary & ids.keys(), key=ids.__getitem__):
        yield _FACTS, "cut", ids.pop(id), f"{log[id].time} "
    closing = ids if pattern else log.mentioning(closes.CLOSE_WORDS) & ids.keys()
    for id in sorted(closing, key=ids.__getitem__):
        time, _, text = log[id]
        reverted, reopened = closes.reverted_by(text)
        said = {"marker": closes.closed_by(text, pattern), "revert": reverted, "reopen": reopened}
        if closes.says_reviewed(text):
            said["reviewed"] = [""]
        yield from ((_FACTS, kind, ids[id], f"{time} {value}") for kind in said for value in said[kind])
    for number in sorted(ids[id] for id in log.mentioning(closes.PULL_REQUEST_WORDS) & ids.keys()):
        yield _MAYBE_INFERRED, "", number, ""


def _inferred(git: Git, messages: HistoryTables, *, whole: bool) -> list[CommitFact]:
    """The newest pull requests of the first-parent line. The messages of older ones are never parsed."""
    commits, known = git.commits, git.cache("inferred")
    most = len(commits) if whole else _MOST_INFERRED
    candidates = (number for number, _ in reversed(messages.rows(_MAYBE_INFERRED)))
    waiting = (number for number in candidates if commits.merged_by(number) == number)
    facts: list[CommitFact] = []
    while len(facts) < most and (batch := {commits.id_of(number): number for number in islice(waiting, most)}):
        log = commits.messages([id for id in batch if id not in known])
        for id, number in batch.items():
            if id not in known:
                time, author, text = log[id]
                known[id] = (closes.inferred_slug(text, author, number in commits.ancestry.merges), time)
            slug, time = known[id]
            if slug:
                facts.append(CommitFact(number, "inferred", slug, id, time, id))
    if not whole:
        known.save()
    return facts[:most]


class _FollowedFiles:
    """The rules and the folders of closed changes that were added, and the rows of the table that turned to done."""

    def __init__(self, tree: Tree) -> None:
        self._git = tree.git
        self._paths: list[str] = []
        if tree.is_folder(".aioson"):
            self._paths += [FEATURE_TABLE, AIOSON_RULES]
        if tree.is_folder(CLOSED_CHANGES):
            self._paths.append(CLOSED_CHANGES)
        self._cache = self._git.cache("followed", self._paths)
        self._whole_log: dict[str, list[Change]] | None = None
        # Following paths takes git as long as listing the commits, so on a first run the two go side by side.
        self._ahead = threading.Thread(target=self._read_ahead, daemon=True)
        self._ahead.start()

    def facts(self) -> tuple[list[CommitFact], str]:
        """Those that could be read, and why the others could not."""
        self._ahead.join()
        if not self._paths:
            return [], ""
        git, failure = self._git, ""
        changes, rows = (
            HistoryTables(git.commits, self._cache),
            HistoryTables(git.commits, git.cache("done-rows", self._paths)),
        )
        try:
            changes.catch_up(self._read_changes, _AT_ONCE)
            rows.catch_up(partial(_read_done_rows, git, changes, rows), _AT_ONCE)
        except GitError as error:
            failure = str(error)
        return [*_facts_in(git, changes), *_facts_in(git, rows)], failure

    def _read_ahead(self) -> None:
        if self._paths and self._cache.is_empty():
            with suppress(GitError):  # Reading in slices will meet it again, and report it.
                self._whole_log = self._log(self._git.head or "")

    def _log(self, *revisions: str, stdin: bytes = b"") -> dict[str, list[Change]]:
        asked = ("--full-history", "-c", *revisions, *self._git.pathspecs(self._paths))
        return self._git.changes(*asked, stdin=stdin, heading="%H %at")

    def _read_changes(self, numbers: range) -> list[Row]:
        ids = self._git.commits.ancestry.by_id(numbers)
        log = self._whole_log
        if log is None:
            log = self._log("--no-walk=unsorted", "--stdin", stdin="\n".join(ids).encode())
        rows: set[Row] = set()
        for heading, changes in log.items():
            id, _, time = heading.partition(" ")
            if id in ids:
                found = _of_note(changes, is_cut=id in self._git.boundary)
                rows.update((table, key, ids[id], f"{time or 0} {value}") for table, key, value in found)
        return sorted(rows)


def _of_note(changes: list[Change], *, is_cut: bool) -> Iterator[tuple[str, str, str]]:
    """Each row's table, key and value."""
    for change in changes:
        if change.path == FEATURE_TABLE:
            if change.new:
                yield _TABLE_VERSIONS, "", change.new
        elif change.is_added and change.path.startswith(CLOSED_CHANGES):
            yield _FACTS, "folder", change.path.removeprefix(CLOSED_CHANGES).partition("/")[0]
        elif change.is_added and not is_cut:
            yield _FACTS, "added", change.path


def _read_done_rows(git: Git, changes: HistoryTables, so_far: HistoryTables, numbers: range) -> Iterator[Row]:
    """For each slug, the first commit at which its row was done."""
    done = {fact.partition(" ")[2] for _, fact in so_far.rows(_FACTS, "table")}
    seen: set[str] = set()
    for number, version in changes.rows(_TABLE_VERSIONS):
        if number not in numbers:
            continue
        time, blob = version.split()
        for row in done_rows(decode(git.blob(blob, TABLE_LIMIT)[1]), seen):
            key = row.slug.casefold()
            if key not in done and "\0" not in key:
                done.add(key)
                yield _FACTS, "table", number, f"{time} {key}"


def _facts_in(git: Git, tables: HistoryTables) -> Iterator[CommitFact]:
    id_of, merged_by = git.commits.id_of, git.commits.merged_by
    for kind in get_args(FactKind):
        for number, text in tables.rows(_FACTS, kind):
            time, _, value = text.partition(" ")
            yield CommitFact(number, kind, value, id_of(number), int(time), id_of(merged_by(number)))


def build_timeline(tree: Tree, commit_facts: CommitFacts, now: datetime, latest: datetime) -> Timeline:
    """A date after `latest` cannot be right."""
    facts, misdated = _plausibly_dated(commit_facts.facts, now, latest)
    gap = _gap_in_history(tree, facts)
    try:
        rows, notes = _read_table(tree, latest)
    except Problem as problem:
        return Timeline(gap=gap, failure=str(problem))
    folders = list(_closed_folders(tree))
    if commit_facts.table_failure:
        needs_commits = bool(folders) or any(not parse_day(row.completed) for row in rows)
        gap = _partial(gap, commit_facts.table_failure, now if needs_commits else None)

    standing = _without_reverted(facts)
    declared = _Declared(tree, facts, gap, now, is_unreadable=bool(commit_facts.table_failure))
    declared.add_markers(standing)
    declared.add_folders(folders)
    declared.add_rows(rows)
    closes = declared.closes()
    inferred = _inferred_closes(standing, closes)
    notes += _notes_on_dates(misdated, closes or inferred)
    timeline = Timeline(_in_order(closes or inferred), gap, tuple(notes))
    if closes and inferred:
        return timeline._replace(with_inferred=timeline._replace(features=_in_order(closes + inferred)))
    return timeline


def _closed_folders(tree: Tree) -> Iterator[tuple[str, str, date | None]]:
    """The name, slug and stated date of each finished change, which OpenSpec moves to a folder `YYYY-MM-DD-slug`."""
    if not tree.is_folder(CLOSED_CHANGES):
        return
    if tree.git.usable:
        below = (path.removeprefix(CLOSED_CHANGES) for path in tree.files.starting(CLOSED_CHANGES))
        names = {path.partition("/")[0] for path in below if "/" in path}
    else:
        names = {name for name in tree.names_in(CLOSED_CHANGES) if tree.is_folder(CLOSED_CHANGES + name)}
    for name in sorted(names):
        if dated := re.fullmatch(r"(\d{4}-?\d\d-?\d\d)[-_](.+)", name):
            yield name, dated[2], parse_day(dated[1])
        elif not name.startswith("."):
            yield name, name, None


def _gap_in_history(tree: Tree, facts: list[CommitFact]) -> Gap | None:
    cuts = [fact.time for fact in facts if fact.kind == "cut"]
    if not cuts:
        return tree.git.gap
    return Gap("shallow", SHALLOW, from_epoch(max(cuts)))


def _partial(gap: Gap | None, failure: str, horizon: datetime | None) -> Gap:
    """The gap once the table's earlier versions could not be read either."""
    if gap is None:
        return Gap("partial", failure, horizon)
    return Gap("partial", f"{gap.advice} {failure}", horizon or gap.horizon)


class _Declared:
    """Joins the declared closes by slug, in any letter case. A marker wins over a folder, and a row over both."""

    def __init__(
        self, tree: Tree, facts: list[CommitFact], gap: Gap | None, now: datetime, *, is_unreadable: bool
    ) -> None:
        self._tree, self._now = tree, now
        self._horizon = (gap and gap.horizon) or now
        self._is_unreadable = is_unreadable
        self._first = {(f.kind, f.value): f for f in reversed(facts) if f.kind in ("table", "folder")}
        self._by_key: dict[str, _Close] = {}

    def add_markers(self, facts: list[CommitFact]) -> None:
        for fact in facts:
            if fact.kind == "marker":
                self._by_key.setdefault(fact.value.casefold(), _closed(fact))

    def add_folders(self, folders: list[tuple[str, str, date | None]]) -> None:
        for name, slug, day in folders:
            number, feature = self._first_seen("folder", name, slug.casefold())
            # A folder's own date is sometimes months off, so it serves only where there is no commit to go by.
            if day and (feature.hidden or not self._tree.git.head) and start_of(day).timestamp() >= FIRST_COMMIT:
                feature = feature._replace(at=min(start_of(day), feature.at))
            self._by_key.setdefault(slug.casefold(), (number, feature._replace(slug=slug)))

    def add_rows(self, rows: list[DoneRow]) -> None:
        for row in rows:
            key = row.slug.casefold()
            number, feature = self._first_seen("table", key, key)
            # The row's date wins. The commit supplies the time of day only if it is on the same date.
            if (day := parse_day(row.completed)) and (not feature.commit or feature.at.date() != day):
                feature = feature._replace(at=start_of(day))
            self._by_key[key] = (number, feature._replace(slug=row.slug, source="table", line=row.line))

    def closes(self) -> list[_Close]:
        return [(number, f._replace(micro=_is_micro(self._tree, f.slug))) for number, f in self._by_key.values()]

    def _first_seen(self, kind: Literal["table", "folder"], name: str, key: str) -> _Close:
        """The close by the commit that first had this row or folder. That commit may be hidden, or not yet made."""
        fact = self._first.get((kind, name))
        if self._is_unreadable or (fact and fact.commit in self._tree.git.boundary):
            return _HIDDEN, Feature(key, self._horizon, None, kind, hidden=True)
        if fact:
            return _closed(fact)
        return self._by_key.get(key, (_UNCOMMITTED, Feature(key, self._now, None, kind)))


def _inferred_closes(facts: list[CommitFact], declared: list[_Close]) -> list[_Close]:
    """The inferred closes, except for commits that already close a declared feature."""
    taken = {feature.commit for _, feature in declared}
    return [_closed(fact) for fact in facts if fact.kind == "inferred" and fact.commit not in taken]


def _notes_on_dates(misdated: dict[str, str], closes: list[_Close]) -> list[str]:
    """The notes on the last three misdated commits that close a feature."""
    commits = {feature.commit for _, feature in closes}
    return [note for commit, note in misdated.items() if commit in commits][-3:]


def _in_order(closes: list[_Close]) -> tuple[Feature, ...]:
    return tuple(feature for _, feature in sorted(closes, key=lambda item: (item[1].at.date(), item[0], item[1].key)))


def _plausibly_dated(
    facts: list[CommitFact], now: datetime, latest: datetime
) -> tuple[list[CommitFact], dict[str, str]]:
    """Replaces each impossible time by the one before it, or else after it. Also gives a note on each such commit."""
    plausible = range(FIRST_COMMIT, int(latest.timestamp()) + 1)
    time = next((fact.time for fact in facts if fact.time in plausible), int(now.timestamp()))
    dated, notes = [], {}
    for fact in facts:
        if fact.time in plausible:
            time = fact.time
            dated.append(fact)
        else:
            stated = f"Commit {fact.commit[:10]} is dated {from_epoch(fact.time).date()}, which cannot be right"
            notes[fact.commit] = f"{stated}. It counts as of {from_epoch(time).date()}."
            dated.append(fact._replace(time=time))
    return dated, notes


def _closed(fact: CommitFact) -> _Close:
    """For a fact of a kind that closes a feature."""
    return fact.number, Feature(fact.value, from_epoch(fact.time), fact.commit, cast("Source", fact.kind))


def _is_micro(tree: Tree, slug: str) -> bool:
    for name in (f".aioson/context/done/{slug}/prd-{slug}.md", f".aioson/context/prd-{slug}.md"):
        try:
            text = tree.is_file(name) and tree.text(name, LIMIT, cut=True)
            if text and (found := parse_front_matter(text, name).text("classification")):
                return found.upper() == "MICRO"
        except Problem:
            continue  # A PRD that cannot be read does not say MICRO.
    return False


def _read_table(tree: Tree, latest: datetime) -> tuple[list[DoneRow], list[str]]:
    text = (tree.has_name(".aioson") and tree.text(FEATURE_TABLE, TABLE_LIMIT)) or ""
    refuse_conflicts(encode(text), FEATURE_TABLE)
    rows, notes = [], []
    for row in done_rows(text):
        day = parse_day(row.completed)
        if row.completed and not (day and from_epoch(FIRST_COMMIT) <= start_of(day) <= latest):
            cause = f"the date {day} cannot be right" if day else why_unreadable(row.completed)
            notes.append(f"{FEATURE_TABLE}:{row.line}: {cause}. Its commit's date is used meanwhile.")
            row = row._replace(completed="")
        rows.append(row)
    earliest: dict[str, DoneRow] = {}
    for row in sorted(rows, key=lambda row: str(parse_day(row.completed) or "undated")):
        earliest.setdefault(row.slug.casefold(), row)
    return list(earliest.values()), notes


def _without_reverted(facts: list[CommitFact]) -> list[CommitFact]:
    """Drops reverted facts. It works newest first, so that a revert which was itself reverted has no effect."""
    reverted: dict[str, list[str]] = {}
    reopened = set()

    def is_reverted(commit: str) -> bool:
        return any(commit.startswith(name) for name in reverted.get(commit[:7], ()))

    standing = []
    for fact in reversed(facts):
        if reverted and (is_reverted(fact.commit) or is_reverted(fact.merged_by)):
            continue
        if fact.kind == "revert":
            reverted.setdefault(fact.value[:7], []).append(fact.value)
        elif fact.kind == "reopen":
            reopened.add(fact.value)
        elif fact.value not in reopened:
            standing.append(fact)
    return standing[::-1]
