"""The pages of a flow: each user's own, then the tabs that it opens, in order."""

from typing import List, Mapping, NamedTuple

from reticle.model.event import NewTab
from reticle.page.page import Page


class Seat(NamedTuple):
    """Which of a flow's pages a step is taken on."""

    user: str = ""
    tab: int = 0  # 0 is that user's own page, and N the Nth tab that it opened.


def opened_by(pages: Mapping[Seat, Page], user: str, since: int) -> List[str]:
    """Return the session ids of the tabs that a user's pages have opened after a cursor."""
    own = [page for seat, page in pages.items() if seat.user == user]
    events = [event for page in own for event in page.journal.events_of(NewTab, since)]
    return [event.session_id for event in sorted(events, key=lambda event: event.cursor)]
