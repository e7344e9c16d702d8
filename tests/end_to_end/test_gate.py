"""The gate lets a commit by if it cannot change a verdict, and never changes what is said."""

import random
import shutil
import sys
from pathlib import Path

import pytest
from naming_story import code, move, scripts, start

import living_memory
from sessions import Home, ran_skill
from story import SIX, rounds, row

MEMORY = """# Shop
Prices are in `lib/menu.ts`, and pages in `web/`. Start at `main.py`. See [it](docs/a.md#heat).
Call `parse_prices` and `OtherApi`, with `prefs.toml`. Run `npm run lint`. Mind `old/gone.ts`.
- One.
- Two.
- Three.
"""
FILES = {
    **dict.fromkeys(("AGENTS.md", "CLAUDE.md"), MEMORY),
    ".claude/rules/web.md": "---\npaths: web/**\n---\nBe quick.\n",
    ".claude/skills/bake/SKILL.md": "---\nname: bake\ndescription: Bakes.\n---\nBake.\n",
    "app/till.py": "def parse_prices():\n    return open('prefs.toml')\n",
    "docs/a.md": "# Heat\nHot.\n",
    "package.json": scripts("lint"),
}
PATHS = ("lib/menu.ts", "web/a.ts", "web/b.ts", "app/main.py", "prefs.toml", "old/gone.ts", "misc/a.ts", "misc/b.py")


@pytest.fixture
def shop(repo, monkeypatch):
    monkeypatch.setenv("LIVING_MEMORY_DEBUG", "1")
    start(repo, FILES, *PATHS)
    repo.git("rm", "-q", "old/gone.ts")
    repo.commit()
    for _ in range(2):
        repo.run("hook", "--sync")
    return repo


def hook(repo, *command):
    """Whether it stopped at the gate, and what it said."""
    repo.git("add", "-A")
    done = repo.run(*command or ("hook", "--sync"))
    gate, _, errors = done.err.partition("\n")
    return gate == "gate: passed", done.out + errors


def without_a_stamp(repo):
    twin = repo.copy(repo.root.with_name("twin"))
    shutil.rmtree(twin / ".git/living-memory/cache", ignore_errors=True)
    said = hook(twin)[1]
    shutil.rmtree(twin.root)
    return said


def test_commits_that_add_files_edit_code_land_and_merge_pass(shop):
    shop.git("checkout", "-qb", "side")
    start(shop, {"misc/side.py": "x = 1"})
    shop.git("checkout", "-q", "main")
    for number, path in enumerate(("app/till.py", "lib/menu.ts", "lib/new.ts", "new/folder/a.py", "NEWS.md")):
        shop.write(path, (shop.read(path) if (shop / path).exists() else "") + "more = 1\n")
        assert hook(shop) == (True, "2 known findings: living-memory check\n")
        shop.commit(f"feat: more (#{number})")
        shop.wait(1)
    shop.git("merge", "-q", "--no-commit", "--no-ff", "side")
    assert hook(shop)[0]
    shop.commit("Merge pull request #9 from us/side")
    (shop / "misc/a.ts").unlink()
    assert hook(shop)[0]


def test_a_merge_is_news_when_its_branch_added_and_removed_a_named_file(repo, monkeypatch):
    monkeypatch.setenv("LIVING_MEMORY_DEBUG", "1")
    start(repo, "Taxes are in `lib/tax.ts`.\n", "lib/menu.ts")
    repo.git("checkout", "-qb", "side")
    start(repo, {}, "lib/tax.ts", "misc/side.py")
    (repo / "lib/tax.ts").unlink()
    repo.commit()
    repo.git("checkout", "-q", "main")
    assert [hook(repo) for _ in range(3)][-1] == (True, "")
    repo.git("merge", "-q", "--no-commit", "--no-ff", "side")
    expected = without_a_stamp(repo)
    assert "names lib/tax.ts" in expected
    assert hook(repo) == (False, expected)


def test_a_new_version_in_a_manifest_passes_and_a_renamed_script_does_not(shop):
    passed = []
    for version, script in (("1.0.0", "lint"), ("1.1.0", "lint"), ("1.2.0", "vet")):
        shop.write("package.json", f'{{"version": "{version}", "scripts": {{"{script}": "x"}}}}')
        shop.write(f".changeset/{version}.md")
        passed.append(hook(shop)[0])
        shop.commit()
    assert passed == [False, True, False]


@pytest.mark.parametrize("command", [("hook",), ("hook", "--only", "stale_references"), ("sync", "--hook")])
def test_every_hook_id_has_the_gate(shop, command):
    assert [hook(shop, *command)[0] for _ in range(2)] == [False, True]


def test_a_bad_option_is_named_on_every_run(shop):
    assert "is not a number of seconds" in hook(shop, "hook", "--sync", "--timeout", "soon")[1]


@pytest.mark.parametrize("place", [".living-memory/.gitignore", "../ignored-everywhere"])
def test_evidence_is_published_once_no_ignore_file_hides_the_ledger(shop, place):
    shop.git("config", "core.excludesFile", shop / "../ignored-everywhere")
    shop.write(place, "ledger/\n")
    shop.run("record", "load", ".claude/skills/bake/SKILL.md")
    for number in range(3):
        shop.write("misc/a.ts", str(number))
        passed, _ = hook(shop)
        shop.commit()
    shop.write(place, "")
    shop.write("misc/a.ts", "more")
    assert (passed, "Staged 1 ledger file." in hook(shop)[1]) == (True, True)


def test_a_new_file_that_only_an_unusable_glob_was_meant_for_is_news(shop):
    start(
        shop, {".claude/rules/two.md": '---\npaths: ["web/**", "docs/a/**", "web/**;docs/**"]\n---\nGo.\n'}, "docs/a/x"
    )
    shop.git("mv", "docs/a.md", "docs/a/a.md")
    shop.commit()
    assert [hook(shop)[0] for _ in range(3)][-1]
    shop.write("docs/b.css")
    assert "cannot match as written" in hook(shop)[1]


def test_a_misnamed_rule_lets_new_code_pass_but_not_a_tool_that_may_load_it(shop):
    start(shop, {".cursor/rules/style.md": "---\nalwaysApply: true\n---\nBe plain.\n"})
    shop.write("misc/new.ts")
    assert [hook(shop)[0] for _ in range(3)][-1]
    shop.write("misc/newer.ts")
    assert hook(shop)[0]
    shop.write("tool.json", '{"rules": ".cursor/rules/style.md"}')
    assert hook(shop) == (False, without_a_stamp(shop))


@pytest.mark.parametrize("path", ["app/till.py", "misc/b.py", "misc/new.py"])
def test_a_known_finding_goes_when_a_staged_change_brings_the_name_back(repo, monkeypatch, path):
    monkeypatch.setenv("LIVING_MEMORY_DEBUG", "1")
    declaration = "def parse_prices():\n    return 1\n"
    start(repo, {"AGENTS.md": "Call `parse_prices`.\n", "app/till.py": declaration}, "misc/b.py")
    start(repo, {"app/till.py": "pass\n"})
    assert [hook(repo) for _ in range(3)][-1] == (True, "1 known finding: living-memory check\n")
    repo.write(path, declaration)
    assert hook(repo) == (False, "")


@pytest.mark.parametrize(
    ("path", "text", "passes"),
    [
        ("app/till.py", "def parse_prices(file):\n    return open('prefs.toml')\n", True),
        ("app/till.py", "# def parse_prices():\nopen('prefs.toml')\n", False),
        ("misc/b.py", "# Like OtherApi\n", True),
        ("tests/test_b.py", "assert not OtherApi\n", True),
        ("tests/test_b.py", "class OtherApi: ...\n", False),
        ("misc/b.py", "OtherApi()\n", False),
    ],
)
def test_a_line_with_a_name_counts_only_if_its_file_loses_or_gains_the_name(shop, path, text, passes):
    shop.write(path, text)
    expected = without_a_stamp(shop)
    assert hook(shop) == (passes, expected)


@pytest.fixture
def transcribed(shop, tmp_path, monkeypatch):
    home = Home(tmp_path / "home", monkeypatch)
    for slug in SIX:
        home.claude(shop)
        shop.mark(slug, every=20)
    session = home.claude(shop)
    shop.ok("record", "--transcripts")
    for number in range(4):
        shop.write("misc/a.ts", str(number))
        hook(shop)
        shop.commit()
    return lambda *records: home.claude(shop, *records, into=session)


def test_new_transcript_passes_unless_it_has_a_load(shop, transcribed):
    transcribed()
    assert hook(shop)[0]
    transcribed(ran_skill("ROOT/.claude/skills/bake"))
    shop.write("misc/a.ts", "more")
    passed, said = hook(shop)
    assert (passed, "Staged 1 ledger file." in said) == (False, True)


@pytest.mark.parametrize(("author", "passes"), [((), True), (("--author", "New <new@example.com>"), False)])
def test_a_new_author_counts_where_cover_is_weighed_against_authors(shop, transcribed, author, passes):
    shop.git("commit", "-q", "--allow-empty", "-m", "Work", *author)
    assert hook(shop)[0] == passes


def test_one_change_to_memory_costs_one_full_run(shop):
    shop.write("docs/a.md", "# Heat\nHotter.\n")
    assert not hook(shop)[0]
    shop.commit()
    shop.write("misc/a.ts", "more")
    assert hook(shop)[0]


@pytest.mark.parametrize("damage", [b"", b"junk", lambda data: data[:-9] + b"x" + data[-8:]])
def test_a_damaged_stamp_means_the_full_run(shop, damage):
    (stamp,) = (shop / ".git/living-memory/cache").glob("stamp-*")
    stamp.write_bytes(damage(stamp.read_bytes()) if callable(damage) else damage)
    assert [hook(shop) for _ in range(2)] == [
        (passed, "2 known findings: living-memory check\n") for passed in (False, True)
    ]


def test_an_upgrade_means_the_full_run_and_a_pass_imports_no_check(shop, tmp_path):
    package = shutil.copytree(Path(living_memory.__file__).parent, tmp_path / "lib/living_memory")

    def errors():
        command = (sys.executable, "-X", "importtime", "-m", "living_memory", "hook", "--now", shop.stamp)
        return shop.spawn(*command, env={"PYTHONPATH": str(package.parent)}).err

    assert "living_memory.checks" in errors()
    assert ("gate: passed" in (said := errors()), "living_memory.checks" in said) == (True, False)
    with (package / "checks/stale_references/__init__.py").open("a") as file:
        file.write("# Newer\n")
    assert "gate: passed" not in errors()


def toggle(repo, path, text=None):
    if (repo / path).exists():
        (repo / path).unlink()
    else:
        repo.write(path, FILES.get(path) or text or code(path))


def swap(repo, path, one, other):
    text = repo.read(path) if (repo / path).exists() else ""
    repo.write(path, text.replace(one, other) if one in text else text.replace(other, one) if other in text else one)


def on_a_branch(repo, dice, *then):
    """Some work on a branch from a little way back, and then that git command."""
    repo.commit()
    here = repo.git("rev-parse", "--abbrev-ref", "HEAD")
    repo.git("checkout", "-qB", side := "main" if here == "side" else "side", "HEAD~2")
    repo.write(dice.choice(("misc/side.ts", "lib/side.ts", "web/side.ts", "pkg/main.py")), str(dice.random()))
    repo.commit(dice.choice(("Work", "Feature-Close: side")))
    if then:
        repo.git("checkout", "-q", here)
        if repo.spawn("git", *then, side).code:
            repo.git(then[0], "--abort")


CHANGES = (
    lambda repo, dice: toggle(repo, dice.choice((*PATHS, *FILES, "pkg/main.py", "pkg/AGENTS.md", "Claude.md"))),
    lambda repo, dice: (repo / "lib").exists() and not (repo / "core").exists() and move(repo, "lib", "core"),
    lambda repo, dice: swap(repo, "app/till.py", *dice.choice([("parse_prices", "read_prices"), ("prefs.toml", "x")])),
    lambda repo, dice: swap(
        repo, "misc/b.py", dice.choice(("def parse_prices(): 1\n", "parsePrices\n", "'prefs.toml'\n")), "\n"
    ),
    lambda repo, dice: swap(repo, *dice.choice([("docs/a.md", "Heat", "Warmth"), ("package.json", "lint", "vet")])),
    lambda repo, dice: swap(repo, dice.choice(("AGENTS.md", "CLAUDE.md")), "- Two.", "- Deux."),
    lambda repo, dice: swap(repo, ".gitignore", "old/\n", "\n"),
    lambda repo, dice: toggle(repo, ".living-memory.yaml", "ignore: [{reference: old/gone.ts, reason: so}]"),
    lambda repo, dice: repo.wait(dice.choice((1, 20, 100))),
    lambda repo, dice: on_a_branch(repo, dice, *dice.choice([(), ("merge", "-q", "--no-edit"), ("rebase", "-q")])),
    lambda repo, dice: repo.git("reset", "-q", "--hard", dice.choice(("HEAD", "HEAD~"))),
)
RECORDS = (
    lambda repo, dice: repo.run(
        "record", "load", dice.choice((".claude/skills/bake/SKILL.md", ".claude/rules/web.md"))
    ),
    lambda repo, dice: repo.store(row(f"k{dice.randrange(3)}", repo.today, dice.choice(("", "2026-02-01")))),
    lambda repo, dice: repo.write(".claude/rules/soon.md", "---\nexpires: 2026-03-01\n---\nSoon.\n"),
    lambda repo, dice: repo.commit(f"Feature-Close: f{dice.randrange(99)}"),
    lambda repo, dice: toggle(repo, ".living-memory/.gitignore", "ledger/\n"),
    lambda repo, dice: repo.close(f"row{dice.randrange(99)}"),
    lambda repo, dice: repo.promote(f"lesson{dice.randrange(3)}", "gone"),
)


@pytest.mark.parametrize("seed", (3, 0, 1, 2)[: rounds(1, thoroughly=4)])  # Only seed 3 also makes records.
def test_the_gate_never_changes_what_is_said(shop, seed):
    dice, passes = random.Random(seed), 0
    shop.pad(3)
    for step in range(45):
        shop.write(dice.choice(("misc/a.ts", f"misc/n{step}.ts", "web/a.ts" if seed % 2 else "misc/c.ts")), f"{step}\n")
        if dice.random() < 0.4:
            dice.choice(CHANGES + RECORDS * (seed % 4 == 3))(shop, dice)
        expected = without_a_stamp(shop)
        passed, said = hook(shop)
        assert said == expected, step
        passes += passed
        if dice.random() < 0.9:
            shop.commit(dice.choice(("Work", f"feat: step {step}")))
            shop.wait(dice.choice((0, 0, 0, 9)))
    assert passes > 3


def test_landings_pass_until_the_window_leaves_a_rules_last_use_behind(shop):
    outcomes = []
    for week in range(32):
        shop.write("misc/a.ts", str(week))
        expected = without_a_stamp(shop)
        outcomes.append(hook(shop))
        assert outcomes[-1][1] == expected
        shop.commit(f"feat: week {week}")
        shop.wait(7)
    assert any("where nothing changed" in said for _, said in outcomes)
    assert sum(passed for passed, _ in outcomes) > 12
