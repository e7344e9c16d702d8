"""What AIOSON's own settings say about its learning loop."""

from typing import Any

from living_memory.formats.front_matter import LIMIT, parse_front_matter
from living_memory.model.errors import Problem
from living_memory.repo.files import read_json_object, read_text
from living_memory.repo.project import Project
from living_memory.settings.reader import whole_number

LEARNING_LOOP = ".aioson/config/learning-loop.json"
PROJECT_CONTEXT = ".aioson/context/project.context.md"


def learning_loop(project: Project) -> dict[str, Any]:
    if not project.exists(".aioson"):
        return {}
    found = read_json_object(project.readable(LEARNING_LOOP), LEARNING_LOOP)
    enabled, skipped = found.get("enabled", True), found.get("skip_on_classification", ["MICRO"])
    if not isinstance(enabled, bool) or not isinstance(skipped, list):
        raise Problem(f"{LEARNING_LOOP}: enabled must be true or false, and skip_on_classification a list.")
    values: dict[str, Any] = {}
    if floor := whole_number(found, "staleness_window_features_min", LEARNING_LOOP, 1000):
        values["min_features"] = floor
    context = read_text(project.readable(PROJECT_CONTEXT), PROJECT_CONTEXT, LIMIT, cut=True) or ""
    size = parse_front_matter(context, PROJECT_CONTEXT).text("classification").upper()
    values["aioson_is_off"] = not enabled
    if size and size in (str(item).strip().upper() for item in skipped):
        values["opted_out"] = f"the project is classified {size}"
    return values
