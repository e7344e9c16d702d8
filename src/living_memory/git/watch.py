"""What a run's verdicts depend on. Readers record what they read, and the gate tests changes against that.

A change "counts" if it forces a full run. Paths are from the repository's top, without a trailing slash.
The gate imports this, so it stays light.
"""

import os
import stat

NEVER_CODE = (
    *("md", "mdc", "mdx", "rst", "adoc", "lock", "snap", "jsonl", "csv", "log", "patch", "diff"),
    *("png", "jpg", "jpeg", "gif", "webp", "ico", "pdf", "zip", "gz", "jar", "woff", "woff2", "otf", "ttf"),
    *("mp3", "mp4", "wav"),
)
"""No search for a word reads a file with such a suffix."""
_IN_WORDS = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_-"
AS_WORDS = bytes(byte if byte in _IN_WORDS else ord(" ") for byte in range(256)).replace(b"-", b"_")
"""A `bytes.translate` table that turns separators into spaces and `-` into `_`, so that a flag is one word."""

Signature = tuple[int, ...]
Sought = tuple[str, str]
"""The name of a search, and a word."""


class Watch:
    """The first methods record what was read. Those from `is_complete` on answer the gate."""

    def __init__(self) -> None:
        self._contents: set[str] = set()
        self._paths: set[str] = set()
        self._names: set[str] = set()
        self._folders: set[str] = set()
        self._pieces: set[tuple[str, ...]] = set()
        self._pieces_with_edits: set[tuple[str, ...]] = set()
        self._words_by_path: dict[str, set[bytes]] = {}
        self._held: dict[str, dict[Sought, bytes]] = {}
        self._absent_words: dict[bytes, set[Sought]] = {}
        self._absent_letters: dict[bytes, set[Sought]] = {}
        self._on_disk: dict[tuple[str, bool], Signature] = {}
        self._authors: list[set[str]] = []
        self._is_complete = True
        self.reads_transcripts = False

    def content(self, path: str) -> None:
        """Any change to this file counts."""
        self._contents.add(path)

    def existence(self, path: str) -> None:
        """A file or a folder counts if it comes or goes at this path."""
        self._paths.add(path)

    def name(self, name: str) -> None:
        """A file or a folder counts if it comes or goes under this last name."""
        self._names.add(name)

    def members(self, folder: str) -> None:
        """A file or a folder counts if it comes or goes right in this folder."""
        self._folders.add(folder)

    def paths_with(self, *pieces: str, edits_too: bool = False) -> None:
        """A file counts if it comes or goes, and its `_marked` path has all these pieces."""
        patterns = self._pieces_with_edits if edits_too else self._pieces
        patterns.add(tuple(piece.lower() for piece in pieces))

    def lines_with(self, path: str, word: str) -> None:
        """A change to this file counts if it adds or removes a line that has the word, in any spelling."""
        self._words_by_path.setdefault(path, set()).add(_letters(os.fsencode(word)))

    def held_word(self, search: str, word: str, path: str, piece: str) -> None:
        """It counts if the search no longer finds the word in this file. That takes losing a line with `piece`."""
        self._held.setdefault(path, {})[search, word] = _letters(os.fsencode(piece))

    def absent_word(self, search: str, word: str) -> None:
        """It counts if the search finds the word in any file. That takes a new line in which it stands alone."""
        for spelling in (word, word.removeprefix("--")):
            self._absent_words.setdefault(os.fsencode(spelling).translate(AS_WORDS), set()).add((search, word))

    def absent_letters(self, search: str, word: str, piece: str) -> None:
        """Like `absent_word`, but a new line only needs `piece`, in any spelling and even inside a longer word."""
        self._absent_letters.setdefault(_letters(os.fsencode(piece)), set()).add((search, word))

    def authors(self, counted: set[str]) -> None:
        """A commit counts if its author, as `NAME <ADDRESS>`, is none of these."""
        self._authors.append(counted)

    def file(self, path: str, *, only_existence: bool = False) -> str:
        """Records the signature of a file or folder on the disk, and returns `path`. Call it before reading."""
        if (path, only_existence) not in self._on_disk:
            self._on_disk[path, only_existence] = signature(path, only_existence)
        return path

    def give_up(self) -> None:
        """Something was read whose changes the gate cannot see."""
        self._is_complete = False

    def is_complete(self) -> bool:
        return self._is_complete

    def changed_on_disk(self) -> str:
        """The first watched path whose signature has changed, or ''."""
        return next((key[0] for key, then in self._on_disk.items() if signature(*key) != then), "")

    def is_a_new_author(self, author: str) -> bool:
        return any(author not in counted for counted in self._authors)

    def has_content(self, path: str) -> bool:
        return path in self._contents

    def has_existence(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return path in self._paths or name in self._names or folder in self._folders

    def has_pieces_of(self, path: str, *, edits_too: bool = False) -> bool:
        patterns, text = self._pieces_with_edits if edits_too else self._pieces, _marked(path)
        return any(all(map(text.__contains__, pieces)) for pieces in patterns)

    def has_lines_of(self, path: str) -> bool:
        return path in self._words_by_path or path in self._held

    def has_absent_words(self) -> bool:
        return bool(self._absent_words or self._absent_letters)

    def touches_lines_with(self, path: str, changed: bytes) -> bool:
        text = _letters(changed)
        return any(word in text for word in self._words_by_path.get(path, ()))

    def maybe_lost(self, path: str, removed: bytes) -> set[Sought]:
        """The words that this file held, and may have lost with these lines."""
        text = _letters(removed)
        return {sought for sought, piece in self._held.get(path, {}).items() if piece in text}

    def maybe_gained(self, added: bytes) -> set[Sought]:
        """The absent words that a file may have gained with these lines."""
        words, text = self._absent_words.keys() & added.translate(AS_WORDS).split(), _letters(added)
        gained = {sought for word in words for sought in self._absent_words[word]}
        return gained.union(*(sought for piece, sought in self._absent_letters.items() if piece in text))


def depth_mark(path: str) -> str:
    return f"\1{path.count('/')}\1"


def signature(path: str, only_existence: bool) -> Signature:
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return (0,) if os.path.islink(path) else ()
    if only_existence:
        return (stat.S_IFMT(found.st_mode),)
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _marked(path: str) -> str:
    """The path in lower case with markers added, so that a substring can match its start, its end or its depth."""
    return f"\0/{path.lower()}/\0{depth_mark(path)}"


def _letters(text: bytes) -> bytes:
    """What all spellings of a name share."""
    return text.lower().translate(None, b"_-")
