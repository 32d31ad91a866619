"""One session: a channel to a page, and all that is known about it."""

import contextlib
import time
from typing import Any, Dict, Iterator, List, NamedTuple, Optional

from gevent.lock import Semaphore

from reticle.browser.channel import Channel, FrameGone
from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.page.evidence.listener import PageListener
from reticle.page.frames import Answer, Frames
from reticle.page.refs import Element, RefNumbers, Refs, is_ref, stale
from reticle.redact import Redactor
from reticle.schema import Json
from reticle.settings import Settings

ANSWER_SECONDS = 15.0


class Window(NamedTuple):
    """The time since the last action or navigation."""

    action: int
    since: int
    is_action: bool = False
    excused: int = 0  # Failures up to this cursor were given in the action's own verdict.


class Page:
    def __init__(self, session_id: str, kind: str, channel: Channel, settings: Settings, numbers: RefNumbers) -> None:
        self.id = session_id
        self.kind = kind
        self.channel = channel
        self.settings = settings
        self.redactor = Redactor()
        self.intake = channel.listener = PageListener(self.redactor, channel.sees_wire)
        self.frames = Frames(channel, self.intake)
        self.refs = Refs(numbers)
        self.window = Window(0, self.intake.journal.born)
        self.lost = ""  # Why nothing can be claimed until the next action or navigation.
        self.frozen_at: Optional[float] = None
        self.used_at = time.monotonic()
        self.title = ""
        self.snapshots: Dict[str, List[str]] = {}  # The last of each scope and mode, for a diff.
        self._turn = Semaphore()
        for secret in settings.secrets.values():
            self.redactor.learn(secret)

    @property
    def url(self) -> str:
        return self.frames.url

    @property
    def is_busy(self) -> bool:
        return bool(self._turn.locked())

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        """One action or navigation at a time."""
        with self._turn:
            try:
                yield
            finally:
                self.intake.in_progress = False
                self.channel.dialog_answer = None
                self.used_at = time.monotonic()

    def next_window(self, is_action: bool) -> Window:
        """Action numbers are cursors, so a tab that outlives a daemon never sees one twice."""
        cursor = self.intake.journal.cursors.next()
        return Window(cursor, cursor, is_action)

    def open(self, window: Window) -> None:
        self.window, self.lost = window, ""
        self.intake.begin(window.action, window.since)

    def ask(self, op: str, deadline: Deadline, **args: Any) -> Any:
        return self.frames.ask_top(op, args, deadline.within(ANSWER_SECONDS)).result

    def ask_about(self, element: Element, op: str, deadline: Deadline, **args: Any) -> Any:
        try:
            return self.frames.ask(
                element.frame, op, {"handle": element.handle, **args}, deadline.within(ANSWER_SECONDS).left
            ).result
        except FrameGone:
            raise stale(self.refs.name(element)) from None
        except ReticleError as error:
            raise stale(self.refs.name(element)) if error.code == "stale_ref" else error from None

    def for_probe(self, keys: Json) -> Json:
        """Put the probe's own handles in the place of refs."""
        handles: Json = {
            key: self.refs.resolve(keys[key]).handle
            for key in ("ref", "scope")
            if key in keys and (key == "ref" or is_ref(keys[key]))
        }
        return {**keys, **handles, **({"target": self.for_probe(keys["target"])} if "target" in keys else {})}

    def named(self, answer: Answer, described: Json) -> Json:
        """Give an element that the probe described its ref."""
        rest = {key: value for key, value in described.items() if key != "id"}
        return {"ref": self.refs.name(Element(answer.frame, answer.doc, described["id"])), **rest}

    def caveats(self) -> List[str]:
        """What sets this page apart from a user's, for a verdict to mention."""
        return ["the clock is frozen"] * (self.frozen_at is not None) + ["network mocks are on"] * bool(
            self.channel.mocks
        )
