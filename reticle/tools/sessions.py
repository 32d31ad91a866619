"""Tools that open, list and end pages."""

import contextlib
from typing import TYPE_CHECKING, Tuple

from reticle.errors import ReticleError
from reticle.schema import Json, Key, refuse
from reticle.tools.registry import Call, tool

if TYPE_CHECKING:
    from reticle.page.page import Page

_FLAG = Key("boolean")


@tool({}, read_only=True, on_page=False)
def sessions(call: Call) -> Json:
    """List the open pages. Tools use the last used one unless given a sessionId."""
    try:
        pages = call.caller.sessions(call.deadline)
    except ReticleError as error:
        if error.code != "starting":
            raise
        return {"sessions": [], "note": error.message}
    return {
        "sessions": [entry for entry, page in [(_entry(page, call), page) for page in pages] if not page.channel.closed]
    }


def _entry(page: "Page", call: Call) -> Json:
    with contextlib.suppress(ReticleError):
        page.title = page.ask("about", call.deadline.within(1))["title"][:200]
    return {"sessionId": page.id, "url": page.url[:500], "title": page.title, "kind": page.kind}


@tool(
    {
        "url": Key("string", "A URL, or a path on the same site."),
        "reload": _FLAG,
        "hard": _FLAG,
        "back": _FLAG,
        "forward": _FLAG,
    }
)
def navigate(call: Call) -> Json:
    """Open a URL, reload, or go back or forward.

    Gives the status and any errors at load. Starts a browser if there is none.
    """
    from reticle.page import navigation

    args = call.args
    asked = [key for key in ("url", "back", "forward") if args.get(key)] or ["reload"] * bool(
        args.get("reload") or args.get("hard")
    )
    if len(asked) != 1:
        raise refuse('reticle_navigate needs one of "url", "reload", "back" and "forward".')
    if "url" in asked:
        # A URL that could never be opened starts no browser.
        navigation.resolve(args["url"], "http://localhost/")
        page, args, result = _open(call)
    elif "reload" in asked:
        page = call.page()
        result = navigation.reload(page, args.get("hard", False), call.deadline)
    else:
        page = call.page()
        result = navigation.traverse(page, -1 if "back" in asked else 1, call.deadline)
    call.caller.lost = ""
    return call.caller.workspace.recorder.note(page, "navigate", args, result)


def _open(call: Call, may_retry: bool = True) -> Tuple["Page", Json, Json]:
    """Return the page, the arguments with the URL made whole, and the result.

    A browser may turn out only now to be dead or frozen. Opening the URL in the next one is still what was asked.
    """
    from reticle.page import navigation

    try:
        page = call.caller.page_to_navigate(call.args.get("sessionId"), call.deadline)
        url = navigation.resolve(call.args["url"], page.url)
        return page, {"url": url}, navigation.go(page, url, call.deadline)
    except ReticleError as error:
        if error.code != "session_closed" or "sessionId" in call.args or not may_retry:
            raise
    return _open(call, may_retry=False)


@tool({"action": Key("string", required=True, choices=("acquire", "release")), "url": Key("string")}, listed=False)
def lease(call: Call) -> Json:
    """Acquire a page with cookies and storage of its own, to drive beside others; or release one by its sessionId."""
    from reticle.page import navigation

    if call.args["action"] == "release":
        if "sessionId" not in call.args or call.page().kind != "lease":
            raise refuse('release needs the "sessionId" of a lease. reticle_session ends other pages.')
        call.page().channel.close()
        return {"released": call.args["sessionId"]}
    settings = call.caller.settings
    url = navigation.resolve(call.args.get("url") or settings.drive or "about:blank", settings.drive or "")
    page = call.caller.lease(call.deadline)
    try:
        return {"sessionId": page.id, **navigation.go(page, url, call.deadline)}
    except BaseException:
        page.channel.close()
        raise


@tool({"action": Key("string", required=True, choices=("end", "yield"))}, listed=False)
def session(call: Call) -> Json:
    """End a page; or yield it, which leaves it open with its mocks and its clock back to normal."""
    from reticle.page import controls

    page = call.page()
    if call.args["action"] == "end":
        page.channel.close()
        return {"ended": page.id}
    recorder, was_frozen = call.caller.workspace.recorder, page.frozen_at is not None
    if page.channel.mocks:
        page.channel.mock([])
        recorder.note(page, "network_mock", {"mocks": []}, {})
    controls.reset_clock(page, call.deadline)
    if was_frozen:
        recorder.note(page, "clock", {"reset": True}, {})
    return {"yielded": page.id}
