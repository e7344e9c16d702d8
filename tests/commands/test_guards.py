"""Acts out the two examples of every guard."""

import json
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

import pytest
from naming_story import CHECK, ONLY, code, findings, move, remove, start

from living_memory.checks import project_at
from living_memory.checks.stale_references.proof import GUARDS, run_steps
from living_memory.checks.stale_references.scan import Scan
from living_memory.git.checkout import Checkout

NO_FILES: Mapping[str, str] = MappingProxyType({})


class Example(NamedTuple):
    """A repository's story: memory names some files, and then a commit takes them away."""

    text: str
    gone: str = "lib/a.ts"
    """The files that go, separated by spaces."""
    to: str = ""
    """Where the first of them moves."""
    file: str = "AGENTS.md"
    """The memory file that holds `text`."""
    before: Mapping[str, str] = NO_FILES
    """Other files at the start, with their texts."""
    during: Mapping[str, str] = NO_FILES
    """Files that the removing commit also writes."""
    after: Mapping[str, str] = NO_FILES
    """What a later commit writes."""
    is_named_first: bool = False
    """The text is committed before the files are."""


class Examples(NamedTuple):
    silences: Example
    lets_through: Example


SEE = "See `lib/a.ts`."
SKILL = ".claude/skills/bake/SKILL.md"
LINT = '{"scripts": {"lint": "eslint ."}}'
CLASS, RENAMED = ({"till.py": f"class {name}:\n    pass"} for name in ("PriceMap", "PriceTable"))
IMPORT = "```python\nimport shop.menu\n```"
TREE = "```\nlib/\n  old/\n    a.ts\n```"

EXAMPLES = {
    "vendored": Examples(
        silences=Example(f"---\nlicense: MIT\n---\n{SEE}", file=SKILL),
        lets_through=Example(f"---\nname: bake\n---\n{SEE}", file=SKILL),
    ),
    "toolkit": Examples(
        silences=Example(SEE, file=".claude/commands/speckit.plan.md"),
        lets_through=Example(SEE, file=".claude/commands/plan.md"),
    ),
    "record_file": Examples(
        silences=Example(SEE, file=".claude/rules/changelog.md"),
        lets_through=Example(SEE, file=".claude/rules/logging.md"),
    ),
    "in_its_source": Examples(
        silences=Example(SEE, before={".ruler/AGENTS.md": SEE}),
        lets_through=Example(SEE, before={".ruler/AGENTS.md": "Be brief."}),
    ),
    "record": Examples(
        silences=Example("# Shop\n## Changelog\nTuned `lib/a.ts`."),
        lets_through=Example("# Shop\n## Changelog\n## Layout\nTune `lib/a.ts`."),
    ),
    "example_file": Examples(
        silences=Example(SEE, file=".claude/skills/bake/EXAMPLES.md"),
        lets_through=Example(SEE, file=".claude/skills/bake/REFERENCE.md"),
    ),
    "no_path": Examples(
        silences=Example("Keep client/server apart.", "client/server/a.ts"),
        lets_through=Example("Keep `client/server` apart.", "client/server/a.ts"),
    ),
    "any_project": Examples(
        silences=Example("Commit `yarn.lock`.", "yarn.lock"),
        lets_through=Example("Commit `web/yarn.lock`.", "web/yarn.lock"),
    ),
    "namesake": Examples(
        silences=Example("See `a.ts`.", before={"server/a.ts": ""}),
        lets_through=Example("See `a.ts`.", before={"server/b.ts": ""}),
    ),
    "sample_import": Examples(
        silences=Example(IMPORT, "examples/shop/menu.py"), lets_through=Example(IMPORT, "src/shop/menu.py")
    ),
    "same_heading": Examples(
        silences=Example("[It](a.md#warm-up)", "", before={"a.md": "# Warm up"}, during={"a.md": "# Warm \u2013 up"}),
        lets_through=Example("[It](a.md#warm-up)", "", before={"a.md": "# Warm up"}, during={"a.md": "# Heat"}),
    ),
    "git_ignored": Examples(
        silences=Example(SEE, during={".gitignore": "lib/"}), lets_through=Example(SEE, during={".gitignore": "bin/"})
    ),
    "binary": Examples(
        silences=Example("`yarn tsc`", "package.json", before={"package.json": '{"scripts": {"tsc": "tsc -b"}}'}),
        lets_through=Example("`yarn lint`", "package.json", before={"package.json": LINT}),
    ),
    "other_manifest": Examples(
        silences=Example("`make lint`", "Makefile", before={"Makefile": "lint:", "web/Makefile": "lint:"}),
        lets_through=Example("`make lint`", "Makefile", before={"Makefile": "lint:", "web/Makefile": "all:"}),
    ),
    "lives_elsewhere": Examples(
        silences=Example(SEE, before={"server/lib/a.ts": ""}), lets_through=Example(SEE, to="server/lib/a.ts")
    ),
    "past": Examples(
        silences=Example("The cache was in `lib/a.ts`."), lets_through=Example(f"The cache was slow. {SEE}")
    ),
    "negated": Examples(
        silences=Example("Never import `lib/a.ts`."), lets_through=Example("Don't forget to update `lib/a.ts`.")
    ),
    "example": Examples(
        silences=Example("Helpers are small, like `lib/a.ts`."), lets_through=Example("Put helpers in `lib/a.ts`.")
    ),
    "to_be_made": Examples(
        silences=Example("Create `lib/a.ts`."), lets_through=Example("`lib/a.ts` creates the menu.")
    ),
    "optional": Examples(
        silences=Example("Read `lib/a.ts` if it exists."), lets_through=Example("Read `lib/a.ts` if in doubt.")
    ),
    "tools_block": Examples(
        silences=Example(f"<!-- BEGIN:framework-rules -->\n{SEE}\n<!-- END:framework-rules -->"),
        lets_through=Example(f"<!-- Start of our conventions -->\n{SEE}\n<!-- End of our conventions -->"),
    ),
    "below_dead_folder": Examples(
        silences=Example(TREE, "lib/old/a.ts", before={"lib/b.ts": ""}),
        lets_through=Example(TREE, "lib/old/a.ts", before={"lib/old/b.ts": ""}),
    ),
    "other_project": Examples(
        silences=Example("`lib/x.ts` `lib/y.ts` `lib/z.ts` `lib/a.ts`"), lets_through=Example("`lib/x.ts` `lib/a.ts`")
    ),
    "made_up_neighbours": Examples(
        silences=Example("One topic a file: `x.ts`, `y.ts`, `a.ts`."),
        lets_through=Example("One topic a file: `x.ts`, `y.ts`, `a.ts`.", before={"lib/x.ts": ""}),
    ),
    "loose_in_skill": Examples(
        silences=Example(SEE, "patch/lib/a.ts", file=SKILL),
        lets_through=Example(SEE, "patch/lib/a.ts", to="patch/lib/b.ts", file=SKILL),
    ),
    "name_in_skill": Examples(
        silences=Example("Use `PriceMap`.", "", file=SKILL, before=CLASS, during={"till.py": "pass"}),
        lets_through=Example("Use `PriceMap`.", "", file=SKILL, before=CLASS, during=RENAMED),
    ),
    "named_first": Examples(
        silences=Example("Give each service an `a.ts`.", is_named_first=True),
        lets_through=Example(SEE, is_named_first=True),
    ),
    "names_new_path": Examples(
        silences=Example("`lib/a.ts` or `core/a.ts`", to="core/a.ts"),
        lets_through=Example("`lib/a.ts` or `core/b.ts`", to="core/a.ts"),
    ),
    "any_document": Examples(
        silences=Example("Name it as `style.mdc`.", ".cursor/rules/style.mdc"),
        lets_through=Example("Read `.cursor/rules/style.mdc`.", ".cursor/rules/style.mdc"),
    ),
    "tools_place": Examples(
        silences=Example("Servers go in `.mcp.json`.", ".mcp.json", file=SKILL),
        lets_through=Example("Servers go in `.mcp.json`.", ".mcp.json"),
    ),
    "comes_and_goes": Examples(
        silences=Example("Use `notes/<day>.md`.", "notes/monday.md"),
        lets_through=Example("Use `notes/`.", "notes/monday.md"),
    ),
    "came_with_move": Examples(
        silences=Example("", to="core/a.ts", during={"AGENTS.md": "Addio, `lib/a.ts`."}),
        lets_through=Example("", to="core/a.ts", after={"AGENTS.md": SEE}),
    ),
    "written_after": Examples(
        silences=Example(SEE, after={"AGENTS.md": "This mirrors `lib/a.ts`."}),
        lets_through=Example(SEE, after={"AGENTS.md": "- See `lib/a.ts`!"}),
    ),
    "in_code": Examples(
        silences=Example("See `prefs.toml`.", "prefs.toml", before={"app.py": "open('prefs.toml')"}),
        lets_through=Example("See `prefs.toml`.", "prefs.toml", before={"app.py": "# As in prefs.toml"}),
    ),
    "names_new_name": Examples(
        silences=Example("`PriceMap` or `PriceTable`", "", before=CLASS, during=RENAMED),
        lets_through=Example("`PriceMap` or `DishTable`", "", before=CLASS, during=RENAMED),
    ),
    "other_spelling": Examples(
        silences=Example("Use `PriceMap`.", "", before=CLASS, during={"till.py": "price_map = {}"}),
        lets_through=Example("Use `PriceMap`.", "", before=CLASS, during={"till.py": "price_maps = {}"}),
    ),
}

each_guard = pytest.mark.parametrize("guard", GUARDS, ids=lambda guard: guard.name)


def act_out(repo, example):
    gone = example.gone.split()
    if example.is_named_first:
        start(repo, {example.file: example.text})
    start(repo, {**{path: code(path) for path in gone}, example.file: example.text, **example.before})
    if example.to:
        move(repo, gone.pop(0), example.to)
    for path in gone:
        (repo / path).unlink()
    for files in (example.during, example.after):
        for path, text in files.items():
            repo.write(path, text)
        repo.commit()


def references(repo, path):
    return json.loads(repo.ok("explain", path, "--format=json"))["references"]


def stale_in(repo, path, guards):
    sources = project_at(Checkout(str(repo.root)), None, repo.now)
    proof = run_steps(Scan(sources.tree, sources.files, lambda: sources.history), guards)
    return [item for item in proof.stale if item.file.path == path]


def test_every_guard_with_examples_runs():
    assert list(EXAMPLES) == [guard.name for guard in GUARDS]


@each_guard
def test_it_silences_its_example_and_no_other_guard_would(repo, guard):
    example = EXAMPLES[guard.name].silences
    act_out(repo, example)
    path = example.file
    gone = references(repo, path)
    reported = [item for item in gone if item["guard"] is None]
    assert guard.name in [item["guard"] for item in gone]
    assert len(stale_in(repo, path, [other for other in GUARDS if other is not guard])) > len(reported)
    check = repo.check(CHECK, *ONLY)
    assert len([found for found in check["findings"] if found["path"] == path]) == len(reported)
    assert [item["reason"] for item in check["unjudged"]] == ([guard.why] if guard.why else [])


@each_guard
def test_it_lets_the_near_example_through(repo, guard):
    example = EXAMPLES[guard.name].lets_through
    act_out(repo, example)
    assert [found["path"] for found in findings(repo)] == [example.file]


def test_explain_lists_what_is_gone_with_the_guard_that_silenced_it(repo):
    lines = ("Never import `lib/a.ts`.", "See `lib/b.ts`.", "`lib/c.ts` <!-- living-memory: ignore -->", "`lib/x.ts`")
    start(repo, "\n\n".join(lines), "lib/a.ts", "lib/b.ts", "lib/c.ts")
    commit = remove(repo, "lib")
    assert references(repo, "AGENTS.md") == [
        {"line": 1, "reference": "lib/a.ts", "guard": "negated"},
        {"line": 3, "reference": "lib/b.ts", "guard": None},
        {"line": 5, "reference": "lib/c.ts", "guard": "ignored"},
    ]
    assert (
        "  Gone, but not reported:\n"
        f'    Line 1 names lib/a.ts. Commit {commit[:10]} (2026-01-05, "Tidy") removed lib/a.ts.\n'
        "      Guard negated: The sentence forbids or denies"
    ) in repo.ok("explain", "AGENTS.md")


@pytest.mark.parametrize(
    ("text", "is_stale"),
    [
        ("Put decisions in `docs/adr/`.", False),
        ("Decisions go in `docs/adr`.", False),
        ("Add a page for each\ndecision to the `docs/adr/` folder.", False),
        ("New decisions live under docs/adr/.", False),
        ("- `docs/adr/`: put decisions here", False),
        ("`docs/adr/` is where decisions go.", False),
        ("Read the decisions in `docs/adr/`.", True),
        ("Go to `docs/adr/` for the reasons.", True),
        ("Put decisions in `docs/adr/0001.md`.", True),
    ],
)
def test_a_place_for_files_may_be_empty(repo, text, is_stale):
    repo.write("AGENTS.md", text)
    repo.write("docs/adr/0001.md", "Use cents.")
    repo.commit()
    repo.git("rm", "-q", "docs/adr/0001.md")
    for _ in ("staged", "committed"):
        assert bool(repo.check("stale_references")["findings"]) == is_stale
        repo.commit()


def test_a_place_for_files_is_stale_once_it_moves(repo):
    repo.write("AGENTS.md", "Put decisions in `docs/adr/`.")
    repo.write("docs/adr/0001.md", "Use cents.")
    repo.commit()
    repo.git("mv", "docs/adr", "docs/decisions")
    assert repo.findings() == {("rule:AGENTS.md", "path_moved")}
