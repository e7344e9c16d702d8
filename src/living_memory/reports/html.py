"""One self-contained page about the memory's health."""

import base64
import hashlib
from datetime import date
from pathlib import Path

import jinja2
from markupsafe import Markup

from living_memory import __version__
from living_memory.model.agents import Mode
from living_memory.model.entries import Due, leaves_on
from living_memory.model.report import Report, Status
from living_memory.model.snapshot import Snapshot
from living_memory.model.text import printable
from living_memory.reports.heatmap import heat_map
from living_memory.reports.options import Options

_BYTES_A_TOKEN = 4
_Verdict = tuple[Status, str]


def render(report: Report, options: Options) -> str:
    snapshot = report.snapshot
    style, script, template = (
        Path(__file__).with_name(f"page.{kind}").read_text(encoding="utf-8") for kind in ("css", "js", "html")
    )
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value,
    )
    shown = [result for result in report.results if not result.silent]
    rules, features = _verdicts(report, "rule_staleness", "in use"), _verdicts(report, "distillation_lag", "distilled")
    heat = heat_map(snapshot)
    order = {Status.WARN: 0, Status.OK: 1, Status.SKIP: 2}
    stale = [rule for rule in snapshot.rules if rule.subject in rules and rules[rule.subject][0] is Status.WARN]
    return environment.from_string(template).render(
        version=__version__,
        snapshot=snapshot,
        results=shown,
        ran={result.name for result in shown},
        notes=report.notes,
        columns=heat.columns,
        rows=sorted(
            ((rule, cells, rules[rule.subject]) for rule, cells in heat.rows if rule.subject in rules),
            key=lambda row: order[row[2][0]],
        ),
        features=[
            (feature, features.get(f"feature:{feature.slug}", (Status.SKIP, "not judged")))
            for feature in reversed(snapshot.timeline.declared)
        ],
        expiring=_expiring(snapshot),
        tokens=[
            (title, sorted(((rule.name, -(-rule.size // _BYTES_A_TOKEN)) for rule in group), key=lambda t: -t[1]))
            for title, group in (("always-on", [r for r in snapshot.rules if r.mode is Mode.ALWAYS]), ("stale", stale))
        ],
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _verdicts(report: Report, check: str, fine: str) -> dict[str, _Verdict]:
    verdicts: dict[str, _Verdict] = {}
    for result in report.results:
        if result.name == check:
            verdicts |= dict.fromkeys(result.passed, (Status.OK, fine))
            verdicts |= {item.subject: (Status.SKIP, item.reason.replace("_", " ")) for item in result.unjudged}
            verdicts |= {item.subject: (Status.SKIP, "ignored") for item in result.ignored}
            verdicts |= {item.subject: (Status.WARN, item.reason.replace("_", " ")) for item in result.findings}
    return verdicts


def _expiring(snapshot: Snapshot) -> list[tuple[str, date, int, str]]:
    """The next entries to leave: name, day, days from now, and why."""
    memory, today = snapshot.memory, snapshot.today.toordinal()
    dated = [(leaves, entry) for entry in memory.entries if (leaves := leaves_on(entry, snapshot.settings))]
    coming = sorted((item for item in dated if today < item[0][0] <= date.max.toordinal()), key=lambda i: i[0])
    return [
        (
            entry.id if memory.encrypted else entry.key,
            date.fromordinal(day),
            day - today,
            "age" if why is Due.TOO_OLD else "TTL",
        )
        for (day, why), entry in coming[:12]
    ]
