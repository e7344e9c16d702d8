"""What `init --brief` writes, under the real Claude Code and Codex with a scripted model."""

import os
import re
import sys
from pathlib import Path

import pytest
from till_story import PAID, open_the_till

import clients

SEE = "Prices are in `lib/menu.ts`.\n"
FRONT = "---\nname: {}\ndescription: d\n---\n"


def move_the_menu(repo, memory):
    for name, text in {"lib/menu.ts": "menu\n", "src/a.ts": "a\n", **memory}.items():
        repo.write(name, text)
    repo.commit()
    os.renames(repo / "lib/menu.ts", repo / "core/menu.ts")
    repo.commit("Move the menu")
    repo.ok("init", "--brief", "--recorders")


def corrected(seen):
    return set(re.findall(r"([\w./-]+)`?:\d+ names lib/menu.ts, which is now core/menu.ts", seen.replace("\\n", " ")))


@pytest.mark.parametrize("start", ["", "src"])
def test_claude_code(repo, need, tmp_path, start):
    need(clients.find("claude"), "Claude Code")
    loaded = {
        "CLAUDE.md": SEE,
        ".claude/rules/src.md": f"---\npaths: src/**\n---\n{SEE}",
        ".claude/skills/bake/SKILL.md": FRONT.format("bake") + SEE,
        ".claude/commands/roll.md": SEE,
        ".claude/agents/reviewer.md": FRONT.format("reviewer") + SEE,
    }
    move_the_menu(repo, {**loaded, ".claude/skills/unused/SKILL.md": FRONT.format("unused") + SEE})

    def session():
        subagent = {"description": "d", "prompt": "p", "subagent_type": "reviewer", "run_in_background": False}
        calls = (("Read", {"file_path": str(repo / "src/a.ts")}), ("Skill", {"skill": "bake"}), ("Agent", subagent))
        return clients.session("claude", repo / start, tmp_path / "home", "/roll", *calls)

    assert corrected(session()) == loaded.keys()
    assert "skills/bake" in repo.read(".git/living-memory/journal/live.jsonl")
    repo.ok("fix")
    seen = session()
    assert ("core/menu.ts" in seen, "lib/menu.ts" in seen, "living-memory:" in seen) == (True, False, False)


@pytest.mark.parametrize("start", ["", "src"])
def test_codex(repo, need, tmp_path, start):
    need(clients.find("codex"), "Codex")
    skills = {f".agents/skills/{name}/SKILL.md": FRONT.format(name) + SEE for name in ("called", "read", "unused")}
    move_the_menu(repo, {"AGENTS.md": SEE, **skills})

    def session():
        read = ("exec_command", {"cmd": f"cat {repo / '.agents/skills/read/SKILL.md'}"})
        return clients.session("codex", repo / start, tmp_path / "home", "Use $called", read)

    assert corrected(session()) == {"AGENTS.md", *list(skills)[:2]}
    repo.ok("fix")
    seen = session()
    assert ("core/menu.ts" in seen, "lib/menu.ts" in seen, "living-memory:" in seen) == (True, False, False)


@pytest.mark.parametrize(("head", "width"), [("", 0), ("---\na: b\n---\n\n<!-- one\ntwo -->\n\n", 0), ("", 300)])
def test_auto_memory_is_where_we_look_and_is_cut_where_we_say(repo, need, head, width):
    need(clients.find("claude"), "Claude Code")
    text = head + SEE + "".join(f"{'é' * width} LINE{number}.\n" for number in range(250))
    index = repo.remember("MEMORY.md", text)
    move_the_menu(repo, {"CLAUDE.md": "Be brief.\n"})
    seen = clients.session("claude", repo / "src", Path.home(), "Hello")
    assert [Path(place).name for place in corrected(seen)] == [index.name]
    (cut,) = repo.check("rule_loading", "--personal")["findings"]
    last_read, first_unread, next_one = (line.split()[-1] for line in text.split("\n")[cut["line"] - 2 :][:3])
    # The client's own warning quotes the start of the first line that it drops.
    assert (last_read in seen, next_one in seen) == (True, False)
    assert not width or first_unread not in seen


def running(client, command):
    return ("Bash", {"command": command}) if client == "claude" else ("exec_command", {"cmd": command})


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_an_agent_that_commits_reads_the_lead(repo, need, tmp_path, client):
    need(clients.find(client), client)
    open_the_till(repo)
    repo.write(".git/hooks/pre-commit", f"#!/bin/sh\nexec {sys.executable} -m living_memory hook\n").chmod(0o755)
    commit = f"printf '{PAID}' > till/refund.py && git -c user.name=A -c user.email=a@example.invalid commit -am Pay"
    seen = clients.session(client, repo.root, tmp_path / "home", "Pay at once", running(client, commit))
    assert ("this commit may have outdated" in seen, "queue.put(order)" in seen) == (True, True)


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_an_agent_hears_of_the_lead_once_before_it_stops(repo, need, tmp_path, client):
    need(clients.find(client), client)
    open_the_till(repo).write("CLAUDE.md", "@AGENTS.md\n")
    repo.ok("init", "--brief")
    repo.git("add", "-A")
    repo.git("commit", "-qnm", "Brief")
    edit = running(client, f"printf '{PAID}' > till/refund.py")
    requests = clients.session(client, repo.root, tmp_path / "home", "Pay at once", edit).splitlines()
    assert [request.count("the edits of this turn may have outdated") for request in requests][-2:] == [0, 1]
    assert "queue.put(order)" in requests[-1]
