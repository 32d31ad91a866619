"""The base of the predicates about the screen. A match may have come and gone, be out of sight, or be unreadable."""

from typing import List, Optional, Sequence, TypeVar

from reticle.base.record import Record, key
from reticle.model.evidence import Evidence
from reticle.model.steps.target import Scope, describe_scope, is_ref
from reticle.model.verdict import NO, UNKNOWN, YES, Finding
from reticle.verdict.claims.bases import PagePredicate


class Shown(Record):
    """How much of something shows."""

    count: int = 0
    scope_missing: bool = key(default=False, name="scopeMissing")
    virtual: str = ""  # A list in scope that has not rendered all its rows.
    concealed: str = ""  # How what is drawn is kept out of sight.
    unreadable: str = ""  # What fills the scope and cannot be read.
    any_size: bool = key(default=False, name="anySize")  # That counts even if it does not fill the scope.
    framed: bool = False  # A frame fills the scope.
    showed_earlier: bool = key(default=False, name="showedEarlier")


_S = TypeVar("_S", bound=Shown)


class ScreenPredicate(PagePredicate[_S]):
    """About what shows, which may be out of reach, or may have come and gone."""

    absent: bool = False

    @property
    def is_negative(self) -> bool:
        return self.absent

    @property
    def is_presence(self) -> bool:
        """Whether it says only that something shows, and so may be met by a toast that has since gone."""
        return not self.absent

    @property
    def is_counted(self) -> bool:
        return False

    def conclude(self, reading: _S, earlier: Optional[str], evidence: Evidence, affirmed: bool) -> Finding:
        before: Optional[Shown] = evidence.before.get(self.number)
        awaited = affirmed and self.is_presence
        if before and before.count and not self.is_counted and not awaited:
            # It was rendered a moment ago, so it is not one of the rows that a virtual list leaves out.
            reading = reading.replace(virtual="", unreadable="")
        finding = super().conclude(reading, earlier, evidence, affirmed)
        if reading.concealed:
            # It has not gone, so it is neither absent nor a toast that came and went.
            return Finding(UNKNOWN, finding.fact) if affirmed == self.is_negative else finding
        showed = self.number in evidence.seen or reading.showed_earlier
        if awaited and showed and YES not in (finding.truth, earlier):
            fact = self.check(type(reading)(count=1), evidence).fact
            return Finding(YES, fact, fresh=True, fleeting=True, notes=(f"{fact} no longer: it came and went",))
        return finding


def first(values: List[str]) -> str:
    return next(filter(None, values), "")


def unseen(what: str, evidence: Evidence, virtual: str = "") -> Optional[Finding]:
    """Return why something that was not found may still be there."""
    if evidence.unreadable_frames:
        return Finding(UNKNOWN, f"{what} was not found, but {evidence.unreadable_frames[0]} is out of reach")
    if virtual:
        advice = "use reticle_scroll_to, or a scope"
        return Finding(UNKNOWN, f"{what} may be in rows or columns that {virtual} has not rendered; {advice}")
    return None


def missing_scope(scope: Optional[Scope]) -> Finding:
    if is_ref(scope):
        return Finding(UNKNOWN, f"the scope {scope} has left the page; claim it again with a new ref, or a selector")
    return Finding(UNKNOWN, f"the scope {describe_scope(scope)} is not in the page")


def unreadable_in(frames: Sequence[Shown]) -> str:
    """Return what fills the scope and cannot be read, if anything.

    The first frame that has the scope holds the others. What fills one of those counts only if that frame fills the
    scope.
    """
    outer, *inner = [frame for frame in frames if not frame.scope_missing] or [Shown()]
    return first([frame.unreadable for frame in [outer, *inner] if frame is outer or outer.framed or frame.any_size])


def out_of_sight(what: str, reading: Shown) -> Optional[Finding]:
    if reading.concealed:
        return Finding(NO, f"{what} is there but out of sight, {reading.concealed}", by_absence=True)
    if reading.unreadable:
        advice = "use reticle_screenshot, or a scope"
        return Finding(UNKNOWN, f"{what} was not found, but {reading.unreadable} cannot be read; {advice}")
    return None
