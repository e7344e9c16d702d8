import os
import posixpath
from argparse import ArgumentParser, Namespace

from living_memory import checks
from living_memory.archive.entries import entries_named
from living_memory.checks import Report
from living_memory.checks.rule_loading.contexts import contexts
from living_memory.cli.arguments import add_text_or_json
from living_memory.cli.running import mention_bad_settings, open_project, run_checks
from living_memory.cli.subjects import note_spellings, rule_spellings, unknown
from living_memory.cli.terminal import emit, progress
from living_memory.errors import Problem
from living_memory.git.checkout import relative
from living_memory.memory.judged_tree import judged_tree
from living_memory.project import Project
from living_memory.reports.explain import render_contexts, render_explanation

ABOUT = "Show the evidence behind one verdict, or what each agent loads for a file."
EXAMPLES = ("explain AGENTS.md", "explain file:src/api/a.ts", "explain feature:search")


def add_arguments(parser: ArgumentParser) -> None:
    about = "rule:PATH, note:PATH#KEY, learning:ID, feature:SLUG, entry:ID or file:PATH"
    parser.add_argument("subject", metavar="SUBJECT", help=about)
    add_text_or_json(parser)


def run(arguments: Namespace) -> int:
    project = open_project(arguments, judged_tree)
    mention_bad_settings(project)
    if arguments.subject.startswith("file:"):
        path = _file(project, arguments.subject.removeprefix("file:"))
        emit(render_contexts(path, contexts(project, path), arguments.format == "json"))
        return 0
    report = run_checks(project, checks.chosen())
    if not project.settings.opted_out:
        with project.noting_failure():
            _ = project.lessons  # No check reads them if the evidence is unreadable.
    subject = _resolve(project.as_read_by_checks(), report, arguments.subject)
    with progress("reading history"):
        explanation = render_explanation(report, subject, arguments.format == "json")
    emit(explanation)
    return 0


def _file(project: Project, typed: str) -> str:
    """The project-relative path, which need not exist.

    `typed` is relative to the current folder, unless it exists only relative to the project's root.
    """
    checkout = project.checkout
    typed = typed.strip().replace("\\", "/")
    from_here = relative(os.path.join(os.path.realpath(os.curdir), typed), checkout.root)
    paths = [
        path
        for path in (from_here, posixpath.normpath(typed))
        if not (os.path.isabs(path) or path.startswith(("/", "../")))
    ]
    if not typed or not paths or paths[0] in (".", ".."):
        raise Problem(f"file:{typed} is no path inside {checkout.root}. Name a file there; it need not exist.")
    path = next(filter(project.tree.exists, paths), paths[0])
    if project.tree.is_folder(path):
        raise Problem(f"{path} is a folder. Name a file, as in file:{path}/NAME; it need not exist.")
    return path


def _resolve(project: Project, report: Report, typed: str) -> str:
    if entries := entries_named(project.store_contents.entries, typed):
        return entries[0].subject
    known = [rule.subject for rule in project.rules] + list(project.evidence.learnings)
    known += [lesson.subject for lesson in project.lessons.found] + [note.subject for note in project.notes]
    known += [f"feature:{feature.slug}" for feature in project.windows.general_timeline.features]
    known += [subject for result in report.results for subject in result.subjects if not subject.startswith("entry:")]
    subjects = {f"rule:{path}": file.subject for path, file in project.by_path.items()} | {s: s for s in known}
    spellings = (*note_spellings(project.tree, typed), *rule_spellings(project.checkout, typed))
    for spelling in (typed, *spellings, f"feature:{typed}", f"learning:{typed}"):
        if spelling in subjects:
            return subjects[spelling]
    problem = unknown(typed, known + project.store_contents.names)
    if os.path.isfile(typed):
        raise Problem(f"{problem} For what loads with that file: explain file:{typed}")
    raise problem
