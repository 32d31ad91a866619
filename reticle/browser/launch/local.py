"""A browser on this machine, under a driver that we start."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import List, Optional, Tuple

import gevent

from reticle import system
from reticle.browser.launch import versions, webdriver
from reticle.browser.launch.capabilities import capabilities
from reticle.browser.launch.host import Host, Sockets
from reticle.browser.launch.programs import find_programs
from reticle.errors import ReticleError
from reticle.schema import Json
from reticle.settings import Settings

_GREETING = re.compile(r"Driver|local connections|security-considerations|geckodriver\s+INFO|dbus")
_ADVICE = (
    "Start it by hand to see what it lacks, and check that its driver has the same major version. "
    "RETICLE_BROWSER_PATH and RETICLE_DRIVER_PATH choose others."
)
_DRIVER_SECONDS = 20
_QUIT_SECONDS = 5
_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY")


class LocalHost(Host):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._session: Optional[Tuple[str, str]] = None

    def start(self) -> Sockets:
        settings = self.settings
        _require_display(settings)
        browser, driver, temporary_folder = find_programs(settings)
        scratch = tempfile.mkdtemp(prefix="reticle-", dir=temporary_folder)
        self.orphans.note(scratch=scratch)
        output = Path(scratch, "driver.log")
        try:
            if settings.profile:
                os.makedirs(settings.profile, exist_ok=True)
            url = self._start_driver(driver, scratch, output)
            session, granted = webdriver.new_session(url, capabilities(settings, browser, scratch))
        except (webdriver.SessionRefused, OSError) as reason:
            why = f"{browser or settings.browser} did not start: {_last_words(output)}{reason} {_ADVICE}"
            raise ReticleError("browser_failed", why) from None
        self._session = url, session
        pid = granted.get("goog:processID") or granted.get("moz:processID")
        if pid:
            self.orphans.note_process(pid)
        versions.check(settings.browser, granted)
        if not isinstance(granted.get("webSocketUrl"), str):
            raise ReticleError("no_bidi", f"{driver} offers no WebDriver BiDi. Update the browser and its driver.")
        debugger = (granted.get("goog:chromeOptions") or granted.get("ms:edgeOptions") or {}).get("debuggerAddress")
        return Sockets(_by_number(granted["webSocketUrl"]), debugger and _cdp_url(debugger, granted))

    def stop(self) -> None:
        if self._session and self.settings.profile:
            # Only a browser that quits by itself writes its cookies out.
            with gevent.Timeout(_QUIT_SECONDS, False), contextlib.suppress(webdriver.SessionRefused):
                webdriver.end_session(*self._session)
        super().stop()

    def _start_driver(self, driver: str, scratch: str, output: Path) -> str:
        port = _free_port()
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name not in _DISPLAY_VARIABLES and not name.startswith("RETICLE_")
        }
        environment = {**inherited, **self.settings.environment, "TMPDIR": scratch, "MOZ_CRASHREPORTER_DISABLE": "1"}
        with output.open("wb") as sink:
            command = [driver, f"--port={port}", *self._driver_flags()]
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=sink,
                env=environment,
                cwd=scratch,
                **system.detached(),
            )
        self.orphans.note_process(process.pid)
        webdriver.load()  # While the driver opens its port.
        with gevent.Timeout(_DRIVER_SECONDS, webdriver.SessionRefused(f"{driver} did not open its port.")):
            while not _is_listening(port):
                if process.poll() is not None:
                    raise webdriver.SessionRefused(f"{driver} ended with status {process.returncode}.")
                gevent.sleep(0.005)
        return f"http://{system.LOOPBACK}:{port}"

    def _driver_flags(self) -> List[str]:
        return ["--websocket-port=0"] if self.settings.browser == "firefox" else ["--enable-chrome-logs"]


def _require_display(settings: Settings) -> None:
    if (
        not settings.headless
        and sys.platform == "linux"
        and not any(map(settings.environment.get, _DISPLAY_VARIABLES[:2]))
    ):
        advice = "Drop --headed, or pass DISPLAY on in the editor's entry."
        raise ReticleError("no_display", f"--headed needs a display, and DISPLAY is not set. {advice}")


def _last_words(output: Path) -> str:
    """The end of what the browser wrote, without the driver's own greeting."""
    lines = output.read_text(errors="replace").splitlines() if output.exists() else []
    said = " ".join([line for line in lines if not _GREETING.search(line)][-5:])[-700:]
    return said and f"it said {said!r}; "


def _cdp_url(debugger: str, granted: Json) -> Optional[str]:
    """Chromium writes the path of its own socket into its profile."""
    with contextlib.suppress(OSError, KeyError, IndexError):
        profile = (granted.get("chrome") or granted["msedge"])["userDataDir"]
        return _by_number(f"ws://{debugger}") + Path(profile, "DevToolsActivePort").read_text().split()[1]
    return None


def _by_number(url: str) -> str:
    return url.replace("//localhost:", f"//{system.LOOPBACK}:")


def _free_port() -> int:
    with system.listen(0) as listener:
        return int(listener.getsockname()[1])


def _is_listening(port: int) -> bool:
    with contextlib.suppress(OSError), system.connect(port, 1):
        return True
    return False
