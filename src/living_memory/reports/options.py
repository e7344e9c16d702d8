"""What the command line may change about a rendering."""

from typing import Literal, NamedTuple


class Options(NamedTuple):
    colour: bool = False
    brief: bool = False
    """For hooks: ten findings a check, and all that the commit causes."""
    junit_warnings: Literal["failure", "skipped"] = "failure"
