"""What the text and element predicates say of things that are in the page and cannot be seen or read."""

from typing import Optional, Sequence

from reticle.model.verdict import NO, UNKNOWN, Finding
from reticle.verdict.bases import Shown, first


def unreadable_in(frames: Sequence[Shown]) -> str:
    """What fills a frame fills the scope only if the frame does. The first frame that has the scope holds the rest."""
    outer, *inner = [each for each in frames if not each.scope_missing] or [Shown()]
    return first([each.unreadable for each in [outer, *(inner if outer.framed else ())]])


def out_of_sight(what: str, reading: Shown) -> Optional[Finding]:
    if reading.concealed:
        return Finding(NO, f"{what} is there but out of sight, {reading.concealed}", by_absence=True)
    if reading.unreadable:
        advice = "use reticle_screenshot, or a scope"
        return Finding(UNKNOWN, f"{what} was not found, but {reading.unreadable} cannot be read; {advice}")
    return None
