"""Finds the paths in a passage: in links, imports, code spans, commands and their comments, drawn trees and prose."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from living_memory.git.checkout import composed
from living_memory.memory.locations import PROJECT_FOLDER, SKILL_FOLDER
from living_memory.memory.passages import LONGEST, TREE_ROW, Command, Found, Passage, Token, blanked

_WORD = re.compile(
    r"""[^\s`"'|;,=\u00a0\u2013\u2014\u2018-\u201d\u2190-\u21ff\u2500-\u27bf\u3000-\u303f\uff00-\uffef]+"""
)
_KNOWN_FOLDER = re.compile(f"(?:{SKILL_FOLDER}|{PROJECT_FOLDER})/")
_TAIL = re.compile(r"[#:].*")
_FILE_NAME = re.compile(r"(?!e\.g$|i\.e$)[\w.+-]*\.[A-Za-z][\w-]{0,14}|[A-Z][a-z]+file")
_WINDOWS = re.compile(r"\.\\[^/]+|[^/]+\\[^/]+\.\w+")  # `Shop\Actions\` is a namespace.
_PLACEHOLDER = re.compile(r"(?i)\.\.\.|\u2026|(?:^|/)(?:path/to|(?:your|my)[-_]\w+|foo|bar|xxx+)(?:[/.]|$)")
# Chinese, Japanese and Korean put their words right against a path. Inside a path they follow a slash or precede one.
_UNSPACED = r"\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_GLUED = re.compile(
    rf"^(?:[^/.]*[{_UNSPACED}][(\[*:]*(?=[A-Za-z._][!-~]*/))?"
    rf"(.*?\.[A-Za-z][A-Za-z0-9]*(?=[)\]*]*(?:[{_UNSPACED}]|$))|.*/(?=[{_UNSPACED}]+$)|.*)"
)
_CLOSING = {"(": ")", "[": "]", "{": "}", "<": ">"}
_OPENING = {closing: opening for opening, closing in _CLOSING.items()}
_IMPORT = re.compile(
    rf"(?<![^\s(*])@((?:[\w\u0300-\u036f\u3099\u309a.~/+-]|\\ ){{1,{LONGEST}}})|#\[\[file:([^]\n]{{1,{LONGEST}}})\]\]"
)
_WITH_SPACES = re.compile(r"(?!.* -)[\w.-]+/[\w ./-]+\.\w+")
# Commands whose path arguments need not exist: they are yet to be made, or meant to be gone.
_MAKERS = {"mkdir", "touch", "rm", "rmdir", "tee", "mv", "echo", "printf", "curl", "wget", "test", "[", "[[", "if"}
_OUTPUT_OPTIONS = re.compile(r">[>&]?|-o|--out[\w-]*|--save[\w-]*")


def paths_in(passage: Passage) -> Iterator[Found]:
    if passage.is_drawing:
        for index, word, above in _drawn_in(passage.lines):
            yield Found("drawn", word.shifted(passage.starts[index]), above)
    for span in passage.code_spans:
        yield from _in_code_span(span)
    for command in passage.commands:
        yield from _in_command(command)
    if not passage.is_drawing:
        for comment in passage.comments:
            paths = (_path_in(word, in_prose=True) for word in _words_in(comment.name))
            yield from (Found("word", path.shifted(comment.start)) for path in paths if path and "/" in path.name)
    for target in passage.link_targets:
        yield from _in_link(target)
    yield from _in_prose(passage.prose)


def _in_code_span(span: Token) -> Iterator[Found]:
    if re.search(r"\s", span.name):
        if _WITH_SPACES.fullmatch(composed(span.name)):
            yield Found("code", span)
    elif path := _path_in(span):
        yield Found("code", path)


def _in_command(command: Command) -> Iterator[Found]:
    needed = _needed(command.words)
    program = command.words[0].name
    if program == "cd" and re.fullmatch(r"[\w-]{3,}", needed[-1].name):
        yield Found("code", needed[-1]._replace(name=f"{needed[-1].name}/"), command.folder, program)
    for argument in needed:
        for path in filter(None, map(_path_in, _words_in(argument.name))):
            yield Found("code", path.shifted(argument.start), command.folder, program)


def _needed(words: list[Token]) -> list[Token]:
    """Without the words that name what the command makes."""
    names = [word.name for word in words]
    if names[0] in _MAKERS or (names[0] == "git" and {"log", "show", "mv", "rm", "clone"} & set(names[1:2])):
        return []
    made = {at + 1 for at, name in enumerate(names) if _OUTPUT_OPTIONS.fullmatch(name)}
    if names[0] in ("cp", "ln", "rsync"):
        made.add(len(words) - 1)
    return [word for at, word in enumerate(words) if at not in made and not re.match(r"--out[\w-]*=", word.name)]


def _in_link(target: Token) -> Iterator[Found]:
    without_scheme = re.sub(r"^(?:mdc:|(?:file:)?/?(?=\.))", "", target.name, count=1)
    written = re.split(r"[#?]|:\d", without_scheme)[0]
    if re.search(r"\w", written) and not re.search(r"[:*<>{}$]|^//|^www\.|^~", written):
        start = target.end - len(without_scheme)
        yield Found("link", Token(unquote(written).replace("\\", ""), start, start + len(written)))


def _in_prose(text: str) -> Iterator[Found]:
    imports = []
    if "@" in text or "#[[" in text:
        imports = list(_IMPORT.finditer(text))
    for match in imports:
        name, start, _ = Token.of(match, match.lastindex or 0)
        written = name.rstrip(".")
        if written and not written.startswith(("~", "/")) and not text.startswith("/*", match.end() - 1):
            yield Found("import", Token(written.replace("\\ ", " "), start, start + len(written)))
    for word in _words_in(blanked(text, (match.span() for match in imports))):
        if path := _path_in(word, in_prose=True):
            yield Found("word", path)


def _drawn_in(lines: list[str]) -> Iterator[tuple[int, Token, str]]:
    """Each entry's line, its word, and the folders above it. An entry below a placeholder is left out."""
    above: list[tuple[int, str | None]] = []
    for index, line in enumerate(lines):
        row = TREE_ROW.match(line)
        if not row or not re.search(r"[\w.]", row[2]) or row[2].startswith(("#", "//")):
            continue
        depth = len(row[1])
        text = row[2].rstrip(",")
        while above and above[-1][0] >= depth:
            above.pop()
        folders = [name for _, name in above]
        word = _path_in(Token(text, depth, depth + len(text)))
        is_a_path = word is not None and word.name == text
        if word and is_a_path and None not in folders:
            yield index, word, "".join(f"{name.strip('/')}/" for name in folders if name)
        if text in (".", "./", "/"):
            above.append((depth, ""))
        elif is_a_path or re.fullmatch(r"[\w.-]+", text):
            above.append((depth, text))
        else:
            above.append((depth, None))


def _words_in(text: str) -> Iterator[Token]:
    """Only words with a slash or a dot can be paths."""
    for match in _WORD.finditer(text):
        word = match[0]
        if len(word) <= LONGEST and ("/" in word or "." in word or "\\" in word or word.endswith("file")):
            yield Token.of(match)


def _path_in(word: Token, *, in_prose: bool = False) -> Token | None:
    """The path in a word, without punctuation, anchor or line number. A glob gives its folder."""
    text, offset = _bare(word.name, in_prose)
    start = word.start + offset
    if in_prose and not text.isascii() and (inner := _GLUED.search(text)) and inner[1] != text:
        return _path_in(Token.of(inner, 1).shifted(start), in_prose=True)
    if "://" in text or text.startswith(("~", "-", "@/")) or re.fullmatch(r"@[\w/-]*[\w*]", text):
        return None
    if lead := _KNOWN_FOLDER.match(text) or re.match("@(?=.)|mdc:|#file:", text):
        text = text[lead.end() :]
        start += lead.end()
    name = _TAIL.sub("", text)
    if re.fullmatch(r"\./[\w./-]+/\.\.\.", name):  # Go: all packages below.
        name = name.removesuffix("...")
    if not in_prose and _WINDOWS.fullmatch(name):
        name = name.replace("\\", "/")
    if wild := re.search(r"[*?<>{}$%]", name):
        name = name[: name.rfind("/", 0, wild.start()) + 1]
    if not re.search(r"\w", name) or "//" in name or name.endswith("\\") or _PLACEHOLDER.search(name):
        return None
    if "/" not in name and not _FILE_NAME.fullmatch(composed(name)):
        return None
    return Token(name.replace("\\", ""), start, start + len(name))


def _bare(text: str, in_prose: bool) -> tuple[str, int]:
    """The word without surrounding punctuation, and its offset. Paired brackets stay, as in `app/(shop)/[id]`."""
    start = 0
    while text:
        first, last = text[0], text[-1]
        opens = first in "([" and text.count(first) > text.count(_CLOSING[first])
        closes = last in _OPENING and text.count(last) > text.count(_OPENING[last])
        bold_ends = in_prose and last == "*" and not text.rstrip("*").endswith("/")
        bold_starts = in_prose and first == "*" and text[1:2] not in "./"
        wrapped = (in_prose and first == last == "_") or (_OPENING.get(last) == first and text.count(first) == 1)
        if closes or bold_ends or (last in ".:!?" and not text.endswith("..")):
            text = text[:-1]
        elif wrapped and first not in "<{":
            text, start = text[1:-1], start + 1
        elif opens or bold_starts:
            text, start = text[1:], start + 1
        else:
            break
    return text, start
