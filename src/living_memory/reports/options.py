"""What the command line may change about a rendering."""

from typing import Literal, NamedTuple


class Options(NamedTuple):
    colour: bool = False
    brief: bool = False
    """For hooks: ten findings a check, and all that the commit causes."""
    fold: bool = False
    """The checks that have nothing to look at share one line."""
    junit_warnings: Literal["failure", "skipped"] = "failure"
