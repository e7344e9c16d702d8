"""Collects one check's verdicts, leaves out the findings that `ignore` names, and decides the status."""

from collections import Counter

from living_memory.model.report import Check, Finding, Ignored, Result, Status, Unjudged, fingerprint
from living_memory.model.snapshot import Snapshot
from living_memory.model.text import count
from living_memory.model.unjudged import Why

# Being always on, or out of scope by the user's own choice, is not worth a mention.
_UNREMARKABLE = (Why.ALWAYS_ON, Why.MICRO, Why.BEFORE_SINCE, Why.SWITCHED_OFF)


class Tally:
    def __init__(self, check: Check, snapshot: Snapshot) -> None:
        self.check = check
        self.snapshot = snapshot
        self.findings: list[Finding] = []
        self.passed: list[str] = []
        self.unjudged: list[Unjudged] = []
        self.ignored: list[Ignored] = []
        self.warnings: list[str] = []
        self.caveats: list[str] = []
        self.remedies: list[str] = []
        self._seen: Counter[tuple[str, ...]] = Counter()

    def accuse(self, finding: Finding) -> None:
        if ignore := self.snapshot.settings.ignoring(finding.subject, self.snapshot.today, finding.reference):
            self.ignored.append(Ignored(finding.subject, ignore.reason))
            return
        identity = (finding.subject, finding.reason, *finding.key)
        self._seen[identity] += 1  # Above 1 only for twins, which nothing but their order tells apart.
        mark = fingerprint(self.check.name, self.snapshot.prefix, *identity, str(self._seen[identity]))
        path = finding.path and self.snapshot.prefix + finding.path
        self.findings.append(finding._replace(path=path, fingerprint=mark))

    def leave(self, subject: str, reason: Why) -> None:
        self.unjudged.append(Unjudged(subject, reason))

    def left_for(self, *reasons: Why) -> bool:
        return any(item.reason in reasons for item in self.unjudged)

    def left_to_aioson(self) -> Result:
        """For when AIOSON's loop is off, and the project has nothing else that this check looks at."""
        return Result(self.check, Status.SKIP, "Turned off: AIOSON's settings turn its learning loop off.", silent=True)

    def result(
        self,
        counts: str = "",
        *,
        sentence: str = "",
        error: str = "",
        skip: str = "",
        idle: bool = False,
        **params: int,
    ) -> Result:
        """The summary is `error`, or `skip` if nothing at all could be judged, or else `sentence` or `counts`."""
        judged = {*self.passed, *(item.subject for item in self.findings), *(item.subject for item in self.ignored)}
        left = {item.subject: item.reason for item in self.unjudged if item.reason not in _UNREMARKABLE}
        rest = [f"{number} not judged: {reason.text}" for reason, number in sorted(Counter(left.values()).items())]
        rest += [f"{len(self.ignored)} ignored"] if self.ignored else []
        of_all = count(len(judged | left.keys()), self.check.noun)
        lead = f"{len(judged - left.keys())} of {of_all} judged" if left else "" if counts else f"{of_all} judged"
        if error:
            status, sentence, rest = Status.ERROR, error, []
        elif skip and not judged:
            status, sentence = Status.SKIP, skip
        else:
            status = Status.WARN if self.findings else Status.OK
            sentence = f"{lead}. {sentence}" if sentence and left else sentence
        if sentence:
            summary = f"{sentence} {'; '.join(rest)}." if rest else sentence
        else:
            summary = "; ".join(filter(None, (lead, counts, *rest)))
        notes = tuple(
            note
            for note in dict.fromkeys((*self.caveats, *self.warnings, *self.remedies))
            if note not in (error, sentence)
        )
        return Result(
            self.check,
            status,
            summary,
            bool(sentence),
            tuple(params.items()),
            notes,
            tuple(self.findings),
            tuple(self.passed),
            tuple(self.unjudged),
            tuple(self.ignored),
            tuple(self.warnings),
            tuple(self.caveats),
            idle=idle and status is Status.SKIP and not notes,
        )
