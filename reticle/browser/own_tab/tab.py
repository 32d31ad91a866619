"""The user's own tab. Its probe dials the daemon, and dials again after each page load."""

import itertools
import json
from typing import Callable, Dict, Optional, Sequence

import gevent
from gevent.event import AsyncResult, Event

from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.browser.channel import Channel, FrameOffset, InputAction
from reticle.browser.errors import Closed, FrameGone, NoAnswer

_AWAY_SECONDS = 15  # A tab that stays away longer has been closed, or has gone to a page without the tag.
_AWAY = "the tab was closed, or went to a page without reticle's script tag"


class TabSocket:
    """One socket to one document."""

    def __init__(self, send: Callable[[str], None], hang_up: Callable[[], None]) -> None:
        self.send = send
        self.hang_up = hang_up
        self.open: Dict[int, AsyncResult] = {}
        self.ended = Event()


class OwnTab(Channel):
    top = "top"

    def __init__(self) -> None:
        super().__init__()
        self._line: Optional[TabSocket] = None
        self._connected = Event()
        self._ids = itertools.count(1)

    def connect(self, line: TabSocket) -> None:
        if self._line:
            self.disconnect(self._line)
        self._line = line
        self._connected.set()

    def disconnect(self, line: TabSocket) -> None:
        line.ended.set()
        for reply in line.open.values():
            reply.set_exception(FrameGone("the page unloaded"))
        if line is self._line:
            self._line = None
            self._connected = returned = Event()
            gevent.spawn_later(_AWAY_SECONDS, lambda: None if returned.is_set() else self._give_up(_AWAY))

    def receive(self, line: TabSocket, text: str) -> None:
        """Take a reply, which starts with its call's number and a space, or else a batch of events."""
        number, _, reply = text.partition(" ")
        if not number.isdecimal():
            if self.listener:
                self.listener.on_batch(self.top, text)
        elif int(number) in line.open:
            line.open[int(number)].set(reply)

    def ask(self, frame: str, call: str, seconds: float) -> str:
        return self._send({"call": call}, seconds)

    def frame_in(self, frame: str, doc: str, element: int) -> Optional[str]:
        return None

    def perform(self, actions: Sequence[InputAction], seconds: float, offset: Optional[FrameOffset] = None) -> None:
        self._order({"strokes": [action._asdict() for action in actions]}, seconds)

    def navigate(self, url: str, seconds: float) -> None:
        self._leave({"go": url}, seconds)

    def reload(self, hard: bool, seconds: float) -> None:
        self._leave({"reload": hard}, seconds)

    def traverse(self, steps: int, seconds: float) -> None:
        self._leave({"traverse": steps}, seconds)

    def close(self) -> None:
        """Have the tab stop dialling until it is reloaded. It is the user's, so it stays open."""
        line = self._line
        if line:
            line.send(json.dumps({"goodbye": True}))
            line.hang_up()
        self._give_up("the session was ended")

    def _give_up(self, why: str) -> None:
        self.closed = self.closed or why
        self._connected.set()

    def _leave(self, order: Json, seconds: float) -> None:
        line = self._wait_for_line(seconds)
        outcome = self._order(order, seconds)
        if outcome == "left" and "go" in order:  # A load that was already under way may have come first.
            line = self._wait_for_line(seconds)
            outcome = self._order(order, seconds)
        if outcome == "elsewhere":
            raise ReticleError(
                "needs_drive",
                "the user's own tab is not taken to another origin, where it may be lost. "
                "Use reticle_lease, or --drive URL.",
            )
        if outcome != "stayed" and line.ended.wait(seconds):
            self._wait_for_line(seconds)

    def _order(self, order: Json, seconds: float) -> str:
        try:
            return self._send(order, seconds)
        except FrameGone:
            return "left"

    def _wait_for_line(self, seconds: float) -> TabSocket:
        self._connected.wait(seconds)
        if self.closed:
            raise Closed(self.closed)
        if self._line is None:
            raise Closed(_AWAY)
        return self._line

    def _send(self, message: Json, seconds: float) -> str:
        line, number = self._wait_for_line(seconds), next(self._ids)
        line.open[number] = AsyncResult()
        try:
            with gevent.Timeout(seconds, NoAnswer()):
                line.send(json.dumps({"number": number, "dialog": self.dialog_answer, **message}))
                return str(line.open[number].get())
        finally:
            del line.open[number]
