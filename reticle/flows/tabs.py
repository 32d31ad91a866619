"""The tabs of a flow: its own page, then those that it opens, in order."""

from typing import List, Sequence

from reticle.model.event import NewTab
from reticle.page.page import Page


def opened_by(pages: Sequence[Page], since: int) -> List[str]:
    """The session ids of the tabs that these pages have opened after a cursor."""
    events = [event for page in pages for event in page.journal.events_of(NewTab, since)]
    return [event.session_id for event in sorted(events, key=lambda event: event.cursor)]
