"""The text that names a moved path in the reference's own form."""

import posixpath
import re
from typing import NamedTuple
from urllib.parse import quote

from living_memory.checks.stale_references.scan import DeadReference, Rewrite, Scan
from living_memory.errors import UnsafeRepairError
from living_memory.git.checkout import composed
from living_memory.memory.files import Mention
from living_memory.memory.locations import (
    PROJECT_FOLDER,
    SKILL_FOLDER,
    folder_above,
    partial_path_of,
    paths_among,
    without_lead,
)

_BEHIND_A_VARIABLE = re.compile(r"""\$\S*["')}]$""")
_CANNOT_STAND = "The new path has characters that cannot stand there."
_RUN_ALIKE = ({".js", ".mjs", ".cjs", ".jsx"}, {".ts", ".mts", ".cts", ".tsx"}, {".yml", ".yaml"}, {".sh", ".bash"})


class _Standpoint(NamedTuple):
    folder: str
    """The new text is relative to this folder."""
    bases: list[str]
    """The folders that its reader tries, in that order."""


def rewrites_of(scan: Scan, dead: DeadReference) -> list[Rewrite]:
    """Raises UnsafeRepairError where no text will do."""
    mention, to = dead.mention, dead.move.to
    before = scan.line_of(dead)[: mention.column - 1]
    folder, bases = _standpoint_of(scan, dead, before)
    new = _spelt_like(mention.name, posixpath.relpath(f"/{to}", f"/{folder}"))
    if mention.form == "link":
        return [Rewrite(mention, _as_link(new, mention), bases), *_label(scan, dead, new)]
    new = _with_its_climb(mention.name, folder, to) or new
    if mention.form == "drawn" and _needs_another_branch(dead, new):
        raise UnsafeRepairError("It belongs on another branch of the drawing.")
    text = _as_written(new, mention)
    if mention.tool:
        text = _as_shell_word(text, dead, before)
    return [Rewrite(mention, text, bases)]


def _standpoint_of(scan: Scan, dead: DeadReference, before: str) -> _Standpoint:
    """`before` is the line up to the mention."""
    mention, to, old = dead.mention, dead.move.to, _old_folder(dead)
    if (fixed := _only_folder(scan, dead, before)) is not None:
        return _Standpoint(fixed, [fixed])
    bases = dead.bases
    if dead.removal.is_partial:
        bases = [*bases, _above(dead, partial_path_of(mention))]
    is_bound = mention.name.startswith(("./", "../")) and not dead.removal.is_partial
    if is_bound or mention.within or mention.form in ("import", "drawn"):
        if old and not scan.tree.tracks(old):
            raise UnsafeRepairError("The folder that it counts from is gone too.")
        return _Standpoint(old, bases)
    if to.startswith(old) and not (dead.removal.is_partial and _has_a_namesake(scan, to, old)):
        return _Standpoint(old, bases)
    if to.startswith(scan.tree.prefix):
        return _Standpoint(scan.tree.prefix, dead.bases)
    return _Standpoint("", dead.bases)


def _only_folder(scan: Scan, dead: DeadReference, before: str) -> str | None:
    """The one folder that the path must be relative to, if there is one.

    A link is relative to its own file, and a path after a variable to the variable's folder.
    """
    mention = dead.mention
    if re.search(f"(?:{SKILL_FOLDER})/$", before):
        return next((base for base in dead.bases if scan.tree.tracks(f"{base}SKILL.md")), _old_folder(dead))
    if re.search(f"(?:{PROJECT_FOLDER})/$", before):
        return scan.tree.prefix
    if mention.form != "link":
        if mention.name[0] == "/" and _BEHIND_A_VARIABLE.search(before):
            return _old_folder(dead)
        return None
    if re.search("(?:mdc|file):/?$", before):
        return _old_folder(dead)
    if mention.name[0] == "/" or before.endswith("/"):
        return ""
    # Through a symlink, a file has several folders. The link keeps to the one from which it worked.
    paths = (dead.file.path, *(name.path for name in dead.file.names))
    own = [folder_above(scan.tree.prefix + path) for path in paths]
    return _old_folder(dead) if _old_folder(dead) in own else own[0]


def _old_folder(dead: DeadReference) -> str:
    if dead.removal.base is None:
        return _above(dead, partial_path_of(dead.mention._replace(within="")))
    return dead.removal.base


def _above(dead: DeadReference, partial: str) -> str:
    return dead.removal.path.rstrip("/").removesuffix(partial.rstrip("/"))


def _has_a_namesake(scan: Scan, path: str, folder: str) -> bool:
    """Whether another live path has the same end."""
    end = f"/{path.removeprefix(folder)}"
    others = (other for other in scan.history.paths_named(posixpath.basename(path)) if other != path)
    return any(f"/{other}".endswith(end) and scan.tree.tracks(other) for other in others)


def _spelt_like(old: str, new: str) -> str:
    """`new` with the old name's leading `/` or `./`, and its trailing slash."""
    if old.startswith("/") or (old.startswith("./") and not new.startswith("../")):
        new = old[: old.index("/") + 1] + new
    return f"{new}/" if old.endswith("/") else new


def _with_its_climb(old: str, folder: str, to: str) -> str:
    """The new path with the old one's leading `../`, or '' if it is no longer below where that leads.

    The `../` is kept because `../a/b` may be relative to any sibling of `a`.
    """
    climb = old.removesuffix(without_lead(old))
    above = posixpath.join(posixpath.normpath(f"/{folder}{climb}"), "")[1:]
    if not climb.startswith("../") or not to.startswith(above):
        return ""
    return _spelt_like(old, climb + to.removeprefix(above).rstrip("/"))


def _as_link(new: str, mention: Mention) -> str:
    plain = "/@+[]$,="
    if "(" in mention.written:
        plain += "()"
    return re.sub(r"[\0-~]+", lambda match: quote(match[0], safe=plain), new)


def _as_written(new: str, mention: Mention) -> str:
    written = mention.written
    allowed = set(written)
    if not mention.is_pointer:
        allowed.update("[]()")
    if not allowed.issuperset(re.findall(r"[^\w./@+-]", composed(new))) or ("\\" in written and "/" in written):
        raise UnsafeRepairError(_CANNOT_STAND)
    if mention.name.endswith("/") and not written.endswith(("/", "\\")):
        new = new[:-1]
    return new.replace("/", "\\") if "\\" in written else new


def _as_shell_word(text: str, dead: DeadReference, before: str) -> str:
    """The new path as one shell word. Raises UnsafeRepairError if the command may not take it."""
    mention = dead.mention
    is_program = mention.tool == mention.written
    is_run = text.startswith(("./", ".\\")) or posixpath.splitext(text)[1] in ("", ".sh")
    if is_program and (not is_run or dead.removal.path.endswith("/")):
        return text  # A plain fence often only lists paths.
    suffixes = {posixpath.splitext(path)[1] for path in (dead.removal.path, dead.move.to)}
    if len(suffixes) > 1 and not any(suffixes <= alike for alike in _RUN_ALIKE):
        raise UnsafeRepairError("It is now another type of file, which the command may not take.")
    if is_program and "/" in mention.written and "/" not in text:
        text = f"./{text}"
    command = before.rpartition("`")[2]
    is_quoted = command.count('"') % 2 or command.count("'") % 2
    if set(re.findall(r"[][()]", text)) - set(mention.written) and not is_quoted:
        raise UnsafeRepairError(_CANNOT_STAND)
    return text


def _needs_another_branch(dead: DeadReference, new: str) -> bool:
    """Whether the entry cannot be renamed in place in a drawn tree.

    It has left its folder, or its new first folder is already drawn, or it gains a folder in a drawing that may show
    none.
    """
    mention, first = dead.mention, without_lead(new).partition("/")[0]
    drawn = (other for other in dead.file.page.mentions if other.form == "drawn" and other != mention)
    names = {without_lead(other.name).rstrip("/") for other in drawn if other.within == mention.within}
    is_a_bare_name = not mention.within and "/" not in mention.name
    return new.startswith("../") or first in names or (is_a_bare_name and "/" in new)


def _label(scan: Scan, dead: DeadReference, new: str) -> list[Rewrite]:
    """The rewrite of a link's label, if the label is the old path or the end of it."""
    gone, to = dead.removal.path.rstrip("/"), dead.move.to.rstrip("/")
    for label in paths_among(scan.on_line_of(dead)):
        name = without_lead(label.name).rstrip("/")
        if _link_after(scan, dead, label) != dead.mention or not f"/{gone}".endswith(f"/{name}"):
            continue
        if "/" in label.name and label.name == dead.mention.name:
            text = new
        elif "/" in name and name == gone:
            text = _spelt_like(label.name, to)
        else:
            text = _spelt_like(label.name, "/".join(to.split("/")[-1 - name.count("/") :]))
        if text == label.name:
            return []
        return [Rewrite(label, _as_written(text, label), None)]
    return []


def _link_after(scan: Scan, dead: DeadReference, label: Mention) -> Mention | None:
    """The link whose label ends with this mention."""
    end = label.column - 1 + len(label.written)
    gap = re.compile(r"(?::[\d-]+)?[`*]*\]\(<?(?:mdc:|file:)?/?").match(scan.line_of(dead), end)
    links = (other for other in scan.on_line_of(dead) if other.form == "link")
    return next((link for link in links if gap and end < link.column - 1 <= gap.end()), None)
