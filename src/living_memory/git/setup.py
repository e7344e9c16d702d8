"""How git is started, so that no personal setting changes what it prints. The gate imports this, so it stays light."""

import os
import subprocess
from collections.abc import Mapping

from living_memory.git.checkout import Checkout

RENAME_LIMIT = 1000
# Every setting that git documents for the commands we run, and that no option of ours already overrides.
_NEUTRAL = (
    *("log.showSignature=false", "log.follow=false", "log.showRoot=true", "log.diffMerges=separate"),
    *("log.mailmap=false", "log.decorate=false", "log.date=default", "format.pretty=medium"),
    *("diff.relative=false", "diff.renames=false", f"diff.renameLimit={RENAME_LIMIT}", "diff.submodule=short"),
    *("grep.lineNumber=false", "grep.column=false", "grep.fallbackToNoIndex=false", "submodule.recurse=false"),
    *("i18n.logOutputEncoding=UTF-8", "color.ui=false", "color.diff=false", "color.grep=false"),
    *("core.fsmonitor=false", "core.warnAmbiguousRefs=false", "core.attributesFile=", "core.bigFileThreshold=512m"),
    *("core.useReplaceRefs=false", f"diff.orderFile={os.devnull}", "diff.ignoreSubmodules=none"),
)
COMMAND = ("git", *(word for setting in _NEUTRAL for word in ("-c", setting)))
# Of git's variables, only those that say where its programs, settings and objects are.
_INHERITED = (
    "GIT_EXEC_PATH",
    "GIT_CONFIG_",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_",
    "GIT_ALTERNATE_",
    "GIT_TRACE",
    "GIT_TEST_",
)
# The last two keep a partial clone from fetching on demand.
ENVIRONMENT = {
    "LC_ALL": "C",
    "LANGUAGE": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": "",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_FLUSH": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
}


def start(checkout: Checkout, *arguments: str, environment: Mapping[str, str] = {}) -> "subprocess.Popen[bytes]":
    """Starts git without GitPython, which takes longer to import than most hooks take in all."""
    os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112 - or Windows runs the repository's git.exe
    command = [*COMMAND, "-C", checkout.top or "", *arguments]
    variables = {**os.environ, **ENVIRONMENT, **environment}
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=variables
    )


def clean_environment(checkout: Checkout) -> None:
    """Removes most GIT_ variables, which git would inherit. In a hook they may point to another repository or index."""
    for name in [name for name in os.environ if name.startswith("GIT_") and not name.startswith(_INHERITED)]:
        del os.environ[name]
    if index := os.environ.pop("GIT_INDEX_FILE", None):
        for start in (os.getcwd(), checkout.top or ""):
            if os.path.realpath(os.path.dirname(os.path.join(start, index))) == checkout.git_dir:
                os.environ["GIT_INDEX_FILE"] = os.path.join(start, index)


def ignore_files(checkout: Checkout) -> list[str]:
    """The standard ignore files, and the git config files that may name another one."""
    common = checkout.common_dir
    home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    own = os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig")
    return [".gitignore", f"{common}/info/exclude", f"{common}/config", f"{home}/git/ignore", f"{home}/git/config", own]
