"""The terms by which a passage and a diff are compared, in any language."""

import re
from collections.abc import Iterable
from functools import cache

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""Each character of Chinese, Japanese and Korean is a token, so that a pair of them is about a word."""
_TOKEN = re.compile(r"\d+(?:\.\d+)+|\w+")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|e|s)$")
_LONGEST_STEM = 7
"""Cutting a word off joins its forms in other languages too."""
_IN_ANY_DIFF = """add after all already and any api are async await bas befor build but call can cas chang check clas
cod config const contain content context count creat current data default each els empty error every exist export fail
fals fil filter first for format from full functio get has http import includ index into item its join json key length
let lin list local log map match max messag must nam need never new non not null number object one only option pars path
per read request requir resolv result return run sam see set shar sourc start stat statu str target test text that the
then thi tim tru typ updat url use user valu version via when which with without writ"""
COMMON = frozenset(_IN_ANY_DIFF.split())
"""The stems that over a fifth of the commits of 84 public repositories had on a changed line."""


def tokens_in(text: str) -> list[str]:
    if not text.isascii() and max(text) >= _UNSPACED[0]:  # Compiling the pattern takes milliseconds.
        text = re.sub(f"[{_UNSPACED}]", r" \g<0> ", text)
    return _TOKEN.findall(text)


def pairs_in(lines: Iterable[str]) -> set[str]:
    """Adjacent tokens, in lower case and with a space between them."""
    pairs: set[str] = set()
    for line in lines:
        tokens = tokens_in(line.lower())
        pairs.update(map(" ".join, zip(tokens, tokens[1:], strict=False)))  # noqa: RUF007 - itertools is one more import
    return pairs


def stems_in(lines: Iterable[str]) -> set[str]:
    """`parsePrices` gives `pars` and `pric`, as "parses a price" does."""
    return {stem for token in set(tokens_in("\n".join(lines))) for stem in stems_of(token)}


@cache
def stems_of(token: str) -> list[str]:
    return [_ENDING.sub("", part.lower())[:_LONGEST_STEM] for part in _PART.findall(token) if len(part) > 2]


def is_telling(pair: str) -> bool:
    """False for two short or common words, such as "if not"."""
    return not all(_is_plain(token) for token in pair.split())


def _is_plain(token: str) -> bool:
    is_short = len(token) < 4 and token.isascii() and token.isalpha()
    return is_short or token in COMMON or _ENDING.sub("", token) in COMMON


def file_names_in(text: str) -> set[str]:
    """Whatever could be the name of a file or a folder, in lower case. A leading slash keeps it apart from a stem."""
    return {f"/{name}" for name in re.findall(r"[\w.-]*\w", text.lower())}
