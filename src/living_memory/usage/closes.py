"""Whether a commit's message says that a feature has closed. The gate imports this, so it stays light."""

import re

_SLUG = r"\w(?:[\w./-]*\w)?"
_TRAILER = r"(?im)^[ \t>*-]*Feature-Close[ \t]*:(.*)$"
_SUBJECT = rf"""(?i)feature:close\s+(--(?:slug|feature)[= ])?["'`]?({_SLUG})(.*)"""
# "feature:close now archives the PRD" talks about the command.
_PROSE = r"(?i)(?:now|is|was|no|not|can|must|should|will|does|also|and|for|to|on|the|command|gate) +\w"
_PULL_REQUEST = r"Merge pull request (#\d+) from (\S+)|.*\((#\d+)\)$"
_MERGE_REQUEST = r"(?m)^See merge request \S*(!\d+)"
_BOT = r"(?i)\[bot\]|(?<![a-z])(?:bot|dependabot|renovate|github-actions|release-please|changeset-release)\b"
_DEPENDENCIES = r"(?i)(?:build|chore|fix)\(deps(?:-dev)?\)|bump \S+ from "

# A message without one of these words is spared the patterns above.
CLOSE_WORDS = (b"feature-close", b"feature:close", b"this reverts commit", b"memory-reviewed")
PULL_REQUEST_WORDS = (b"(#", b"merge pull request", b"see merge request", b"\nfeat")


def closed_by(message: str, pattern: str | None) -> list[str]:
    slugs = _in_subject(message.partition("\n")[0].strip())
    for line in re.findall(_TRAILER, message):
        names = (name.strip().strip("`") for name in line.split(","))
        slugs += [name for name in names if re.fullmatch(_SLUG, name)]
    if pattern and not message.startswith('Revert "'):
        slugs += [match["slug"] for match in re.finditer(pattern, message, re.M) if match["slug"]]
    return slugs


def says_reviewed(message: str) -> bool:
    """Whether it says that memory was read against the code, and needed no change."""
    return bool(re.search(r"(?im)^[ \t>*-]*Memory-Reviewed[ \t]*:[ \t]*(?:yes|true)\b", message))


def reverted_by(message: str) -> tuple[list[str], list[str]]:
    """The commits that a revert names, and the slugs in its subject, which still hold after a rebase."""
    commits = re.findall(r"This reverts commit ([0-9a-f]{7,64})", message)
    if quoted := re.match(r'Revert "(.*)"', message):
        return commits, _in_subject(quoted[1])
    return commits, []


def inferred_slug(message: str, author: str, is_merge: bool) -> str | None:
    """A name for the feature that a first-parent commit lands, if it lands one."""
    subject = message.partition("\n")[0].rstrip()
    origin = author
    if match := re.match(_PULL_REQUEST, subject):
        slug, origin = match[1] or match[3], f"{author} {match[2] or ''}"
    elif is_merge and (match := re.search(_MERGE_REQUEST, message)):
        slug, origin = match[1], " ".join([author, *re.findall("'(.*?)'", subject)[:1]])
    elif match := re.match(r"(?i)feat(?:\([^)]*\))?!?:(.*)", subject):
        slug = "-".join(re.findall(r"\w+", match[1].lower()))[:48].rstrip("-") or "feat"
    else:
        return None
    if re.search(_BOT, origin) or re.match(_DEPENDENCIES, subject) or subject.startswith('Revert "'):
        return None
    return slug


def _in_subject(subject: str) -> list[str]:
    match = re.match(_SUBJECT, subject)
    if not match or re.search(r"(?i)--verdict[= ]fail", match[3]):
        return []
    if not match[1] and re.match(_PROSE, match[2] + match[3]):
        return []
    return [match[2]]
