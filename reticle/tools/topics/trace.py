"""The tool that lists what the app's server did for a page."""

from typing import Any, List, Optional

from reticle.base.record import Record, key
from reticle.base.schema import Json, non_empty, shortened
from reticle.engine import server_faults
from reticle.model.event import Message, Outgoing
from reticle.model.network.request import Request
from reticle.model.trace import SELECT, Mail, Raised, Served, ServerWork, ServiceCall, Statement
from reticle.page.page import Page
from reticle.redact import excerpt
from reticle.tools.registry import Call, tool
from reticle.tools.replies import Reply
from reticle.verdict.claims.bases import HOW_TO_TRACE

_MAX_REQUESTS = 20
_MAX_ROWS = 60  # In all.
_SQL_CHARACTERS = 200
_VALUE_CHARACTERS = 120
_MAIL_CHARACTERS = 600
_MAX_COLUMNS = 12


class TraceArgs(Record):
    since: Optional[int] = key(default=None, doc="A cursor. By default, the last action or navigation.")


@tool(listed=False, read_only=True)
def trace(call: Call, args: TraceArgs) -> Reply:
    """What the app's server did for each request and message: statements, exceptions, mail and calls."""
    page = call.page()
    page.about(call.deadline)  # Collects what the probe has yet to tell.
    since, now = page.window.since if args.since is None else args.since, page.now()
    found = page.traces.trace([*page.requests.since(since), *page.journal.events_of(Message, since)], page.site)
    served = sorted(found.served, key=lambda entry: entry.carrier.cursor)[-_MAX_REQUESTS:]
    room = max(_MAX_ROWS // max(len(served), 1), 6)
    listed = [
        _of_request(entry, [work for work in found.work if work.carrier is entry.carrier], room, page)
        for entry in served
    ]
    remarks = {"truncated": len(found.served) - len(served), "note": "" if found.is_on else HOW_TO_TRACE}
    return {"requests": listed, "since": now, **non_empty(**remarks)}


def _of_request(served: Served, work: List[ServerWork], room: int, page: Page) -> Json:
    """Return a request's entry. A repeated SELECT is listed once, and SELECTs are the first to be left out."""
    rows: List[ServerWork] = []
    for item in work:
        twin = next(
            (row for row in rows if _is_select(item) and _is_select(row) and _sql_of(row) == _sql_of(item)), None
        )
        if isinstance(twin, Statement) and isinstance(item, Statement):
            twin.times += item.times
        else:
            rows.append(item.replace())
    kept = sorted(rows, key=_is_select)[:room]
    told = {"work": [_of_work(item, page) for item in rows if item in kept], "more": len(rows) - len(kept)}
    told.update(stored=list(served.stored), running=served.is_running, gap=served.gap)
    return {"request": _name_of(served.carrier, page), **non_empty(**told)}


def _is_select(work: ServerWork) -> bool:
    return isinstance(work, Statement) and work.op == SELECT


def _sql_of(work: ServerWork) -> Any:
    return (work.sql, work.tables) if isinstance(work, Statement) else None


def _name_of(carrier: Outgoing, page: Page) -> str:
    if isinstance(carrier, Request):
        return page.site.describe(carrier)
    return f"message {excerpt(carrier.text, _VALUE_CHARACTERS)}" if isinstance(carrier, Message) else ""


def _of_work(work: ServerWork, page: Page) -> Json:
    page.redactor.notice([getattr(work, "sql", ""), getattr(work, "text", "")])
    told: Json = {}
    if isinstance(work, Statement):
        values = [_cut(page.server.redactor.value(row)) for row in work.values[:2]]
        told = {"op": work.op, "table": work.table, "sql": excerpt(work.sql, _SQL_CHARACTERS)}
        told.update(non_empty(values=values, times=work.times if work.times > 1 else None))
        told.update({"rows": work.rows, "outcome": work.fate} if work.is_write else {})
    elif isinstance(work, Raised):
        told = {"exception": work.how}
    elif isinstance(work, Mail):
        told = {
            "mail": list(work.to),
            "subject": excerpt(work.subject),
            "text": excerpt(work.text, _MAIL_CHARACTERS),
        }
    elif isinstance(work, ServiceCall):
        told = {"call": f"{work.method} {excerpt(work.url)}", **non_empty(status=work.status)}
    place = server_faults.place_of(work.frames, page)
    return {**told, **non_empty(error=excerpt(work.error, _MAIL_CHARACTERS), source=place and str(place))}


def _cut(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _cut(item) for name, item in list(value.items())[:_MAX_COLUMNS]}
    if isinstance(value, list):
        return [_cut(item) for item in value[:_MAX_COLUMNS]]
    return shortened(value, _VALUE_CHARACTERS) if isinstance(value, str) else value
