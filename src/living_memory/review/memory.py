"""The memory that the team keeps true, and that may be quoted to an agent. Paths are from the repository's top."""

from living_memory.checks.stale_references import in_memory_files
from living_memory.finding import Why
from living_memory.front_matter import body_of, head_of
from living_memory.git.cache import content_key
from living_memory.git.disk import encode
from living_memory.memory.frequency import frequencies
from living_memory.memory.markdown import Block, blocks_of
from living_memory.memory.places import is_private
from living_memory.project import Project

_NOT_OURS = (Why.VENDORED, Why.A_RECORD, Why.OTHER_PROJECT)


class Memory:
    def __init__(self, project: Project) -> None:
        self._tree = project.tree
        proof = in_memory_files(project)
        unjudged = proof.unjudged if proof else {}
        often = frequencies(project.files, project.rules)
        own = [
            file
            for file in project.files
            if not (file.is_settings or is_private(file.path) or file.page.problem)
            and unjudged.get(file.subject) not in _NOT_OURS
            and not project.settings.ignoring(file.subject, project.today)
        ]
        own.sort(key=lambda file: (often[file.path], file.page.is_generated, file.path.count("/"), file.path))
        self.files = {project.checkout.prefix + file.path: file for file in own}
        """What agents read most often comes first."""
        self.frequency = {path: often[file.path] for path, file in self.files.items()}
        self._lines: dict[str, list[str]] = {}
        self._blocks: dict[str, list[Block]] = {}

    def lines(self, path: str, line: int = 1, end: int | None = None) -> list[str]:
        if path not in self._lines:
            self._lines[path] = self._tree.lenient_text(self.files[path].path).split("\n")
        return self._lines[path][line - 1 : end]

    def blocks(self, path: str) -> list[Block]:
        """Its list items, paragraphs, table rows and fences."""
        if path not in self._blocks:
            lines = self.lines(path)
            blocks = blocks_of(body_of(lines, head_of("\n".join(lines))))
            self._blocks[path] = [block for block in blocks if block.kind != "heading" and block.end > block.first]
        return self._blocks[path]

    def block_at(self, path: str, line: int) -> Block | None:
        blocks = self.blocks(path) if path in self.files else []
        return next((block for block in blocks if block.first < line <= block.end), None)

    def heading_at(self, path: str, line: int) -> str:
        block = self.block_at(path, line)
        return heading_of(block) if block else ""

    def id_of(self, path: str, line: int, end: int) -> str:
        """A checksum of a passage's text."""
        return content_key(encode("\n".join(self.lines(path, line, end))))[:12]


def heading_of(block: Block) -> str:
    return "".join(block.headings[-1:])
