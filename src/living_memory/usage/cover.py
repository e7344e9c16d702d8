"""When a clone has read an agent's transcripts, and what a lack of loads then proves."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from living_memory.dates import start_of
from living_memory.finding import Why
from living_memory.git.dating import Chain
from living_memory.memory.agents import TRANSCRIBED, Agent
from living_memory.memory.rules import Rule

_LAG = timedelta(days=14)
"""Teammates publish their cover only now and then, so it may end this long before the time that it vouches for."""
_BOT = re.compile(
    r"\[bot\]|(?<![a-z])(?:bot|dependabot|renovate|github-actions|release-please|cursoragent|copilot)\b"
    r"|<(?:no-?reply@anthropic|codex@openai|actions?@github)\.com>"
)
_OUR_MAILMAP = ("-c", "mailmap.file=", "-c", "mailmap.blob=HEAD:.mailmap")


class CoverSpan(NamedTuple):
    """This clone has read all that agent's sessions on the project between two times."""

    clone: str
    agent: str
    since: datetime
    until: datetime

    def has_the_source_of(self, other: "CoverSpan") -> bool:
        return self.clone == other.clone and self.agent == other.agent


class Basis(NamedTuple):
    """The cover behind a verdict on one rule, or what it lacks."""

    lack: Why | None
    agents: tuple[str, ...]
    """The agents that are recorded, or those that are not if `lack` is `recording_incomplete` or `_too_short`."""
    clones: int = 0
    days: int = 0


def _joined(spans: Iterable[CoverSpan]) -> list[CoverSpan]:
    whole: list[CoverSpan] = []
    for span in sorted(spans):
        if whole and span.has_the_source_of(whole[-1]) and span.since <= whole[-1].until:
            whole[-1] = whole[-1]._replace(until=max(whole[-1].until, span.until))
        else:
            whole.append(span)
    return whole


def in_whole_days(spans: Iterable[CoverSpan]) -> list[CoverSpan]:
    """The joined spans, cut to the days that they hold whole. One inside a single day ends before it begins."""
    cut = set()
    for span in _joined(spans):
        since = start_of(span.since.date())
        if since < span.since:
            since += timedelta(days=1)
        cut.add(span._replace(since=since, until=start_of(span.until.date())))
    return _joined(cut)


def spanning(cover: Iterable[CoverSpan], opens: datetime | None, closes: datetime) -> list[CoverSpan]:
    """The spans that cover a whole window. None does if the window opens at the start of history."""
    if opens is None:
        return []
    needed = closes - min(_LAG, (closes - opens) / 4)
    return [span for span in cover if span.since <= opens and span.until.date() >= needed.date()]


def agents_that_load(rule: Rule, in_use: frozenset[Agent]) -> tuple[set[Agent], set[Agent]]:
    """The agents that can load a rule, and those of them that the repository shows signs of using."""
    if rule.is_read_as_a_file:
        return set(TRANSCRIBED), set(in_use) - {Agent.AIOSON}
    return set(rule.readers), set(rule.readers & in_use)


def untranscribed_agents(rule: Rule, in_use: frozenset[Agent]) -> list[Agent]:
    """The agents whose use of a rule no transcript would show."""
    able, used = agents_that_load(rule, in_use)
    blind = {agent for agent in able | used if rule.role not in TRANSCRIBED.get(agent, ())}
    if able <= blind:
        return sorted(blind)
    return sorted(blind & used)


def basis_of(
    rule: Rule, in_use: frozenset[Agent], cover: list[CoverSpan], opens: datetime | None, closes: datetime, authors: int
) -> Basis:
    able, used = agents_that_load(rule, in_use)
    recorded = _covered(able, cover)
    if not recorded:
        return Basis(Why.NO_EVIDENCE, ())
    seeing = {agent for agent in recorded if rule.role in TRANSCRIBED.get(agent, ())}
    if missing := (used or recorded) - seeing:
        return Basis(Why.RECORDING_INCOMPLETE, tuple(sorted(missing)))
    whole = spanning(cover, opens, closes)
    agents = _covered(seeing, whole)
    if opens is None or not agents or used - agents:
        return Basis(Why.RECORDING_TOO_SHORT, tuple(sorted((used or seeing) - agents)))
    clones = len({span.clone for span in whole})
    days = (min(_all_covered_until(agents, whole), closes).date() - opens.date()).days
    lack = Why.RECORDING_PARTIAL if clones * 2 < authors else None
    return Basis(lack, tuple(sorted(agents)), clones, days)


def _covered(agents: set[Agent], cover: list[CoverSpan]) -> set[Agent]:
    return {agent for agent in agents if any(span.agent == agent for span in cover)}


def _all_covered_until(agents: set[Agent], cover: list[CoverSpan]) -> datetime:
    return min(max(span.until for span in cover if span.agent == agent) for agent in agents)


def count_authors(chain: Chain, opens: datetime) -> int:
    """How many people worked inside a window. Only what is committed decides, so every machine counts the same.

    It counts email addresses, and skips a `noreply` one if the same name also has a real one.
    """
    git = chain.git
    span = [git.head or ""]
    if before := chain.last_until(opens):
        span.append(f"^{before}")
    paths = git.pathspecs([""]) if git.checkout.prefix else ["--"]
    listed = git.text(*_OUR_MAILMAP, "log", "--no-merges", "--format=%an <%ae>%x00%aN <%aE>", *span, *paths)
    mapped = dict(line.split("\0") for line in set(listed.split("\n")) if line)
    git.checkout.watch.authors(set(mapped))
    git.checkout.watch.content(".mailmap")
    authors = {author.casefold() for author in mapped.values()}
    people = [author.rpartition(" <")[::2] for author in authors if not _BOT.search(author)]
    named = {name for name, address in people if "noreply" not in address}
    return len({address for name, address in people if "noreply" not in address or name not in named})
