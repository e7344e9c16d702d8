"""Finds the paths and scripts that a text names, each with its exact place."""

import re
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, islice
from urllib.parse import unquote

from living_memory.formats.markdown import Block, Span, spans_in
from living_memory.model.errors import Problem
from living_memory.model.memory.references import POINTERS, Excuse, Form, Mention
from living_memory.rules.references.commands import commands_in
from living_memory.rules.references.drawings import drawn_in, is_drawing
from living_memory.rules.references.path_words import LONGEST, Word, path_in, words_in
from living_memory.rules.references.wording import Wording

MAX_MENTIONS = 5_000
_SHELLS = ("sh", "bash", "shell", "zsh", "fish", "console", "shell-session", "powershell", "pwsh", "ps1", "cmd", "bat")
_PLAIN = ("", "text", "txt", "plaintext", "plain", "tree")
_TARGET = rf"(?:<([^<>\n]{{1,{LONGEST}}})>|((?:[^\s()]|\([^\s()]{{0,80}}\)){{1,{LONGEST}}}))"
_LINK = re.compile(
    rf"\]\( {{0,9}}{_TARGET}(?: +\"[^\"\n]{{0,200}}\")? {{0,9}}\)|^ {{0,3}}\[[^]\n^]{{1,200}}\]: +{_TARGET}", re.M
)
_IMPORT = re.compile(rf"(?<![^\s(*])@((?:[\w.~/+-]|\\ ){{1,{LONGEST}}})|#\[\[file:([^]\n]{{1,{LONGEST}}})\]\]")
_REMOTE = re.compile(r"\[[^][\n]{1,200}\](?=\(http)")
_RUN_IN_PROSE = re.compile(r"\b(?:npm|pnpm|yarn|bun) run [\w:-]*\w")
_LONE_CD = re.compile(r"\s*(?:\$ )?cd(?:\s[^&;]*)?$")  # In a list of commands, `cd a && b` stands by itself.
_MOULD = re.compile(r"\*/|[^\s`]{0,80}[<{$%]")
_KEEP = re.compile(r"(?i)(?:<!--|#|//)\s{0,9}living-memory:\s{0,9}ignore\b")
_Found = tuple[Form, Word, str, str]
"""A form, a word whose place counts from the start of its block, and `Mention.within` and `Mention.tool`."""


def line_id(line: str) -> str:
    words = "".join(re.findall(r"\w+", line))
    return f"{zlib.crc32(words.encode('utf-8', 'replace')):08x}"


def mentions_in(lines: list[str], passages: list[tuple[Block, str, list[Span]]]) -> list[Mention]:
    mentions: list[Mention] = []
    marked = {number for number, line in enumerate(lines) if "ignore" in line.lower() and _KEEP.search(line)}
    alone = {number for number in marked if lines[number].strip().startswith(("<!--", "#", "//"))}
    in_example = False
    for block, text, spans in passages:
        named = _in_code(block, text) if block.kind == "code" else _in_prose(text, spans)
        found = list(islice(named, MAX_MENTIONS + 1))
        if len(mentions) + len(found) > MAX_MENTIONS:
            raise Problem(f"names more than the limit of {MAX_MENTIONS:,} paths. Split it.")
        in_example = in_example or (
            block.kind == "prose" and bool(re.search(r"(?im)^\s*<(?:\w+[-_])?examples?>", text))
        )
        wording = Wording(block, text) if found else None
        starts = [0, *accumulate(len(line) + 1 for line in lines[block.first : block.end])]
        ids: dict[int, str] = {}
        for form, word, within, tool in found:
            row = bisect_right(starts, word.start) - 1
            number = block.first + row
            # Above a fence, the comment keeps all of it, since inside one it would be shown.
            kept = number in marked or number - 1 in alone or (block.kind == "code" and block.first - 2 in alone)
            excuse: Excuse = "marked" if kept else ""
            if wording and not kept and form not in POINTERS:
                excuse = wording.excuse(word.start, word.end) or ("wording" if in_example else "")
            ids[number] = ids.get(number) or line_id(lines[number])
            place = (number + 1, word.start - starts[row] + 1, ids[number])
            is_mould = word.name[-1] == "/" and bool(_MOULD.match(text, word.end))
            written = text[word.start : word.end]
            mentions.append(Mention(form, word.name, written, *place, excuse, within, tool, is_mould))
        in_example = in_example and not re.search(r"(?i)</(?:\w+[-_])?examples?>", text)
    return sorted(mentions, key=lambda mention: (mention.line, mention.column))


def passages_of(lines: list[str], blocks: list[Block]) -> Iterator[tuple[Block, str, list[Span]]]:
    """Each block's text and spans. What a comment of many blocks hides is blanked."""
    hidden = False
    for block in blocks:
        text = "\n".join(lines[block.first : block.end])
        if hidden:
            inside, close, rest = text.partition("-->")
            text, hidden = re.sub(r"[^\n]", " ", inside + close) + rest, not close
        spans = [] if block.kind == "code" else list(spans_in(text))
        hidden = hidden or bool(spans and spans[-1].kind == "comment" and not text.endswith("-->", 0, spans[-1].end))
        yield block, text, spans


def _shifted(word: Word, by: int) -> Word:
    return Word(word.name, word.start + by, word.end + by)


def _blanked(text: str, ranges: list[tuple[int, int]]) -> str:
    pieces, at = [], 0
    for start, end in ranges:
        pieces += [text[at:start], " " * (end - start)]
        at = end
    return "".join(pieces) + text[at:]


def _in_prose(text: str, spans: list[Span]) -> Iterator[_Found]:
    if "](http" in text:  # The text of a link to the web names what is there.
        text = _blanked(text, [match.span() for match in _REMOTE.finditer(text)])
    for kind, start, end in spans:
        code = text[start:end].strip("`")
        if not code.strip():
            continue
        if kind == "code" and len(code) <= LONGEST and "\n" not in code:
            yield from _in_span(code, start + (end - start - len(code)) // 2)
        elif kind == "code" and len(code) <= LONGEST:
            yield from _in_shell(code.replace("\n", " "), start + (end - start - len(code)) // 2, "")
    text = _blanked(text, [(start, end) for _, start, end in spans])
    links = list(_LINK.finditer(text)) if "]" in text else []
    for link in links:
        target = link[link.lastindex or 0]
        lead = len(scheme[0]) if (scheme := re.match("mdc:|(?:file:)?/?(?=\\.)|", target)) else 0
        written = re.split(r"[#?]|:\d", target[lead:])[0]
        if re.search(r"\w", written) and not re.search(r"[:*<>{}$]|^//|^www\.|^~", written):
            start = link.start(link.lastindex or 0) + lead
            yield "link", Word(unquote(written).replace("\\", ""), start, start + len(written)), "", ""
    text = _blanked(text, [link.span() for link in links])
    imports = list(_IMPORT.finditer(text)) if "@" in text or "#[[" in text else []
    for match in imports:
        written, start = match[match.lastindex or 0].rstrip("."), match.start(match.lastindex or 0)
        if written and not written.startswith(("~", "/")) and not text.startswith("/*", match.end() - 1):
            yield "import", Word(written.replace("\\ ", " "), start, start + len(written)), "", ""
    for match in _RUN_IN_PROSE.finditer(text):
        yield from _in_shell(match[0], match.start(), "")
    for word in words_in(_blanked(text, [match.span() for match in imports])):
        if path := path_in(word, in_prose=True):
            yield "word", path, "", ""


def _in_span(code: str, offset: int) -> Iterator[_Found]:
    name = code.strip()
    if " " in name and re.fullmatch(r"[\w.-]+/[\w ./-]+\.\w+", name) and " -" not in name:
        start = offset + code.index(name)
        yield "code", Word(name, start, start + len(name)), "", ""
    if " " in name:
        yield from _in_shell(code, offset, "")
    elif path := path_in(Word(name, offset + code.index(name), 0)):
        yield "code", path, "", ""


def _in_shell(line: str, offset: int, folder: str) -> Iterator[_Found]:
    for script, needs, within in commands_in(line, folder):
        if script:
            yield "script", _shifted(script.word, offset), script.within, script.tool
        for argument in needs:
            is_folder = needs[0].name == "cd" and argument is needs[-1] and re.fullmatch(r"[\w-]{3,}", argument.name)
            if is_folder:
                yield "code", _shifted(argument._replace(name=f"{argument.name}/"), offset), within, ""
            for word in words_in(argument.name):
                if path := path_in(word):
                    yield "code", _shifted(path, offset + argument.start), within, ""


def _in_code(block: Block, text: str) -> Iterator[_Found]:
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    if block.language not in _PLAIN + _SHELLS:
        return
    if is_drawing(lines):
        for index, word, above in drawn_in(lines):
            yield "drawn", _shifted(word, starts[index]), above, ""
        return
    folder, document = "", ""
    for line, start in zip(lines, starts, strict=False):
        if document or len(line) > 4 * LONGEST:  # A here-document is some other file's text.
            document = "" if line.strip() == document else document
            continue
        yield from _in_shell(line, start, folder)
        for command in commands_in(line, folder) if _LONE_CD.match(line) else ():
            folder = command.within
        document = match[1] if (match := re.search(r"<<-? ?['\"]?(\w+)", line)) else ""
