"""What a report shows of a failure."""

from reticle.base.record import Record


class Exhibit(Record):
    """A request, a statement or an exception."""

    kind: str
    title: str
    text: str = ""
    place: str = ""  # Its `file:line`.
