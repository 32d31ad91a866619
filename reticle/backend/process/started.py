"""The server that --app starts. It is started when its URL does not answer, and again if it has died."""

import contextlib
import json
import os
import socket
import subprocess
import sys
from typing import Optional
from urllib.parse import urlsplit

import gevent
from gevent.lock import Semaphore

from reticle.backend.logs.output import Output
from reticle.backend.logs.runs import runs
from reticle.backend.process.keeper import MARK, AppSpec
from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.host import home, processes, system
from reticle.redact import redact_url
from reticle.settings import Settings

_POLL_SECONDS = 0.05
_CONNECT_SECONDS = 1.0
_STOP_SECONDS = 8
_DETACHING_SECONDS = 3  # A command such as `docker compose up -d` ends before its server listens.


class StartedApp:
    def __init__(self, output: Output) -> None:
        self._output = output
        self._keeper: Optional[subprocess.Popen[bytes]] = None
        self._run = ""
        self._url: Optional[str] = None  # The one that it was seen to serve.
        self._turn = Semaphore()

    def start(self, settings: Settings) -> None:
        """Start it with the environment of the client that asks."""
        self.stop()
        self._run = os.urandom(8).hex()
        self._keeper = subprocess.Popen(
            [sys.executable, "-m", "reticle.backend.process.keeper"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=home.state_dir(),  # `-m` imports from here first, so it must not be a cloned repository.
            **system.detached(),
        )
        spec = AppSpec(
            command=str(settings.app),
            coverage=settings.coverage,
            environment=settings.app_environment,
            project=settings.project,
            run=self._run,
            starter=processes.identify(os.getpid()),
            trace=settings.trace,
        )
        assert self._keeper.stdin is not None
        self._keeper.stdin.write(json.dumps(spec._asdict()).encode() + b"\n")
        self._keeper.stdin.flush()

    def stop(self) -> None:
        keeper, self._keeper = self._keeper, None
        if keeper and keeper.stdin:
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                keeper.stdin.close()
                if keeper.wait(_STOP_SECONDS) == 0:
                    return
            processes.end_marked(MARK, self._run)

    def await_url(self, settings: Settings, url: str, deadline: Deadline) -> None:
        """Return once the URL answers. Once it has, other origins are not the app's to answer."""
        if self._url and _address(url) != _address(self._url):
            return
        with self._turn:
            if not self._keeper:
                _end_orphans()
            if not _answers(url) and (not self._keeper or self._describe_exit()):
                self.start(settings)
        waited, grace = deadline.left, None
        while not _answers(url):
            if self._describe_exit():
                grace = grace or Deadline(_DETACHING_SECONDS if self._output.exit_code(self._run) == 0 else 0)
            if grace and grace.passed:
                fact = f"the command of --app {self._describe_exit()} before {redact_url(url)} answered"
                raise ReticleError("app_failed", f"{fact}. {self._last_lines()} Correct the command or the app.")
            if deadline.passed:
                fact = f"the command of --app runs, but {redact_url(url)} has not answered in {waited:.0f} s"
                raise ReticleError("app_not_listening", f"{fact}. {self._last_lines()} Check the port, or call again.")
            gevent.sleep(_POLL_SECONDS)
        self._url = url

    def describe_death(self) -> Optional[str]:
        ending = self._describe_exit() if self._keeper else None
        if not ending or (self._url and _answers(self._url)):
            return None
        return f"the app's server {ending}. {self._last_lines()} reticle_navigate starts it again."

    def _describe_exit(self) -> Optional[str]:
        code = self._output.exit_code(self._run)
        if code is None:
            return "was killed" if self._keeper and self._keeper.poll() is not None else None
        return f"exited with code {code}" if code >= 0 else f"died of signal {-code}"

    def _last_lines(self) -> str:
        lines = self._output.last_lines(self._run)
        return f"Its last lines: {json.dumps(lines, ensure_ascii=False)}." if lines else "It printed nothing."


def _address(url: str) -> "tuple[str, int]":
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)


def _answers(url: str) -> bool:
    host, port = _address(url)
    # A browser takes any name under localhost for this machine, and a resolver may not.
    with contextlib.suppress(OSError):
        socket.create_connection(("localhost" if host.endswith(".localhost") else host, port), _CONNECT_SECONDS).close()
        return True
    return False


def _end_orphans() -> None:
    """End each app whose starter was killed. It may be on its way out, and must not be taken for one that runs."""
    for run in runs():
        if run.starter and not run.is_cleared and not processes.is_running(run.starter):
            processes.end_marked(MARK, run.id)
            run.mark_cleared()
