"""Versions that a commit changed in a manifest, and tools that it dropped for a rival."""

import json

import pytest
from naming_story import findings, move, remove, stale, start

DEPENDS = '{{"dependencies": {{\n"{}": "{}"\n}}}}\n'.format
VERSIONS = [
    ("package.json", DEPENDS("next", "^@.1.0"), "14", "15", "Next.js 14"),
    ("package.json", DEPENDS("@angular/core", "@.1.0"), "19", "20", "| Angular | 19.1 |"),
    ("package.json", DEPENDS("tailwindcss", "@.1.0"), "3", "4", "**Tailwind CSS** v3"),
    ("package.json", '{"engines": {"node": ">=@"}}', "20.4", "20.11.0", "Node >= 20.4"),
    ("package.json", '{"volta": {"node": "@"}}', "20.4.0", "20.11.0", "Node 20.4"),
    (".nvmrc", "v@\n", "20.1.0", "22", "Node.js 20"),
    ("pyproject.toml", '[project]\nrequires-python = ">=@"', "3.10", "3.12", "Python 3.10 or later"),
    ("pyproject.toml", '[project]\ndependencies = ["Django>=@,<9"]', "4.2", "5.1", "Django 4.2"),
    ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^@"', "3.10.0", "3.12.0", "Python 3.10+"),
    ("requirements.txt", "flask==@\n", "2.3", "3.0", "Flask 2"),
    ("go.mod", "module a\n\ngo @\n", "1.22.0", "1.24", "Go 1.22"),
    ("Cargo.toml", '[package]\nrust-version = "@"', "1.75.0", "1.80.0", "MSRV: 1.75"),
    ("Cargo.toml", '[dependencies]\ntauri = { version = "@" }', "1.5.0", "2.0.0", "Tauri 1"),
    ("pom.xml", "<java.version>@</java.version>", "17", "21", "Java 17"),
    ("build.gradle.kts", 'id("org.springframework.boot") version "@"', "2.7.1", "3.2.0", "Spring Boot 2.7"),
    ("src/Shop.csproj", "<TargetFramework>net@</TargetFramework>", "8.0", "9.0", ".NET 8"),
    (".ruby-version", "@\n", "3.2.2", "3.3.0", "Ruby 3.2"),
    ("Gemfile", 'gem "rails", "~> @"\n', "7.1", "8.0", "Ruby on Rails 7.1"),
    ("composer.json", '{"require": {\n"laravel/framework": "^@"}}', "10.0", "11.0", "Laravel 10"),
    ("Package.swift", "// swift-tools-version: @\n", "5.10", "6.0", "Swift 5.10+"),
]


def with_version(text, version):
    before, _, after = text.rpartition("@")
    return before + version + after


@pytest.mark.parametrize(("path", "text", "old", "new", "line"), VERSIONS, ids=[row[-1] for row in VERSIONS])
def test_the_commit_that_changes_a_version_is_told_past_the_gate(repo, path, text, old, new, line):
    start(repo, {"AGENTS.md": f"Stack: {line}\n", path: with_version(text, old)})
    assert [repo.ok("hook") for _ in range(2)] == ["", ""]
    repo.git("add", repo.write(path, with_version(text, new)))
    assert f" in {path}, which is now {new.partition('.')[0]}" in repo.ok("hook")
    repo.commit()
    assert [finding["reason"] for finding in findings(repo)] == ["version_changed"]
    assert repo.ok("fix").startswith("Nothing to repair.")


@pytest.mark.parametrize(
    ("line", "new", "other"),
    [
        ("React 18.1", "18.9.0", {}),
        ("React 18+", "19.0.0", {}),
        ("React 18 batches updates.", "19.0.0", {}),
        ("## React 18", "19.0.0", {}),
        ("React 17", "19.0.0", {}),
        ("React 18 or 19", "19.0.0", {}),
        ("Hooks are new in React 18.", "19.0.0", {}),
        ("We migrated off React 18.", "19.0.0", {}),
        ("```\nReact 18\n```", "19.0.0", {}),
        ("React 18", "18.0.0 || ^19.0.0", {}),
        ("React 18", "19.0.0", {"admin/package.json": DEPENDS("react", "^18.0.0")}),
        ("React 18", "19.0.0", {"admin/package.json": "{"}),
    ],
)
def test_a_version_that_still_holds_or_never_did(repo, line, new, other):
    start(repo, {"AGENTS.md": f"{line}\n", "package.json": DEPENDS("react", "^18.1.0"), **other})
    start(repo, {"package.json": DEPENDS("react", f"^{new}")})
    assert stale(repo) == {}


def test_a_version_that_never_matched_is_a_lead(repo):
    start(repo, {"AGENTS.md": "We use React 17.\n", "package.json": DEPENDS("react", "^19.0.0")})
    (lead,) = json.loads(repo.ok("review", "--all", "--format=json"))["leads"]
    assert (lead["kind"], "`React 17`" in lead["why"]) == ("unproven", True)


TOOLS = [
    ("`npm install`", {"package-lock.json": "{}"}, {"pnpm-lock.yaml": "a"}, "npm", "pnpm"),
    ("```sh\npoetry run pytest\n```", {"poetry.lock": "a"}, {"uv.lock": "b"}, "poetry", "uv"),
    (
        "Tests use Jest.",
        {"package.json": DEPENDS("jest", "1")},
        {"package.json": DEPENDS("vitest", "1")},
        "jest",
        "vitest",
    ),
    ("`./mvnw test`", {"pom.xml": "<project/>"}, {"build.gradle": "plugins {}"}, "maven", "gradle"),
    ("Write Minitest tests.", {"Gemfile": 'gem "minitest"'}, {"Gemfile": 'gem "rspec-rails"'}, "minitest", "rspec"),
    ("`pod install`", {"Podfile": "a"}, {"Package.swift": "b"}, "cocoapods", "swiftpm"),
]


def switch(repo, before, after):
    for path in before:
        (repo / path).unlink()
    for path, text in after.items():
        repo.write(path, text)
    repo.git("add", "-A")


@pytest.mark.parametrize(("line", "before", "after", "old", "new"), TOOLS, ids=[row[3] for row in TOOLS])
def test_the_commit_that_replaces_a_tool_is_told_past_the_gate(repo, line, before, after, old, new):
    start(repo, {"AGENTS.md": f"{line}\n", **before})
    assert [repo.ok("hook") for _ in range(2)] == ["", ""]
    switch(repo, before, after)
    assert f"This commit replaces {old} with {new}." in repo.ok("hook")
    repo.commit()
    assert stale(repo) == {old: new}


def test_the_manifests_package_manager_overrules_a_lock_file_that_stays(repo):
    start(repo, {"AGENTS.md": "`yarn install`\n", "package.json": '{"packageManager": "yarn@4.1.0"}'}, "yarn.lock")
    start(repo, {"package.json": '{"packageManager": "yarn@4.5.0"}'})
    assert stale(repo) == {}
    start(repo, {"package.json": '{"packageManager": "pnpm@9.0.0"}'})
    assert stale(repo) == {"yarn": "pnpm"}


@pytest.mark.parametrize(
    "line",
    [
        "`npm install -g oven`",
        "`npm install oven`",
        "`npm run lint`",
        "It is published on npm.",
        "`npm ci` or `pnpm i`",
        "Never run `npm install`.",
    ],
)
def test_a_line_that_does_not_depend_on_the_old_tool(repo, line):
    start(repo, {"AGENTS.md": f"{line}\n", "package-lock.json": "{}"})
    switch(repo, ["package-lock.json"], {"pnpm-lock.yaml": "a"})
    assert stale(repo) == {}


def test_two_commits_or_a_tool_that_stays_elsewhere_prove_no_replacement(repo):
    start(repo, "`npm install`\n\n`poetry install`\n", "package-lock.json", "poetry.lock", "api/poetry.lock")
    remove(repo, "package-lock.json")
    switch(repo, ["poetry.lock"], {"pnpm-lock.yaml": "a", "uv.lock": "b"})
    assert stale(repo) == {}


@pytest.mark.parametrize(("file", "is_reported"), [("AGENTS.md", True), (".claude/commands/bake.md", False)])
def test_a_file_name_in_bold_or_plain_text(repo, file, is_reported):
    start(
        repo,
        {file: "- **oven.ts**: heats\n- till.ts takes money, under Node.js\n"},
        "a/oven.ts",
        "a/till.ts",
        "a/Node.js",
    )
    remove(repo, "a")
    assert stale(repo) == dict.fromkeys(("oven.ts", "till.ts") if is_reported else ())


def test_fix_follows_a_file_name_in_bold_and_leaves_one_in_plain_text(repo):
    start(repo, "- **oven.ts**: heats\n- We draw with chart.js.\n", "src/oven.ts", "src/chart.js")
    move(repo, "src/oven.ts", "src/stove.ts")
    move(repo, "src/chart.js", "src/plot.js")
    repo.ok("fix")
    assert repo.read("AGENTS.md") == "- **stove.ts**: heats\n- We draw with chart.js.\n"


def test_nested_memory_goes_by_its_own_manifest(repo):
    old = DEPENDS("react", "^18.0.0")
    start(repo, {"a/AGENTS.md": "React 18\n", "AGENTS.md": "React 18\n", "a/package.json": old, "b/package.json": old})
    start(repo, {"a/package.json": DEPENDS("react", "^19.0.0"), "c/AGENTS.md": "React 18\n"})
    assert [finding["path"] for finding in findings(repo)] == ["a/AGENTS.md"]
    start(repo, {"b/package.json": DEPENDS("react", "^19.0.0")})
    assert [finding["path"] for finding in findings(repo)] == ["AGENTS.md", "a/AGENTS.md"]


def test_two_pins_with_the_same_text_are_read_each_in_its_way(repo):
    start(repo, {"AGENTS.md": "Java 21, Node 20\n", ".java-version": "21\n", ".nvmrc": "20\n"})
    start(repo, {".nvmrc": "21\n"})
    assert stale(repo) == {"Node 20": "Node 21"}


def test_the_gate_notices_that_a_manifest_can_be_read_again(repo):
    start(repo, {"AGENTS.md": "React 18\n", "package.json": DEPENDS("react", "^18.0.0")})
    start(repo, {"package.json": DEPENDS("react", "^19.0.0") + "}\n"})
    assert [repo.ok("hook") for _ in range(2)] == ["", ""]
    repo.git("add", repo.write("package.json", DEPENDS("react", "^19.0.0")))
    assert "names React 18" in repo.ok("hook")
