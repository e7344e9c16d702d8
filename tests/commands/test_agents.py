"""The rules of Claude Code, Cursor and the others."""

import json

import pytest

from story import SIX, symlink

CHECK = "rule_staleness"
RULE = ".cursor/rules/r.mdc"


def scoped(repo, globs, path=RULE):
    repo.write(path, f"---\n{'globs' if path.endswith('.mdc') else 'paths'}: {globs}\n---\nDo it.\n")


@pytest.mark.parametrize(
    ("path", "front_matter", "reason"),
    [
        (".claude/rules/sub/a.md", "paths:\n  - 'gone/**'\n  # why\n  - gone/*.ts", "dead_glob"),
        (".claude/rules/a.md", 'paths: "gone/a, src/*.{py,ts}"', "too_few_features"),
        (".claude/rules/a.md", "description: x", "always_on"),
        (".claude/skills/a/SKILL.md", "name: a", "too_few_features"),
        (".claude/skills/a/notes/SKILL.md", "name: a", None),
        (".cursor/rules/a.mdc", "description: a: b\nglobs: **/*.gone\nalwaysApply: false", "dead_glob"),
        (".cursor/rules/a.mdc", "globs: gone/**\nalwaysApply: true", "always_on"),
        (".cursor/rules/a.mdc", "globs:\nalwaysApply: false", "too_few_features"),
        (".cursor/rules/a.mdc", "globs: []", "too_few_features"),
        (".cursor/rules/a.mdc", 'globs: [\n  "gone/**",\n  "*.gone"\n]', "dead_glob"),
        (".cursor/rules/a.md", "globs: gone/**", None),
        (".github/instructions/a.instructions.md", "applyTo: 'gone/**,*.gone'", "dead_glob"),
        (".github/instructions/a.instructions.md", 'applyTo: "**"', "always_on"),
        (".windsurf/rules/a.md", "trigger: glob\nglobs: gone/**", "dead_glob"),
        (".devin/rules/a.md", "trigger: always_on\nglobs: gone/**", "always_on"),
        (".windsurf/rules/a.md", "trigger: manual\nglobs: gone/**", "too_few_features"),
        (".clinerules/a.txt", "paths:\n- gone/**", "dead_glob"),
        (".cline/rules/a.md", "", "always_on"),
        (".clinerules/workflows/a.md", "", "too_few_features"),
        (".kiro/steering/a.md", "inclusion: fileMatch\nfileMatchPattern: 'gone/**'", "dead_glob"),
        (".continue/rules/a.md", "name: a", "always_on"),
        (".continue/rules/a.md", "alwaysApply: false", "too_few_features"),
        (".agent/rules/a.md", "trigger: glob\nglobs: gone/**", "dead_glob"),
        (".augment/rules/a.md", "type: agent_requested", "too_few_features"),
        (".junie/rules/a.md", "", "always_on"),
        (".qwen/rules/a.md", 'paths: "src/**, lib/**"', "dead_glob"),
        *((f".{agent}/commands/a.md", "", "too_few_features") for agent in ("junie", "kilo", "qwen")),
        *((f".{agent}/agents/a.md", "", "too_few_features") for agent in ("augment", "junie", "kilo", "qwen")),
        (".kilocode/workflows/a.md", "", "too_few_features"),
        (".kiro/steering/a.md", "fileMatchPattern: 'gone/**'", "always_on"),
        ("apps/web/.cursor/rules/a.mdc", "globs: gone/**", "dead_glob"),
        ("tests/fixtures/x/.cursor/rules/a.mdc", "globs: gone/**", None),
        ("vendor/lib/.claude/rules/a.md", "paths: gone/**", None),
    ],
)
def test_discovery(repo, path, front_matter, reason):
    repo.write("src/a.py")
    repo.write(path, f"---\n{front_matter}\n---\nText\n")
    repo.commit()
    assert repo.verdicts(CHECK) == ({f"rule:{path}": reason} if reason else {})


@pytest.mark.parametrize(
    ("globs", "reason"),
    [
        *((glob, None) for glob in ("*.ts", "./web/**", "/web/app", "web/", "web/**.ts", "web/app/[id]/*", "WEB/**")),
        *(
            (glob, None)
            for glob in ("web/app/(shop)/**", "**/*.{js,ts}", "web\\app\\*\\*.ts", "*.@(js|ts)", "!x, *.ts")
        ),
        *((glob, "untracked_files") for glob in ("dist/**", "**/*.gen.go", "link/**", "../shared/**")),
        *((glob, "dead_glob") for glob in ("app/**", "web/*.ts", "*.ts;*.js", "*.js", "[")),
    ],
)
def test_a_glob_is_dead_only_if_no_reading_matches(repo, globs, reason):
    repo.write(".gitignore", "dist/\n*.gen.go\n")
    repo.write("web/app/[id]/page.ts")
    repo.write("web/app/(shop)/page.ts")
    symlink(repo / "link", "web")
    scoped(repo, globs)
    repo.mark(*SIX[:5])
    assert repo.verdicts(CHECK).get(f"rule:{RULE}") == reason


def test_a_nested_rules_globs_start_from_its_own_folder_or_the_root(repo):
    repo.write("apps/web/src/a.ts")
    scoped(repo, "src/**", "apps/web/.cursor/rules/own.mdc")
    scoped(repo, "apps/web/src/**", "apps/web/.cursor/rules/root.mdc")
    scoped(repo, "src/**", "apps/api/.cursor/rules/dead.mdc")
    repo.commit()
    assert repo.findings() == {("rule:apps/api/.cursor/rules/dead.mdc", "dead_glob")}


@pytest.mark.parametrize(
    ("globs", "mend"),
    [
        ("src/billing/**/*.py", "'services/billing/**/*.py'"),
        ("services/biling/*.py", "'services/billing/*.py'"),
        ("lib/tax.py", "services/billing/tax.py"),
        ("**/ling/*.py", "'**/*ling/*.py'"),
        ("*.py;*.pyi", "'*.py,*.pyi'"),
        ("billing/**/*.{py,pyi}", "'services/billing/**/*.{py,pyi}'"),
        (".yaml", "'*.yaml'"),
        ("ci/*.yml", "'ci/*.yaml'"),
        ("web/src/**", "'apps/web/src/**'"),
        ("services/** docs/**", "'services/**,docs/**'"),
    ],
)
def test_the_hint_offers_the_mend_before_the_archive(repo, globs, mend):
    for name in ("services/billing/tax.py", "ci/build.yaml", "apps/web/src/a.ts", "api/src/a.ts"):
        repo.write(name)
    scoped(repo, globs)
    repo.commit()
    (finding,) = repo.check(CHECK)["findings"]
    first, second = finding["hint"].split("\n")
    assert (finding["line"], f"perhaps to {mend}," in first, second.startswith("living-memory archive")) == (
        2,
        True,
        True,
    )


def test_another_packages_source_is_no_mend(repo):
    repo.write("packages/sdk/src/a.ts")
    scoped(repo, "packages/hooks/src/**/*.ts")
    repo.commit()
    assert "perhaps" not in repo.check(CHECK)["findings"][0]["hint"]


@pytest.mark.parametrize(
    ("globs", "deleted", "reason"),
    [
        ("src/**/*.test.ts", "src/a.test.ts", "recently_emptied"),
        ("src/old/*.test.ts", "src/old/a.test.ts", "dead_glob"),
        ("src/*.vue", "src/a.vue", "dead_glob"),
        ("src/b.ts", "src/b.ts", "dead_glob"),
    ],
)
def test_files_deleted_from_beside_their_kind_get_one_window_to_come_back(repo, tmp_path, globs, deleted, reason):
    repo.write("src/a.ts")
    repo.write(deleted)
    scoped(repo, globs)
    repo.mark(*SIX)
    repo.git("rm", deleted)
    assert repo.verdicts(CHECK) == {f"rule:{RULE}": reason}
    repo.commit()
    repo.commit()
    assert repo.verdicts(CHECK) == {f"rule:{RULE}": reason}
    shallow = repo.clone(tmp_path / "shallow", "--depth=1")
    assert shallow.verdicts(CHECK) == {f"rule:{RULE}": reason.replace("recently_emptied", "shallow_history")}
    repo.mark(*(f"{slug}-again" for slug in SIX), every=20)
    assert repo.verdicts(CHECK) == {f"rule:{RULE}": "dead_glob"}


@pytest.fixture
def dormant(repo):
    repo.write("old/a.py")
    scoped(repo, "old/**")
    repo.commit()
    repo.wait(200)
    for number in range(6):
        repo.commit(f"Change (#{number})")
    assert repo.verdicts(CHECK) == {f"rule:{RULE}": "dormant"}
    return repo


def test_a_load_wakes_a_dormant_rule(dormant):
    dormant.ok("record", "load", RULE)
    assert dormant.verdicts(CHECK) == {}


def test_a_staged_change_wakes_a_dormant_rule_and_an_unstaged_one_does_not(dormant):
    dormant.write("old/a.py", "changed")
    assert dormant.findings()
    dormant.git("add", ".")
    assert dormant.verdicts(CHECK) == {}


def test_an_old_commit_merged_inside_the_window_counts(dormant):
    dormant.git("checkout", "-qb", "side", "main~6")
    dormant.wait(-199)
    dormant.write("old/b.py")
    dormant.commit()
    dormant.wait(199)
    dormant.git("checkout", "-q", "main")
    dormant.git("merge", "--no-edit", "side")
    assert dormant.verdicts(CHECK) == {}


@pytest.mark.parametrize(("days", "reason"), [(89, None), (91, "dormant")])
def test_five_quick_merges_do_not_shorten_the_window(dormant, days, reason):
    dormant.write("old/a.py", "changed")
    dormant.commit()
    dormant.wait(days)
    for number in range(6):
        dormant.commit(f"Change (#1{number})")
    assert dormant.verdicts(CHECK).get(f"rule:{RULE}") == reason


@pytest.mark.parametrize("apart", [0, 80])
def test_a_pause_in_regular_work_is_not_dormancy_until_it_has_lasted_twice_as_long(dormant, apart):
    for edit in ("one", "two"):
        dormant.wait(apart)
        dormant.write("old/a.py", edit)
        dormant.commit()
    for days, reason in ((170, "recently_active"), (11, "dormant")):
        dormant.wait(days)
        for number in range(6):
            dormant.commit(f"Change (#{days}{number})")
        assert dormant.verdicts(CHECK) == {f"rule:{RULE}": reason}


@pytest.mark.parametrize(("files", "reason"), [("a", "dormant"), ("aa", "recently_active"), ("ab", "recently_active")])
def test_two_commits_make_regular_work(repo, files, reason):
    scoped(repo, "old/**")
    for number, name in enumerate(files):
        repo.write(f"old/{name}.py", str(number))
        repo.commit()
    repo.wait(120)
    for number in range(6):
        repo.commit(f"Change (#{number})")
    assert repo.verdicts(CHECK) == {f"rule:{RULE}": reason}


def test_a_rule_younger_than_min_days_is_too_new(dormant):
    scoped(dormant, "old/**", ".claude/rules/young.md")
    for number in range(6):
        dormant.commit(f"Change (#1{number})")
    assert dormant.verdicts(CHECK)["rule:.claude/rules/young.md"] == "too_new"


def test_on_demand_rules_need_a_complete_recording_from_before_the_window(repo):
    used, unused, cursor = ".claude/skills/a/SKILL.md", ".claude/skills/b/SKILL.md", ".cursor/rules/c.mdc"
    for name in (used, unused, cursor, RULE):
        repo.write(name)
    repo.commit()
    repo.wait(100)
    repo.mark(*SIX)
    assert set(repo.verdicts(CHECK).values()) == {"no_evidence"}
    repo.ok("record", "load", used)
    repo.ok("record", "--agent=cursor", stdin=json.dumps({"attachments": [{"file_path": RULE}]}).encode())
    assert repo.verdicts(CHECK) == {f"rule:{unused}": "recording_too_short", f"rule:{cursor}": "recording_incomplete"}
    repo.mark(*(f"{slug}-again" for slug in SIX), every=20)
    repo.ok("record", "load", used)
    assert repo.findings("--only", CHECK) == {(f"rule:{unused}", "not_loaded")}


def test_symlinked_folders_are_followed_once_and_only_inside_the_project(repo, tmp_path):
    scoped(repo, "gone/**", "shared/a.md")
    (tmp_path / "outside.md").write_text("---\npaths: gone/**\n---\n")
    (repo / ".claude").mkdir()
    symlink(repo / ".claude/rules", "../shared")
    symlink(repo / "shared/loop", ".")
    symlink(repo / "shared/out.md", tmp_path / "outside.md")
    repo.commit()
    assert repo.verdicts(CHECK) == {
        "rule:.claude/rules/a.md": "dead_glob",
        "rule:.claude/rules/out.md": "unreadable_rule",
    }


def test_a_git_ignored_rule_is_personal(repo):
    repo.write(".gitignore", "*.mdc")
    scoped(repo, "gone/**")
    repo.commit()
    assert repo.verdicts(CHECK) == {}


@pytest.mark.parametrize("globs", ["{a,b}" * 30, "{1..99999999999}", "{" * 1500 + "a,b" + "}" * 1500])
def test_brace_expansion_is_capped(repo, globs):
    scoped(repo, globs)
    repo.commit()
    assert f"{RULE}:2: its globs expand past the limit of 1000" in repo.ok("check")
    assert repo.findings() == set()


def test_explain_a_dormant_rule(dormant):
    told = json.loads(dormant.ok("explain", RULE, "--format=json"))
    assert told["lastMatchingCommit"]["commit"] == dormant.git("rev-parse", "HEAD~6")
    assert (told["lastLoad"], told["added"][:10], told["window"]["opens"][:10]) == (None, "2026-01-05", "2026-04-25")
    assert [(v["verdict"], v["reason"]) for v in told["verdicts"]][:3] == [("warn", "dormant"), ("ok", ""), ("ok", "")]
    assert "200 days ago" in dormant.ok("explain", RULE)


def test_a_nested_skill_is_found_and_a_missing_load_of_it_proves_nothing(repo):
    used, unused, nested = (
        f"{base}.claude/skills/{name}/SKILL.md" for base, name in [("", "a"), ("", "b"), ("web/", "c")]
    )
    for name in (used, unused, nested):
        repo.write(name)
    repo.ok("record", "load", used)
    repo.commit()
    repo.mark(*SIX, "seven", every=30)
    repo.ok("record", "load", used)
    assert repo.verdicts(CHECK) == {f"rule:{unused}": "not_loaded", f"rule:{nested}": "recording_incomplete"}


def test_only_copilots_globs_match_at_any_depth(repo):
    repo.write("apps/web/src/a.ts")
    repo.write(".github/instructions/a.instructions.md", "---\napplyTo: src/*.ts\n---\n")
    scoped(repo, "src/*.ts")
    repo.commit()
    assert repo.findings() == {(f"rule:{RULE}", "dead_glob")}


@pytest.mark.parametrize(
    ("globs", "moved", "to", "mend", "is_sure"),
    [
        ("**/api/*.ts", "web/src/api", "web/src/http", "**/http/*.ts", True),
        ("./web/src/api/a.ts", "web/src/api/a.ts", "web/src/api/b.ts", "./web/src/api/b.ts", True),
        ("web/src/api/*.ts", "web/src/api/a.ts", "web/src/a.ts", "web/src/*.ts", False),
        ("web/src/api/**", "web/src/api", "web/src/[id]", "web/src/[id]/**", False),
    ],
)
def test_a_move_is_followed_unless_the_glob_would_widen_or_need_escapes(repo, globs, moved, to, mend, is_sure):
    repo.write("web/src/api/a.ts", "code")
    scoped(repo, globs)
    repo.commit()
    repo.git("mv", moved, to)
    (finding,) = repo.check(CHECK)["findings"]
    assert (finding["replacement"], finding["hint"] == "living-memory fix") == (mend, is_sure)


@pytest.mark.parametrize(
    ("settings", "text", "is_read"),
    [
        ("opencode.json", '{"instructions": ["docs/*.md"]}', True),
        (".gemini/settings.json", '{"context": {"fileName": "TEAM.md"}}', True),
        ("opencode.json", '{"instructions": ', False),
    ],
)
def test_an_agents_own_setting_names_memory_files(repo, settings, text, is_read):
    repo.write(settings, text)
    repo.write("docs/TEAM.md", "Do it.")
    repo.commit()
    assert ("docs/TEAM.md" in repo.ok("explain", "file:docs/a.txt")) == is_read


def test_one_rule_linked_into_two_agents_folders_is_one_dead_glob(repo):
    repo.write(".cursor/rules/a.mdc", "---\nglobs: gone/**\npaths: gone/**\n---\n")
    (repo / ".claude/rules").mkdir(parents=True)
    symlink(repo / ".claude/rules/a.md", "../../.cursor/rules/a.mdc")
    repo.commit()
    assert repo.findings() == {("rule:.cursor/rules/a.mdc", "dead_glob")}


def test_a_flat_skill_beside_a_command_of_its_name_is_only_a_spare_copy(repo):
    repo.write(".claude/skills/bake.md", "---\nname: bake\ndescription: Bake.\n---\nBake.\n")
    assert repo.findings() == {("rule:.claude/skills/bake.md", "wrong_name")}
    repo.write(".claude/commands/bake.md", "Bake.\n")
    assert repo.findings() == set()
