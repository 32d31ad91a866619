"""Tools that change the page's surroundings."""

from typing import Optional

from reticle.base.record import Record
from reticle.base.record import key as option
from reticle.base.schema import brief
from reticle.browser.driven.storage_state import FILE_KIND
from reticle.engine.commands.clock import Clock
from reticle.engine.commands.emulate import Emulate
from reticle.engine.commands.mock import NetworkMock
from reticle.engine.commands.scroll import ScrollTo
from reticle.engine.commands.viewport import Viewport
from reticle.files import saving
from reticle.files.confinement import inside
from reticle.page.storage import read_storage, storage_state
from reticle.tools.registry import Call, tool
from reticle.tools.replies import Reply
from reticle.verdict.predicates.storage import AREAS


@tool(listed=False)
def viewport(call: Call, args: Viewport) -> Reply:
    """Set the size of the page, in CSS pixels."""
    return call.run(args, args.run)


@tool(listed=False)
def network_mock(call: Call, args: NetworkMock) -> Reply:
    """Answer matching requests, documents and workers included, with the first rule that fits.

    The list replaces the last one.
    """
    return {"mocks": len(call.page().channel.mocks)} if args.mocks is None else call.run(args, args.run)


@tool(listed=False)
def clock(call: Call, args: Clock) -> Reply:
    """Set the date; or freeze Date and timers, move them on, or let them run again.

    Animation frames, CSS and workers keep real time.
    """
    return call.run(args, args.run)


@tool(listed=False)
def emulate(call: Call, args: Emulate) -> Reply:
    """Emulate dark mode, a locale, a time zone, a position, permissions, being offline, touch or a passkey.

    It adds to what is set, and lasts across page loads.
    """
    return call.run(args, args.run)


class StorageArgs(Record):
    area: Optional[str] = option(default=None, choices=AREAS)
    key: Optional[str] = None
    save: Optional[str] = option(default=None, doc="A file in the project, for --storage-state.")


@tool(listed=False, read_only={"save": [None]})
def storage(call: Call, args: StorageArgs) -> Reply:
    """Read local storage, session storage and cookie names; or save the logged-in state to a file."""
    page = call.page()
    if args.save is None:
        return {area: read_storage(page, area, args.key, call.deadline) for area in AREAS if args.area in (None, area)}
    path, state = inside(page.settings.project, args.save), storage_state(page, call.deadline)
    saving.save(path, state.dump(), FILE_KIND, page.settings.project)
    note = "it holds live logins; git is told to ignore it"
    if state.unread:
        note += (
            f". It lacks these IndexedDB databases, which are too large or hold keys or files: {brief(state.unread)}"
        )
    return {"saved": str(path), "cookies": len(state.cookies), "origins": len(state.origins), "note": note}


@tool(listed=False)
def scroll_to(call: Call, args: ScrollTo) -> Reply:
    """Scroll a long or virtual list until a target is rendered, and give its ref."""
    scrolled = call.run(args, args.run)
    return {"found": True, "scrolls": scrolled.scrolls, **scrolled.element.to_json()}


class EvaluateArgs(Record):
    expression: str


@tool(listed=False)
def evaluate(call: Call, args: EvaluateArgs) -> Reply:
    """Run JavaScript in the page and give its value.

    A promise is awaited. Not in the user's own tab.
    """
    page = call.page()
    call.caller.recorder.leave_out(page, "reticle_evaluate", "code")
    with page.turn():
        found = page.channel.evaluate(args.expression, call.deadline.within(20).left)
    page.about(call.deadline)  # Learns the secrets that the page holds now.
    return {"value": page.redactor.value(found.value), **({"truncated": "ask for a smaller part"} if found.cut else {})}
