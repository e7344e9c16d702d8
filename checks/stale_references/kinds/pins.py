"""What manifests and a toolchain's pins declare: the dependencies and toolchains, each with its version."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from living_memory.documents import as_list, from_json, from_toml, table_at, texts_of

TOOLCHAINS = {
    *("node", "bun", "deno", "python", "go", "rust", "java", "kotlin", "net", "csharp", "ruby", "php", "swift"),
}
"""Of these the minor version counts too. Of anything else only the major does."""
MANAGER = "manager "
"""Starts the name under which a manifest declares its package manager."""
_OTHER_NAMES = {
    "golang": "go",
    "jdk": "java",
    "dotnet": "net",
    "msrv": "rust",
    "c#": "csharp",
    "rubyonrails": "rails",
    "rspecrails": "rspec",
}
_MAIN_PACKAGES = ("core", "framework", "kit", "common")
"""`@angular/core` and `laravel/framework` go by the name before the slash."""
_VERSION = re.compile(r"\d+(?:\.\d+)?")
_REQUIREMENT = re.compile(r"(?m)^([A-Za-z][\w.-]*)(?:\[.*?\])? *([=~><!][^;#\n]*)?")
_Entry = tuple[str, str]
"""A name and its version, as they are written."""


class Pin(NamedTuple):
    name: str
    """As `key_of` spells it."""
    version: str
    """The major and the minor, or '' if it gives none."""
    is_minimum: bool


class Manifest(NamedTuple):
    names: tuple[str, ...]
    """Of its files. One that starts with `*` is a suffix."""
    entries: Callable[[str], Iterable[_Entry]]
    """Raises ValueError for a syntax error. A version that starts with `>` is a declared minimum."""
    is_one_per_line: bool = False
    """Whether each name stands on one line with its version."""


def key_of(name: str) -> str:
    """What "Next.js" and `next`, or "Tailwind CSS" and `tailwindcss`, have in common."""
    scope, _, last = name.lower().rpartition("/")
    letters = re.sub(r"[^a-z0-9#]", "", scope if last in _MAIN_PACKAGES and scope else name.lower())
    letters = re.sub(r"(?<=...)(?:js|css)$", "", letters)
    return _OTHER_NAMES.get(letters, letters)


def _package_json(text: str) -> Iterator[_Entry]:
    manifest = from_json(text)
    for table in ("dependencies", "devDependencies", "engines", "volta"):
        for name, version in table_at(manifest, table).items():
            # A range of a dependency says which versions it may get, and not what the project needs.
            yield name, str(version) if table == "engines" else str(version).lstrip(">=")
    for name, _, version in (text.partition("@") for text in texts_of(manifest.get("packageManager"))):
        yield name, version
        yield MANAGER + name, ""


def _composer_json(text: str) -> Iterator[_Entry]:
    manifest = from_json(text)
    for table in ("require", "require-dev"):
        for name, version in table_at(manifest, table).items():
            yield name, f">{version}" if name == "php" else str(version)


def _pyproject(text: str) -> Iterator[_Entry]:
    manifest = from_toml(text)
    project, poetry = table_at(manifest, "project"), table_at(manifest, "tool", "poetry")
    yield from (("python", f">{version}") for version in texts_of(project.get("requires-python")))
    groups = (table_at(project, "optional-dependencies"), table_at(manifest, "dependency-groups"))
    for listed in (project.get("dependencies"), *(each for group in groups for each in group.values())):
        yield from _requirements("\n".join(item for item in as_list(listed) if isinstance(item, str)))
    for group in (poetry, *table_at(poetry, "group").values()):
        for name, version in (table_at(group, "dependencies") | table_at(group, "dev-dependencies")).items():
            yield name, f">{version}" if name == "python" else _version_in(version)


def _requirements(text: str) -> list[_Entry]:
    return _REQUIREMENT.findall(text)


def _cargo(text: str) -> Iterator[_Entry]:
    manifest = from_toml(text)
    for table in (manifest, table_at(manifest, "workspace")):
        yield from (("rust", f">{version}") for version in texts_of(table_at(table, "package").get("rust-version")))
        for kind in ("dependencies", "dev-dependencies"):
            yield from ((name, _version_in(source)) for name, source in table_at(table, kind).items())


def _version_in(source: object) -> str:
    return "".join(texts_of(source)[:1] or texts_of(table_at(source).get("version")))


def _found(text: str, patterns: dict[str, str]) -> Iterator[_Entry]:
    """Each pattern finds the versions of its name. With `*` it finds names and versions, and with `>` minimums."""
    for name, pattern in patterns.items():
        for found in re.findall(pattern, text, re.M):
            if name == "*":
                yield found
            elif name.startswith(">"):
                yield name[1:], f">{found}"
            else:
                yield name, found


def _by_patterns(*names: str, patterns: dict[str, str]) -> Manifest:
    return Manifest(names, partial(_found, patterns=patterns))


_ALONE = r"\A\s*[a-z-]*(\d[\d.]*)"
_SPRING = r"(?:springframework\.boot\W+version|spring-boot-starter-parent</artifactId>\s*<version>)\W*(\d[\d.]*)"
_GRADLES_JAVA = r"(?:JavaLanguageVersion\.of\(|jvmToolchain\(|sourceCompatibility\W+(?:JavaVersion\.VERSION_)?)"
MANIFESTS = (
    Manifest(("package.json",), _package_json, is_one_per_line=True),
    _by_patterns(".nvmrc", ".node-version", patterns={"node": _ALONE}),
    Manifest(("pyproject.toml",), _pyproject),
    Manifest(("requirements.txt", "requirements-dev.txt"), _requirements, is_one_per_line=True),
    _by_patterns(".python-version", patterns={"python": _ALONE}),
    _by_patterns("go.mod", patterns={">go": r"^go (\S+)", "go": r"^toolchain go(\S+)"}),
    Manifest(("Cargo.toml",), _cargo),
    _by_patterns("rust-toolchain", "rust-toolchain.toml", patterns={"rust": r'^(?:channel *= *")?(\d[\d.]*)'}),
    _by_patterns(
        "pom.xml",
        patterns={
            ">java": r"<(?:java\.version|maven\.compiler\.(?:release|source))>(?:1\.)?(\d+)<",
            "kotlin": r"<kotlin\.version>(\d[\d.]*)",
            "spring boot": _SPRING,
        },
    ),
    _by_patterns(
        "build.gradle",
        "build.gradle.kts",
        patterns={
            ">java": rf"{_GRADLES_JAVA}(?:1[._])?(\d+)",
            "kotlin": r"""kotlin\W+jvm["')\s]+version\W+(\d[\d.]*)""",
            "spring boot": _SPRING,
        },
    ),
    _by_patterns(".java-version", patterns={"java": _ALONE}),
    _by_patterns(
        "*.csproj",
        "Directory.Build.props",
        "Directory.Packages.props",
        patterns={
            "net": r"[>;]net(\d+\.\d+)",
            "csharp": r"<LangVersion>(\d+)",
            "*": r'<Package(?:Reference|Version) Include="([^"]+)"(?: Version="([^"]*))?',
        },
    ),
    _by_patterns("global.json", patterns={"net": r'"sdk"\s*:\s*\{[^}]*"version"\s*:\s*"(\d[\d.]*)'}),
    _by_patterns(
        "Gemfile",
        patterns={
            "ruby": r"""^ruby \W+(\d[\d.]*)""",
            "*": r"""^[ \t]*gem ["']([\w-]+)["'](?:, *["'][~>= ]*([\d.]+))?""",
        },
    ),
    _by_patterns("*.gemspec", patterns={">ruby": r"required_ruby_version\D+(\d[\d.]*)"}),
    _by_patterns(".ruby-version", patterns={"ruby": _ALONE}),
    Manifest(("composer.json",), _composer_json, is_one_per_line=True),
    _by_patterns("Package.swift", patterns={">swift": r"^// *swift-tools-version: *(\d[\d.]*)"}),
    _by_patterns(".swift-version", patterns={"swift": _ALONE}),
    _by_patterns(".tool-versions", "mise.toml", ".mise.toml", patterns={"*": r'^(\w+) +(?:= *")?[a-z-]*(\d[\d.]*)'}),
)
_BY_NAME = {name: manifest for manifest in MANIFESTS for name in manifest.names}
ENDINGS = tuple(name[1:] if name.startswith("*") else f"/{name}" for name in _BY_NAME)
"""How their paths end, with a slash put in front."""


def manifest_at(path: str) -> Manifest:
    name = path.rpartition("/")[2]
    return _BY_NAME.get(name) or _BY_NAME[f"*.{name.rpartition('.')[2]}"]


def pins_in(path: str, text: str) -> list[Pin] | None:
    """None after a syntax error."""
    try:
        entries = list(manifest_at(path).entries(text))
    except ValueError:
        return None
    pins = set()
    for name, written in entries:
        key = name if name.startswith(MANAGER) else key_of(name)
        # `^18 || ^19` allows both. An upper bound gives no version.
        for alternative in written.split("||"):
            version = _VERSION.match(alternative.lstrip(">=^~v "))
            pins.add(Pin(key, version[0] if version else "", is_minimum=written.startswith(">")))
    return sorted(pins)
