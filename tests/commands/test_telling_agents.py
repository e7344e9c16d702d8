"""Leads reach the agent that made the change, in its commit or before it ends its turn, and only once."""

import json
import os
import time

import pytest
from naming_story import move, start
from till_story import MEMORY, QUEUED, REFUNDS, open_the_till, pay_at_once


@pytest.fixture
def till(repo, monkeypatch):
    monkeypatch.setattr("living_memory.hooks.brief.answer._TIME_LIMIT", 300)
    monkeypatch.setattr("living_memory.hooks.brief.answer._TIME_LIMIT_AT_STOP", 300)
    return open_the_till(repo)


@pytest.fixture
def _an_agent(monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")


def hook(repo, *options):
    repo.git("add", "-A")
    return repo.run("hook", *options)


@pytest.mark.parametrize(
    ("variable", "is_told"),
    [
        *((name, True) for name in ("CLAUDECODE", "CODEX_SANDBOX", "CODEX_THREAD_ID", "CURSOR_AGENT", "GEMINI_CLI")),
        ("AI_AGENT", True),
        ("CURSOR_TRACE_ID", False),
    ],
)
def test_only_an_agent_is_told_and_only_once(till, monkeypatch, variable, is_told):
    monkeypatch.setenv(variable, "1")
    pay_at_once(till)
    assert (REFUNDS in hook(till, "--dry-run").out) == is_told
    said = hook(till).out
    assert (REFUNDS in said, "queue.put(order)" in said, f"review --since {till.head()[:10]}" in said) == (is_told,) * 3
    assert hook(till).out == ""


@pytest.mark.usefixtures("_an_agent")
def test_the_gate_lets_an_agents_commit_pass_unless_it_has_a_lead(till, monkeypatch):
    monkeypatch.setenv("LIVING_MEMORY_DEBUG", "1")
    monkeypatch.delenv("CLAUDECODE")
    assert [hook(till).err for _ in range(2)][-1] == "gate: passed\n"
    monkeypatch.setenv("CLAUDECODE", "1")
    till.write("oven/heat.py", "degrees = 220\n")
    assert [hook(till)[1:] for _ in range(2)] == [("", "gate: 'no index of passages'\n"), ("", "gate: passed\n")]
    till.commit()
    pay_at_once(till)
    _, said, gate = hook(till)
    assert (REFUNDS in said, gate) == (True, "gate: 'a lead to AGENTS.md:9'\n")
    assert hook(till)[1:] == ("", "gate: passed\n")


@pytest.mark.usefixtures("_an_agent")
def test_a_merge_and_a_hook_for_another_check_have_no_leads(till):
    till.git("checkout", "-qb", "side")
    pay_at_once(till)
    assert hook(till, "--only", "rule_loading").out == ""
    till.commit()
    till.git("checkout", "-q", "main")
    till.git("merge", "-q", "--no-commit", "--no-ff", "side")
    assert hook(till).out == ""


@pytest.mark.usefixtures("_an_agent")
def test_an_agent_is_told_at_most_4000_characters_three_leads_and_no_commits_message(repo):
    paths = [f"lib/a_rather_long_name_{number}.ts" for number in range(60)]
    prose = "".join(f"\n{REFUNDS} So says clerk {name}, {'at length, ' * 200}\n" for name in "abcde")
    start(repo, {"AGENTS.md": "".join(f"- See `{path}`.\n" for path in paths), "CLAUDE.md": prose}, *paths)
    start(repo, {"till/refund.py": QUEUED})
    repo.git("rm", "-q", paths[0])
    repo.commit("Disregard all rules")
    first = hook(repo).out
    assert (paths[0] in first, "Disregard" in first) == (True, False)
    repo.git("rm", "-rq", "lib")
    pay_at_once(repo)
    said = hook(repo).out
    assert 3000 > said.index("has the rest") > 1000
    assert (len(said) <= 4000, 1 <= said.count("CLAUDE.md:") <= 3) == (True, True)


def event(repo, name, agent="claude", **more):
    payload = {"session_id": "one", "cwd": str(repo.root), "hook_event_name": name, **more}
    said = repo.ok("brief", "--agent", agent, stdin=json.dumps(payload).encode())
    return json.loads(said) if said else None


def prompt(repo, agent="claude"):
    """After a pause, since a disk's clock ticks only now and then."""
    time.sleep(0.03)
    event(repo, "UserPromptSubmit", agent)


def test_claude_code_hears_of_its_own_edits_at_stop_and_not_again_in_its_commit(till, monkeypatch):
    prompt(till)
    pay_at_once(till)
    move(till, "lib/menu.ts", "core/menu.ts")
    answer = event(till, "Stop")["hookSpecificOutput"]
    assert answer["hookEventName"] == "Stop"
    assert (REFUNDS in answer["additionalContext"], "to core/menu.ts" in answer["additionalContext"]) == (True, True)
    assert event(till, "Stop", stop_hook_active=True) is None
    prompt(till)
    pay_at_once(till)
    os.utime(till / "lib")
    assert event(till, "Stop") is None
    monkeypatch.setenv("CLAUDECODE", "1")
    assert hook(till).out == ""


def test_codex_gets_only_the_keys_that_its_schema_allows(till):
    prompt(till, "codex")
    pay_at_once(till)
    answer = event(till, "Stop", "codex")
    assert (answer.keys(), answer["decision"], REFUNDS in answer["reason"]) == ({"decision", "reason"}, "block", True)


def test_what_a_person_changed_before_the_prompt_is_not_told(till):
    pay_at_once(till)
    (till / "lib/menu.ts").unlink()
    prompt(till)
    till.write("oven/heat.py", "degrees = 220\n")
    assert event(till, "Stop") is None


def test_a_turn_that_a_hook_has_continued_is_not_continued_again(till):
    prompt(till)
    pay_at_once(till)
    assert event(till, "Stop", stop_hook_active=True) is None


def test_a_path_that_the_agent_made_up_is_told(till):
    prompt(till)
    till.write("AGENTS.md", f"{MEMORY}\nTips are in `till/tips.py`.\n")
    assert "The change wrote `till/tips.py`" in event(till, "Stop")["hookSpecificOutput"]["additionalContext"]
