"""What a check says: its findings, its reasons for giving no verdict, and its result."""

import hashlib
import json
from typing import NamedTuple

from living_memory.edits import Repair
from living_memory.git.commits import Commit
from living_memory.text import StrEnum

PERSONAL = "personal:"
"""The prefix of subjects in a developer's personal memory."""


class Why(StrEnum):
    """Why a subject gets no verdict: the name in JSON, and the words for people."""

    ALWAYS_ON = "always_on", "loaded on every task"
    TOO_NEW = "too_new", "newer than the window"
    TOO_FEW_FEATURES = "too_few_features", "too few features have closed"
    RECORDING_TOO_SHORT = "recording_too_short", "recording does not span the window"
    RECORDING_INCOMPLETE = "recording_incomplete", "some loads would not be seen"
    RECORDING_PARTIAL = "recording_partial", "too few of the authors record"
    NOT_YET_SHARED = "not_yet_shared", "another clone may know more than the ledger"
    RECENTLY_ACTIVE = "recently_active", "in regular work until just before the window"
    RECENTLY_EMPTIED = "recently_emptied", "its last files were deleted inside the window"
    NO_EVIDENCE = "no_evidence", "no load was ever recorded"
    NO_HISTORY = "no_history", "git history is not available"
    SHALLOW_HISTORY = "shallow_history", "this clone lacks the history"
    UNTRACKED_FILES = "untracked_files", "aimed at files that git does not track"
    UNREADABLE_EVIDENCE = "unreadable_evidence", "the evidence is unreadable"
    UNREADABLE_RULE = "unreadable_rule", "the file cannot be read"
    NOT_A_RULE = "not_a_rule", "it names no tracked file"
    VENDORED = "vendored", "a skill from another project"
    A_RECORD = "a_record", "a changelog, plan or archive"
    OTHER_PROJECT = "other_project", "most of its paths never existed here"
    SWITCHED_OFF = "switched_off", "switched off"
    CANNOT_LOAD = "cannot_load", "rule_loading reports it"
    UNCONFIRMED = "unconfirmed", "the vendor does not say how it is read"
    ENFORCED = "enforced", "AIOSON applies it without a load"
    OTHER_BRANCH = "other_branch", "its rule is on another branch"
    FEATURE_OPEN = "feature_open", "its feature has not closed yet"
    MICRO = "micro", "classified MICRO"
    BEFORE_SINCE = "before_since", "closed before distilling began"

    text: str

    def __new__(cls, value: str, text: str) -> "Why":
        member = str.__new__(cls, value)
        member._value_, member.text = value, text
        return member


class Finding(NamedTuple):
    subject: str
    reason: StrEnum
    """A member of the check's own enum."""
    message: str
    hint: str
    """Shell lines, already quoted. The last one is a command."""
    path: str | None = None
    line: int | None = None
    key: tuple[str, ...] = ()
    """Distinguishes findings with the same subject and reason. The most stable part comes first."""
    gist: str = ""
    """Identifies the finding within its file, where editing the text would change the subject, as with a note."""
    repair: Repair = ()
    carry_over: Repair = ()
    """The repair that applies a copy's changes. `fix` uses it only if this subject is named."""
    why_left: str = ""
    """Why there is no repair, where one might be expected."""
    reference: str | None = None
    commit: Commit | None = None
    """The commit that caused the finding."""
    source: str = ""
    """From the repository's top, the path that this commit removed, or the file that held what it removed."""
    replacement: str | None = None
    is_split: bool = False
    """Only part of what it names became the replacement."""
    cause: str = ""
    """A sentence that it shares with other findings. Text says it once, and then each one's `mention`."""
    mention: str = ""
    quote: str = ""
    """The text of the offending line, shown when a person must decide what to do with it."""
    new: bool | None = None
    fingerprint: str = ""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line or 1}"

    @property
    def is_staged(self) -> bool:
        """Whether the staged change is what caused it."""
        return self.commit is not None and self.commit.id is None


class Unjudged(NamedTuple):
    subject: str
    reason: Why


class Ignored(NamedTuple):
    subject: str
    reason: str
    """The user's own words."""


class Status(StrEnum):
    OK = "ok"
    WARN = "warn"
    SKIP = "skip"
    ERROR = "error"


class Result(NamedTuple):
    name: str
    """The check's."""
    status: Status
    summary: str = ""
    summary_is_sentence: bool = True
    """Otherwise it is a few counts, which fit beside the check's name."""
    params: tuple[tuple[str, int], ...] = ()
    notes: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    passed: tuple[str, ...] = ()
    unjudged: tuple[Unjudged, ...] = ()
    ignored: tuple[Ignored, ...] = ()
    warnings: tuple[str, ...] = ()
    """The notes, or the summary, that name a fault, such as an unreadable file. A hook says each once."""
    caveats: tuple[str, ...] = ()
    """The notes that qualify the findings, and are always shown with them. The other notes are remedies."""
    on_request: tuple[str, ...] = ()
    """Optional steps that would let the check judge more. They are notes only for somebody who asks for this check."""
    idle: bool = False
    """The check judged nothing, and nothing is wrong with that."""
    silent: bool = False
    """The project has opted out, so people are shown nothing."""

    @property
    def id(self) -> str:
        return f"living-memory:{self.name}"

    def narrowed(self, findings: list[Finding]) -> "Result":
        """With only some of its findings, and a summary that counts those."""
        if not findings or len(findings) == len(self.findings):
            return self._replace(findings=tuple(findings))
        summary = "; ".join((f"{len(findings)} of {len(self.findings)} findings", *repairable(findings)))
        return self._replace(findings=tuple(findings), summary=summary, summary_is_sentence=False)

    @property
    def subjects(self) -> list[str]:
        named: tuple[Finding | Unjudged | Ignored, ...] = (*self.findings, *self.unjudged, *self.ignored)
        return [*(item.subject for item in named), *self.passed]


def repairable(findings: list[Finding]) -> list[str]:
    """The summary's "fix can repair N" part, or no part if N is 0."""
    if number := sum(bool(finding.repair) for finding in findings):
        return [f"fix can repair {number}"]
    return []


def fingerprint(*identity: str) -> str:
    """A stable id. It is made of names alone, so it survives edits, moved lines and the passing of time."""
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]
