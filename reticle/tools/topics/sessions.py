"""Tools that open, list and end pages."""

import contextlib
from typing import Optional

from reticle.base.errors import ReticleError
from reticle.base.record import Record, key
from reticle.base.schema import Json, refuse
from reticle.engine.command import Context
from reticle.engine.commands.navigate import Loaded, Navigate
from reticle.flows.format.steps import check_user_name
from reticle.page.navigation import resolve
from reticle.page.page import Page
from reticle.redact import excerpt
from reticle.tools.registry import Call, NoArgs, tool
from reticle.tools.replies import Reply
from reticle.workspace.handover import undoing_commands


@tool(read_only=True, on_page=False)
def sessions(call: Call, args: NoArgs) -> Reply:
    """List the open pages.

    Tools use the one that you used last unless given a sessionId.
    """
    try:
        pages = call.caller.sessions(call.deadline)
    except ReticleError as error:
        if error.code != "starting":
            raise
        return {"sessions": [], "note": error.message}
    for page in pages:
        with contextlib.suppress(ReticleError):
            page.about(call.deadline.within(1))  # Brings its title up to date, and finds out if it has closed.
    pages = [page for page in pages if not page.channel.closed]
    return {"sessions": [_describe(page) for page in pages]}


def _describe(page: Page) -> Json:
    return {"sessionId": page.id, "url": excerpt(page.url, 500), "title": page.title, "kind": page.kind}


@tool()
def navigate(call: Call, args: Navigate) -> Reply:
    """Open a URL, reload, or go back or forward.

    Gives the status and any errors at load. Starts a browser if there is none.
    """
    if not args.url:
        return call.run(args, args.run)
    try:
        return _open(call, args.url)
    except ReticleError as error:
        if error.code != "session_closed" or call.session_id:
            raise
    # A browser may turn out only now to be dead or frozen. Opening the URL in the next one is still what was asked.
    return _open(call, args.url)


def _open(call: Call, url: str) -> Loaded:
    page = call.caller.page_to_navigate(call.session_id, call.deadline)
    command = Navigate(url=resolve(url, page.url))
    return call.run(command, command.run, page)


class LeaseArgs(Record):
    action: str = key(choices=("acquire", "release"))
    url: Optional[str] = None
    name: Optional[str] = key(default=None, doc="A user, such as maria. It is the sessionId, and a flow keeps it.")

    def validate(self, where: str) -> None:
        check_user_name(self.name or "")


@tool(listed=False)
def lease(call: Call, args: LeaseArgs) -> Reply:
    """Acquire a page with cookies and storage of its own, to drive beside others; or release one by its sessionId."""
    if args.action == "release":
        call = call._replace(session_id=call.session_id or args.name)
        if not call.session_id or call.page().kind != "lease":
            raise refuse('release needs the "sessionId" of a lease. reticle_session ends other pages.')
        call.page().channel.close()
        return {"released": call.session_id}
    drive = call.caller.settings.drive
    command = Navigate(url=resolve(args.url or drive or "about:blank", drive or ""))
    page = call.caller.lease(call.deadline, args.name)
    try:
        loaded = call.run(command, command.run, page) if args.name else command.run(Context(page, call.deadline))
        return {"sessionId": page.id, **loaded.to_json()}
    except BaseException:
        page.channel.close()
        raise


class SessionArgs(Record):
    action: str = key(choices=("end", "yield"))


@tool(listed=False)
def session(call: Call, args: SessionArgs) -> Reply:
    """End a page; or yield it, which leaves it open with its mocks, clock and emulation back to normal."""
    page = call.page()
    if args.action == "end":
        page.channel.close()
        return {"ended": page.id}
    for command in undoing_commands(page):
        call.run(command, command.run, page)
    return {"yielded": page.id}
