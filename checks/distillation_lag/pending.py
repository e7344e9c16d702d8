"""Logs whose lessons pile up as pending, while none is promoted or closed."""

from collections.abc import Iterator

from living_memory.checks import hints
from living_memory.checks.distillation_lag.reason import Reason
from living_memory.checks.distillation_lag.records import commit_before_the_window
from living_memory.finding import Finding
from living_memory.project import Project
from living_memory.text import count, shell
from living_memory.usage.lessons import Lesson, logged_at

_MANY = 5


def not_promoted(project: Project, lessons: list[Lesson]) -> Iterator[Finding]:
    """One finding for a log. Raises GitError in a partial clone."""
    commit, opens = commit_before_the_window(project), project.windows.wide.opens
    if not (commit and opens):
        return
    for store in dict.fromkeys(lesson.store for lesson in lessons if lesson.is_pending):
        now = [lesson for lesson in lessons if lesson.store == store]
        pending = {lesson.subject: lesson for lesson in now if lesson.is_pending}
        if len(pending) < _MANY:
            continue
        then = logged_at(project.git, commit, {lesson.path for lesson in now})
        waiting = [lesson.subject for lesson in then if lesson.is_pending]
        done_before = {lesson.subject for lesson in then if not lesson.is_pending}
        is_any_done = any(lesson.subject not in pending and lesson.subject not in done_before for lesson in now)
        if len(waiting) >= _MANY and pending.keys() >= set(waiting) and not is_any_done:
            oldest, subject = pending[waiting[0]], f"learning:{store}"
            message = f"{store} has {count(len(waiting), 'lesson')} that stayed pending since {opens.date()}, "
            message += f"and none was promoted or closed. The first is at {oldest.path}:{oldest.line}."
            hint = f"# write those that matter into a rule and close the others, or ignore {shell(subject)}"
            hint += f"\n{hints.explain(project, oldest.subject)}"
            yield Finding(subject, Reason.NOT_PROMOTED, message, hint, oldest.path, oldest.line)
