"""The GitHub action's step. Inputs arrive as environment variables, so that none passes through a shell."""

import os
import sys

from living_memory.cli.arguments import parse
from living_memory.cli.check import check_and_deliver, fails_strictly
from living_memory.cli.running import open_project
from living_memory.cli.terminal import emit
from living_memory.errors import describe
from living_memory.git.disk import read_json_object
from living_memory.reports import github, markdown
from living_memory.reports.common import Options
from living_memory.text import printable
from living_memory.usage.recorders import mapping


def step() -> int:
    """1 on a warning or an error. action.yml decides whether that fails the build."""
    inputs = os.environ
    wanted = {
        name: inputs.get(f"{name.upper()}_FILE", "").strip() for name in ("junit", "json", "sarif", "html", "patch")
    }
    argv = ["check", "--format=github", f"--project={inputs.get('PROJECT', '').strip() or '.'}"]
    argv += [f"--only={name}" for name in inputs.get("CHECKS", "").replace(",", " ").split()]
    argv += [f"--report={name}={path}" for name, path in wanted.items() if path]
    by_hand = inputs.get("SINCE", "").strip()
    try:
        since = by_hand or _base(argv)
        arguments = parse([*argv, f"--since={since}"])
        report, written = check_and_deliver(arguments)
    except Exception as error:
        message = printable(f"Nothing was checked: {describe(error)}")
        emit(github.command("warning", message, title="living-memory") + "\n")
        return 1

    outputs = {"warnings": str(len(report.findings)), "new-warnings": str(len(report.new_findings))}
    outputs |= {f"{name}-file": printable(path) for name, path in written}
    _append("GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in outputs.items()))
    _append("GITHUB_STEP_SUMMARY", markdown.render(report, Options()))
    return int(fails_strictly(report, written, arguments) or (not by_hand and bool(report.findings)))


def _base(argv: list[str]) -> str:
    """The base of a pull request or a merge queue, or ''. The event's commit may be older than the branch's."""
    branch, event = (os.environ.get(name, "") for name in ("GITHUB_BASE_REF", "GITHUB_EVENT_PATH"))
    if branch and open_project(parse(argv)).git.commit_of(f"origin/{branch}"):
        return f"origin/{branch}"
    payload = read_json_object(event, event) if event else {}
    of_a_request = mapping(mapping(payload.get("pull_request")).get("base")).get("sha")
    return str(of_a_request or mapping(payload.get("merge_group")).get("base_sha") or (branch and f"origin/{branch}"))


def _append(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8", newline="\n") as file:
        file.write(text)


if __name__ == "__main__":
    sys.exit(step())
