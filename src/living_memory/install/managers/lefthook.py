"""lefthook, which reads its YAML, JSON or TOML config on each commit."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import ClassVar

from living_memory.documents import as_list, value_at
from living_memory.errors import Problem
from living_memory.git.disk import parse_json_object
from living_memory.install import json_edit, managers, yaml_edit
from living_memory.install.edit import Addition
from living_memory.install.json_edit import Keys
from living_memory.install.managers import Manager
from living_memory.yaml_nodes import read_mapping

_STEMS = ("lefthook", ".lefthook", ".config/lefthook")
_SUFFIXES = ("yml", "yaml", "json", "jsonc", "toml")
_CONFIGS = [f"{stem}.{suffix}" for suffix in _SUFFIXES for stem in _STEMS]
_LOCAL_CONFIGS = [f"{stem}-local.{suffix}" for suffix in _SUFFIXES for stem in _STEMS]
_COMMANDS = ("pre-commit", "commands")
_JOBS = ("pre-commit", "jobs")
_SHOWING = {"true", "execution", "execution_out"}
"""The values of `output` that show what a job prints."""
_LIMITING = re.compile(r"""(?m)(?:^|[{,])\s*["']?(only|skip|files|exclude|output|extends|remotes|rc)\b""")


class Lefthook(Manager):
    title = "lefthook"
    switches: ClassVar = {"LEFTHOOK": "0|false", "LEFTHOOK_EXCLUDE": ".*living-memory.*"}

    def is_running(self) -> bool:
        code = managers.without_comments(managers.running_script(self.site))
        return self.is_configured() and bool(re.search(r"""lefthook run ["']?pre-commit""", code))

    def is_configured(self) -> bool:
        return bool(self.site.first_of(*_CONFIGS))

    def addition(self) -> Addition:
        site = self.site
        name = site.first_of(*_CONFIGS) or _CONFIGS[0]
        job = f"living-memory{site.suffix}"
        run = {"run": managers.command(site)}
        section = {"commands": {job: run}}
        is_toml, is_json = name.endswith(".toml"), ".json" in name
        if is_toml:
            from living_memory.install import toml_edit

            snippet = toml_edit.dump({"pre-commit": section})
        elif is_json:
            snippet = json.dumps({"pre-commit": section}, indent=2)
        else:
            snippet = yaml_edit.dump({"pre-commit": section})

        def add(text: str) -> str:
            if managers.runs_hook(site, text):
                return text
            if is_toml:
                return toml_edit.append(text, "pre-commit", section)
            if is_json:
                parse_json_object(text, name)
                return json_edit.put(text, (*_COMMANDS, job), run, site.json_indent)
            if value_at(read_mapping(text, name), *_JOBS):
                return yaml_edit.append(text, name, _JOBS, yaml_edit.dump([{"name": job, **run}]))
            return yaml_edit.append(text, name, _COMMANDS, yaml_edit.dump({job: run}))

        def remove(text: str) -> str:
            if is_toml:
                if keys := self._find(job, toml_edit.read_mapping(text)):
                    return toml_edit.remove(text, keys)
            elif is_json:
                if keys := self._find(job, parse_json_object(text, name)):
                    return json_edit.remove(text, keys)
            elif keys := self._find(job, read_mapping(text, name)):
                # An empty file, because lefthook's hook complains on every commit if there is none.
                return yaml_edit.remove(text, name, keys) or "\n"
            return text

        return managers.addition(site, name, snippet, add, remove)

    def steps_left(self) -> list[str]:
        steps = [] if self.is_running() else ["Run `lefthook install`."]
        for name, config in self._configs().items():
            if config:
                steps += _steps_in(name, config)
        return steps + managers.steps_to_get_the_command(self.site)

    def possible_obstacles(self) -> list[str]:
        found: list[str] = []
        for name, config in self._configs().items():
            if config is None:
                limits = dict.fromkeys(_LIMITING.findall(self.site.text(name)))
                found += [f"{name} has `{key}`, which may limit or hide the hook." for key in limits]
            else:
                found += self._obstacles_in(name, config)
        return found + super().possible_obstacles()

    def _find(self, job: str, config: dict[str, object]) -> Keys | None:
        jobs: list[Keys] = [(*_JOBS, at) for at in range(len(as_list(value_at(config, *_JOBS))))]
        for keys in (*jobs, (*_COMMANDS, job)):
            run = str(value_at(config, *keys, "run")).strip()
            if run in managers.commands_in(self.site, run):
                return keys
        return None

    def _configs(self) -> dict[str, dict[str, object] | None]:
        """The team's config and the developer's local one, each with its settings if it is YAML or plain JSON."""
        configs: dict[str, dict[str, object] | None] = {}
        for names in (_CONFIGS, _LOCAL_CONFIGS):
            if name := self.site.first_of(*names):
                configs[name] = None
                if not name.endswith((".toml", ".jsonc")):
                    with suppress(Problem):
                        configs[name] = read_mapping(self.site.text(name), name)
        return configs

    def _obstacles_in(self, name: str, config: dict[str, object]) -> Iterator[str]:
        for key in ("extends", "remotes", "rc"):
            if key in config:
                yield f"{name} takes in other settings through `{key}`."
        if any(isinstance(rule, dict) for rule in as_list(value_at(config, "pre-commit", "skip"))):
            yield f"{name} skips `pre-commit` on some branches or conditions."
        overriding = config.get("pre-commit") if "-local" in name else value_at(config, "pre-commit", "exclude_tags")
        if "living-memory" in str(overriding) or self._limits_our_job(config):
            yield f"{name} has settings of its own for the hook's job."

    def _limits_our_job(self, config: dict[str, object]) -> bool:
        jobs = as_list(value_at(config, *_JOBS))
        if isinstance(commands := value_at(config, *_COMMANDS), dict):
            jobs = [*jobs, *commands.values()]
        ours = (job for job in jobs if isinstance(job, dict) and managers.runs_hook(self.site, str(job)))
        return any(job.keys() - {"name", "run", "priority"} for job in ours)


def _steps_in(name: str, config: dict[str, object]) -> Iterator[str]:
    for key in ("only", "skip", "files", "exclude"):
        rule = value_at(config, "pre-commit", key)
        if str(rule).lower() == "true" or (rule and key != "skip"):
            yield f"In {name}, move `{key}` from `pre-commit` to the jobs that need it. It limits them all."
    if config.get("output") and _SHOWING.isdisjoint(map(str, as_list(config["output"]))):
        yield f"In {name}, make `output` a list with `execution_out`, or lefthook hides what the hook says."
