from argparse import ArgumentParser, Namespace

from living_memory.archive_records import read_records
from living_memory.collect import Collector
from living_memory.evidence import learning_archive
from living_memory.hooks.archiving import carry_out, open_for_moving, store_for
from living_memory.hooks.arguments import add_dry_run
from living_memory.hooks.subjects import rule_spellings, unknown
from living_memory.model.errors import Problem
from living_memory.model.evidence import LearningState
from living_memory.model.step import Step
from living_memory.rules.archive import files as archive
from living_memory.rules.archive.archived import archived_rules

ABOUT = "Undo an archive."
EXAMPLES = ("restore rule:.cursor/rules/api.mdc", "restore entry:3e76cdfb")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("subjects", nargs="+", metavar="SUBJECT", help="what was archived, under its exact name")
    add_dry_run(parser)


def run(arguments: Namespace) -> int:
    collector = open_for_moving(arguments)
    return carry_out(arguments, "restore", lambda name: _plan(collector, name))


def _plan(collector: Collector, name: str) -> Step:
    project, store = collector.project, store_for(collector, name)
    if store and (step := store.plan_restore(collector.settings, name, collector.today)):
        return step
    if name.startswith("learning:"):
        evidence = collector.evidence()
        if name not in evidence.learnings:
            known = [x.subject for x in evidence.learnings.values() if x.state is LearningState.ARCHIVED]
            raise unknown(name, known, "archived ")
        by_aioson = any(
            event.subject == name and event.state is LearningState.ARCHIVED and event.origin == "database"
            for event in evidence.learning_events
        )
        return learning_archive.plan_restore(project, evidence.learnings[name], by_aioson, collector.now)
    archived = archived_rules(collector.tree)
    for spelling in rule_spellings(project, name):
        if record := archived.get(spelling) or archive.interrupted_restore(project, spelling):
            return archive.plan_restore(project, record)
    entries = store.archived_names(collector.settings) if store else []
    raise Problem(" ".join((str(unknown(name, [*archived, *entries], "archived ")), *read_records(project)[1])))
