"""Chromium with no driver and no probe, clicked over its own protocol: what a page costs without reticle."""

import itertools
import json
import os
import shutil
import subprocess
import tempfile
import urllib.request
from pathlib import Path

import psutil
import websocket

from tests.support.driving import QUIET_CHROMIUM
from tests.support.waiting import until


class BareBrowser:
    def __init__(self, url):
        self._profile = tempfile.mkdtemp()
        program = os.environ.get("RETICLE_BROWSER_PATH") or shutil.which("chromium") or "google-chrome"
        flags = ["--headless", "--remote-debugging-port=0", f"--user-data-dir={self._profile}", *QUIET_CHROMIUM]
        self.process = psutil.Popen([program, *flags, url], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        announced = Path(self._profile, "DevToolsActivePort")
        port = until(lambda: announced.exists() and announced.read_text().split(), "the browser's port")[0]
        self._socket = websocket.create_connection(until(lambda: _page_at(port), "the page"), suppress_origin=True)
        self._ids = itertools.count(1)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()
        shutil.rmtree(self._profile, ignore_errors=True)

    def call(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        return json.loads(self._socket.recv())["result"]

    def value(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def click(self, box):
        for kind in ("mouseMoved", "mousePressed", "mouseReleased"):
            self.call(
                "Input.dispatchMouseEvent", type=kind, x=box["x"] + 5, y=box["y"] + 5, button="left", clickCount=1
            )


def _page_at(port):
    with urllib.request.urlopen(f"http://127.0.0.1:{port}/json") as answer:
        return next((target["webSocketDebuggerUrl"] for target in json.load(answer) if target["type"] == "page"), None)
