"""Functions, types, constants, environment variables and flags that a commit renamed or removed."""

import re
from collections.abc import Iterator

from living_memory.checks.stale_references.code_search import declarers, read_at
from living_memory.checks.stale_references.first_mentions import first_mentions
from living_memory.checks.stale_references.kinds.inside_files import follow_older_lines, removal_by_bisection
from living_memory.checks.stale_references.kinds.name_history import Edited, Loss, NameHistory, is_plain_rename
from living_memory.checks.stale_references.scan import (
    Cause,
    DeadReference,
    Kind,
    Reason,
    Reference,
    Removal,
    Rewrite,
    Scan,
)
from living_memory.code.finders import NAMES, name_finder
from living_memory.code.search import absent_words
from living_memory.errors import UnsafeRepairError
from living_memory.git.diff import Move
from living_memory.git.disk import decode
from living_memory.memory.files import Form
from living_memory.memory.passages import Found, Passage, Token, blanked

_NAME = re.compile(
    r"(?<![\w-])(?:--[a-z][a-z0-9]*(?:-[a-z0-9]+)+"
    r"|(?=\w{6})(?=\w{0,80}?(?:[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[^\W_]_+[^\W_]))[A-Za-z_]\w{4,80}[A-Za-z0-9])(?!-?\w)",
    re.A,
)
_COMMIT_MESSAGE = re.compile(r"\b(?:feat|fix|refactor|chore|docs|test|perf)(?:\([\w-]{1,40}\))?!?: \S+ ")
_OTHER_PROGRAM = re.compile(
    r"\b(?:git|gh|npm|pnpm|yarn|bun|uv|pip|poetry|cargo|go|docker|kubectl|helm|terraform|pytest|ruff|composer|dotnet)"
    r"(?: (?!run |exec |-- )\S+){0,8} $"
)
_OTHERS_VARIABLE = re.compile(r"(?:NODE|GITHUB|GH|GIT|AWS|ANTHROPIC|OPENAI|CLAUDE|RUST|CARGO|JAVA|XDG|DOCKER|OTEL|NO)_")
_URL_OR_FILE = re.compile(
    r"://\S{1,400}|(?<![\w.@~-])[\w.@~-]{0,200}(?:[/\\][\w./\\@~-]{0,400}"
    r"|\.(?:[cm]?[jt]sx?|py|go|rs|java|kts?|cs|rb|php|swift|sh|vue|svelte|mdc?|json|ya?ml|toml|sql|html|s?css|txt)\b)",
    re.A,
)
_MOST_FILES = 5
"""The most files that are followed for one name. Every file that reads an environment variable declares it."""


def _find(passage: Passage) -> Iterator[Found]:
    """A fence holds examples, whose names are often made up, unless it is a drawn tree."""
    if passage.is_drawing:
        yield from _in_text("word", passage.text, 0)
    for span in passage.code_spans:
        if not _COMMIT_MESSAGE.search(span.name):
            yield from _in_text("code", span.name, span.start)
    yield from _in_text("word", passage.prose, 0)


def in_commands(passage: Passage) -> Iterator[Found]:
    """Those of a fence, which `_find` leaves out."""
    if passage.block.kind == "code":
        for words in (command.words for command in passage.commands):
            yield from _in_text("code", passage.text[words[0].start : words[-1].end], words[0].start)


def _in_text(form: Form, text: str, offset: int) -> Iterator[Found]:
    if _NAME.search(text):
        for name in _NAME.finditer(blanked(text, (file.span() for file in _URL_OR_FILE.finditer(text)))):
            if not _is_anothers(name[0], text[max(0, name.start() - 80) : name.start()]):
                yield Found(form, Token(name[0], *name.span()).shifted(offset))


def _is_anothers(name: str, before: str) -> bool:
    """A well-known program's flag or variable still works after the project has stopped using it."""
    if name.startswith("--"):
        return bool(_OTHER_PROGRAM.search(before))
    return bool(_OTHERS_VARIABLE.match(name))


def _is_missing(scan: Scan, reference: Reference) -> bool:
    return reference.mention.form == "code" and reference.mention.name in scan.once(_absent)


def _absent(scan: Scan) -> set[str]:
    return absent_words(scan.tree, NAMES, set().union(*scan.once(_names_by_file).values()), scan.cache_suffix)


def _names_by_file(scan: Scan) -> dict[str, set[str]]:
    return {file.path: {m.name for m in scan.asked_in(file) if m.kind == KIND.name} for file in scan.files}


def _removal(scan: Scan, reference: Reference) -> Removal | None:
    if reference.mention.name not in scan.once(_absent):
        return None
    return scan.once(_removal_of, reference.mention.name)


def _removal_of(scan: Scan, name: str) -> Removal | None:
    declarations = scan.once(_first_declarations).get(name)
    if not declarations or not (loss := scan.once(_last_loss, name)):
        return None
    having = {loss.parent, *(number for number, _ in declarations)}
    return removal_by_bisection(scan, loss.path, name, having, loss.number)


def _first_declarations(scan: Scan) -> dict[str, list[tuple[int, str]]]:
    """For each name that no code has, the commits at which memory first had it, each with a file that declared it."""
    wanted: dict[int, set[str]] = {}
    for path, names in scan.once(_names_by_file).items():
        for name, number in first_mentions(scan, path, names & scan.once(_absent), name_finder):
            wanted.setdefault(number, set()).add(name)
    found: dict[str, list[tuple[int, str]]] = {}
    for (number, name), paths in declarers(scan, wanted).items():
        for path in paths[:_MOST_FILES]:
            found.setdefault(name, []).append((number, path))
    return found


def _history(scan: Scan) -> NameHistory:
    return NameHistory(scan, set(scan.once(_first_declarations)))


def _last_loss(scan: Scan, name: str) -> Loss | None:
    """The loss of whichever declaration of the name was removed last."""
    losses, rank = scan.once(_losses, name), scan.history.rank
    return max(losses, key=lambda loss: (rank(loss.number), bool(loss.move.to), loss.path), default=None)


def _losses(scan: Scan, name: str) -> set[Loss]:
    """How each declaration of the name was lost."""
    earliest: dict[str, int] = {}
    for number, path in sorted(scan.once(_first_declarations)[name], key=lambda first: scan.history.rank(first[0])):
        earliest.setdefault(path, number)
    losses = (scan.once(_history).loss_of(name, number, path) for path, number in earliest.items())
    return {loss for loss in losses if loss}


def _name_today(scan: Scan, dead: DeadReference) -> Move:
    """The new name, after any later renames too."""
    renames = scan.once(_renames, dead.mention.name)
    if not renames or not renames[-1].move.to:
        return Move("")
    return Move(renames[-1].move.to, split=any(loss.move.split for loss in renames))


def _renames(scan: Scan, name: str) -> list[Loss]:
    """The loss of the name, then that of its successor, and so on."""
    losses = []
    loss = scan.once(_last_loss, name)
    while loss:
        losses.append(loss)
        if not loss.move.to:
            break
        loss = scan.once(_history).loss_of(loss.move.to, loss.number, loss.successor)
    return losses


def _is_plainly_renamed(scan: Scan, name: str) -> bool:
    """Whether the name had one declaration, and each commit that renamed it changed nothing else of that."""
    if len(scan.once(_losses, name)) > 1:
        return False
    for loss in scan.once(_renames, name):
        before, after = read_at(scan, loss.parent, loss.path), read_at(scan, loss.number, loss.successor)
        if not is_plain_rename(name, loss.move.to, Edited(loss.path, decode(before), decode(after))):
            return False
        name = loss.move.to
    return True


def _cause(scan: Scan, dead: DeadReference) -> Cause:
    name, new = dead.mention.name, dead.move.to
    if not new:
        path = dead.removal.path.removeprefix(scan.tree.prefix)
        return Cause(Reason.NAME_REMOVED, name, "remove", f"`{name}` from {path}")
    if scan.once(_is_plainly_renamed, name):
        return Cause(Reason.NAME_REMOVED, name, "rename", f"`{name}` to `{new}`", new)
    return Cause(Reason.NAME_REMOVED, name, "replace", f"`{name}` with `{new}`", new)


def _rewrite(scan: Scan, dead: DeadReference) -> list[Rewrite]:
    if dead.move.split:
        raise UnsafeRepairError("Not every line of code that lost the old name got the new one.")
    if not scan.once(_is_plainly_renamed, dead.mention.name):
        raise UnsafeRepairError("That is not the plain rename of one class or function, so its meaning may differ.")
    if owner := _another_owner(scan, dead):
        raise UnsafeRepairError(f"What {owner} has under that name may be something else.")
    return [Rewrite(dead.mention, dead.move.to, dead.bases)]


def _another_owner(scan: Scan, dead: DeadReference) -> str:
    """The `Cart` of `Cart.get_total`, unless the file that declared the name has that word in its text or path."""
    loss = scan.once(_last_loss, dead.mention.name)
    owner = re.search(r"(\w+)(?:\(\))?(?:\.|::|->|#)$", scan.line_of(dead)[: dead.mention.column - 1])
    if not loss or not owner:
        return ""
    declarer = f"{loss.path} {decode(read_at(scan, loss.parent, loss.path))}"
    if re.search(rf"(?i)\b{owner[1]}\b", declarer):
        return ""
    return owner[1]


KIND = Kind(
    name="name",
    find=_find,
    is_missing=_is_missing,
    removal=_removal,
    spelling=lambda mention: [mention.name],
    cause=_cause,
    follow=follow_older_lines(_name_today),
    rewrite=_rewrite,
    longer_name=r"[A-Za-z0-9_]|-[a-z]",
    silenced_by=("past", "negated", "optional"),  # The declaration shows that it is neither made up nor yet to be made.
    limit=50_000,
)
