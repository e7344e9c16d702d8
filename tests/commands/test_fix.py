"""What `fix` writes, and what it leaves for a person."""

import json

import pytest
from naming_story import ONLY, code, move, remove, scripts, stale, start

from story import Repo, symlink


@pytest.mark.parametrize("is_reused_name_moved", [False, True])
def test_a_chain_of_moves_goes_past_a_name_that_was_used_again(repo, is_reused_name_moved):
    start(repo, "See `lib/one.py`.", "lib/one.py")
    for old, new in (("one", "util"), ("util", "final")):
        move(repo, f"lib/{old}.py", f"lib/{new}.py")
        repo.commit()
    start(repo, {}, "lib/util.py")
    if is_reused_name_moved:
        move(repo, "lib/util.py", "lib/other.py")
        repo.commit()
    assert stale(repo) == {"lib/one.py": "lib/final.py"}


def test_a_file_that_was_split_is_still_only_suggested_after_its_larger_part_moves_on(repo):
    start(repo, {"AGENTS.md": "See `lib/shop.py`.", "lib/shop.py": code("menu") + code("till", 10)})
    (repo / "lib/shop.py").unlink()
    start(repo, {"lib/menu.py": code("menu"), "lib/till.py": code("till", 10)})
    for old, new in (("lib", "app"), ("app", "core")):
        move(repo, f"{old}/menu.py", f"{new}/menu.py")
        repo.commit()
    assert stale(repo) == {"lib/shop.py": "core/menu.py"}
    assert "Nothing to repair." in repo.ok("fix", *ONLY)


def test_a_file_that_was_deleted_and_written_again_is_only_suggested(repo):
    start(repo, "See `lib/one.py`.", "lib/one.py")
    move(repo, "lib/one.py", "lib/util.py")
    repo.commit()
    remove(repo, "lib/util.py")
    start(repo, {"lib/util.py": code("another")})
    assert stale(repo) == {"lib/one.py": "lib/util.py"}
    assert "Nothing to repair." in repo.ok("fix", *ONLY)


@pytest.mark.parametrize(("typed", "changed"), [("AGENTS.md", "sub/AGENTS.md"), ("rule:AGENTS.md", "AGENTS.md")])
def test_a_typed_path_counts_from_the_current_folder(repo, typed, changed):
    start(repo, dict.fromkeys(("AGENTS.md", "sub/AGENTS.md"), "See `lib/a.ts`."), "lib/a.ts")
    move(repo, "lib", "core")
    repo.commit()
    Repo(repo / "sub").ok("fix", typed)
    assert repo.git("diff", "--name-only") == changed


@pytest.mark.parametrize(
    ("old", "new"),
    [(".cursor/rules/api.md", ".cursor/rules/api.mdc"), (".claude/skills/api.md", ".claude/skills/api/SKILL.md")],
)
def test_a_renamed_file_survives_commit_a(repo, old, new):
    text = "---\nname: api\ndescription: The API\nalwaysApply: true\n---\nImportant.\n"
    start(repo, {old: text})
    repo.ok("fix")
    assert repo.git("diff", "--cached") == ""
    repo.git("commit", "-qam", "Repair")
    assert repo.git("ls-tree", "-r", "--name-only", "HEAD").split() == [new, ".gitignore"]
    assert repo.git("show", f"HEAD:{new}") == text.strip()


SKILL = ".claude/skills/bake/SKILL.md"


def sh(*lines):
    return "\n".join(("```sh", *lines, "```"))


def tell(repo, text, moves, page="AGENTS.md", **more):
    """`moves` is like "lib/a.ts>core/a.ts lib/kept.ts lib/gone.ts>"."""
    steps = [step.partition(">") for step in moves.split()]
    start(repo, {page: text}, *(old for old, _, _ in steps), **more)
    for old, arrow, new in steps:
        if new:
            move(repo, old, new)
        elif arrow:
            (repo / old).unlink()
    repo.commit("Move")


WEB = "apps/web/src/x.ts>apps/shop/web/src/x.ts apps/web/y.ts>apps/shop/web/y.ts"
GROUP = "app/shop/page.tsx>app/(shop)/page.tsx app/z.ts"
OWN_SCRIPT = ".claude/skills/bake/bin/go.sh>tools/go.sh"
REPAIRED = {
    "only the cd": (sh("cd apps/web && npx tsx src/x.ts"), WEB, sh("cd apps/shop/web && npx tsx src/x.ts")),
    "a lone cd": (sh("cd apps/web", "cat src/x.ts y.ts"), WEB, sh("cd apps/shop/web", "cat src/x.ts y.ts")),
    "after a clone": (
        sh("git clone x && cd x", "cd web", "sh a/b.sh"),
        "web/a/b.sh>c.sh web/d",
        sh("git clone x && cd x", "cd web", "sh ../c.sh"),
    ),
    "out of a cd": ("`cd web && cat lib/a.ts`", "web/lib/a.ts>core/a.ts web/b.ts", "`cd web && cat ../core/a.ts`"),
    "in quotes": ("It's `cat 'app/shop/page.tsx'`", GROUP, "It's `cat 'app/(shop)/page.tsx'`"),
    "no command": ("See `app/shop/page.tsx`.", GROUP, "See `app/(shop)/page.tsx`."),
    "a program": (sh("bin/go.sh --all"), "bin/go.sh>go.sh", sh("./go.sh --all")),
    "a link from the root": ("[a](docs/a.md)", "docs/a.md>guides/a.md", "[a](../../../guides/a.md)", SKILL),
    "a link from the top": ("[a](/.github/a.md)", ".github/a.md>docs/a.md", "[a](/docs/a.md)", SKILL),
    "a way up": ("`sh ../.claude/a.sh`", ".claude/a.sh>.claude/bin/a.sh", "`sh ../.claude/bin/a.sh`", SKILL),
    "all Go packages below": ("`go test ./api/...`", "api/a.go>rest/a.go", "`go test ./rest/...`"),
    "a comment": (sh("make all # or: sh bin/a.sh"), "bin/a.sh>tools/a.sh", sh("make all # or: sh tools/a.sh")),
    "a label": ("[a.md](docs/a.md#top)", "docs/a.md>docs/b.md", "[b.md](docs/b.md#top)"),
    "a label in code": ("[`docs/a.md`](docs/a.md)", "docs/a.md>guides/b.md", "[`guides/b.md`](guides/b.md)"),
    "the skill's folder": (
        "`${CLAUDE_SKILL_DIR}/bin/go.sh`",
        OWN_SCRIPT,
        "`${CLAUDE_SKILL_DIR}/../../../tools/go.sh`",
        SKILL,
    ),
    "in quotes before it": ('`sh "$HERE"/bin/go.sh`', OWN_SCRIPT, '`sh "$HERE"/../../../tools/go.sh`', SKILL),
    "the project's folder": (
        "`$CLAUDE_PROJECT_DIR/web/a.sh`",
        "web/a.sh>web/bin/a.sh",
        "`$CLAUDE_PROJECT_DIR/web/bin/a.sh`",
        "web/AGENTS.md",
    ),
    "an end that is not unique": ("`jobs/a.py`", "api/jobs/a.py>api/tasks/a.py web/tasks/a.py", "`api/tasks/a.py`"),
    "all on a line": (
        "`lib/a.ts`, lib/b.ts and [a](lib/a.ts), or `lib/a.ts` again",
        "lib/a.ts>core/a.ts lib/b.ts>util/c.ts",
        "`core/a.ts`, util/c.ts and [a](core/a.ts), or `core/a.ts` again",
    ),
    "a label with a line": ("[a.py:3](lib/a.py#L3)", "lib/a.py>lib/b.py", "[b.py:3](lib/b.py#L3)"),
    "a program with no suffix": (sh("bin/go --all"), "bin/go>go", sh("./go --all")),
    "a drawn entry": ("```\nlib/\n├── a.ts\n```", "lib/a.ts>lib/core/a.ts lib/b.ts", "```\nlib/\n├── core/a.ts\n```"),
    "a tree's column": (
        "```\nlib/\n├── menus/   # dishes\n├── prices/  # cents\n├── tax/     # rates\n└── till/    # cash\n```",
        "lib/menus/a.ts>lib/menu/a.ts lib/prices/a.ts lib/tax/a.ts>lib/taxes/a.ts lib/till/a.ts",
        "```\nlib/\n├── menu/    # dishes\n├── prices/  # cents\n├── taxes/   # rates\n└── till/    # cash\n```",
    ),
    "a table's column": (
        "| File                | Has  |\n|---------------------|------|\n| `lib/a.ts` lib/b.ts | Menu |\n",
        "lib/a.ts>x/a.ts lib/b.ts>y/b.ts",
        "| File                | Has  |\n|---------------------|------|\n| `x/a.ts` y/b.ts     | Menu |\n",
    ),
    "beside a log, a mark, an address and a namesake": (
        "`lib/a.ts`\n\n2026-01-02: wrote `lib/a.ts`\n\n`lib/a.ts` <!-- living-memory: ignore -->\n\n"
        "https://example.com/lib/a.ts and `web/lib/b.ts`",
        "lib/a.ts>core/a.ts web/lib/b.ts",
        "`core/a.ts`\n\n2026-01-02: wrote `lib/a.ts`\n\n`lib/a.ts` <!-- living-memory: ignore -->\n\n"
        "https://example.com/lib/a.ts and `web/lib/b.ts`",
    ),
    "wide characters": (
        "```\nlib/\n├── menu.ts    # dishes\n└── till.ts    # cash\n```",
        "lib/menu.ts>lib/菜单表.ts lib/till.ts",
        "```\nlib/\n├── 菜单表.ts  # dishes\n└── till.ts    # cash\n```",
    ),
    "a label that stays right": ("[`a.md`](docs/a.md)", "docs/a.md>guides/a.md", "[`a.md`](guides/a.md)"),
    "a drawn folder": ("```\nlib/\n  a.ts\n```", "lib/a.ts>src/core/a.ts", "```\nsrc/core/\n  a.ts\n```"),
}


@pytest.mark.parametrize("story", REPAIRED.values(), ids=REPAIRED)
def test_the_new_text_leads_there_from_where_its_reader_stands(repo, story):
    text, moves, expected, page = (*story, "AGENTS.md")[:4]
    tell(repo, text, moves, page)
    said = repo.ok("fix", *ONLY)
    assert repo.read(page) == expected
    assert "Left" not in said
    assert stale(repo) == {}


LEFT = {
    "did not move along": (
        sh("cd apps/web && cat src/x.ts src/a.ts"),
        f"{WEB} apps/web/src/a.ts>apps/shop/web/src/b.ts",
    ),
    "counts from is gone": (sh("cd ui && cat src/x.ts"), "ui/src/x.ts>web/src/x.ts"),
    "another type of file": (sh("node bin/seed.js"), "bin/seed.js>bin/seed.ts"),
    "cannot stand there": ('---\ndescription: "Run `cat app/shop/page.tsx`"\n---\n', GROUP, SKILL),
    "may also mean": ("`src/config.ts`", "a/src/config.ts>a/src/settings.ts b/src/config.ts>b/src/options.ts"),
    "record of the past": ("The clock was in `lib/a.ts`.", "lib/a.ts>core/a.ts"),
    "characters that cannot": (sh("npx eslint app/shop/page.tsx"), GROUP),
    "says something else": ("Look in `lib/a.ts`.", "lib/a.ts>lib/disabled/a.ts"),
    "than the old one": ("`legacy/a.ts` is slow.", "legacy/a.ts>core/a.ts"),
    "forbids or denies": ("Put no helpers in `src/utils/`.", "src/utils/a.ts>src/lib/a.ts"),
    "does not fit its column": (
        "```\nlib/\n├── tax/   # rates\n└── till/  # cash\n```",
        "lib/tax/a>lib/duties_due/a lib/till/a",
    ),
    "any file of that name": ("Copy `app.json` first.", "app.json>web/app.json"),
    "also names src/jobs/, which is gone": (
        "See `src/jobs/` and `lib/a.ts`.",
        "lib/a.ts>core/a.ts src/jobs/b.ts>attic/jobs/b.ts",
    ),
    "fit its column.": ("```\n┌──────────┐\n│ lib/a.ts │\n└──────────┘\n```", "lib/a.ts>core/a.ts"),
    "text does not fit": ("```\nlib/\n├── a.ts\t# menu\n```", "lib/a.ts>lib/dishes.ts"),
    "that this file describes": ("- [a.ts](a.ts): prices", "lib/a.ts>server/a.ts", "lib/AGENTS.md"),
    "A tool writes": ("<!-- BEGIN:tool-rules -->\n[a](lib/a.ts)\n<!-- END:tool-rules -->", "lib/a.ts>core/a.ts"),
    "merged into another": ("Plans are in `plans/`.", "plans/a.md>notes/a.md notes/b.md"),
    "A bare name": ("Keep `main.rs` short.", "src/main.rs>src/bin/cli.rs"),
    "counts on the depth": (sh("cd apps/web && npm ci", "cd ../.."), WEB),
    "finds its definition": ("See [lib/a.md].\n\n[lib/a.md]: https://example.com", "lib/a.md>core/a.md"),
    "leads to this heading": ("[Menu](#libapy)\n\n## `lib/a.py`", "lib/a.py>core/a.py"),
    "both may be meant": ("- Yes: `core/a.js`\n- Or: `lib/a.js`", "lib/a.js>core/a.js"),
    "left the folder": ("- `http/`: adapters", "lib/http/a.ts>server/http/a.ts lib/b.ts", "lib/AGENTS.md"),
    "may still be right": (sh("bun db/seed.ts"), "db/seed.ts>web/db/seed.ts"),
    "where to make it": ("Create `docs/a.md` first.", "docs/a.md>audits/b.md"),
    "as an example": ("Example: `docs/a/b.md` has the id a/b.", "docs/a/b.md>docs/c/b.md"),
    "another branch": ("```\nlib/\n  a.ts\n  core/\n```", "lib/a.ts>lib/core/a.ts lib/core/b.ts"),
    "would not be read": ("Keep it in `src/menu`.", "src/menu/a.ts>dishes/a.ts"),
    "lead to something else": ("`lib/a.ts`", "web/lib/a.ts>core/b.ts web/core/b.ts", "web/AGENTS.md"),
}


@pytest.mark.parametrize(("reason", "story"), LEFT.items(), ids=LEFT)
def test_what_fails_the_proof_is_left_with_the_reason(repo, reason, story):
    tell(repo, *story)
    before = repo.files()
    said = repo.ok("fix", *ONLY)
    assert repo.files() == before
    assert reason in said.partition("Left for a person")[2]


HALVES = {
    "an output": ("`db/a.sql`", sh("dump > db/a.sql")),
    "an output in the same folder": ("", sh("cp db/a.sql db/copy.sql")),
    "a command's other half": ("", sh("test -f db/a.sql && cat db/a.sql")),
    "a code example": ("`db/a.sql`", "```python\nopen('./db/a.sql')\n```"),
    "the front matter": ("---\nallowed-tools: Bash(cat db/a.sql)\n---", "`cat db/a.sql`"),
    "a line that is left": ("`db/a.sql`", "Create `db/a.sql` first."),
    "a line that is not reported": ("`db/a.sql`", "<!-- Start at a.sql. -->"),
}


@pytest.mark.parametrize("parts", HALVES.values(), ids=HALVES)
def test_a_reference_is_repaired_everywhere_in_its_file_or_nowhere(repo, parts):
    text = "\n\n".join((*parts, "The menu is in `lib/@`.")).strip()
    tell(repo, text.replace("@", "a.ts"), "db/a.sql>sql/b.sql lib/a.ts>lib/b.ts")
    assert "has the old text too" in repo.ok("fix", *ONLY)
    assert repo.read("AGENTS.md") == text.replace("@", "b.ts")
    assert stale(repo) == {"db/a.sql": "sql/b.sql"}


@pytest.mark.parametrize(("line", "is_repaired"), [("Prices are in `lib/a.ts`.", False), ("[Prices](lib/a.ts)", True)])
def test_a_line_that_is_newer_than_the_move_is_repaired_only_in_its_links(repo, line, is_repaired):
    tell(repo, "# Shop", "lib/a.ts>core/a.ts")
    start(repo, f"# Shop\n\n{line}")
    assert stale(repo) == {"lib/a.ts": "core/a.ts"}
    repo.ok("fix", *ONLY)
    assert ("core/a.ts" in repo.read("AGENTS.md")) == is_repaired


def test_a_file_that_lost_what_the_line_names_is_left(repo):
    function = "function openTill() {}\n"
    start(repo, {"AGENTS.md": "`openTill` is in `lib/a.ts`.", "lib/a.ts": code("a") + function, "till.ts": ""})
    (repo / "lib/a.ts").unlink()
    start(repo, {"core/a.ts": code("a"), "till.ts": function})
    assert "no longer has a name that the line gives" in repo.ok("fix", *ONLY)


def test_a_glob_whose_files_were_put_away_is_left(repo):
    tell(repo, "---\nglobs: api/**\n---\n", "api/a.ts>deprecated/api/a.ts", ".cursor/rules/api.mdc")
    assert "say something else" in repo.ok("fix")


@pytest.mark.parametrize(
    ("other", "text", "is_renamed"),
    [
        ("tests/test_skills.py", "read('.claude/skills/bake.md')", False),
        ("tests/test_skills.py", "read(SKILLS / 'bake.md')", False),
        ("src/deep/down/list.js", "glob('.claude/skills/*.md')", False),
        ("CLAUDE.md", "```python\nopen('.claude/skills/bake.md')\n```", False),
        ("tests/test_docs.py", "read('docs/bake.md'); read('prebake.md')", True),
        ("CLAUDE.md", "See `.claude/skills/bake.md`.", True),
    ],
)
def test_a_misnamed_file_keeps_its_name_while_something_else_relies_on_it(repo, other, text, is_renamed):
    start(repo, {".claude/skills/bake.md": "---\nname: bake\ndescription: Bakes\n---\nBake.", other: text})
    said = repo.ok("fix")
    assert (repo / SKILL).exists() == is_renamed
    assert (f"Its name is also in {other}" in said) != is_renamed


def test_a_script_is_mended_by_the_repair_of_its_folder(repo):
    start(repo, {"AGENTS.md": "`npm run dev --prefix apps/web`", "apps/web/package.json": scripts("dev")})
    move(repo, "apps/web", "apps/shop")
    repo.commit()
    assert "Would repair 2 findings." in repo.ok("fix", "--dry-run", *ONLY)


MANIFESTS = {
    "npm run": ("package.json", '{"scripts": {"NAME": "eslint .", "build": "tsc"}}'),
    "make": ("Makefile", ".PHONY: NAME\nNAME: build ## NAME it\n\truff .\nbuild:\n\tcc a.c\n"),
    "just": ("justfile", "NAME flag='':\n    ruff .\nbuild:\n    cc a.c\n"),
    "task": ("Taskfile.yml", "tasks:\n  NAME:\n    desc: NAME it\n    cmds: [ruff .]\n  build: cc a.c\n"),
}


@pytest.mark.parametrize("tool", MANIFESTS)
def test_a_script_that_was_renamed_with_its_command_unchanged(repo, tool):
    path, text = MANIFESTS[tool]
    for name in ("lint", "style", "tidy"):
        start(repo, {"AGENTS.md": f"Run `{tool} lint` first.", path: text.replace("NAME", name)})
    assert stale(repo) == {f"{tool} lint": f"{tool} tidy"}
    repo.ok("fix", *ONLY)
    assert repo.read("AGENTS.md") == f"Run `{tool} tidy` first."


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ({"audit": "vitest"}, "`npm run audit` `pnpm run audit --watch`"),
        ({"unit": "vitest"}, "`npm run unit` `pnpm unit --watch`"),
        ({"unit": "vitest run"}, None),
        ({"unit": "vitest", "spec": "vitest"}, None),
    ],
)
def test_a_renamed_script_stays_runnable_and_is_never_guessed(repo, after, expected):
    text = "`npm test` `pnpm test --watch`"
    for commands in ({"test": "vitest"}, after):
        start(repo, {"AGENTS.md": text, "package.json": json.dumps({"scripts": commands})})
    repo.ok("fix", *ONLY)
    assert repo.read("AGENTS.md") == (expected or text)


def test_a_line_that_a_person_must_mend_is_shown(repo):
    long = f"{'Some words. ' * 30}Then read `lib/b.ts`\x1b[2J. {'More words. ' * 30}"
    tell(repo, f"- The menu is in\t`lib/a.ts`.\n- {long}\n- Prices: `lib/c.ts`", "lib/a.ts> lib/b.ts> lib/c.ts>c/c.ts")
    for command in (("check",), ("hook",), ("fix", "--dry-run")):
        short, cut = (line.strip() for line in repo.ok(*command, *ONLY).splitlines() if line.strip().startswith(">"))
        assert short == "> - The menu is in `lib/a.ts`."
        assert cut.startswith("> ...") and cut.endswith("...") and r"read `lib/b.ts`\x1b[2J" in cut
        assert len(cut) < 180


def test_the_summary_says_how_many_fix_can_repair(repo):
    tell(repo, "`lib/a.ts` `lib/b.ts`\n`lib/c.ts`", "lib/a.ts>core/a.ts lib/b.ts>core/b.ts lib/c.ts>")
    assert "(3 stale references; fix can repair 2)" in repo.ok("check", *ONLY)
    assert "Repaired 2 findings." in repo.ok("fix", *ONLY)
    assert "(1 stale reference)" in repo.ok("check", *ONLY)


def test_a_generated_file_is_left_and_its_source_is_named(repo):
    line = "The menu is in `lib/a.ts`.\n"
    made = f"<!-- Generated by Ruler. DO NOT EDIT. -->\n{line}"
    tell(repo, made, "lib/a.ts>core/a.ts", **{"CLAUDE.md": made, "rules/main.txt": line})
    said = repo.ok("fix", *ONLY)
    assert repo.git("status", "--porcelain") == ""
    assert said.count("so mend its source and run that tool. The same line is in rules/main.txt.") == 2


API = "src/api/a.ts>server/api/a.ts src/api/a.test.ts>server/api/a.test.ts"
RULES = {
    ".claude/rules/api.md": '---\npaths:\n  - "{}"\n  - "{}"\n---\nBe brief.',
    ".cursor/rules/api.mdc": "---\nglobs: {},{}\n---\nBe brief.",
}


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    ("exclusion", "expected"),
    [("!src/api/*.test.ts", "!server/api/*.test.ts"), ("!src/api/new/*", "!server/api/new/*"), ("!**/*.test.ts",) * 2],
)
def test_a_globs_exclusions_move_with_it(repo, rule, exclusion, expected):
    tell(repo, RULES[rule].format("src/api/**/*.ts", exclusion), API, rule)
    start(repo, {}, "server/api/later.ts")
    repo.ok("fix")
    assert repo.read(rule) == RULES[rule].format("server/api/**/*.ts", expected)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    ("exclusion", "more", "other"),
    [
        ("!docs/*", "server/api/old.ts", "server/api/old.ts"),
        ("!docs/*", "server/api/x/a.ts", "server/api/x/a.ts"),
        ("!docs/*", "lib/b.ts>server/api/b.ts", "server/api/b.ts"),
        ("!docs/*", "src/api/c.ts>lib/c.ts", "lib/c.ts"),
        ("!server/api/a.ts", "", "server/api/a.ts"),
    ],
)
def test_a_glob_is_left_if_the_rule_would_match_other_files(repo, rule, exclusion, more, other):
    text = RULES[rule].format("src/api/**/*.ts", exclusion)
    tell(repo, text, f"{API} {more}", rule)
    said = repo.ok("fix")
    assert repo.read(rule) == text
    assert f"would not treat {other} as it did" in said


def test_a_file_keeps_its_name_if_a_generated_file_would_have_to_change(repo):
    rule = {".cursor/rules/api.md": "---\nalwaysApply: true\n---\nImportant."}
    start(repo, {**rule, "AGENTS.md": "<!-- Generated by a tool. -->\nRead [it](.cursor/rules/api.md)."})
    assert "Left for a person (1)" in repo.ok("fix")
    assert repo.git("status", "--porcelain") == ""


def test_a_path_that_a_program_still_names_is_left(repo):
    program = {"app.py": "open('config/a.yaml')"}
    tell(repo, "`config/a.yaml`\n`config/b.yaml`", "config/a.yaml>etc/a.yaml config/b.yaml>etc/b.yaml", **program)
    assert "A program still names the old path" in repo.ok("fix", *ONLY)
    assert repo.read("AGENTS.md") == "`config/a.yaml`\n`etc/b.yaml`"


@pytest.mark.parametrize(
    ("tool", "before", "after"),
    [
        ("make", "lint: ENV=a\nlint:\n\tgo $(ENV)\n", "tidy: ENV=b\ntidy:\n\tgo $(ENV)\n"),
        ("make", "lint:\n\tgo build ./cmd/$@\n", "tidy:\n\tgo build ./cmd/$@\n"),
        ("just", "lint:\n  cd a\n\n  ruff\n", "tidy:\n  cd a\n\n  rm b\n"),
        ("make", "lint:\n\tcd a\n\n# Then:\n\truff\n", "tidy:\n\tcd a\n\n# Then:\n\trm b\n"),
        ("just", "lint:\n  ruff\n", "[no-cd]\ntidy:\n  ruff\n"),
        ("npm run", '{"scripts": {"lint": "a", "prelint": "b"}}', '{"scripts": {"tidy": "a", "prelint": "b"}}'),
        ("npm run", '{"scripts": {"lint": "a"}}', '{"scripts": {"tidy up": "a"}}'),
    ],
)
def test_the_same_words_are_no_rename_if_they_now_do_something_else(repo, tool, before, after):
    for text in (before, after):
        start(repo, {"AGENTS.md": f"Run `{tool} lint` first.", MANIFESTS[tool][0]: text})
    assert stale(repo) == {f"{tool} lint": None}


def test_two_equal_files_that_changed_as_they_moved_are_not_told_apart(repo):
    start(repo, {"AGENTS.md": "`plans/a.md`", "plans/a.md": code("a"), "next/a.md": code("a")}, "plans/b", "next/b")
    remove(repo, "plans/a.md", "next/a.md")
    repo.git("reset", "-q", "--soft", "HEAD~")
    start(repo, {"docs/one/a.md": f"{code('a')}one", "docs/two/a.md": f"{code('a')}two"})
    assert "History leaves doubt" in repo.ok("fix", *ONLY)


def test_a_link_in_a_symlinked_file_keeps_to_the_name_under_which_it_worked(repo):
    symlink(repo / "AGENTS.md", ".ai/main.md")
    tell(repo, "[a](docs/a.md)", "docs/a.md>guides/a.md", ".ai/main.md")
    repo.ok("fix", *ONLY)
    assert repo.read(".ai/main.md") == "[a](guides/a.md)"


@pytest.mark.parametrize(
    ("top", "is_generated"),
    [
        ("**AUTO-GENERATED FILE - DO NOT EDIT**", True),
        ("# Shop\n\nThis file is auto-generated by `make docs`.", True),
        ("> **Note:** Generated from the rules.", True),
        ("# Shop\n\n> Never edit generated files by hand.", False),
        ("# Rules - generated by rulesync, do not edit", True),
        ("- Auto-generated code must not be edited.", False),
        ("> The client is auto-generated.", False),
    ],
)
def test_a_file_is_generated_if_it_says_so_of_itself(repo, top, is_generated):
    tell(repo, f"{top}\n\nSee `lib/a.ts`.", "lib/a.ts>core/a.ts")
    assert ("A tool writes" in repo.ok("fix", *ONLY)) == is_generated


def test_a_glob_whose_files_went_to_two_places_in_turn_is_left(repo):
    rule = ".cursor/rules/pages.mdc"
    tell(repo, "---\nglobs: pages/**\n---\n", "pages/a.ts>shop/pages/a.ts pages/b.ts", rule)
    move(repo, "pages", "admin/pages")
    repo.commit()
    assert "would not treat shop/pages/a.ts as it did" in repo.ok("fix")


def test_a_rename_that_git_cannot_be_told_of_is_named(repo):
    start(repo, {".cursor/rules/api.md": "---\nalwaysApply: true\n---\nImportant."})
    repo.write(".git/index.lock")
    said = repo.ok("fix")
    assert "Add .cursor/rules/api.mdc to git yourself" in said
    assert "Repaired 1 finding." in said


def test_a_rename_mends_the_links_in_other_documents(repo):
    text = "[It](../.cursor/rules/api.md) was `.cursor/rules/api.md`."
    start(repo, {".cursor/rules/api.md": "---\nalwaysApply: true\n---\nImportant.", "docs/a.md": text})
    repo.ok("fix")
    assert repo.read("docs/a.md") == text.replace("api.md)", "api.mdc)")


def test_a_link_from_here_breaks_when_its_file_moves_down(repo):
    tell(repo, "[a](./docs/a.md)", "docs/a.md")
    move(repo, "AGENTS.md", "kitchen/AGENTS.md")
    repo.commit()
    repo.ok("fix", *ONLY)
    assert repo.read("kitchen/AGENTS.md") == "[a](../docs/a.md)"


def test_a_chain_of_scripts_goes_past_a_name_that_was_used_again(repo):
    for commands in ({"lint": "a"}, {"unit": "a"}, {"spec": "a"}, {"spec": "a", "unit": "rm -r data"}):
        start(repo, {"AGENTS.md": "`npm run lint`", "package.json": json.dumps({"scripts": commands})})
    assert stale(repo) == {"npm run lint": "npm run spec"}


def test_a_generated_skills_other_files_are_left_too(repo):
    signed = {SKILL: f"{'Words. ' * 100}\n\nThis skill was generated by [Repomix](https://example.com)\n"}
    tell(repo, "See `lib/a.ts`.", "lib/a.ts>core/a.ts", ".claude/skills/bake/files.md", **signed)
    assert "A tool writes" in repo.ok("fix", *ONLY)


def test_one_stray_among_many_files_keeps_a_glob_as_it_is(repo):
    moves = " ".join(f"api/f{n}.ts>{'lib' if n == 101 else 'server'}/f{n}.ts" for n in range(130))
    tell(repo, "---\nglobs: api/**\n---\n", moves, ".cursor/rules/api.mdc")
    assert "would not treat lib/f101.ts as it did" in repo.ok("fix")


LICENCE = "".join(f"# Licensed under the Bakers' Licence, clause {number}.\n" for number in range(40))


@pytest.mark.parametrize(
    ("new", "text", "suggestion"),
    [
        ("search/words.py", code("words", 4), None),
        ("search/cards.py", code("words", 4), "search/cards.py"),
        ("pay/cash.py", code("cards", 2) + code("cash", 2), "pay/cash.py"),
    ],
)
def test_a_file_that_shares_little_but_a_licence_header_is_not_the_old_one(repo, new, text, suggestion):
    start(repo, {"AGENTS.md": "`pay/cards.py`", "pay/cards.py": LICENCE + code("cards", 4)}, "pay/tax.py")
    (repo / "pay/cards.py").unlink()
    start(repo, {new: LICENCE + text})
    assert stale(repo) == {"pay/cards.py": suggestion}
    assert "Nothing to repair." in repo.ok("fix", *ONLY)


def test_a_folder_is_not_followed_by_a_file_that_kept_neither_name_nor_text(repo):
    start(repo, {"AGENTS.md": "`src/pay/`", "src/pay/cards.py": LICENCE + code("cards", 4)})
    (repo / "src/pay/cards.py").unlink()
    start(repo, {"src/search/words.py": LICENCE + code("words", 4)})
    assert stale(repo) == {"src/pay/": "src/search/"}
    assert "Nothing to repair." in repo.ok("fix", *ONLY)


@pytest.mark.parametrize("other", ["python -m shop.seed", "from shop import seed", "require('../shop/seed')"])
def test_a_module_is_not_repaired_under_one_spelling_alone(repo, other):
    tell(repo, f"`shop/seed.py`\n\n```json\n{other}\n```", "shop/seed.py>shop/db/seed.py")
    assert "Line 4 has the old text too" in repo.ok("fix", *ONLY)


def test_a_path_is_not_repaired_beside_one_that_must_be_left(repo):
    text = "`lib/menu.py` reads `shop/seed.py`.\n\n```json\npython -m shop.seed\n```"
    tell(repo, text, "lib/menu.py>core/menu.py lib/kept.py shop/seed.py>shop/db/seed.py")
    assert "Line 1 also names shop/seed.py" in repo.ok("fix", *ONLY)
    assert repo.read("AGENTS.md") == text


@pytest.mark.parametrize(("name", "other"), [("lint", "yarn lint"), ("lint:js", "concurrently npm:lint:js")])
def test_a_script_is_not_repaired_for_one_runner_alone(repo, name, other):
    for script in (name, "tidy"):
        start(repo, {"AGENTS.md": f"`npm run {name}`\n\n```json\n{other}\n```", "package.json": scripts(script)})
    assert "Line 4 has the old text too" in repo.ok("fix", *ONLY)


@pytest.mark.parametrize(
    ("new", "is_repaired"),
    [("scripts/push.sh", True), ("hooks/paused/push.sh", False), ("hooks/_push.sh", False), ("later/push.sh", False)],
)
def test_a_hook_follows_its_script_only_to_a_usual_place(repo, new, is_repaired):
    hook = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh hooks/push.sh"}]}]}}
    tell(repo, json.dumps(hook), f"hooks/push.sh>{new}", ".claude/settings.json")
    assert stale(repo) == {"hooks/push.sh": new}
    repo.ok("fix", *ONLY)
    assert (new in repo.read(".claude/settings.json")) == is_repaired


def test_a_rule_that_was_renamed_out_of_use_is_not_renamed_back(repo):
    start(repo, {".cursor/rules/push.mdc": "---\nalwaysApply: true\n---\nPush."})
    move(repo, ".cursor/rules/push.mdc", ".cursor/rules/push.md")
    repo.commit()
    assert "switched off on purpose" in repo.ok("fix")


def test_a_flat_skill_with_an_image_in_html_is_not_moved(repo):
    start(repo, {".claude/skills/bake.md": '---\nname: bake\ndescription: Bakes\n---\n<img src="oven.png">'})
    assert "links in HTML" in repo.ok("fix")


def test_one_file_of_a_deleted_folder_is_not_followed_into_a_new_folder(repo):
    start(repo, {"AGENTS.md": "`pay/Dockerfile`", "pay/Dockerfile": code("image")}, "pay/cards.py")
    repo.git("rm", "-rq", "pay")
    start(repo, {"search/Dockerfile": code("image")}, "search/words.py")
    assert "History leaves doubt" in repo.ok("fix", *ONLY)


def test_settings_under_another_name_and_with_another_value_are_only_suggested(repo):
    start(repo, {"AGENTS.md": "`conf/eu.yml`", "conf/eu.yml": code("base") + "region: eu"})
    (repo / "conf/eu.yml").unlink()
    start(repo, {"conf/us.yml": code("base") + "region: us"})
    assert "History leaves doubt" in repo.ok("fix", *ONLY)


def test_the_files_of_a_finished_phase_are_a_record(repo):
    tell(repo, "# Shop\n\n## Phase 2: Menus -- COMPLETE\n\n- `lib/a.ts`", "lib/a.ts>core/a.ts")
    assert stale(repo) == {}
