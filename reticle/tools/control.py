"""Tools that change the page's surroundings."""

from reticle.schema import Json, Key, refuse
from reticle.tools.registry import Call, tool
from reticle.verdict.targets import parse_target

_MAX_SIDE = 10_000
_AREAS = ("local", "session", "cookie")
_SIDE = Key("integer", required=True, least=1)


@tool({"width": _SIDE, "height": _SIDE}, listed=False)
def viewport(call: Call) -> Json:
    """Set the size of the page, in CSS pixels."""
    if max(call.args["width"], call.args["height"]) > _MAX_SIDE:
        raise refuse(f"a side may be {_MAX_SIDE} pixels at most.")
    page = call.page()
    page.channel.resize(call.args["width"], call.args["height"])
    about = page.ask("about", call.deadline)
    return call.caller.workspace.recorder.note(
        page, "viewport", call.args, {"width": about["width"], "height": about["height"]}
    )


@tool(
    {
        "mocks": Key("array", "Each {urlContains, method, status, body, contentType, delayMs, abort}.", items="any"),
        "clear": Key("boolean"),
    },
    listed=False,
)
def network_mock(call: Call) -> Json:
    """Answer matching requests, documents and workers included, with the first rule that fits.

    The list replaces the last one.
    """
    from reticle.browser.mocks import parse_rules

    rules = parse_rules(call.args.get("mocks", []))
    page = call.page()
    if "mocks" in call.args or call.args.get("clear"):
        page.channel.mock(rules)
        call.caller.workspace.recorder.note(page, "network_mock", {"mocks": call.args.get("mocks", [])}, {})
    return {"mocks": len(page.channel.mocks)}


@tool({"freeze": Key("boolean"), "advanceMs": Key("integer"), "reset": Key("boolean")}, listed=False)
def clock(call: Call) -> Json:
    """Freeze Date and timers, move them on, or let them run again. Frames, CSS and workers keep real time."""
    from reticle.page import controls

    page, result = call.page(), {}
    if call.args.get("reset") or call.args.get("freeze") is False:
        controls.reset_clock(page, call.deadline)
    if call.args.get("freeze"):
        controls.freeze_clock(page, call.deadline)
    if "advanceMs" in call.args:
        result["timersFired"] = controls.advance_clock(page, call.args["advanceMs"], call.deadline)
    return call.caller.workspace.recorder.note(
        page, "clock", call.args, {"frozen": page.frozen_at is not None, **result}
    )


@tool(
    {
        "area": Key("string", choices=_AREAS),
        "key": Key("string"),
        "save": Key("string", "A file in the project, for --storage-state."),
    },
    listed=False,
    read_only=lambda args: "save" not in args,
)
def storage(call: Call) -> Json:
    """Read local storage, session storage and cookie names; or save the logged-in state to a file."""
    from reticle.page import controls

    page = call.page()
    if "save" in call.args:
        return controls.save_storage(page, call.args["save"], call.deadline)
    areas = [call.args["area"]] if "area" in call.args else _AREAS
    return {area: controls.read_storage(page, area, call.args.get("key"), call.deadline) for area in areas}


@tool(
    {
        "target": Key("object", required=True),
        "container": Key("string", "A CSS selector or a ref."),
        "maxScrolls": Key("integer"),
    },
    listed=False,
)
def scroll_to(call: Call) -> Json:
    """Scroll a long or virtual list until a target is rendered, and give its ref."""
    from reticle.page import controls

    page, args = call.page(), {**call.args, "target": parse_target(call.args["target"])}

    def scroll() -> Json:
        return controls.scroll_to(
            page, args["target"], args.get("container"), args.get("maxScrolls", 100), call.deadline
        )

    return call.caller.workspace.recorder.scroll(page, args, call.deadline, scroll)


@tool({"expression": Key("string", required=True)}, listed=False)
def evaluate(call: Call) -> Json:
    """Run JavaScript in the page and give its value. A promise is awaited. Not in the user's own tab."""
    page = call.page()
    call.caller.workspace.recorder.leave_out(page, "reticle_evaluate", "code")
    with page.turn():
        found = page.channel.evaluate(call.args["expression"], call.deadline.within(20).left)
    page.ask("about", call.deadline)  # Learns the secrets that the page holds now.
    return {
        "value": page.redactor.value(found["value"]),
        **({"truncated": "ask for a smaller part"} if found["cut"] else {}),
    }
