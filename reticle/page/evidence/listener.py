"""Takes in what the probe and the browser report: notices its secrets, says whose work it was, and files it."""

import json
from collections import OrderedDict, deque
from typing import Deque, Dict, Optional, Tuple

import gevent.event

from reticle.base.schema import Json
from reticle.browser.channel import DownloadNews, Listener, WireEvent
from reticle.model.event import (
    PROBE_EVENTS,
    ConsoleLine,
    Event,
    Message,
    WorkerWoken,
)
from reticle.page.evidence import downloads
from reticle.page.evidence.journal import Journal
from reticle.page.evidence.loads import Loads
from reticle.page.evidence.requests.reports import REPORTS
from reticle.page.evidence.requests.store import Requests
from reticle.redact import Redactor

_MAX_DOCUMENTS = 200
_MAX_UNCLAIMED_LINES = 50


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
        self.requests = Requests(self.journal, redactor)
        self.loads = Loads(1.0 if has_wire else 10.0)
        self.news = gevent.event.Event()
        self.action = 0  # The newest action or navigation.
        self.began = self.journal.watched_since
        self.in_progress = False
        self.current: Dict[str, Document] = {}  # By frame.
        self.arrivals: Deque[Tuple[str, int]] = deque(maxlen=_MAX_DOCUMENTS)  # Each document's frame and first cursor.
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
                learn = self.redactor.learn_credential if event.get("carried") else self.redactor.learn
                learn(event["value"])
        for event in events:
            document.had = event["n"]
            self._file(event, frame, document)
        if document is not before and frame in self.current:
            self.requests.document_replaced(frame, self.current[frame].id)
        if events:
            self.news.set()
        return document

    def on_wire(self, event: WireEvent) -> None:
        self.requests.from_wire(event, self._owner_of(event) if event.phase == "start" else None)
        if event.is_popup:
            self.loads.announced(self.action)
        self.news.set()

    def on_status(self, request: str, status: int) -> None:
        self.requests.from_network(request, status)
        self.news.set()

    def on_load(self, phase: str, frame: str, navigation: str) -> None:
        now = self.journal.cursors.next()
        if phase == "started":
            self.loads.started(frame, navigation, self.action if self.in_progress else None, now)
            self.loads.announced(self.action)
        elif phase == "refused":
            self.loads.announced(self.action)
        began = None if phase == "started" else self.loads.ended(frame, navigation)
        if phase == "removed":
            self.current.pop(frame, None)
            self.requests.frame_moved_on(frame, now, documents_too=True)
        elif phase == "arrived" and began:
            self.requests.frame_moved_on(frame, began, documents_too=False)
        self.news.set()

    def on_event(self, event: Event) -> None:
        is_background = isinstance(event, ConsoleLine) and self._woke_a_worker != self.action
        self._notice_secrets(event)
        self.journal.add(event, None if is_background else self.action)
        if is_background:
            self._workers_lines.append(event)
        self.news.set()

    def on_download(self, news: DownloadNews) -> None:
        if news.phase != "ended":
            self.loads.announced(self.action)
        if news.phase == "began":
            self.requests.from_download(news.url, self.action, self.began)
        download = downloads.merge(news, self.journal)
        if download:
            self.on_event(download)
        self.news.set()

    def on_secret(self, value: str) -> None:
        self.redactor.learn_credential(value)

    def _owner_of(self, event: WireEvent) -> Optional[int]:
        """Return the action that made a request. The wire does not know, so this goes by its kind and its time."""
        if not self.in_progress or (event.via == "call" and self._woke_a_worker != self.action):
            return None
        return self.action if event.via == "document" or not self.requests.is_habit(event, self.began) else None

    def _document(self, frame: str, doc: str) -> Document:
        if doc not in self._documents:
            self.loads.document_replaced(frame)
            self.arrivals.append((frame, self.journal.cursors.next()))
            self.current[frame] = self._documents[doc] = Document(doc, self.action)
            if len(self._documents) > _MAX_DOCUMENTS:
                self._documents.popitem(last=False)
        self._documents.move_to_end(doc)
        return self._documents[doc]

    def _file(self, event: Json, frame: str, document: Document) -> None:
        kind, epoch = event["type"], event.get("epoch", -1)
        action = None if epoch < 0 else epoch or document.action
        if kind in REPORTS:
            self.requests.from_probe(REPORTS[kind].load(event), frame, document.id, action, self._has_wire)
        elif kind == "dropped":
            self.journal.note_gap(event["of"], event["level"], action)
        elif kind == "handled":
            self.journal.take_back(event["rejection"])
        elif kind == "expect" and self.current.get(frame) is document:
            is_new_document = document.action == self.action and not epoch
            self.loads.expect(frame, action, is_new_document, opens_tab=bool(event.get("opensTab")))
        elif kind in PROBE_EVENTS:
            if kind == WorkerWoken.kind:
                self._adopt_workers(action)
            filed = PROBE_EVENTS[kind].load(event)
            self._notice_secrets(filed)
            self.journal.add(filed, action)
            if isinstance(filed, Message):
                self.requests.replies.take_message(filed)

    def _adopt_workers(self, action: Optional[int]) -> None:
        """Give the action what a worker has done since it began. The browser may tell of that before the probe does."""
        self._woke_a_worker = action
        for record in self.requests.since(self.began):
            if record.via == "worker" and record.wire and record.action is None:
                record.action = self._owner_of(record.wire)
        for line in self._workers_lines:
            if line.cursor > self.began:
                line.action = action

    def _notice_secrets(self, event: Event) -> None:
        self.redactor.notice([getattr(event, field, None) for field in ("text", "url", "value")])
