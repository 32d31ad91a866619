import contextlib
import http.client
import json

import pytest

from tests.support.rig import Rig
from tests.support.sandbox import Sandbox


class Http:
    """Speaks to a sandbox's daemon as a holder of the token. A header given as None is left out."""

    def __init__(self, sandbox, rig):
        self.sandbox, self.rig = sandbox, rig
        self._connections = []

    def start(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.sandbox.port, timeout=30)
        self._connections.append(connection)
        headers = {"Authorization": f"Bearer {self.sandbox.token()}", **(headers or {})}
        data = body if body is None or isinstance(body, bytes) else json.dumps(body, indent=1).encode()
        connection.request(method, path, data, {name: value for name, value in headers.items() if value is not None})
        return connection

    def ask(self, *request, **more):
        return self.start(*request, **more).getresponse()

    @staticmethod
    def next_event(response):
        return next(line for line in response if line.startswith(b"data: "))[6:].decode().strip()

    def close(self):
        for connection in self._connections:
            connection.close()


@pytest.fixture(scope="module")
def shared_daemon(process):
    with Sandbox() as sandbox:
        rig = Rig(sandbox)
        assert sandbox.run("serve", RETICLE_ALLOWED_ORIGINS="https://App.example.test/").returncode == 0
        yield sandbox, rig


@pytest.fixture
def daemon(shared_daemon):
    sandbox, rig = shared_daemon
    rig.forget_calls()
    with contextlib.closing(Http(sandbox, rig)) as speaker:
        yield speaker
