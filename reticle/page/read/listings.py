"""Lists a page's journal for an agent: filtered, newest last, and within the size of a reply."""

import contextlib
import itertools
import json
from collections import OrderedDict
from typing import Dict, List, NamedTuple, Optional, Sequence, Tuple, TypeVar

from reticle.base.deadline import Deadline
from reticle.base.record import Record, key
from reticle.browser.errors import NoAnswer
from reticle.compat import arguments
from reticle.model.event import (
    Challenge,
    ConsoleLine,
    DevMessage,
    Dialog,
    Download,
    Event,
    InvalidField,
    Message,
    NewTab,
    Prompt,
    RouteChange,
    Signal,
)
from reticle.model.network.dev_traffic import is_dev_line
from reticle.model.network.request import Request
from reticle.model.server import ServerLine
from reticle.page.evidence.journal import Cursors
from reticle.page.page import Page
from reticle.page.read import source
from reticle.page.read.page_loads import PageLoads
from reticle.redact import excerpt
from reticle.verdict.predicates.console import Console
from reticle.verdict.predicates.message import MessagePredicate
from reticle.verdict.predicates.net import Net
from reticle.verdict.predicates.server import Server

_BUDGET = 36_000
_BODY_CHARACTERS = 4000
_LINE_CHARACTERS = 1000
_URL_CHARACTERS = 160
_LOCATED = 3
_TOLD = (RouteChange, Dialog, Download, Prompt, Challenge, NewTab, InvalidField, Signal)

_E = TypeVar("_E", bound=Event)


class Span(Record):
    """Which part of the journal to list."""

    since: Optional[int] = None
    until: Optional[int] = None
    window_ms: Optional[int] = None
    limit: int = key(default=50, aliases=arguments.LIMIT)
    dev: bool = key(default=False, doc="Also the dev server's own.")


class Row(NamedTuple):
    cursor: int
    kind: str
    shown: Record
    starts_load: bool = False  # It is the first one listed from a page load.


class Listed(NamedTuple):
    rows: List[Row]
    since: int
    truncated: Optional[str]
    dropped: Optional[str]
    stale: Optional[str]


class _Call(Record):
    method: str
    url: str
    status: Optional[int] = None
    to: Optional[str] = None  # Where it was redirected.
    refused: Optional[str] = None  # What the body of a 2xx says went wrong.
    error: Optional[str] = None
    pending: bool = False
    mocked: bool = False
    ms: int = 0
    sent: str = ""
    received: str = ""
    truncated: Optional[str] = None


class _Line(Record):
    level: str
    text: str
    count: int = 1
    source: Optional[str] = None


class _ServerLine(Record):
    level: str
    text: str


class _Signal(Record):
    name: str
    data: object


# The fields of a row that hold the app's text, and the length of each that gets less than a body.
_APP_TEXTS = ("url", "to", "text", "refused", "sent", "received")
_EXCERPT_LENGTHS: Dict[type, Dict[str, int]] = {
    _Call: {"url": _URL_CHARACTERS, "to": _URL_CHARACTERS},
    _Line: {"text": _LINE_CHARACTERS},
    Message: {"url": _URL_CHARACTERS, "text": _LINE_CHARACTERS},
}


def newest(rows: Sequence[Row], limit: int, now: int) -> Listed:
    """Return as many of the last rows as fit in a reply, with excerpts in the place of their texts."""
    rows, room = sorted(rows, key=lambda row: row.cursor), _BUDGET
    kept: List[Row] = []
    for row in itertools.islice(reversed(rows), limit):
        shown = _with_excerpts(row.shown)
        room -= len(json.dumps(shown.to_json())) + len(row.kind) + 12
        if room < 0:
            break
        kept.append(row._replace(shown=shown))
    left = len(rows) - len(kept)
    rest = f"{left} earlier ones are left out; pass until {rows[left - 1].cursor}, or a filter" if left else None
    return Listed(kept[::-1], now, rest, None, None)


def _with_excerpts(shown: Record) -> Record:
    if isinstance(shown, _ServerLine):
        return shown.replace(text=ServerLine(level=shown.level, text=shown.text).excerpt)
    lengths = _EXCERPT_LENGTHS.get(type(shown), {})
    texts = {name: value for name, value in vars(shown).items() if name in _APP_TEXTS and value}
    return shown.replace(**{name: excerpt(text, lengths.get(name, _BODY_CHARACTERS)) for name, text in texts.items()})


def server_rows(lines: Sequence[ServerLine], wanted: Server) -> List[Row]:
    return [
        Row(line.cursor, line.kind, _ServerLine(level=line.level, text=line.text))
        for line in lines
        if wanted.fits(line)
    ]


class Listing:
    def __init__(self, page: Page, span: Span, deadline: Deadline, default_since: int = 0) -> None:
        with contextlib.suppress(NoAnswer):  # What a page did before it hung is worth reading.
            page.frames.survey("about", {}, deadline.within(2))
        self._page, self._span, self._deadline, self._now = page, span, deadline, page.now()
        recent = None if span.window_ms is None else self._now - span.window_ms * Cursors.PER_MS
        self._since = max((cursor for cursor in (span.since, recent) if cursor is not None), default=default_since)
        self._loads = PageLoads(page)

    def requests(self, wanted: Net, with_bodies: bool) -> List[Row]:
        everything = self._span.dev or wanted.url_contains is not None
        shown = [
            request
            for request in self._within(self._page.requests.since(self._since, everything))
            if wanted.fits(request)
        ]
        shown = [request for request in shown if request.went_wrong or everything or not request.is_resource]
        return [Row(request.cursor, request.kind, hop) for request in shown for hop in self._hops(request, with_bodies)]

    def messages(self, wanted: MessagePredicate) -> List[Row]:
        every = self._page.journal.events_of(Message, self._since)
        if self._span.dev or wanted.url_contains is not None:
            heard = self._page.journal.events_of(DevMessage, self._since)
            every += [
                Message(cursor=message.cursor, url=message.url, direction="in", text=message.text) for message in heard
            ]
        found, site = filter(wanted.fits, self._within(every)), self._page.site
        return [Row(sent.cursor, sent.kind, sent.replace(url=site.relative(sent.url), cut=False)) for sent in found]

    def lines(self, wanted: Console) -> List[Row]:
        """Return the console's rows, with the repeats within a page load folded."""
        folded: OrderedDict[Tuple[int, str, str], Tuple[ConsoleLine, int]] = OrderedDict()
        for line in filter(wanted.fits, self._within(self._page.journal.events_of(ConsoleLine, self._since))):
            if self._span.dev or wanted.contains or not is_dev_line(line):
                same = self._loads.number(line.cursor), line.level, line.text
                first, times = folded.pop(same, (line, 0))
                folded[same] = line if line.stack else first, times + line.times
        to_locate = [line for line, _ in folded.values() if line.stack][-_LOCATED:]
        return [Row(line.cursor, line.kind, self._line(line, n, line in to_locate)) for line, n in folded.values()]

    def server_lines(self, wanted: Server) -> List[Row]:
        return server_rows(self._within(self._page.server.output.lines(self._since)), wanted)

    def others(self) -> List[Row]:
        """Return the rows of routes, dialogs, downloads, prompts, new tabs, stopped submits and signals."""
        found = [event for event in self._within(self._page.journal.events(self._since)) if isinstance(event, _TOLD)]
        return [
            Row(
                event.cursor,
                event.kind,
                _Signal(name=event.name, data=event.value) if isinstance(event, Signal) else event,
            )
            for event in found
        ]

    def newest(self, rows: Sequence[Row], kinds: Optional[Sequence[str]] = None) -> Listed:
        """Return as many rows as fit. A loss of events is told if they are of `kinds`, by default of any."""
        listed = newest(self._marked(sorted(rows, key=lambda row: row.cursor)), self._span.limit, self._now)
        gaps = [gap for gap in self._page.journal.gaps(self._since) if kinds is None or gap.kind in ("", *kinds)]
        lost = " and ".join(sorted({gap.kind or "other" for gap in gaps}))
        dropped = f"some {lost} events were too many to keep" if lost else None
        is_stale = rows and max(map(self._load_of, rows)) < self._loads.newest
        stale = "the page has loaded again since the last of these" if is_stale else None
        return listed._replace(dropped=dropped, stale=stale)

    def _marked(self, rows: Sequence[Row]) -> List[Row]:
        marked, newest = [], self._loads.number(self._since, is_request=True)
        for row in rows:
            marked.append(row._replace(starts_load=self._load_of(row) > newest))
            newest = max(newest, self._load_of(row))
        return marked

    def _load_of(self, row: Row) -> int:
        return self._loads.number(row.cursor, is_request=row.kind == Request.kind)

    def _within(self, entries: Sequence[_E]) -> List[_E]:
        until = self._now if self._span.until is None else self._span.until
        return [entry for entry in entries if entry.cursor <= until]

    def _hops(self, request: Request, with_bodies: bool) -> List[_Call]:
        """Return a row for each hop. What was sent goes with the first, and how it ended with the last."""
        call, hops = self._call(request, with_bodies), request.hops[: len(request.redirects) + 1]
        rows = [_Call(method=hop.method, url=self._page.site.relative(hop.url), status=hop.status) for hop in hops]
        rows[-1] = call.replace(method=rows[-1].method, url=rows[-1].url, sent="")
        rows[0].sent = call.sent
        for row, following in zip(rows, rows[1:]):
            row.to = following.url
        return rows

    def _call(self, request: Request, with_bodies: bool) -> _Call:
        call = _Call(
            method=request.method,
            url=request.url,
            status=request.status,
            error="aborted" if request.aborted else request.error,
            refused=request.answer.message if request.answer.is_error and request.succeeded else None,
            pending=request.ended is None,
            mocked=request.mocked,
            ms=(request.ended - request.cursor) // Cursors.PER_MS if request.ended else 0,
        )
        if not with_bodies:
            return call
        for side, body in (("sent", request.sent), ("received", request.received)):
            if body:
                setattr(call, side, body.text)
            if body and (body.cut or len(body.text) > _BODY_CHARACTERS):
                call.truncated = call.truncated or f"{side} was cut; a net claim searches the first 256 KB"
        return call

    def _line(self, line: ConsoleLine, times: int, locate: bool) -> _Line:
        frame = source.first_own_frame(self._page, line.stack, self._deadline) if locate else None
        place = frame.place if frame else None
        return _Line(level=line.level, text=line.text, count=times, source=place)
