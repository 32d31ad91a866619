"""The tool that says which lines of a change have run."""

from reticle.base.record import Record, key
from reticle.tools.registry import Call, tool
from reticle.tools.replies import Reply
from reticle.workspace.coverage import measure


class CoverageArgs(Record):
    base: str = key(default="HEAD", doc="A git revision; HEAD by default.")


@tool(listed=False, read_only=True, on_page=False)
def coverage(call: Call, args: CoverageArgs) -> Reply:
    """Which of the lines changed since a git revision have run, which were missed, and which could not be measured."""
    return measure(call.caller.workspace, call.caller.settings, args.base)
