"""Memory files that speak of another project or another time, and so get no verdict."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from living_memory.formats.front_matter import parse_front_matter
from living_memory.model.errors import Problem
from living_memory.model.memory.agents import Role
from living_memory.model.memory.memory_files import MemoryFile
from living_memory.model.unjudged import Why
from living_memory.repo.files import parse_json_object
from living_memory.repo.tree import Tree
from living_memory.rules.places import folder_of

# A changelog, a plan or an archive speaks of another time.
_RECORD = (
    r"(?i)(?:^|/)(?:changelog|changes|history|plans?|_?archived?|sources|retros?|reports|journal|adrs?|decisions|solutions)"
    r"(?:/|\.\w+$)|[_.-](?:plan|changelog|history|log)\.\w+$|20\d\d-?[01]\d-?[0-3]\d"
    r"|(?<![a-z])(?:legacy|deprecated|obsolete|roadmap|backlog|todos?|updates|post-?mortems?)(?![a-z])"
)
# These toolkits copy their commands and skills into each project that uses them.
_INSTALLED = r"(?:speckit|opsx|openspec|bmad|gsd)[./:-]"


def set_aside(tree: Tree, files: Sequence[MemoryFile]) -> Iterator[tuple[str, Why]]:
    vendored = _locked_skills(tree)
    for file in files:
        if any(name.role is Role.SKILL for name in file.names):
            with suppress(Problem):
                fields = parse_front_matter(file.page.head, file.path)
                if fields.text("license") or fields.text("author") or re.search(r"\bauthor:", fields.text("metadata")):
                    vendored.add(file.path.split("/")[-2] if "/" in file.path else "")
    for file in files:
        places = [place for name in file.names if (place := folder_of(name.path))]
        skills = {rest.partition("/")[0] for folder, _, rest in places if folder.role is Role.SKILL}
        # A command or a skill may well be called `plan`.
        is_instruction = any(name.role in (Role.SKILL, Role.COMMAND, Role.SUBAGENT) for name in file.names)
        own_name = places[0][2].partition("/")[2] if skills else places[0][2] if places else file.path
        if file.page.problem:
            yield file.subject, Why.UNREADABLE_RULE
        elif skills & vendored or (is_instruction and places and re.match(_INSTALLED, places[0][2])):
            yield file.subject, Why.VENDORED
        elif not is_instruction and re.search(_RECORD, own_name):
            yield file.subject, Why.A_RECORD


def _locked_skills(tree: Tree) -> set[str]:
    with suppress(Problem):
        skills = parse_json_object(tree.text("skills-lock.json"), "skills-lock.json").get("skills")
        if isinstance(skills, dict):
            return {name for name, about in skills.items() if '"local"' not in json.dumps(about)}
    return set()
