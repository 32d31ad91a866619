"""One connection's view of its workspace: its own settings and secrets, and which page a call means."""

from collections import deque
from typing import Deque, List, Optional

import gevent

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.schema import brief
from reticle.browser.launch.host import differences
from reticle.model.client import ClientKind
from reticle.page.page import Page
from reticle.redact import excerpt
from reticle.settings import Settings
from reticle.workspace.agents import Drive
from reticle.workspace.workspace import MAX_LEASES, Workspace

_REDIAL_SECONDS = 2.5  # After a restart, the user's own tab is about to dial again.
_WAYS_IN = (
    "Call reticle_navigate with a url, start reticle mcp with --drive URL, "
    "or put the tag that `reticle pair` prints in your page."
)


class Caller:
    def __init__(self, workspace: Workspace, settings: Settings, resumed: bool, client: ClientKind) -> None:
        self.workspace = workspace
        self.settings = settings
        self.agent = workspace.agents.join(client)
        self.recorder = self.agent.recorder
        # Until this connection acts or navigates, a claim of its own is about a window that began in the last daemon.
        self.unavailable = (
            "the daemon was restarted since the last action; act or navigate, then claim again" if resumed else ""
        )
        self.notice = ""  # What the first reply says of the daemon.
        self._held: List[Page] = []
        self._leased: Deque[Page] = deque(maxlen=MAX_LEASES)
        if settings.drive:
            workspace.open_drive(self._drive(), settings)

    def sessions(self, deadline: Deadline) -> List[Page]:
        """Return every open page. Raise if --drive fails, or is still under way at the deadline."""
        if self.settings.drive and not any(page.kind == "driven" for page in self.agent.pages()):
            self._driven_page(deadline)
        return self.workspace.pages()

    def page(self, session_id: Optional[str], deadline: Deadline) -> Page:
        if session_id:
            return self.use(self._named(session_id))
        page = self._default(deadline) or self._page_of_a_guest()
        if page is None and self.unavailable and self.workspace.project.tab_connected.wait(_REDIAL_SECONDS):
            page = self._default(deadline)
        if page is None:
            raise self._no_page()
        return self.use(page)

    def page_to_navigate(self, session_id: Optional[str], deadline: Deadline) -> Page:
        """Return what `page` does, but open one if there is none. --drive's URL need not answer."""
        if session_id:
            return self.use(self._named(session_id))
        try:
            page = self._default(deadline)
        except ReticleError as error:
            if error.code != "unreachable":
                raise
            page = self.workspace.give_up_drive(self._drive(), self.settings, deadline)
        return self.use(page or self.workspace.open_page(self.settings, self._patience(deadline)))

    def lease(self, deadline: Deadline, name: Optional[str] = None) -> Page:
        """Open a lease. Its name is this agent's own, so another agent may use the same."""
        if name and self.agent.user(name):
            raise ReticleError(
                "name_taken", f'{name} is open already. Pass "sessionId": "{name}", or release it first.'
            )
        page = self.workspace.lease(self.settings, self._patience(deadline))
        if name:
            page.id = page.user = name
            self.agent.users[name] = page
        if self.agent.client is ClientKind.SHELL:
            self.agent.make_default(page)
        self._leased = deque([*(open for open in self._leased if not open.channel.closed), page], MAX_LEASES)
        if self.agent.client is ClientKind.PROGRAM:
            page.is_held = True
            self._held = [*(held for held in self._held if not held.channel.closed), page]
        return page

    def leave(self) -> None:
        """End the connection."""
        for page in self._held:
            page.is_held = False
            if not page.channel.closed:
                gevent.spawn(page.channel.close)
        self.workspace.agents.leave(self.agent)

    def take_notice(self) -> str:
        notice, self.notice = self.notice, ""
        return notice

    def use(self, page: Page) -> Page:
        """Return the page, ready for this connection. An editor only visits another editor's."""
        if not self.agent.is_editor or self.workspace.agents.editor_of(page) in (None, self.agent):
            self.agent.make_default(page)
        self.workspace.agents.await_handover(page)
        page.take_settings(self.settings)
        return self.workspace.use(page)

    def _default(self, deadline: Deadline) -> Optional[Page]:
        own = self.agent.pages()
        if own:
            return own[-1]
        if self.settings.drive:
            return self._driven_page(deadline)
        for page in reversed(self.workspace.pages()):
            if page.kind == "lease":  # It is a default page only for the connection that acquired it.
                if page in self._leased:
                    return page
            elif not self.agent.is_editor or self.workspace.agents.is_free(page):
                return page
        return None

    def _page_of_a_guest(self) -> Optional[Page]:
        """Return a page that a shell or a program has opened, for an editor that has none and opens none."""
        pages = [page for page in self.workspace.pages() if self.workspace.agents.editor_of(page) is None]
        return next((page for page in reversed(pages) if page.kind != "lease"), None)

    def _drive(self) -> Drive:
        return self.workspace.drive_for(self.agent, str(self.settings.drive))

    def _driven_page(self, deadline: Deadline) -> Page:
        opening = self.workspace.open_drive(self._drive(), self.settings)
        return self.workspace.result_of(opening, self._patience(deadline))

    def _patience(self, deadline: Deadline) -> Deadline:
        return self.workspace.patience(self.settings, deadline)

    def _named(self, session_id: str) -> Page:
        pages = self.workspace.pages()
        for page in filter(None, [self.agent.user(session_id), *reversed(pages)]):
            if page.id == session_id:
                return page
        advice = f"Use one of: {_listed(pages)}." if pages else _WAYS_IN
        raise ReticleError("no_session", f"no session {brief(session_id)} is open. {advice}")

    def _no_page(self) -> ReticleError:
        others = [page for page in self.workspace.pages() if page.kind != "lease"]
        if others:
            return ReticleError(
                "no_session",
                "no page of yours is open. Call reticle_navigate with a url to get one, in the same login. "
                f"Other editors have: {_listed(others)}.",
            )
        gone = f" The last one went when {self.workspace.loss}." if self.workspace.loss else ""
        return ReticleError("no_session", f"no page is open.{gone}{self._other_browser()} {_WAYS_IN}")

    def _other_browser(self) -> str:
        for browser in self.workspace.project.browsers():
            names = ", ".join(differences(self.settings, browser.settings)).replace("_", " ")
            if names:
                return f" This project has a browser with other settings ({names}); give the same ones to use its page."
        return ""


def _listed(pages: List[Page]) -> str:
    return ", ".join(f"{page.id} ({excerpt(page.url, 80)})" for page in pages)
