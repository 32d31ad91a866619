"""Where in a page's journal each load of its top document starts."""

import bisect
from typing import List, Sequence

from reticle.page.page import Page


class PageLoads:
    """Each load has two starts: its request, and its document's arrival. The old document may log between them."""

    def __init__(self, page: Page) -> None:
        self._arrived = [cursor for frame, cursor in page.listener.arrivals if frame == page.channel.top]
        asked = [document.cursor for document in page.documents(0) if document.wire]
        self._asked = [_last_between(asked, *span) for span in zip([0, *self._arrived], self._arrived)]

    @property
    def newest(self) -> int:
        return len(self._arrived)

    def number(self, cursor: int, is_request: bool = False) -> int:
        """Return the number of the load that an event belongs to."""
        return bisect.bisect_right(self._asked if is_request else self._arrived, cursor)


def _last_between(cursors: Sequence[int], after: int, before: int) -> int:
    """Return the last cursor between two others, or `before` if the document needed no request."""
    found: List[int] = [cursor for cursor in cursors if after < cursor < before]
    return found[-1] if found else before
