"""How what a claim is about looks on the screen, and when it came there."""

from typing import FrozenSet, NamedTuple, Optional, Sequence

from reticle.record import Record, key


class Appearance(Record):
    text: str = ""  # The whole line or message.
    tone: str = ""  # error or success, by its styling
    place: str = ""  # alert, message, progress, control or item
    gone_by: str = key(default="", name="goneBy")  # timer or answer, if it went away and that is known
    successor: Optional["Appearance"] = None  # What its element shows in its place.


class Portrait(NamedTuple):
    """Of one part of a claim."""

    appearances: Sequence[Appearance] = ()
    precedes: FrozenSet[int] = frozenset()  # The cursors of the writes before whose answers it stood as it does.
    is_old: bool = False  # It showed before the action.
    has_moved: bool = False  # The page has gone to another address since it showed.
