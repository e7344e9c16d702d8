"""Where each agent keeps its rules and when it loads them.

The recorder imports this on every file that an agent reads, so it uses no dataclasses or typing.
"""

from living_memory.model.agents import Agent, Mode
from living_memory.model.places import AIOSON_RULES

# Rules below these folders belong to a fixture or to someone else's code.
_FOREIGN = {
    *("node_modules", "vendor", "vendored", "third_party", "third-party", "site-packages", ".venv"),
    *("fixtures", "fixture", "__fixtures__", "testdata", "test-data", "test_data", "test-fixtures"),
    *("__snapshots__", "__tests__", "test", "tests", "template", "templates", "example", "examples"),
    *("samples", ".living-memory"),
}


class RuleFolder:
    def __init__(
        self,
        agent: Agent,
        folder: str,
        suffixes: tuple[str, ...],
        *,
        globs_key: str = "",
        switch: tuple[str, dict[str, Mode]] = ("", {}),
        without_globs: Mode = Mode.ON_DEMAND,
        not_rules: tuple[str, ...] = (),
    ) -> None:
        self.agent = agent
        self.folder = folder
        self.suffixes = suffixes
        self.globs_key = globs_key
        self.switch = switch
        """A front matter key, and those of its values that settle the mode whatever the globs say."""
        self.without_globs = without_globs
        self.not_rules = not_rules

    def holds(self, name: str) -> bool:
        if not name.endswith(self.suffixes) or name.startswith(self.not_rules):
            return False
        if self.agent is Agent.AIOSON:
            parts = name.lower().split("/")
            return parts[-1] != "readme.md" and not any(part.startswith("_") for part in parts)
        return self is not SKILLS or name.count("/") == 1


_WINDSURF = ("trigger", {"always_on": Mode.ALWAYS, "model_decision": Mode.ON_DEMAND, "manual": Mode.ON_DEMAND})
_KIRO = ("inclusion", {"": Mode.ALWAYS, "always": Mode.ALWAYS, "manual": Mode.ON_DEMAND, "auto": Mode.ON_DEMAND})
SKILLS = RuleFolder(Agent.CLAUDE, ".claude/skills/", ("/SKILL.md",))

FOLDERS = (
    RuleFolder(Agent.AIOSON, AIOSON_RULES, (".md",), switch=("load_tier", {"always": Mode.ALWAYS})),
    RuleFolder(Agent.CLAUDE, ".claude/rules/", (".md",), globs_key="paths", without_globs=Mode.ALWAYS),
    SKILLS,
    RuleFolder(
        Agent.CURSOR, ".cursor/rules/", (".mdc",), globs_key="globs", switch=("alwaysapply", {"true": Mode.ALWAYS})
    ),
    RuleFolder(Agent.COPILOT, ".github/instructions/", (".instructions.md",), globs_key="applyto"),
    RuleFolder(Agent.WINDSURF, ".windsurf/rules/", (".md",), globs_key="globs", switch=_WINDSURF),
    RuleFolder(Agent.WINDSURF, ".devin/rules/", (".md",), globs_key="globs", switch=_WINDSURF),
    RuleFolder(
        Agent.CLINE,
        ".clinerules/",
        (".md", ".txt"),
        globs_key="paths",
        without_globs=Mode.ALWAYS,
        not_rules=("workflows/", "hooks/", "skills/"),
    ),
    RuleFolder(Agent.CLINE, ".cline/rules/", (".md", ".txt"), globs_key="paths", without_globs=Mode.ALWAYS),
    RuleFolder(Agent.KIRO, ".kiro/steering/", (".md",), globs_key="filematchpattern", switch=_KIRO),
)


def place_of(path: str) -> tuple[RuleFolder, str] | None:
    """The kind of rule at a project-relative path, and the folder that it governs ('' or 'sub/')."""
    rooted = "/" + path
    for kind in FOLDERS:
        start = rooted.find("/" + kind.folder)
        if start < 0 or not kind.holds(path[start + len(kind.folder) :]):
            continue
        base = path[:start]
        if not base or (kind.agent is not Agent.AIOSON and _FOREIGN.isdisjoint(base.lower().split("/"))):
            return kind, base
    return None


def subject_of(path: str) -> str:
    if path.startswith(AIOSON_RULES):
        return "rule:" + path[len(AIOSON_RULES) :].removesuffix(".md")
    return "rule:" + path
