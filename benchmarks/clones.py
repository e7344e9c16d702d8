"""Times a first `check` in each clone, or with `--commands` every command: `clones.py [--commands] CLONE...`."""

import argparse
import json
import os
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import inputs
from run import BARE, TOOL, Case, forget, measure, print_row, time_case


def copies_of(clones: list[Path]) -> Iterator[Path]:
    for clone in clones:
        with tempfile.TemporaryDirectory() as folder:
            inputs.git(
                Path(folder),
                "-c",
                "advice.detachedHead=false",
                "clone",
                "-q",
                "--shared",
                str(clone.resolve()),
                clone.name,
            )
            yield Path(folder) / clone.name


def time_first_checks(clones: list[Path]) -> None:
    runs = [(*measure(root, [TOOL, "check"]), root.name) for root in copies_of(clones)]
    seconds, _, slowest = max(runs)
    print(f"Median {statistics.median(run[0] for run in runs):.2f} s. Slowest {seconds:.1f} s, in {slowest}.")
    print(f"Most memory {max(run[1] for run in runs):.0f} MiB.")


def time_commands(root: Path) -> None:
    memory = next(name for name in ("AGENTS.md", "CLAUDE.md") if (root / name).exists())
    start = json.dumps({"hook_event_name": "SessionStart"}).encode()
    cases = [Case(f"{root.name}: a first check", [TOOL, "check"], "", BARE, forget(root))]
    for command in ("check", "fix --dry-run", f"explain {memory}", "init --dry-run", "archive --dry-run"):
        cases.append(Case(command, [TOOL, *command.split()], "", BARE))
    cases.append(Case("brief", [TOOL, "brief", "--agent", "claude"], "", BARE, stdin=start))
    for case in cases:
        print_row(time_case(root, case, runs=3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--commands", action="store_true")
    arguments = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if arguments.commands:
        for root in copies_of(arguments.clones):
            time_commands(root)
    else:
        time_first_checks(arguments.clones)


if __name__ == "__main__":
    main()
