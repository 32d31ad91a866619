"""A real Python server under `reticle run`, with a listener to its tracer."""

import contextlib
import http.client
import importlib.util
import itertools
import json
import os
import socket
import subprocess
import sys
import textwrap
import zlib
from pathlib import Path

import pytest
import websocket

from tests.support.ports import free_port
from tests.support.sandbox import RETICLE, Sandbox
from tests.support.tracing import Listener, of_kind, unit_ids
from tests.support.waiting import until

HOST = Path(__file__).resolve().parents[1] / "tracer" / "python" / "host.py"
_UI_FRAMEWORKS = ("gradio", "nicegui", "streamlit")  # The extra `traced-ui`.
WSGI = f"{HOST} PORT"
ASGI = "-m uvicorn --port PORT --lifespan off host:asgi"


def needs(*modules):
    """Skip the test unless these are installed. Under CI, a Python that takes the extra `traced` must have them."""
    is_required = os.environ.get("CI") == "true" and sys.version_info >= (3, 11)
    for module in modules:
        if importlib.util.find_spec(module) is None:
            (pytest.fail if is_required and module not in _UI_FRAMEWORKS else pytest.skip)(f"{module} is not installed")


class Trace:
    """One unit's records, with the response if it was a request."""

    def __init__(self, server, unit_id, response=None, body=b""):
        self._server = server
        self.id = unit_id
        self.response = response
        self.body = body

    @property
    def result(self):
        assert self.response.status == 200, self._server.output()
        return json.loads(self.body.decode())

    @property
    def records(self):
        return self._server.listener.ended(self.id)

    @property
    def kinds(self):
        """Whether a unit is answered before it ends can be a matter of timing, so that is left out."""
        return [record["t"] for record in self.records[1:] if record["t"] not in ("answered", "end")]

    def all(self, *kinds):
        return of_kind(self.records, *kinds)

    def one(self, kind):
        assert len(self.all(kind)) == 1, (self.records, self._server.output())
        return self.all(kind)[0]

    def before_end(self, kind):
        return of_kind(self.records[: self.records.index(self.one("end"))], kind)


def line_at(place):
    """Return the source at a record's `[file, line, column]`."""
    return Path(place[0]).read_text(encoding="utf-8").splitlines()[place[1] - 1].strip()


class Server:
    """`command` is what follows `python`, with PORT for the port. `files` go in the project."""

    def __init__(self, command, files=None, program=(sys.executable,), sandbox=None):
        self.sandbox = sandbox or Sandbox()
        self._owns_sandbox = sandbox is None
        self.port = free_port()
        self.listener = Listener(self.sandbox.state / "tracing")
        self._names = (f"case{number}" for number in itertools.count())
        self._log = self.sandbox.root / "output"
        for name, source in (files or {}).items():
            self.write(name, source)
        path = os.pathsep.join(filter(None, [str(HOST.parent), os.environ.get("PYTHONPATH")]))
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*RETICLE, "run", "--", *program, *command.replace("PORT", str(self.port)).split()],
                env={**self.sandbox.env, "PYTHONPATH": path},
                cwd=str(self.sandbox.project),
                stdout=log,
                stderr=log,
            )

    def __enter__(self):
        with contextlib.ExitStack() as on_failure:
            on_failure.push(self)
            until(lambda: self._listens() or self.process.poll() is not None, "the server", seconds=90)
            assert self.process.poll() is None, self.output()
            on_failure.pop_all()
        return self

    def __exit__(self, *_):
        self.listener.close()
        if self._owns_sandbox:
            self.sandbox.close()
            self.process.wait()

    def output(self):
        return self._log.read_text(errors="replace")[-3000:]

    def write(self, name, source):
        path = self.sandbox.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(source), encoding="utf-8")

    def module(self, *sources):
        """Write a new module for `host.py`, and return its path."""
        name = next(self._names)
        self.write(f"{name}.py", "\n".join(map(textwrap.dedent, sources)))
        return f"/{name}"

    def run(self, *sources):
        """Have `host.py` call the `handle` of this source."""
        return self.request(self.module(*sources))

    def request(self, path, method="POST", body=None, read=True):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, body)
            response = connection.getresponse()
            ids = unit_ids(response.getheader("Server-Timing"))
            assert len(ids) <= 1
            return Trace(self, ids[0] if ids else None, response, response.read() if read else b"")

    def last_request(self, path):
        """For a response that the server made up itself, which names no unit."""
        return Trace(self, self.listener.first("begin", path=path)["id"])

    def socket(self, path):
        return contextlib.closing(websocket.create_connection(f"ws://127.0.0.1:{self.port}{path}", timeout=60))

    def message(self, connection, payload):
        """Send a message whose like has not been sent before."""
        is_text = isinstance(payload, str)
        (connection.send if is_text else connection.send_binary)(payload)
        digest = zlib.crc32(payload.encode() if is_text else payload)
        return Trace(self, self.listener.first("begin", digest=digest)["id"])

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


# Defines `save`, which commits a row.
SAVE = """
import sqlite3
def save(text):
    db = sqlite3.connect(":memory:")
    db.execute("create temp table note(text)")
    with db:
        db.execute("insert into note values (?)", [text])
    db.close()
"""


def saved(trace):
    """Return the texts that `save` was given before the unit's end."""
    return [record["values"][0][0] for record in trace.before_end("sql") if record["sql"].startswith("insert")]
