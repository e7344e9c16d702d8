"""The managers in which our command is a line of the team's shell: husky, simple-git-hooks and the plain git hook."""

import glob
import json
import os
import posixpath
import re
from typing import ClassVar

from living_memory.documents import value_at
from living_memory.errors import Problem
from living_memory.git.disk import parse_json_object
from living_memory.install import json_edit, managers
from living_memory.install.edit import Addition
from living_memory.install.managers import Manager
from living_memory.install.site import Site
from living_memory.text import shell

_HUSKY = ".husky"
_HUSKY_FOLDER = re.compile(r'"(?:prepare|postinstall)": *"[^"]*\bhusky(?: install)? ([\w./-]*[./][\w./-]*)')
_HUSKY_STARTUP = re.compile(r"(?:\s*(?:#.*|set [-+].*)\n)*\s*(?:\.|source) .*_/husky\.sh.*\n")
_HOOK_FOLDERS = (".githooks", ".git-hooks", "githooks")
_OTHER_HOOKS = ("commit-msg", "prepare-commit-msg", "post-commit", "post-checkout", "post-merge", "pre-push")
_SHEBANG = "#!/bin/sh\n"
_SHELL = re.compile(r"#!.*\b(?:a|ba|da|k|z)?sh\b")
_HEADER = re.compile(r"(?:#.*\n)+(?=\n)|(?:#!.*\n)?(?:# *shellcheck .*\n)*")
_PACKAGE = "package.json"
_SIMPLE_CONFIGS = [f"{dot}simple-git-hooks.{suffix}" for dot in (".", "") for suffix in ("cjs", "js", "mjs")]
_SIMPLE_CONFIGS += [".simple-git-hooks.json", "simple-git-hooks.json"]
_SIMPLE_INSTALL = "Run `npx simple-git-hooks`."
_HUSKY_CONFIGS = [f".huskyrc{suffix}" for suffix in ("", ".json", ".yaml", ".yml", ".js", ".cjs")]
_HUSKY_CONFIGS += ["husky.config.js", "husky.config.cjs"]


class Husky(Manager):
    title = "husky"
    switches: ClassVar = {"HUSKY": "0"}

    def is_running(self) -> bool:
        return bool(managers.script_behind_husky(self.site))

    def is_configured(self) -> bool:
        return bool(self._configured_folder())

    def addition(self) -> Addition:
        name = managers.script_behind_husky(self.site) or f"{self._configured_folder() or _HUSKY}/pre-commit"
        return script_addition(self.site, name)

    def steps_left(self) -> list[str]:
        steps = managers.steps_to_get_the_command(self.site)
        if self.is_running() and self.site.hook_runs:
            return steps
        install = "npx husky"
        if re.search(r'"husky": *"\D?[5-8]\.', self.site.text("package.json")):
            install += " install"  # Deprecated since 9.
        if (folder := posixpath.dirname(self.addition().name)) != _HUSKY:
            install += f" {shell(folder)}"
        return [f"Run `{install}`.", *steps]

    def _configured_folder(self) -> str | None:
        """The one that a package.json's install script names, or else `.husky` if husky seems set up."""
        site = self.site
        for name in ("package.json", *(name for name in site.git.index if re.fullmatch(r"[^/]+/package\.json", name))):
            if found := _HUSKY_FOLDER.search(site.text(name)):
                return posixpath.normpath(found[1])
        has_hooks = glob.glob(f"{_HUSKY}/[a-z]*", root_dir=site.top.root)
        if has_hooks or re.search(r'"prepare": *"[^"]*\bhusky\b', site.text("package.json")):
            return _HUSKY
        return None


class Plain(Manager):
    """A script of the team's own, in the folder that core.hooksPath names or in `.git/hooks`."""

    title = "a plain git hook"

    def is_running(self) -> bool:
        site = self.site
        return site.hook_runs and (site.top.resolve(site.hook) is not None or site.is_private(site.hook))

    def is_configured(self) -> bool:
        return bool(self._teams_hook())

    def addition(self) -> Addition:
        site = self.site
        if not (site.hooks_path or site.hook_runs) and (found := self._teams_hook()):
            return script_addition(site, f"{posixpath.dirname(found)}/pre-commit")
        return script_addition(site, site.hook)

    def steps_left(self) -> list[str]:
        name = self.addition().name
        steps = []
        if name != self.site.hook:
            steps.append(f"Run `git config core.hooksPath {posixpath.dirname(name)}`.")
        if self.site.first_of(name) and not os.access(self.site.top.path(name), os.X_OK):
            steps.append(f"Run `chmod +x {shell(name)}`.")
        return steps + managers.steps_to_get_the_command(self.site)

    def _teams_hook(self) -> str | None:
        hooks = ("pre-commit", *_OTHER_HOOKS)
        return self.site.first_of(*(f"{folder}/{hook}" for folder in _HOOK_FOLDERS for hook in hooks))


def script_addition(site: Site, name: str) -> Addition:
    line = f"{managers.command(site)} # never blocks\n"  # The comment also makes it harmless in a script with CRLF.

    def add(text: str) -> str:
        if managers.runs_hook(site, text):
            return text
        if text.startswith("#!") and not _SHELL.match(text):
            raise Problem("it is not a shell script")
        if _serves_other_hooks(site.top.path(name)):
            raise Problem("other git hooks run the same file")
        text = text or _SHEBANG
        # Our line goes right after the header and husky 8's startup line, so that no `exit` or `exec` can skip it.
        top = _HUSKY_STARTUP.match(text + "\n") or _HEADER.match(text + "\n")
        assert top
        return top[0] + line + text[top.end() :]

    def remove(text: str) -> str:
        ours = "|".join(map(re.escape, managers.commands_in(site, text)))
        rest = re.sub(rf"(?m)^[ \t]*(?:{ours})[ \t]*(?:#.*)?$\n?", "", text)
        if rest != text and rest == _SHEBANG:
            return ""
        return rest

    return managers.addition(site, name, line, add, remove)._replace(
        is_shared=not site.is_private(name), is_script=True
    )


def _serves_other_hooks(path: str) -> bool:
    others = (os.path.join(os.path.dirname(path), other) for other in _OTHER_HOOKS)
    return os.path.realpath(path) in map(os.path.realpath, others)


class SimpleGitHooks(Manager):
    """It copies the command from its config into git's hook, each time that it is run."""

    title = "simple-git-hooks"
    switches: ClassVar = {"SKIP_SIMPLE_GIT_HOOKS": "1"}

    def is_running(self) -> bool:
        if not self.is_configured():
            return False
        script = managers.running_script(self.site)
        if "SIMPLE_GIT_HOOKS" in script:
            return True
        # Its older releases leave no marker in the hook, so the command is looked up in package.json.
        last_line = script.strip().rpartition("\n")[2]
        end_of_value = json.dumps(last_line, ensure_ascii=False)[1:]
        return bool(last_line) and end_of_value in self.site.text(_PACKAGE) and self.site.is_private(self.site.hook)

    def is_configured(self) -> bool:
        if self.site.first_of(*_SIMPLE_CONFIGS):
            return True
        try:
            return self.title in parse_json_object(self.site.text(_PACKAGE), _PACKAGE)
        except Problem:
            return False

    def addition(self) -> Addition:
        if own := self.site.first_of(*_SIMPLE_CONFIGS):
            return _command_addition(self.site, own, ("pre-commit",))
        return _command_addition(self.site, _PACKAGE, (self.title, "pre-commit"))

    def steps_left(self) -> list[str]:
        steps = managers.steps_to_get_the_command(self.site)
        lacks_sync = self.site.syncs and not managers.runs_sync(self.site, managers.running_script(self.site))
        if lacks_sync or not self._has_copied_ours():
            return [_SIMPLE_INSTALL, *steps]
        return steps

    def steps_after_removal(self) -> list[str]:
        return [_SIMPLE_INSTALL] if self._has_copied_ours() else []

    def _has_copied_ours(self) -> bool:
        return managers.runs_hook(self.site, managers.running_script(self.site))


class Husky4(Manager):
    """Up to 4, husky writes its own scripts into `.git/hooks`. They run the command from its config, then exit."""

    title = "husky 4"
    switches: ClassVar = {"HUSKY_SKIP_HOOKS": "1|true"}

    def is_running(self) -> bool:
        mark = re.search(r"(?im)^# husky$|created by husky", managers.running_script(self.site))
        return bool(mark) and self.site.is_private(self.site.hook)

    def is_configured(self) -> bool:
        return bool(re.search(r'"husky": *"\D?[1-4]\.', self.site.text(_PACKAGE)))

    def addition(self) -> Addition:
        folder = self._folder()
        own = self.site.first_of(*(folder + name for name in _HUSKY_CONFIGS))
        if own and not re.search(r'"husky": *\{', self.site.text(folder + _PACKAGE)):
            return _command_addition(self.site, own, ("hooks", "pre-commit"))
        return _command_addition(self.site, folder + _PACKAGE, ("husky", "hooks", "pre-commit"))

    def steps_left(self) -> list[str]:
        steps = managers.steps_to_get_the_command(self.site)
        return steps if self.is_running() else ["Run `npm rebuild husky`.", *steps]

    def possible_obstacles(self) -> list[str]:
        folder = self._folder()
        if folder and self.site.folder:
            reason = f"husky 4 runs its command in {folder}, but the hook's --project counts from the repository's top."
        elif (name := self.addition().name).endswith("js"):
            reason = f"{name} is a program, so what it tells husky 4 cannot be read."
        elif not self.site.top.exists(f"{folder}node_modules/.bin/husky-run"):
            reason = "husky 4 is not in node_modules."
        else:
            return super().possible_obstacles()
        return [reason, *super().possible_obstacles()]

    def _folder(self) -> str:
        """The folder of the package that installed husky: '' or 'sub/'."""
        if found := re.search(r'(?m)^cd "(.*)"', self.site.text(self.site.in_git_dir("hooks/husky.local.sh"))):
            return posixpath.join(managers.as_folder(found[1]), "")
        return ""


def _command_addition(site: Site, name: str, keys: tuple[str, ...]) -> Addition:
    """Our command goes first, so that the team's own decides whether the commit goes on."""
    ours = managers.command(site)

    def is_json(text: str) -> bool:
        return name.endswith(".json") or (name.endswith("rc") and text.lstrip().startswith("{"))

    def command_in(text: str) -> str:
        if not is_json(text):
            kind = "a program" if name.endswith("js") else "not JSON"
            raise Problem(f"it is {kind}, and cannot be edited safely")
        return str(value_at(parse_json_object(text, name), *keys) or "")

    def add(text: str) -> str:
        if not is_json(text) and managers.runs_hook(site, text):
            return text
        theirs = command_in(text)
        if managers.runs_hook(site, theirs):
            return text
        return json_edit.put(text, keys, f"{ours}; {theirs}" if theirs else ours)

    def remove(text: str) -> str:
        whole = command_in(text)
        for found in managers.commands_in(site, whole):
            if found == whole:
                return json_edit.remove(text, keys, keep=len(keys) - 1)
            if found in whole:
                return json_edit.put(text, keys, whole.replace(f"{found}; ", ""))
        return text

    return managers.addition(site, name, f'"pre-commit": {json.dumps(f"{ours}; YOUR COMMAND")}', add, remove)
