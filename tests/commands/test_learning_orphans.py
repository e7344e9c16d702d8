import pytest

CHECK = "learning_orphans"


def test_each_kind_of_orphan(repo):
    for slug in ("read-since", "read-before", "api-errors"):
        repo.rule(slug)
    repo.rule("always", "load_tier: always")
    repo.write(".aioson/rules/_archived/2026-01-02/shelved.md")
    repo.write("AGENTS.md")
    repo.load("read-before")
    for target in ("read-since", "read-before", "api", "shelved", "always", "AGENTS.md"):
        repo.promote(target, target, title=f"About {target}")
    repo.load("read-since")
    assert repo.verdicts(CHECK) == {
        "learning:read-before": "not_loaded",
        "learning:api": "rule_missing",
        "learning:shelved": "rule_archived",
        "learning:always": "always_on",
        "learning:AGENTS.md": "not_a_rule",
    }
    finding = repo.check(CHECK)["findings"][0]
    assert "(About api)" in finding["message"]
    assert finding["hint"] == 'aioson memory:archive --id=learning:api --reason="its rule does not exist"'


@pytest.mark.parametrize(
    "typed",
    [
        *("squad/pay", "rule:squad/pay", "squad/pay.md", "pay", "rules/squad/pay.md", "./.aioson/rules/squad/pay.md"),
        *(".aioson\\rules\\squad\\pay.md", "C:\\work\\shop\\.aioson\\rules\\squad\\pay.md"),
    ],
)
def test_the_target_as_users_type_it(repo, typed):
    repo.rule("squad/pay")
    repo.promote("x", typed)
    repo.load("squad/pay")
    assert (repo.check(CHECK)["status"], repo.verdicts(CHECK)) == ("ok", {})


def test_a_default_install_records_no_loads_so_only_a_missing_rule_is_an_orphan(repo):
    repo.rule("there")
    repo.promote("a", "there")
    repo.promote("b", "gone")
    assert repo.verdicts(CHECK) == {"learning:a": "no_evidence", "learning:b": "rule_missing"}


def test_the_earliest_promotion_stands_when_a_learning_recurs(shop):
    shop.ok("sync")
    shop.promote("kept", "used")
    assert "learning:kept" not in shop.verdicts(CHECK)


def test_an_auto_promoted_rule_is_dated_by_its_commit(repo):
    repo.rule("other")
    repo.rule("process-x", "source: auto-promoted")
    repo.commit()
    assert repo.verdicts(CHECK) == {"rule:process-x": "no_evidence"}
    repo.wait(-1)
    repo.load("process-x")
    assert repo.verdicts(CHECK) == {"rule:process-x": "not_loaded"}
    assert "recreates this rule" in repo.check(CHECK)["findings"][0]["hint"]
    repo.wait(2)
    repo.load("process-x")
    assert repo.verdicts(CHECK) == {}


def test_no_source_of_learnings_is_a_skip(repo):
    assert repo.check(CHECK)["status"] == "skip"
