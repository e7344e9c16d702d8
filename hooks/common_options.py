"""From the options that every command takes to the project that it works on."""

from argparse import Namespace
from collections.abc import Callable
from living_memory.repo.git import Git
from living_memory.repo.tree import Tree, working_tree
from datetime import datetime, timezone

from living_memory.collect import Collector
from living_memory.hooks.terminal import complain
from living_memory.repo.project import find_project


def open_project(arguments: Namespace, open_tree: Callable[[Git], Tree] = working_tree) -> Collector:
    project = find_project(getattr(arguments, "folder", None) or arguments.project)
    return Collector(project, arguments.config, arguments.now or datetime.now(timezone.utc), open_tree)


def mention_bad_settings(collector: Collector) -> None:
    """For the commands that have no report to carry them."""
    for problem in collector.settings.problems:
        complain(problem)
