"""Builds a snapshot from what the chosen checks need, and reads nothing else."""

import os
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING

from living_memory.evidence.journal_reader import read_journal
from living_memory.evidence.ledger import Ledger, read_ledger
from living_memory.model.dates import from_epoch
from living_memory.model.entries import Memory
from living_memory.model.errors import Problem
from living_memory.model.evidence import Evidence
from living_memory.model.memory_files import MemoryFile, Name
from living_memory.model.places import DATABASE, FEATURE_TABLE
from living_memory.model.references import References
from living_memory.model.rules import Rule
from living_memory.model.snapshot import Need, Snapshot
from living_memory.model.timeline import Gap, Timeline
from living_memory.model.unjudged import Why
from living_memory.repo.git import Git, GitError
from living_memory.repo.project import SETTINGS_FILES, Project, relative
from living_memory.repo.tree import Tree, commit_tree, working_tree
from living_memory.rules.age import added_on, promotion_dates, read_ages
from living_memory.rules.discovery import read_rules
from living_memory.rules.memory_files import read_memory_files, read_names
from living_memory.settings.aioson import learning_loop
from living_memory.settings.reader import OtherTool, read_settings
from living_memory.stores import find_store
from living_memory.timeline.commit_facts import History, read_history
from living_memory.timeline.features import build_timeline

if TYPE_CHECKING:
    from living_memory.repo.past import Past


class Collector:
    """One run's view of a project, at one tree. Settings are read at once, and the rest when first needed."""

    def __init__(
        self, project: Project, config: str | None, now: datetime, open_tree: Callable[[Git], Tree] = working_tree
    ) -> None:
        self.project, self.now, self._config, self._open_tree = project, now, config, open_tree
        self.store = find_store(project)
        others = [OtherTool(partial(learning_loop, project), governs_archival=False)]
        others += [OtherTool(self.store.settings, governs_archival=True)] if self.store else []
        self.settings = read_settings(project, config, others)

    def at(self, commit: str) -> "Collector":
        """The project as it was at a commit, under today's settings, clock and local evidence."""
        earlier = Collector(self.project, self._config, self.now, commit_tree)
        earlier.git = self.git.at(commit)
        return earlier

    @property
    def today(self) -> date:
        return self.now.date()

    @cached_property
    def git(self) -> Git:
        return Git(self.project)

    @cached_property
    def tree(self) -> Tree:
        return self._open_tree(self.git)

    @cached_property
    def names(self) -> tuple[list[Name], list[str]]:
        return read_names(self.tree, self.settings)

    @cached_property
    def files(self) -> list[MemoryFile]:
        return read_memory_files(self.tree, self.names[0])

    @cached_property
    def rules(self) -> list[Rule]:
        return read_rules(self.names[0], self.files)

    @cached_property
    def past(self) -> "Past":
        """Raises GitError in a clone without trees."""
        from living_memory.repo.past import Past
        from living_memory.rules.references.proof import is_kept

        return Past(self.tree, is_kept)

    def _references(self) -> References:
        if not self.files:
            return References()
        from living_memory.rules.references.proof import prove

        try:
            if self.git.head:
                return prove(self.past, self.files)
            why, advice = Why.NO_HISTORY, self.git.gap.advice if self.git.gap else ""
        except GitError as error:
            why, advice = Why.SHALLOW_HISTORY if self.git.is_partial else Why.NO_HISTORY, str(error)
        return References((), tuple((file.subject, why) for file in self.files), advice)

    @cached_property
    def ledger(self) -> Ledger:
        return read_ledger(self.tree)

    @cached_property
    def memory(self) -> Memory:
        return self.store.read(self.tree) if self.store else Memory()

    def evidence(self, by_day: bool = False) -> Evidence:
        merged = read_journal(self.project) | self.ledger.evidence
        if self.project.exists(DATABASE):
            from living_memory.evidence.aioson.database import read_database

            merged = read_database(self.project, by_day) | merged
        if merged.notes and merged == Evidence(notes=merged.notes):  # There is no readable rest to use.
            return Evidence(failure=" ".join(merged.notes))
        return merged

    def _read_history(self, whole: bool) -> History:
        try:
            return read_history(self.git, self.settings.close_pattern, whole=whole)
        except GitError as error:
            self.git.gap, self.git.head = Gap("unreadable", str(error)), None
            return History([], {})

    @cached_property
    def _history(self) -> History:
        return self._read_history(whole=False)

    def whole_timeline(self) -> Timeline:
        """With every inferred feature, where the checks get only the newest."""
        return build_timeline(self.tree, self._read_history(whole=True), self.now)

    def snapshot(self, needs: set[Need], *, detail: bool = False) -> Snapshot:
        """`detail` adds what only the HTML page shows."""
        project = self.project
        anchors = (*SETTINGS_FILES, FEATURE_TABLE, "README.md", ".pre-commit-config.yaml", ".gitlab-ci.yml")
        try:
            from_cwd = relative(project.root, os.getcwd())
        except ValueError:  # On another Windows drive.
            from_cwd = project.root
        snapshot = Snapshot(
            self.now,
            self.settings,
            name=os.path.basename(project.root),
            prefix=project.prefix,
            from_cwd=from_cwd,
            uses_aioson=project.exists(".aioson"),
            anchor=next(filter(project.exists, anchors), "README.md"),
            timeline=Timeline(gap=self.git.gap),
        )
        for need in sorted(needs, key=lambda need: need.value):
            try:
                snapshot = self._with(need, snapshot, detail)
            except Problem as problem:
                return replace(
                    snapshot, timeline=Timeline(failure=str(problem)), evidence=Evidence(failure=str(problem))
                )
        return snapshot

    def _with(self, need: Need, snapshot: Snapshot, detail: bool) -> Snapshot:
        match need:
            case Need.STORE:
                return replace(snapshot, memory=self.memory)
            case Need.EVIDENCE:
                return replace(snapshot, evidence=self.evidence(by_day=detail))
            case Need.TIMELINE:
                return replace(snapshot, timeline=build_timeline(self.tree, self._history, self.now))
            case Need.RULES:
                return replace(snapshot, files=tuple(self.files), rules=tuple(self.rules))
            case Need.REFERENCES:
                return replace(snapshot, references=self._references())
            case Need.RULE_HISTORY:
                return self._with_rule_history(snapshot, detail)
            case Need.PROMOTIONS:
                return self._with_promotions(snapshot)

    def _with_rule_history(self, snapshot: Snapshot, detail: bool) -> Snapshot:
        rules, window, days = snapshot.rules, snapshot.window, self.settings.min_days
        snapshot = replace(snapshot, ages=read_ages(self.git, rules, window, days))
        if not any(rule.scope for rule in rules):
            return snapshot
        from living_memory.rules.scope import read_reach, with_pauses

        wide = window.reaching(days)
        since = snapshot.timeline.charted(wide)[1] if detail else wide.opens
        reach = read_reach(self.tree, rules, since, self.now, judge=window.full, detail=detail)
        return replace(snapshot, reach=with_pauses(self.git, rules, reach, wide, days))

    def _with_promotions(self, snapshot: Snapshot) -> Snapshot:
        history = self._history
        added = {fact.value: from_epoch(fact.time) for fact in history.facts if fact.kind == "added"}
        dates = promotion_dates(self.git, snapshot.rules, None if history.table_failure else added, self.now)
        snapshot = replace(snapshot, added=dates)
        targets = {learning.target for learning in snapshot.evidence.learnings.values()}
        if missing := targets - {"", *(rule.subject for rule in snapshot.rules)}:
            from living_memory.rules.archive.archived import archived_rules

            files = frozenset(name for name in missing if self.tree.exists(name.removeprefix("rule:")))
            snapshot = replace(snapshot, archived_rules=frozenset(archived_rules(self.tree)), other_targets=files)
        return snapshot

    def with_whole_history(self, snapshot: Snapshot, subject: str) -> Snapshot:
        """The checks look no further back than the window. An explanation tells a rule's whole story."""
        from living_memory.rules.scope import read_reach

        rules = [rule for rule in snapshot.rules if rule.subject == subject]
        scoped = any(rule.scope for rule in rules)
        return replace(
            snapshot,
            added={rule.subject: at for rule in rules if (at := added_on(self.git, rule))},
            reach=read_reach(self.tree, rules, None, self.now, judge=True, detail=True) if scoped else {},
        )
