"""Is the file ours and current? Guards for text that somebody else wrote, or that speaks of another time."""

import json
import re
from contextlib import suppress

from living_memory.checks.stale_references.guards import file_guard, guard
from living_memory.checks.stale_references.guards.chance import are_mostly_made_up
from living_memory.checks.stale_references.scan import DeadReference, Scan
from living_memory.errors import Problem
from living_memory.finding import Why
from living_memory.front_matter import parse_front_matter
from living_memory.git.disk import parse_json_object
from living_memory.git.history import last_name
from living_memory.memory.agents import Role
from living_memory.memory.files import MemoryFile
from living_memory.memory.locations import is_put_away, looks_like_a_path, partial_path_of, paths_among
from living_memory.memory.places import folder_of, is_a_source

_RECORD = (
    r"(?i)(?:^|/)(?:changelog|changes|history|plans?|_?archived?|sources|retros?|reports|journal|adrs?|decisions|solutions)"
    r"(?:/|\.\w+$)|[_.-](?:plan|changelog|history|log|(?-i:SUMMARY|REPORT|COMPLETED?))\.\w+$|20\d\d[-_]?[01]\d[-_]?[0-3]\d"
    r"|(?<![a-z])(?:legacy|deprecated|obsolete|roadmap|backlog|todos?|updates|post-?mortems?)(?:/|\.\w+$)"
)
_STATUS_PAGE = (
    r"(?i)(?:^|/)(?:(?:active[_-]?)?context|decision[_-]?log|tasks?|reflections?|creative)(?:/|\.md$)"
    r"|(?:progress|status|summary|report|audit|(?<!is_)completed?|implementation|(?<![a-z])fix(?:es|ed)?|plan)\.md$"
    r"|(?:^|[/_-])(?:sessions?|checkpoint|handoff|phase|sprint)[_-]?[\d/.]"
)
"""Names of pages that say what was done and what is next, in a memory bank or an agent's own notes."""
_BACKUP = r"(?i)\.bak\b|v\d+[_-](?:backup|old)\b"
_SHELVED = r"(?i)(?:^|/)(?:[._]archives?|[._]?archived|[._]?attic|specs/\d+-[^/]+)/"
"""Folders that hold no live code, so that nobody works under the always-on files in them."""
_SAVED_PLAN = r"plan-[a-z]+[A-Z]\w*\.prompt\.md"
"""VS Code saves each plan of its Plan agent under such a name."""
_LIKE_A_COPY = r"(?i)(^|/)(?:backup|legacy|old)/|[ _.-](?:backup|old|copy|20\d{6})(?=\.\w+$)"
_OWN_VERSIONS = 3
"""A skill with this many versions in git is the team's own, whichever author or licence it names."""
_TOOLKITS = ("speckit", "opsx", "openspec", "bmad", "gsd")
_OF_EXAMPLES = re.compile(r"(?i)(?:/(?:examples?|samples?)/|(?<![a-z])(?:examples?|samples?)(?![a-z]))[^/]*$")
_FEWEST_PATHS = 4
"""The fewest paths by which to tell that a file describes another project."""


@file_guard(
    "vendored",
    "The skill is third-party: `skills-lock.json` lists it, or it has a `license` or an `author` and was edited at "
    "most once",
    why=Why.VENDORED,
)
def is_vendored(scan: Scan, file: MemoryFile) -> bool:
    return not scan.once(_vendored_skills).isdisjoint(_skills_of(file))


def _vendored_skills(scan: Scan) -> set[str]:
    names = _locked_skills(scan)
    for file in scan.files:
        is_a_skill = "/" in file.path and any(name.role is Role.SKILL for name in file.names)
        if is_a_skill and _has_a_credit(file) and not _keeps_being_edited(scan, file):
            names.add(file.path.split("/")[-2])
    return names


def _locked_skills(scan: Scan) -> set[str]:
    with suppress(Problem):
        skills = parse_json_object(scan.tree.text("skills-lock.json"), "skills-lock.json").get("skills")
        if isinstance(skills, dict):
            return {name for name, about in skills.items() if '"local"' not in json.dumps(about)}
    return set()


def _has_a_credit(skill: MemoryFile) -> bool:
    with suppress(Problem):
        fields = parse_front_matter(skill.page.head, skill.path)
        return bool(fields.text("license") or fields.text("author") or re.search(r"\bauthor:", fields.text("metadata")))
    return False


def _keeps_being_edited(scan: Scan, skill: MemoryFile) -> bool:
    versions = {blob for _, blob in scan.history.versions(scan.tree.prefix + skill.path) if blob}
    return len(versions) >= _OWN_VERSIONS


@file_guard("toolkit", "Spec Kit, OpenSpec, BMAD or GSD installed the command or skill", why=Why.VENDORED)
def is_from_a_toolkit(scan: Scan, file: MemoryFile) -> bool:
    """Spec Kit's older commands have plain names, such as `plan`, but each runs one of its scripts."""
    runs_spec_kit = any(mention.name.startswith(".specify/scripts/") for mention in file.page.mentions)
    return _is_called(file) and (runs_spec_kit or re.split(r"[./:-]", _own_name(file))[0] in _TOOLKITS)


@file_guard(
    "record_file",
    "The memory file is in a folder such as `_archive/`, or is named like a changelog, a plan or a backup and is not"
    " loaded on every task",
    why=Why.A_RECORD,
)
def is_a_record(scan: Scan, file: MemoryFile) -> bool:
    """Whether the file's path marks it as a record, such as a changelog, a plan or a backup.

    A command or skill called `plan` is not one, nor is the AGENTS.md of a package called `archive`.
    """
    if any(name.role is Role.ALWAYS for name in file.names):
        return all(re.search(_SHELVED, name.path) for name in file.names)
    if file.path.startswith("docs/solutions/"):  # Dated lessons, which are memory only if the settings list them.
        return False
    name = _own_name(file)
    if _skills_of(file) and not re.match(r"[._]|[^/]*\.bak/", name):
        name = name.partition("/")[2]
    is_a_copy = re.search(_BACKUP, name) or (re.search(_LIKE_A_COPY, name) and _has_an_original(scan, file))
    is_named_as_one = re.fullmatch(_SAVED_PLAN, name) or (not _is_called(file) and re.search(_RECORD, name))
    return bool(is_put_away(name) or is_a_copy or is_named_as_one or _is_a_status_page(file, name))


def _is_a_status_page(file: MemoryFile, name: str) -> bool:
    """Kilo and Amazon Q keep a memory bank among their rules."""
    is_in_a_bank = "memory-bank/" in file.path or any(own.role is Role.DOCUMENT for own in file.names)
    return is_in_a_bank and bool(re.search(_STATUS_PAGE, name)) and not is_a_source(file.path)


def _has_an_original(scan: Scan, file: MemoryFile) -> bool:
    """`baker-backup.md` is a copy of `baker.md`. With no `db.md`, `db-backup.md` is about backups."""
    original = re.sub(_LIKE_A_COPY, r"\1", scan.tree.prefix + file.path)
    return original in scan.history.paths_named(last_name(original))


@guard(
    "in_its_source",
    "ruler or rulesync copied the line from a source file, so the finding is reported in that file instead",
)
def is_in_a_source_too(scan: Scan, dead: DeadReference) -> bool:
    mention = dead.mention
    return (mention.line_id, mention.name) in scan.once(_in_sources) and not is_a_source(dead.file.path)


def _in_sources(scan: Scan) -> set[tuple[str, str]]:
    mentions = (item.mention for item in scan.all_dead if is_a_source(item.file.path))
    return {(mention.line_id, mention.name) for mention in mentions if not mention.is_marked}


@guard("example_file", "The line is in a skill's file of examples, such as `EXAMPLES.md`")
def is_in_a_file_of_examples(scan: Scan, dead: DeadReference) -> bool:
    file = dead.file
    is_a_helper = all(name.role is Role.HELPER for name in file.names)
    return is_a_helper and not dead.mention.is_pointer and bool(_OF_EXAMPLES.search(file.path))


@guard(
    "tools_block",
    "The target was removed rather than moved, and the line is in a block that a tool generated, between markers "
    "such as `BEGIN` and `END`",
    needs_proof=True,
)
def is_in_a_tools_block(scan: Scan, dead: DeadReference) -> bool:
    return dead.mention.has_cue("generated") and not (dead.move.to or dead.mention.is_pointer)


@guard(
    "other_project",
    "Most paths in the memory file never existed in this repository, so it probably describes another project",
    needs_proof=True,
    why=Why.OTHER_PROJECT,
)
def is_in_another_projects_file(scan: Scan, dead: DeadReference) -> bool:
    return not dead.mention.is_pointer and scan.once(_is_a_made_up_file, dead.file.path)


def _is_a_made_up_file(scan: Scan, path: str) -> bool:
    file = scan.by_path[path]
    mentions = paths_among(file.page.mentions)
    by_partial_path = {partial_path_of(mention): mention for mention in mentions if looks_like_a_path(mention.name)}
    with_a_folder = [mention for partial, mention in by_partial_path.items() if "/" in partial.rstrip("/")]
    return len(with_a_folder) >= _FEWEST_PATHS and are_mostly_made_up(scan, file, with_a_folder)


def _is_called(file: MemoryFile) -> bool:
    return any(name.role in (Role.SKILL, Role.COMMAND, Role.SUBAGENT) for name in file.names)


def _own_name(file: MemoryFile) -> str:
    """The file's path below the agent's folder that holds it, or else its whole path."""
    for name in file.names:
        if place := folder_of(name.path):
            _, _, rest = place
            return rest
    return file.path


def _skills_of(file: MemoryFile) -> set[str]:
    places = filter(None, (folder_of(name.path) for name in file.names))
    return {rest.partition("/")[0] for folder, _, rest in places if folder.role is Role.SKILL}
