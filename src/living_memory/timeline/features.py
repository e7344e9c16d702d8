"""Joins the feature table and the facts from history into the timeline."""

from datetime import datetime

from living_memory.formats.front_matter import LIMIT, parse_front_matter
from living_memory.model.dates import from_epoch, parse_day, start_of, why_unreadable
from living_memory.model.errors import Problem
from living_memory.model.places import FEATURE_TABLE
from living_memory.model.timeline import Feature, Gap, Timeline
from living_memory.repo.files import refuse_conflicts
from living_memory.repo.git import SHALLOW
from living_memory.repo.tree import Tree
from living_memory.timeline.commit_facts import Fact, History
from living_memory.timeline.table import TABLE_LIMIT, Row, done_rows

_UNCOMMITTED = 1 << 62


def build_timeline(tree: Tree, history: History, now: datetime) -> Timeline:
    git, gap = tree.git, tree.git.gap
    if cuts := [fact.time for fact in history.facts if fact.kind == "cut"]:
        gap = Gap("shallow", SHALLOW, from_epoch(max(cuts)))
    try:
        rows, notes = _read_table(tree)
    except Problem as problem:
        return Timeline(gap=gap, failure=str(problem))
    if history.table_failure:
        undated = any(not parse_day(row.completed) for row in rows)
        advice = f"{gap.advice} {history.table_failure}" if gap else history.table_failure
        gap = Gap("partial", advice, now if undated else gap and gap.horizon)

    standing = _without_reverted(history.facts)
    closes: dict[str, tuple[int, Feature]] = {}
    for fact in standing:
        if fact.kind == "marker":
            closes.setdefault(fact.value.casefold(), _closed(fact))
    first_done = {fact.value: fact for fact in history.facts if fact.kind == "table"}
    for row in rows:
        key = row.slug.casefold()
        done = None if history.table_failure else first_done.get(key)
        if done and done.commit not in git.boundary:
            number, feature = _closed(done)
        elif done or history.table_failure:
            number, feature = -1, Feature(key, (gap and gap.horizon) or now, None, "table", hidden=True)
        else:
            number, feature = closes.get(key, (_UNCOMMITTED, Feature(key, now, None, "table")))
        # The row's day stands. The commit adds the hour only when it agrees about the day.
        if (day := parse_day(row.completed)) and (not feature.commit or feature.at.date() != day):
            feature = feature._replace(at=start_of(day))
        closes[key] = (number, feature._replace(slug=row.slug, source="table", line=row.line))

    found = [(number, f._replace(micro=_is_micro(tree, f.slug))) for number, f in closes.values()]
    found = found or [_closed(fact) for fact in standing if fact.kind == "inferred"]
    found.sort(key=lambda item: (item[1].at.date(), item[0], item[1].key))
    return Timeline(tuple(feature for _, feature in found), gap, tuple(notes))


def _closed(fact: Fact) -> tuple[int, Feature]:
    source = fact.kind if fact.kind == "marker" or fact.kind == "inferred" else "table"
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


def _read_table(tree: Tree) -> tuple[list[Row], list[str]]:
    text = tree.text(FEATURE_TABLE, TABLE_LIMIT) or ""
    refuse_conflicts(text.encode("utf-8", "surrogateescape"), FEATURE_TABLE)
    rows = list(done_rows(text))
    notes = [
        f"{FEATURE_TABLE}:{row.line}: {why_unreadable(row.completed)}. Its commit's date is used meanwhile."
        for row in rows
        if row.completed and not parse_day(row.completed)
    ]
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
