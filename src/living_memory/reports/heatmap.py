"""Rules against closed features, as the cells of the HTML page's heat map."""

from bisect import bisect_left
from typing import Literal, NamedTuple

from living_memory.model.memory.agents import COMPLETE_RECORDING, Agent, Mode, recorded_as
from living_memory.model.memory.rules import Rule
from living_memory.model.snapshot import Snapshot
from living_memory.model.text import count
from living_memory.model.use.cover import basis_of
from living_memory.model.use.evidence import Load
from living_memory.model.use.timeline import CHART_COLUMNS, Feature

State = Literal["loaded", "changed", "unused", "unknown"]


class Column(NamedTuple):
    label: str
    detail: str
    last: Feature | None
    """None for the work that is still open."""


class Cell(NamedTuple):
    state: State
    in_window: bool


class HeatMap(NamedTuple):
    columns: list[Column]
    rows: list[tuple[Rule, list[Cell]]]


def heat_map(snapshot: Snapshot) -> HeatMap:
    timeline = snapshot.timeline if any(rule.agent is Agent.AIOSON for rule in snapshot.rules) else snapshot.bridged
    rules = [rule for rule in snapshot.rules if rule.mode is not Mode.ALWAYS]
    windows = {rule.agent: snapshot.window_for(rule) for rule in rules}
    first = min((timeline.charted(window)[0] for window in windows.values()), default=0)
    # A busy repository closes hundreds of features in one window, so neighbours share a column.
    step = max(1, -(-(len(timeline.features) - first) // (CHART_COLUMNS + 4)))
    ends = sorted(range(len(timeline.features) - 1, first - 1, -step))
    columns = [_column(timeline.features[max(first, end - step + 1) : end + 1]) for end in ends]
    columns.append(Column("open work", "since the last close", None))
    positions = {feature.key: index for index, feature in enumerate(timeline.features)}

    def column_of(period: int) -> int:
        return bisect_left(ends, period) if period >= first else -1

    def column_of_load(load: Load) -> int:
        return column_of(positions[load.feature] if load.feature in positions else timeline.period_of(load.at))

    loads = {rule.subject: snapshot.evidence.loads_of(rule.subject) for rule in snapshot.rules}
    # An empty cell means "not used" only where something was demonstrably recording that agent's rules.
    watched = {
        (recorded_as(rule.agent, rule.role), column_of_load(load))
        for rule in snapshot.rules
        for load in loads[rule.subject]
        if load.via in COMPLETE_RECORDING.get(recorded_as(rule.agent, rule.role), ())
    }
    bounds = [
        timeline.features[first - 1].at if first else None,
        *(timeline.features[end].at for end in ends),
        snapshot.now,
    ]

    def is_watched(rule: Rule, index: int) -> bool:
        if snapshot.evidence.is_incomplete:
            return False
        if (recorded_as(rule.agent, rule.role), index) in watched:
            return True
        cover, authors = snapshot.evidence.cover, snapshot.authors.get(windows[rule.agent].opens)
        closes = bounds[index + 1] or snapshot.now
        return authors is not None and not basis_of(rule, snapshot.in_use, cover, bounds[index], closes, authors).lack

    rows = []
    for rule in rules:
        window, reach = windows[rule.agent], snapshot.reach_of(rule)
        loaded = {column_of_load(load) for load in loads[rule.subject]}
        changed = {column_of(timeline.period_of(at)) for at in reach.activity.times}
        by_git = reach.state == "dead" or (reach.activity.complete and window.certain)
        cells = []
        for index, column in enumerate(columns):
            known = by_git or is_watched(rule, index)
            idle: State = "unused" if known else "unknown"
            state: State = "loaded" if index in loaded else "changed" if index in changed else idle
            last = column.last
            inside = not last or last.key in window.tags or not window.opens or last.at > window.opens
            cells.append(Cell(state, inside))
        rows.append((rule, cells))
    return HeatMap(columns, rows)


def _column(features: tuple[Feature, ...]) -> Column:
    last = features[-1]
    if len(features) == 1:
        return Column(last.slug, f"closed {last.at.date()}", last)
    return Column(str(last.at.date()), f"{count(len(features), 'feature')}, {features[0].slug} to {last.slug}", last)
