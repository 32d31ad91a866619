"""How what a claim is about looks on the screen, and when it came there."""

from typing import FrozenSet, NamedTuple, Optional, Sequence

from reticle.base.record import Record, key


class Appearance(Record):
    text: str = ""  # The whole line or message.
    marks: str = ""  # The words in the classes and the like of the boxes that hold this line alone.
    outer_marks: str = key(default="", name="outerMarks")  # Those of the boxes further out.
    colour: str = ""  # red or green, if it stands out by one
    place: str = ""  # By roles, tags and position: alert, message, progress, control, item.
    is_listed: bool = key(default=False, name="isListed")  # Its markup makes it a row or an item of a list.
    gone_by: str = key(default="", name="goneBy")  # timer or answer, if it went away and that is known
    successor: Optional["Appearance"] = None  # What its element shows in its place.


class MarkedField(Record):
    """A field that is marked invalid."""

    name: str = ""  # Its name in its form, or else its id or its label.
    form: Sequence[str] = ()  # The names of its form's fields.
    is_filled_in: bool = key(default=False, name="isFilledIn")  # Whether any of those has a text.


class MatchDetails(NamedTuple):
    """How the matches of one part of a claim look, and when they came."""

    appearances: Sequence[Appearance] = ()
    precedes: FrozenSet[int] = frozenset()  # The cursors of the writes that were still unanswered when it came to hold.
    seen_at: Optional[int] = None  # The cursor at which it first showed.
    is_old: bool = False  # It showed before the action.
    has_moved: bool = False  # The page has gone to another address since it showed.
