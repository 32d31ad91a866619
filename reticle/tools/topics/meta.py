"""Tools that describe and call the others."""

from typing import Optional, Sequence

from reticle.base.record import Record
from reticle.base.schema import Json, refuse
from reticle.tools.gate import Verbatim
from reticle.tools.registry import Call, all_tools, lookup, tool
from reticle.tools.replies import Reply


class ToolsArgs(Record):
    names: Sequence[str] = ()


@tool(read_only=True, on_page=False)
def tools(call: Call, args: ToolsArgs) -> Reply:
    """List every tool, or give the schemas of some.

    Unlisted: screenshots, mocks, emulation, clock, storage, evaluate, leases, flows.
    """
    if args.names:
        return Verbatim(tools=[lookup(name).definition() for name in args.names])
    return Verbatim(tools=[{"name": declared.name, "description": declared.summary} for declared in all_tools()])


class RunArgs(Record):
    tool: str
    args: Optional[Json] = None


@tool()
def run(call: Call, args: RunArgs) -> Reply:
    """Call any tool by name, listed or not."""
    found = lookup(args.tool)
    if found.name == "reticle_run":
        raise refuse("reticle_run cannot run itself. Name the tool that is meant.")
    session = {"sessionId": call.session_id} if "sessionId" in found.keys else {}
    return found.invoke(call, {**session, **(args.args or {})})
