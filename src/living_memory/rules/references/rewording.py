"""The text that names a moved path in the reference's own form."""

import posixpath
import re
from urllib.parse import quote

from living_memory.model.memory.references import POINTERS, Mention
from living_memory.rules.references.paths import Removal, places_of, tail_of
from living_memory.rules.references.presence import Presence


def reworded(
    mention: Mention, removal: Removal, to: str, bases: list[str], prefix: str, presence: Presence
) -> str | None:
    """None if the new text would be ambiguous, or could not stand in that place."""
    base, name = removal.base, mention.name
    is_relative = name.startswith(("./", "../"))
    if base is None:
        base = removal.path.rstrip("/").removesuffix(tail_of(mention._replace(within="")).rstrip("/"))
        is_relative = False
    if mention.form == "drawn" and (
        not to.startswith(base) or to[len(base) :].rstrip("/").count("/") > name.rstrip("/").count("/")
    ):
        return None  # The drawing needs another branch.
    stays_put = is_relative or mention.within or mention.form in POINTERS
    if not to.startswith(base) and not stays_put:
        base = prefix if to.startswith(prefix) else ""
    new = posixpath.relpath(f"/{to}", f"/{base}")
    if name.startswith("/") or (name.startswith("./") and not new.startswith("../")):
        new = name[: name.index("/") + 1] + new
    if "/" not in new and to.endswith("/") and not name.endswith("/") and mention.form != "link":
        return None  # A bare word would no longer read as a path.
    new += "/" * name.endswith("/")

    live = [path for path in places_of(mention._replace(name=new), bases) if presence.is_tracked(path)]
    if live and live[0].rstrip("/") != to.rstrip("/") and mention.form not in POINTERS:
        return None
    return _as_written(new, mention)


def _as_written(new: str, mention: Mention) -> str | None:
    written = mention.written
    if mention.form == "link":
        plain = "/@+[]$,=" + "()" * ("(" in written)
        return re.sub(r"[\0-~]+", lambda match: quote(match[0], safe=plain), new)
    if not set(re.findall(r"[^\w./@+-]", new)) <= {
        *written,
        *("[]()" if mention.form != "import" else ""),
    }:
        return None
    if mention.name.endswith("/") and not written.endswith(("/", "\\")):
        new = new[:-1]
    return new.replace("/", "\\") if "\\" in written and "/" not in written else None if "\\" in written else new
