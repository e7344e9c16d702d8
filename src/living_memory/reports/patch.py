"""The repairs that `fix` would make, as a patch that `git apply` takes. With a base, only those of new findings."""

import difflib
import os
import re

from living_memory.checks import Report
from living_memory.memory.repairs import Repairs
from living_memory.reports.common import Options


def render(report: Report, options: Options) -> str:
    if options.has_base and not report.since:  # The base is missing, and `fix --since` would refuse.
        return ""
    return patch_of(report)[0]


def patch_of(report: Report) -> tuple[str, int]:
    """The patch, and how many findings it repairs. It leaves out an agent's settings, which may hold secrets."""
    findings = [finding for finding in report.new_findings if finding.repair]
    if not findings:
        return "", 0
    settings = {file.path for file in report.project.files if file.is_settings}
    findings = [finding for finding in findings if settings.isdisjoint(part.path for part in finding.repair)]
    repairs = Repairs(report.project.checkout)
    refused = repairs.add_those_of(findings)
    return _patch(report, repairs), len(findings) - len(refused)


def _patch(report: Report, repairs: Repairs) -> str:
    checkout = report.project.checkout
    texts = {checkout.resolve(path) or path: (old.encoded(old.text), new) for path, old, new in repairs.texts()}
    links = {path: os.readlink(checkout.writable_entry(path)) for path, _ in repairs.relinks}
    texts |= {path: (os.fsencode(links[path]), os.fsencode(to)) for path, to in repairs.relinks}
    renames = {rename.path: rename.to for rename in repairs.renames}
    lines = []
    for path in sorted({*texts, *renames}):
        old, new = checkout.prefix + path, checkout.prefix + renames.get(path, path)
        before, after = _quoted(f"a/{old}"), _quoted(f"b/{new}")
        lines.append(f"diff --git {before} {after}\n")
        if path in renames:
            lines += [f"rename from {_quoted(old)}\n", f"rename to {_quoted(new)}\n"]
        if path in texts:
            lines += difflib.unified_diff(_lines(texts[path][0]), _lines(texts[path][1]), before, after, n=1)
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _lines(data: bytes) -> list[str]:
    """For git, only a line feed ends a line."""
    return re.findall(r"[^\n]*\n|[^\n]+", data.decode("utf-8", "surrogateescape"))


def _quoted(path: str) -> str:
    """As git spells an unusual name: in quotes, with bytes in octal."""
    if re.fullmatch(r"[\w./@+-]+", path):
        return path
    escaped = re.sub(rb'[^ -~]|["\\]', lambda byte: b"\\%03o" % ord(byte[0]), os.fsencode(path))
    return f'"{escaped.decode()}"'
