"""Runs stale_references and review on the labelled commits, and prints how well they do. It fetches nothing.

A guard that saves nothing is removed. Three stay without a labelled saving, because each protects an ordinary line:
`toolkit` for Spec Kit's list of patterns with `bin/`, `no_path` for "Swagger is served at `/docs`", and `binary` for
"Run `yarn tsc`". The cost of `below_dead_folder` is no loss, because the folder above those lines is still reported.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

from labels import TABLE, Label, Place, read_labels
from leads import audited, by_repository, print_leads, replay
from rewrites import UNDONE, Rewrite, RewriteLabel, read_rewrites, rewrites_in, with_the_parents_markdown

from living_memory.checks import project_at
from living_memory.checks.stale_references.proof import GUARDS, Proof, run_steps
from living_memory.checks.stale_references.scan import DeadReference, Scan
from living_memory.git.checkout import Checkout
from living_memory.project import Project


class Run(NamedTuple):
    findings: list[Place]
    silenced: dict[str, list[Place]]
    """By guard, the findings that there would be without it."""
    repairable: int
    """Of the findings."""
    rewrites: set[Rewrite]


def clone_of(folder: Path, repository: str) -> Path | None:
    spellings = (repository, repository.replace("/", "+"))
    return next((folder / name for name in spellings if (folder / name).is_dir()), None)


def run_at(clone: Path | None, commit: str) -> Run | None:
    """None if the commit is not there. A scratch clone keeps the caches out of the user's own."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        if not clone or subprocess.call(["git", "clone", "-q", "--shared", "--no-checkout", clone, scratch]):
            return None
        project = project_at(Checkout(scratch), None, datetime.now(timezone.utc))
        if not project.git.commit_of(commit.removesuffix(UNDONE)):
            return None
        if commit.endswith(UNDONE):
            commit = with_the_parents_markdown(scratch, commit.removesuffix(UNDONE))
        return run_on(project.at(commit))


def run_on(project: Project) -> Run:
    def prove(without: str = "", *, with_silenced: bool = False) -> Proof:
        scan = Scan(project.tree, project.files, lambda: project.history)
        return run_steps(scan, [guard for guard in GUARDS if guard.name != without], with_silenced=with_silenced)

    proof = prove(with_silenced=True)
    findings = places_of(proof.stale)
    guards = {dead.guard for dead in proof.silenced}
    silenced = {guard: sorted(places_of(prove(without=guard).stale) - findings) for guard in guards}
    repairable = places_of([dead for dead in proof.stale if dead.repair])
    return Run(sorted(findings), silenced, len(repairable), rewrites_in(project))


def places_of(stale: list[DeadReference]) -> set[Place]:
    unmarked = (dead for dead in stale if not dead.mention.is_marked)
    return {Place(dead.file.path, dead.mention.line, dead.cause.reference) for dead in unmarked}


def share(part: int, whole: int) -> str:
    return f"{part} of {whole}" if whole else "-"


def score(labelled: Sequence[tuple[Label, Run]]) -> tuple[str, str]:
    """Precision and recall."""
    reported = [label for label, run in labelled if any(map(label.place.is_same, run.findings))]
    right = sum(label.is_stale for label in reported)
    return share(right, len(reported)), share(right, sum(label.is_stale for label, _ in labelled))


def print_table(rows: Sequence[Sequence[object]]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    print()


def print_scores(labelled: Sequence[tuple[Label, Run]]) -> None:
    rows = [("Sample", "Kind", "Precision", "Recall", "When drawn")]
    for sample in dict.fromkeys(label.sample for label, _ in labelled):
        own = [(label, run) for label, run in labelled if label.sample == sample]
        drawn = share(sum(label.is_stale for label, _ in own), len(own)) if sample.startswith("draw") else ""
        rows.append((sample, "all", *score(own), drawn))
        for kind in sorted({label.kind for label, _ in own}):
            rows.append(("", kind, *score([(label, run) for label, run in own if label.kind == kind]), ""))
    print_table(rows)


def print_unlabelled(labelled: Sequence[tuple[Label, Run]]) -> None:
    """Precision cannot see a new kind of wrong finding, but this count does."""
    findings = {(label.commit, place) for label, run in labelled for place in run.findings}
    known = {(label.commit, place) for label, run in labelled for place in filter(label.place.is_same, run.findings)}
    print(f"{share(len(findings - known), len(findings))} findings at these commits have no label.\n")


def print_guards(labelled: Sequence[tuple[Label, Run]], runs: Sequence[Run]) -> None:
    """Of the lines that only this guard silences, it saves those labelled live, and costs those labelled stale."""
    rows: list[Sequence[object]] = [("Guard", "Silences", "Saves", "Costs")]
    for name in (guard.name for guard in GUARDS):
        silenced = {
            (label.commit, place): label.is_stale
            for label, run in labelled
            for place in filter(label.place.is_same, run.silenced.get(name, ()))
        }
        costs = sum(silenced.values())
        rows.append((name, sum(len(run.silenced.get(name, ())) for run in runs), len(silenced) - costs, costs))
    print_table(rows)


def print_rewrites(labelled: Sequence[tuple[RewriteLabel, Run]]) -> None:
    rows = [("Rewrites", "Right today", "When drawn")]
    for sample in dict.fromkeys(label.sample for label, _ in labelled):
        drawn = [label.is_right for label, _ in labelled if label.sample == sample]
        made = [label.is_right for label, run in labelled if label.sample == sample and label.rewrite in run.rewrites]
        rows.append((sample, share(sum(made), len(made)), share(sum(drawn), len(drawn))))
    print_table(rows)


def print_repairable(labelled: Sequence[tuple[Label, Run]]) -> None:
    """The draws were taken at HEAD, with no regard to what had moved."""
    runs = {label.commit: run for label, run in labelled if label.sample.startswith("draw")}.values()
    repairable = share(sum(run.repairable for run in runs), sum(len(run.findings) for run in runs))
    print(f"fix can repair {repairable} findings in the repositories of the draws.\n")


def measure_leads(folder: Path, tables: Path) -> None:
    coedits, audit = by_repository(tables / "coedits.tsv"), by_repository(tables / "audit.tsv")
    with ProcessPoolExecutor() as pool:
        replays = list(pool.map(replay, [clone_of(folder, name) for name in coedits], coedits.values()))
        audits = list(pool.map(audited, [clone_of(folder, name) for name in audit], audit.values()))
    if any(replays) or any(audits):
        print_leads(replays, audits)


def main() -> None:
    parser = argparse.ArgumentParser(prog="dev.py corpus", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a full clone of each repository, as OWNER/NAME or OWNER+NAME")
    parser.add_argument("--labels", type=Path, default=TABLE, help="another table than corpus/labels.tsv")
    parser.add_argument("--only-leads", action="store_true", help="only measure the leads, by the tables beside those")
    arguments = parser.parse_args()
    measure_leads(arguments.folder, arguments.labels.parent)
    if arguments.only_leads:
        return
    labels = read_labels(arguments.labels)
    beside = arguments.labels.with_name("rewrites.tsv")
    rewrites = read_rewrites(beside) if beside.exists() else []
    commits = {label.commit: label.repository for label in labels}
    commits |= {label.commit: label.repository for label in rewrites}
    clones = [clone_of(arguments.folder, repository) for repository in commits.values()]
    with ProcessPoolExecutor() as pool:
        runs = dict(zip(commits, pool.map(run_at, clones, commits), strict=True))
    labelled = [(label, run) for label in labels if (run := runs[label.commit])]
    if not labelled:
        sys.exit(f"{arguments.folder} has no clone with a labelled commit. Clone them there, as OWNER/NAME.")
    print_scores(labelled)
    print_unlabelled(labelled)
    print_guards(labelled, list({label.commit: run for label, run in labelled}.values()))
    print_rewrites([(label, run) for label in rewrites if (run := runs[label.commit])])
    print_repairable(labelled)
    print(f"Judged {share(len(labelled), len(labels))} labels.")
    if lacking := sorted({repository for commit, repository in commits.items() if not runs[commit]}):
        print(f"A clone or a commit is missing for: {', '.join(lacking)}")


if __name__ == "__main__":
    main()
