"""The proxy's greenlets: one reads stdin, one writes stdout, one keeps a daemon, one times calls out.

Each is started again if it crashes. The proxy ends only when the editor has gone or asks it to.
"""

import os
import time
from typing import Callable, NoReturn, Optional

import gevent
from gevent.event import Event
from gevent.pool import Group

from reticle.base.errors import ReticleError
from reticle.host import green, log
from reticle.link.spawn import Child
from reticle.link.starter import Starter
from reticle.mcp import jsonrpc
from reticle.mcp.conversation import PROGRESS_SECONDS, Exchange, Send
from reticle.proxy import stdio
from reticle.proxy.editor import Editor
from reticle.proxy.greeting import Greeting
from reticle.proxy.ledger import DEADLINE_SECONDS, Entry
from reticle.proxy.lines import LineSplitter
from reticle.proxy.respawn import RespawnLoop
from reticle.settings import Settings

_TICK_SECONDS = 0.5
_RESTART_SECONDS = 0.2
# The editor's first message says whether it will name the project folder.
_FIRST_MESSAGE_SECONDS = 1.0


class Proxy:
    def __init__(
        self,
        load: Callable[[Optional[str]], Settings],
        ask_for_roots: bool,
        head_start: Optional[Child],
        flat_schemas: bool,
    ):
        """Take over stdout.

        `load` gives the settings for the editor's root, or raises the error that each tool call then reports.
        """
        self._load = load
        self._starter = Starter(head_start)
        self._output = stdio.Output()
        self._editor = Editor(self._output.send, ask_for_roots, flat_schemas)
        self._splitter = LineSplitter(jsonrpc.MAX_MESSAGE_BYTES)
        self._has_input = Event()
        self._finished = Event()

    def serve(self, greeting: Greeting) -> NoReturn:
        """Go on from where the greeting stopped."""
        green.log_crashes()
        green.on_termination(self._finished.set)
        for line in greeting.answered:
            self._has_input.set()
            self._receive(line, lambda _reply: None)
        if greeting.unread:
            self._take(greeting.unread)
        loops = Group()
        for loop in (self._read_stdin, self._output.write_until_closed, self._keep_a_daemon, self._expire_and_report):
            loops.spawn(self._keep_running, loop)
        self._finished.wait()
        os._exit(0)  # An ordinary exit would wait for the pool thread that reads stdin.

    def _keep_running(self, loop: Callable[[], None]) -> None:
        """Run a loop, and again if it crashes. One that returns has seen the editor go, which ends the proxy."""
        while not self._finished.is_set():
            try:
                loop()
                self._finished.set()
            except (Exception, gevent.Timeout):
                log.crash(loop.__name__)
                gevent.sleep(_RESTART_SECONDS)

    def _read_stdin(self) -> None:
        for chunk in iter(stdio.read_chunk, b""):
            self._take(chunk)
            self._output.wait_for_room()
        self._take(b"\n")
        while len(self._editor.ledger):
            gevent.sleep(0.01)
        self._output.wait_until_written()

    def _take(self, chunk: bytes) -> None:
        self._has_input.set()
        for line in self._splitter.feed(chunk):
            self._receive(line, self._output.send)

    def _receive(self, line: Optional[bytes], send: Send) -> None:
        """Serve a line of stdin. None stands for one that is too long."""
        try:
            if line is None:
                send(jsonrpc.response(None, jsonrpc.too_large().outcome()))
            else:
                self._editor.receive_bytes(line, send)
        except Exception:  # The lines after it are still owed their replies.
            log.crash("a line of stdin")

    def _keep_a_daemon(self) -> None:
        self._has_input.wait(_FIRST_MESSAGE_SECONDS)
        RespawnLoop(self._editor, self._load, self._starter).run()

    def _expire_and_report(self) -> None:
        next_progress = time.monotonic() + PROGRESS_SECONDS
        while not self._output.is_closed():
            gevent.sleep(_TICK_SECONDS)
            self._starter.reap()
            now = time.monotonic()
            for entry in self._editor.ledger.expire(now):
                self._editor.fail(entry.call, _timed_out(entry))
                self._editor.has_work.set()
            if now >= next_progress:
                next_progress = now + PROGRESS_SECONDS
                self._editor.report_progress()


def _timed_out(entry: Entry[Exchange]) -> ReticleError:
    fate = "its outcome is unknown" if entry.sends else "it never reached a daemon"
    return ReticleError(
        "timeout",
        f"{entry.call.tool} got no answer in {DEADLINE_SECONDS:.0f} s, and {fate}. `reticle status` shows the daemon.",
    )
