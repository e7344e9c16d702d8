from argparse import ArgumentParser, Namespace

from living_memory.collect import Collector
from living_memory.evidence import learning_archive
from living_memory.hooks.archiving import carry_out, describe_pass, open_for_moving, store_for
from living_memory.hooks.arguments import add_dry_run
from living_memory.hooks.subjects import rule_spellings, unknown
from living_memory.hooks.terminal import say
from living_memory.model.errors import Problem, UsageError
from living_memory.model.step import Step
from living_memory.rules.archive import files as archive
from living_memory.rules.archive.archived import archived_rules
from living_memory.stores import PATIENT

ABOUT = "Archive the memory entries that are due, or the subjects given."
EXAMPLES = ("archive --dry-run", 'archive rule:.cursor/rules/api.mdc --reason "the API is gone"')


def add_arguments(parser: ArgumentParser) -> None:
    about = "rule:NAME, learning:ID, or entry:ID or an entry's key"
    parser.add_argument("subjects", nargs="*", metavar="SUBJECT", help=about)
    parser.add_argument("--reason", help="why; required with subjects, and kept")
    add_dry_run(parser)


def run(arguments: Namespace) -> int:
    reason = (arguments.reason or "").strip()
    if bool(arguments.subjects) != bool(reason):
        raise UsageError("Subjects and --reason go together. With neither, the entries that are due are archived.")
    collector = open_for_moving(arguments)
    if arguments.subjects:
        return carry_out(arguments, "archive", lambda name: _plan(collector, name, reason))
    if collector.store:
        plan = collector.store.plan_pass(collector.settings, collector.today)
        say(*describe_pass(plan if arguments.dry_run else plan.apply(PATIENT), arguments.dry_run))
    else:
        say("[SKIP] living-memory:ttl_archival (no toon-memory store was found)")
    return 0


def _plan(collector: Collector, name: str, reason: str) -> Step:
    project, store = collector.project, store_for(collector, name)
    if store and (step := store.plan_archive(collector.settings, name, reason, collector.today)):
        return step
    if name.startswith("learning:"):
        learnings = collector.evidence().learnings
        if name not in learnings:
            raise unknown(name, list(learnings))
        return learning_archive.plan_archive(project, learnings[name], reason, collector.now)
    rules = {rule.subject: rule for rule in collector.rules}
    for spelling in rule_spellings(project, name):
        if spelling in rules:
            return archive.plan_archive(collector.git, rules[spelling], reason, collector.today)
    if set(rule_spellings(project, name)) & set(archived_rules(collector.tree)):
        raise Problem(f"{name} is already archived.")
    raise unknown(name, [*rules, *(store.read(collector.tree).names if store else ())])
