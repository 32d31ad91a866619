"""Ties an autosave to the typing that it saves. The probe cannot, if an interval from before the action sends it.

Only the first write that carries the typed words counts, and only if the background has not been making it anyway.
"""

from typing import NamedTuple, Optional, Sequence

from reticle.model.network.site import Site
from reticle.page.evidence.journal import Cursors
from reticle.page.evidence.requests.tracked import TrackedRequest
from reticle.traffic.routes import route_of
from reticle.traffic.text import folded
from reticle.verdict import guesses
from reticle.verdict.facts import writes

_FEWEST_CHARACTERS = 3  # Fewer could be in a write by chance.
_WITHIN_CURSORS = 30_000 * Cursors.PER_MS


class _Typed(NamedTuple):
    words: str
    action: int
    site: Site


class Autosaves:
    def __init__(self) -> None:
        self._typed: Optional[_Typed] = None

    def expect(self, words: str, action: int, site: Site) -> None:
        self._typed = _Typed(folded(words), action, site) if len(words.strip()) >= _FEWEST_CHARACTERS else None

    def adopt(self, write: TrackedRequest, requests: Sequence[TrackedRequest]) -> None:
        """Give a write to the last typing, if it saves that.

        `write` has just been given its body, and `requests` are all of the page's.
        """
        typed = self._typed
        if not typed or write.cursor > typed.action + _WITHIN_CURSORS or not _saves(write, typed):
            return
        self._typed = None
        polls = (
            request
            for request in requests
            if request.is_write and (request.repeat or not request.action) and request is not write
        )
        if (write.action or 0) < typed.action and route_of(write) not in map(route_of, polls):
            write.action, write.repeat = typed.action, False


def _saves(write: TrackedRequest, typed: _Typed) -> bool:
    if not (write.is_write and write.cursor > typed.action and typed.site.is_first_party(write.url)):
        return False
    return writes.carries(write, typed.words) and not (guesses.looks_like_logging(write) or write.payload.is_query)
