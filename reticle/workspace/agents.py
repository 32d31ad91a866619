"""Who drives which of a workspace's pages. No two editors have the same default page."""

from typing import Dict, List, Optional

import gevent

from reticle.browser.channel import Channel
from reticle.flows.record.recorder import Recorder, Recordings
from reticle.model.client import ClientKind
from reticle.page.page import Page
from reticle.workspace.handover import hand_over
from reticle.workspace.task import Task


class Drive:
    """One page that --drive opens, and opens again if it has gone."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.page: Optional[Page] = None  # Whether or not the URL has loaded.
        self.opening: Optional[Task[Page]] = None
        self.loss = ""  # Why its last page is gone, if that went with its browser.

    @property
    def has_failed(self) -> bool:
        """Whether its opening has ended with no page, or with one that has since closed."""
        if self.opening is None or not self.opening.is_done:
            return False
        return self.opening.result is None or bool(self.opening.result.channel.closed)


class Agent:
    """An editor or a program lasts as long as its connection. All of a workspace's `reticle call`s are one agent."""

    def __init__(self, client: ClientKind, recorder: Recorder) -> None:
        self.client = client
        self.recorder = recorder
        self.drive: Optional[Drive] = None
        self._pages: List[Page] = []
        self.users: Dict[str, Page] = {}  # Its named leases.

    def user(self, name: str) -> Optional[Page]:
        self.users = {user: page for user, page in self.users.items() if not page.channel.closed}
        return self.users.get(name)

    @property
    def is_editor(self) -> bool:
        return self.client is ClientKind.EDITOR

    def pages(self) -> List[Page]:
        """Return its open pages. The last is its default one."""
        self._pages = [page for page in self._pages if not page.channel.closed]
        return self._pages

    def has(self, page: Page) -> bool:
        return page in self._pages or (self.is_editor and self.drive is not None and self.drive.page is page)

    def make_default(self, page: Page) -> None:
        self.forget(page)
        self._pages.append(page)

    def add(self, page: Page) -> None:
        """Give it a page that is its default one only if it has no other."""
        self._pages.insert(0, page)

    def forget(self, page: Page) -> None:
        self._pages = [other for other in self.pages() if other is not page]

    def forget_pages(self) -> None:
        self._pages = []


class Agents:
    def __init__(self) -> None:
        self._recordings = Recordings()
        self._shell = Agent(ClientKind.SHELL, Recorder(self._recordings, may_stop_any=True))
        self._all = [self._shell]
        self._handovers: Dict[str, gevent.Greenlet] = {}  # By the page's id.

    def join(self, client: ClientKind) -> Agent:
        if client is ClientKind.SHELL:
            return self._shell
        self._all.append(Agent(client, Recorder(self._recordings)))
        return self._all[-1]

    def leave(self, agent: Agent) -> None:
        """Pass an editor's pages on. The shell never leaves."""
        if agent is self._shell or agent not in self._all:
            return
        self._all.remove(agent)
        agent.recorder.leave()
        for page in agent.pages():
            if agent.is_editor and page.kind != "lease":
                self._shell.forget(page)
                self._handovers[page.id] = gevent.spawn(self._hand_over, page)

    def await_handover(self, page: Page) -> None:
        if page.id in self._handovers:
            self._handovers[page.id].join()

    def editor_of(self, page: Page) -> Optional[Agent]:
        return next((agent for agent in self._all if agent.is_editor and agent.has(page)), None)

    def is_free(self, page: Page) -> bool:
        return not any(agent.has(page) for agent in self._all)

    def may_take(self, agent: Agent, drive: Drive) -> bool:
        if not agent.is_editor:
            return True
        is_taken = any(other.is_editor and other.drive is drive for other in self._all)
        return not is_taken and (drive.page is None or bool(drive.page.channel.closed) or self.is_free(drive.page))

    def add_popup(self, popup: Page, opener: Optional[Channel]) -> None:
        """Give a popup to whoever has the page that opened it."""
        for agent in self._all:
            if any(page.channel is opener for page in agent.pages()):
                agent.add(popup)

    def _hand_over(self, page: Page) -> None:
        try:
            hand_over(page)
        finally:
            self._handovers.pop(page.id, None)
