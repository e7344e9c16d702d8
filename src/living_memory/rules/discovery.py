"""Finds the project's rule files and reads how each is loaded."""

import re

from living_memory.formats import globs
from living_memory.formats.front_matter import LIMIT, parse_front_matter
from living_memory.model.agents import Agent, Mode
from living_memory.model.dates import parse_day
from living_memory.model.errors import Problem
from living_memory.model.rules import Expiry, Rule, Scope
from living_memory.model.settings import Settings
from living_memory.repo.tree import Tree
from living_memory.rules import agents

_MARK = "|".join(sorted({re.escape(kind.folder.split("/")[0]) for kind in agents.FOLDERS}))
_CUSTOM = agents.RuleFolder(Agent.CUSTOM, "", ())


def read_rules(tree: Tree, settings: Settings) -> list[Rule]:
    git = tree.git
    # Nested folders are found through git, which spares a walk of the whole tree.
    nested = (re.match(rf"(.+?/)(?:{_MARK})(?:/|$)", path) for path in tree.files if "/." in path)
    paths = {
        path
        for base in {"", *(match[1] for match in nested if match)}
        for kind in agents.FOLDERS
        if agents.place_of(f"{base}{kind.folder}x{kind.suffixes[0]}")
        for path in tree.walk(base + kind.folder)
        if agents.place_of(path)
    }
    if settings.rules:
        patterns = globs.expand(settings.rules)
        known = [*tree.files, *git.paths("ls-files", "-zo", "--exclude-standard")] if git.usable else tree.walk("")
        selected = (path for path in globs.matching(patterns, known) if not path.startswith(".living-memory/"))
        paths.update(path for path in selected if tree.is_file(path))

    rules = [_read_rule(tree, path) for path in sorted(paths)]
    # A git-ignored rule is one developer's own, and CI would never see it.
    unshared = [r for r in rules if r.agent is not Agent.AIOSON and r.real_path not in tree.files and not r.problem]
    private = git.ignored(rule.real_path for rule in unshared)
    distinct: dict[tuple[str, str, str], Rule] = {}
    for rule in sorted(rules, key=lambda rule: rule.path != rule.real_path):
        if rule.real_path not in private:
            distinct.setdefault((rule.agent, rule.base, rule.real_path), rule)
    return sorted(distinct.values(), key=lambda rule: rule.subject)


def _read_rule(tree: Tree, path: str) -> Rule:
    kind, base = agents.place_of(path) or (_CUSTOM, "")
    real = tree.resolve(path)
    rule = Rule(agents.subject_of(path), path, real or path, kind.agent, Mode.ON_DEMAND, base)
    if real is None or not tree.exists(path):
        return rule._replace(problem=f"{path} is a symlink to nothing inside the project. Mend or remove it.")
    try:
        fields = parse_front_matter(tree.text(path, LIMIT, cut=True) or "", path)
    except Problem as problem:
        return rule._replace(problem=str(problem))

    scope = tuple(fields.items(kind.globs_key))
    key, modes = kind.switch
    mode = modes.get(fields.text(key).lower())
    if not mode and {"*", "**", "**/*"}.intersection(scope):
        mode = Mode.ALWAYS
    mode = mode or (Mode.SCOPED if any(not glob.startswith("!") for glob in scope) else kind.without_globs)
    expires = fields.text("expires")
    return rule._replace(
        mode=mode,
        size=tree.size(path),
        scope=Scope(scope, fields.line(kind.globs_key)) if mode is Mode.SCOPED else None,
        expiry=Expiry(expires, fields.line("expires"), parse_day(expires)) if expires else None,
        auto_promoted=fields.text("source").lower() == "auto-promoted",
    )
