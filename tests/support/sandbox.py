"""A throwaway home, project folder and port. Closing it ends every process that was started inside."""

import contextlib
import http.client
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import ClassVar, List

import psutil

from tests.support.client import Client
from tests.support.ports import free_port
from tests.support.waiting import until

RETICLE = [sys.executable, "-m", "reticle"]
_MARK = "SANDBOX_OF_RETICLE_TESTS"
_LAST_CHARACTERS = 4000
_KEPT = ("RETICLE_BROWSER_PATH", "RETICLE_DRIVER_PATH")
_DROPPED = ("RETICLE_", "CLAUDE_PROJECT_DIR", "SELENIUM_REMOTE_URL", "XDG_")


class Sandbox:
    open: ClassVar[List["Sandbox"]] = []

    def __init__(self):
        self.root = Path(tempfile.mkdtemp(prefix="rt")).resolve()  # Short: browsers put sockets under it.
        self.home, self.project, self.tmp = (self.root / name for name in ("home", "project", "tmp"))
        for folder in (self.home, self.project, self.tmp):
            folder.mkdir()
        self.state = self.home / ".reticle"
        self.port = free_port()
        self.env = {name: value for name, value in os.environ.items() if name in _KEPT or not name.startswith(_DROPPED)}
        self.env.update(HOME=str(self.home), USERPROFILE=str(self.home), TMPDIR=str(self.tmp))
        self.env.update(
            {_MARK: str(self.root), "RETICLE_PORT": str(self.port)}, SE_OFFLINE="true", SE_AVOID_STATS="true"
        )
        self._clients = []
        self.open.append(self)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def launch(self, *flags, cwd=None, **env):
        """Start `reticle mcp`, and say nothing to it yet."""
        return self.client([*RETICLE, "mcp", *flags], cwd, **env)

    def mcp(self, *flags, cwd=None, **env):
        """Start `reticle mcp` and shake hands."""
        client = self.launch(*flags, cwd=cwd, **env)
        client.initialize()
        return client

    def client(self, command, cwd=None, **env):
        """Start any stdio server in here."""
        self._clients.append(Client(command, {**self.env, **env}, cwd or self.project))
        return self._clients[-1]

    def run(self, *arguments, stdin="", **env):
        """Run a reticle command to its end."""
        pipes = {"input": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        command = [*RETICLE, *arguments]
        return subprocess.run(
            command, env={**self.env, **env}, cwd=str(self.project), timeout=120, check=False, **pipes
        )

    def status(self):
        """Return the daemon's `/status`, or None if nothing answers."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            try:
                connection.request("GET", "/status")
                return json.load(connection.getresponse())
            except (OSError, ValueError, http.client.HTTPException):
                return None

    def daemon(self):
        """Wait for a daemon, and return it as a psutil.Process."""
        return psutil.Process(until(self.status, "a daemon")["pid"])

    def kill_daemon(self):
        """Kill the daemon as a crash would, and wait until it is gone."""
        daemon = self.daemon()
        daemon.kill()
        until(lambda: not is_alive(daemon), "the daemon's end")

    def token(self):
        return (self.state / "token").read_text().strip()

    def log(self, role="proxy"):
        """Return the entries of the proxy's or the daemon's log."""
        path = self.state / f"{role}-{self.port}.log"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def events(self, role="proxy"):
        return [entry["event"] for entry in self.log(role)]

    def last_words(self):
        """Return the end of what its proxies and daemons printed and logged, by where that was."""
        files = [*self.state.glob("*.log"), *self.state.glob("*.stderr")]
        said = {path.name: path.read_text(errors="replace") for path in files if path.is_file()}
        said.update({f"stderr of {client.process.pid}": client.stderr() for client in self._clients})
        return {place: text[-_LAST_CHARACTERS:] for place, text in said.items() if text}

    def processes(self, fits=lambda process: True):
        """Return the live processes that were started in here, with their descendants. Any may end while `fits` looks."""
        found = set()
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get(_MARK) == str(self.root):
                    found.update([process, *process.children(recursive=True)])
        fitting = []
        for process in filter(is_alive, found):
            with contextlib.suppress(psutil.Error):
                fitting += [process] if fits(process) else []
        return fitting

    def close(self):
        self.open[:] = [other for other in self.open if other is not self]
        for client in self._clients:
            client.close()
        until(lambda: not self._kill_all(), "the sandbox to empty")
        shutil.rmtree(str(self.root), ignore_errors=True)

    def _kill_all(self):
        processes = self.processes()
        for process in processes:
            with contextlib.suppress(psutil.Error):
                process.kill()
        return processes


def is_alive(process):
    try:
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.Error:
        return False
