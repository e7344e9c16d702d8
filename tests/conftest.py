import gc
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from story import IS_THOROUGH, ROOT, Repo, tell_shop

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Those tests drive Linux's shells, signals, limits and namespaces.
collect_ignore = [] if sys.platform == "linux" else ["end_to_end"]
# No commit starts more processes to tidy the repository, or waits for the disk.
GIT_CONFIG = """
[user]
name = Test
email = test@example.invalid
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
[core]
fsync = none
"""
PYTHON_THAT_LENDS_PIP = """#!/bin/sh -e
[ "$1 $2 $3" = "-I -m venv" ] || exec {python} "$@"
{python} -I -m venv --without-pip "$4"
cat > "$4/bin/pip" <<END
#!/bin/sh
exec {python} -m pip --python "$4/bin/python" "\\$@"
END
chmod +x "$4/bin/pip"
"""


def pytest_addoption(parser):
    parser.addoption("--first-cases", action="store_true", help="of a test with parameters, run only the first case")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--first-cases"):
        firsts = {}
        for item in items:
            firsts.setdefault(item.nodeid.partition("[")[0], item)
        items[:] = firsts.values()


def pytest_collection_finish():
    gc.freeze()  # The collector need not walk through pytest and every test again and again.


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """No test reaches the real home folder, git config or hook caches, or inherits a hook's variables."""
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(GIT_CONFIG)
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if (
                name.startswith(
                    (
                        "GIT_",
                        "GITHUB_",
                        "CI_",
                        "PRE_COMMIT",
                        "TOON_",
                        "LIVING_MEMORY_D",
                        "XDG_",
                        "CLAUDE",
                        "CURSOR_",
                        "GEMINI_",
                        "AI_AGENT",
                        "CODEX_",
                        "HUSKY",
                        "LEFTHOOK",
                        "SKIP",
                        "PREK_SKIP",
                        "PYTHONDONTWRITE",
                    )
                )
                and "SSL" not in name
            ):
                patch.delenv(name)
        # pip and npm keep the settings that tell them where packages come from.
        for name, path in (("PIP_CONFIG_FILE", ".config/pip/pip.conf"), ("npm_config_userconfig", ".npmrc")):
            if name not in os.environ and (Path.home() / path).exists():
                patch.setenv(name, str(Path.home() / path))
        patch.setenv("HOME", str(home))
        patch.setenv("USERPROFILE", str(home))
        patch.setenv("GIT_CONFIG_GLOBAL", str(home / ".gitconfig"))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("EMAIL", "test@example.invalid")  # For an old git, in a test that has a home of its own.
        patch.setenv("PRE_COMMIT_HOME", str(home / "pre-commit"))
        patch.setenv("LIVING_MEMORY_BUDGET", "inf")  # Or a busy machine would change what a hook prints.
        patch.setenv("PIP_COMPILE", "0")  # Most of each install is never imported.
        patch.setenv("PREK_HOME", str(home / "prek"))
        patch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
        yield


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "repo")


@pytest.fixture(scope="session")
def _first_shop(tmp_path_factory, _isolated):
    return tell_shop(Repo.create(tmp_path_factory.mktemp("shop")))


@pytest.fixture
def shop(repo, _first_shop):
    """`repo` after `tell_shop`. A copy is quicker than telling it again."""
    shutil.copytree(_first_shop.root, repo.root, dirs_exist_ok=True)
    repo.git("update-index", "--refresh")
    repo.now = _first_shop.now
    return repo


@pytest.fixture(scope="session")
def source(tmp_path_factory, _isolated):
    """This project's git history, with the working tree's changes as one more commit."""
    copy = Repo(tmp_path_factory.mktemp("source") / "living-memory")
    copy.git("clone", "-q", "--no-checkout", str(ROOT), ".")
    for name in Repo(ROOT).git("ls-files", "-z", "-co", "--exclude-standard").split("\0"):
        if (ROOT / name).is_file() or (ROOT / name).is_symlink():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name, follow_symlinks=False)
    copy.commit("Working tree")
    return copy


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    def into_a_new_environment(requirement):
        folder = tmp_path_factory.mktemp("environment")
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
        pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
        subprocess.run([*pip, "install", "-q", "--no-compile", requirement], check=True)
        return folder / "bin/living-memory"

    return into_a_new_environment


@pytest.fixture
def shared_pip(tmp_path, monkeypatch):
    """`python3 -m venv` spends seconds on installing pip. Except in a thorough run, it gets that of the tests."""
    if not IS_THOROUGH:
        script = PYTHON_THAT_LENDS_PIP.format(python=shlex.quote(sys.executable))
        python = Repo(tmp_path / "python").write("python3", script)
        python.chmod(0o755)
        monkeypatch.setenv("PATH", str(python.parent), prepend=os.pathsep)


@pytest.fixture(scope="session")
def need():
    """For what pip cannot install. `.ci/run` provides all of it, so there a missing one is a failure."""

    def found_or_skip(found, what):
        if not found:
            (pytest.fail if os.environ.get("LIVING_MEMORY_ALL_TOOLS") else pytest.skip)(f"needs {what}")
        return found

    return found_or_skip
