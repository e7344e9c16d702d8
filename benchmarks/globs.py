"""Times the hook on 150 dead globs over 50,000 files, beside `git ls-files` and start-up: `globs.py [--runs N]`."""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import inputs

HOOK = [str(Path(sys.executable).with_name("living-memory")), "hook", "--now", inputs.NOW, "--timeout", "3600"]
BASELINES = (["git", "ls-files", "-z"], [sys.executable, "-c", "import git, yaml, sqlite3"])
FILES, RULES, LIMIT, TIMEOUT = 50_000, 150, 3, 30
# Every path holds all the plain text of the last one, so no search for text can rule any out.
GLOBS = ("packages/*/src/**/*.k{}.ts", "packages/old{}/src/**", "packages/*/mod{}/**/*.ts", "packages/*/[f{}]*.ts")


def build(root: Path) -> None:
    """The files stay in git, as the hook reads only the index."""
    files = {f"packages/pkg{n % 500}/src/mod{n // 500 % 20}/file{n}.ts": "x" for n in range(FILES)}
    for n in range(RULES):
        name, key = (f".cursor/rules/r{n}.mdc", "globs") if n % 3 else (f".claude/rules/r{n}.md", "paths")
        files[name] = f"---\n{key}: {GLOBS[n % len(GLOBS)].format(n)}\n---\nDo it.\n"
    script = []
    for day in range(365):
        at = int((inputs.START + inputs.YEAR * day / 365).timestamp())
        script.append(f"commit refs/heads/main\ncommitter Bench <bench@example.invalid> {at} +0000\n")
        script.append(f"data 9\nfeat: {day:03}\n")
        script += [f"M 644 inline {name}\ndata {len(text)}\n{text}\n" for name, text in files.items()]
        files = {"log.txt": str(day)}
    root.mkdir(parents=True)
    inputs.git(root, "init", "-q", "-b", "main")
    inputs.git(root, "fast-import", "--quiet", stdin="".join(script).encode())
    inputs.git(root, "read-tree", "HEAD")


def next_commit(root: Path, number: int) -> None:
    """Commits what is staged, and stages a new file and a deletion."""
    inputs.git(root, "commit", "-q", "--allow-empty", "-m", "Next")
    (root / f"new{number}.ts").write_text("new")
    inputs.git(root, "add", f"new{number}.ts")
    inputs.git(root, "rm", "-q", "--cached", f"packages/pkg{number % 500}/src/mod0/file{number % 500}.ts")


def cpu_time(root: Path, command: list[str], expect: str = "") -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout
    if expect not in output:
        sys.exit(f"The hook did not say {expect!r}:\n{output[:2000]}")
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=7)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package is compiled.
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as folder:
        build(root := Path(folder, "repo"))
        first, later, baseline = cpu_time(root, HOOK, f"{RULES} stale rules"), [], []
        for number in range(runs):
            next_commit(root, number)
            later.append(cpu_time(root, HOOK, f"{RULES} known findings"))
            baseline.append(sum(cpu_time(root, command) for command in BASELINES))
    ours, theirs = statistics.median(later), statistics.median(baseline)
    print(f"{RULES} dead globs over {FILES:,} files, in CPU time")
    print(f"First run: {first:.2f} s, of a timeout of {TIMEOUT} s")
    print(f"Later commits: {ours:.2f} s, beside {theirs:.2f} s for ls-files and start-up")
    print(f"Ratio: {ours / theirs:.2f}, with a limit of {LIMIT}")
    return int(ours / theirs > LIMIT or first > TIMEOUT / 3)


if __name__ == "__main__":
    sys.exit(main())
