"""What the hook says to an agent that runs `git commit`: the news, kept short, and the strong leads."""

from contextlib import suppress

from living_memory.checks import Report, hints
from living_memory.cli.terminal import emit
from living_memory.errors import Problem
from living_memory.project import Project
from living_memory.reports import text as as_text
from living_memory.reports.common import Options
from living_memory.reports.work_order import MOST_FROM_A_HOOK, for_a_hook, without_subjects, without_tags
from living_memory.review.leads import Leads, leads_of_the_change
from living_memory.review.told import Told

_FOR_OTHER_LINES = 400
"""Characters that are left for what else a hook may print, such as that it staged a ledger file."""
_FOR_NEWS = 2200
MOST_LEADS = 3
_OPENING = (
    "this commit may have outdated the memory below. These are leads, not findings. "
    "Where the change made a passage false or incomplete, it needs the smallest edit, in a further commit."
)


def tell_the_agent(
    project: Project, news: Report, known_line: str, full_report: Report | None, *, dry_run: bool
) -> str:
    """Returns the key of the index of passages. Without the `full_report` there are no leads, and no key."""
    told = Told(project.checkout, project.now.timestamp())
    leads, _, index_key = _strong_leads(project, full_report, told) if full_report else Leads([], [])
    room = MOST_FROM_A_HOOK - _FOR_OTHER_LINES - len(known_line)
    said = _shortened(project, _not_told_at_stop(news, told), _FOR_NEWS if leads else room)
    command = f"review --since {(project.git.head or '')[:10]}"
    text, shown = for_a_hook(project, _OPENING, (), leads[:MOST_LEADS], command, room - len(said))
    emit(said + known_line + (f"{text}\n" if text else ""))
    if not dry_run:
        told.add(shown)
    return index_key


def _not_told_at_stop(news: Report, told: Told) -> Report:
    results = []
    for result in news.results:
        untold = [finding for finding in result.findings if finding.fingerprint not in told]
        if untold or result.notes or not result.findings:
            results.append(result.narrowed(untold))
    return news._replace(results=tuple(results))


def _strong_leads(project: Project, report: Report, told: Told) -> Leads:
    """A merge brings others' changes, and has none."""
    git = project.git
    if git.head and not git.merging and not project.failure:
        with suppress(Problem):
            return leads_of_the_change(
                project, git.head, report.findings, is_wanted=lambda lead: lead.strong and lead.id not in told
            )
    return Leads([], [])


def _shortened(project: Project, news: Report, room: int) -> str:
    text = without_tags(as_text.render(without_subjects(news), Options(length="news")))
    if len(text) <= room:
        return text
    rest = f"  ... `{hints.review(project)}` has the rest.\n"
    return text[: text.rfind("\n", 0, room - len(rest)) + 1] + rest
