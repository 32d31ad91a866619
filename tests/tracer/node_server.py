"""Runs a Node app under the tracer, with a listener in the daemon's place."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest
import requests

from reticle.backend.process.environment import node_options
from tests.support.npm import install_packages
from tests.support.ports import free_port
from tests.support.sandbox import Sandbox
from tests.support.tracing import Listener, of_kind, unit_ids
from tests.support.waiting import until

SERVERS = Path(__file__).resolve().parent / "node_apps" / "servers"
FRAMEWORKS = SERVERS.with_name("frameworks")
QUIET = {"NEXT_TELEMETRY_DISABLED": "1", "CHECKPOINT_DISABLE": "1", "DO_NOT_TRACK": "1", "NO_UPDATE_NOTIFIER": "1"}
_CONDA = Path(__file__).resolve().parents[2] / ".cache" / "conda"


def path_with_node(major):
    """Return a PATH whose `node` is of that version. NODE22_BIN and its like name another folder to try in its place."""
    folder = Path(os.environ.get(f"NODE{major}_BIN") or _CONDA / f"node{major}" / "bin")
    if not (folder / "node").exists() or not shutil.which("npm"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(
            f"npm, or Node {major} in {folder}, is missing"
        )
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


class Exchange(NamedTuple):
    response: requests.Response
    records: list

    def all(self, *kinds):
        return of_kind(self.records, *kinds)

    def one(self, kind):
        (record,) = self.all(kind)
        return record

    @property
    def kinds(self):
        return [record["t"] for record in self.records]


class Server:
    def __init__(self, box, project, command, node, env):
        self.box, self.project, self.port = box, project, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.listener = Listener(box.state / "tracing")
        self._output = box.root / f"output-{self.port}"
        self.env = {
            **box.env,
            **QUIET,
            "PATH": path_with_node(node),
            "PORT": str(self.port),
            "NODE_OPTIONS": node_options(""),
            "RETICLE_TRACE_DIR": str(box.state / "tracing"),
            "RETICLE_TRACE_PROJECT": str(project),
            **env,
        }
        words = [word.format(port=self.port) for word in command.split()]
        with self._output.open("wb") as output:
            pipes = {"stdin": subprocess.PIPE, "stdout": output, "stderr": output}
            self.process = subprocess.Popen(words, cwd=str(project), env=self.env, **pipes)
        until(lambda: self.is_listening() or self.process.poll() is not None, command, seconds=90)
        assert self.process.poll() is None, self.output()

    def is_listening(self):
        """Return whether it answers a request that no app sees. Vite first opens the port just to try it."""
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port), timeout=1) as caller:
            caller.sendall(b"?\r\n\r\n")
            return bool(caller.recv(1))
        return False

    def output(self):
        return self._output.read_text(errors="replace")

    def send(self, path, method="POST", **options):
        return requests.request(method, self.url + path, timeout=120, allow_redirects=False, **options)

    def call(self, path, method="POST", **options):
        """Send a request, and wait for the end of its unit."""
        response = self.send(path, method, **options)
        return Exchange(response, self.listener.ended(unit_ids(response.headers["Server-Timing"])[0]))

    def place(self, file, code):
        """Return the file and line at which some code is, as a frame begins."""
        path = self.project / file
        lines = [number for number, text in enumerate(path.read_text().splitlines(), 1) if code in text]
        assert len(lines) == 1, f"{code!r} must be on exactly one line of {file}, and is on the lines {lines}"
        return [str(path), lines[0]]

    def state(self):
        return of_kind(list(self.listener.records), "state")[-1]


@contextlib.contextmanager
def serving(command, node=22, prepare=None, **env):
    """Run a command in the folder of the plain servers, or in the project that `prepare(folder)` fills."""
    path_with_node(node)
    with Sandbox() as box:
        install_packages(SERVERS)
        if prepare:
            prepare(box.project)
        server = Server(box, box.project if prepare else SERVERS, command, node, env)
        with server.listener, server.process:
            try:
                yield server
            finally:
                server.process.kill()


def top(record):
    """Return the file and line of a record's innermost frame."""
    return record["frames"][0][:2]


def framework_project(name, project):
    """Fill a project with a framework's app. Its packages are linked file by file, as bundlers follow symbolic links."""
    install_packages(FRAMEWORKS)
    sources = [FRAMEWORKS / "package.json", *(FRAMEWORKS / "shared").iterdir(), *(FRAMEWORKS / name).iterdir()]
    subprocess.run(["cp", "-R", *map(str, set(sources)), str(project)], check=True)
    link_or_copy = 'cp -al "$0" . 2>/dev/null || { rm -rf node_modules; cp -a "$0" .; }'
    subprocess.run(
        ["sh", "-c", link_or_copy, str((FRAMEWORKS / "node_modules").resolve())], cwd=str(project), check=True
    )


_NEXT = "node node_modules/next/dist/bin/next dev -H 127.0.0.1 -p {port}"
_VITE_FLAGS = "--host 127.0.0.1 --port {port} --strictPort"
_COMMANDS = {
    "react_router": f"node node_modules/.bin/react-router dev {_VITE_FLAGS}",
    "sveltekit": f"node node_modules/.bin/vite dev {_VITE_FLAGS}",
    "next": _NEXT,
    "next webpack": f"{_NEXT} --webpack",
}
DEV_SERVERS = [pytest.param(name, marks=[pytest.mark.exhaustive] if "webpack" in name else []) for name in _COMMANDS]


@contextlib.contextmanager
def dev_server(name, **env):
    """Run a framework's app. Its `act(job)` calls the app's action, which runs one of `jobs.ts`."""
    with serving(_COMMANDS[name], prepare=lambda project: framework_project(name.split()[0], project), **env) as server:

        def act(job):
            if server.is_next:
                action = re.search(r"\$ACTION_ID_(\w+)", page).group(1)
                return server.call("/", json=[job], headers={"Next-Action": action})
            path = "/_.data" if name == "react_router" else "/"
            return server.call(path, data={"job": job}, headers={"Origin": server.url, "Accept": "application/json"})

        page = server.call("/", "GET").response.text
        server.is_next, server.act = name.startswith("next"), act
        yield server
