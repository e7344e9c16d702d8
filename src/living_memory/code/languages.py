"""How each language declares a name. A pattern is tried on the name's line and the one above, with `NAME` for it."""

import re
from functools import cache, lru_cache
from typing import NamedTuple


class Language(NamedTuple):
    suffixes: tuple[str, ...]
    comment: str
    """How a line that is only a comment starts."""
    declarations: tuple[str, ...]
    imports: str = ""
    """Statements of several lines whose names would pass for declarations."""


_SLASHES, _HASH = r"//|/\*|\*(?:[^\S\n]|/|$)", r"#(?![{\[])"
_MEMBER = r"^(?: {2,4}|\t)"
"""Matches one level of indentation, where a member can stand and a local variable cannot."""
_CAPITAL = "(?=CAPITAL)"
_ACCESS = r"^\s*(?:public|protected|internal|private|static) (?!.*\boverride\b)[^=(]* NAME\s*(?:[(=;{<]|$)"
_METHOD = rf"^\t{_CAPITAL}NAME\(.*\) [\w(*\[]"
"""A method of an interface in Go."""

LANGUAGES = (
    Language(
        (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte"),
        _SLASHES,
        (
            r"^\s*(?:(?:export|default|declare|abstract|async|const) )*(?:function\*?|class|interface|enum) NAME",
            r"^(?:export )?(?:const|let|var|type|namespace) NAME(?!.*\brequire\()",
            r"^export const \{[^}]*NAME",
            r"^(?:module\.)?exports\.NAME =",
            rf"{_MEMBER}(?:(?:public|private|protected|static|readonly|async|get|set) )+NAME",
            rf"{_MEMBER}NAME(?:<.*>)?\((?!.*(?:=>|function)).*\)(?::.*)? \{{",
            rf"{_MEMBER}NAME\??[:(].*;$(?<!\);)",
            rf"{_MEMBER}{_CAPITAL}NAME = .*,$",
        ),
    ),
    Language(
        (".py",),
        _HASH,
        (
            r"^\s*(?:async )?(?:def|class) NAME",
            r"^NAME(?::.*)? =",
            rf"{_MEMBER}NAME: .*[^,]$",
            rf"{_MEMBER}{_CAPITAL}NAME =",
            r"^\s*self\.NAME(?::.*)? =",
        ),
    ),
    Language(
        (".go",),
        _SLASHES,
        (
            r"^func (?:\(.*?\) )?NAME",
            r"^(?:type|var|const) NAME",
            rf"^\t{_CAPITAL}NAME(?: +[^:\s]|$)",
            r'json:"NAME',
            _METHOD,
        ),
    ),
    Language(
        (".rs",),
        _SLASHES,
        (
            r"^\s*(?:[a-z()]+ ){0,4}(?:fn|struct|enum|trait|type|const|static|static mut) NAME",
            r"^\s*(?:macro_rules! NAME|pub(?:\(\w+\))? NAME:)",
            rf"{_MEMBER}{_CAPITAL}NAME(?:,|\(.*\),| \{{| =)",
        ),
        r"(?m)^[ \t]*(?:pub )?use [^;]{0,2000};",
    ),
    Language(
        (".java", ".kt"),
        _SLASHES,
        (
            r"^[\w\s@]*\b(?:class|interface|enum|record|object|typealias) NAME",
            r"^(?!.*\boverride\b)[\w\s@]*\bfun (?:<.*> )?(?:[\w<>?.]+\.)?NAME",
            r"^ {0,4}(?!override)(?:[a-z]+ )*va[lr] NAME",
            rf"\A(?!\s*@Override).*\n{_ACCESS}",
            rf"{_MEMBER}(?!return |throw |new )[\w<>\[\], ?]+ NAME\(.*;$",
            rf"{_MEMBER}{_CAPITAL}NAME(?:\(.*\))?[,;]?$",
        ),
    ),
    Language((".cs",), _SLASHES, (r"^[\w\s]*\b(?:class|interface|enum|record|struct) NAME", _ACCESS)),
    Language(
        (".rb", ".rake"),
        _HASH,
        (
            r"^\s*(?:def (?:self\.)?|(?:class|module) (?:\w+::)*)NAME(?!::)",
            rf"^\s*{_CAPITAL}NAME =",
            r"^\s*(?:scope|attr_\w+) .*:NAME",
        ),
    ),
    Language(
        (".php",),
        _SLASHES,
        (
            r"^[\w\s]*\b(?:function|class|interface|trait|enum|const|const \w+|case) NAME(?!:)(?<!use function NAME)",
            r"^\s*(?:public|protected|private) [^=(]*\$NAME",
            r"""\bdefine\(\s*['"]NAME""",
        ),
    ),
    Language(
        (".swift",),
        _SLASHES,
        (
            r"^(?!.*\boverride\b)[\w\s@]*\b(?:func|class|struct|enum|protocol|actor|typealias|case) NAME",
            r"^ {0,4}(?!override)(?:[@a-zA-Z()]+ )*(?:let|var) NAME",
        ),
    ),
    Language(
        (".sh", ".bash", ".zsh"),
        _HASH,
        (r"^\s*(?:function NAME|NAME\s*\(\))", r"^(?:export |readonly )?NAME=", r"\$\{NAME:[-=?]"),
    ),
)
_READS_A_VARIABLE = (
    r"""(?i)(?:\benv\.|(?:env|environ|environment)\[\s*['"]"""
    r"""|(?:env|environ\.get|env\.get|env\.fetch"""
    r"""|env::var(?:_os)?|environmentvariable)[(!]+\s*['"]|\benv(?::| = )")NAME"""
    r"""|NAME[^=]*\} = process\.env"""
)
_DEFINES_A_FLAG = (
    r"""(?i)(?:argument|option|flag|\.on|\barg|names =|long =)\w*(?:<.*>)?[(\s{\[]+[^()]{0,60}?(?:['", ]--|['"])NAME""",
    r"""['"]-\w['"],\n\s*['"]--NAME""",
    r"""(?i)flags?(?:\(\))?\.\w+\((?:&[\w.]+, )?"NAME""",
    r"""^\s*(?:case )?(?:['"]?-\w['"]? ?[|,] ?)?['"]?--NAME(?:=\*|['"])?(?:\|[\w-]+)?(?:\)|:$)""",
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}
_LONGEST = 400
"""The longest line that is searched, in characters. A longer one is minified, or data."""


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(path[path.rfind(".") :])


def as_word(name: str) -> re.Pattern[str]:
    """A pattern that finds the name, but not inside a longer one. A flag matches without its dashes too."""
    if name.startswith("--"):
        return re.compile(rf"(?<!\w)(?<!\w-){re.escape(name[2:])}(?![\w-])")
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")


def parts_of(name: str) -> list[str]:
    return re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)


def without_comments(language: Language, text: str) -> str:
    return re.sub(rf"(?m)^[ \t]*(?:{language.comment}).*", "", text)


def declaring_lines(language: Language, text: str, name: str) -> list[int]:
    """The numbers of the lines that declare the name, counted from 0."""
    bare = name.removeprefix("--")
    if bare not in text:
        return []
    word, lines = as_word(name), _lines_of_code(language, text)
    patterns = _patterns(language, name.startswith("--"), name[0].isupper(), name.isupper())
    rows = []
    for row, line in enumerate(lines):
        if bare in line and len(line) <= _LONGEST and word.search(line):
            above = lines[row - 1] if row else ""
            pair = above[-_LONGEST:] + "\n" + word.sub("\0", line.rstrip())
            if any(pattern.search(pair) for pattern in patterns):
                rows.append(row)
    return rows


@lru_cache(maxsize=2)
def _lines_of_code(language: Language, text: str) -> list[str]:
    """Comments and imports are blank. One file is mostly asked about several names in a row."""
    code = without_comments(language, text)
    if language.imports:
        code = re.sub(language.imports, lambda found: "\n" * found[0].count("\n"), code)
    return code.split("\n")


@cache
def _patterns(language: Language, is_a_flag: bool, is_capital: bool, is_upper: bool) -> list[re.Pattern[str]]:
    sources = language.declarations
    if is_a_flag:
        sources = _DEFINES_A_FLAG
    elif is_upper:
        sources += (_READS_A_VARIABLE,)
    usable = (source for source in sources if is_capital or _CAPITAL not in source)
    return [re.compile(source.replace(_CAPITAL, "").replace("NAME", "\0"), re.M) for source in usable]
