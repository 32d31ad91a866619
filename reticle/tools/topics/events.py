"""Tools that list what the page did. Their filters are the keys of the matching predicates."""

from typing import Dict, List, Optional, Sequence, Type, TypeVar

from reticle.base.record import internal
from reticle.base.schema import Json, Key, non_empty
from reticle.model.event import Message
from reticle.model.network.request import Request
from reticle.model.steps.claim import Predicate
from reticle.page.read.listings import Listed, Listing, Row, Span
from reticle.tools.registry import Call, tool
from reticle.tools.replies import Reply
from reticle.verdict.predicates.console import Console
from reticle.verdict.predicates.message import MessagePredicate
from reticle.verdict.predicates.net import Net
from reticle.verdict.predicates.server import Server

_FILTERS = {
    name: key
    for predicate in (Net, MessagePredicate, Console)
    for name, key in predicate.json_keys(omit=("since", "count", "absent")).items()
}
_RARE = ("until", "window_ms", "dev")
_P = TypeVar("_P", bound=Predicate)


class ListArgs(Span):
    bodies: bool = False
    filters: Json = internal(default={})

    @classmethod
    def json_keys(cls, omit: Sequence[str] = ()) -> Dict[str, Key]:
        every = {**Span.json_keys(), **_FILTERS, **super().json_keys()}
        return {name: key._replace(may_be_blank=True) for name, key in every.items() if name not in omit}

    @classmethod
    def from_checked(cls, checked: Json, where: str) -> "ListArgs":
        args = super().from_checked({name: checked[name] for name in checked if name not in _FILTERS}, where)
        return args.replace(filters={name: checked[name] for name in checked if name in _FILTERS})

    def filter_for(self, predicate: Type[_P]) -> Optional[_P]:
        """Return the filters as this predicate, or None if its kind of event cannot pass one of them."""
        return (
            predicate.from_checked(self.filters, "the filter")
            if set(self.filters) <= set(predicate.json_keys())
            else None
        )

    def traffic(self, listing: Listing) -> List[Row]:
        requests, messages = self.filter_for(Net), self.filter_for(MessagePredicate)
        rows = listing.requests(requests, self.bodies) if requests else []
        return rows + (listing.messages(messages) if messages else [])

    def lines(self, listing: Listing) -> List[Row]:
        lines = self.filter_for(Console)
        return listing.lines(lines) if lines else []


@tool(read_only=True, rare=(*_RARE, *_FILTERS, "bodies"))
def observe(call: Call, args: ListArgs) -> Reply:
    """One timeline of requests, console and server lines, routes, dialogs and signals.

    It begins at the last action, or at a cursor. It takes reticle_network's filters.
    """
    page = call.page()
    listing = Listing(page, args, call.deadline, page.window.since)
    server = args.filter_for(Server)
    rows = [
        *args.traffic(listing),
        *args.lines(listing),
        *(listing.server_lines(server) if server else ()),
        *([] if args.filters else listing.others()),
    ]
    return _reply("events", listing.newest(rows), with_type=True)


@tool(
    read_only=True,
    omit=("level",),
    rare=(*_RARE, "bodyContains", "json", "requestContains", "contentType", "direction", "contains"),
)
def network(call: Call, args: ListArgs) -> Reply:
    """The newest requests, and WebSocket and SSE messages.

    Scripts and images are left out unless they failed or urlContains is given.
    It takes the keys of net and message as filters.
    """
    listing = Listing(call.page(), args, call.deadline)
    return _reply("calls", listing.newest(args.traffic(listing), (Request.kind, Message.kind)))


@tool(read_only=True, omit=("bodies", *(name for name in _FILTERS if name not in Console.json_keys())), rare=_RARE)
def console(call: Call, args: ListArgs) -> Reply:
    """The newest console lines and uncaught errors, with repeats folded."""
    listing = Listing(call.page(), args, call.deadline)
    return _reply("logs", listing.newest(args.lines(listing), (Console.kind,)))


def _reply(name: str, listed: Listed, with_type: bool = False) -> Reply:
    def rendered(row: Row) -> Json:
        return {**non_empty(type=with_type and row.kind, pageLoad=bool(row.starts_load)), **row.shown.to_json()}

    rows = [rendered(row) for row in listed.rows]
    remarks = non_empty(truncated=listed.truncated, dropped=listed.dropped, stale=listed.stale)
    return {name: rows, "since": listed.since, **remarks}
