"""The scripts that a line of shell runs, and the paths that it needs."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from living_memory.rules.references.path_words import Word

_PACKAGE_RUNNERS = ("npm", "pnpm", "yarn", "bun")
_RUNNERS = (*_PACKAGE_RUNNERS, "make", "just", "task")
_PREFIXES = ("$", "%", ">", "-", "*", "sudo", "time", "env", "exec", "corepack", "!")
_FOLDER_OPTIONS = ("-C", "--directory", "--prefix", "--cwd", "--dir")
_PACKAGE_OPTIONS = ("--filter", "-F", "--workspace")
_HARMLESS_OPTIONS = re.compile(r"-s|--silent|-j\d*|-B|-k|--bun")
_NPM_SHORTHANDS = ("test", "start")
# What the runner does by itself, whether or not a script has that name.
_BUILT_IN = {
    *("install", "i", "add", "remove", "update", "upgrade", "publish", "pack", "version", "audit", "init", "link"),
    *("exec", "dlx", "create", "setup", "deploy", "prune", "dedupe", "outdated", "config", "check", "patch", "ci"),
}
# Their paths are yet to be made, or meant to be gone.
_MAKERS = {"mkdir", "touch", "rm", "rmdir", "tee", "mv", "echo", "printf", "curl", "wget", "test", "[", "[[", "if"}
_OUTPUT_OPTIONS = re.compile(r">>?|-o|--out[\w-]*|--save[\w-]*")
_TOKEN = re.compile(r"""&&|\|\||[;|()]|>>?|(?:[^\s;|&()>"']|"[^"]*"|'[^']*'|(?<=/)\([\w.-]+\))+""")


class Script(NamedTuple):
    word: Word
    tool: str
    within: str
    """A folder, or `=` and a package's name."""


class Command(NamedTuple):
    script: Script | None
    needs: list[Word]
    within: str


def commands_in(line: str, folder: str = "") -> Iterator[Command]:
    """`folder` is where earlier lines have gone with `cd`. The last command's `within` is where this one ends."""
    words: list[Word] = []
    code = re.split(r"(?:^|\s)#(?:\s|$)", line, maxsplit=1)[0]
    for token in [*(Word(match[0], *match.span()) for match in _TOKEN.finditer(code)), Word(";", 0, 0)]:
        if token.name not in ("&&", "||", ";", "|", "(", ")"):
            if words or not (token.name in _PREFIXES or re.match(r"\w+=", token.name)):
                words.append(token)
        elif words:
            yield Command(_script(words, folder), _needed(words), folder)
            if words[0].name == "cd":
                folder = posixpath.normpath(posixpath.join(folder, words[1].name.strip("\"'"))) if words[1:] else ""
                yield Command(None, [], folder)
            words = []


def _needed(words: list[Word]) -> list[Word]:
    names = [word.name for word in words]
    if names[0] in _MAKERS or (names[0] == "git" and {"log", "show", "mv", "rm", "clone"} & set(names[1:2])):
        return []
    made = {at + 1 for at, name in enumerate(names) if _OUTPUT_OPTIONS.fullmatch(name)}
    made |= {len(words) - 1} if names[0] in ("cp", "ln", "rsync") else set()
    return [word for at, word in enumerate(words) if at not in made and not re.match(r"--out[\w-]*=", word.name)]


def _script(words: list[Word], within: str) -> Script | None:
    runner, rest, tool = words[0].name, iter(words[1:]), words[0].name
    found = None
    for word in rest if runner in _RUNNERS else ():
        option, _, value = word.name.partition("=")
        by_name = option in _PACKAGE_OPTIONS or (runner, option) in (("npm", "-w"), ("yarn", "workspace"))
        if option == "--":
            break
        if by_name or option in _FOLDER_OPTIONS:
            value = (value or next(rest, word).name).strip("\"'")
            is_folder = not by_name or value.startswith("./")
            within = posixpath.normpath(posixpath.join(within, value)) if is_folder else f"={value}"
        elif found:
            if runner not in ("npm", "make"):  # The others hand what follows to the script.
                break
            if option in ("--workspaces", "-ws", "--if-present", "-f"):
                return None
        elif option.startswith("-"):
            if not _HARMLESS_OPTIONS.fullmatch(option):
                return None
        elif option in ("run", "run-script") and tool in _PACKAGE_RUNNERS:
            tool = f"{runner} run"
        elif not value:
            found = word
    if not found or not re.fullmatch(r"\w[\w:./-]*(?<![:.-])", found.name):
        return None
    if tool in _PACKAGE_RUNNERS and (
        found.name in _BUILT_IN
        or (tool == "npm" and found.name not in _NPM_SHORTHANDS)
        or (tool == "bun" and found.name in ("test", "build"))
    ):
        return None
    return Script(found, tool, within)
