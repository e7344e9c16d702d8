"""For people at a terminal."""

from living_memory.model.report import Report, Result
from living_memory.model.text import printable
from living_memory.reports.common import hint_lines
from living_memory.reports.options import Options

_COLOURS = {"ok": 32, "warn": 33, "skip": 2, "error": 31, "note": 36}
_BRIEF = 10


def render(report: Report, options: Options) -> str:
    shown = [result for result in report.results if not result.silent]
    folded = [result for result in shown if result.idle and options.brief]
    lines = [line for result in shown if result not in folded for line in _block(result, options)]
    if folded:
        names = ", ".join(result.name for result in folded)
        lines.append(f"{_tag('skip', options)} living-memory: nothing to look at for {names}")
    lines += [f"{_tag('note', options)} {printable(note)}" for note in report.notes]
    return "".join(f"{line}\n" for line in lines)


def _tag(status: str, options: Options) -> str:
    tag = f"[{status.upper()}]"
    return f"\x1b[{_COLOURS[status]}m{tag}\x1b[0m" if options.colour else tag


def _block(result: Result, options: Options) -> list[str]:
    head, body = f"{_tag(result.status, options)} {result.id}", list(result.notes)
    if result.summary_is_sentence:
        body.insert(0, result.summary)
    elif result.summary:
        head += f" ({printable(result.summary)})"
    findings = result.findings[:_BRIEF] if options.brief else result.findings
    body += [finding.message for finding in findings]
    if rest := len(result.findings) - len(findings):
        body.append(f"... and {rest} more. `living-memory check` lists them all.")
    if findings:
        body += ["Hint:", *(f"  {line}" for line in hint_lines(findings))]
    # GitHub's runner obeys a line that starts with `::`, however far it is indented.
    return [head, *("  " + printable(f"./{line}" if line.lstrip().startswith("::") else line) for line in body)]
