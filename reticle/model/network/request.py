"""One request, as far as it has got."""

from typing import FrozenSet, List, NamedTuple, Optional, Sequence

from reticle.model.event import Outgoing
from reticle.model.network.body import Body

READ_METHODS = ("GET", "HEAD", "OPTIONS")


class Redirect(NamedTuple):
    status: Optional[int]  # None where the browser hides it.
    url: str  # Where it led.

    @property
    def keeps_method(self) -> bool:
        return self.status in (307, 308)


class Hop(NamedTuple):
    method: str
    url: str
    status: Optional[int]


class Request(Outgoing):
    kind = "request"

    method: str
    url: str
    via: str  # fetch, xhr, beacon, worker, stream, document, script or asset
    status: Optional[int] = None  # That of the last hop, but for a document, whose hops are requests of their own.
    error: Optional[str] = None  # With a status, it is the body that broke off.
    aborted: bool = False
    left_behind: bool = False  # Its page went away before it was answered.
    reported: Optional[int] = None  # The cursor at which the page told of it. The wire may have told sooner.
    repeat: bool = False  # A later round of a poll that the action started.
    redirects: Sequence[Redirect] = ()
    next_hop: Optional["Request"] = None  # Of a document.
    sent: Optional[Body] = None
    received: Optional[Body] = None
    trace_ids: Sequence[str] = ()  # The units that traced servers named in their answers.
    sets_cookie: bool = False
    has_authorization: bool = False  # It was sent with that header.
    mocked: bool = False
    wrapped: bool = False  # The page's own wrapper of fetch() or XHR gave the answer.
    content_type: str = ""
    streamed: bool = False  # Its body came piece by piece.
    name: str = ""  # What its headers say that it is, such as which server action.
    is_opaque: bool = False  # `sent` leaves something out, such as a file.
    digest: Optional[str] = None  # A hash of what `sent` leaves out, if that was needed and could be had.
    forwarded: Optional[str] = None  # Where a header of the answer told the app's own script to go.
    parts_read: Optional[FrozenSet[str]] = (
        None  # Which of status, body and address the app read; None if that is unseen.
    )

    def began_after(self, cursor: Optional[int]) -> bool:
        """Return whether it began after a cursor, in the page's own order, in which answers are filed too."""
        return (self.reported or self.cursor) >= (cursor or 0)

    @property
    def is_write(self) -> bool:
        return self.method not in READ_METHODS

    @property
    def is_resource(self) -> bool:
        """Whether it loads a part of the page, such as a script or a picture, rather than being one of its calls."""
        return self.via in ("script", "asset")

    @property
    def succeeded(self) -> bool:
        return self.status is not None and not self.went_wrong

    @property
    def has_error_status(self) -> bool:
        """Whether its status is 400 or above. Inertia's 409 with an address does not count, as it is a redirect."""
        return (self.status or 0) >= 400 and not (self.status == 409 and self.forwarded)

    @property
    def was_cut_off(self) -> bool:
        return self.left_behind and self.ended is not None and self.status is None and not self.went_wrong

    @property
    def went_wrong(self) -> bool:
        return self.has_error_status or (self.error is not None and not self.aborted)

    @property
    def own_hops(self) -> List[Hop]:
        """Itself, and each request that a redirect led to and that has no record of its own."""
        hops, method, url = [], self.method, self.url
        for redirect in self.redirects:
            hops.append(Hop(method, url, redirect.status))
            method, url = method if redirect.keeps_method else "GET", redirect.url
        return [*hops, Hop(method, url, self.status)]

    @property
    def hops(self) -> List[Hop]:
        """Its own hops, and for a document those of the requests that its redirects led to."""
        return [*self.own_hops, *(self.next_hop.hops if self.next_hop else ())]

    @property
    def sent_on_to(self) -> Optional[str]:
        """The address to which its redirects or its answer led in the end."""
        return self.forwarded or self.answer.forwarded or (self.hops[-1].url if self.hops[1:] else None)

    @property
    def ending(self) -> str:
        if self.status is not None:
            got = f"got {self.status}" + (f" from the page's wrapper of {self.via}" if self.wrapped else "")
            return got + (f", then broke off ({self.error})" if self.error is not None else "")
        if self.was_cut_off:
            return "had no answer when the page left"
        if self.error is not None:
            return "was aborted" if self.aborted else f"failed ({self.error})"
        return "is still in flight" if self.ended is None else "ended unseen"
