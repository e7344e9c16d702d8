"""The labelled references in `labels.tsv`.

docs/corpus.md describes the samples behind the published figures. These others were used to tune the guards:

- `references`: paths, scripts and names that look missing, in well-kept projects.
- `findings`: findings of an earlier release and of prototypes, including kinds that the check does not read.
- `guards`: for each guard, up to twelve lines that only it silenced, and some findings.
- `backlog`: up to eight further findings from each repository of the samples up to `draw-3`.
- `draw-1` to `draw-4`: blind draws of 69 to 100 findings, each from 66 to 146 repositories of 60 commits or more.
  `draw-1` was labelled by the model that wrote the guards.
- `draw-5`: all 95 findings, at six a repository, in 243 further ones: those too small before, and 12 larger ones.
- `draw-6`, `draw-6-commits`: drawn like `draw-7`, from 190 repositories, to narrow lists, versions and tools.
- `draw-names-1`: 63 findings of names, in 28 of 272 repositories.
- `draw-names-2`: 68 findings of names and 8 of imports, packages and headings, from 369 further repositories, at
  HEAD and 35% of the way back through each history.
"""

import csv
import re
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).with_name("labels.tsv")


class Place(NamedTuple):
    file: str
    line: int
    reference: str

    def is_same(self, other: "Place") -> bool:
        """A label may give `lint` for `make lint`, `a/b` for the import `a.b`, or a whole path for a drawn name."""
        ours, theirs = (re.sub("[ .]", "/", f"/{place.reference.strip('./')}/") for place in (self, other))
        return (self.file, self.line) == (other.file, other.line) and (ours in theirs or theirs in ours)


class Label(NamedTuple):
    sample: str
    repository: str
    commit: str
    place: Place
    kind: str
    is_stale: bool


def read_labels(table: Path = TABLE) -> list[Label]:
    with table.open(encoding="utf-8", newline="") as file:
        return [_label(row) for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)]


def _label(row: dict[str, str]) -> Label:
    place = Place(row["file"], int(row["line"]), row["reference"])
    is_stale = {"stale": True, "live": False}[row["label"]]
    return Label(row["sample"], row["repository"], row["commit"], place, row["kind"], is_stale)
