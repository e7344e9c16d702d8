"""What `init` writes, under the real Claude Code with a scripted model, and in PowerShell."""

import json
import os
import shutil
import sys

import pytest

import clients
from living_memory.install.agent_hooks import RECORDERS
from story import Repo, symlink

SKILLS = ("folder", "preloaded", "mentioned", "catted", "unused")


def recorded(repo):
    lines = filter(None, repo.read(".git/living-memory/journal/live.jsonl").splitlines())
    return {(line["path"], line["via"]) for line in map(json.loads, lines)}


def skill(name):
    return f".claude/skills/{name}/SKILL.md"


@pytest.mark.parametrize("start", ["", "src"])
def test_claude_code(repo, need, tmp_path, start):
    need(clients.find("claude"), "Claude Code")
    for name in SKILLS:
        repo.write(skill(name), f"---\nname: {name.replace('folder', 'front')}\ndescription: d\n---\nMARK-{name}\n")
    repo.write("team/linked/SKILL.md", "---\nname: linked\ndescription: d\n---\nMARK-linked\n")
    repo.write("team/api.md", "---\npaths: src/api/**\n---\nMARK-api\n")
    repo.write(".claude/rules/other.md", "---\npaths: docs/**\n---\nMARK-other\n")
    repo.write(".claude/rules/src.md", "---\npaths: src/**\n---\nMARK-src\n")
    symlink(repo / ".claude/skills/linked", "../../team/linked")
    symlink(repo / ".claude/rules/api.md", "../../team/api.md")
    repo.write(".claude/agents/r.md", "---\nname: reviewer\ndescription: d\nskills: [preloaded]\n---\nMARK-reviewer\n")
    repo.write(".claude/commands/ops/roll.md", "MARK-roll\n")
    repo.write(".claude/commands/fix.md", "MARK-fix\n")
    repo.write("src/api/a.ts", "a\n")
    repo.ok("init", "--recorders")
    repo.commit()

    def session(prompt, *calls):
        return clients.session("claude", repo / start, tmp_path / "home", prompt, *calls)

    seen = session("/fix 12") + session(
        f"Follow @{os.path.relpath(repo / skill('mentioned'), repo / start)}",
        ("Read", {"file_path": str(repo / "src/api/a.ts")}),
        *(("Skill", {"skill": name}) for name in ("front", "linked", "ops:roll")),
        ("Bash", {"command": f"cat {repo / skill('catted')}"}),
        ("Agent", {"description": "d", "prompt": "p", "subagent_type": "reviewer", "run_in_background": False}),
    )
    marks = {name: skill(name) for name in (*SKILLS, "linked")} | {"reviewer": ".claude/agents/r.md"}
    marks |= {name: f".claude/rules/{name}.md" for name in ("api", "src", "other")}
    marks |= {"roll": ".claude/commands/ops/roll.md", "fix": ".claude/commands/fix.md"}
    reached = {name for name in marks if f"MARK-{name}" in seen}
    # From a subfolder, Claude Code does not load a linked rule that lies outside that folder.
    assert marks.keys() - reached == {"unused", "other", *(["api"] if start else [])}
    assert recorded(repo) == {(marks[name], "claude") for name in reached}
    assert ("living-memory record" in seen, repo.git("status", "--porcelain")) == (False, "")


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs PowerShell")
@pytest.mark.parametrize("is_installed", [True, False])
def test_cursors_command_in_powershell(repo, tmp_path, is_installed):
    """Wrapped as Cursor wraps it on Windows, with arguments passed as in Windows PowerShell 5.1."""
    repo.write(".cursor/rules/a.mdc")
    sent = {"workspace_roots": [str(repo.root)], "attachments": [{"file_path": "a.mdc"}]}
    payload = Repo(tmp_path).write("payload.json", json.dumps(sent))
    command = RECORDERS["cursor"][2]["beforeSubmitPrompt"]["command"]
    script = "$PSNativeCommandArgumentPassing = 'Legacy'; $OutputEncoding = [System.Text.Encoding]::UTF8; "
    script += f"Get-Content -LiteralPath '{payload}' -Raw | & {{ $input | {command} }}"
    path = (f for f in os.get_exec_path() if is_installed or f != os.path.dirname(sys.executable))
    env = {"PATH": os.pathsep.join(path), "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    done = repo.spawn(shutil.which("pwsh"), "-NoProfile", "-NonInteractive", "-c", script, env=env)
    assert (done.code, json.loads(done.out), done.err) == (0, {"continue": True}, "")
    assert (repo / ".git/living-memory").exists() == is_installed
    assert not is_installed or recorded(repo) == {(".cursor/rules/a.mdc", "cursor")}
    # 5.1 has neither && nor ||, so they must stay inside the quotes.
    assert not set('&|"') & set("".join(command.split("'")[::2]))
