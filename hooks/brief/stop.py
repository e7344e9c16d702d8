"""Before an agent ends its turn: the new findings and the strong leads of its own edits, which are not committed."""

import json
import os
from functools import partial

from living_memory import checks
from living_memory.checks.stale_references import IN_MEMORY_FILES
from living_memory.dates import from_epoch
from living_memory.git.checkout import Checkout
from living_memory.hooks.brief.session import Session
from living_memory.hooks.commit_leads import MOST_LEADS
from living_memory.memory.agents import Agent
from living_memory.memory.judged_tree import judged_tree
from living_memory.reports.work_order import MOST_FROM_A_HOOK, for_a_hook
from living_memory.review.leads import leads_of_the_change
from living_memory.review.told import Told

_OPENING = (
    "the edits of this turn may have outdated the memory below. A passage that they made false or incomplete needs the "
    "smallest edit. One that is still true needs none. This is said only once."
)


def tell_of_own_edits(
    agent: Agent, checkout: Checkout, session: Session, config: str | None, *, began: float, now: float
) -> None:
    """The agent's own edits are those of the files that have changed since its turn `began`."""
    project = checks.project_at(checkout, config, from_epoch(now), partial(judged_tree, always_new_files=True))
    git = project.git

    def is_own(path: str) -> bool:
        return _changed_at(os.path.join(checkout.top or "", path)) >= began

    if not git.head or git.merging or not any(is_own(change.path) for change in project.tree.staged):
        return
    report = checks.run(project, [IN_MEMORY_FILES])
    told = Told(checkout, now)
    own = (item for item in report.findings if item.is_staged and is_own(item.source))
    findings = [item for item in own if item.fingerprint not in session and item.fingerprint not in told]
    found = leads_of_the_change(
        project, git.head, report.findings, is_own=is_own, is_wanted=lambda lead: lead.strong and lead.id not in told
    )
    text, shown = for_a_hook(project, _OPENING, findings, found.leads[:MOST_LEADS], "review", MOST_FROM_A_HOOK)
    if not text:
        return
    session.add(shown)
    told.add(shown)
    if agent is Agent.CODEX:  # It has no other way to go on.
        print(json.dumps({"decision": "block", "reason": text}), flush=True)
    else:
        print(json.dumps({"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": text}}), flush=True)


def _changed_at(path: str) -> float:
    """For a path that is gone, when its nearest folder last changed. A move changes only a file's `st_ctime`."""
    path = os.path.normpath(path)
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    found = os.lstat(path)
    return max(found.st_mtime, found.st_ctime)
