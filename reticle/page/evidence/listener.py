"""Takes in what the probe and the browser report: redacts it, says whose work it was, and files it."""

import json
from collections import OrderedDict, deque
from typing import Deque, Dict, Optional

from gevent.event import Event as Signal

from reticle.browser.channel import Listener, WireEvent
from reticle.page.evidence.journal import Journal
from reticle.page.evidence.loads import Loads
from reticle.page.evidence.requests import Requests
from reticle.redact import Redactor
from reticle.schema import Json
from reticle.verdict.evidence import Event

_MAX_DOCUMENTS = 200
_MAX_UNCLAIMED_LINES = 50
_FOR_TRAFFIC = ("request", "response", "body", "form", "ours", "submit", "loaded")


class Document:
    def __init__(self, doc: str, action: int) -> None:
        self.id = doc
        self.action = action  # Whose work its loading is.
        self.had = 0  # The last of its events that has been filed.
        self.frames: Dict[int, Optional[str]] = {}  # By the id of each iframe element.


class PageListener(Listener):
    def __init__(self, redactor: Redactor, has_wire: bool) -> None:
        self.redactor = redactor
        self.journal = Journal()
        self.traffic = Requests(self.journal, redactor)
        self.loads = Loads(1.0 if has_wire else 10.0)
        self.news = Signal()
        self.action = 0  # The newest action or navigation.
        self.began = self.journal.born
        self.in_progress = False
        self.current: Dict[str, Document] = {}  # By frame.
        self._has_wire = has_wire
        self._documents: OrderedDict[str, Document] = OrderedDict()
        self._woke_a_worker: Optional[int] = None
        self._workers_lines: Deque[Event] = deque(maxlen=_MAX_UNCLAIMED_LINES)

    def begin(self, action: int, cursor: int) -> None:
        self.action, self.began, self.in_progress = action, cursor, True

    def on_batch(self, frame: str, batch: str) -> None:
        self.take(frame, json.loads(batch))

    def take(self, frame: str, batch: Json) -> Document:
        for event in batch["events"]:
            if event["type"] == "bequest" and event["batch"]["doc"] in self._documents:
                self.take(frame, event["batch"])
        before = self.current.get(frame)
        document = self._document(frame, batch["doc"])
        events = [event for event in batch["events"] if event["n"] > document.had]
        if events and events[0]["n"] > document.had + 1:
            self.journal.note_gap("", "", self.action)
        for event in events:
            if event["type"] == "secret":
                self.redactor.learn(event["value"])
        for event in events:
            document.had = event["n"]
            self._file(event, frame, document)
        if document is not before and frame in self.current:
            self.traffic.document_replaced(frame, self.current[frame].id)
        if events:
            self.news.set()
        return document

    def on_wire(self, event: WireEvent) -> None:
        self.traffic.from_wire(event, self._owner_of(event) if event.phase == "start" else None)
        if event.is_popup:
            self.loads.announced(self.action)
        self.news.set()

    def on_status(self, request: str, status: int) -> None:
        self.traffic.from_network(request, status)
        self.news.set()

    def on_load(self, phase: str, frame: str, navigation: str) -> None:
        now = self.journal.cursors.next()
        if phase == "started":
            self.loads.started(frame, navigation, self.action if self.in_progress else None, now)
            self.loads.announced(self.action)
        began = None if phase == "started" else self.loads.ended(frame, navigation)
        if phase == "removed":
            self.current.pop(frame, None)
        if phase == "removed" or (phase == "arrived" and began):
            self.traffic.frame_moved_on(
                frame, now if phase == "removed" else began or now, documents_too=phase == "removed"
            )
        self.news.set()

    def on_happening(self, kind: str, fields: Json) -> None:
        if kind == "secret":
            self.redactor.learn(fields["value"])
            return
        if kind == "download":
            self.loads.announced(self.action)
            self.traffic.from_download(fields.pop("url", ""), self.action, self.began)
        is_background = kind == "console" and self._woke_a_worker != self.action
        event = self.journal.add(kind, None if is_background else self.action, self._redacted(fields))
        if is_background:
            self._workers_lines.append(event)
        self.news.set()

    def _owner_of(self, event: WireEvent) -> Optional[int]:
        """The wire does not know what caused a request, so this goes by its kind and by when it began."""
        if not self.in_progress or (event.via == "call" and self._woke_a_worker != self.action):
            return None
        return self.action if event.via == "document" or not self.traffic.is_habit(event, self.began) else None

    def _document(self, frame: str, doc: str) -> Document:
        if doc not in self._documents:
            self.loads.document_replaced(frame)
            self.current[frame] = self._documents[doc] = Document(doc, self.action)
            if len(self._documents) > _MAX_DOCUMENTS:
                self._documents.popitem(last=False)
        self._documents.move_to_end(doc)
        return self._documents[doc]

    def _file(self, event: Json, frame: str, document: Document) -> None:
        kind, epoch = event["type"], event.get("epoch", -1)
        action = None if epoch < 0 else epoch or document.action
        if kind in _FOR_TRAFFIC:
            self.traffic.from_probe(event, frame, document.id, action, self._has_wire)
        elif kind == "dropped":
            self.journal.note_gap(event["of"], event["level"], action)
        elif kind == "handled":
            self.journal.take_back(event["rejection"])
        elif kind == "expect" and self.current.get(frame) is document:
            self.loads.expect(frame, action, is_new_document=document.action == self.action and not epoch)
        elif kind == "worker":
            self._adopt_workers(action)
            self.journal.add(kind, action, {})
        elif kind not in ("secret", "expect", "hello", "bequest"):
            self.journal.add(kind, action, self._redacted(event))

    def _adopt_workers(self, action: Optional[int]) -> None:
        """The browser may have told of a worker's doings before the probe told that the action woke it."""
        self._woke_a_worker = action
        for record in self.traffic.since(self.began):
            if record.via == "worker" and record.wire and record.action is None:
                record.action = self._owner_of(record.wire)
        for line in self._workers_lines:
            if line.cursor > self.began:
                line.action = action

    def _redacted(self, event: Json) -> Json:
        fields = {key: value for key, value in event.items() if key not in ("type", "n", "epoch")}
        fields.update({key: self.redactor.text(fields[key]) for key in ("text", "url") if key in fields})
        if event.get("type") == "signal":
            fields["shown"] = self.redactor.value(fields["value"])
        return fields
