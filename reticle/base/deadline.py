"""A moment by which something must be done."""

import time


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._at = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(0.0, self._at - time.monotonic())

    @property
    def passed(self) -> bool:
        return not self.left

    def within(self, seconds: float, spare: float = 0.0) -> "Deadline":
        """Return a deadline `seconds` from now, but no later than `spare` before this one."""
        return Deadline(min(seconds, self.left - spare))
