"""What is new in a report: against an earlier commit, or against what a clone has been shown."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta

from living_memory.model.report import Finding, Report, Result, Status, fingerprint
from living_memory.model.snapshot import Snapshot

# From the closest likeness to the loosest: the same finding, on an edited line, in a renamed file.
_LIKENESS: tuple[Callable[[Finding], object], ...] = (
    lambda finding: finding.fingerprint,
    lambda finding: (finding.subject, finding.reason, finding.key[:1]),
    lambda finding: finding.reference or (finding.subject, finding.reason),
)


def with_new(report: Report, base: Report) -> Report:
    """Each finding of the base excuses at most one of the report's."""
    earlier = {result.name: result.findings for result in base.results}

    def marked(result: Result) -> Result:
        new, old = set(result.findings), list(earlier.get(result.name, ()))
        for likeness in _LIKENESS:
            unused = Counter(map(likeness, old))
            for finding in result.findings:
                if finding in new and unused[likeness(finding)]:
                    unused[likeness(finding)] -= 1
                    new.remove(finding)
            old = [item for item in old if unused[likeness(item)] and not unused.subtract([likeness(item)])]
        return result._replace(findings=tuple(f._replace(new=f in new) for f in result.findings))

    return report._replace(results=tuple(map(marked, report.results)))


def is_staged(finding: Finding) -> bool:
    """Whether its own proof is the staged change."""
    return finding.commit is not None and finding.commit.id is None


def topic_of(result: Result, finding: Finding) -> str:
    """Looser than a fingerprint, so that an edit to a stale line does not make it news."""
    return fingerprint(result.name, finding.subject, finding.reference or finding.reason)[:16]


def is_due_again(shown: datetime, snapshot: Snapshot) -> bool:
    """Once a window. Inferred features can close by the hour, so there `min_days` must pass too."""
    window = snapshot.window
    passed = window.full and window.features[0].at > shown
    if snapshot.timeline.declared and window.full:
        return passed
    waited = snapshot.now - shown > timedelta(days=max(snapshot.settings.min_days, 1))
    return waited and (passed or not window.full)


def only(report: Report, is_news: Callable[[Result, Finding | str], bool]) -> Report:
    """The results that have news, cut down to it. Errors and archived entries are always news."""
    results = []
    for result in report.results:
        findings = sorted((f for f in result.findings if is_news(result, f)), key=lambda f: not (f.new or is_staged(f)))
        warnings = [warning for warning in result.warnings if is_news(result, warning)]
        notes = [note for note in result.notes if note in warnings or (findings and note in result.caveats)]
        if result.status is Status.ERROR or dict(result.params).get("archived"):
            results.append(result._replace(findings=tuple(findings), notes=tuple(notes or result.notes)))
        elif findings or warnings:
            results.append(result.narrowed(findings)._replace(notes=tuple(notes)))
    return report._replace(results=tuple(results), notes=())
