"""The process of a WebDriver program on this machine."""

import contextlib
import os
import re
import subprocess
from pathlib import Path
from typing import Iterator, Sequence

import gevent
import psutil

from reticle.browser.launch.webdriver import SessionRefused
from reticle.host import system
from reticle.settings import Settings

DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY")
_START_SECONDS = 20
_WATCH_SECONDS = 0.5
_GREETING = re.compile(r"Driver|local connections|security-considerations|geckodriver\s+INFO|dbus")
_INFO_ENTRY = re.compile(r"^\[[\d.]+\]\[INFO\]: (?:.*\{\n(?: .*\n)*\}|.*)", re.MULTILINE)
_COMMAND_ENTRY = re.compile(r"^\[[\d.]+\]\[INFO\]: \[\w*\] COMMAND ", re.MULTILINE)

# The keeper shares a process group with the driver and the browser, and reads a pipe that only we write to.
# A line means that we have cleared up. The pipe's end without one means that we died.
_KEEPER = """trap "" TERM
read line || { kill -TERM 0; command -p sleep 1; command -p rm -rf "$1"; }
kill -KILL 0"""
_BESIDE_KEEPER = 'exec 3<&0 </dev/null; /bin/sh -c "$1" reticle-keeper "$2" <&3 & shift 2; exec "$@" 3<&-'


class Driver:
    def __init__(self, program: str, flags: Sequence[str], settings: Settings, scratch: str, with_keeper: bool) -> None:
        """Start it. With a keeper, it and all that it starts end when this process does, and `scratch` is deleted."""
        self._program = program
        self._port = _free_port()
        self._log = Path(scratch, "driver.log")
        self.url = f"http://{system.LOOPBACK}:{self._port}"
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name not in DISPLAY_VARIABLES and not name.startswith("RETICLE_")
        }
        keeper = ["/bin/sh", "-c", _BESIDE_KEEPER, "sh", _KEEPER, scratch] if with_keeper else []
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [*keeper, program, f"--port={self._port}", *flags],
                bufsize=0,
                stdin=subprocess.PIPE if with_keeper else subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**inherited, **settings.environment, "TMPDIR": scratch, "MOZ_CRASHREPORTER_DISABLE": "1"},
                cwd=scratch,
                **system.detached(),
            )
        self.pid = self._process.pid

    def wait_for_port(self) -> None:
        with gevent.Timeout(_START_SECONDS, SessionRefused(f"{self._program} did not open its port.")):
            while not _is_listening(self._port):
                if self._process.poll() is not None:
                    raise SessionRefused(f"{self._program} ended with status {self._process.returncode}.")
                gevent.sleep(0.005)

    @contextlib.contextmanager
    def watching_browser(self) -> Iterator[None]:
        """Raise SessionRefused in the block if the browser ends. chromedriver would wait a minute on its pipe."""
        watcher = gevent.spawn(self._interrupt_when_browser_ends, gevent.getcurrent())
        try:
            yield
        finally:
            watcher.kill()

    def kill(self) -> None:
        """End the driver alone, and so close its port. Its browser goes on."""
        self._process.kill()
        self._process.wait()

    def dismiss_keeper(self) -> None:
        """Have the keeper kill whatever is left of the process group, and itself."""
        lifeline = self._process.stdin
        if lifeline and not lifeline.closed:
            with contextlib.suppress(OSError), contextlib.closing(lifeline):
                lifeline.write(b"\n")

    def count_commands(self) -> int:
        """Return how many commands chromedriver has begun, for any caller. It logs each before it runs it."""
        return len(_COMMAND_ENTRY.findall(self._read_log()))

    def last_words(self) -> str:
        """Return the end of what the browser wrote, without the driver's own entries."""
        lines = _INFO_ENTRY.sub("", self._read_log()).splitlines()
        return " ".join([line for line in lines if line and not _GREETING.search(line)][-5:])[-700:]

    def _interrupt_when_browser_ends(self, waiting: gevent.Greenlet) -> None:
        while True:
            gevent.sleep(_WATCH_SECONDS)
            with contextlib.suppress(psutil.Error):
                children = psutil.Process(self.pid).children()
                if any(child.status() == psutil.STATUS_ZOMBIE for child in children):
                    gevent.kill(waiting, SessionRefused("it ended before it answered."))
                    return

    def _read_log(self) -> str:
        return self._log.read_text(errors="replace") if self._log.exists() else ""


def _free_port() -> int:
    with system.listen(0) as listener:
        return int(listener.getsockname()[1])


def _is_listening(port: int) -> bool:
    with contextlib.suppress(OSError), system.connect(port, 1):
        return True
    return False
