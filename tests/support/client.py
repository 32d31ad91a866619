"""An MCP client on a child process's stdio, which hides nothing that the server sent."""

import collections
import contextlib
import itertools
import json
import subprocess
import tempfile
import threading

PATIENCE_SECONDS = 60
MODERN = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


def hello(version="2025-11-25", **capabilities):
    """Return the params of an `initialize`."""
    return {"protocolVersion": version, "capabilities": capabilities, "clientInfo": {"name": "tests", "version": "1"}}


def failed(response):
    return "error" in response or response["result"].get("isError", False)


def text_of(response):
    """Return the text of a tool's result, or the message of a protocol error."""
    return response["error"]["message"] if "error" in response else response["result"]["content"][0]["text"]


class Client:
    """`received` holds each line of stdout, parsed. A line that is not JSON fails whatever waits next."""

    def __init__(self, command, env, cwd):
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._stderr}
        self.process = subprocess.Popen(command, env=env, cwd=str(cwd), start_new_session=True, **pipes)
        self.received = []
        self._responses = collections.defaultdict(list)
        self._ids = itertools.count(1)
        self._changed = threading.Condition()
        self._ended = None
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def initialize(self, version="2025-11-25", **capabilities):
        result = self.request("initialize", hello(version, **capabilities))["result"]
        self.notify("notifications/initialized")
        return result

    def tool(self, tool, arguments=None, **more):
        """Call a tool that must succeed, and return its JSON."""
        response = self.call(tool, arguments, **more)
        assert not failed(response), f"{tool} failed: {text_of(response)}"
        return json.loads(text_of(response))

    def tool_error(self, tool, arguments=None, **more):
        """Call a tool that must fail, and return its `{"error": code, "message": ...}`."""
        response = self.call(tool, arguments, **more)
        assert response.get("result", {}).get("isError"), f"{tool} gave no tool error: {response}"
        return json.loads(text_of(response))

    def call(self, tool, arguments=None, **more):
        """Call a tool, with arguments as a dict, as keywords or both, and return the whole response."""
        return self.response_to(self.start_call(tool, arguments, **more))

    def start_call(self, tool, arguments=None, **more):
        return self.start("tools/call", {"name": tool, "arguments": {**(arguments or {}), **more}})

    def request(self, method, params=None):
        return self.response_to(self.start(method, params))

    def start(self, method, params=None):
        """Send a request without waiting, and return its id."""
        id = next(self._ids)
        self.send({"jsonrpc": "2.0", "id": id, "method": method, "params": params or {}})
        return id

    def notify(self, method, params=None):
        self.send({"jsonrpc": "2.0", "method": method, "params": params or {}})

    def send(self, message):
        self.write(json.dumps(message).encode() + b"\n")

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def responses_to(self, id):
        return self._responses[repr(id)]

    def response_to(self, id):
        return self._wait(lambda: self.responses_to(id), f"a response to {id!r}")[0]

    def message(self, method):
        """Wait for a notification or request from the server, and return the first of its kind."""
        return self._wait(lambda: self.messages(method), method)[0]

    def messages(self, method):
        return [message for message in self.received if isinstance(message, dict) and message.get("method") == method]

    def finish(self):
        """Close stdin as an editor does, and return the exit code once stdout has ended too."""
        self.process.stdin.close()
        self._reader.join(PATIENCE_SECONDS)
        assert not self._reader.is_alive(), "stdout stayed open"
        return self.process.wait(PATIENCE_SECONDS)

    def stderr(self):
        if self._stderr.closed:
            return ""
        self._stderr.seek(0)
        return self._stderr.read().decode(errors="replace")

    def close(self):
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        self._stderr.close()

    def _wait(self, probe, what):
        with self._changed:
            self._changed.wait_for(lambda: self._ended or probe(), PATIENCE_SECONDS)
            found = probe()
        assert found, f"waited for {what}, but {self._ended or 'time ran out'}. stderr: {self.stderr()}"
        return found

    def _read(self):
        ending = "stdout ended"
        with self.process.stdout as lines:
            for line in lines:
                try:
                    self._keep(json.loads(line))
                except ValueError:
                    ending = f"stdout carried {line[:200]!r}"
                    break
        with self._changed:
            self._ended = ending
            self._changed.notify_all()

    def _keep(self, payload):
        with self._changed:
            self.received.append(payload)
            for message in payload if isinstance(payload, list) else [payload]:
                if "method" not in message:
                    self.responses_to(message.get("id")).append(message)
            self._changed.notify_all()
