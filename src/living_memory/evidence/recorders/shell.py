"""The files whose text a shell command shows to the model."""

import os
import re

_READERS = ("cat", "head", "tail", "sed", "nl", "less", "more", "bat")
_WORD = r"""(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\;&|()<>])+|[;&|()\n]|>+"""


def files_read(command: str, here: str) -> list[str]:
    if not any(reader in command for reader in _READERS):
        return []
    # What follows the start of a here-document is text to be written.
    words = re.findall(_WORD, command.partition("<<")[0][:20_000])
    # The client may report the folder from before a `cd`, or from after it.
    folders, files = [here], []
    simple: list[str] = []
    for word in (*words, ";"):
        if word not in ";&|()\n":
            simple.append(re.sub(r"""["']|\\(?=\W)""", "", word))
            continue
        program, *names = simple or [""]
        simple = []
        if program == "cd" and names:
            folders = [here, os.path.join(folders[-1], names[0])]
        elif os.path.basename(program) in _READERS and not any(name.startswith(("-i", "--in-place")) for name in names):
            names = [name for before, name in zip(["", *names], names, strict=False) if not before.startswith(">")]
            files += [file for name in names for file in _found(name, folders)]
    return files


def _found(name: str, folders: list[str]) -> list[str]:
    for folder in reversed(folders):
        if os.path.isfile(file := os.path.join(folder, name)):
            return [file]
        if "*" in name:
            import glob

            if files := glob.glob(os.path.join(glob.escape(folder), name)):
                return sorted(files)
    return []
