from argparse import ArgumentParser, Namespace

from living_memory import checks
from living_memory.hooks.common_options import open_project
from living_memory.hooks.reporting import add_report_options, deliver, run_checks, wants_page
from living_memory.model.report import Report

ABOUT = "Run the checks. Changes nothing in the working tree."
EXAMPLES = (
    "check",
    "check --only rule_staleness --strict",
    "check --report html=memory.html --report junit=memory.xml",
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", metavar="DIR", help="the same as --project")
    parser.add_argument("--strict", action="store_true", help="exit 1 on a warning or an error")
    add_report_options(parser)


def run(arguments: Namespace) -> int:
    report, written = check_and_deliver(arguments)
    return int(arguments.strict and fails_strictly(report, written, arguments))


def check_and_deliver(arguments: Namespace) -> tuple[Report, list[tuple[str, str]]]:
    collector = open_project(arguments)
    report = run_checks(collector, checks.chosen(arguments.only), detail=wants_page(arguments))
    return report, deliver(collector, report, arguments)


def fails_strictly(report: Report, written: list[tuple[str, str]], arguments: Namespace) -> bool:
    """A warning, an error, or a report that was asked for and not written."""
    return report.failed_count > 0 or written != arguments.report
