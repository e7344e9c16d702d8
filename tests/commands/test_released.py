"""What version 0.1 stored opens whole, and gives the verdicts, fingerprints and JSON fields that it gave then.

`support/released/0.1.json` holds the files that commit dddcb74 wrote in the story below, and what it then printed.
"""

import json

import pytest

from story import DATA, ROOT, SIX, row

RELEASED = json.loads((ROOT / "tests/support/released/0.1.json").read_text())
SKILL = ".claude/skills/deploy/SKILL.md"


def tell_history(repo):
    for slug in ("shared", "local", "unused", "seasonal"):
        repo.rule(slug)
    repo.rule("promo", "expires: 2026-02-01")
    repo.write("guides/api.md", "Version every route.\n")
    repo.write(".cursor/rules/dead.mdc", "---\nglobs: gone/**\n---\n")
    repo.commit("Start")
    repo.close(*SIX)


@pytest.fixture
def upgraded(repo):
    tell_history(repo)
    for name, text in RELEASED["files"].items():
        repo.write(name, text)
    repo.wait(1)
    return repo


def kept(old, new):
    """`new`, cut down to the fields and checks that `old` has. The wording of messages is not public."""
    if isinstance(old, dict):
        return {key: value if key in WORDING and key in new else kept(value, new[key]) for key, value in old.items()}
    if isinstance(old, list):
        added = len(old) if old and isinstance(old[0], dict) and old[0].keys() & {"id", "check"} else None
        return [kept(before, after) for before, after in zip(old, new[:added], strict=True)]
    return new


WORDING = {"summary", "message", "hint", "why", "notes"}


@pytest.mark.parametrize("command", RELEASED["printed"])
def test_the_same_json(upgraded, command):
    old = RELEASED["printed"][command]
    assert kept(old, json.loads(upgraded.ok(*command.split(), "--format=json"))) == old


def test_its_archives_are_restored(upgraded):
    upgraded.ok("restore", "rule:retired", f"rule:{SKILL}", "learning:dropped", "entry:id-by-hand")
    assert upgraded.read(".aioson/rules/retired.md") == "---\nname: retired\n\n---\nDo it.\n"
    assert (upgraded.read(SKILL), upgraded.read(".claude/skills/deploy/run.sh")) == ("Deploy.\r\n", "make deploy\n")
    assert upgraded.read(DATA).splitlines()[3] == row("by-hand", upgraded.today)
    assert ("learning:dropped", "rule_missing") in upgraded.findings()


def test_its_journal_is_published_and_its_ledger_compacted(upgraded, tmp_path):
    before = {finding for finding in upgraded.findings() if not finding[0].startswith("entry:")}
    upgraded.ok("sync", "--compact")
    upgraded.commit()
    assert upgraded.clone(tmp_path / "ci").findings() == before
