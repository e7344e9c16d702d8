"""For programs. Fields are only ever added within one `schemaVersion`."""

from living_memory.checks import Report
from living_memory.finding import Finding, Result
from living_memory.reports.common import Options, dump


def render(report: Report, options: Options) -> str:
    return dump(
        {
            "schemaVersion": 1,
            "ok": report.ok,
            "failedCount": report.failed_count,
            "shortfall": report.shortfall or None,
            "checks": [_check(result) for result in report.results],
            "notes": report.notes,
        }
    )


def _check(result: Result) -> dict[str, object]:
    return {
        "id": result.id,
        "severity": "warning",
        "status": result.status,
        "summary": result.summary,
        "params": dict(result.params),
        "notes": (*result.notes, *result.on_request),
        "findings": [finding_as_json(finding) for finding in result.findings],
        "unjudged": [item._asdict() for item in result.unjudged],
        "ignored": [item._asdict() for item in result.ignored],
    }


def finding_as_json(finding: Finding) -> dict[str, object]:
    fields = ("subject", "reason", "message", "hint", "path", "line", "fingerprint", "reference", "replacement", "new")
    return {**{field: getattr(finding, field) for field in fields}, "commit": finding.commit and finding.commit.id}
