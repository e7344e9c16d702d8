"""Rules whose globs match nothing, and rules that nothing has used inside the window."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Literal

from living_memory.checks import hints
from living_memory.checks.missing_loads import recorded_since, remedies, stated_basis, why_inconclusive
from living_memory.checks.rule_loading import unloadable_paths
from living_memory.checks.rule_staleness.matches import EmptiedGlob, Matches, read_matches
from living_memory.checks.tally import Check, Tally
from living_memory.edits import Repair
from living_memory.finding import Finding, Result, Why
from living_memory.git.dating import Chain
from living_memory.git.run import GitError
from living_memory.memory.agents import Agent, Mode
from living_memory.memory.rules import Rule, Scope
from living_memory.project import Project
from living_memory.text import StrEnum, count, shell, some
from living_memory.usage.timeline import Window, count_features

RuleAge = Literal["old", "new", "unknown", "undated"]
"""Whether a rule was there when the window began. `unknown` lacks the commits; `undated` has no git history at all."""
# Files changed this often just before the window are between two rounds of work, not abandoned.
_REGULAR_WORK = 2
_MOST_PATHSPECS = 200


class Reason(StrEnum):
    NOT_LOADED = "not_loaded"
    DORMANT = "dormant"
    DEAD_GLOB = "dead_glob"
    MOVED_GLOB = "moved_glob"


def rule_staleness(project: Project) -> Result:
    tally = Tally(CHECK, project)
    rules = [rule for rule in project.rules if not (project.settings.aioson_is_off and rule.agent is Agent.AIOSON)]
    if project.settings.aioson_is_off and not rules:
        return tally.left_to_aioson()
    faulty = unloadable_paths(project)
    ages = _read_ages(project)
    matches_by_rule = read_matches(project)
    for rule in _without_repeated_symlinks(rules, matches_by_rule):
        _give_verdict(tally, rule, matches_by_rule[rule.subject], ages[rule.subject], faulty)

    tally.caveats += _caveats(tally, rules)
    tally.warnings += _warnings(tally, [rule for rule in rules if rule.path not in faulty], matches_by_rule)
    # AIOSON's rules and those of `rules:` depend on loads. For all others, recording is an extra.
    tally.remedies += _remedies(tally, [rule for rule in rules if rule.is_read_as_a_file])
    tally.on_request += [remedy for remedy in _remedies(tally, rules) if remedy not in tally.remedies]
    return _result(tally, rules, faulty)


def _without_repeated_symlinks(rules: list[Rule], matches_by_rule: dict[str, Matches]) -> Iterator[Rule]:
    """Leaves out a symlink to a rule that is itself reported for the same globs."""
    originals = {rule.path: rule for rule in rules if rule.scope and rule.path == rule.real_path}
    for rule in rules:
        original = originals.get(rule.real_path, rule)
        globs = _unmatched_globs(rule, matches_by_rule[rule.subject])
        if original is rule or not globs or globs != _unmatched_globs(original, matches_by_rule[original.subject]):
            yield rule


def _unmatched_globs(rule: Rule, matches: Matches) -> tuple[str, ...]:
    if rule.scope and matches.state == "dead":
        return rule.scope.globs
    return tuple(item.glob for item in matches.emptied)


def _give_verdict(tally: Tally, rule: Rule, matches: Matches, age: RuleAge, faulty: set[str]) -> None:
    """`faulty` are the files that `rule_loading` reports as unable to load."""
    project = tally.project
    if rule.scope and matches.state == "live" and matches.emptied and not rule.left_because:
        for finding in _moved_globs(project, rule, rule.scope, matches):
            tally.add_finding(finding)
    elif not faulty.isdisjoint((rule.path, rule.real_path)):
        tally.add_unjudged(rule.subject, Why.CANNOT_LOAD)
    elif isinstance(verdict := _judge(project, rule, matches, age), Finding):
        tally.add_finding(verdict)
    elif verdict is None:
        tally.passed.append(rule.subject)
    else:
        tally.add_unjudged(rule.subject, verdict)


def _judge(project: Project, rule: Rule, matches: Matches, age: RuleAge) -> Finding | Why | None:
    """A finding, the reason for no verdict, or None for a rule in use."""
    if rule.problem or matches.problem:
        return Why.UNREADABLE_RULE
    if rule.mode is Mode.ALWAYS:
        return Why.ALWAYS_ON
    if rule.left_because:
        return rule.left_because
    if rule.is_imported:
        return None
    if _has_no_history(project, rule):
        return Why.NO_HISTORY
    if rule.scope and matches.state == "dead":
        return _why_wait(matches, project.windows.of(rule)) or _dead_glob(project, rule, rule.scope, matches)
    return _judge_use(project, rule, matches, age)


def _has_no_history(project: Project, rule: Rule) -> bool:
    gap = project.timeline.gap
    return gap is not None and (gap.kind == "unreadable" or (gap.kind == "absent" and rule.mode is Mode.SCOPED))


def _judge_use(project: Project, rule: Rule, matches: Matches, age: RuleAge) -> Finding | Why | None:
    window, evidence = project.windows.of(rule), project.evidence
    if project.timeline.failure:
        return Why.UNREADABLE_EVIDENCE
    if not window.full:
        return Why.TOO_FEW_FEATURES if window.certain else Why.SHALLOW_HISTORY
    if _was_used(project, rule, matches, window):
        return None
    if why := _why_disuse_proves_nothing(project, rule, matches, age, window):
        return why
    if not rule.scope or rule.mode is not Mode.SCOPED:
        return _not_loaded(project, rule)
    if evidence.failure or evidence.is_incomplete:
        return Why.UNREADABLE_EVIDENCE
    return _dormant(project, rule, rule.scope)


def _was_used(project: Project, rule: Rule, matches: Matches, window: Window) -> bool:
    if project.evidence.loaded_in(rule.subject, window):
        return True
    # A change to a matching file is no use of a skill: its `paths` only decide when it is offered.
    return rule.mode is Mode.SCOPED and matches.activity.inside(window)


def _why_disuse_proves_nothing(
    project: Project, rule: Rule, matches: Matches, age: RuleAge, window: Window
) -> Why | None:
    if matches.state == "untracked":
        return Why.UNTRACKED_FILES
    if age == "new" and window.certain:
        return Why.TOO_NEW
    if rule.mode is not Mode.SCOPED and (reason := why_inconclusive(project, rule, window)):
        return reason
    if age in ("new", "unknown") or not window.certain or (rule.mode is Mode.SCOPED and not matches.activity.complete):
        return Why.SHALLOW_HISTORY
    if matches.activity.commits_before >= _REGULAR_WORK:
        return Why.RECENTLY_ACTIVE
    if window.opens and project.evidence.may_be_unshared(rule.subject, window.opens.date()):
        return Why.NOT_YET_SHARED
    return None


def _not_loaded(project: Project, rule: Rule) -> Finding:
    if rule.is_read_as_a_file:
        features = count(project.windows.of(rule).size, "feature")
        message = f"Rule '{rule.name}' has 0 rule_loaded events in last {features}."
    else:
        message = f"{rule.kind} '{rule.name}' has not been loaded {_span(project, rule)}."
    hint = hints.archive_rule(project, rule, f"no load {_briefly(project, rule)}")
    message = f"{message} {stated_basis(project, rule)}".rstrip()
    return Finding(rule.subject, Reason.NOT_LOADED, message, hint, rule.path, 1)


def _dormant(project: Project, rule: Rule, scope: Scope) -> Finding:
    globs = some(list(scope.globs))
    message = f"Rule '{rule.name}' is scoped to {globs}, where nothing changed {_span(project, rule)}."
    advice = f"# if it is meant for other files, mend the glob in {hints.file(project, rule.path)} line {scope.line}"
    hint = hints.archive_rule(project, rule, f"none of its files changed {_briefly(project, rule)}")
    return Finding(rule.subject, Reason.DORMANT, message, f"{advice}\n{hint}", rule.path, scope.line)


def _briefly(project: Project, rule: Rule) -> str:
    window = project.windows.of(rule)
    if window.opens and window.opens != project.windows.timeline_of(rule).window(project.settings).opens:
        return f"since {window.opens.date()}"
    return f"in the last {count(window.size, 'feature')}"


def _span(project: Project, rule: Rule) -> str:
    window = project.windows.of(rule)
    features = project.windows.timeline_of(rule).features
    if not window.opens:
        return f"in {count_features(max(len(features), window.size))}"
    closed = sum(feature.at > window.opens for feature in features)
    return f"since {window.opens.date()} ({count_features(max(closed, window.size))})"


def _read_ages(project: Project) -> dict[str, RuleAge]:
    aiosons = [rule for rule in project.rules if rule.agent is Agent.AIOSON]
    others = [rule for rule in project.rules if rule.agent is not Agent.AIOSON]
    return _ages(project.chain, aiosons, project.windows.plain) | _ages(project.chain, others, project.windows.wide)


def _ages(chain: Chain, rules: Sequence[Rule], window: Window) -> dict[str, RuleAge]:
    if not chain.git.head:
        return {rule.subject: "undated" for rule in rules}
    if not window.full or not rules:
        return {rule.subject: "unknown" for rule in rules}
    ages: dict[str, RuleAge] = {}

    def date_the_missing(rules: Sequence[Rule], when: str | datetime, *, is_hidden: bool) -> None:
        present, is_certain = _present(chain, rules, when)
        for rule in rules:
            if rule.real_path not in present:
                ages.setdefault(rule.subject, "new" if is_certain and not is_hidden else "unknown")

    oldest = window.features[0]
    if oldest.commit or oldest.hidden:
        date_the_missing(rules, oldest.commit or oldest.at, is_hidden=oldest.hidden)
    # Other agents' rules are judged over `min_days` too, so they must have been there that long.
    others = [rule for rule in rules if not rule.is_read_as_a_file]
    if others and window.new_from < oldest.at:
        date_the_missing(others, window.new_from, is_hidden=False)
    return {rule.subject: ages.get(rule.subject, "old") for rule in rules}


def _present(chain: Chain, rules: Sequence[Rule], when: str | datetime) -> tuple[set[str], bool]:
    """The rule files at a commit or a time, and whether this clone can tell."""
    git = chain.git
    commit = chain.last_until(when) if isinstance(when, datetime) else when
    if not commit:
        return set(), not git.boundary
    folders = {git.checkout.prefix + (rule.real_path.rpartition("/")[0] or rule.real_path) for rule in rules}
    listing = ["--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only", commit, "--"]
    if len(folders) <= _MOST_PATHSPECS:
        listing += sorted(folders)
    try:
        return set(git.paths(*listing)), True
    except GitError:
        return set(), False


def _caveats(tally: Tally, rules: list[Rule]) -> Iterator[str]:
    unloaded = {finding.subject for finding in tally.findings if finding.reason is Reason.NOT_LOADED}
    if any(not recorded_since(tally.project, rule) for rule in rules if rule.subject in unloaded):
        yield "No load was ever recorded. These rules are reported because of `without_evidence: warn`."


def _warnings(tally: Tally, rules: list[Rule], matches_by_rule: dict[str, Matches]) -> Iterator[str]:
    """What could not be read, or cannot be right."""
    project, timeline = tally.project, tally.project.timeline
    yield from timeline.notes
    yield from project.evidence.notes
    for rule in rules:
        if problem := rule.problem or matches_by_rule[rule.subject].problem:
            yield problem
    for commit, at in misdated_commits(project)[-3:]:
        if not any(commit[:10] in note for note in timeline.notes):
            dated = f"Commit {commit[:10]} is dated {at.date()}, which cannot be right."
            yield f"{dated} It counts as of the commit before it."
    if timeline.gap and tally.has_unjudged(Why.SHALLOW_HISTORY, Why.NO_HISTORY):
        yield timeline.gap.advice


def misdated_commits(project: Project) -> list[tuple[str, datetime]]:
    """The commits inside the window whose dates cannot be right. They matter only to scoped rules."""
    window = project.windows.wide
    if window.full and project.git.head and any(rule.scope for rule in project.rules):
        return list(project.chain.misdated(window.opens))
    return []


def _remedies(tally: Tally, rules: list[Rule]) -> Iterator[str]:
    """What would lead to a verdict on the rules that got none."""
    project = tally.project
    reasons = {item.subject: item.reason for item in tally.unjudged}
    left = [(rule, reasons[rule.subject]) for rule in rules if rule.subject in reasons]
    if any(why is Why.TOO_FEW_FEATURES for _, why in left):
        closed, size = len(project.timeline.features), project.windows.plain.size
        yield (
            f"{closed} of the {size} features that make a window have closed. "
            "A commit closes one with the line `Feature-Close: <slug>`."
        )
    yield from remedies(project, left)


def _result(tally: Tally, rules: list[Rule], faulty: set[str]) -> Result:
    error = _error(tally)
    size = tally.project.windows.plain.size
    if not rules:
        return tally.result(error=error, skip="No rule files were found.", window=size)
    stale = {finding.subject for finding in tally.findings}
    all_always_on = all(rule.mode is Mode.ALWAYS and rule.path not in faulty for rule in rules)
    return tally.result(
        count(len(stale), "stale rule") if stale else "",
        error=error,
        skip="Every rule is always on." if all_always_on else "No rule could be judged.",
        window=size,
    )


def _error(tally: Tally) -> str:
    timeline = tally.project.timeline
    if failure := timeline.failure or tally.project.evidence.failure:
        return failure
    if timeline.gap and timeline.gap.kind == "unreadable":
        return timeline.gap.advice
    has_verdicts = tally.findings or tally.passed or tally.ignored
    if not has_verdicts and tally.has_unjudged(Why.UNREADABLE_RULE):
        return "No rule could be read."
    return ""


def _dead_glob(project: Project, rule: Rule, scope: Scope, matches: Matches) -> Finding:
    message = f"{rule.kind} '{rule.name}' is scoped to {some(list(scope.globs))}, which matches no tracked file."
    emptied = max(
        matches.emptied, key=lambda item: (bool(item.repair), bool(item.to), not item.commit.id), default=None
    )
    advice = _advice(project, rule, scope, emptied.to if emptied else matches.nearest)
    archive = hints.archive_rule(project, rule, "its globs match no tracked file")
    hint = f"{advice}, or else archive the {rule.role}\n{archive}"
    finding = Finding(rule.subject, Reason.DEAD_GLOB, message, hint, rule.path, scope.line)
    if not emptied:
        return finding
    repair = tuple(part for item in matches.emptied for part in item.repair)
    return _with_cause(project, finding, emptied, repair)


def _moved_globs(project: Project, rule: Rule, scope: Scope, matches: Matches) -> Iterator[Finding]:
    """Findings for the globs whose files moved, in a rule whose other globs still match."""
    for item in matches.emptied:
        message = f"{rule.kind} '{rule.name}' has the glob {item.glob}, which no longer matches."
        hint = f"{_advice(project, rule, scope, item.to)}\n{hints.show(item.commit)}"
        finding = Finding(rule.subject, Reason.MOVED_GLOB, message, hint, rule.path, scope.line, key=(item.glob,))
        yield _with_cause(project, finding, item, item.repair)


def _why_wait(matches: Matches, window: Window) -> Why | None:
    """The reason not to report a dead glob yet, if any.

    Files just deleted from beside similar ones, such as tests beside their code, may come back. Files that moved will
    not.
    """
    if matches.nearest or any(item.to for item in matches.emptied) or not matches.has_neighbours:
        return None
    if not window.certain or (window.full and not matches.activity.complete):
        return Why.SHALLOW_HISTORY
    if matches.activity.inside(window):
        return Why.RECENTLY_EMPTIED
    return None


def _advice(project: Project, rule: Rule, scope: Scope, guess: str) -> str:
    advice = f"# mend the glob in {hints.file(project, rule.path)} line {scope.line}"
    if guess:
        advice += f", perhaps to {shell(guess)}"
    return advice


def _with_cause(project: Project, finding: Finding, item: EmptiedGlob, repair: Repair) -> Finding:
    return finding._replace(
        message=f"{finding.message} {_cause(item)}",
        hint=hints.ours(project, "fix") if repair else finding.hint,
        repair=repair,
        why_left=item.why_left,
        reference=item.glob,
        commit=item.commit,
        replacement=item.to or None,
    )


def _cause(item: EmptiedGlob) -> str:
    is_one_file = "." in item.glob.rpartition("/")[2] and not set(item.glob) & set("*?{")
    if item.to and is_one_file:
        return item.commit.did("move", f"{item.glob} to {item.to}")
    if item.to:
        return item.commit.did("move", f"the files of {item.glob} to {item.to}")
    if is_one_file:
        return item.commit.did("remove", item.glob)
    return item.commit.did("remove", f"the last files of {item.glob}")


CHECK = Check(
    "rule_staleness",
    rule_staleness,
    purpose="Rules that match nothing, or that nothing has used",
    about="rule:",
    passes="It was loaded, or a file that it matches changed, inside the window.",
    opted_out=lambda settings: settings.opted_out,
    noun="rule",
    uses_loads=True,
    advice="Run `living-memory fix` for globs whose files moved. Mend the other rules, or archive them.",
    repairs=True,
    params_on_failure=lambda project: {"window": project.windows.plain.size},
)
