"""One browser and its pages. The browser is started when it is first needed, and again after it has died."""

import contextlib
import os
import time
from collections import OrderedDict
from typing import Callable, List, Optional, TypeVar

import gevent
from gevent.lock import Semaphore

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.browser.channel import Channel
from reticle.browser.driven.browser import Browser, host_for
from reticle.browser.errors import Closed
from reticle.browser.launch.host import Host
from reticle.engine.command import Context
from reticle.engine.commands.navigate import Navigate
from reticle.model.event import NewTab
from reticle.page.page import Page
from reticle.settings import Settings
from reticle.workspace.agents import Agent, Agents, Drive
from reticle.workspace.project import Project
from reticle.workspace.task import Task

MAX_LEASES = 16
LEASE_IDLE_SECONDS = 300
_LAUNCH_SECONDS = 300
_APP_SECONDS = 40
_QUEUE_SECONDS = 30
_SWEEP_SECONDS = 15
_T = TypeVar("_T")


class Workspace:
    def __init__(self, project: Project, reaping: gevent.Greenlet) -> None:
        self.project = project
        self.server = project.server
        self.agents = Agents()
        self.leasing = Semaphore()  # Held while a replay takes its leases.
        self._reaping = reaping
        self._pages: OrderedDict[Page, None] = OrderedDict()  # The last used is last.
        self._launch: Optional[Task[Browser]] = None
        self._host: Optional[Host] = None
        self._drives: List[Drive] = []
        self._leases_opening = 0
        self._keeps_browser = False  # Whether it has had a page that is no lease, and so may hold a login.
        self._sweeper: Optional[gevent.Greenlet] = None
        self.loss = ""  # Why the last browser's pages are gone.

    def sibling(self) -> "Workspace":
        """Return one more browser for the same project, which its maker must close."""
        return Workspace(self.project, self._reaping)

    def pages(self) -> List[Page]:
        for page in list(self._pages):
            if page.channel.closed:
                del self._pages[page]
        if self._launch and self._launch.result and self._launch.result.closed:
            self.loss, self._launch = self._launch.result.closed, None
            for drive in self._drives:
                drive.loss = self.loss if drive.page else ""
        return [*(tab for tab in self.project.tab_pages() if tab not in self._pages), *self._pages]

    def use(self, page: Page) -> Page:
        page.used_at = time.monotonic()
        self._pages[page] = None
        self._pages.move_to_end(page)
        return page

    def adopt(self, channel: Channel, kind: str, settings: Settings) -> Page:
        """List a page. It does not become the default one until it is used."""
        page = Page(f"{kind[0]}{os.urandom(2).hex()}", kind, channel, settings, self.project.numbers, self.server)
        self._pages[page] = None
        self._pages.move_to_end(page, last=False)
        return page

    def open_page(self, settings: Settings, deadline: Deadline) -> Page:
        self._keeps_browser = True
        # One that opens too late is listed all the same, for the next call to find.
        return self._in_browser(
            settings,
            deadline,
            lambda browser: self.result_of(Task(lambda: self.adopt(browser.open_tab(), "driven", settings)), deadline),
        )

    def lease(self, settings: Settings, deadline: Deadline) -> Page:
        """Open a page with cookies and storage of its own."""
        if self._leases_opening + sum(page.kind == "lease" for page in self.pages()) >= MAX_LEASES:
            fact, advice = f"all {MAX_LEASES} leases are taken", f"an idle one ends after {LEASE_IDLE_SECONDS} s"
            raise ReticleError("too_many_leases", f"{fact}. Release one; {advice}.", fact)
        self._leases_opening += 1
        try:
            tab = self._in_browser(settings, deadline, lambda browser: self._isolated_tab(browser, deadline))
            return self.adopt(tab, "lease", settings)
        finally:
            self._leases_opening -= 1

    def _in_browser(self, settings: Settings, deadline: Deadline, open_in: Callable[[Browser], _T]) -> _T:
        """Return what `open_in` opens, in a new browser if this one turns out to be gone.

        A browser quits a moment after its last window has closed.
        """
        with contextlib.suppress(Closed):
            return open_in(self.browser(settings, deadline))
        return open_in(self.browser(settings, deadline))

    def _isolated_tab(self, browser: Browser, deadline: Deadline) -> Channel:
        opening = Task(lambda: browser.open_tab(isolated=True))
        try:
            return self.result_of(opening, deadline)
        except BaseException:  # Out of time, or cancelled.
            opening.discard(lambda late: late.close())
            raise

    def result_of(self, task: Task[_T], deadline: Deadline) -> _T:
        result = task.wait(deadline)
        if result is None:
            raise self._still_starting()
        return result

    def drive_for(self, agent: Agent, url: str) -> Drive:
        """Return the agent's drive: the one that it has, else the last used that it may take, else a new one."""
        if agent.drive and agent.drive.url == url:
            return agent.drive
        agent.forget_pages()  # A shell that names another URL means to go there.
        usable = [drive for drive in self._drives if drive.url == url and self.agents.may_take(agent, drive)]
        if usable:
            agent.drive = max(usable, key=lambda drive: drive.page.used_at if drive.page else 0)
        else:
            agent.drive = Drive(url)
            self._drives.append(agent.drive)
        return agent.drive

    def open_drive(self, drive: Drive, settings: Settings) -> Task[Page]:
        """Return the opening of a drive's page: under way, done, or begun again as it failed or its page has gone."""
        if drive.opening is None or drive.has_failed:
            drive.opening = Task(lambda: self._load_drive(drive, settings))
        return drive.opening

    def give_up_drive(self, drive: Drive, settings: Settings, deadline: Deadline) -> Page:
        """Return a drive's page to an agent that takes it somewhere itself, so that --drive has nothing to open."""
        page = self._page_for_drive(drive, settings, deadline)
        drive.opening = Task(lambda: page)
        return page

    def _page_for_drive(self, drive: Drive, settings: Settings, deadline: Deadline) -> Page:
        if drive.page is None or drive.page.channel.closed:
            drive.page = self.open_page(settings, deadline)
        return drive.page

    def browser(self, settings: Settings, deadline: Deadline) -> Browser:
        self.pages()
        self._sweeper = self._sweeper or gevent.spawn(self._reclaim_leases)
        if self._launch is None or (self._launch.is_done and self._launch.result is None):
            self._launch = Task(lambda: self._start_browser(settings))
        return self.result_of(self._launch, deadline)

    def _still_starting(self) -> ReticleError:
        launching = self._host is not None and self._launch is not None and not self._launch.is_done
        fact = self._host.waiting_for if launching and self._host else "the page is still loading"
        return ReticleError("starting", f"{fact}. Call again.", fact)

    def patience(self, settings: Settings, deadline: Deadline) -> Deadline:
        """Return how long one call waits for a launch."""
        return deadline.within(_QUEUE_SECONDS if settings.grid else deadline.left, spare=5)

    def close(self) -> None:
        if self._sweeper:
            self._sweeper.kill()
        for drive in self._drives:
            if drive.opening:
                drive.opening.cancel()
        if self._launch:
            self._launch.cancel()
        if self._launch and self._launch.result:
            self._launch.result.close()

    def _start_browser(self, settings: Settings) -> Browser:
        if settings.grid or settings.profile:
            self._reaping.join()  # A dead daemon's browser may still hold the slot, or the profile.
        self._host = host_for(settings)
        late = f"{self._host.name} gave no session in {_LAUNCH_SECONDS} s. Try again when it is less busy."
        with gevent.Timeout(_LAUNCH_SECONDS, ReticleError("browser_failed", late)):
            browser = Browser(
                self._host, lambda popup, opener: self._adopt_popup(popup, opener, settings), self.project.scripts
            )
        self.project.add_browser(browser)
        return browser

    def _adopt_popup(self, popup: Channel, opener: Optional[Channel], settings: Settings) -> None:
        page = self.adopt(popup, "driven", settings)
        page.is_popup = True
        self.agents.add_popup(page, opener)
        if opener and opener.listener:
            opener.listener.on_event(NewTab(session_id=page.id))

    def _load_drive(self, drive: Drive, settings: Settings) -> Page:
        starting = Task(lambda: self.server.await_url(settings, drive.url, Deadline(_APP_SECONDS)))
        page = self._page_for_drive(drive, settings, Deadline(_LAUNCH_SECONDS + 10))
        starting.wait(Deadline(_LAUNCH_SECONDS))
        Navigate(url=drive.url).run(Context(page, Deadline(40)))
        reaped = self._reaping.get()
        if settings.project in reaped:
            reaped.remove(settings.project)
            self.loss = "the daemon died"
        loss, drive.loss, self.loss = drive.loss or self.loss, "", ""
        if loss:
            page.unavailable = f"{loss}, and the page was opened anew; act or navigate, then claim again"
        return self.use(page)

    def _reclaim_leases(self) -> None:
        while True:
            gevent.sleep(_SWEEP_SECONDS)
            for page in self.pages():
                is_idle = not page.is_busy and time.monotonic() - page.used_at > LEASE_IDLE_SECONDS
                if page.kind == "lease" and is_idle and not page.is_held:
                    page.channel.close()
            self._give_back_browser()

    def _give_back_browser(self) -> None:
        """Close a browser that has served only leases, now over, if it holds a slot, a profile or a window."""
        is_used = self._keeps_browser or self._leases_opening or any(page.kind != "tab" for page in self.pages())
        browser = self._launch.result if self._launch else None
        if browser and self._host and not is_used:
            settings = self._host.settings
            if settings.grid or settings.profile or not settings.headless:
                self._launch = None
                browser.close()
