"""Package managers, test runners and linters that one commit dropped for a rival."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from living_memory.checks.stale_references.kinds.declared import Declared
from living_memory.checks.stale_references.kinds.inside_files import lifetime_in
from living_memory.checks.stale_references.kinds.pins import MANAGER, key_of
from living_memory.checks.stale_references.scan import Cause, DeadReference, Kind, Reason, Reference, Removal, Scan
from living_memory.git.ancestry import Lifetime
from living_memory.memory.locations import folder_above
from living_memory.memory.passages import Command, Found, Passage, Token
from living_memory.memory.places import is_foreign


class Tool(NamedTuple):
    job: str
    """Tools with the same job are rivals."""
    files: tuple[str, ...] = ()
    """One of these shows that it is in use."""
    package: str = ""
    """Or else this dependency does."""
    is_a_word: bool = False
    """Its name is also an ordinary word or a registry's, so it counts only in a command."""


TOOLS = {
    "npm": Tool("JavaScript's packages", ("package-lock.json",), is_a_word=True),
    "yarn": Tool("JavaScript's packages", ("yarn.lock",)),
    "pnpm": Tool("JavaScript's packages", ("pnpm-lock.yaml",)),
    "bun": Tool("JavaScript's packages", ("bun.lock", "bun.lockb"), is_a_word=True),
    "jest": Tool("JavaScript's tests", package="jest"),
    "vitest": Tool("JavaScript's tests", package="vitest"),
    "mocha": Tool("JavaScript's tests", package="mocha"),
    "cypress": Tool("browser tests", package="cypress"),
    "playwright": Tool("browser tests", package="@playwright/test"),
    "eslint": Tool("JavaScript's style", package="eslint"),
    "prettier": Tool("JavaScript's style", package="prettier"),
    "biome": Tool("JavaScript's style", package="@biomejs/biome"),
    "oxlint": Tool("JavaScript's style", package="oxlint"),
    "oxfmt": Tool("JavaScript's style", package="oxfmt"),
    "poetry": Tool("Python's packages", ("poetry.lock",)),
    "pipenv": Tool("Python's packages", ("Pipfile",)),
    "pdm": Tool("Python's packages", ("pdm.lock",)),
    "uv": Tool("Python's packages", ("uv.lock",)),
    "black": Tool("Python's style", package="black", is_a_word=True),
    "flake8": Tool("Python's style", package="flake8"),
    "isort": Tool("Python's style", package="isort"),
    "ruff": Tool("Python's style", package="ruff"),
    "dep": Tool("Go's packages", ("Gopkg.toml",), is_a_word=True),
    "go": Tool("Go's packages", ("go.mod",), is_a_word=True),
    "structopt": Tool("Rust's arguments", package="structopt"),
    "clap": Tool("Rust's arguments", package="clap"),
    "maven": Tool("the JVM's build", ("pom.xml",)),
    "gradle": Tool("the JVM's build", ("build.gradle", "build.gradle.kts")),
    "xunit": Tool(".NET's tests", package="xunit"),
    "nunit": Tool(".NET's tests", package="nunit"),
    "rspec": Tool("Ruby's tests", package="rspec"),
    "minitest": Tool("Ruby's tests", package="minitest"),
    "phpunit": Tool("PHP's tests", package="phpunit/phpunit"),
    "pest": Tool("PHP's tests", package="pestphp/pest", is_a_word=True),
    "cocoapods": Tool("Swift's packages", ("Podfile",)),
    "swiftpm": Tool("Swift's packages", ("Package.swift", "Package.resolved")),
}
_PROGRAMS = {"mvn": "maven", "mvnw": "maven", "gradlew": "gradle", "pod": "cocoapods"}
_LAUNCHERS = {"npx", "bunx", "pnpm", "yarn", "uv", "poetry", "bundle", "python", "python3", "exec", "run", "-m"}
_NOT_FOR_THE_PROJECT = {
    "-g",
    "--global",
    "global",
    "publish",
    "view",
    "info",
    "login",
    "version",
    "create",
    "dlx",
    "pack",
}
"""Such a command works whichever package manager the project has."""
_STILL_WORKING = ("npm run", "npm test", "npm start")
"""Many teams go on typing these, so they are only leads."""
_NAMED = r"(?i)(?<![\w./@-])(?:{})(?![\w/-]|\.\w)".format("|".join(name for name in TOOLS if not TOOLS[name].is_a_word))


def _find(passage: Passage) -> Iterator[Found]:
    """Each result's name is a key of `TOOLS`."""
    for command in passage.commands:
        yield from _run_by(command)
    for found in re.finditer(_NAMED, passage.prose):
        yield Found("word", Token(found[0].lower(), *found.span()))
    for span in passage.code_spans:
        if re.fullmatch(_NAMED, span.name):
            yield Found("word", span._replace(name=span.name.lower()))


def _run_by(command: Command) -> Iterator[Found]:
    if len(command.words) < 2 or _NOT_FOR_THE_PROJECT.intersection(word.name for word in command.words):
        return
    _, verb, *rest = (word.name for word in command.words)
    if verb in ("install", "i", "add") and any(word[0].isalpha() or word[0] == "@" for word in rest):
        return  # It may tell the project's users how to get a package.
    for word in command.words:
        program = word.name.rpartition("/")[2]
        if (name := _PROGRAMS.get(program, program)) in TOOLS:
            yield Found("code", word._replace(name=name), tool=f"{name} {verb}")
        if program not in _LAUNCHERS:
            return


def _signs_today(scan: Scan, name: str) -> list[str]:
    """The files that show the tool to be in use. A manifest that names a package manager overrules the lock files."""
    tool, declared = TOOLS[name], scan.once(Declared)
    if tool.package:
        return list(declared.today(key_of(tool.package)))
    overruled = {folder_above(path) for rival in _rivals(name) for path in declared.today(MANAGER + rival)}
    files = (path for file in tool.files for path in scan.tree.entries.named(file) if not is_foreign(path))
    return [*declared.today(MANAGER + name), *(path for path in files if folder_above(path) not in overruled)]


def _rivals(name: str) -> list[str]:
    return [other for other, tool in TOOLS.items() if tool.job == TOOLS[name].job and other != name]


def _rivals_instead(scan: Scan, name: str) -> list[str]:
    """The rivals in use today, if the tool is not."""
    if _signs_today(scan, name):
        return []
    return [rival for rival in _rivals(name) if _signs_today(scan, rival)]


def _lifetime_at(scan: Scan, name: str, sign: str) -> tuple[str, Lifetime]:
    """When the tool was in use where a sign is today, with the file that showed it."""
    tool, declared, folder = TOOLS[name], scan.once(Declared), folder_above(sign)
    if tool.package:
        return sign, declared.lifetime(sign, key_of(tool.package))
    path = folder + tool.files[0]
    locked = lifetime_in(scan, [scan.history.lifetime_of(folder + file) for file in tool.files], any)
    if f"{folder}package.json" not in declared.paths:
        return path, locked
    own, *others = (declared.lifetime(f"{folder}package.json", MANAGER + each) for each in (name, *_rivals(name)))
    return path, lifetime_in(scan, [own, locked, *others], lambda has: has[0] or (has[1] and not any(has[2:])))


def _replacement(scan: Scan, name: str) -> tuple[Removal, str] | None:
    """The commit that dropped the tool and took a rival in the same place, with that rival."""
    for rival in scan.once(_rivals_instead, name):
        for sign in _signs_today(scan, rival):
            path, lifetime = _lifetime_at(scan, name, sign)
            number = lifetime.final_removal
            if number and number in _lifetime_at(scan, rival, sign)[1].additions:
                return Removal(path, number, lifetime, part=name), rival
    return None


def _is_alone_on_its_line(scan: Scan, reference: Reference) -> bool:
    """A line that also names a rival compares them, or offers a choice."""
    line = scan.lines_of(reference.file)[reference.mention.line - 1]
    return not re.search(rf"(?i)\b(?:{'|'.join(_rivals(reference.mention.name))})\b", line)


def _is_missing(scan: Scan, reference: Reference) -> bool:
    """A skill is often written for any project."""
    if reference.file.is_a_procedure or not scan.once(_rivals_instead, reference.mention.name):
        return False
    return _is_alone_on_its_line(scan, reference)


def _removal(scan: Scan, reference: Reference) -> Removal | None:
    if reference.mention.tool in _STILL_WORKING:
        return None
    if _is_missing(scan, reference) and (found := scan.once(_replacement, reference.mention.name)):
        return found[0]
    return None


def _cause(scan: Scan, dead: DeadReference) -> Cause:
    name = dead.mention.name
    found = scan.once(_replacement, name)
    assert found
    return Cause(Reason.TOOL_REPLACED, name, "replace", f"{name} with {found[1]}", found[1])


KIND = Kind(
    name="tool",
    find=_find,
    is_missing=_is_missing,
    removal=_removal,
    cause=_cause,
    names_it_exactly=lambda dead: False,  # The old tool is often named on purpose, so the wording always counts.
)
