"""Waits until a page can take an action: its scripts have run, its markup has hydrated, a hot update has been applied.

Each reason to wait has a limit, and one that was waited for in vain is not waited for again.
"""

from typing import Callable, List, NamedTuple, Optional, Sequence, Tuple
from urllib.parse import urlsplit

import gevent

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.page.evidence.journal import Cursors
from reticle.page.input.aim import Aim, Blocked, Obstacle
from reticle.page.page import Page
from reticle.page.read import build_errors

_POLL_SECONDS = 0.03
_CONFIRM_SECONDS = 0.05  # For a script that has arrived to run, and for the browser to report what it asks for.
_WHOLE_WAIT_SECONDS = 10.0
_OWN_MS = 5000
_THIRD_PARTY_MS = 2000
_UNSURE_MS = 1500
_WIRE_LAG_MS = 200
_UNWORKABLE = ("no_match", "covered", "hidden", "disabled", "off_screen", "stale_ref")


class _Reason(NamedTuple):
    key: str  # The same each time that it is met.
    note: str
    is_worth_waiting: bool


class Readiness:
    def __init__(self, page: Page, timeout_ms: int, deadline: Deadline) -> None:
        self._page = page
        self._deadline = deadline
        self._own_ms = max(_OWN_MS, timeout_ms)
        self._limit = deadline.within(min(max(_WHOLE_WAIT_SECONDS, timeout_ms / 1000), deadline.left / 3))
        self._has_waited = False
        self._awaited: List[str] = []
        self.notes: List[str] = []  # What it gave up waiting for.
        self.doubts: List[str] = []  # What still stood in the way, whether or not it was waited for.

    def aim(self, take_aim: Callable[[], Aim]) -> Aim:
        """Aim, and aim again for as long as the page is not ready. A page that is ready is asked nothing more."""
        while True:
            try:
                aimed = take_aim()
            except ReticleError as error:
                if error.code not in _UNWORKABLE:
                    raise
                if self._limit.passed or not self._outlast():
                    fact = error.fact if isinstance(error, Blocked) else ""
                    raise build_errors.explained(error, fact, self._page, self._deadline) from None
                continue
            if not self._rest(aimed.element.frame.id, aimed.control.obstacles):
                return aimed

    def wait(self) -> None:
        """Wait for the page before an action that has no target."""
        self._outlast()

    def _outlast(self) -> bool:
        """Wait for the top document as a whole, and say whether it needed that."""
        page, rounds = self._page, 0
        while self._rest(page.channel.top, [*map(Obstacle.load, page.ask("obstacles", self._deadline) or ())]):
            rounds += 1
        return rounds > 0

    def _rest(self, frame: str, obstacles: Sequence[Obstacle]) -> bool:
        """Pause if there is reason to, and say whether there was."""
        page = self._page
        reasons = [
            *self._scripts_on_the_wire(frame),
            *filter(None, (self._weigh(obstacle, frame) for obstacle in obstacles)),
        ]
        worth = [reason.key for reason in reasons if reason.is_worth_waiting and reason.key not in page.awaited_in_vain]
        self._awaited += worth
        is_confirming, self._has_waited = self._has_waited and not worth, bool(worth)
        if (worth or is_confirming) and not self._limit.passed:
            gevent.sleep(_POLL_SECONDS if worth else _CONFIRM_SECONDS)
            return True
        in_vain = [reason for reason in reasons if reason.key in self._awaited]
        page.awaited_in_vain.update(reason.key for reason in in_vain)
        self.notes = self.notes or _notes(in_vain)
        self.doubts = _notes(reasons)
        return False

    def _scripts_on_the_wire(self, frame: str) -> List[_Reason]:
        now = self._page.now()
        return [
            self._script(request.url, (now - request.cursor) / Cursors.PER_MS)
            for request in self._page.requests.since(now - 2 * self._own_ms * Cursors.PER_MS)
            if request.via == "script" and request.ended is None and request.frame == frame
        ]

    def _script(self, url: str, ms: float) -> _Reason:
        site, (host, path) = self._page.site, _host_and_path(url)
        note = f"{site.short(url)} was still loading"
        if site.is_first_party(url):
            return _Reason(host + path, note, ms < self._own_ms)
        return _Reason(host, note, ms < _THIRD_PARTY_MS)

    def _weigh(self, obstacle: Obstacle, frame: str) -> Optional[_Reason]:
        page, kind = self._page, obstacle.kind
        if kind == "script" and not page.channel.sees_wire:
            return self._script(obstacle.what, obstacle.ms)
        if kind == "script":
            # The wire knows better, once it has heard.
            is_new = obstacle.ms < _WIRE_LAG_MS
            return self._script(obstacle.what, 0)._replace(note="") if is_new else None
        note, ms = {
            "document": ("the document was still loading", self._own_ms),
            "hydration": (f"{obstacle.what} had not hydrated the target", self._own_ms),
            "markup": ("", _UNSURE_MS),
            "compile": ("the dev server was still compiling", 2 * self._own_ms),
            "followUp": ("", self._own_ms),
        }[kind]
        document = page.listener.current.get(frame)
        return _Reason(f"{document and document.id} {kind}", note, obstacle.ms < ms)


def _host_and_path(url: str) -> Tuple[str, str]:
    parts = urlsplit(url)
    return parts.netloc, parts.path


def _notes(reasons: Sequence[_Reason]) -> List[str]:
    return [f"the action went ahead while {reason.note}" for reason in reasons if reason.note][:1]
