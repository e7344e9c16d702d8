"""A toon-memory store on disk."""

from typing import NamedTuple

from living_memory.model.entries import Memory
from living_memory.model.errors import Problem
from living_memory.model.settings import Settings
from living_memory.repo.files import MIB, read_bytes, read_json_object, refuse_conflicts
from living_memory.repo.project import Project
from living_memory.stores.toon import cipher, parser

LIMIT = 64 * MIB


class MemoryFile(NamedTuple):
    name: str
    stored: bytes | None
    """The bytes on disk, or None if there is no such file yet."""
    document: parser.Document
    encrypted: bool


def read_file(project: Project, name: str, known: MemoryFile | None = None) -> MemoryFile:
    return parse_file(name, read_bytes(project.path(name), name, LIMIT), known)


def parse_file(name: str, stored: bytes | None, known: MemoryFile | None) -> MemoryFile:
    """`known` is handed back unparsed when the file has not changed since."""
    if known and known.stored == stored:
        return known
    encrypted = cipher.is_encrypted(stored or b"")
    plain = cipher.decrypt(stored, name) if stored and encrypted else stored or b""
    refuse_conflicts(plain, name)
    rest = plain.removeprefix(b"\xef\xbb\xbf").strip()
    if b"\n" not in rest and b"\r" in rest:
        raise Problem(f"{name}:1: its lines end in CR alone, which toon-memory cannot read. Save it with LF or CRLF.")
    document = parser.parse(plain)
    if rest and not (document.headers or document.entries or rest[:8].lower() == b"version:"):
        raise Problem(f"{name}:1: not a toon-memory file in UTF-8. Save it as UTF-8, or restore it.")
    return MemoryFile(name, stored, document, encrypted)


def archive_name(project: Project, settings: Settings, data: MemoryFile) -> str:
    """toon-memory would append plain text to `archive.toon`, so an encrypted archive has its own name."""
    folder = data.name.rpartition("/")[0]
    config = f"{folder}/config.json"
    encrypted = data.encrypted or read_json_object(project.path(config), config).get("encrypted") is True
    return f"{folder}/{settings.archive_file}{'.enc' if encrypted else ''}"


def as_memory(data: MemoryFile) -> Memory:
    return Memory(data.name, data.document.entries, data.encrypted)
