"""One connection's view of its workspace: its own settings and secrets, and which page a call means."""

import contextlib
from collections import deque
from typing import Deque, List, Optional

import gevent

from reticle.browser.launch.host import differences
from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.flows.record.recorder import Recorder
from reticle.page.page import Page
from reticle.schema import brief
from reticle.settings import Settings
from reticle.workspace.workspace import MAX_LEASES, Workspace

_REDIAL_SECONDS = 2.5  # After a restart, the user's own tab is about to dial again.
_WAYS_IN = (
    "Call reticle_navigate with a url, start reticle mcp with --drive URL, "
    "or put the tag that `reticle pair` prints in your page."
)


class Caller:
    def __init__(self, workspace: Workspace, settings: Settings, resumed: bool) -> None:
        self.workspace = workspace
        self.settings = settings
        self.recorder = Recorder(workspace.recordings)
        # Until this connection acts or navigates, a claim of its own is about a window that began in the last daemon.
        self.lost = (
            "the daemon was restarted since the last action; act or navigate, then claim again" if resumed else ""
        )
        self.holds_leases = False
        self._held: List[Page] = []
        self._used: List[Page] = []
        self._leased: Deque[str] = deque(maxlen=MAX_LEASES)
        if settings.drive:
            workspace.drive(settings)

    def sessions(self, deadline: Deadline) -> List[Page]:
        """Raises if --drive fails, or is still under way at the deadline."""
        if self.settings.drive and not any(page.kind == "driven" for page in self._open_pages()):
            self._driven_page(deadline)
        return self.workspace.pages()

    def page(self, session_id: Optional[str], deadline: Deadline) -> Page:
        page = self._named(session_id) if session_id else self._default(deadline)
        if page is None and self.lost and self.workspace.project.a_tab_came.wait(_REDIAL_SECONDS):
            page = self._default(deadline)
        if page is None:
            gone = f" The last one went when {self.workspace.loss}." if self.workspace.loss else ""
            raise ReticleError("no_session", f"no page is open.{gone}{self._other_browser()} {_WAYS_IN}")
        return self.use(page)

    def page_to_navigate(self, session_id: Optional[str], deadline: Deadline) -> Page:
        """Like `page`, but opens one if there is none, and does not need --drive's URL to answer."""
        if session_id or self._open_pages() or not self.settings.drive:
            found = self._named(session_id) if session_id else self._default(deadline)
            return self.use(
                found or self.workspace.open_page(self.settings, self.workspace.patience(self.settings, deadline))
            )
        try:
            return self.use(self._driven_page(deadline))
        except ReticleError as error:
            if error.code != "unreachable":
                raise
        page = self.workspace.page_for_drive(self.settings, deadline)
        self.workspace.stand_in_for_drive(self.settings, page)
        return self.use(page)

    def lease(self, deadline: Deadline) -> Page:
        page = self.workspace.lease(self.settings, self.workspace.patience(self.settings, deadline))
        self._leased.append(page.id)
        if self.holds_leases:
            page.is_held = True
            self._held = [*(each for each in self._held if not each.channel.closed), page]
        return page

    def leave(self) -> None:
        """The connection has ended."""
        self.recorder.leave()
        for page in self._held:
            page.is_held = False
            if not page.channel.closed:
                gevent.spawn(page.channel.close)

    def use(self, page: Page) -> Page:
        self._used = [*(each for each in self._open_pages() if each is not page), page]
        page.take_settings(self.settings)
        return self.workspace.use(page)

    def _other_browser(self) -> str:
        for browser in self.workspace.project.browsers():
            names = ", ".join(differences(self.settings, browser.settings)).replace("_", " ")
            if names:
                return f" This project has a browser with other settings ({names}); give the same ones to use its page."
        return ""

    def _open_pages(self) -> List[Page]:
        return [page for page in self._used if not page.channel.closed]

    def _default(self, deadline: Deadline) -> Optional[Page]:
        used = self._open_pages()
        if used:
            return used[-1]
        if self.settings.drive:
            return self._driven_page(deadline)
        # Another connection's lease, or a replay's, is not for this one to stumble into.
        pages = self.workspace.pages()
        return next((page for page in reversed(pages) if page.kind != "lease" or page.id in self._leased), None)

    def _driven_page(self, deadline: Deadline) -> Page:
        opening = self.workspace.drive(self.settings)
        return self.workspace.result_of(opening, self.workspace.patience(self.settings, deadline))

    def _named(self, session_id: str) -> Page:
        pages = self.workspace.pages()
        with contextlib.suppress(StopIteration):
            return next(page for page in pages if page.id == session_id)
        listed = ", ".join(f"{page.id} ({page.url[:80]})" for page in pages)
        raise ReticleError(
            "no_session",
            f"no session {brief(session_id)} is open. " + (f"Use one of: {listed}." if listed else _WAYS_IN),
        )
