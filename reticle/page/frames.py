"""Puts one question to a frame, or to every frame of a page."""

import json
from typing import Any, List, NamedTuple, Optional, Sequence, Tuple

import gevent

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.record import Record
from reticle.base.schema import Json
from reticle.browser.channel import Channel
from reticle.browser.errors import FrameGone, NoAnswer
from reticle.page.evidence.listener import PageListener
from reticle.page.evidence.requests.tracked import TrackedRequest
from reticle.redact import excerpt

MAX_FRAMES = 40
_CHILD_SECONDS = 3.0
_ERROR_PAGES = ("chrome-error:", "about:neterror", "about:certerror", "about:blocked")


class Frame(NamedTuple):
    id: str
    parent: Optional["Frame"] = None
    host: Optional[Tuple[str, int]] = None  # The iframe element: the parent's document, and its id there.
    visible: bool = True
    inside: Sequence[str] = ()  # The scopes that hold it whole.
    scriptless: bool = False
    cover: str = ""  # What lies over all of it.


class Iframe(Record):
    """An iframe element, as its document lists it."""

    id: int
    visible: bool
    scriptless: bool
    src: str
    within: Sequence[str] = ()
    cover: str = ""


class Overlay(Record):
    """A dev server's word that the app does not compile, as a frame shows it."""

    title: str = ""
    place: str = ""
    text: str = ""


class Answer(NamedTuple):
    frame: Frame
    doc: str
    result: Any
    url: str = ""
    children: Sequence[Iframe] = ()
    overlay: Optional[Overlay] = None


class Survey(NamedTuple):
    answers: List[Answer]
    unreadable_frames: List[str]  # The visible frames that could not be asked.

    @property
    def visible(self) -> List[Answer]:
        return [answer for answer in self.answers if answer.frame.visible]


class Frames:
    def __init__(self, channel: Channel, listener: PageListener) -> None:
        self._channel = channel
        self._listener = listener
        self.url = "about:blank"

    @property
    def top(self) -> Frame:
        return Frame(self._channel.top)

    def ask(self, frame: Frame, op: str, args: Json, seconds: float, scopes: Optional[Sequence[Any]] = None) -> Answer:
        """Ask once. Raises FrameGone if the document went away meanwhile."""
        known = self._listener.current.get(frame.id)
        call = {
            "op": op,
            "args": args,
            "had": {known.id: known.had} if known else {},
            "scopes": scopes,
            "inside": frame.inside,
            "scriptless": frame.scriptless,
            "shown": frame.visible,
            "cover": frame.cover,
        }
        reply = json.loads(self._channel.ask(frame.id, json.dumps(call), seconds))
        self._listener.take(frame.id, reply)
        if frame.parent is None:
            failed = self._failed_load(reply["url"])
            url = failed.url if failed else reply["url"]
            if url != self.url:
                self.url = url
                self._listener.redactor.notice(url)
        if "error" in reply:
            raise ReticleError(reply["error"]["code"], reply["error"]["message"])
        children = [Iframe.load(iframe) for iframe in reply.get("frames") or ()]
        overlay = Overlay.load(reply["overlay"]) if "overlay" in reply else None
        return Answer(frame, reply["doc"], reply.get("result"), reply["url"], children, overlay)

    def ask_top(self, op: str, args: Json, deadline: Deadline, scopes: Optional[Sequence[Any]] = None) -> Answer:
        """Ask the page's own document, or whichever takes its place."""
        while True:
            try:
                return self.ask(self.top, op, args, max(deadline.left, 0.1), scopes)
            except FrameGone:
                if deadline.passed:
                    raise NoAnswer() from None
                gevent.sleep(0.01)

    def survey(self, op: str, args: Json, deadline: Deadline, scopes: Sequence[Any] = ()) -> Survey:
        survey = Survey([], [])
        self._descend(self.ask_top(op, args, deadline, scopes), op, args, scopes, survey)
        return survey

    def _failed_load(self, shown: str) -> Optional[TrackedRequest]:
        """Return the request that the browser's own error page stands in for, if that is what shows."""
        records = self._listener.requests.since(0) if shown.startswith(_ERROR_PAGES) else []
        return next(
            (record for record in reversed(records) if record.via == "document" and record.frame == self._channel.top),
            None,
        )

    def _descend(self, answer: Answer, op: str, args: Json, scopes: Sequence[Any], survey: Survey) -> None:
        survey.answers.append(answer)
        failed = answer.frame.parent is None and self._failed_load(answer.url)
        if failed and failed.status is None:
            survey.unreadable_frames.append("the page, which did not load,")
        room = max(0, MAX_FRAMES - len(survey.answers))
        asking = [gevent.spawn(self._ask_child, answer, child, op, args, scopes) for child in answer.children[:room]]
        try:
            replies = [greenlet.get() for greenlet in asking]
        finally:
            gevent.killall(asking, block=False)
        for index, child in enumerate(answer.children):
            if index < room and replies[index]:
                self._descend(replies[index], op, args, scopes, survey)
            elif child.visible and answer.frame.visible:
                survey.unreadable_frames.append(f"the frame {excerpt(child.src)}".strip())

    def _ask_child(self, parent: Answer, child: Iframe, op: str, args: Json, scopes: Sequence[Any]) -> Optional[Answer]:
        known = self._listener.current.get(parent.frame.id)
        found = known.frames if known else {}
        for _ in range(2):
            try:
                frame_id = found[child.id] = found.get(child.id) or self._channel.frame_in(
                    parent.frame.id, parent.doc, child.id
                )
                if frame_id is None:
                    return None
                host = parent.doc, child.id
                frame = Frame(
                    frame_id,
                    parent.frame,
                    host,
                    parent.frame.visible and child.visible,
                    child.within,
                    child.scriptless,
                    child.cover,
                )
                return self.ask(frame, op, args, _CHILD_SECONDS, scopes)
            except FrameGone:
                # An iframe that is moved in the tree gets a new frame.
                found.pop(child.id, None)
            except ReticleError:
                break
        return None
