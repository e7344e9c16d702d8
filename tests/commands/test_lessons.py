"""Learnings that a team commits as files."""

import json

import pytest

from story import DATABASE, SIX, TABLE, TABLE_HEAD

LOG = ".learnings/LEARNINGS.md"
ORPHANS, LAG = "learning_orphans", "distillation_lag"


def entry(number, day, *fields, title="Retry once"):
    lines = "\n".join((f"**Logged**: {day}T10:00:00Z", *fields))
    return f"## [LRN-20260110-00{number}] correction\n\n{lines}\n\n### Summary\n{title}\n\n---\n"


def log(repo, *fields, number=1):
    before = repo.read(LOG) if (repo / LOG).exists() else "# Learnings\n\n"
    repo.write(LOG, before + entry(number, repo.today, *fields))


@pytest.fixture
def team(repo):
    repo.write("AGENTS.md", "# Rules\n")
    repo.write(".claude/skills/bake/SKILL.md", "---\nname: bake\ndescription: Bake.\n---\nBake.\n")
    repo.commit("Start")
    repo.wait(10)
    return repo


def test_a_promotion_that_never_happened_until_it_does(team):
    log(team, "**Status**: promoted", "**Promoted**: AGENTS.md")
    team.commit()
    (finding,) = team.check(ORPHANS)["findings"]
    assert (finding["subject"], finding["reason"]) == ("learning:LRN-20260110-001", "never_written")
    assert (finding["path"], finding["line"], finding["reference"]) == (LOG, 3, "AGENTS.md")
    assert "(Retry once)" in finding["message"]
    assert "last changed on 2026-01-05" in finding["message"]
    assert "AGENTS.md, last changed 2026-01-05" in team.ok("explain", "LRN-20260110-001")

    team.write("AGENTS.md", "# Rules\nRetry once.\n")
    assert team.check(ORPHANS)["status"] == "ok"
    assert "Retry once" in team.ok("hook")  # The edit is not staged.
    team.commit()
    assert (team.check(ORPHANS)["summary"], team.ok("hook")) == ("1 promotion judged", "")


@pytest.mark.parametrize(
    "fields",
    [
        "- **Status**: Promoted\n- **Promoted**: `AGENTS.md` (under Testing)",
        "**Status:** promoted (to AGENTS.md)",
        "Status: resolved\n\n### Resolution\n- Promoted to: ./AGENTS.md.",
        "**STATUS**\uff1apromoted\n**Promoted**:\n- [the rules](AGENTS.md)",
        "**Status**: promoted_to_skill\n**Skill-Path**: .claude\\skills\\bake",
        "**Status**: promoted\n**Promoted**: AGENTS.md, .claude/skills/bake/SKILL.md",
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_fields_as_agents_type_them(team, fields, saved):
    team.write(LOG, saved(entry(1, team.today, fields).replace("[LRN-20260110-001]", "lrn-20260110-001")))
    team.commit()
    assert team.verdicts(ORPHANS) == {"learning:LRN-20260110-001": "never_written"}


@pytest.mark.parametrize(
    "text",
    [
        "```markdown\n{}```\n",
        "<!--\n{}-->\n",
        "**Statuses**: pending | promoted\n**Promoted**: AGENTS.md\n",
        "## [LRN-YYYYMMDD-XXX] category\n**Status**: promoted\n**Promoted**: AGENTS.md\n",
        entry(1, "2026-01-15", "**Status**: pending", "**Promoted**: AGENTS.md, once it recurs"),
        entry(1, "2026-01-15", "**Status**: resolved, not promoted", "**Promoted**: no (AGENTS.md is full)"),
    ],
)
def test_templates_and_intentions_are_no_promotions(team, text):
    team.write(LOG, text.format(entry(1, team.today, "**Status**: promoted", "**Promoted**: AGENTS.md")))
    team.commit()
    assert team.verdicts(ORPHANS) == {}


@pytest.mark.parametrize("target", ["SOUL.md", "~/.claude/AGENTS.md", "C:\\Users\\me\\AGENTS.md", "the handbook"])
def test_a_target_that_may_be_elsewhere_gets_no_verdict(team, target):
    log(team, "**Status**: promoted", f"**Promoted**: {target}")
    team.commit()
    assert team.verdicts(ORPHANS) == {"learning:LRN-20260110-001": "not_a_rule"}


@pytest.mark.parametrize(
    ("target", "written"),
    [
        ("/home/me/shop/AGENTS.md", "AGENTS.md"),
        ("AGENTS.md, scripts/check.sh", "scripts/check.sh"),
        (".claude/skills/bake", ".claude/skills/bake/oven.md"),
        ("CLAUDE.md", "AGENTS.md"),
    ],
)
def test_any_tracked_target_that_was_written_is_enough(team, target, written):
    team.write("CLAUDE.md", "@AGENTS.md\n")
    team.commit()
    team.wait(10)
    team.write(written, "Retry once.\n")
    log(team, "**Status**: promoted", f"**Promoted**: {target}")
    team.commit()
    assert team.check(ORPHANS)["summary"] == "1 promotion judged"


@pytest.mark.parametrize(
    ("target", "verdict"),
    [
        (".claude/skills/glaze", "rule_missing"),
        (".agents/skills/glaze/SKILL.md", "rule_missing"),
        (".cursor/rules/glaze.mdc", "rule_missing"),
        (".claude/skills/mine", "not_a_rule"),
        ("~/.claude/skills/glaze", "not_a_rule"),
        ("skills/glaze", "not_a_rule"),
    ],
)
def test_a_skill_or_rule_that_was_never_made(team, target, verdict):
    team.write(".gitignore", "mine/\n")
    log(team, "**Status**: promoted_to_skill", f"**Skill-Path**: {target}")
    team.commit()
    assert team.verdicts(ORPHANS) == {"learning:LRN-20260110-001": verdict}


@pytest.mark.parametrize(
    ("written", "findings"),
    [
        ("- Run the migrations before the tests.", 0),
        ("- **Always** run database\n  migrations before any tests.", 0),
        ("- Seed data lives in `db/seeds`.", 0),
        ("- Run the linter. One correction a commit.", 1),
    ],
)
def test_a_lesson_logged_days_after_its_words_were_written(team, written, findings):
    team.write("AGENTS.md", f"# Rules\n{written}\n")
    team.commit()
    team.wait(3)
    body = "Run the migrations before the tests. Seed data lives in db/seeds."
    team.write(LOG, f"## [LRN-1] correction\n**Logged**: {team.today}\n**Promoted**: AGENTS.md\n\n{body}\n")
    team.commit()
    assert len(team.check(ORPHANS)["findings"]) == findings


def test_a_date_typed_a_year_ahead_accuses_nothing(team):
    team.write("AGENTS.md", "Retry once.\n")
    team.write(LOG, entry(1, "2027-01-15", "**Status**: promoted", "**Promoted**: AGENTS.md"))
    team.commit()
    team.wait(9)
    log(team, number=2)
    team.commit()
    assert team.check(ORPHANS)["summary"] == "1 promotion judged"


def test_a_target_that_moves_is_followed_and_one_that_leaves_is_named(team, tmp_path):
    team.write(".claude/rules/retry.md", "Retry once, and then give up.\n")
    team.write("notes/old.md", "Be brief in every answer.\n")
    log(team, "**Status**: promoted", "**Promoted**: .claude/rules/retry.md")
    log(team, "**Status**: promoted", "**Promoted**: notes/old.md", number=2)
    team.commit()
    team.git("mv", "notes/old.md", "notes/new.md")
    team.ok("archive", ".claude/rules/retry.md", "--reason=r")
    team.commit()
    assert team.verdicts(ORPHANS) == {"learning:LRN-20260110-001": "rule_archived"}
    team.git("rm", "notes/new.md")
    removal = team.commit()
    assert team.check(ORPHANS)["findings"][1]["reason"] == "rule_missing"
    assert team.check(ORPHANS)["findings"][1]["commit"] == team.git("rev-parse", f"{removal}^")
    assert set(team.clone(tmp_path / "ci", "--depth=1").verdicts(ORPHANS).values()) == {"shallow_history"}


def test_a_shallow_clone_cannot_tell_what_was_never_written(team, tmp_path):
    log(team, "**Status**: promoted", "**Promoted**: AGENTS.md")
    team.commit()
    assert team.clone(tmp_path / "full").check(ORPHANS) == team.check(ORPHANS)
    assert team.clone(tmp_path / "ci", "--depth=1").findings() == set()


def test_an_ignored_store_is_one_developers_own(team):
    team.write(".gitignore", ".learnings/\n")
    log(team, "**Status**: promoted", "**Promoted**: AGENTS.md")
    assert team.verdicts(ORPHANS) == {}


def test_entries_with_one_id_keep_their_own_fingerprints(team):
    fields = ("**Status**: promoted", "**Promoted**: AGENTS.md")
    team.write(LOG, entry(1, team.today, *fields) + entry(1, team.today, *fields, title="Another"))
    assert len({finding["fingerprint"] for finding in team.check(ORPHANS)["findings"]}) == 2
    assert f"kept at {LOG}:1" in team.run("archive", "learning:LRN-20260110-001", "--reason=r").err


def test_a_recorded_promotion_may_go_to_any_tracked_file(team):
    team.ok("record", "promotion", "retry", "--to", "AGENTS.md")
    assert team.check(ORPHANS)["summary"] == "1 promotion judged"


def test_the_learnings_setting(team):
    team.write(".living-memory.yaml", "learnings: [notes/*.md]\n")
    team.write("notes/README.md", "About these notes\n")
    team.write("notes/retry.md", f"---\ndate: {team.today}\npromoted_to: AGENTS.md\n---\n# Retry once\n")
    team.write("notes/log.md", entry(1, team.today, "**Promoted**: AGENTS.md"))
    team.commit()
    expected = dict.fromkeys(("learning:LRN-20260110-001", "learning:notes/retry.md"), "never_written")
    assert team.verdicts(ORPHANS) == expected
    assert team.ok("hook").count("is marked as promoted") == 2
    team.write(".git/living-memory/shown-00000000.json")
    assert team.ok("hook").count("(Retry once)") == 2  # From the cache.


def test_an_unreadable_file_is_named_and_the_rest_is_read(team):
    log(team, "**Status**: promoted", "**Promoted**: AGENTS.md")
    team.write(".learnings/ERRORS.md", "## ERR-20260110-001".encode("utf-16"))
    assert ".learnings/ERRORS.md:1: this is not UTF-8" in team.check(ORPHANS)["notes"][0]
    assert len(team.check(ORPHANS)["findings"]) == 1


STORES = {
    ".learnings/": lambda repo, n: log(repo, number=n),
    "docs/solutions/": lambda repo, n: repo.write(
        f"docs/solutions/db/{n}.md", f"---\ntitle: Fix {n}\ndate: {repo.today}\nproblem_type: bug\n---\n"
    ),
    ".aioson/learnings/": lambda repo, n: repo.write(f".aioson/learnings/gotchas/{n}.md", f"---\ntitle: {n}\n---\n"),
}


@pytest.mark.parametrize("store", STORES)
def test_a_store_that_stalls(team, store, tmp_path):
    for number in range(4):
        STORES[store](team, number)
    team.commit()
    team.mark(*SIX, every=20)
    assert team.check(LAG)["summary"].startswith("4 learnings on record, and this check starts at 5.")
    STORES[store](team, 4)
    team.commit()
    team.mark(*(f"quick-{slug}" for slug in SIX), every=1)
    assert team.check(LAG)["status"] == "ok"  # `min_days` has not passed.
    team.mark("late", every=100)
    assert team.verdicts(LAG) == {f"learning:{store}": "stalled"}
    assert team.clone(tmp_path / "ci", "--depth=2").verdicts(LAG) == {f"learning:{store}": "shallow_history"}
    STORES[store](team, 5)
    assert team.check(LAG)["status"] == "ok"


def test_a_learning_in_another_shape_is_still_a_gain(team):
    for number in range(5):
        log(team, number=number)
    team.commit()
    team.mark(*SIX, every=30)
    team.write(LOG, team.read(LOG).replace("Retry once", "Retry twice"))
    assert team.check(LAG)["status"] == "warn"
    team.write(LOG, team.read(LOG) + "## Never trust the cache\n")
    assert team.check(LAG)["status"] == "ok"


def test_a_folders_name_alone_makes_no_store(team):
    for number in range(6):
        team.write(f"docs/solutions/exercise-{number}.md", "---\ntitle: An answer\n---\n")
    team.commit()
    team.mark(*SIX, every=30)
    assert team.check(LAG)["summary"].startswith("Memory last changed")


def test_learnings_that_name_features_are_their_distillations(team):
    team.mark(*SIX)
    log(team, "**Feature**: `One` (the first)")
    log(team, "**Feature**: two", number=2)
    assert team.verdicts(LAG) == {}  # Two of six is no record by feature.
    log(team, "**Feature**: three, four, five", number=3)
    assert team.verdicts(LAG) == {"feature:six": "not_distilled"}
    assert json.loads(team.ok("explain", "feature:one", "--format=json"))["distillation"] == "complete"


def test_a_missing_file_of_aiosons_proves_nothing(repo):
    repo.close(*SIX)
    for slug in SIX[:4]:
        repo.write(f".aioson/learnings/recipes/{slug}.md", f"---\nlearning_id: l-{slug}\nfeature_slug: {slug}\n---\n")
    assert repo.verdicts(LAG) == {}
    repo.distill("five")
    assert repo.verdicts(LAG) == {"feature:six": "not_distilled"}


def test_aiosons_switch_silences_only_its_own_files(team):
    team.write(".aioson/config/learning-loop.json", '{"enabled": false}')
    team.rule("unused")
    team.write(TABLE, TABLE_HEAD)
    team.write(".cursor/rules/dead.mdc", "---\nglobs: gone/**\n---\n")
    team.promote("lost", "gone")
    log(team, "**Status**: promoted", "**Promoted**: AGENTS.md")
    team.close(*SIX)
    ours = {("rule:.cursor/rules/dead.mdc", "dead_glob"), ("learning:LRN-20260110-001", "never_written")}
    assert team.findings() == ours


def test_record_distillation_warns_of_an_unknown_feature(team):
    team.mark("checkout-v2")
    assert team.ok("record", "distillation", "Checkout-V2") == ""
    assert "No feature 'chekout' has closed yet. Nearest: checkout-v2." in team.ok("record", "distillation", "chekout")


def test_explain_knows_a_learning_in_a_file_when_the_database_is_broken(team):
    log(team)
    team.commit()
    team.write(DATABASE, "not a database" * 99)
    assert "Retry once" in team.ok("explain", "learning:LRN-20260110-001")
