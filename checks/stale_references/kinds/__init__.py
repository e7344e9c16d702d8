"""The kinds of reference: what memory can name, and history can show to be gone.

A kind's module says, in this order, how it is found in text, whether it still resolves, which commit removed it, where
it went, and how it is repaired.
"""

from living_memory.checks.stale_references.kinds import (
    headings,
    imports,
    names,
    packages,
    paths,
    scripts,
    tools,
    versions,
)
from living_memory.checks.stale_references.scan import Kind

KINDS: dict[str, Kind] = {
    module.KIND.name: module.KIND for module in (paths, scripts, names, imports, packages, headings, versions, tools)
}
