"""Works out, round by round, what is left of the newest action's own work: on the wire, and in the frames."""

from typing import List, NamedTuple, Optional, Sequence

from reticle.base.origin import origin_of
from reticle.base.record import Record, key
from reticle.model.event import Message
from reticle.model.evidence import Work
from reticle.model.screen.appearance import MarkedField
from reticle.model.trace import Trace
from reticle.page.evidence.journal import Cursors
from reticle.page.page import Page
from reticle.redact import excerpt

_SCRIPT_START_MS = 60  # From a script's last byte to its running, or to its imports being asked for.
_LOADING_MS = 5000  # After a navigation, how long an open request is taken for the page still loading.
_WIRE_LAG_MS = 1000  # The wire may tell of a request later than the probe does.
_LOGGING_MS = 150
_STEADYING_ROUNDS = 6


class FrameWork(Record):
    kind: str
    what: str


class Observation(Record):
    """What a frame says of its own work, after a round of waiting for it."""

    pending: Sequence[FrameWork] = ()
    can_hurry: bool = key(default=False, name="canHurry")  # All of that could be run early.
    is_servers_turn: bool = key(default=False, name="isServersTurn")  # It did not wait, as a traced server is at work.
    activity: int = 0  # It stands still while no own work runs.
    later_ms: Optional[float] = key(default=None, name="laterMs")  # Until the next timer that is not waited for.
    rest_ms: float = key(default=0, name="restMs")  # For which its code is certain not to run, if that was asked.
    invalid: Sequence[MarkedField] = ()
    throttled: bool = False
    misclick: Optional[str] = key(default=None, name="stray")  # What the press would have hit by mistake.


class DoneMessage(NamedTuple):
    """A message on a socket that a traced server has dealt with, and the cursor at which it had."""

    digest: Optional[int]
    ended: int


class PendingWork:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._activity: List[int] = []
        self._unsteady = 0

    def on_wire(self) -> List[Work]:
        page, window, site = self._page, self._page.window, self._page.site
        now = page.now()
        if not window.is_action and now - window.since > _LOADING_MS * Cursors.PER_MS:
            return []
        pending = []
        for record in page.requests.since(window.action):
            if record.action != window.action or record.repeat or record.via == "asset":
                continue
            if record.left_behind and not site.is_first_party(record.url):
                continue
            if record.ended is None:
                pending.append(Work("request", f"{record.method} {site.short(record.url)}", record))
            elif record.via == "script" and window.is_action and now - record.ended < _SCRIPT_START_MS * Cursors.PER_MS:
                pending.append(Work("linger", "a script"))
            elif page.channel.sees_wire and record.awaits_wire and now - record.ended < _WIRE_LAG_MS * Cursors.PER_MS:
                pending.append(Work("linger", "word of a status"))
        return pending + page.loads.pending(window.action)

    def is_at_rest(self, frames: Sequence[Observation], seconds: float) -> bool:
        """Return whether nothing at all, of this action or not, can change the page for so long."""
        page = self._page
        if len(frames) != 1 or frames[0].rest_ms <= 1000 * seconds:
            return False
        if not page.channel.sees_wire or page.channel.shares_window or page.loads.is_loading(page.channel.top):
            return False
        documents = page.documents(0)
        if not documents or documents[-1].wire is None or documents[-1].wire.refreshes:
            return False
        requests = page.requests.since(documents[-1].cursor - 1)
        return all(request.wire and request.wire.phase in ("end", "error") for request in requests)

    def in_frames(self, frames: Sequence[Observation], has_time: bool) -> List[Work]:
        # The record says whether a request has been answered. The probe holds on until its body is in too.
        kinds = {"request": "linger", "timer": "timer" if self._page.window.is_action else "linger"}
        origin = origin_of(self._page.url)
        pending = [
            Work(kinds.get(work.kind, work.kind), excerpt(work.what.replace(origin, "")))
            for frame in frames
            for work in frame.pending
        ]
        # A frame that was idle may since have had a message from one that was not.
        activity, self._activity = self._activity, [frame.activity for frame in frames]
        self._unsteady = self._unsteady + 1 if activity != self._activity and not pending else 0
        if has_time and len(frames) > 1 and 0 < self._unsteady < _STEADYING_ROUNDS:
            pending.append(Work("linger", "a message between frames"))
        return pending


def server_logging(page: Page) -> List[Work]:
    """Return a linger if the action's last request has only just ended, as a server may log after it has answered."""
    action = page.window.action
    ends = [request.ended or 0 for request in page.requests.since(action) if request.action == action]
    is_recent = page.now() - max(ends, default=0) < _LOGGING_MS * Cursors.PER_MS
    return [Work("linger", "the server's logging")] if is_recent else []


def messages_done(trace: Trace, action: int) -> List[DoneMessage]:
    """Return an action's messages on sockets, once a traced server has dealt with them all."""
    done = []
    for served in trace.served:
        if isinstance(served.carrier, Message) and served.carrier.action == action:
            if served.gap or served.is_running:
                return []
            done.append(DoneMessage(served.carrier.digest, served.ended))
    return done
