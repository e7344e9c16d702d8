"""Builds the index of memory's passages by their terms."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from math import log, log1p
from typing import NamedTuple

from living_memory.errors import Problem
from living_memory.git.cache import content_key
from living_memory.git.disk import MIB, decode
from living_memory.memory.frequency import Frequency
from living_memory.memory.markdown import Block
from living_memory.memory.mentions import IGNORE
from living_memory.project import Project
from living_memory.review.memory import Memory, heading_of
from living_memory.review.ranking import Index, Passage, cached_index, index_cache
from living_memory.review.terms import file_names_in, pairs_in, stems_in

MOST_TEXT = 400_000
"""Bytes of memory in the index. What agents read most often comes first."""
_RECENT = 200
"""Commits."""


class _Source(NamedTuple):
    """All that a file's passages depend on."""

    path: str
    text: str
    governs: str
    is_on_demand: bool
    recent_edits: int
    earlier_blob: str
    """The version before its last committed edit."""


def read_index(project: Project) -> tuple[str, Index]:
    """With its key in the cache, by which the gate finds it."""
    memory, sources, room = project.once(Memory), [], MOST_TEXT
    for path, file in memory.files.items():
        if file.page.size <= room:
            room -= file.page.size
            sources.append(_source_of(project, path))
    paths = sorted(project.checkout.prefix + file.path for file in project.files)
    key, cache = content_key(ascii((sources, paths)).encode()), index_cache(project.checkout)
    index = cached_index(cache, key)
    if not index:
        cache[key] = index = Index(*_indexed(project, sources), paths, left_out=len(memory.files) - len(sources))
        cache.save(spare=1)
    return key, index


def _source_of(project: Project, path: str) -> _Source:
    memory, history = project.once(Memory), project.history
    versions = history.committed_versions(path)
    base = min((name.base for name in memory.files[path].names), default="")
    return _Source(
        path,
        "\n".join(memory.lines(path)),
        governs=base and project.checkout.prefix + base,
        is_on_demand=memory.frequency[path] is Frequency.ON_DEMAND,
        recent_edits=sum(number > len(history.ancestry) - _RECENT for number, _ in versions),
        earlier_blob=versions[-2][1] if len(versions) > 1 else "",
    )


def _indexed(project: Project, sources: list[_Source]) -> tuple[list[Passage], dict[str, str]]:
    """A passage that an earlier file has too, as a copy does, is left out."""
    passages: list[Passage] = []
    holders: dict[str, list[str]] = defaultdict(list)
    first_file: dict[str, str] = {}
    for source in sources:
        for passage, terms in _passages_in(project.once(Memory), source, lines_of_blob(project, source.earlier_blob)):
            if first_file.setdefault(passage.id, source.path) == source.path:
                for term in terms:
                    holders[term].append(str(len(passages)))
                passages.append(passage)
    return passages, {term: " ".join(numbers) for term, numbers in holders.items()}


def lines_of_blob(project: Project, name: str) -> set[str]:
    """Empty if there is no such object."""
    if name:
        with suppress(Problem):
            return set(decode(project.git.blob(name, MIB)[1]).split("\n"))
    return set()


def _passages_in(memory: Memory, source: _Source, earlier: set[str]) -> Iterator[tuple[Passage, set[str]]]:
    """Each with its terms."""
    lines, blocks = memory.lines(source.path), memory.blocks(source.path)
    for block in blocks:
        own = lines[block.first : block.end]
        text = "\n".join(own)
        if IGNORE.search(text) or _is_marked_above(block, lines) or re.fullmatch(r"\s*<!--[^>]*-->\s*", text):
            continue
        traits = {
            "number": float(bool(re.search(r"(?<![\w.])\d\d+(?![\w.])", text))),
            "recent edits": log1p(source.recent_edits),
            "just edited": float(bool(earlier) and not earlier.issuperset(own)),
            "passages of its file": log(len(blocks)),
            "on demand": float(source.is_on_demand),
        }
        stems = stems_in(own)
        passage = Passage(
            source.path,
            line=block.first + 1,
            end=block.end,
            heading=heading_of(block),
            id=memory.id_of(source.path, block.first + 1, block.end),
            words=len(stems),
            is_drawing="\u251c" in text or "\u2514" in text,
            governs=source.governs,
            traits={name: round(value, 2) for name, value in traits.items() if value},
        )
        yield passage, stems | pairs_in(own if block.kind == "code" else [text]) | file_names_in(text)


def _is_marked_above(block: Block, lines: list[str]) -> bool:
    row = block.first - (2 if block.kind == "code" else 1)
    return row >= 0 and bool(IGNORE.match(lines[row].strip()))
