"""What `record --transcripts` finds in each agent's logs, and that nothing else leaves them."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from importlib import import_module
from pathlib import PureWindowsPath

import pytest

from living_memory.git.checkout import Checkout
from living_memory.usage.gather import read_journal
from living_memory.usage.read_only import address
from sessions import Home, attached, ran_skill, said, skill, tool
from story import Repo, files_below, symlink

DEPLOY, SHARED = ".claude/skills/deploy/SKILL.md", ".agents/skills/shared/SKILL.md"
FILES = (
    *("AGENTS.md", "src/GEMINI.md", ".claude/rules/api.md", ".claude/commands/fix.md", ".claude/commands/ops/roll.md"),
    *(".gemini/commands/fix.toml", ".github/agents/critic.agent.md", ".opencode/agents/critic.md"),
    *(".aioson/rules/a.md", ".claude/skills/deploy/run.sh"),
)


@pytest.fixture
def home(tmp_path, monkeypatch):
    return Home(tmp_path / "home", monkeypatch)


@pytest.fixture
def project(repo):
    for name in FILES:
        repo.write(name, "Text.\n")
    skill(repo, "deploy")
    skill(repo, "shared", ".agents/skills")
    symlink(repo / ".claude/skills/shared", "../../.agents/skills/shared")
    repo.write(".claude/skills/folder/SKILL.md", "---\nname: front\ndescription: Helps.\n---\n")
    repo.write(".claude/agents/team/file.md", "---\nname: reviewer\ndescription: Reviews.\n---\n")
    repo.commit()
    return repo


def loaded(repo):
    return {load.subject.removeprefix("rule:") for load in read_journal(Checkout(str(repo.root))).loads}


def read(repo, *options):
    return json.loads(repo.ok("record", "--transcripts", "--format=json", *options))


def gemini_call(name, status="success", **more):
    return {"type": "gemini", "content": "", "toolCalls": [{"name": name, "status": status, **more}]}


def shell_call(**given):
    return {"type": "function_call", "arguments": json.dumps(given)}


def script(code):
    return {"type": "custom_tool_call", "name": "exec", "input": code}


def part(name, **state):
    return {"type": "tool", "tool": name, "state": state}


CONTEXT = [{"functionResponse": {"response": {"output": "SECRET\n--- Context from: ROOT/src/GEMINI.md ---\n"}}}]
EXECUTED = {"type": "CommandExecution", "cwd": "file://ROOT/.agents", "command": ["bash", "-lc", "true"]}
CASES = {
    "claude": [
        (ran_skill("ROOT/.claude/skills/deploy"), DEPLOY),
        (ran_skill("ROOT/.claude/skills/shared"), SHARED),
        (tool("Skill", skill="front"), ".claude/skills/folder/SKILL.md"),
        (tool("Skill", skill="ops:roll"), ".claude/commands/ops/roll.md"),
        (said("<command-message>fix</command-message>\n<command-name>/fix</command-name>"), ".claude/commands/fix.md"),
        (tool("Agent", subagent_type="reviewer"), ".claude/agents/team/file.md"),
        (attached("nested_memory", path="ROOT/.claude/rules/api.md"), ".claude/rules/api.md"),
        (attached("instructions", files=[{"path": "ROOT/AGENTS.md"}, {"path": "/SECRET/AGENTS.md"}]), "AGENTS.md"),
        (attached("file", filename=f"ROOT/{DEPLOY}"), DEPLOY),
        (tool("Read", file_path="ROOT/.aioson/rules/a.md"), "a"),
        (tool("Bash", command="cd .claude/skills && cat 'deploy/SKILL.md' | head"), DEPLOY),
        (tool("Bash", command="bash $CLAUDE_PROJECT_DIR/.claude/skills/deploy/run.sh SECRET"), DEPLOY),
        (tool("Bash", command=f"git add {DEPLOY}; ls {SHARED}; sort x > .claude/rules/api.md"), None),
        (tool("Bash", command=f"cat <<EOF\nsee {DEPLOY}\nEOF"), None),
        (tool("Bash", command=f"sed -i s/a/b/ {DEPLOY}"), None),
        (tool("Bash", command="cat .claude/rules/*.md"), ".claude/rules/api.md"),
        ({"type": "agent-setting", "agentSetting": "reviewer", "timestamp": None}, ".claude/agents/team/file.md"),
        (tool("Edit", file_path=f"ROOT/{DEPLOY}"), None),
        (tool("Skill", skill="SECRET"), None),
        (tool("Read", file_path="ROOT/.claude/skills/SECRET/SKILL.md"), None),
        (tool("Read", file_path="\0/deploy/\ud800"), None),
        (attached("skill_listing", content=f"deploy: ROOT/{DEPLOY}", names=["deploy"]), None),
        (
            said("Base directory for this skill: ROOT/.claude/skills/deploy, and <command-name>/fix</command-name>"),
            None,
        ),
        ({"type": "assistant", "message": {"content": [3, {"type": "tool_use", "name": "Read", "input": []}]}}, None),
    ],
    "codex": [
        ({"role": "user", "content": [{"text": f"<skill>\n<name>x</name>\n<path>ROOT/{SHARED}</path>"}]}, SHARED),
        ({"role": "user", "content": [{"text": "# AGENTS.md instructions for ROOT\n"}]}, "AGENTS.md"),
        ({"item": {**EXECUTED, "parsed_cmd": [{"type": "read", "path": "skills/shared/SKILL.md"}]}}, SHARED),
        (shell_call(cmd="sed -n 1,9p shared/SKILL.md", workdir=".agents/skills"), SHARED),
        (script(f'const r = await tools.exec_command({{cmd: "ls\\nsed -n 1,9p {SHARED}"}}); text(r.output);'), SHARED),
        (script("// It's here.\nrun({cmd: `cat 'shared/SKILL.md'`, workdir: '.agents/skills'})"), SHARED),
        (script(f'for (const p of ["{SHARED}"]) text(await tools.exec_command({{cmd: `cat ${{p}}`}}))'), SHARED),
        (script('const d = ".agents/skills/shared"; run({cmd: `cat ${d}/SKILL.md`})'), SHARED),
        (script("/* It's all */ for (const n of all) run({cmd: `cat .agents/skills/${n}/SKILL.md`})"), SHARED),
        (script('run({cmd: "cat src/SECRET.md"})'), None),
        ({"role": "developer", "content": [{"text": f"<skill>\n<name>x</name>\n<path>ROOT/{SHARED}</path>"}]}, None),
    ],
    "gemini": [
        (gemini_call("activate_skill", resultDisplay="Resources loaded from `ROOT/.agents/skills/shared`:"), SHARED),
        (gemini_call("read_file", args={"file_path": "SECRET.ts"}, result=CONTEXT), "src/GEMINI.md"),
        (gemini_call("run_shell_command", args={"command": f"cat {SHARED}"}), SHARED),
        ({"type": "user", "content": [], "displayContent": [{"text": "/fix SECRET"}]}, ".gemini/commands/fix.toml"),
        ({"type": "user", "content": [], "displayContent": [{"text": f"see @{SHARED}"}]}, SHARED),
        (gemini_call("activate_skill", "cancelled", args={"name": "shared"}), None),
    ],
    "copilot": [
        (("skill.invoked", {"path": f"ROOT/{DEPLOY}"}), DEPLOY),
        (("subagent.started", {"agentName": "critic"}), ".github/agents/critic.agent.md"),
        (("system.notification", {"kind": {"type": "instruction_discovered", "sourcePath": "AGENTS.md"}}), "AGENTS.md"),
        (("tool.execution_start", {"toolName": "view", "arguments": {"path": f"ROOT/{SHARED}"}}), SHARED),
        (("tool.execution_start", {"toolName": "bash", "arguments": {"command": f"cat ../{DEPLOY}"}}), DEPLOY),
    ],
    "opencode": [
        (part("skill", metadata={"dir": "ROOT/.agents/skills/shared"}), SHARED),
        (part("read", input={"filePath": "/SECRET"}, metadata={"loaded": ["ROOT/AGENTS.md"]}), "AGENTS.md"),
        (part("task", input={"subagent_type": "critic"}), ".opencode/agents/critic.md"),
        (part("bash", input={"command": f"cat {DEPLOY}"}), DEPLOY),
        ({"type": "text", "text": "SECRET\n\nBase directory for this skill: ROOT/.claude/skills/deploy\n"}, DEPLOY),
    ],
}


@pytest.mark.parametrize("agent", CASES)
def test_each_way_of_loading_and_nothing_private(project, home, agent):
    for record, expected in CASES[agent]:
        shutil.rmtree(home.root, ignore_errors=True)
        shutil.rmtree(project / ".git/living-memory", ignore_errors=True)
        getattr(home, agent)(project, record, cwd="ROOT/src" if agent == "copilot" else "ROOT")
        logs = files_below(home.root)
        printed = project.ok("record", "--transcripts")
        assert loaded(project) == {expected} - {None}, record
        kept = printed + str(files_below(project / ".git/living-memory"))
        assert [word for word in ("SECRET", str(home.root.parent)) if word in kept] == []
        assert files_below(home.root) == logs
    project.ok("sync")
    assert ("SECRET" in str(project.files()), f"|cover|{agent}|" in str(project.files())) == (False, True)


@pytest.mark.parametrize("agent", CASES)
def test_another_projects_session_counts_for_nothing(project, home, agent):
    nested = Repo.create(project / "nested")
    for folder in (f"{project.root}-other", str(nested.root), "relative"):
        getattr(home, agent)(project, CASES[agent][0][0], cwd=folder)
    assert (read(project)["agents"], loaded(project)) == ([], set())
    assert project.ok("record", "--transcripts").startswith("No session on this repository was found")


@pytest.mark.parametrize("place", ["subfolder", "link", "worktree", "removed worktree", "claude's worktree"])
def test_sessions_elsewhere_in_the_repository(project, home, tmp_path, place):
    top = project / ".claude/worktrees/gone" if place == "claude's worktree" else tmp_path / "other"
    if place == "link":
        symlink(top, project.root)
    elif place.endswith("worktree") and place != "claude's worktree":
        project.git("worktree", "add", "-q", top)
    elif place == "subfolder":
        top = project.root
    read(project)
    home.claude(project, ran_skill(f"{top}/.claude/skills/deploy"), cwd=top / "src")
    if place == "removed worktree":
        project.git("worktree", "remove", top)
    project.ok("sync")
    assert loaded(project) == {DEPLOY}


def test_a_subagent_counts_once_whether_it_was_called_or_forked_into(project, home):
    main = home.claude(project, tool("Agent", subagent_type="reviewer"))
    for name in ("called", "forked"):
        path = home.claude(project, into=main.with_suffix("") / f"subagents/agent-{name}.jsonl")
        path.with_suffix(".meta.json").write_text('{"agentType": "reviewer", "description": "SECRET"}')
    assert [row["uses"] for row in read(project)["files"] if row["kind"] == "subagent"] == [2, 0, 0]


def test_a_personal_skill_of_the_same_name_is_not_the_projects(project, home):
    home.claude(project, tool("Skill", skill="deploy"), ran_skill(f"{home.root}/.claude/skills/deploy"))
    assert (len(read(project)["agents"]), loaded(project)) == (1, set())


def test_a_use_is_not_lost_to_a_commit_on_a_branch_without_that_file(project, home):
    read(project)
    home.claude(project, tool("Skill", skill="fix"))
    project.git("rm", "-q", ".claude/commands/fix.md")
    project.ok("hook")
    assert loaded(project) == {".claude/commands/fix.md"}


def test_the_table(repo, home):
    skill(repo, "deploy")
    skill(repo, "idle")
    repo.write(".claude/commands/fix.md")
    repo.write(".cursor/commands/other.md")
    use = (tool("Skill", skill="deploy"), ran_skill("ROOT/.claude/skills/deploy"))
    home.claude(repo, *use, *use, tool("Skill", skill="fix"))
    repo.wait(12)
    home.copilot(repo, ("skill.invoked", {"path": f"ROOT/{DEPLOY}"}))
    home.claude(repo)
    assert repo.ok("record", "--transcripts").splitlines()[:9] == [
        "Claude Code: 2 transcripts, covering 12 days (2026-01-05 to 2026-01-17)",
        "Copilot: 1 transcript, covering less than a day (2026-01-17)",
        "",
        "  Uses  Last use    Kind      File                            By",
        "     3  2026-01-17  skill     .claude/skills/deploy/SKILL.md  claude 2, copilot 1",
        "     0  not seen    skill     .claude/skills/idle/SKILL.md",
        "     1  2026-01-05  command   .claude/commands/fix.md         claude",
        "",
        "2 used, 1 not seen, and 1 whose use these logs would not show.",
    ]
    assert "Last load by agent:   copilot 2026-01-17, claude 2026-01-05" in repo.ok("explain", DEPLOY)
    assert "not seen in 11 days" in repo.ok("explain", ".claude/skills/idle/SKILL.md")


def test_nothing_is_read_unless_this_developer_asked(project, home, tmp_path):
    def reads(repo):
        home.claude(repo, CASES["claude"][0][0])
        repo.write("work", repo.stamp)
        repo.git("add", "work")
        shutil.rmtree(repo / ".git/living-memory/journal", ignore_errors=True)
        for command in (["hook"], ["sync", "--hook"], ["sync"], ["check"]):
            repo.ok(*command)
        return bool(loaded(repo))

    assert "Nothing was kept" in project.ok("record", "--transcripts", "--dry-run")
    assert not reads(project)
    assert (read(project)["recording"], reads(project)) == (True, True)
    project.commit()
    assert not reads(project.clone(tmp_path / "teammate"))
    assert "no longer reads" in project.ok("record", "--transcripts", "off")
    assert ("does not read" in project.ok("record", "--transcripts", "off"), reads(project)) == (True, False)


def test_each_agents_own_variable_moves_its_home(project, home, monkeypatch):
    for agent, cases in CASES.items():
        getattr(home, agent)(project, cases[0][0])
    moved = home.root.rename(home.root.with_name("mo[v]ed"))
    for name, folder in (("CLAUDE_CONFIG_DIR", ".claude"), ("CODEX_HOME", ".codex"), ("COPILOT_HOME", ".copilot")):
        monkeypatch.setenv(name, str(moved / folder))
    monkeypatch.setenv("GEMINI_CLI_HOME", str(moved))
    monkeypatch.setenv("XDG_DATA_HOME", str(moved / ".local/share"))
    assert [agent["agent"] for agent in read(project)["agents"]] == list(CASES)


def test_later_runs_read_only_new_bytes_and_finish_a_torn_line(project, home):
    path = home.claude(project, tool("Skill", skill="xxx"))
    home.opencode(project)
    read(project)
    before = path.read_bytes().replace(b"xxx", b"fix")
    home.claude(project, {"type": "from-the-future"}, CASES["claude"][0][0], into=path)
    whole = before + b"{torn\n\xff\n" + path.read_bytes()[len(before) :]
    for content, expected in ((whole[:-30], set()), (whole, {DEPLOY})):
        path.write_bytes(content)
        project.ok("hook")
        assert loaded(project) == expected
    project.wait(2)
    home.opencode(project, CASES["opencode"][0][0])
    project.ok("hook")
    assert loaded(project) == {DEPLOY, SHARED}


def test_a_hook_leaves_a_long_backlog_to_sync_and_says_so_once(project, home, monkeypatch):
    monkeypatch.setattr("living_memory.usage.transcripts.IN_A_HOOK", 100_000)
    read(project)
    project.wait(8)
    home.claude(project, *[said("x" * 100_000)] * 12, CASES["claude"][0][0])
    assert ["Run `living-memory sync`" in project.ok("hook") for _ in range(2)] == [True, False]
    assert read_journal(Checkout(str(project.root))).spans == ()
    project.ok("sync")
    assert (loaded(project), len(read_journal(Checkout(str(project.root))).cover)) == ({DEPLOY}, 1)


def test_a_transcript_in_which_nothing_is_recognised_is_named_and_gives_no_cover(project, home):
    home.claude(project, {"kind": "SECRET"}, prompt="")
    home.claude(project, {"type": "file-history-snapshot"}, prompt="")
    home.claude(project, {"cwd": None, "kind": "SECRET"}, prompt="", cwd="/another/project")
    home.opencode(project, {"kind": "SECRET"}, prompt="")
    home.codex(project).write_bytes(b"\x28\xb5SECRET\n")
    found = read(project)
    assert [(a["agent"], a["unrecognised"], a["cover"]) for a in found["agents"]] == [
        (agent, 1, []) for agent in ("claude", "codex", "opencode")
    ]
    assert ("1 claude transcript, last written 2026-01-05 09:01" in found["notes"][0], "SECRET" in str(found)) == (
        True,
        False,
    )
    home.opencode(project).write_text("SECRET, and no database" * 99)
    assert "1 opencode transcript" in read(project)["notes"][2]


def test_a_misdated_load_is_named_and_a_crash_quotes_nothing(project, home, monkeypatch):
    home.claude(project, {**CASES["claude"][0][0], "timestamp": "2999-01-01T00:00:00Z"})
    assert (read(project)["notes"], loaded(project)) == (
        ["Left out 1 claude load dated 2999-01-01, which cannot be right."],
        set(),
    )
    home.claude(project, tool("Skill"))
    monkeypatch.setattr("living_memory.usage.transcripts.formats.Claude.uses", lambda self, record, _: {}[str(record)])
    done = project.run("hook")
    assert (done.code, "KeyError" in done.err, "SECRET" in done.err) == (0, True, False)


@pytest.mark.parametrize("words", [[], ["load"], ["load", "a", "--transcripts"], ["--transcripts", "maybe"]])
def test_usage_errors(repo, words):
    assert repo.run("record", *words).code == 2


def test_sqlite_gets_an_address_with_no_server_in_it():
    assert address(PureWindowsPath(r"\\server\share\a #1.db")) == "file:////server/share/a%20%231.db"
    assert address(PureWindowsPath(r"C:\work\a.db")) == "file:///C:/work/a.db"


def test_a_compressed_rollout_is_read_and_another_projects_is_not_ours(project, home):
    zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    for cwd in ("ROOT", "/another/project"):
        path = home.codex(project, shell_call(cmd=f"cat {SHARED}"), cwd=cwd)
        path.with_suffix(".jsonl.zst").write_bytes(packed := zstd.compress(path.read_bytes()))
        path.unlink()
    assert [(a["transcripts"], a["unrecognised"]) for a in read(project)["agents"]] == [(1, 0)]
    assert loaded(project) == {SHARED}
    path.with_name("rollout-torn.jsonl.zst").write_bytes(packed[:20])
    assert [(a["transcripts"], a["unrecognised"]) for a in read(project)["agents"]] == [(1, 1)]


def test_the_sessions_of_opencode_2_are_named_and_end_the_cover(project, home):
    path, ended = home.opencode(project), project.stamp[:16]
    project.wait(2)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE TABLE session_v2 (id, directory, time_updated)")
        rows = [(folder, folder, project.now.timestamp() * 1000) for folder in (str(project.root), "/another")]
        connection.executemany("INSERT INTO session_v2 VALUES (?, ?, ?)", rows)
    (agent,) = read(project)["agents"]
    assert (agent["transcripts"], agent["unrecognised"], agent["cover"][-1]["until"][:16]) == (1, 1, ended)
