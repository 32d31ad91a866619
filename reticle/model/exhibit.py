"""What a report shows of a failure."""

from typing import Callable

from reticle.base.record import Record


class Exhibit(Record):
    """A request, a statement or an exception."""

    kind: str
    title: str
    text: str = ""
    place: str = ""  # Its `file:line`.

    def masked(self, mask: Callable[[str], str]) -> "Exhibit":
        return self.replace(title=mask(self.title), text=mask(self.text))
