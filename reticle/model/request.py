"""One request, as far as it has got."""

from typing import NamedTuple, Optional, Sequence

from reticle.model.event import Event

_READS = ("GET", "HEAD", "OPTIONS")


class Body(NamedTuple):
    text: str
    cut: bool = False


class Redirect(NamedTuple):
    status: Optional[int]  # None where the browser hides it.
    url: str


class Request(Event):
    kind = "request"

    method: str
    url: str
    via: str  # fetch, xhr, beacon, worker, stream, document, script or asset
    status: Optional[int] = None
    error: Optional[str] = None
    aborted: bool = False
    left_behind: bool = False  # Its page went away before it was answered.
    ended: Optional[int] = None  # The cursor at which it was answered or failed.
    repeat: bool = False  # A later round of a poll that the action started.
    redirect: Optional[Redirect] = None
    sent: Optional[Body] = None
    received: Optional[Body] = None
    stack: Sequence[str] = ()
    mocked: bool = False

    @property
    def is_write(self) -> bool:
        return self.method not in _READS

    @property
    def is_resource(self) -> bool:
        """Whether it loads a part of the page, such as a script or a picture, rather than being one of its calls."""
        return self.via in ("script", "asset")

    @property
    def succeeded(self) -> bool:
        return self.status is not None and self.status < 400

    @property
    def was_cut_off(self) -> bool:
        return self.left_behind and self.ended is not None and self.status is None and not self.went_wrong

    @property
    def went_wrong(self) -> bool:
        return (self.status or 0) >= 400 or (self.error is not None and not self.aborted)

    @property
    def outcome(self) -> str:
        if self.status is not None:
            return f"got {self.status}"
        if self.was_cut_off:
            return "had no answer when the page left"
        if self.error is not None:
            return "was aborted" if self.aborted else f"failed ({self.error})"
        return "is still in flight" if self.ended is None else "ended unseen"
