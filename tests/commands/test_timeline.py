import pytest

from story import SIX, TABLE, TABLE_HEAD


def test_a_row_closes_in_the_commit_where_it_first_became_done(repo):
    repo.write(TABLE, TABLE_HEAD + "| a | in_progress | 2026-01-01 | — |\n")
    repo.commit()
    repo.write(TABLE, TABLE_HEAD + "| a | done | 2026-01-01 | 2026-01-03 |\n| b | done | 2026-01-01 | — |\n")
    closing = repo.commit()
    repo.wait(9)
    repo.write(TABLE, repo.read(TABLE).replace("2026-01-01", "2025-12-31"))
    repo.commit()
    repo.write(TABLE, repo.read(TABLE) + "| c | done | | 2026-01-14 |\n")
    assert repo.timeline()["features"] == [
        {"slug": "a", "date": "2026-01-03", "commit": closing, "source": "table"},
        {"slug": "b", "date": "2026-01-05", "commit": closing, "source": "table"},
        {"slug": "c", "date": "2026-01-14", "commit": None, "source": "table"},
    ]


def test_order_is_by_date_then_commit_and_never_by_row(repo):
    rows = ["| z | done | | 2026-01-05 |\n", "| a | done | | 2026-01-05 |\n", "| early | done | | 2026-01-02 |\n"]
    for count in (1, 2, 3):
        repo.write(TABLE, TABLE_HEAD + "".join(reversed(rows[:count])))
        repo.commit()
    assert repo.slugs() == ["early", "z", "a"]


def test_tables_as_agents_type_them(repo):
    repo.write(
        TABLE,
        "| Owner | **Slug** | Status | Started | Completed | Notes |\n|:--|--|--|--|--|--|\n"
        "| x | `v1.2-api` | Done | 2026-01-01 | 2026-01-02 | a \\| b |\n"
        "| x | [linked](prd.md) | ✅ done | 2026-01-01 | 2026-01-03 |\n"
        "| x | linked | done | 2026-01-01 | 2026-01-09 |\n"
        "| x | failed | qa_failed | 2026-01-01 | 2026-01-04 |\n"
        "| x | undone | not done | 2026-01-01 | 2026-01-04 |\n"
        "<!--\n| x | commented | done | 2026-01-01 | 2026-01-04 |\n-->\n"
        "```\n| x | fenced | done | 2026-01-01 | 2026-01-04 |\n```\n",
    )
    assert [(f["slug"], f["date"]) for f in repo.timeline()["features"]] == [
        ("v1.2-api", "2026-01-02"),
        ("linked", "2026-01-03"),
    ]


@pytest.mark.parametrize(
    ("message", "slugs"),
    [
        ("Ship\n\nFeature-Close: a, b.c", ["a", "b.c"]),
        ("Squash (#4)\n\n* Ship\n\n    Feature-Close: a\n\n* More\n\nSigned-off-by: T", ["a"]),
        ("Ship\n\nfeature-close:a", ["a"]),
        ("feature:close a", ["a"]),
        ("feature:close --slug=a-b (#3)", ["a-b"]),
        ("feature:close a after review", ["a"]),
        ("feature:close --feature=a --verdict=FAIL", []),
        ("feature:close now archives the PRD", []),
        ("fix: feature:close a no longer crashes", []),
        ("Docs\n\nRun feature:close a to finish.", []),
        ("Docs\n\nFeature-Close: lines are now parsed", []),
        ("Close the search feature", []),
    ],
)
def test_markers(repo, message, slugs):
    repo.commit(message)
    assert [f["slug"] for f in repo.timeline()["features"] if f["source"] == "marker"] == slugs


def test_the_users_own_pattern(repo):
    repo.write(".living-memory.yaml", "timeline: {close_pattern: '^Ships (?P<slug>\\S+)'}")
    repo.commit("Work\n\nShips PROJ-12")
    assert repo.slugs() == ["PROJ-12"]


def test_table_and_markers_are_joined_by_slug(repo):
    repo.close("a")
    repo.mark("A", "b")
    assert [(f["slug"], f["source"]) for f in repo.timeline()["features"]] == [("a", "table"), ("b", "marker")]


def test_a_reverted_close_counts_again_once_the_revert_is_reverted(repo):
    repo.mark("kept")
    repo.write("file")
    repo.mark("wavering")
    repo.git("revert", "--no-edit", "HEAD")
    assert repo.slugs() == ["kept"]
    repo.git("revert", "--no-edit", "HEAD")
    assert repo.slugs() == ["kept", "wavering"]


def test_reverting_a_merge_reverts_the_closes_that_it_brought(repo):
    repo.mark("kept")
    repo.git("checkout", "-qb", "side")
    repo.write("file")
    repo.mark("merged")
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--no-ff", "--no-edit", "side")
    assert repo.slugs() == ["kept", "merged"]
    repo.git("revert", "--no-edit", "-m1", "HEAD")
    assert repo.slugs() == ["kept"]


def test_a_row_that_became_done_in_a_merge_closes_there(repo):
    repo.close("a")
    repo.git("checkout", "-qb", "side")
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--no-ff", "--no-commit", "side")
    repo.write(TABLE, repo.read(TABLE) + "| b | done | | |\n")
    merge = repo.commit("Merge")
    assert repo.timeline()["features"][-1]["commit"] == merge


def test_without_declared_features_the_timeline_is_inferred(repo):
    def merge(message):
        repo.git("checkout", "-qB", "side")
        repo.commit("feat: only on the branch")
        repo.git("checkout", "-q", "main")
        repo.git("merge", "--no-ff", "-m", message, "side")

    repo.commit("feat(api)!: Add search")
    repo.commit("fix: a typo")
    repo.commit("Speed up (#7)")
    repo.commit("Update lockfile (#8)", "--author=dependabot[bot] <bot@example.invalid>")
    repo.commit("chore(deps): update x (#9)")
    repo.commit("Hop (#10)", "--author=Abbot Talbot <talbot@example.invalid>")
    merge("Merge pull request #11 from team/cart")
    merge("Merge pull request #12 from team/renovate/x")
    merge("Merge branch 'pay' into 'main'\n\nSee merge request team/shop!13")
    merge("Merge branch 'main' of elsewhere")
    assert repo.slugs() == ["add-search", "#7", "#10", "#11", "!13"]
    repo.mark("declared")
    assert repo.slugs() == ["declared"]


@pytest.mark.parametrize(("every", "window"), [(0, 5), (7, 5), (30, 5), (35, 5), (36, 6), (42, 6), (70, 10)])
def test_the_window_follows_the_pace_of_the_last_five_closes(repo, every, window):
    repo.mark("long-ago")
    repo.wait(900)
    repo.mark(*SIX[:5], every=every)
    assert repo.timeline()["window"] == window


def test_one_close_gives_the_floor(repo):
    repo.write(".aioson/config/learning-loop.json", '{"staleness_window_features_min": 3}')
    repo.mark("a")
    assert repo.timeline()["window"] == 3
    assert "1 closed so far" in repo.ok("timeline")


def test_openspecs_archive_closes_a_feature_at_its_commit(repo, tmp_path):
    repo.write("openspec/changes/cart/proposal.md", "A cart")
    repo.write("openspec/changes/archive/.gitkeep")
    repo.commit()
    repo.wait(30)
    repo.git("mv", "openspec/changes/cart", "openspec/changes/archive/2025-01-01-cart")
    closed = repo.commit()
    repo.wait(30)
    repo.write("openspec/changes/archive/2025-01-01-cart/tasks.md")
    repo.commit()
    repo.write("openspec/changes/archive/pay/proposal.md")
    repo.git("add", "-A")
    assert repo.timeline()["features"] == [
        {"slug": "cart", "date": "2026-02-04", "commit": closed, "source": "folder"},
        {"slug": "pay", "date": repo.today, "commit": None, "source": "folder"},
    ]
    assert repo.clone(tmp_path / "sparse", "--sparse").timeline()["features"] == repo.timeline()["features"][:1]
    assert repo.clone(tmp_path / "ci", "--depth=1").timeline()["features"][0]["commit"] is None


@pytest.fixture
def dormant(repo):
    for name in ("old", "live"):
        repo.write(f".cursor/rules/{name}.mdc", f"---\nglobs: {name}/**\n---\n")
        repo.write(f"{name}/a.py")
    repo.commit()
    for number in range(12):
        repo.wait(30)
        repo.write("live/a.py", str(min(number, 10)))
        repo.commit(f"Work (#{number})\n\nMemory-Reviewed: yes")
    assert repo.findings() == {("rule:.cursor/rules/old.mdc", "dormant")}
    return repo


def test_a_first_declared_feature_takes_no_verdict_away(dormant):
    for slug in SIX[:4]:
        dormant.mark(slug, every=1)
        assert dormant.verdicts("rule_staleness") == {"rule:.cursor/rules/old.mdc": "dormant"}
    assert "inferred closes" in dormant.ok("timeline")


@pytest.mark.parametrize("stated", ["1970-01-01T00:01:00Z", "2099-01-01T00:00:00Z"])
def test_a_commit_with_an_impossible_date_is_named_and_changes_no_verdict(dormant, stated):
    dormant.write("x")
    dormant.git("add", "x")
    dormant.git("commit", "-qm", "Odd (#99)", env={"GIT_AUTHOR_DATE": stated, "GIT_COMMITTER_DATE": stated})
    dormant.commit()
    found = dormant.check("rule_staleness")
    assert dormant.verdicts("rule_staleness") == {"rule:.cursor/rules/old.mdc": "dormant"}
    assert ([stated[:10] in note for note in found["notes"]], found["params"]) == ([True], {"window": 5})
    assert dormant.timeline()["features"][-1]["date"] == dormant.today


def test_a_clock_that_was_a_year_slow_hides_no_history(dormant):
    dormant.git("commit", "-qm", "Slow", "--allow-empty", env={"GIT_COMMITTER_DATE": "2025-01-01T00:00:00Z"})
    dormant.commit()
    assert dormant.verdicts("rule_staleness") == {"rule:.cursor/rules/old.mdc": "dormant"}


@pytest.mark.parametrize("day", ["1970-01-01", "2206-01-12"])
def test_a_row_with_an_impossible_date_is_named_and_dated_by_its_commit(repo, day):
    repo.write(TABLE, f"{TABLE_HEAD}| cart | done | | {day} |\n")
    repo.commit()
    told = repo.timeline()
    assert told["features"][0]["date"] == repo.today
    assert f"{TABLE}:5: the date {day} cannot be right" in told["notes"][0]
