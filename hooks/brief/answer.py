"""Answers one event: from the stamp if it is still valid, otherwise by a full run under a time limit."""

import json
import sys
import time
from functools import cached_property

from living_memory.cli import options_in
from living_memory.git.checkout import Checkout, checkout_above
from living_memory.hooks.brief.briefing import Briefing, Item, message
from living_memory.hooks.brief.event import Event, personal_files, state_of
from living_memory.hooks.brief.session import Session
from living_memory.hooks.gate import clock, holds
from living_memory.hooks.gate.stamp import load_stamp, path_by_key
from living_memory.usage.recorders import Payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from living_memory.project import Project

_TIME_LIMIT = 1.8
"""Seconds. With the interpreter's own start, that stays below two."""
_TIME_LIMIT_AT_STOP = 4
"""The client gives a hook five seconds."""

_TOO_SLOW = "too slow"
_PERSONAL_TOO_SLOW = "personal too slow"


def answer(event: Event, payload: Payload, argv: list[str], started: float) -> None:
    """`started` is from `time.monotonic`."""
    chosen = options_in(argv).get("--project")
    checkout = Checkout(chosen) if chosen else checkout_above(event.folder)
    if not checkout.state_dir:
        return
    session = Session(checkout.state_dir, payload)
    if event.name == "Stop":
        _answer_stop(event, payload, checkout, session, argv)
        return
    if event.is_prompt:
        session.begin_turn()
    if _TOO_SLOW in session:
        return
    reply = _Reply(event, checkout, session, argv)
    if reply.may_have_news():
        from living_memory.hooks.timeout import giving_up

        with giving_up(max(0.01, started + _TIME_LIMIT - time.monotonic()), reply.give_up):
            reply.find_news()
        reply.send()


def _answer_stop(event: Event, payload: Payload, checkout: Checkout, session: Session, argv: list[str]) -> None:
    """A turn that a hook has continued is never continued again."""
    began = session.end_turn()
    if began is None or payload.get("stop_hook_active"):
        return
    from living_memory.hooks.brief.stop import tell_of_own_edits
    from living_memory.hooks.timeout import giving_up

    with giving_up(_TIME_LIMIT_AT_STOP, checkout.budget.save):
        config = options_in(argv).get("--config")
        tell_of_own_edits(event.agent, checkout, session, config, began=began, now=clock(argv))


class _Reply:
    def __init__(self, event: Event, checkout: Checkout, session: Session, argv: list[str]) -> None:
        self._event, self._checkout, self._session = event, checkout, session
        self._config = options_in(argv).get("--config")
        self._now = clock(argv)
        self._stamp_path = path_by_key(checkout, (str(event.agent), self._config))
        self._stamp = load_stamp(self._stamp_path)
        self._personal = self._personal_to_judge()
        self._news: list[Item] | None = None
        """None until the shared memory is judged."""

    @cached_property
    def _without_findings(self) -> Session:
        """Shared by all sessions: the `state_of` signatures of personal files that had no finding."""
        return Session(self._checkout.state_dir or "", {"session_id": "sound"})

    def may_have_news(self) -> bool:
        """A quick test that runs no git: a commit can change which files load only by changing files on disk."""
        if not self._stamp or self._personal or self._stamp.watch.changed_on_disk():
            return True
        return self._event.is_start or bool(self._loaded(Briefing(**self._stamp.briefing)))

    def find_news(self) -> None:
        briefing = self._briefing()
        loaded = self._loaded(briefing)
        self._news = [item for path in loaded for item in briefing.items.get(path, ())]
        self._session.add(loaded)
        if self._personal:
            self._news[:0] = self._judge_personal()

    def send(self) -> None:
        news = [(key, sentence, mender) for key, sentence, mender in self._news or [] if key not in self._session]
        self._news = []
        if not news:
            return
        self._session.add([key for key, _, _ in news])
        text = message(news)
        if not sys.stdin.isatty():
            text = json.dumps({"hookSpecificOutput": {"hookEventName": self._event.name, "additionalContext": text}})
        print(text, flush=True)

    def give_up(self) -> None:
        """On a timeout, reports what was found so far, and skips the slow part for the rest of this session."""
        self._session.add([_TOO_SLOW if self._news is None else _PERSONAL_TOO_SLOW])
        self.send()
        self._checkout.budget.save()

    def _loaded(self, briefing: Briefing) -> list[str]:
        """The memory files that this event loads. A prompt adds those loaded earlier, which may have gone stale."""
        event, checkout = self._event, self._checkout
        loaded = briefing.read_in(event, checkout) + self._not_loaded_yet(briefing.brought_by(event, checkout))
        if event.is_prompt:
            loaded += [path for path in briefing.items if path in self._session]
        return list(dict.fromkeys(loaded))

    def _not_loaded_yet(self, paths: list[str]) -> list[str]:
        """Drops paths that this session already loaded, unless a resume or an explicit read loads them again."""
        event = self._event
        return [path for path in paths if event.is_start or path in event.files or path not in self._session]

    def _personal_to_judge(self) -> dict[str, str]:
        """The personal files that this event loads and that still need checking, each with its `state_of`."""
        if _PERSONAL_TOO_SLOW in self._session:
            return {}
        files = self._not_loaded_yet(personal_files(self._event, self._checkout))
        states = {file: state_of(file, self._checkout) for file in files}
        unjudged = {
            file: state
            for file, state in states.items()
            if state not in self._session and state not in self._without_findings
        }
        self._session.add([file for file in files if file not in unjudged])
        return unjudged

    def _judge_personal(self) -> list[Item]:
        from living_memory.hooks.brief.judging import judge_personal

        items = judge_personal(self._project, list(self._personal))
        self._session.add([*self._personal, *self._personal.values()])
        if not items:
            self._without_findings.add(list(self._personal.values()))
        return items

    def _briefing(self) -> Briefing:
        if holds(self._checkout, self._stamp, self._now, self._stamp_path) and self._stamp:
            return Briefing(**self._stamp.briefing)
        from living_memory.hooks.brief.judging import judge_shared

        return judge_shared(self._project, self._event.agent, self._stamp_path)

    @cached_property
    def _project(self) -> "Project":
        from living_memory.checks import project_at
        from living_memory.dates import from_epoch

        return project_at(self._checkout, self._config, from_epoch(self._now))
