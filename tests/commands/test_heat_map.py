"""An empty cell says "not used" only where the evidence is complete."""

import json
import re

from sessions import Home, skill
from story import SIX


def cells(repo, name):
    (line,) = re.findall(rf'<th scope="row">{re.escape(name)}</th>.*', repo.ok("check", "--format=html"))
    return "".join(re.findall(r'title="[^"]*">(.)</td>', line))


def test_a_recorder_that_misses_loads_leaves_the_other_rules_unknown(repo):
    for name in (
        ".cursor/rules/a.mdc",
        ".cursor/rules/b.mdc",
        ".claude/skills/a/SKILL.md",
        ".claude/skills/b/SKILL.md",
    ):
        repo.write(name)
    repo.mark(*SIX)
    repo.wait(minutes=1)
    repo.ok("record", "load", ".claude/skills/a/SKILL.md")
    payload = {"attachments": [{"file_path": ".cursor/rules/a.mdc"}]}
    repo.ok("record", "--agent=cursor", stdin=json.dumps(payload).encode())
    assert [cells(repo, f".cursor/rules/{name}.mdc") for name in "ab"] == ["??????●", "???????"]
    assert [cells(repo, f".claude/skills/{name}/SKILL.md") for name in "ab"] == ["??????●", "??????·"]


def test_a_shallow_clone_that_knows_no_use_has_no_grid(repo, tmp_path):
    repo.write(".claude/rules/a.md", "---\npaths: src/**\n---\n")
    repo.write("src/a.py")
    repo.commit()
    repo.mark(*SIX, "seven", every=30)
    assert cells(repo, ".claude/rules/a.md") == "◆·······"
    assert 'class="heat"' not in repo.clone(tmp_path / "ci", "--depth=6").ok("check", "--format=html")


def test_a_skill_is_unused_only_where_transcripts_were_read(repo, tmp_path, monkeypatch):
    home, name = Home(tmp_path / "home", monkeypatch), skill(repo, "idle")
    for slug in SIX:
        home.claude(repo)
        repo.mark(slug, every=20)
    home.claude(repo)
    repo.agent_reads(skill(repo, "used"))
    assert cells(repo, name) == "???????"
    repo.ok("record", "--transcripts")
    assert cells(repo, name) == "?······"
