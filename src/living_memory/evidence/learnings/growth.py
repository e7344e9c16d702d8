"""Whether the stores of learnings have gained anything since a commit. In doubt, they have."""

import os
import re

from living_memory.model.use.lessons import Lessons
from living_memory.repo.files import MIB, decode
from living_memory.repo.tree import Tree

_LIMIT = 4 * MIB


def has_grown(tree: Tree, lessons: Lessons, commit: str) -> bool:
    """A new file counts, and so does a new heading in a log: agents do not always keep to its format."""
    folders = {tree.prefix + "/".join(path.split("/")[:2]) for path in lessons.files}
    listed = tree.git.run("--literal-pathspecs", "ls-tree", "-r", "-z", commit, "--", *sorted(folders)[:500])
    records = (record.partition("\t") for record in os.fsdecode(listed).split("\0")[:-1])
    blobs = {path.removeprefix(tree.prefix): about.rpartition(" ")[2] for about, _, path in records}
    if not blobs.keys() >= set(lessons.files):
        return True
    pages = {lesson.path for lesson in lessons.found if lesson.name == lesson.path}
    logs = (path for path in lessons.files if path not in pages and blobs[path] != tree.stored_as(path))
    return any(
        _headings(tree.read(path, _LIMIT, cut=True)) - _headings(tree.git.blob(blobs[path], _LIMIT)[1]) for path in logs
    )


def _headings(data: bytes | None) -> set[str]:
    return {heading.strip() for heading in re.findall(r"(?m)^#{2,3} .*", decode(data or b""))} - {"### Resolution"}
