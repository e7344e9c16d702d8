"""Which findings of a report are new since an earlier commit."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from living_memory import checks
from living_memory.checks import Report, hints
from living_memory.finding import Finding, Status
from living_memory.project import Project

# From the closest likeness to the loosest: the same finding, on an edited line, and moved to another file.
_LIKENESS: tuple[Callable[[Finding], object], ...] = (
    lambda finding: finding.fingerprint,
    lambda finding: (finding.subject, finding.reason, finding.key[:1]),
    lambda finding: (finding.path, finding.reason, finding.gist) if finding.gist else finding.fingerprint,
    lambda finding: finding.reference or (finding.subject, finding.reason),
)


def compared_with(project: Project, report: Report, commit: str) -> Report:
    """Marks the findings that the project did not have at that commit."""
    with_findings = [report.checks[result.name] for result in report.results if result.findings]
    base = checks.run(project.at(commit), with_findings)
    renamed = _renamed(project, commit, base, report)
    prefix = project.checkout.prefix
    earlier = {result.name: [_as_now(item, renamed, prefix) for item in result.findings] for result in base.results}
    results = []
    for result in report.results:
        new = _unmatched(result.findings, earlier.get(result.name, []))
        results.append(result._replace(findings=tuple(item._replace(new=item in new) for item in result.findings)))
    return report._replace(results=tuple(results))


def compared_with_a_parent(project: Project, report: Report, parent: str) -> Report:
    """Adds the references that HEAD broke, in a shallow clone that has fetched HEAD and that parent separately."""
    from living_memory.checks.stale_references import CHECK, broken_since, with_findings

    results = list(report.results)
    for at, result in enumerate(results):
        if result.name != CHECK.name or result.status is Status.ERROR:
            continue
        findings = {item.fingerprint: item for item in (*result.findings, *broken_since(project, parent))}
        if findings:
            results[at] = with_findings(result, list(findings.values()))
    return report._replace(results=tuple(results))


def with_hints_for_the_change(report: Report) -> Report:
    """A plain `fix` would also rewrite the backlog."""
    plain, narrow = hints.ours(report.project, "fix"), hints.fix_since(report.project, report.since)

    def narrowed(finding: Finding) -> Finding:
        return finding._replace(hint=narrow) if finding.new and finding.hint == plain else finding

    return report.with_each_finding(narrowed)


def _as_now(finding: Finding, renamed: Mapping[str, str], prefix: str) -> Finding:
    if not finding.path or finding.path not in renamed:
        return finding
    old, new = (path.removeprefix(prefix) for path in (finding.path, renamed[finding.path]))
    return finding._replace(path=renamed[finding.path], subject=finding.subject.replace(old, new, 1))


def _unmatched(findings: Sequence[Finding], earlier: Sequence[Finding]) -> set[Finding]:
    """The findings that match no earlier one. Each earlier finding matches at most one."""
    for likeness in _LIKENESS:
        findings, earlier = _without(findings, earlier, likeness), _without(earlier, findings, likeness)
    return set(findings)


def _without(
    ours: Sequence[Finding], theirs: Sequence[Finding], likeness: Callable[[Finding], object]
) -> list[Finding]:
    unpaired = Counter(map(likeness, theirs))
    left = []
    for finding in ours:
        unpaired[likeness(finding)] -= 1
        if unpaired[likeness(finding)] < 0:
            left.append(finding)
    return left


def _renamed(project: Project, commit: str, base: Report, report: Report) -> dict[str, str]:
    """The files with findings that were renamed since that commit."""
    then, now = ({finding.path for finding in each.findings if finding.path} for each in (base, report))
    if then <= now or now <= then:
        return {}
    changes = project.tree.renames_since(commit)
    return {change.path: change.to for change in changes if change.to and change.path in then}
