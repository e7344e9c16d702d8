"""Adds items to a list in a YAML file as text, so that comments, order and style all stay."""

import textwrap

import yaml

from living_memory.formats.yaml_nodes import compose, is_null
from living_memory.model.errors import Problem


def plain(node: yaml.Node | None, budget: list[int] | None = None) -> object:
    """Lists, dicts and strings, whatever the tags say: GitLab has tags of its own."""
    budget = budget or [200_000]
    budget[0] -= 1
    if budget[0] < 0:
        raise Problem("its aliases expand to too much")
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): plain(value, budget) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [plain(item, budget) for item in node.value]
    return None if node is None or is_null(node) else node.value


def read_mapping(text: str, name: str) -> dict[str, object]:
    try:
        found = plain(compose(text, name)) or {}
    except RecursionError as error:
        raise Problem("an alias contains itself") from error
    if not isinstance(found, dict):
        raise Problem("it does not hold keys at its top level")
    return found


def append(text: str, name: str, key: str, items: str) -> str:
    """`items` is a block list. The result is parsed again, and refused unless exactly they were added."""
    before = read_mapping(text, name)
    root = compose(text, name)
    lines = (text if text.endswith("\n") or not text else text + "\n").split("\n")
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    title, node = next(((title, node) for title, node in pairs if title.value == key), (None, None))
    if title is None or node is None:
        at, indent, items = len(lines) - 1, 0, f"{key}:\n{textwrap.indent(items, '  ')}"
        added = read_mapping(items, name)[key]
    else:
        added = plain(compose(items, name))
        at, indent = _make_room(lines, title, node)
    edited = "\n".join([*lines[:at], *textwrap.indent(items, " " * indent).splitlines(), *lines[at:]])

    old = before.get(key) or []
    expected = [*(old if isinstance(old, list) else [old]), *(added if isinstance(added, list) else ())]
    try:
        if read_mapping(edited, name) == before | {key: expected}:
            return edited
    except Problem:
        pass
    raise Problem(f"its `{key}` is written in a style that cannot be added to safely")


def _make_room(lines: list[str], title: yaml.Node, node: yaml.Node) -> tuple[int, int]:
    """The line at which new items go, and their indent. A value that is not yet a block list becomes one."""
    start, end = node.start_mark, node.end_mark
    if isinstance(node, yaml.SequenceNode) and node.value and not node.flow_style:
        dash = next(line for line in lines[start.line :] if line.lstrip().startswith("-"))
        indent = len(dash) - len(dash.lstrip())
        # The node ends where the next key starts. Comments just above that key belong to it.
        at = min(end.line, len(lines) - 1)
        while not lines[at - 1].strip() or lines[at - 1].startswith("#"):
            at -= 1
        return at, indent
    indent, line = title.start_mark.column + 2, title.start_mark.line
    if start.line == end.line == line and not (isinstance(node, yaml.SequenceNode) and node.value):
        value = lines[line][start.column : end.column]
        lines[line] = lines[line][: start.column].rstrip() + lines[line][end.column :]
        if node.value and not is_null(node):
            lines.insert(line := line + 1, f"{' ' * indent}- {value}")
    return line + 1, indent
