"""Tools that describe and call the others."""

from reticle.schema import Json, Key, refuse
from reticle.tools.registry import TOOLS, Call, Result, dispatch, is_read_only, lookup, tool


@tool({"names": Key("array")}, read_only=True, on_page=False)
def tools(call: Call) -> Json:
    """List every tool, or give the schemas of some.

    Unlisted: screenshots, mocks, clock, storage, evaluate, leases, flows.
    """
    if call.args.get("names"):
        return {"tools": [lookup(name).definition() for name in call.args["names"]]}
    return {
        "tools": [
            {"name": each.name, "description": each.description.split(". ")[0].rstrip(".")} for each in TOOLS.values()
        ]
    }


@tool(
    {"tool": Key("string", required=True), "args": Key("object")},
    read_only=lambda args: lookup(args["tool"]).name != "reticle_run" and is_read_only(args["tool"], args.get("args")),
)
def run(call: Call) -> Result:
    """Call any tool by name, listed or not."""
    found = lookup(call.args["tool"])
    if found.name == "reticle_run":
        raise refuse("reticle_run cannot run itself. Name the tool that is meant.")
    session = {key: call.args[key] for key in ("sessionId",) if key in call.args and key in found.args}
    return dispatch(call.caller, found.name, {**session, **call.args.get("args", {})}, call.deadline)
