"""Memory entries that are due for the archive, and rules and notes past their `expires`."""

from collections import Counter
from typing import NamedTuple

from living_memory.archive.entries import Due, Entry, Memory, due_entries, last_recall, unreadable_entries
from living_memory.archive.expiry import Note
from living_memory.checks import hints
from living_memory.checks.tally import Check, Tally
from living_memory.dates import why_unreadable
from living_memory.finding import Finding, Result, Why
from living_memory.project import Project
from living_memory.text import StrEnum, count, did_you_mean, shell

_NOUNS = {"rule_expired": "expired rule", "note_expired": "expired note"}


class Reason(StrEnum):
    UNREADABLE = "unreadable"
    RULE_EXPIRED = "rule_expired"
    NOTE_EXPIRED = "note_expired"
    UNKNOWN_FEATURE = "unknown_feature"


class _Entries(NamedTuple):
    """How many of the store's entries are in each state. The unreadable ones stay, so they are also active."""

    due: int
    unreadable: int
    active: int


def ttl_archival(project: Project) -> Result:
    tally = Tally(CHECK, project)
    memory = project.store_contents
    entries = _judge_entries(tally)
    notes = []
    with project.noting_failure():  # What the hook has just archived must be told in any case.
        _judge_rules(tally)
        notes = project.notes
        for note in notes:
            _judge_note(tally, note)

    if entries.due and memory.held:
        tally.caveats.append(memory.held)
    if memory.archived:
        tally.warnings += memory.listed(memory.archived, memory.archive)
        command = hints.ours(project, f"restore {shell(memory.archived[0][0].subject)}")
        tally.warnings.append(f"To bring an entry back: {command}")
    tally.warnings += memory.warnings
    if memory.skipped:
        tally.warnings.append(memory.skipped)
        if not tally.findings:
            tally.passed.clear()  # Unexpired rules must not make an unread store look ok.
    return tally.result(
        _summary(tally, entries),
        error=memory.failure,
        skip=_why_skipped(memory, has_notes=bool(notes)),
        archived=len(memory.archived),
        due=entries.due,
        active=entries.active,
    )


def _judge_entries(tally: Tally) -> _Entries:
    """Must run before rules and notes are judged, because it counts all of the tally's findings as entries."""
    project = tally.project
    memory = project.store_contents
    ids = Counter(entry.id for entry in memory.entries)
    reasons: dict[int, StrEnum] = {
        entry.line: why for entry, why in due_entries(memory.entries, project.settings, project.today)
    }
    causes = {entry.line: cause for entry, cause in unreadable_entries(memory, project.settings, project.today)}
    for entry in memory.entries:
        if entry.line not in causes and entry.line not in reasons:
            tally.passed.append(entry.subject)
            continue
        reason = reasons.get(entry.line, Reason.UNREADABLE)
        finding = _entry_finding(project, entry, reason, causes.get(entry.line, ""))
        if ids[entry.id] > 1:
            finding = finding._replace(key=(entry.key, str(entry.day)))
        tally.add_finding(finding)
    unreadable = sum(finding.reason is Reason.UNREADABLE for finding in tally.findings)
    due = len(tally.findings) - unreadable
    return _Entries(due, unreadable, active=len(memory.entries) - due)


def _entry_finding(project: Project, entry: Entry, reason: StrEnum, cause: str) -> Finding:
    memory, settings = project.store_contents, project.settings
    # Nothing from inside an encrypted store is shown but the id.
    name = f"Entry {entry.id}" if memory.encrypted else f"Entry '{entry.key}'"
    hint = hints.ours(project, "archive")
    if reason is Reason.UNREADABLE:
        message = f"{name} at {memory.path}:{entry.line} stays, because {cause}."
        advice = f"# correct line {entry.line} of {shell(memory.path)}, or else archive the entry"
        hint = f"{advice}\n{hints.archive(project, entry.subject, 'its date or TTL cannot be read')}"
    elif reason is Due.TTL_EXPIRED:
        message = f"{name} expired on {entry.ttl}."
    elif reason is Due.TOO_OLD:
        ago = f"more than {count(settings.max_age_days, 'day')} ago"
        recalled = entry.terms.recalled
        message = f"{name} dates from {entry.day}, {ago}."
        if last_recall(entry.terms, settings, project.today):
            message = f"{name} dates from {entry.day} and was last recalled on {recalled}, {ago}."
        elif settings.recall_resets_age and recalled and recalled > project.today:
            message += f" Its last recall, on {recalled}, lies in the future and is set aside."
    else:
        message = f"{name} is among the least important in a store above its cap of {settings.max_entries}."
    return Finding(entry.subject, reason, message, hint, memory.path, 1 if memory.encrypted else entry.line)


def _judge_rules(tally: Tally) -> None:
    project = tally.project
    for rule in project.rules:
        if not (expiry := rule.expiry):
            continue
        if expiry.day and project.today <= expiry.day:
            tally.passed.append(rule.subject)
            continue
        if expiry.day:
            reason = Reason.RULE_EXPIRED
            message = f"{rule.kind} '{rule.name}' expired on {expiry.day}."
            command = hints.archive_rule(project, rule, f"expired on {expiry.day}")
        else:
            reason = Reason.UNREADABLE
            message = f"{rule.path}:{expiry.line}: expires {why_unreadable(expiry.text)}."
            command = hints.archive_rule(project, rule, "no longer needed")
        hint = f"# change expires in {hints.file(project, rule.path)}, or else archive the rule\n{command}"
        tally.add_finding(Finding(rule.subject, reason, message, hint, rule.path, expiry.line))


def _judge_note(tally: Tally, note: Note) -> None:
    project = tally.project
    name = f"Note '{note.mark.title}' at {note.place}" if note.mark.title else f"The note at {note.place}"
    by_hand = f"# correct or remove the mark in {hints.file(project, note.path)} line {note.mark.line}"
    by_hand += f"\n{hints.explain(project, note.subject)}"

    def report(reason: Reason, message: str, hint: str) -> None:
        tally.add_finding(Finding(note.subject, reason, message, hint, note.path, note.mark.line, gist=note.mark.ttl))

    if note.problem:
        report(Reason.UNREADABLE, f"{name} never expires, because {note.problem}.", by_hand)
    elif note.has_ended:
        report(Reason.NOTE_EXPIRED, f"{name} {note.ending}.", hints.ours(project, "archive --expired"))
    elif note.lacks_history:
        gap = project.gap  # A duration needs no timeline.
        has_none = gap and gap.kind in ("absent", "unreadable")
        tally.add_unjudged(note.subject, Why.NO_HISTORY if has_none else Why.SHALLOW_HISTORY)
        if gap:
            tally.warnings.append(gap.advice)
    elif note.is_unknown_feature:
        nearest = did_you_mean(note.feature, [feature.slug for feature in project.timeline.declared])
        message = f"{name} waits for the feature '{note.feature}', which has not appeared.{nearest}"
        if _has_waited_a_window(project, note):
            report(Reason.UNKNOWN_FEATURE, message, by_hand)
        else:
            tally.add_unjudged(note.subject, Why.FEATURE_OPEN)
            tally.warnings.append(message)
    else:
        tally.passed.append(note.subject)


def _has_waited_a_window(project: Project, note: Note) -> bool:
    """Most features first appear when they close, so until then an unknown one may only be unfinished."""
    window = project.windows.wide
    return bool(note.added and window.full and window.opens and note.added < window.opens.date())


def _summary(tally: Tally, entries: _Entries) -> str:
    memory = tally.project.store_contents
    parts = []
    if memory.path and not memory.skipped:
        parts.append(_store_summary(len(memory.archived), entries))
    if entries.unreadable:
        parts.append(f"{entries.unreadable} unreadable")
    on_rules_and_notes = tally.findings[entries.unreadable + entries.due :]
    nouns = Counter(_NOUNS.get(finding.reason, "unusable TTL") for finding in on_rules_and_notes)
    return "; ".join([*parts, *(count(number, noun) for noun, number in nouns.items())])


def _store_summary(archived: int, entries: _Entries) -> str:
    moved = []
    if archived:
        moved.append(f"archived {count(archived, 'entry', 'entries')}")
    if entries.due:
        moved.append(f"{count(entries.due, 'entry', 'entries')} due")
    remain = "remains" if entries.active == 1 else "remain"
    return f"{', '.join(moved) or 'nothing due'}, {entries.active} {remain} active"


def _why_skipped(memory: Memory, *, has_notes: bool) -> str:
    """What to say if nothing got a verdict."""
    if memory.skipped:
        return memory.skipped
    if memory.path:
        return ""
    if has_notes:
        return "No note could be judged."
    return "No toon-memory store was found, and nothing has `expires`."


CHECK = Check(
    "ttl_archival",
    ttl_archival,
    purpose="Expired memory entries, rules and notes",
    about="entry:",
    passes="It is not due.",
    noun="item",
    advice="Run `living-memory archive --expired`, or give it a later date.",
    params_on_failure=lambda project: {"archived": 0, "due": 0, "active": 0},
)
