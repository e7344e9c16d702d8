#!/usr/bin/env python3
"""Runs the project's tasks in `.venv`, which it creates and fills. Needs only Python and git.

python3 dev.py demo [FOLDER]       in a small repository, a commit outdates AGENTS.md and it is mended
python3 dev.py test [PYTEST ARGS]  all the tests; with --cov, also their branch coverage
                                   with LIVING_MEMORY_THOROUGH=1, more seeds and generated examples
python3 dev.py quick [PYTEST ARGS] the first case of each test that runs in one process, in under a minute
python3 dev.py lint                ruff, strict mypy and the layer contract
python3 dev.py bench [ARGS]        the benchmarks
python3 dev.py corpus FOLDER       precision and recall on the labelled clones in that folder
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")


def run(*command: str | Path, cwd: Path = ROOT) -> None:
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    if code := subprocess.call([BIN / command[0], *command[1:]], cwd=cwd, env={**os.environ, "PATH": path}):
        sys.exit(code)


def install(extras: str) -> None:
    mark = VENV / f"installed{extras}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if mark.exists() and mark.read_text() == wanted:
        return
    print("Installing into .venv ...", flush=True)
    if not (BIN / "pip").exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    run("python", "-m", "pip", "install", "--quiet", "--editable", f".{extras}")
    mark.write_text(wanted)


def lint() -> None:
    run("ruff", "check", ".")
    run("ruff", "format", "--check", ".")
    run("mypy")
    run("mypy", "--platform=win32", "--cache-dir=.mypy_cache/win32")  # Catches calls that only POSIX has.
    run("mypy", "dev.py", "examples", "corpus")
    run("lint-imports")


def main(task: str = "", *arguments: str) -> None:
    if task not in ("demo", "test", "quick", "lint", "bench", "corpus"):
        sys.exit(__doc__)
    if sys.version_info < (3, 10):  # noqa: UP036 - this file runs before anything has checked
        sys.exit("living-memory needs Python 3.10 or newer.")
    install("" if task == "demo" else "[dev]")
    if task == "demo":
        run("python", ROOT / "examples" / "bakery.py", *arguments, cwd=Path.cwd())
    elif task == "test":
        run("pytest", "--numprocesses=auto", "--dist=loadgroup", *arguments)
    elif task == "quick":
        run("pytest", "--numprocesses=auto", "tests/unit", "tests/commands", "--first-cases", *arguments)
    elif task == "bench":
        run("python", "benchmarks/run.py", *arguments)
    elif task == "corpus":
        run("python", ROOT / "corpus" / "measure.py", *arguments, cwd=Path.cwd())
    else:
        lint()


if __name__ == "__main__":
    main(*sys.argv[1:])
