"""The GitHub action's step. Inputs arrive as environment variables, so that none passes through a shell."""

import os
import sys

from living_memory.hooks.arguments import parse
from living_memory.hooks.commands.check import check_and_deliver, fails_strictly
from living_memory.hooks.terminal import emit
from living_memory.model.errors import describe
from living_memory.model.text import printable
from living_memory.reports import github, markdown
from living_memory.reports.options import Options


def step() -> int:
    """1 on a warning or an error. action.yml decides whether that fails the build."""
    inputs = os.environ
    wanted = {name: inputs.get(f"{name.upper()}_FILE", "").strip() for name in ("junit", "json", "sarif", "html")}
    argv = ["check", "--format=github", f"--project={inputs.get('PROJECT', '').strip() or '.'}"]
    argv += [f"--only={name}" for name in inputs.get("CHECKS", "").replace(",", " ").split()]
    argv += [f"--report={name}={path}" for name, path in wanted.items() if path]
    try:
        arguments = parse(argv)
        report, written = check_and_deliver(arguments)
    except Exception as error:
        emit(
            github.command("warning", printable(f"Nothing was checked: {describe(error)}"), title="living-memory")
            + "\n"
        )
        return 1

    outputs = {"warnings": str(sum(len(result.findings) for result in report.results))}
    outputs |= {f"{name}-file": printable(path) for name, path in written}
    _append("GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in outputs.items()))
    _append("GITHUB_STEP_SUMMARY", markdown.render(report, Options()))
    return int(fails_strictly(report, written, arguments))


def _append(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8", newline="\n") as file:
        file.write(text)


if __name__ == "__main__":
    sys.exit(step())
