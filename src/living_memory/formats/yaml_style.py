"""Writes new YAML in the layout of a repository's own, so that its formatter has nothing to change."""

import re

import yaml

_OPENING = r"(?m)^(?P<key> *(?:- +)?)[\w.-]+:[ \t]*\n(?:[ \t]*(?:#.*)?\n)*(?P<inner> *)"


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        """Formatters fold long text and disagree on quotes, but they all leave a literal block alone."""
        return super().represent_scalar(tag, value, "|" if len(value) > 50 and " " in value else style)


def dump(value: object) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, width=1000, allow_unicode=True)


def scalar(value: str) -> str:
    """For one line. It is quoted only if it must be."""
    return yaml.safe_dump([value], width=10**6, allow_unicode=True)[2:-1]


def restyle(block: str, like: str) -> str:
    """`block` is indented by two spaces throughout, lists too."""
    in_list, in_mapping = (re.search(_OPENING + start, like) for start in ("(?P<dash>- +)", r"(?<= )(?=\w)"))
    offset, step = (max(len(m["inner"]) - len(m["key"]), 0) if m else None for m in (in_list, in_mapping))
    dash = in_list["dash"] if in_list else "- "
    step = step or offset or len(dash)
    offset = step if offset is None else offset

    lines: list[str] = []
    columns = {0: 0}  # Where the keys of each old column now stand.
    literal = ("\0", "")  # The old and the new indent of the literal block that this line may be in.
    rest = block.split("\n")
    for at, line in enumerate(rest):
        if not line or line.startswith(literal[0]):
            lines.append(line.replace(*literal, 1))
            continue
        text = line.lstrip(" ")
        old = len(line) - len(text)
        is_item = next((other for other in rest[at:] if not other.lstrip().startswith("#")), "").lstrip()[:2] == "- "
        columns = {column: moved for column, moved in columns.items() if column <= old}
        start = new = (
            columns[old - 2] + (offset if is_item else step) if is_item or old not in columns else columns[old]
        )
        if text.startswith("- "):
            text, old, new = dash + text[2:], old + 2, new + len(dash)
        if not text.startswith("#"):
            columns[old] = new
        literal = (" " * (old + 2), " " * (new + step)) if re.search(r": \|-?$", text) else ("\0", "")
        if text == dash + "|":
            literal = (" " * old, " " * (start + step))
        lines.append(" " * start + text)
    return "\n".join(lines)
