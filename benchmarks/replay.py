"""Replays a repository's last commits, each as a staged change after the one before: `replay.py [options] CLONE...`.

`--verify` also checks that a full run says what the gate says, and that hooks which paused end with the findings of
a fresh `check`.

The figures in docs/performance.md are from jimsimon/open-tcg-store, NEWSLabNTU/nano-ros, AsaphNoam/AgentDeck,
trieloff/scriptrag, FresherFlow/FresherFlow, GrinRus/ai_native_sdlc_orchestrator, jtarchie/steps, KissFeng/ccplugin,
AldeRoberge/trello-priority-powerup and motebit/motebit.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import inputs

TOOL = str(Path(sys.executable).with_name("living-memory"))
HOOK = [TOOL, "hook", "--sync"]
"""All that `init --recorders` installs."""
UNGATED = [TOOL, "hook", "--sync", "--dry-run"]


def staged_in_turn(clone: Path, root: Path, commits: int, *, is_warm: bool = True) -> Iterator[str]:
    """HEAD then moves on to the real commit, with its message, dates and parents."""
    inputs.git(root.parent, "clone", "-q", "--shared", "--no-checkout", str(clone), root.name)
    listed = subprocess.check_output(["git", "rev-list", "--first-parent", f"-{commits + 1}", "HEAD"], cwd=root)
    first, *rest = listed.decode().split()[::-1]
    inputs.git(root, "checkout", "-q", "--detach", first)
    if is_warm:
        timed(root, HOOK)
        timed(root, HOOK)  # The backlog is told once.
    for commit in rest:
        inputs.git(root, "read-tree", "-u", "--reset", commit)
        yield commit
        inputs.git(root, "update-ref", "HEAD", commit)


def timed(root: Path, command: list[str], **variables: str) -> tuple[float, str, str]:
    """Milliseconds, stdout and stderr."""
    start, environment = time.perf_counter(), {**os.environ, "LIVING_MEMORY_DEBUG": "1", **variables}
    done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True, errors="replace")
    return 1000 * (time.perf_counter() - start), done.stdout, done.stderr


def replay(clone: Path, arguments: argparse.Namespace) -> list[dict[str, float]]:
    rows, reasons = [], Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder) / "repo"
        for commit in staged_in_turn(clone, root, arguments.commits):
            took, said, gate = timed(root, HOOK)
            row = {
                "hook": took,
                "passed": gate == "gate: passed\n",
                "python": timed(root, [sys.executable, "-c", "pass"])[0],
            }
            rows.append(row | ({"agnix": timed(root, [arguments.agnix, "."])[0]} if arguments.agnix else {}))
            reasons[gate.strip()] += 1
            if row["passed"] and arguments.verify and (full := timed(root, UNGATED)[1]) != said:
                sys.exit(f"At {commit} of {clone.name}, the gate said {said!r} and the full run {full!r}.")
    if arguments.reasons:
        print(reasons.most_common(arguments.reasons), file=sys.stderr)
    return rows


def verify_pausing(clone: Path) -> None:
    """Hooks that start without caches, and have next to no budget, must end with the findings of a fresh `check`."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder) / "repo"
        for _ in staged_in_turn(clone, root, 25, is_warm=False):
            timed(root, HOOK, LIVING_MEMORY_BUDGET="0.02", CI="")
        after_hooks = findings(root, "hook")
        shutil.rmtree(root / ".git/living-memory")
        if after_hooks != findings(root, "check"):
            sys.exit(f"In {clone.name}, hooks that paused ended with other findings than a fresh check.")


def findings(root: Path, command: str) -> list[object]:
    report = json.loads(timed(root, [TOOL, command, "--format=json"])[1])
    return [finding for check in report["checks"] for finding in check["findings"]]


def print_row(title: str, rows: list[dict[str, float]]) -> None:
    median, mean = (
        {key: f([row[key] for row in rows]) for key in rows[0]} for f in (statistics.median, statistics.mean)
    )
    ratios = [median["hook"] / median["python"]]
    ratios += [median["hook"] / median["agnix"], mean["hook"] / mean["agnix"]] if "agnix" in mean else []
    cells = (title, f"{mean['passed']:.0%}", f"{median['hook']:.0f} ms", f"{mean['hook']:.0f} ms")
    print("|", " | ".join((*cells, *(f"{ratio:.2f}" for ratio in ratios))), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--agnix", metavar="PROGRAM", help="also time this")
    parser.add_argument("--verify", action="store_true", help="stop if the gate or a pause changes what is said")
    parser.add_argument("--reasons", type=int, metavar="N", help="list the most frequent reasons for a full run")
    parser.add_argument("--as-agent", action="store_true", help="commit as an agent, which is told of leads")
    arguments = parser.parse_args()
    os.environ["AI_AGENT"] = "1" if arguments.as_agent else ""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print("| Repository | Pass the gate | Median | Mean | Median over Python's | Over agnix's | Mean over agnix's |")
    everything = []
    for clone in arguments.clones:
        everything += (rows := replay(clone.resolve(), arguments))
        if arguments.verify:
            verify_pausing(clone.resolve())
        print_row(clone.name.replace("+", "/"), rows)
    print_row("All", everything)


if __name__ == "__main__":
    main()
