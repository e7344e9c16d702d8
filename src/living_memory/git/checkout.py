"""Finds the project and its repository from the file system alone.

The recorder uses this, so it runs no git command and imports nothing heavy. It also gives the right
top folder in a hook of a linked worktree, where git itself is misled by GIT_DIR.
"""

import os
import posixpath
from collections.abc import Iterable
from contextlib import suppress

from living_memory.errors import Problem, UsageError
from living_memory.git.budget import Budget
from living_memory.git.watch import Watch

TYPE_CHECKING = False  # typing is not free.
if TYPE_CHECKING:
    from typing import Literal

SETTINGS_FILES = (".living-memory.yaml", ".living-memory.yml")
STATE_FOLDERS = (".living-memory", ".aioson", ".toon-memory", ".opencode/memory")
_MARKERS = (".git", *SETTINGS_FILES, *STATE_FOLDERS)


class Checkout:
    def __init__(self, root: str) -> None:
        self.found_at = root
        """The root as it was reached, before symlinks are resolved."""
        self.root = os.path.realpath(root)
        self.watch = Watch()
        self.budget = Budget()
        self.has_secrets = False
        self.top = _nearest(self.root, (".git",))
        self.git_dir = _follow(self.top, ".git", "gitdir:") if self.top else None
        self.prefix = ""
        """From the repository's top to the root, with a slash at the end unless it is empty."""
        if self.top and self.top != self.root:
            self.prefix = relative(self.root, self.top) + "/"

    @property
    def common_dir(self) -> str:
        """The folder of git's that all worktrees share, or ''."""
        if not self.git_dir or not os.path.isdir(self.git_dir):
            return ""
        common = self.git_dir
        if os.path.isfile(os.path.join(self.git_dir, "commondir")):
            common = _follow(self.git_dir, "commondir", "")
        # A stray `.git` file must not be able to aim our writes at any folder it likes.
        return common if os.path.isfile(os.path.join(common, "HEAD")) else ""

    @property
    def state_dir(self) -> str | None:
        """Under git's common directory, so that worktrees share it and no commit contains it."""
        common = self.common_dir
        return os.path.join(common, "living-memory") if common else None

    def keep_secrets(self) -> None:
        """Call it before private text is read. From then on, this run writes no cache and leaves no stamp."""
        self.has_secrets = True
        self.close_the_gate()

    def close_the_gate(self) -> None:
        """Makes the next commit a full run too. Call it on reading something that may change without a trace here."""
        self.watch.give_up()

    def to_read(self, path: str) -> str:
        """Any path on the disk, passed through so that the gate notices when it changes. Call it before reading."""
        return self.watch.file(path)

    def path(self, name: str) -> str:
        return self.watch.file(on_the_disk(self.root, name))

    def exists(self, name: str) -> bool:
        return os.path.exists(self.watch.file(os.path.join(self.root, name), only_existence=True))

    def own(self, from_top: Iterable[str]) -> frozenset[str]:
        """Of paths relative to the repository's top, those inside the project, made relative to its root."""
        prefix = self.prefix
        if not prefix:
            return frozenset(from_top)
        return frozenset(name[len(prefix) :] for name in from_top if name.startswith(prefix))

    def is_behind_a_link(self, from_top: str) -> bool:
        """Whether one of the path's folders is a symlink on the disk. git refuses such a path."""
        folder = os.path.dirname(os.path.normpath(os.path.join(self.top or self.root, from_top)))
        return os.path.normcase(os.path.realpath(folder)) != os.path.normcase(folder)

    def resolve(self, name: str) -> str | None:
        """The project-relative path behind any symlinks; None if it is outside the project or in `.git`."""
        real = os.path.realpath(self.watch.file(os.path.join(self.root, name), only_existence=True))
        if not (real + os.sep).startswith(os.path.join(self.root, "")):
            return None
        inside = real[len(self.root) :].lstrip(os.sep).replace(os.sep, "/")
        return None if ".git" in inside.lower().split("/") else inside

    def readable(self, name: str) -> str:
        """The real path to read. A symlink may lead anywhere in the repository's working tree, and no further."""
        real, top = os.path.realpath(self.path(name)), os.path.join(self.top or self.root, "")
        if not real.startswith(top) or ".git" in real[len(top) :].lower().split(os.sep):
            raise Problem(f"{name} is a symlink that leaves the repository, so it is not read. Fix that link.")
        return real

    def writable(self, name: str) -> str:
        """The real path to write to. Only a report file, whose place the user chooses, is written without it."""
        inside = self.resolve(name)
        if inside is None:
            raise Problem(f"{name} leads outside the project or into .git, so it is left alone. Fix that path.")
        return self.path(inside)

    def writable_entry(self, name: str) -> str:
        """Like `writable`, but a name that is itself a symlink is not followed. For moving, relinking and removing."""
        folder, last = posixpath.split(name)
        return os.path.join(self.writable(folder), last)


def find_checkout(explicit: str | None = None) -> Checkout:
    if explicit is None:
        return checkout_above(os.getcwd())
    if not os.path.isdir(explicit):
        raise UsageError(f"{explicit} is not a folder. Give the project's root folder.")
    return Checkout(explicit)


def checkout_above(folder: str) -> Checkout:
    return Checkout(_nearest(folder, _MARKERS) or folder)


def write_disposable(path: str, data: bytes) -> None:
    """Not atomic, so the data needs a checksum. Raises OSError."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with suppress(FileNotFoundError):
        os.remove(path)  # ext4 waits for the disk when a file is overwritten.
    with open(path, "wb") as file:
        file.write(data)


def relative(path: str, start: str) -> str:
    """`path` relative to `start`, as git would spell it. A path on another Windows drive counts as above `start`."""
    try:
        name = os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:
        return "../" + path.replace(os.sep, "/")
    if not name.isascii() and os.path.lexists(os.path.join(start, composed(name))):
        return composed(name)
    return name


def from_here(path: str) -> str:
    """`path` relative to the current folder, for a command that the user is to type."""
    if os.path.splitdrive(path)[0].lower() != os.path.splitdrive(os.getcwd())[0].lower():
        return path.replace(os.sep, "/")
    return relative(path, os.getcwd())


def worktrees(checkout: Checkout) -> list[str]:
    """The top folders of the repository's working trees, which may be gone."""
    common = checkout.common_dir
    tops = [checkout.top or checkout.root]
    if os.path.basename(common) == ".git":
        tops.append(os.path.dirname(common))
    folder = os.path.join(common, "worktrees")
    if not common or not os.path.isdir(folder):
        return list(dict.fromkeys(tops))
    for name in os.listdir(folder):
        with suppress(OSError), open(os.path.join(folder, name, "gitdir"), "rb") as file:
            tops.append(os.path.dirname(os.path.realpath(os.path.join(folder, name, os.fsdecode(file.read()).strip()))))
    return list(dict.fromkeys(tops))


def composed(text: str) -> str:
    """As git spells it. macOS may store `é` as `e` and an accent, where git has one character."""
    return _normalized(text, "NFC")


def unicode_forms(text: str) -> list[str]:
    """The text, and its other spellings with each accent as one character or as two."""
    return list(dict.fromkeys((text, composed(text), _normalized(text, "NFD"))))


def on_the_disk(folder: str, name: str) -> str:
    """The path under which to open a name that git has."""
    path = os.path.join(folder, name.replace("/", os.sep))
    if name.isascii() or os.path.lexists(path):
        return path
    other = os.path.join(folder, _normalized(name, "NFD"))
    return other if os.path.lexists(other) else path


def listed_as_in_git(folder: str, tracked: Iterable[str]) -> set[str]:
    """Lists a folder, with the names in `tracked` spelt as in git, also on a disk that ignores case. Raises OSError."""
    names = set(os.listdir(folder))
    missing = (name for name in tracked if name not in names and os.path.lexists(on_the_disk(folder, name)))
    respelt = {composed(name).casefold(): name for name in missing}
    if not respelt:
        return names
    return {respelt.get(composed(name).casefold(), name) for name in names}


def _normalized(text: str, form: "Literal['NFC', 'NFD']") -> str:
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize(form, text)


def _nearest(folder: str, markers: tuple[str, ...]) -> str | None:
    while not any(os.path.exists(os.path.join(folder, marker)) for marker in markers):
        if os.path.dirname(folder) == folder:
            return None
        folder = os.path.dirname(folder)
    return folder


def _follow(folder: str, name: str, label: str) -> str:
    path = os.path.join(folder, name)
    if not os.path.isfile(path):
        return os.path.realpath(path)
    with open(path, "rb") as file:
        target = os.fsdecode(file.readline(4096)).removeprefix(label).strip()
    return os.path.realpath(os.path.join(folder, target))
