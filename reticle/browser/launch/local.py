"""A browser on this machine, under a driver that we start.

A driver obeys anyone who can reach its port. So where it can be done, Chromium is started with a pipe in place of a
debugging port, and the driver is ended as soon as it has made the session.

The driver's own flags cannot close its port: `--url-base` shows in the process list, `--allowed-origins` checks a
header that the caller writes, and `--allowed-ips` binds every interface.
"""

import contextlib
import os
import sys
import tempfile
from pathlib import Path
from typing import List, Optional

import gevent

from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.browser.launch import versions, webdriver
from reticle.browser.launch.capabilities import capabilities
from reticle.browser.launch.driver import DISPLAY_VARIABLES, Driver
from reticle.browser.launch.host import Host
from reticle.browser.launch.programs import find_programs
from reticle.browser.launch.protocols import Protocols, Sockets, dial, over_pipe
from reticle.browser.protocol.transport import Pipe
from reticle.host import processes, system
from reticle.settings import Settings

_ADVICE = (
    "Start it by hand to see what it lacks, and check that its driver has the same major version. "
    "RETICLE_BROWSER_PATH and RETICLE_DRIVER_PATH choose others."
)
_QUIT_SECONDS = 5
# These spare each request messages between processes, and a cache file of its own. The first is for Linux alone, where
# the network's process has no sandbox to lose. The second is the cache that Chromium has on Windows.
_CHEAPER_REQUESTS = "--enable-features=NetworkServiceInProcess2,DiskCacheBackendExperiment:backend/blockfile"


class LocalHost(Host):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._driver: Optional[Driver] = None
        self._session: Optional[str] = None  # While the driver holds it.
        self._browser: processes.Identity = {}
        self._protocols: Optional[Protocols] = None

    def start(self) -> Protocols:
        settings = self.settings
        _require_display(settings)
        browser, program, snap_folder = find_programs(settings)
        scratch = tempfile.mkdtemp(prefix="reticle-", dir=snap_folder)
        self.orphans.note(scratch=scratch)
        self.download_folder = os.path.join(scratch, "downloads")
        wanted = capabilities(settings, browser, scratch)
        is_plain_linux = sys.platform == "linux" and not snap_folder
        uses_pipe = is_plain_linux and settings.browser == "chrome" and not _asks_for_a_port(wanted)
        if uses_pipe:
            wanted["goog:chromeOptions"]["args"] += ["--remote-debugging-pipe", _CHEAPER_REQUESTS]
        webdriver.load()  # Before the driver starts, so that its port is open for less time.
        try:
            if settings.profile:
                _make_profile(Path(settings.profile), settings.project)
            driver = self._driver = Driver(
                program, _driver_flags(settings, uses_pipe), settings, scratch, is_plain_linux
            )
            self.orphans.note_process(driver.pid)
            driver.wait_for_port()
            with driver.watching_browser() if uses_pipe else contextlib.ExitStack():
                granted = self._new_session(driver, wanted)
        except (webdriver.SessionRefused, OSError) as reason:
            words = self._driver and self._driver.last_words()
            said = f"it said {words!r}; " if words else ""
            why = f"{browser or settings.browser} did not start: {said}{reason} {_ADVICE}"
            raise ReticleError("browser_failed", why) from None
        versions.check(settings.browser, granted)
        if not isinstance(granted.get("webSocketUrl"), str):
            raise ReticleError("no_bidi", f"{program} offers no WebDriver BiDi. Update the browser and its driver.")
        if uses_pipe:
            self._protocols = over_pipe(self._take_pipe_from(driver), self.name, settings.coverage)
        else:
            self._protocols = dial([_sockets(granted)], self.name, settings.coverage)
        return self._protocols

    def stop(self) -> None:
        if self._protocols:
            self._protocols.close()
        if self.settings.profile:
            self._let_browser_quit()
        super().stop()
        if self._driver:
            self._driver.dismiss_keeper()

    def _new_session(self, driver: Driver, wanted: Json) -> Json:
        """Have the driver start the browser, and return the capabilities that it granted."""
        self._session, granted = webdriver.new_session(driver.url, wanted)
        pid = granted.get("goog:processID") or granted.get("moz:processID")
        if pid:
            self._browser = self.orphans.note_process(pid)
        return granted

    def _take_pipe_from(self, driver: Driver) -> Pipe:
        """Open the browser's pipe and end the driver. Refuse to go on if the driver served anyone else."""
        try:
            pipe = Pipe(self._browser.get("pid", 0))
        except OSError as error:
            raise ReticleError(
                "browser_failed",
                f"the browser's debugging pipe cannot be opened ({error.strerror}), as when a launcher runs it as "
                "another user or in a container. Name the browser itself in RETICLE_BROWSER_PATH, or add "
                "--remote-debugging-port=0 to its args in --capabilities, which other users of this machine can reach.",
            ) from None
        driver.kill()
        self._session = None
        if driver.count_commands() > 1:
            pipe.close()
            raise ReticleError(
                "driver_shared",
                "another program sent commands to the browser's driver while it started, and may have run something "
                "as you. The driver and its browsers were ended. Find out who else uses this machine, then try again.",
            )
        return pipe

    def _let_browser_quit(self) -> None:
        """Wait for the browser to quit by itself, as only then does it write its cookies out."""
        with gevent.Timeout(_QUIT_SECONDS, False), contextlib.suppress(webdriver.SessionRefused):
            if self._driver and self._session:
                webdriver.end_session(self._driver.url, self._session)
            else:
                processes.wait_for_exit(self._browser, _QUIT_SECONDS)


def _make_profile(folder: Path, project: str) -> None:
    """Make the folder of --profile. It holds logins, so it is private and tells git to ignore all of it."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    rules = folder / ".gitignore"
    holds_project = folder.resolve() in (Path(project).resolve(), *Path(project).resolve().parents)
    if not holds_project and not os.path.lexists(str(rules)):
        rules.write_text("*\n")


def _asks_for_a_port(wanted: Json) -> bool:
    """Return whether the user's capabilities name a debugging port, of a new browser or of one that runs."""
    options = wanted["goog:chromeOptions"]
    return "debuggerAddress" in options or any("remote-debugging-port" in str(flag) for flag in options["args"])


def _driver_flags(settings: Settings, uses_pipe: bool) -> List[str]:
    if settings.browser == "firefox":
        return ["--websocket-port=0"]
    # At this level the log names each command.
    return ["--enable-chrome-logs", *(["--log-level=INFO"] if uses_pipe else [])]


def _require_display(settings: Settings) -> None:
    if (
        not settings.headless
        and sys.platform == "linux"
        and not any(map(settings.environment.get, DISPLAY_VARIABLES[:2]))
    ):
        advice = "Drop --headed, or pass DISPLAY on in the editor's entry."
        raise ReticleError("no_display", f"--headed needs a display, and DISPLAY is not set. {advice}")


def _sockets(granted: Json) -> Sockets:
    debugger = (granted.get("goog:chromeOptions") or granted.get("ms:edgeOptions") or {}).get("debuggerAddress")
    return Sockets(_by_number(granted["webSocketUrl"]), debugger and _cdp_url(debugger, granted))


def _cdp_url(debugger: str, granted: Json) -> Optional[str]:
    """Return the URL of Chromium's own socket, whose path it writes into its profile."""
    with contextlib.suppress(OSError, KeyError, IndexError):
        profile = (granted.get("chrome") or granted["msedge"])["userDataDir"]
        return _by_number(f"ws://{debugger}") + Path(profile, "DevToolsActivePort").read_text().split()[1]
    return None


def _by_number(url: str) -> str:
    return url.replace("//localhost:", f"//{system.LOOPBACK}:")
