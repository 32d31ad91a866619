"""Lists a page's journal for an agent: filtered, newest last, and within the size of a reply."""

import contextlib
import json
from collections import OrderedDict
from typing import List, Optional, Sequence, Tuple, TypeVar

from reticle.browser.channel import NoAnswer
from reticle.deadline import Deadline
from reticle.page.evidence.journal import Cursors
from reticle.page.page import Page
from reticle.page.read import source
from reticle.schema import Json
from reticle.verdict.evidence import Event, Evidence, Request
from reticle.verdict.happened import console_fits, message_fits, request_fits

_DEFAULT_LIMIT = 50
_BUDGET = 36_000
_BODY_CHARACTERS = 4000
_LINE_CHARACTERS = 1000
_LOCATED = 3
_REQUEST_ONLY = {"method", "status", "ok", "bodyContains", "json", "requestContains"}
_MESSAGE_ONLY = {"direction", "contains"}
_TOLD = ("route", "dialog", "download", "opened", "invalid", "signal")

_E = TypeVar("_E", bound=Event)
_Row = Tuple[int, Json]


class _Listing:
    def __init__(self, page: Page, args: Json, deadline: Deadline, default_since: int = 0) -> None:
        with contextlib.suppress(NoAnswer):  # What a page did before it hung is worth reading.
            page.frames.survey("about", {}, deadline.within(2))
        self._page, self._deadline = page, deadline
        self.args = {**args, **({"level": "warn"} if args.get("level") == "warning" else {})}
        self._now = page.intake.journal.cursors.next()
        recent = self._now - args["window_ms"] * Cursors.PER_MS if "window_ms" in args else None
        self._since = max(args.get("since", 0), recent or 0) if "since" in args or recent else default_since
        self._words = Evidence(page.url, self._since)

    def _within(self, entries: Sequence[_E]) -> List[_E]:
        return [entry for entry in entries if entry.cursor <= self.args.get("until", self._now)]

    def events(self, *kinds: str) -> List[Event]:
        return self._within([event for event in self._page.intake.journal.events(self._since) if event.kind in kinds])

    def requests(self) -> List[_Row]:
        shown = [
            each for each in self._within(self._page.intake.traffic.since(self._since)) if request_fits(each, self.args)
        ]
        return [
            (each.cursor, self._call(each))
            for each in shown
            if each.went_wrong or "urlContains" in self.args or each.via not in ("script", "asset")
        ]

    def _call(self, request: Request) -> Json:
        row: Json = {"method": request.method, "url": self._words.short(request.url), "status": request.status}
        row.update(
            error="aborted" if request.aborted else request.error, pending=request.ended is None, mocked=request.mocked
        )
        row["ms"] = request.ended and (request.ended - request.cursor) // Cursors.PER_MS
        for name, body in (("sent", request.sent), ("received", request.received)) if self.args.get("bodies") else ():
            if body:
                row[name] = body.text[:_BODY_CHARACTERS]
                row["truncated"] = row.get("truncated") or (
                    (body.cut or len(body.text) > _BODY_CHARACTERS)
                    and f"{name} was cut; a net claim searches the first 256 KB"
                )
        return {key: value for key, value in row.items() if value}

    def messages(self) -> List[_Row]:
        found = [each for each in self.events("message") if message_fits(each, self.args)]
        return [
            (
                each.cursor,
                {
                    "url": self._words.short(each.fields["url"]),
                    "direction": each.fields["direction"],
                    "text": each.fields["text"][:_LINE_CHARACTERS],
                },
            )
            for each in found
        ]

    def lines(self) -> List[_Row]:
        folded: OrderedDict[Tuple[str, str], Tuple[Event, int]] = OrderedDict()
        for line in self.events("console"):
            if console_fits(line, self.args):
                key = line.fields["level"], line.fields["text"]
                first, times = folded.pop(key, (line, 0))
                folded[key] = line if line.fields.get("stack") else first, times + line.fields.get("times", 1)
        to_locate = [line for line, _ in folded.values() if line.fields.get("stack")][-_LOCATED:]
        return [(line.cursor, self._line(line, times, line in to_locate)) for line, times in folded.values()]

    def _line(self, line: Event, times: int, locate: bool) -> Json:
        place = source.locate(self._page, line.fields["stack"], self._deadline) if locate else None
        row = {"level": line.fields["level"], "text": line.fields["text"][:_LINE_CHARACTERS]}
        return {**row, **({"count": times} if times > 1 else {}), **({"source": place[1]} if place else {})}

    def result(self, name: str, rows: List[_Row], kinds: Optional[Sequence[str]]) -> Json:
        rows.sort(key=lambda row: row[0])
        kept: List[_Row] = []
        room = _BUDGET
        for row in reversed(rows):
            room -= len(json.dumps(row[1]))
            if room < 0 or len(kept) >= self.args.get("limit", _DEFAULT_LIMIT):
                break
            kept.insert(0, row)
        result: Json = {name: [row for _, row in kept], "since": self._now}
        if len(kept) < len(rows):
            result["truncated"] = (
                f"{len(rows) - len(kept)} earlier ones are left out; pass until {rows[-len(kept) - 1][0]}, or a filter"
            )
        gaps = {
            gap.kind or "other"
            for gap in self._page.intake.journal.gaps(self._since)
            if kinds is None or gap.kind in ("", *kinds)
        }
        return {
            **result,
            **({"dropped": f"some {' and '.join(sorted(gaps))} events were too many to keep"} if gaps else {}),
        }


def calls(page: Page, args: Json, deadline: Deadline) -> Json:
    listing = _Listing(page, args, deadline)
    rows = ([] if _MESSAGE_ONLY & set(args) else listing.requests()) + (
        [] if _REQUEST_ONLY & set(args) else listing.messages()
    )
    return listing.result("calls", rows, ("request", "message"))


def logs(page: Page, args: Json, deadline: Deadline) -> Json:
    listing = _Listing(page, args, deadline)
    return listing.result("logs", listing.lines(), ("console",))


def timeline(page: Page, args: Json, deadline: Deadline) -> Json:
    listing = _Listing(page, args, deadline, page.window.since)
    groups = {"request": listing.requests(), "message": listing.messages(), "console": listing.lines()}
    filters = {"urlContains": ("request", "message"), "contains": ("message", "console"), "level": ("console",)}
    filters.update(dict.fromkeys(_REQUEST_ONLY, ("request",)), direction=("message",))
    wanted = [kind for kind in groups if all(kind in kinds for key, kinds in filters.items() if key in args)]
    rows = [(cursor, {"type": kind, **row}) for kind in wanted for cursor, row in groups[kind]]
    for event in [] if set(filters) & set(args) else listing.events(*_TOLD):
        fields = (
            {"name": event.fields["name"], "data": event.fields["shown"]} if event.kind == "signal" else event.fields
        )
        rows.append((event.cursor, {"type": event.kind, **fields}))
    return listing.result("events", rows, None)
