"""When the words around a reference show that it need not exist."""

import re
from bisect import bisect_right
from functools import lru_cache

from living_memory.formats.markdown import Block
from living_memory.model.memory.references import Excuse

_PAST = (
    r"\b(?:removed|deleted|renamed|moved|replace[ds]|supersede[ds]|deprecated|retired|obsolete|dropped|migrated|gone"
    r"|no longer|any ?more|used to (?:be|live|have|hold|contain|exist|sit)|previously|formerly|former|originally"
    r"|historical(?:ly)?|was|were|had|the old|(?:extracted|ported|split|merged|folded) (?:out |in)?(?:from|of|to))\b"
    r"|\b(?:does|do|did)(?: not|n.t) exist|~~|\[x\]|\bonly exists? (?:on|in)\b"
    r"|删除|移除|废弃|弃用|已迁移|不再|旧|削除|廃止|以前|삭제|제거|대체|역사|이전|替代|取代|удал[её]н|eliminad|removid|supprim|entfernt"
)
_NEGATION = (
    r"\b(?:never|not|no|nor|avoid|instead of|rather than|without|wrong|bad|incorrect)\b"
    r"|n['\u2019]t\b|[\u274c\u2717\U0001f6ab]"
    r"|不要|禁止|不得|勿"
)
_EXAMPLE = r"\b(?:e\.?g\b|such as|for (?:example|instance)|like\b|examples?\W*:|ex\W*:)|例"
_TO_BE_MADE = (
    r"\b(?:creat(?:e|es|ing)|generat(?:e|es|ing)|produces?|emits?|outputs? (?:to|in|into)|writes (?:to|into)?"
    r"|(?:saved?|saves|written|generated|created) (?:\w+ ){0,3}(?:to|in|into|as|at|under)"
    r"|new files?|will|planned|todo)\b"
    r"|创建|生成|作成"
)
_IF_PRESENT = r"\b(?:if|when|where) (?:\w+ ){0,4}(?:present|exists?|available|missing|absent)\b|\bif any\b|\(optional\)"
_DATE = r"\b20\d\d-[01]\d-[0-3]\d\b|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* (?:\d\d?, )?20\d\d\b"
_NAMING = r"\b(?:(?:pascal|camel|kebab|snake|lower|upper)[ -]?case|naming)\b"

_ANYWHERE = re.compile(f"{_PAST}|{_IF_PRESENT}|{_NAMING}")
_BEFORE = re.compile(f"{_NEGATION}|{_EXAMPLE}|{_TO_BE_MADE}")
_WRITTEN_TO = re.compile(
    r"\b(?:(?:writ(?:es?|ten|ing)|sav(?:e[sd]?|ing)|outputs?|exports?)(?: \w+){0,4} (?:to|into|as)"
    r"|writes|creates|generate[sd]|produces|emits)(?: the| an?)?\W{0,4}$"
)
_RIGHT_AFTER = re.compile(r"\W{0,4}(?:(?:is|are|will be|gets?) (?:\w+ )?(?:generated|created|written)|new\)|to be )")
_HEADING = re.compile(
    r"\b(?:removed|deleted|deprecated|retired|obsolete|history|historical|changelog|change log"
    r"|recent (?:changes|updates)|completed|previous|before|old|lessons learned|what happened|case study"
    rf"|anti-?patterns?|examples?|samples?|templates?|naming|planned|roadmap|future)\b|{_DATE}"
)
_COLUMN = re.compile(
    r"\b(?:old|before|was|previous|former|from|legacy|removed|deprecated|examples?|avoid|wrong|bad|don.t)\b"
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)[.!?][*_)]*(?:\s+|$)|[\u3002\uff01\uff1f]")
_NAMES = re.compile(
    r"`[^`]*`|(?<![\w.@-])[\w.@-]{0,200}[/_][\w./@-]{0,400}\w|\b\w[\w-]{0,200}\.[a-z]{2,5}\b|\]\([^)]{0,400}\)"
)
_REACH = 300


class Wording:
    """The words of one block. Names are blanked, so that `lib/removed.ts` says nothing."""

    def __init__(self, block: Block, text: str) -> None:
        self._block = block
        self._text = _words_alone(text)
        ends = re.finditer("\n", self._text) if block.kind == "code" else _SENTENCE_END.finditer(self._text)
        self._starts = [0, *(match.end() for match in ends), len(text)]
        self._is_set_aside = _sets_aside(block.headings[1:] or block.headings, block.leads)
        self._is_dated = block.kind != "code" and bool(re.search(_DATE, self._text))

    def excuse(self, start: int, end: int) -> Excuse:
        at = bisect_right(self._starts, start, hi=len(self._starts) - 1)
        before = self._text[max(self._starts[at - 1], start - _REACH) : start]
        after = self._text[end : min(self._starts[at], end + _REACH)]
        clause, title = re.split(r"[;|]| [-\u2013\u2014]+ ", before)[-1], ""
        if _WRITTEN_TO.search(clause) or _RIGHT_AFTER.match(after):
            return "made"
        if self._block.header and start < 10 * _REACH:
            cells = _words_alone(self._block.header[:_REACH]).strip().strip("|").split("|")
            column = self._text[:start].strip().removeprefix("|").count("|")
            title = "".join(cells[column : column + 1])
        aside = self._is_set_aside or self._is_dated or _COLUMN.search(title)
        return "wording" if aside or _ANYWHERE.search(f"{before} {after}") or _BEFORE.search(clause) else ""


def _words_alone(text: str) -> str:
    lowered = text.lower()
    return _NAMES.sub(lambda match: " " * len(match[0]), lowered if len(lowered) == len(text) else text)


@lru_cache(maxsize=64)
def _sets_aside(headings: tuple[str, ...], leads: tuple[str, ...]) -> bool:
    if any(_HEADING.search(_words_alone(heading[:_REACH])) for heading in headings):
        return True
    introductions = (
        _words_alone(lead[-_REACH:])
        for lead in leads
        if lead.rstrip("*_ ").endswith((":", "\uff1a")) or lead.endswith("**")
    )
    lasts = (_SENTENCE_END.split(lead.rstrip("*_. "))[-1] for lead in introductions)
    return any(_ANYWHERE.search(last) or _BEFORE.search(last) or re.search(_DATE, last) for last in lasts)
