"""What every check is made of: its description, and the tally in which it collects its verdicts."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from living_memory.finding import Finding, Ignored, Result, Status, Unjudged, Why, fingerprint, repairable
from living_memory.project import Project
from living_memory.settings import Settings
from living_memory.text import count

# Being always on, or out of scope by the user's own choice, is not worth a mention.
_UNREMARKABLE = (Why.ALWAYS_ON, Why.MICRO, Why.BEFORE_SINCE, Why.SWITCHED_OFF)
_HINDRANCES = (Why.NO_HISTORY, Why.SHALLOW_HISTORY, Why.UNREADABLE_EVIDENCE, Why.UNREADABLE_RULE)
_AIOSON_CHECKS = ("rule_staleness", "learning_orphans", "distillation_lag")


class Check(NamedTuple):
    name: str
    judge: Callable[[Project], Result]
    purpose: str
    about: str
    """The prefix of the subjects that the check judges, such as `rule:`."""
    passes: str
    """Why a subject is fine."""
    opted_out: Callable[[Settings], str] = lambda settings: ""
    """Returns why the project has turned this check off, or ''."""
    noun: str = "subject"
    """What it judges, for its summary."""
    advice: str = ""
    """What to do about its findings, for the formats that describe a check once."""
    repairs: bool = False
    """Whether `fix` has any work with its findings."""
    uses_loads: bool = False
    """Whether the hook should read the agents' new transcripts first."""
    read_before_secrets: Callable[[Project], object] | None = None
    """For a check that may read private text, after which nothing is cached: all that it reads before."""
    params_on_failure: Callable[[Project], dict[str, int]] = lambda project: {}
    """The `params` of its result when a Problem ended the check."""


class Tally:
    """Collects one check's verdicts, leaves out the findings that `ignore` names, and decides the status."""

    def __init__(self, check: Check, project: Project) -> None:
        self.check = check
        self.project = project
        self.findings: list[Finding] = []
        self.passed: list[str] = []
        self.unjudged: list[Unjudged] = []
        self.ignored: list[Ignored] = []
        self.warnings: list[str] = []
        self.caveats: list[str] = []
        self.remedies: list[str] = []
        self.on_request: list[str] = []
        self.nouns = (check.noun, "")
        """The singular and plural noun for what was judged. An empty plural means adding an s."""
        self._seen: Counter[tuple[str, ...]] = Counter()

    def add_finding(self, finding: Finding) -> None:
        if ignore := self.project.settings.ignoring(finding.subject, self.project.today, finding.reference):
            self.ignored.append(Ignored(finding.subject, ignore.reason))
            return
        identity = (finding.subject, finding.reason, *finding.key)
        self._seen[identity] += 1  # Above 1 only for identical findings, which differ only in their order.
        mark = fingerprint(self.check.name, self.project.checkout.prefix, *identity, str(self._seen[identity]))
        path = finding.path
        if path and not re.match(r"(?:\w:)?/", path):  # Only personal files have absolute paths.
            path = self.project.checkout.prefix + path
        self.findings.append(finding._replace(path=path, fingerprint=mark))

    def add_unjudged(self, subject: str, reason: Why) -> None:
        self.unjudged.append(Unjudged(subject, reason))

    def has_unjudged(self, *reasons: Why) -> bool:
        return any(item.reason in reasons for item in self.unjudged)

    def count_findings(self, noun: str, plural: str = "") -> str:
        """Such as "2 loading faults", or '' if there is none."""
        return count(len(self.findings), noun, plural) if self.findings else ""

    def left_to_aioson(self) -> Result:
        """For when AIOSON's loop is off, and the project has nothing else that this check looks at."""
        return turned_off(self.check, "AIOSON's settings turn its learning loop off")

    def result(
        self,
        counts: str = "",
        *,
        sentence: str = "",
        error: str = "",
        skip: str = "",
        **params: int,
    ) -> Result:
        """The summary is `error`, or `skip` if nothing at all could be judged, or else `sentence` or `counts`."""
        status = Status.WARN if self.findings else Status.OK
        if error:
            status = Status.ERROR
            summary = sentence = error
        elif skip and not self._judged():
            status = Status.SKIP
            sentence = skip
            summary = self._with_remarks(skip)
        elif sentence:
            if self._left():
                sentence = f"{self._how_many_judged()}. {sentence}"
            summary = self._with_remarks(sentence)
        else:
            summary = self._in_counts(counts)
        all_notes = dict.fromkeys((*self.caveats, *self.warnings, *self.remedies))
        notes = tuple(note for note in all_notes if note not in (error, sentence))
        return Result(
            self.check.name,
            status,
            summary,
            summary_is_sentence=bool(sentence),
            params=tuple(params.items()),
            notes=notes,
            findings=tuple(self.findings),
            passed=tuple(self.passed),
            unjudged=tuple(self.unjudged),
            ignored=tuple(self.ignored),
            warnings=tuple(self.warnings),
            caveats=tuple(self.caveats),
            on_request=tuple(dict.fromkeys(self.on_request)),
            idle=status is Status.SKIP and not all_notes and not self._was_due_a_verdict(),
        )

    def _was_due_a_verdict(self) -> bool:
        return self.has_unjudged(*_HINDRANCES) or (self.check.name in _AIOSON_CHECKS and self.project.uses_aioson)

    def _judged(self) -> set[str]:
        return {*self.passed, *(item.subject for item in self.findings), *(item.subject for item in self.ignored)}

    def _left(self) -> dict[str, Why]:
        """The unjudged subjects that the summary mentions."""
        return {item.subject: item.reason for item in self.unjudged if item.reason not in _UNREMARKABLE}

    def _how_many_judged(self) -> str:
        judged, left = self._judged(), self._left().keys()
        total = count(len(judged | left), *self.nouns)
        if left:
            return f"{len(judged - left)} of {total} judged"
        return f"{total} judged"

    def _remarks(self) -> list[str]:
        """How many findings can be repaired, how many subjects were not judged and why, and how many were ignored."""
        remarks = repairable(self.findings)
        for reason, number in sorted(Counter(self._left().values()).items()):
            remarks.append(f"{number} not judged: {reason.text}")
        if self.ignored:
            remarks.append(f"{len(self.ignored)} ignored")
        return remarks

    def _with_remarks(self, sentence: str) -> str:
        if remarks := self._remarks():
            return f"{sentence} {'; '.join(remarks)}."
        return sentence

    def _in_counts(self, counts: str) -> str:
        parts = []
        if self._left() or not counts:
            parts.append(self._how_many_judged())
        if counts:
            parts.append(counts)
        return "; ".join(parts + self._remarks())


def turned_off(check: Check, why: str) -> Result:
    return Result(check.name, Status.SKIP, f"Turned off: {why}.", silent=True)
