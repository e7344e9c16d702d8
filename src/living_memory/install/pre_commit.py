"""The pre-commit hooks that `init` adds."""

import shlex

import yaml

from living_memory.formats import yaml_edit
from living_memory.install.edit import Edit, plan_edit
from living_memory.install.origin import Origin
from living_memory.model.errors import Problem
from living_memory.repo.project import Project

PRE_COMMIT = ".pre-commit-config.yaml"
_HOOKS = {"living-memory": "hook", "living-memory-sync": "sync --hook"}
_SINGLE_HOOKS = {"rule-staleness", "learning-orphans", "distillation-lag", "ttl-archival"}


def plan_pre_commit(top: Project, prefix: str, origin: Origin | None, encrypted: bool) -> Edit:
    arguments = [f"--project={prefix[:-1]}"] if prefix else []

    def block(ids: list[str]) -> str:
        hooks = [_hook(name, origin, arguments, encrypted) for name in ids]
        repo = {"repo": origin.url, "rev": origin.rev} if origin else {"repo": "local"}
        return yaml.dump([{**repo, "hooks": hooks}], Dumper=_Indented, sort_keys=False, width=1000)

    def change(text: str) -> str:
        repos = yaml_edit.read_mapping(text, PRE_COMMIT).get("repos") or []
        try:
            hooks = [hook for repo in repos for hook in repo.get("hooks") or []]  # type: ignore[attr-defined]
            present = {hook["id"] for hook in hooks if _project_of(hook.get("args") or []) == prefix[:-1]}
        except (AttributeError, KeyError, TypeError) as error:
            raise Problem("its `repos` is not a list of repositories with hooks") from error
        present |= {"living-memory"} if present & _SINGLE_HOOKS else set()
        missing = [name for name in _HOOKS if name not in present]
        return yaml_edit.append(text, PRE_COMMIT, "repos", block(missing)) if missing else text

    return plan_edit(top, PRE_COMMIT, "the pre-commit hooks", block(list(_HOOKS)), change)


def _project_of(arguments: list[str]) -> str:
    words = [part for word in arguments for part in word.split("=", 1)]
    return "".join(words[words.index("--project") + 1 :][:1]).rstrip("/") if "--project" in words else ""


def _hook(name: str, origin: Origin | None, arguments: list[str], encrypted: bool) -> dict[str, object]:
    hook: dict[str, object] = {"id": name}
    if not origin:
        # A bare `living-memory` entry would block the commits of a teammate who lacks it.
        script = f'command -v living-memory >/dev/null && exec living-memory {_HOOKS[name]} "$@"'
        script += '; echo "living-memory is not installed"'
        hook |= {"name": name, "entry": f"sh -c {shlex.quote(script)} --", "language": "system"}
        hook |= {"verbose": True, "always_run": True, "pass_filenames": False, "stages": ["pre-commit"]}
    elif encrypted and name == "living-memory":
        hook["additional_dependencies"] = ["cryptography"]
    return hook | ({"args": list(arguments)} if arguments else {})


class _Indented(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)
