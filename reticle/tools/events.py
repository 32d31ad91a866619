"""Tools that list what the page did."""

from reticle.schema import Json, Key
from reticle.tools.registry import Call, tool
from reticle.verdict.claims import KINDS

_WINDOW = {
    "since": Key("integer"),
    "until": Key("integer"),
    "window_ms": Key("integer"),
    "limit": Key("integer", aliases=("max_events",)),
}
_NET = {key: KINDS["net"][key] for key in KINDS["net"] if key != "count"}
_MESSAGE = {key: KINDS["message"][key] for key in ("direction", "contains")}
_CONSOLE = {
    "level": Key("string", choices=("error", "warn", "warning", "info", "log", "debug")),
    "contains": Key("string"),
}
_BODIES = {"bodies": Key("boolean")}


@tool({**_WINDOW, **_NET, **_MESSAGE, **_CONSOLE, **_BODIES}, read_only=True)
def observe(call: Call) -> Json:
    """One timeline of requests, console lines, routes, dialogs and signals since the last action, or since a cursor."""
    from reticle.page.read import listings

    return listings.timeline(call.page(), call.args, call.deadline)


@tool({**_WINDOW, **_NET, **_MESSAGE, **_BODIES}, read_only=True)
def network(call: Call) -> Json:
    """The newest requests, and WebSocket and SSE messages.

    Scripts and images are left out unless they failed or urlContains is given.
    """
    from reticle.page.read import listings

    return listings.calls(call.page(), call.args, call.deadline)


@tool({**_WINDOW, **_CONSOLE}, read_only=True)
def console(call: Call) -> Json:
    """The newest console lines and uncaught errors, with repeats folded."""
    from reticle.page.read import listings

    return listings.logs(call.page(), call.args, call.deadline)
