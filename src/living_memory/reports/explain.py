"""The output of `explain`: the evidence behind one subject's verdicts, or what each agent reads for a file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from typing import NamedTuple, TypeVar

from living_memory.archive.entries import Entry, leaves_on
from living_memory.archive.expiry import Note
from living_memory.checks import Report
from living_memory.checks.learning_orphans.targets import added_on, lessons_with_targets, read_targets
from living_memory.checks.rule_loading.contexts import BYTES_A_TOKEN, Context, Loaded
from living_memory.checks.rule_staleness.matches import matches_in_detail
from living_memory.checks.stale_references.proof import prove
from living_memory.checks.stale_references.scan import DeadReference
from living_memory.checks.tally import Check
from living_memory.dates import stamp
from living_memory.finding import Result, Status
from living_memory.memory.files import MemoryFile
from living_memory.memory.rules import Rule
from living_memory.project import Project
from living_memory.reports.common import dump
from living_memory.reports.usage import how_much_wider, usage_of
from living_memory.text import count, printable
from living_memory.usage.evidence import DistillationState, Learning
from living_memory.usage.lessons import Lesson
from living_memory.usage.timeline import Feature

_LISTED = 3
"""With more descriptions than this, they are summed up on one line."""

_Item = TypeVar("_Item", Rule, MemoryFile, Note, Lesson, Entry)


class Fact(NamedTuple):
    key: str
    value: object
    label: str
    text: str


def render_explanation(report: Report, subject: str, as_json: bool) -> str:
    project = report.project.as_read_by_checks()
    facts = list(_facts(project, subject))
    is_a_file = any(file.subject == subject for file in project.files)
    gone = _gone(report, subject) if is_a_file else []
    verdicts = [
        verdict for result in report.results for verdict in _verdicts(report.checks[result.name], result, subject)
    ]
    if as_json:
        fields = {fact.key: fact.value for fact in facts}
        if is_a_file:
            fields["references"] = [
                {"line": item.mention.line, "reference": item.cause.reference, "guard": item.guard or None}
                for item in gone
            ]
        return dump({"subject": subject, **fields, "verdicts": verdicts})
    lines = [subject, *(f"  {fact.label + ':':22}{fact.text}" for fact in facts if fact.text)]
    for verdict in verdicts:
        reason = f" ({verdict['reason']})" if verdict["reason"] else ""
        lines += [f"  {verdict['check']}: {verdict['verdict']}{reason}", f"    {verdict['why']}"]
        lines += [f"    {line}" for line in verdict["hint"].split("\n") if line]
    lines += _silenced([item for item in gone if item.guard])
    return "".join(f"{printable(line)}\n" for line in lines)


def _gone(report: Report, subject: str) -> list[DeadReference]:
    """The file's references whose targets are gone, reported or not. The user's `ignore` counts as a guard."""
    references = prove(report.project, report.project.files, with_silenced=True)
    reported = {(found.line, found.reference) for found in report.findings if found.subject == subject}
    gone = [item for item in (*references.stale, *references.silenced) if item.file.subject == subject]
    for item in gone:
        if not item.guard and (item.mention.line, item.cause.reference) not in reported:
            item.silence("ignored", "A mark or the `ignore` setting covers it")
    return sorted(gone, key=lambda item: (item.mention.line, item.mention.column))


def _silenced(silenced: list[DeadReference]) -> Iterator[str]:
    if silenced:
        yield "  Gone, but not reported:"
    for item in silenced:
        cause = item.commit.did(item.cause.verb, item.cause.rest)
        yield f"    Line {item.mention.line} names {item.cause.reference}. {cause}"
        yield f"      Guard {item.guard}: {item.excuse}."


def _verdicts(check: Check, result: Result, subject: str) -> list[dict[str, str]]:
    def said(verdict: str, reason: str, why: str, hint: str = "") -> dict[str, str]:
        return {"check": result.id, "verdict": verdict, "reason": reason, "why": why, "hint": hint}

    verdicts = [
        said(Status.WARN, finding.reason, " ".join((finding.message, *result.notes)), finding.hint)
        for finding in result.findings
        if finding.subject == subject
    ]
    verdicts += [
        said("unjudged", item.reason, " ".join((f"Not judged: {item.reason.text}.", *result.notes, *result.on_request)))
        for item in result.unjudged
        if item.subject == subject
    ]
    verdicts += [
        said("ignored", "", f"Ignored: {item.reason or 'no reason given'}.")
        for item in result.ignored
        if item.subject == subject
    ]
    if not verdicts and subject in result.passed:
        return [said(Status.OK, "", check.passes)]
    if not verdicts and result.status in (Status.SKIP, Status.ERROR) and subject.startswith(check.about):
        return [said(result.status, "", result.summary)]
    return verdicts


def _facts(project: Project, subject: str) -> Iterator[Fact]:
    learning = project.evidence.learnings.get(subject)
    yield from _about(project, subject, project.rules, _rule)
    yield from _about(project, subject, project.files, _file)
    yield from _about(project, subject, project.notes, _note)
    if learning:
        yield from _learning(project, learning)
    else:
        yield from _about(project, subject, project.once(lessons_with_targets), _lesson)
    for feature in project.windows.general_timeline.features:
        if f"feature:{feature.slug}" == subject:
            yield from _feature(project, feature)
    yield from _about(project, subject, project.store_contents.entries, _entry)


def _about(
    project: Project, subject: str, items: Iterable[_Item], facts_of: Callable[[Project, _Item], Iterator[Fact]]
) -> Iterator[Fact]:
    return (fact for item in items if item.subject == subject for fact in facts_of(project, item))


def _feature(project: Project, feature: Feature) -> Iterator[Fact]:
    where = f"{feature.source}, commit {feature.commit[:10]}" if feature.commit else feature.source
    yield Fact("closed", stamp(feature.at), "Closed", f"{feature.at.date()} ({where})")
    done = project.evidence.distilled.get(feature.key)
    if lesson := next((lesson for lesson in project.lessons.found if feature.key in lesson.features), None):
        yield Fact("distillation", DistillationState.COMPLETE, "Distillation", f"named by {lesson.path}:{lesson.line}")
    elif done:
        text = f"{done.state} on {done.at.date()}, from the {done.origin}"
        yield Fact("distillation", done.state, "Distillation", text)
    else:
        yield Fact("distillation", None, "Distillation", "none on record")


def _entry(project: Project, entry: Entry) -> Iterator[Fact]:
    yield Fact("date", entry.day and str(entry.day), "Date", str(entry.day or "unreadable"))
    yield Fact("ttl", entry.ttl and str(entry.ttl), "TTL", str(entry.ttl or "none"))
    yield Fact("protected", entry.protected, "Pinned or critical", "yes" if entry.protected else "no")
    day = None
    if leaves := leaves_on(entry, project.settings, project.today):
        day = str(date.fromordinal(min(leaves[0], date.max.toordinal())))
    yield Fact("due", day, "Due", day or "not by its TTL or age")


def _rule(project: Project, rule: Rule) -> Iterator[Fact]:
    yield Fact("path", project.checkout.prefix + rule.path, "File", rule.path)
    yield Fact("agent", rule.agent, "Agent", rule.agent)
    scope = f" to {', '.join(rule.scope.globs)}" if rule.scope else ""
    yield Fact("mode", rule.mode, "Loading", rule.mode.replace("_", " ") + scope)
    yield _window(project, rule)
    yield _last_load(project, rule.subject)
    used = usage_of(project, rule)
    by_agent = {agent: stamp(at) for agent, at in used.last_by_agent.items()}
    yield Fact("lastLoadByAgent", by_agent, "Last load by agent", used.text)
    yield Fact("unseenDays", used.unseen_days, "In transcripts", used.unseen)
    if rule.scope:
        touch = matches_in_detail(project, [rule], since=None)[rule.subject].activity.last
        if touch:
            value = {"at": stamp(touch.at), "commit": touch.commit, "path": touch.path}
            text = f"{touch.at.date()}, {(touch.commit or 'staged')[:10]}, {touch.path}"
            yield Fact("lastMatchingCommit", value, "Last matching commit", text)
        else:
            yield Fact("lastMatchingCommit", None, "Last matching commit", "none found")
    if added := added_on(project.git, rule):
        yield Fact("added", stamp(added), "Added", f"{added.date()}, {count((project.now - added).days, 'day')} ago")
    else:
        yield Fact("added", None, "Added", "not in this clone's history")


def _window(project: Project, rule: Rule) -> Fact:
    own, plain = project.windows.of(rule), project.windows.timeline_of(rule).window(project.settings)
    slugs = ", ".join(feature.slug for feature in plain.features) or "none closed"
    text = f"last {count(plain.size, 'feature')} ({slugs}), "
    text += f"from {plain.opens.date() if plain.opens else 'the start of history'}"
    if wider := how_much_wider(project, own, plain):
        text += f". For this {rule.role}, {wider}"
    value = {"size": own.size, "opens": own.opens and stamp(own.opens), "features": [f.slug for f in own.features]}
    return Fact("window", value, "Window", text)


def _file(project: Project, file: MemoryFile) -> Iterator[Fact]:
    if all(rule.subject != file.subject for rule in project.rules):
        yield Fact("path", project.checkout.prefix + file.path, "File", file.path)
        if project.evidence.loads_of(file.subject):
            yield _last_load(project, file.subject)
    readers = sorted({reader for name in file.names for reader in name.readers})
    if readers:
        yield Fact("readers", readers, "Can be read by", ", ".join(readers))
    if names := [name.path for name in file.names if name.path != file.path]:
        yield Fact("names", names, "Also reached as", ", ".join(names))
    if file.imported_by:
        yield Fact("importedBy", file.imported_by, "Imported by", ", ".join(file.imported_by))
    tokens = Loaded(file.path, "", file.page.size).tokens
    yield Fact("tokens", tokens, "Size", f"about {tokens:,} tokens")
    if notes := [note.subject for note in project.notes if note.path == file.path]:
        yield Fact("notes", notes, "Notes with a TTL", ", ".join(notes))


def _note(project: Project, note: Note) -> Iterator[Fact]:
    mark = note.mark
    yield Fact("path", project.checkout.prefix + note.path, "File", note.path)
    yield Fact("lines", [mark.first + 1, mark.end], "Lines", f"{mark.first + 1} to {mark.end}")
    yield Fact("ttl", mark.ttl, "TTL", mark.ttl)
    if note.added:
        yield Fact("added", str(note.added), "Added", str(note.added))
    unknown = f"the close of {note.feature}" if note.feature else "unknown"
    yield Fact("lastDay", note.last_day and str(note.last_day), "Holds until", str(note.last_day or unknown))


def _lesson(project: Project, lesson: Lesson) -> Iterator[Fact]:
    yield Fact("title", lesson.title or None, "Title", lesson.title or "none")
    yield Fact("path", project.checkout.prefix + lesson.path, "File", f"{lesson.path}:{lesson.line}")
    yield Fact("logged", lesson.logged and str(lesson.logged), "Logged", str(lesson.logged or "no readable date"))
    targets = [f"{t.path}, last changed {t.changed}" if t.changed else t.path for t in lesson.targets]
    yield Fact("targets", [target.path for target in lesson.targets], "Promoted to", "; ".join(targets) or "nothing")


def _last_load(project: Project, subject: str) -> Fact:
    load = project.evidence.last_load(subject)
    if not load:
        return Fact("lastLoad", None, "Last load", "none on record")
    tag = f", for {load.feature}" if load.feature else ""
    value = {"at": stamp(load.at), "source": load.origin, "via": load.via, "feature": load.feature or None}
    return Fact("lastLoad", value, "Last load", f"{stamp(load.at)}{tag}, from the {load.origin} (via {load.via})")


def _learning(project: Project, learning: Learning) -> Iterator[Fact]:
    yield Fact("title", learning.title or None, "Title", learning.title or "not on record here")
    yield Fact("state", learning.state, "State", f"{learning.state} since {learning.changed_at.date()}")
    yield Fact("target", learning.target or None, "Promoted to", learning.target or "nothing")
    if learning.promoted_at:
        yield Fact("promoted", stamp(learning.promoted_at), "Promoted", stamp(learning.promoted_at))
    if rule := project.once(read_targets).rule_of(learning):
        yield _last_load(project, rule.subject)


def render_contexts(path: str, contexts: Sequence[Context], as_json: bool) -> str:
    if as_json:
        agents = [{"agent": c.agent, "start": _fields(c.start), "added": _fields(c.added)} for c in contexts]
        return dump({"subject": f"file:{path}", "agents": agents})
    lines = [f"file:{path}"]
    for context in contexts:
        lines += [f"  {context.title}", *_part("At the start", context.start), *_part("This file adds", context.added)]
    if contexts:
        lines.append(f"  Tokens are estimated at {BYTES_A_TOKEN} bytes each.")
    else:
        lines.append("  This repository shows no sign of any agent.")
    return "".join(f"{printable(line)}\n" for line in lines)


def _fields(items: Sequence[Loaded]) -> list[dict[str, object]]:
    return [{"path": item.path, "why": item.why, "tokens": item.tokens} for item in items]


def folded(items: Sequence[Loaded]) -> list[tuple[int, str, str]]:
    """Tokens, name and reason, with a long list of descriptions on one line."""
    described = [item for item in items if item.why == "its description"]
    if len(described) <= _LISTED:
        return [(item.tokens, item.path, item.why) for item in items]
    rows = [(item.tokens, item.path, item.why) for item in items if item not in described]
    together = (sum(item.tokens for item in described), count(len(described), "description"), "of what loads on demand")
    return [*rows, together]


def _part(title: str, items: Sequence[Loaded]) -> list[str]:
    total = f"about {sum(item.tokens for item in items):,} tokens" if items else "nothing"
    return [f"    {title}: {total}", *(f"    {tokens:8,}  {name} ({why})" for tokens, name, why in folded(items))]
