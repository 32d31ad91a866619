"""Page loads under way, and those that the probe says are about to begin."""

from typing import Dict, List, NamedTuple, Optional

from reticle.base.deadline import Deadline
from reticle.model.evidence import Work

_NEW_TAB_SECONDS = 10  # A tab may need a new process, which a busy machine is slow to start.


class _Load(NamedTuple):
    navigation: str
    action: Optional[int]
    cursor: int


class _Expected(NamedTuple):
    frame: str
    action: Optional[int]
    until: Deadline


class Loads:
    def __init__(self, patience: float) -> None:
        """`patience` is how long a load that the probe expects may take to be announced."""
        self._patience = patience
        self._under_way: Dict[str, _Load] = {}
        self._expected: List[_Expected] = []
        self._announced_in: Optional[int] = None

    def started(self, frame: str, navigation: str, action: Optional[int], cursor: int) -> None:
        self._under_way[frame] = _Load(navigation, action, cursor)
        self._expected = []

    def ended(self, frame: str, navigation: str) -> Optional[int]:
        """Return the cursor at which the load began, if this is the one that was under way."""
        load = self._under_way.get(frame)
        if load is None or (navigation and load.navigation not in ("", navigation)):
            return None
        del self._under_way[frame]
        return load.cursor

    def announced(self, action: Optional[int]) -> None:
        """Note that the browser told of a load, a popup or a download. The probe may still be about to expect it."""
        self._announced_in = action
        self._expected = []

    def expect(self, frame: str, action: Optional[int], is_new_document: bool, opens_tab: bool) -> None:
        if frame not in self._under_way and (is_new_document or action != self._announced_in):
            until = Deadline(_NEW_TAB_SECONDS if opens_tab else self._patience)
            self._expected = [*self._expected[-10:], _Expected(frame, action, until)]

    def document_replaced(self, frame: str) -> None:
        self._expected = [expected for expected in self._expected if expected.frame != frame]

    def is_loading(self, frame: str) -> bool:
        return frame in self._under_way

    def pending(self, action: int) -> List[Work]:
        loading = [Work("task", "a page load") for load in self._under_way.values() if load.action == action]
        return loading + [
            Work("task", "a page load")
            for expected in self._expected
            if expected.action == action and not expected.until.passed
        ]
