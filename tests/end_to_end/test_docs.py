"""Keeps the docs, the manifests and the settings' schema in agreement with the code."""

import json
import re
import shlex
import sys

import jsonschema
import pytest
import yaml

from living_memory import checks
from living_memory.checks.stale_references.proof import GUARDS
from living_memory.cli import COMMANDS
from living_memory.cli.arguments import parse, parser_for
from living_memory.finding import Why
from living_memory.memory.places import FOLDERS
from living_memory.reports import FORMATS
from living_memory.settings import Settings
from living_memory.settings_file import IGNORE_KEYS, SECTIONS, read_config_file
from living_memory.usage import ledger
from story import ROOT, Repo

FILES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *(ROOT / "docs").rglob("*.md")]
PAGES = {path.relative_to(ROOT).as_posix(): path.read_text() for path in FILES}
HOOKS = {hook["id"]: hook["entry"] for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())}
SCHEMA = json.loads((ROOT / "docs/settings.schema.json").read_text())


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGES[page])


def missing(names, page):
    return [name for name in names if not re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", PAGES[page])]


@pytest.mark.parametrize("name", checks.NAMES)
def test_each_check_has_a_hook_and_a_page(name):
    hook = name.replace("_", "-")
    assert [check.name for check in checks.chosen([name])] == [name]
    assert HOOKS[hook] == f"living-memory hook --only {name}"
    assert missing([hook, "What it detects", "Why it matters", "How to act"], f"docs/checks/{name}.md") == []


def test_every_name_is_documented():
    options = {flag for c in COMMANDS for flag in re.findall(r"--[a-z-]+", parser_for(c).format_usage())}
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    assert missing([*(f"## {command}" for command in COMMANDS), *options], "docs/commands.md") == []
    assert missing(HOOKS, "docs/install.md") == []
    assert missing([f"| `{name}` |" for name in FORMATS], "docs/output.md") == []
    assert missing([f"`{name}`" for name in (*action["inputs"], *action["outputs"])], "docs/ci.md") == []
    assert missing([folder for folder in FOLDERS if "-MODE" not in folder], "docs/agents.md") == []
    about_checks = "".join(text for name, text in PAGES.items() if name.startswith(("docs/checks/", "docs/notes")))
    assert [reason for reason in Why if f"`{reason}`" not in about_checks] == []
    assert missing(PAGES.keys() - {"README.md"}, "README.md") == []


def test_the_table_of_guards_names_those_of_the_code():
    table = PAGES["docs/checks/stale_references.md"].partition("| Guards |")[2].partition("\n\n")[0]
    assert sorted(re.findall(r"`(\w+)`", table)) == sorted(guard.name for guard in GUARDS)


def test_every_json_field_is_documented(shop):
    report = shop.report()
    parts = [report, *report["checks"], report["checks"][0]["findings"][0], shop.timeline()]
    parts += [check["params"] for check in report["checks"]]
    assert missing({f"`{field}`" for part in parts for field in part}, "docs/output.md") == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere_and_commands_parse(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists()
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [title.lower().replace(" ", "-") for title in titles]
    for line in re.findall(r"(?m)^living-memory .*", "".join(blocks(page, "sh"))):
        assert parse(shlex.split(line, comments=True)[1:]).command in COMMANDS


def test_the_ledger_example_opens():
    (example,) = blocks("docs/evidence.md", "json")
    assert [record.kind for record in ledger.parse(example, "example")] == ["distillation", "load"]


def read_settings(text, tmp_path):
    (tmp_path / "settings.yaml").write_text(text)
    return read_config_file(str(tmp_path / "settings.yaml"), "settings.yaml")


def fits_the_schema(text):
    as_an_editor_sees_it = json.loads(json.dumps(yaml.safe_load(text), default=str))
    return jsonschema.Draft7Validator(SCHEMA, format_checker=jsonschema.FormatChecker()).is_valid(as_an_editor_sees_it)


def test_the_schema_and_the_docs_have_every_setting_with_its_default():
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    defaults = {name: {key: getattr(Settings(), key) for key in keys} for name, keys in SECTIONS.items()}
    defaults |= {"rules": [], "learnings": [], "ignore": []}

    def default_of(part):
        return part["default"] if "default" in part else {k: default_of(v) for k, v in part["properties"].items()}

    assert default_of(SCHEMA) == yaml.safe_load(blocks("docs/settings.md", "yaml")[0]) == defaults
    assert SCHEMA["properties"]["ignore"]["items"]["properties"].keys() == IGNORE_KEYS.keys()


@pytest.mark.parametrize("text", blocks("docs/settings.md", "yaml"))
def test_the_documented_settings_are_valid(text, tmp_path):
    assert (read_settings(text, tmp_path)[1], fits_the_schema(text)) == ([], True)


@pytest.mark.parametrize(("section", "key"), [(name, key) for name, keys in SECTIONS.items() for key in keys])
def test_the_schema_accepts_the_values_that_the_reader_does(section, key, tmp_path):
    numbers = (-1, 0, 1, 1000, 1001, 36500, 36501, 10**9, 10**9 + 1, 1.5)
    texts = ("warn", "skip", "2026-03-01", "03/04/2026", "(?P<slug>.+)", "old/a.toon", "../a.toon", "/a.toon")
    for value in (*numbers, *texts, True, None, [1]):
        text = json.dumps({section: {key: value}})
        assert fits_the_schema(text) == (not read_settings(text, tmp_path)[1]), text


def test_the_readmes_demo_in_a_fresh_clone(source, tmp_path):
    demo, tests = (shlex.split(line, comments=True) for line in blocks("README.md", "sh")[0].splitlines())
    assert f"\n{' '.join(tests)}\n" in (ROOT / ".ci/run").read_text()
    done = source.clone(tmp_path / "clone").spawn(sys.executable, *demo[1:], env={"TMPDIR": str(tmp_path)})
    assert done.code == 0, done
    (excerpt,) = blocks("README.md", "text")
    (edits,) = blocks("README.md", "diff")
    excerpt += edits
    assert [line for line in excerpt.splitlines() if line.strip() != "..." and line not in done.out] == []
    example = Repo(next(tmp_path.glob("living-memory-*/bakery")))
    assert "it scripts the edit that an agent would make" in done.out
    committed = example.git("show", "--format=", "HEAD").splitlines()
    assert [line for line in edits.splitlines() if line not in committed] == []
    assert example.findings() == set()


def test_the_snippet_for_pre_commit_names_real_hooks():
    (entry,) = yaml.safe_load(blocks("docs/install.md", "yaml")[0])["repos"]
    assert {hook["id"] for hook in entry["hooks"]} <= HOOKS.keys()
