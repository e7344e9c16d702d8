"""Everything that the checks may know."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import Enum, auto
from functools import cached_property

from living_memory.model.agents import Agent
from living_memory.model.entries import Memory
from living_memory.model.evidence import Evidence, Learning
from living_memory.model.memory_files import MemoryFile
from living_memory.model.references import References
from living_memory.model.rules import Age, Reach, Rule
from living_memory.model.settings import Settings
from living_memory.model.timeline import Timeline, Window


class Need(Enum):
    """A part of the snapshot that a check may ask for. Parts are collected in this order, and others stay empty."""

    STORE = auto()
    EVIDENCE = auto()
    TIMELINE = auto()
    RULES = auto()
    """`files` and `rules`."""
    REFERENCES = auto()
    RULE_HISTORY = auto()
    """`ages` and `reach`. Needs the timeline and the rules."""
    PROMOTIONS = auto()
    """`added`, `archived_rules` and `other_targets`. Needs the evidence, the timeline and the rules."""


@dataclass(frozen=True)
class Snapshot:
    now: datetime
    settings: Settings
    name: str = ""
    prefix: str = ""
    """The project's folder in its repository: '' or 'sub/'. Every other path here is relative to it."""
    from_cwd: str = "."
    """The project as seen from the working directory, for the commands in hints."""
    anchor: str = "README.md"
    """A file to hang a finding on where a format demands one and the finding has none."""
    uses_aioson: bool = False
    timeline: Timeline = field(default_factory=Timeline)
    files: tuple[MemoryFile, ...] = ()
    rules: tuple[Rule, ...] = ()
    references: References = field(default_factory=References)
    ages: Mapping[str, Age] = field(default_factory=dict)
    reach: Mapping[str, Reach] = field(default_factory=dict)
    added: Mapping[str, datetime] = field(default_factory=dict)
    """When an auto-promoted rule was first committed. Like the two above, by subject."""
    archived_rules: frozenset[str] = frozenset()
    other_targets: frozenset[str] = frozenset()
    """Promotion targets that exist as files but are no rules."""
    evidence: Evidence = field(default_factory=Evidence)
    memory: Memory = field(default_factory=Memory)

    @property
    def today(self) -> date:
        return self.now.date()

    @cached_property
    def window(self) -> Window:
        return self.timeline.window(self.settings)

    def age_of(self, rule: Rule) -> Age:
        return self.ages.get(rule.subject, "unknown")

    def reach_of(self, rule: Rule) -> Reach:
        return self.reach.get(rule.subject, Reach("unknown"))

    def window_for(self, rule: Rule) -> Window:
        """Five pull requests can span two hours, so other agents' rules get `min_days` as well."""
        if rule.agent in (Agent.AIOSON, Agent.CUSTOM) or not self.window.features:
            return self.window
        wide = self.window.reaching(self.settings.min_days)
        horizon = self.timeline.gap and self.timeline.gap.horizon
        return wide._replace(certain=False) if horizon and wide.covers(horizon) else wide

    @cached_property
    def _rules_by_name(self) -> dict[str, Rule]:
        # Later keys win: a bare file name counts only where no rule has it as its whole name.
        nested = {f"rule:{r.name.rpartition('/')[2]}": r for r in self.rules if r.agent is Agent.AIOSON}
        return nested | {f"rule:{r.real_path}": r for r in self.rules} | {r.subject: r for r in self.rules}

    def target_of(self, learning: Learning) -> Rule | None:
        return next(filter(None, map(self._rules_by_name.get, learning.spellings)), None)
