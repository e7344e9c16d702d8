"""Joins the feature table, OpenSpec's folders and the facts from history into the timeline."""

from datetime import datetime
from typing import Literal

from living_memory.formats.front_matter import LIMIT, parse_front_matter
from living_memory.model.dates import FIRST_COMMIT, from_epoch, parse_day, start_of, why_unreadable
from living_memory.model.errors import Problem
from living_memory.model.memory.places import FEATURE_TABLE
from living_memory.model.use.timeline import Feature, Gap, Timeline
from living_memory.repo.files import refuse_conflicts
from living_memory.repo.git import SHALLOW
from living_memory.repo.tree import Tree
from living_memory.timeline.commit_facts import Fact, History
from living_memory.timeline.folders import closed_folders
from living_memory.timeline.table import TABLE_LIMIT, Row, done_rows

_UNCOMMITTED = 1 << 62


def build_timeline(tree: Tree, history: History, now: datetime, latest: datetime) -> Timeline:
    """A date after `latest` cannot be right."""
    git, gap = tree.git, tree.git.gap
    facts, misdated = _plausibly_dated(history.facts, now, latest)
    if cuts := [fact.time for fact in facts if fact.kind == "cut"]:
        gap = Gap("shallow", SHALLOW, from_epoch(max(cuts)))
    try:
        rows, notes = _read_table(tree, latest)
    except Problem as problem:
        return Timeline(gap=gap, failure=str(problem))
    folders = list(closed_folders(tree))
    if history.table_failure:
        undated = any(not parse_day(row.completed) for row in rows) or bool(folders)
        advice = f"{gap.advice} {history.table_failure}" if gap else history.table_failure
        gap = Gap("partial", advice, now if undated else gap and gap.horizon)

    standing = _without_reverted(facts)
    closes: dict[str, tuple[int, Feature]] = {}
    for fact in standing:
        if fact.kind == "marker":
            closes.setdefault(fact.value.casefold(), _closed(fact))
    first = {(fact.kind, fact.value): fact for fact in reversed(facts) if fact.kind in ("table", "folder")}

    def first_seen(kind: Literal["table", "folder"], name: str, key: str) -> tuple[int, Feature]:
        done = None if history.table_failure else first.get((kind, name))
        if done and done.commit not in git.boundary:
            return _closed(done)
        if done or history.table_failure:
            return -1, Feature(key, (gap and gap.horizon) or now, None, kind, hidden=True)
        return closes.get(key, (_UNCOMMITTED, Feature(key, now, None, kind)))

    for name, slug, day in folders:
        number, feature = first_seen("folder", name, slug.casefold())
        # A folder's own date is sometimes months off, so it serves only where there is no commit to go by.
        if day and (feature.hidden or not git.head) and start_of(day).timestamp() >= FIRST_COMMIT:
            feature = feature._replace(at=min(start_of(day), feature.at))
        closes.setdefault(slug.casefold(), (number, feature._replace(slug=slug)))
    for row in rows:
        key = row.slug.casefold()
        number, feature = first_seen("table", key, key)
        # The row's day stands. The commit adds the hour only when it agrees about the day.
        if (day := parse_day(row.completed)) and (not feature.commit or feature.at.date() != day):
            feature = feature._replace(at=start_of(day))
        closes[key] = (number, feature._replace(slug=row.slug, source="table", line=row.line))

    declared = [(number, f._replace(micro=_is_micro(tree, f.slug))) for number, f in closes.values()]
    taken = {feature.commit for _, feature in declared}
    inferred = [_closed(fact) for fact in standing if fact.kind == "inferred" and fact.commit not in taken]
    counted = {feature.commit for _, feature in declared or inferred}
    notes += [note for commit, note in misdated.items() if commit in counted][-3:]
    bridge = Timeline(_in_order(declared + inferred), gap, tuple(notes)) if declared and inferred else None
    return Timeline(_in_order(declared or inferred), gap, tuple(notes), bridge=bridge)


def _in_order(closes: list[tuple[int, Feature]]) -> tuple[Feature, ...]:
    return tuple(feature for _, feature in sorted(closes, key=lambda item: (item[1].at.date(), item[0], item[1].key)))


def _plausibly_dated(facts: list[Fact], now: datetime, latest: datetime) -> tuple[list[Fact], dict[str, str]]:
    """A time that cannot be right gives way to the one before it, or else after it. Also a note for each commit."""
    plausible = range(FIRST_COMMIT, int(latest.timestamp()) + 1)
    time = next((fact.time for fact in facts if fact.time in plausible), int(now.timestamp()))
    dated, notes = [], {}
    for fact in facts:
        if fact.time in plausible:
            time = fact.time
        else:
            stated = f"Commit {fact.commit[:10]} is dated {from_epoch(fact.time).date()}, which cannot be right"
            notes[fact.commit] = f"{stated}. It counts as of {from_epoch(time).date()}."
        dated.append(fact if fact.time == time else fact._replace(time=time))
    return dated, notes


def _closed(fact: Fact) -> tuple[int, Feature]:
    source = fact.kind if fact.kind == "marker" or fact.kind == "inferred" or fact.kind == "folder" else "table"
    return fact.number, Feature(fact.value, from_epoch(fact.time), fact.commit, source)


def _is_micro(tree: Tree, slug: str) -> bool:
    for name in (f".aioson/context/done/{slug}/prd-{slug}.md", f".aioson/context/prd-{slug}.md"):
        try:
            text = tree.is_file(name) and tree.text(name, LIMIT, cut=True)
            if text and (found := parse_front_matter(text, name).text("classification")):
                return found.upper() == "MICRO"
        except Problem:
            continue  # A PRD that cannot be read does not say MICRO.
    return False


def _read_table(tree: Tree, latest: datetime) -> tuple[list[Row], list[str]]:
    text = (tree.has_name(".aioson") and tree.text(FEATURE_TABLE, TABLE_LIMIT)) or ""
    refuse_conflicts(text.encode("utf-8", "surrogateescape"), FEATURE_TABLE)
    rows, notes = [], []
    for row in done_rows(text):
        day = parse_day(row.completed)
        if row.completed and not (day and from_epoch(FIRST_COMMIT) <= start_of(day) <= latest):
            cause = f"the date {day} cannot be right" if day else why_unreadable(row.completed)
            notes.append(f"{FEATURE_TABLE}:{row.line}: {cause}. Its commit's date is used meanwhile.")
            row = row._replace(completed="")
        rows.append(row)
    earliest: dict[str, Row] = {}
    for row in sorted(rows, key=lambda row: str(parse_day(row.completed) or "undated")):
        earliest.setdefault(row.slug.casefold(), row)
    return list(earliest.values()), notes


def _without_reverted(facts: list[Fact]) -> list[Fact]:
    """Newest first, so that a revert which was itself reverted has no effect."""
    reverted: dict[str, list[str]] = {}
    reopened = set()

    def is_reverted(commit: str) -> bool:
        return any(commit.startswith(name) for name in reverted.get(commit[:7], ()))

    standing = []
    for fact in reversed(facts):
        if reverted and (is_reverted(fact.commit) or is_reverted(fact.landed_by)):
            continue
        if fact.kind == "revert":
            reverted.setdefault(fact.value[:7], []).append(fact.value)
        elif fact.kind == "reopen":
            reopened.add(fact.value)
        elif fact.value not in reopened:
            standing.append(fact)
    return standing[::-1]
