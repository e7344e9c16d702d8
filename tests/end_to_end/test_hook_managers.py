"""Real commits through the real hook managers, after nothing but `init` and the steps that it names."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from story import DATA, Repo

THEIRS = "echo theirs >> .git/ran; test ! -e veto"
STARTS = {
    "husky": {".husky/pre-commit": f"{THEIRS}\nexit 0\n"},
    "lefthook": {"lefthook.yml": f"pre-commit:\n  commands:\n    theirs:\n      run: {THEIRS}\n"},
    "lefthook with little output": {
        "lefthook.yml": f"output: [failure, execution_out]\npre-commit:\n  piped: true\n  jobs:\n    - run: {THEIRS}\n"
    },
    "lefthook in TOML": {"lefthook.toml": f'[pre-commit.commands.theirs]\nrun = "{THEIRS}"\n'},
    "simple-git-hooks": {"package.json": json.dumps({"simple-git-hooks": {"pre-commit": THEIRS}})},
    "prek": {
        "prek.toml": '[[repos]]\nrepo = "local"\n'
        f"""hooks = [{{ id = "t", name = "t", language = "system", always_run = true, """
        f"""entry = "sh -c '{THEIRS}'" }}]\n"""
    },
    "pre-commit": {
        ".pre-commit-config.yaml": "repos:\n- repo: local\n  hooks:\n"
        f"""  - {{id: t, name: t, language: system, entry: "sh -c '{THEIRS}'", always_run: true}}\n"""
    },
    "git": {".githooks/pre-commit": f"#!/bin/sh -e\nexec sh -c '{THEIRS}'\n"},
}


def follow(repo, output):
    for command in re.findall(r"(git add .*)|Run `(?:npx )?(.*?)`", output):
        done = repo.spawn("sh", "-c", "".join(command))
        assert done.code == 0, done


def commit(repo, code=0, **env):
    repo.write("work.txt", str(repo.now))
    repo.wait(minutes=1)
    repo.git("add", "work.txt")
    done = repo.spawn("git", "commit", "-m", "Work", env=env)
    assert done.code == code, done
    return done.out + done.err


@pytest.mark.parametrize("manager", STARTS)
def test_from_init_to_a_warning_and_back(repo, need, manager, tmp_path):
    need(shutil.which(program := manager.split()[0]), program)
    for name, text in STARTS[manager].items():
        repo.write(name, text).chmod(0o755)
    repo.write("AGENTS.md", "Prices are in `lib/menu.ts`.\n")
    repo.write("lib/menu.ts", "export {}\n")
    repo.commit()

    output = repo.ok("init")
    assert "Next: Run" in output.splitlines()[-1]
    follow(repo, output)
    assert "The next commit will run the hook" in repo.ok("init")
    repo.git("mv", "lib", "core")
    assert commit(repo).count("AGENTS.md:1 names lib/menu.ts") == 1

    without = os.pathsep.join(folder for folder in os.get_exec_path() if not shutil.which("living-memory", path=folder))
    commit(repo, PATH=without)
    broken = Repo(tmp_path / "broken").write("living-memory", "#!/gone/python\n")
    broken.chmod(0o755)
    commit(repo, PATH=f"{broken.parent}{os.pathsep}{without}")
    repo.write("veto")
    commit(repo, code=1)
    (repo / "veto").unlink()

    follow(repo, repo.ok("init", "--remove"))
    assert {name: repo.read(name) for name in STARTS[manager]} == STARTS[manager]
    assert "living-memory" not in commit(repo) + repo.read(repo.git("rev-parse", "--git-path", "hooks/pre-commit"))
    assert repo.read(".git/ran") == "theirs\n" * 5


def test_removing_the_only_hooks_of_pre_commit_leaves_commits_working(repo):
    project = Repo(repo / "apps/shop")
    project.store("  id-old|knowledge|old|a note|||2025-01-01|")
    follow(project, project.ok("init"))
    assert "archived 1 entry" in commit(repo)
    follow(project, project.ok("init", "--remove"))
    assert "living-memory" not in commit(repo)


@pytest.mark.parametrize(
    "settings",
    [{}, {"singleQuote": True, "proseWrap": "always"}, {"tabWidth": 4, "printWidth": 120}, {"useTabs": True}],
)
@pytest.mark.parametrize("manager", ["pre-commit", "lefthook", "simple-git-hooks"])
def test_prettier_has_nothing_to_change(repo, need, settings, manager):
    prettier = need(shutil.which("prettier"), "prettier")
    files = {"package.json": '{"name": "x"}', ".prettierrc": json.dumps(settings), **STARTS[manager]}
    files |= {
        ".github/workflows/ci.yml": "jobs:\n  a:\n    steps:\n    - run: x\n",
        "CLAUDE.md": "",
        ".cursorrules": "",
    }
    files |= {".gitlab-ci.yml": "job:\n  stage: test\n  script:\n  - x\n"}
    for name, text in files.items():
        repo.write(name, text)
    repo.store()
    repo.git("add", "-f", DATA)
    assert repo.spawn(prettier, "--write", ".").code == 0
    source = ("--repo", "https://git.example.com/living-memory.git", "--rev", "v1") if "useTabs" in settings else ()
    assert repo.ok("init", "--recorders", *source).count("Added") == 9
    written = repo.files()
    assert (repo.spawn(prettier, "--write", ".").code, repo.files()) == (0, written)


def test_husky_4(repo, need):
    installed = need(next(Path(os.environ.get("LIVING_MEMORY_CLIENTS", "/")).glob("husky-4"), None), "husky 4")
    package = {"devDependencies": {"husky": "^4.3.8"}, "husky": {"skipCI": False, "hooks": {"pre-commit": THEIRS}}}
    repo.write("package.json", json.dumps(package))
    repo.write(".gitignore", "node_modules\n")
    repo.write("AGENTS.md", "Prices are in `lib/menu.ts`.\n")
    repo.write("lib/menu.ts", "export {}\n")
    repo.commit()
    shutil.copytree(installed, repo / "node_modules/husky")
    repo.write("node_modules/.bin/husky-run", "#!/usr/bin/env node\nrequire('../husky/bin/run')\n").chmod(0o755)
    env = {"NODE_PATH": str(installed.parent), "INIT_CWD": str(repo.root), "npm_config_user_agent": "npm/10.0.0"}
    assert repo.spawn("node", "node_modules/husky/husky.js", "install", env=env | {"CI": ""}).code == 0
    assert "The next commit will run the hook, through husky 4" in repo.ok("init")
    repo.git("mv", "lib", "core")
    assert commit(repo, **env).count("AGENTS.md:1 names lib/menu.ts") == 1
    assert repo.read(".git/ran") == "theirs\n"
