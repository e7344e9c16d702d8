"""Text in memory files that names something which the repository has removed."""

from collections.abc import Sequence
from datetime import datetime, time, timezone
from typing import TYPE_CHECKING

from living_memory.checks import hints
from living_memory.checks.tally import Check, Tally
from living_memory.edits import GENERATED
from living_memory.finding import PERSONAL, Finding, Ignored, Result, Status, repairable
from living_memory.memory.agents import Role
from living_memory.memory.files import Dated, MemoryFile, Name
from living_memory.memory.pages import Pages
from living_memory.project import Project
from living_memory.text import count

if TYPE_CHECKING:
    from living_memory.checks.stale_references.proof import Proof
    from living_memory.checks.stale_references.scan import DeadReference

_MOST_ENTRIES = 2000


def stale_references(project: Project) -> Result:
    tally = Tally(CHECK, project)
    _judge_memory_files(tally)
    entries, personal = [], []
    with project.noting_failure():  # The findings in memory files hold in any case.
        entries = _judge_entries(tally)
        if project.with_personal:
            personal = _judge_personal(tally)

    if entries:
        tally.nouns = ("memory file or entry", "memory files and entries")
    has_memory = project.files or entries or personal
    return tally.result(
        tally.count_findings("stale reference"),
        skip="No memory file could be judged." if has_memory else "No memory files were found.",
        files=len(project.files),
    )


def _only_memory_files(project: Project) -> Result:
    tally = Tally(CHECK, project)
    _judge_memory_files(tally)
    return tally.result()


def broken_since(project: Project, base: str) -> list[Finding]:
    """The references that resolved at that commit and do not now. Proving those needs no other commit."""
    from living_memory.checks.stale_references.proof import prove

    tally = Tally(CHECK, project)
    with project.noting_failure(), project.without_history(base) as alone:
        if files := project.files:
            _report(tally, files, prove(alone, files, only_the_change=True))
    return [finding for finding in tally.findings if finding.is_staged]


def with_findings(result: Result, findings: list[Finding]) -> Result:
    """For those of `broken_since`, which the check's own summary has not counted."""
    summary = "; ".join((count(len(findings), "stale reference"), *repairable(findings)))
    return result._replace(status=Status.WARN, summary=summary, summary_is_sentence=False, findings=tuple(findings))


def _judge_memory_files(tally: Tally) -> None:
    if proof := in_memory_files(tally.project):
        _report(tally, tally.project.files, proof)


def in_memory_files(project: Project) -> "Proof | None":
    """None if there are no memory files."""
    return project.once(_prove_memory_files) if project.files else None


def _prove_memory_files(project: Project) -> "Proof":
    from living_memory.checks.stale_references.proof import prove

    return prove(project, project.files)


def judge_dated(tally: Tally, files: Sequence[MemoryFile]) -> None:
    """For a store's entries and personal files, which have dates and no history of their own."""
    if files:
        from living_memory.checks.stale_references.proof import prove

        _report(tally, files, prove(tally.project, files))


def _judge_entries(tally: Tally) -> list[MemoryFile]:
    """Returns the entries that were judged."""
    memory = tally.project.store_contents
    if not memory.entries:
        if memory.failure or memory.skipped:
            tally.remedies.append(
                "The memory store's entries were not judged, because it cannot be read. ttl_archival says why."
            )
        return []
    entries = _entries_as_files(tally.project)
    judge_dated(tally, entries)
    if len(memory.entries) > _MOST_ENTRIES:
        tally.remedies.append(f"Only the first {_MOST_ENTRIES:,} entries of {memory.path} were judged.")
    return entries


def _judge_personal(tally: Tally) -> list[MemoryFile]:
    """Returns the personal files that were judged."""
    from living_memory.checks.personal import read_personal

    personal = tally.project.once(read_personal)
    judge_dated(tally, personal.files)
    if personal.unread:
        tally.remedies.append(personal.unread)
    return personal.files


def _entries_as_files(project: Project) -> list[MemoryFile]:
    """An entry is dated only by day, so a change on that same day does not count as later."""
    from living_memory.checks.personal import from_the_root

    memory = project.store_contents
    if memory.encrypted:
        project.keep_secrets()
    pages = Pages(project.tree, project.kinds, "entries")
    files = []
    for entry in memory.entries[:_MOST_ENTRIES]:
        if not entry.day or entry.day >= project.today or entry.terms.obsolete:
            continue
        text = memory.text_of(entry)
        if memory.path not in project.tree.files:  # In a tracked store, the answer would differ between machines.
            text = from_the_root(project.tree.checkout.root, text)
        dated = Dated(datetime.combine(entry.day, time.max, timezone.utc), text, memory.path, entry.line)
        name = Name(f"row {entry.line}", Role.DOCUMENT, frozenset())
        files.append(MemoryFile(entry.subject, name.path, (name,), pages.of_text(text), dated=dated))
    pages.save()
    return files


def _report(tally: Tally, files: Sequence[MemoryFile], proof: "Proof") -> None:
    findings = []
    for dead in proof.stale:
        file = dead.file
        if dead.mention.is_marked:
            tally.ignored.append(Ignored(file.subject, f"line {dead.mention.line} is marked"))
        elif file.dated and not file.subject.startswith(PERSONAL):
            findings.append(_finding_in_an_entry(tally.project, dead, file.dated))
        else:
            findings.append(_finding(tally.project, dead))
    if any(file.dated for file in files):  # An entry often has one path both as its `file` and in its text.
        findings = list(dict.fromkeys(findings))
    for finding in findings:
        tally.add_finding(finding)
    for subject, why in proof.unjudged.items():
        tally.add_unjudged(subject, why)
    spoken_of = {finding.subject for finding in tally.findings} | proof.unjudged.keys()
    tally.passed += [file.subject for file in files if file.subject not in spoken_of]
    tally.warnings += [f"{file.place} {file.page.problem}" for file in files if file.page.problem]
    if proof.advice:
        tally.warnings.append(proof.advice)


def _finding(project: Project, dead: "DeadReference") -> Finding:
    file, mention, cause = dead.file, dead.mention, dead.cause
    said = f"{file.place}:{mention.line} names {cause.reference}"
    done = dead.commit.did(cause.verb, cause.rest)
    return Finding(
        file.subject,
        cause.reason,
        f"{said}. {done}",
        _hint(project, dead),
        file.place,
        mention.line,
        key=(cause.reference, mention.line_id),
        repair=dead.repair,
        why_left=dead.why_left,
        reference=cause.reference,
        commit=dead.commit,
        source=dead.removal.path,
        replacement=cause.replacement,
        is_split=cause.is_split,
        cause=done,
        mention=said,
        quote="" if dead.repair else dead.quote,
    )


def _finding_in_an_entry(project: Project, dead: "DeadReference", dated: Dated) -> Finding:
    entry = f"{dead.file.subject} ({dated.place}:{dated.row})"
    hint = hints.archive(project, dead.file.subject, "it names what is gone")
    finding = _finding(project, dead)._replace(hint=hint, line=dated.row)
    if project.store_contents.encrypted:
        done = dead.commit.did(dead.cause.verb, f"something that {entry} names")
        message = f"{done} The store is encrypted, so that is not shown."
        return finding._replace(message=message, mention="", cause="", key=(), reference=None, replacement=None)
    said = f"{entry} names {finding.reference}"
    return finding._replace(message=f"{said}. {finding.cause}", mention=said, key=finding.key[:1])


def _hint(project: Project, dead: "DeadReference") -> str:
    if dead.repair:
        return hints.ours(project, "fix")
    if dead.file.subject.startswith(PERSONAL):
        advice = "correct or delete the line, or ask the agent that wrote it to"
    elif dead.mention.form == "setting":
        advice = "correct or remove that hook or MCP server, which cannot run as it is"
    elif dead.why_left == GENERATED:
        advice = "a tool writes this text, so mend its source and run that tool"
    elif dead.mention.mark_goes_above:
        advice = "edit or delete the line, or put <!-- living-memory: ignore --> alone above it or above its code block"
    else:
        advice = "edit or delete the line, or keep it with <!-- living-memory: ignore -->"
    if dead.file.dated:  # `review` leaves personal memory out.
        return f"# {advice}\n{hints.show(dead.commit)}"
    return f"# {advice}\n{hints.review(project)}"


CHECK = Check(
    "stale_references",
    stale_references,
    purpose="Text that names something the repository removed",
    about="rule:",
    passes="No reference in it is proven stale.",
    noun="memory file",
    advice="Run `living-memory fix` for the paths that moved. For the other lines, run `living-memory review --all`.",
    repairs=True,
    read_before_secrets=in_memory_files,
    params_on_failure=lambda project: {"files": len(project.files)},
)
IN_MEMORY_FILES = CHECK._replace(judge=_only_memory_files)
"""The check without a store's entries and personal files."""
