"""Gathers what each kind of reference finds in a text, with its exact place and the cues around it.

A cue says that a mention is an example, say, or a thing of the past. Each table holds the words that count in one
place. They are matched in lower case.
"""

import re
import zlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from living_memory.errors import Problem
from living_memory.memory.files import POINTERS, Cue, KindOfMention, Mention
from living_memory.memory.markdown import Block
from living_memory.memory.passages import Passage

Words = dict[Cue, str]
_DATE = (
    r"\b20\d\d[-/][01]\d[-/][0-3]\d\b|\b[0-3]\d\.[01]\d\.20\d\d\b|20\d\d ?[年년] ?\d\d? ?[月월]"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* (?:\d\d?, )?20\d\d\b"
)
_NEGATION = (
    r"\b(?:never|not|no|nor|avoid|instead of|rather than|without(?! (?!using)\w+ing)|wrong|bad|incorrect)\b"
    r"|n['\u2019]t\b|[\u274c\u2717\U0001f6ab]|不要|禁止|不得|勿"
)
# These cancel a negation, since they imply that X exists: "never edit X", "no change without reading X".
_STANDING_ORDER = r"forget|edit|modify|touch|change|delete|overwrite|bypass|skip|without|outside|except"
_SOLVED = r"(?:fixed|resolved)(?![\w-])|已修复"
_DONE = r"done|complete|\w+ed(?![\w-])|已?完成|完了|완료|conclu[ií]d[oa]|terminé|erledigt|готово"
_REMOVED = r"删除|移除|废弃|弃用|不再|削除|廃止|삭제|제거|удал[её]н|eliminad|removid|supprim|entfernt"
_PUT = (
    r"put|place[ds]?|add(?:ed)?|store[ds]?|save[ds]?|keep|kept|writ(?:e|ten)|record(?:ed)?|drop|creat(?:e|ed)"
    r"|move|log|document(?:ed)?|archived?|belongs?|lands?|new"
)
_TICK = r"[\u2705\u2714\u2611]\W{0,4}"
_IN_SENTENCE: Words = {
    "past": r"\b(?:removed|deleted|renamed|moved|replace[ds]|supersede[ds]|deprecated|retired|obsolete|dropped"
    r"|migrated|gone|no longer|any ?more|used to (?:be|live|have|hold|contain|exist|sit)|previously|formerly|former"
    r"|originally|historical(?:ly)?|was|were|had|the old(?:er)?|changed from|retiring"
    r"|(?:extracted|ported|split|merged|folded) (?:out )?(?:from|of)|(?:merged|folded) into)\b"
    r"|\b(?:does|do|did)(?: not|n.t) exist|\bonly exists? (?:on|in)\b"
    rf"|已迁移|旧|以前|대체|역사|이전|替代|取代|{_REMOVED}",
    "record": r"~~|\[x\]",
    "optional": r"\b(?:if|when|where|whether)\W+(?:\w+ +){0,4}(?:present|exists?|available|missing|absent)\b"
    r"|\bif any\b|\(optional\)|[(\uff08](?:可选|任意|opcional)",
    "example": r"\b(?:(?:pascal|camel|kebab|snake|lower|upper)[ -]?case|naming)\b",
}
_IN_CLAUSE_BEFORE: Words = {
    "negated": rf"(?:{_NEGATION})(?!.*\b(?:{_STANDING_ORDER})\b)",
    "example": r"\b(?:e\.?g\b|such as|for (?:example|instance)|like\b|examples?\W*:|ex\W*:)"
    r"|(?<![单單比条案用实實])例(?!外)",
    "planned": r"\b(?:creat(?:e|es|ing)|generat(?:e|es|ing)|produces?|emits?|outputs? (?:to|in|into)"
    r"|writes (?:to|into)?|(?:saved?|saves|written|generated|created) (?:\w+ ){0,3}(?:to|in|into|as|at|under)"
    r"|new files?|will|planned|todo)\b|创建|生成|作成",
}
_RIGHT_BEFORE: Words = {
    "planned": r"\b(?:(?:writ(?:es?|ten|ing)|sav(?:e[sd]?|ing)|outputs?|exports?)(?: \w+){0,4} (?:to|into|as)"
    r"|writes|creates|generate[sd]|produces|emits)(?: the| an?)?\W{0,4}$",
    "destination": rf"(?:\b(?:{_PUT})\b(?s:.*)\b(?:in|into|inside|under|to|at)|\w\s+go(?:es)? (?:in|into|under|to))"
    r"(?: the)?(?: folder| directory)?(?:\W+(?:or|and))?\W*$",
}
_RIGHT_AFTER: Words = {
    "planned": r"^\W{0,4}(?:(?:is|are|will be|gets?) (?:\w+ )?(?:generated|created|written)|new\)|to be )",
    "destination": rf"\b(?:{_PUT}|go|goes)\b.*\bt?here\b|^\W*(?:is )?(?:for new|where\b.*\b(?:{_PUT}|go|goes))\b",
}
_IN_PARAGRAPH: Words = {
    "optional": r"\bgit-?ignored\b",
    # A date that opens the paragraph, or stands alone in a cell or in brackets, is that of an entry in a log.
    "record": rf"^\W*(?:\w+\W+)?(?:{_DATE})|[(|] ?(?:{_DATE}) ?[)|]"
    rf"|^\s*[-*+] \[x\]|{_TICK}(?:{_SOLVED})|\|\W{{0,4}}(?:{_SOLVED})\W{{0,4}}\|",
    "past": rf"{_DATE}|{_TICK}(?:{_DONE})|\|\W{{0,4}}(?:done|completed)\W{{0,4}}\|",
}
_IN_HEADING: Words = {
    "record": r"\b(?:change ?log|release notes|recent (?:changes|updates)|(?:version|change) history"
    r"|session (?:log|\d+)|fixed (?:bugs|issues)|what happened|case study)\b|^\W*(?:history|done)\W*$"
    r"|(?:^[\W\d]*|[(\[])(?:all |recently )?(?:completed|resolved)\b|[-:\u2014\u2705] ?(?:completed?|resolved)\W*$"
    rf"|^\W*before(?:\W*$|\W+(?:and |vs\W+)?after| ?[(:])|(?<!updated )(?<!updated: )(?<!as of )(?:{_DATE})"
    r"|已完成|已修[复復]|(?:变更|更新|修改)(?:日志|记录|历史)|変更履歴|변경 ?이력",
    "past": r"\b(?:removed|deleted|deprecated|retired|obsolete|history|historical|previous|old|lessons learned)\b"
    rf"|{_REMOVED}",
    "example": r"\b(?:anti-?patterns?|examples?|samples?|templates?|naming)\b"
    r"|示例|範例|例子|使用例|サンプル|예시|예제|\b(?:ejemplo|exempl[oe]|beispiel|esempi|пример|örnek)",
    "planned": r"\b(?:planned|roadmap|future|outputs?|deliverables?|to (?:create|add|be created)$|new files)\b",
}
_IN_COLUMN_TITLE: Words = {
    "record": r"\b(?:old|before|was|previous|former|from|legacy|removed|deprecated)\b",
    "example": r"\bexamples?\b",
    "negated": r"\b(?:avoid|wrong|bad|don.t)\b",
}
_TOOLS = r"boost|claude-mem|nx|openspec|beads|nextjs|gitnexus|convex|speckit|backlog\.md|task.?master|generated|managed"
_TOOLS_TAG = rf"[\w-]*\b(?:{_TOOLS})\b[\w-]*|(?!project|team|our|my|cod)\w+(?:-\w+)+-guidelines"
_TOOLS_COMMENT = (
    r"<!--(?![^>\n]{0,99}(?:manual|custom|user|local))"
    rf"(?:(?=[^>\n]{{0,99}}\b(?:{_TOOLS})\b)|(?= ?(?:(?:EDGE):[\w-]+|[\w:-]+[:-](?:EDGE)) ?-->))"
    r"[^>\n]{0,99}\b(?:EDGE)\b"
)
"""Opens or closes a generated block. It names a known tool, or looks like `BEGIN:name` or `name-start`."""
BETWEEN: dict[Cue, tuple[re.Pattern[str], re.Pattern[str]]] = {
    "example": (re.compile(r"(?im)^\s*<(?:\w+[-_])?examples?>"), re.compile(r"(?i)</(?:\w+[-_])?examples?>")),
    "generated": (
        re.compile(rf"(?im)^(?:<(?:{_TOOLS_TAG})>|{_TOOLS_COMMENT.replace('EDGE', 'begin|start')})"),
        re.compile(rf"(?i)</(?:{_TOOLS_TAG})>|{_TOOLS_COMMENT.replace('EDGE', 'end')}"),
    ),
}
"""The markers that open and close a part of a file. Case does not matter."""
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)[.!?][*_)]*(?=\s|$)|[\u3002\uff01\uff1f]")
_CLAUSE_END = re.compile(r"[;|]| [-\u2013\u2014]+ ")
_NAMES = re.compile(
    r"`[^`]*`|(?<![\w.@-])[\w.@-]{0,200}[/_][\w./@-]{0,400}\w|\b\w[\w-]{0,200}\.[a-z]{2,5}\b|\]\([^)]{0,400}\)"
)
_REACH = 300
"""Words more than this many characters from a mention give it no cue."""
_PLACEHOLDER = re.compile(r"\*/|[^\s`]{0,80}[<{$%]")
IGNORE = re.compile(r"(?i)(?:<!--|#|//)\s{0,9}living-memory:\s{0,9}ignore\b")


class Wording:
    """The words of one block. Names are blanked, so that `lib/removed.ts` says nothing."""

    def __init__(self, block: Block, text: str) -> None:
        self._block = block
        self._written = text

    def cues(self, start: int, end: int) -> set[Cue]:
        at = bisect_right(self._sentences, start, hi=len(self._sentences) - 1)
        before = self._text[max(self._sentences[at - 1], start - _REACH) : start]
        after = self._text[end : min(self._sentences[at], end + _REACH)]
        clause = _CLAUSE_END.split(before)[-1]
        return (
            self._of_the_block
            | _cues(_IN_SENTENCE, f"{before} {after}")
            | _cues(_IN_CLAUSE_BEFORE, clause)
            | _cues(_RIGHT_BEFORE, clause)
            | _cues(_RIGHT_AFTER, after)
            | _cues(_IN_COLUMN_TITLE, self._column_title(start))
        )

    @cached_property
    def _text(self) -> str:
        return _words_alone(self._written)

    @cached_property
    def _sentences(self) -> list[int]:
        """The offset at which each sentence starts. In a fence, each line is a sentence."""
        ends = re.finditer("\n" if self._block.kind == "code" else _SENTENCE_END, self._text)
        return [0, *(match.end() for match in ends), len(self._text)]

    @cached_property
    def _of_the_block(self) -> set[Cue]:
        block = self._block
        above = _cues_from_above(block.headings[1:] or block.headings, block.leads)
        if block.kind == "code":
            return above
        return above | _cues(_IN_PARAGRAPH, self._text)

    def _column_title(self, start: int) -> str:
        if not self._block.header or start >= 10 * _REACH:
            return ""
        titles = _words_alone(self._block.header[:_REACH]).strip().strip("|").split("|")
        column = self._text[:start].strip().removeprefix("|").count("|")
        return "".join(titles[column : column + 1])


def tagged_cues(passages: list[Passage]) -> list[set[Cue]]:
    """For each passage, the cues of the markers around it, such as `<example>`."""
    cues: list[set[Cue]] = [set() for _ in passages]
    for cue, (opening, closing) in BETWEEN.items():
        first = None
        for at, passage in enumerate(passages):
            if first is None and passage.block.kind == "paragraph" and opening.search(passage.text):
                first = at
            if first is not None and closing.search(passage.text):
                for inside in cues[first : at + 1]:
                    inside.add(cue)
                first = None
    return cues


def _cues(table: Words, text: str) -> set[Cue]:
    return {cue for cue, pattern in table.items() if re.search(pattern, text)}


def _words_alone(text: str) -> str:
    lowered = text.lower()
    if len(lowered) == len(text):  # Offsets must hold, and a few letters get longer.
        text = lowered
    return _NAMES.sub(lambda match: " " * len(match[0]), text)


@lru_cache(maxsize=64)
def _cues_from_above(headings: tuple[str, ...], leads: tuple[str, ...]) -> set[Cue]:
    """From the headings of its sections, and from the last sentence of what introduces its list, table or fence."""
    found = {cue for heading in headings for cue in _cues(_IN_HEADING, _words_alone(heading[:_REACH]))}
    for lead in leads:
        if lead.rstrip("*_ ").endswith((":", "\uff1a")) or lead.endswith("**"):
            last = _SENTENCE_END.split(_words_alone(lead[-_REACH:]).rstrip("*_. "))[-1]
            for table in (_IN_SENTENCE, _IN_CLAUSE_BEFORE, _IN_PARAGRAPH):
                found |= _cues(table, last)
    return found


@lru_cache(maxsize=16)
def line_id(line: str) -> str:
    words = "".join(re.findall(r"\w+", line))
    return f"{zlib.crc32(words.encode('utf-8', 'replace')):08x}"


def mentions_in(lines: list[str], passages: list[Passage], kinds: Sequence[KindOfMention]) -> list[Mention]:
    tagged = zip(passages, tagged_cues(passages), strict=True)
    found = (mention for passage, cues in tagged for mention in _in_passage(lines, passage, cues, kinds))
    mentions = sorted(_within_limits(found, kinds), key=lambda mention: (mention.line, mention.column))
    marked = _marked_lines(lines, passages)
    return [
        mention._replace(is_marked=True, cues="") if mention.line - 1 in marked else mention
        for mention in _sharing_cues(mentions)
    ]


def _within_limits(mentions: Iterator[Mention], kinds: Sequence[KindOfMention]) -> Iterator[Mention]:
    limits = {kind.name: kind.limit for kind in kinds}
    counts: Counter[str] = Counter()
    for mention in mentions:
        counts[mention.kind] += 1
        limit = limits[mention.kind]
        if counts[mention.kind] > limit:
            raise Problem(f"names more than the limit of {limit:,} {mention.kind}s. Split it.")
        yield mention


def _in_passage(
    lines: list[str], passage: Passage, tagged: set[Cue], kinds: Sequence[KindOfMention]
) -> Iterator[Mention]:
    wording = Wording(passage.block, passage.text)
    for kind in kinds:
        for form, (name, start, end), within, tool in kind.find(passage):
            row = bisect_right(passage.starts, start) - 1
            number = passage.block.first + row
            cues = tagged & {"generated"} if form in POINTERS else tagged | wording.cues(start, end)
            yield Mention(
                kind.name,
                form,
                name,
                written=passage.text[start:end],
                line=number + 1,
                column=start - passage.starts[row] + 1,
                line_id=line_id(lines[number]),
                within=within,
                tool=tool,
                has_placeholder=name[-1] == "/" and bool(_PLACEHOLDER.match(passage.text, end)),
                cues=" ".join(sorted(cues)),
                mark_goes_above=passage.block.kind in ("code", "heading") or _must_end_as_it_does(lines[number]),
            )


@lru_cache(maxsize=16)
def _must_end_as_it_does(line: str) -> bool:
    """An import, a link's definition, a line that is continued, or one that ends inside a code span."""
    return bool(re.match(r"\s*(?:@|\[[^]]+\]:)", line)) or line.rstrip().endswith("\\") or line.count("`") % 2 == 1


def _sharing_cues(mentions: list[Mention]) -> Iterator[Mention]:
    """What a line says of a name holds each time that the line has that name."""
    said: dict[tuple[int, str], set[str]] = {}
    for mention in mentions:
        said.setdefault((mention.line, mention.last_name), set()).update(mention.cues.split())
    for mention in mentions:
        if mention.is_pointer:
            yield mention
        else:
            yield mention._replace(cues=" ".join(sorted(said[mention.line, mention.last_name])))


def _marked_lines(lines: list[str], passages: list[Passage]) -> set[int]:
    """A mark covers its line. Alone on a line, it covers the next too, or all of a fence that starts there."""
    marked = {number for number, line in enumerate(lines) if "ignore" in line.lower() and IGNORE.search(line)}
    below = {number + 1 for number in marked if lines[number].lstrip(" \t>").startswith(("<!--", "#", "//"))}
    blocks = (passage.block for passage in passages)
    fences = (block for block in blocks if block.kind == "code" and block.first - 1 in below)
    return marked | below | {number for fence in fences for number in range(fence.first, fence.end)}
