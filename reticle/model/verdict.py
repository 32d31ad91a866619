"""What was found for one part of a claim, and the verdict on the whole."""

from typing import Any, Callable, Mapping, NamedTuple, Optional, Sequence, Tuple

from reticle.model.event import Event
from reticle.schema import Json

YES, NO, UNKNOWN = "yes", "no", "unknown"


class Finding(NamedTuple):
    truth: str
    fact: str  # It reads the same under a `not`.
    certain: bool = False  # Waiting cannot change it.
    by_absence: bool = False  # It rests on something not having been seen.
    fresh: Optional[bool] = None  # Whether the action made it so. None if it says nothing about the action.
    fleeting: bool = False  # It showed and went away.
    stack: Sequence[str] = ()
    notes: Tuple[str, ...] = ()
    details: Mapping[str, Any] = {}
    subjects: Tuple[Event, ...] = ()  # The requests and console lines that the fact tells of.


class Reason(NamedTuple):
    """Why a verdict is what it is. `str` words it."""

    fact: str
    despite: str = ""  # What spoke for a yes.
    doubt: str = ""  # What keeps the fact from deciding.
    advice: str = ""
    subjects: Tuple[Event, ...] = ()  # The requests and console lines that it tells of.
    cause: str = ""  # What the server says of it.

    def __str__(self) -> str:
        said = ""
        for joint, part in (
            ("", self.fact),
            (", although ", self.despite),
            (", but ", self.doubt),
            ("; ", self.cause),
            ("; ", self.advice),
        ):
            said += (joint if said and part else "") + part
        return said

    def masked(self, mask: Callable[[str], str]) -> "Reason":
        return self._replace(
            fact=mask(self.fact), despite=mask(self.despite), doubt=mask(self.doubt), cause=mask(self.cause)
        )


class Verdict(NamedTuple):
    verified: str
    reason: Reason
    final: bool = True  # Whether it may be given before the timeout.
    rule: str = ""
    stack: Sequence[str] = ()
    source: Optional[str] = None  # The `file:line` that the stack comes to.
    details: Mapping[str, Any] = {}
    notes: Sequence[str] = ()

    def masked(self, mask: Callable[[str], str]) -> "Verdict":
        details = {name: mask(value) if isinstance(value, str) else value for name, value in self.details.items()}
        return self._replace(reason=self.reason.masked(mask), details=details, notes=[*map(mask, self.notes)])

    def to_json(self) -> Json:
        told = {"verified": self.verified, "pass": self.verified == YES, "because": str(self.reason)}
        return {**told, **self.particulars()}

    def particulars(self) -> Json:
        """The keys that come only when they help."""
        told = {"source": self.source, "evidence": self.details, "notes": self.notes}
        return {name: value for name, value in told.items() if value}
