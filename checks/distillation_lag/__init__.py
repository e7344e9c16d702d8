"""Memory that has not taken in what features changed or taught."""

from living_memory.checks.distillation_lag.last_change import judge_last_change
from living_memory.checks.distillation_lag.lists import not_listed
from living_memory.checks.distillation_lag.pending import not_promoted
from living_memory.checks.distillation_lag.records import Records, judge_records
from living_memory.checks.missing_loads import how_to_share_the_database
from living_memory.checks.tally import Check, Tally
from living_memory.finding import Result
from living_memory.git.run import GitError
from living_memory.project import Project


def distillation_lag(project: Project) -> Result:
    tally = Tally(CHECK, project)
    if error := project.timeline.failure or project.records().failure:
        return tally.result(error=error, closed=0, distilled=0)
    records = judge_records(tally)
    from_history = _judge_from_history(tally, records)
    if records.is_left_to_aioson and not (from_history or tally.findings):
        return tally.left_to_aioson()
    if not records.by_feature:
        tally.nouns = ("store or file", "stores and files")
    skip = records.skip or from_history
    if not records.skip and (project.uses_aioson or not from_history):
        skip = f"No learnings or distillations are on record.{how_to_share_the_database(project)}"
    return tally.result(
        tally.count_findings("finding"),
        sentence=f"{records.summary} {from_history}".strip(),
        skip=skip,
        closed=records.closed,
        distilled=records.distilled,
    )


def _judge_from_history(tally: Tally, records: Records) -> str:
    """Returns a sentence on when memory last changed, or on why that cannot be told, if there is one to add."""
    project = tally.project
    if not project.git.head:
        return ""
    try:
        for finding in (*not_listed(project), *not_promoted(project, records.lessons)):
            tally.add_finding(finding)
        return "" if records.show_a_habit else judge_last_change(tally)
    except GitError as error:
        tally.remedies.append(str(error))
        return str(error)


CHECK = Check(
    "distillation_lag",
    distillation_lag,
    purpose="Memory that has not kept up with the features",
    about="feature:",
    passes="The feature was distilled, or the store or the memory has changed lately.",
    opted_out=lambda settings: settings.opted_out,
    noun="feature",
    advice="Write down what the features changed or taught. `living-memory review --all` tells an agent where.",
    params_on_failure=lambda project: {"closed": 0, "distilled": 0},
)
