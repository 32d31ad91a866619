"""Decides, round by round, whether a library's timers and animations are run early or waited for."""

from typing import Optional, Sequence

from reticle.model.evidence import Evidence
from reticle.model.steps.claim import Claim
from reticle.model.verdict import YES
from reticle.page.observe.pending import Observation
from reticle.verdict.judge import judge

ASK = "ask"  # A frame answers at once when all that is left could be run early.
HURRY = "hurry"
WAIT = "wait"


def first_pace(claim: Optional[Claim]) -> str:
    """Return the pace to begin with. With no claim, whatever shows for a moment may be asked about later."""
    return WAIT if claim is None or any(leaf.is_about_time for leaf in claim.leaves()) else ASK


def next_pace(last: str, claim: Optional[Claim], evidence: Evidence, frames: Sequence[Observation]) -> str:
    busy = [frame for frame in frames if frame.pending]
    if last == WAIT or not any(frame.can_hurry for frame in busy):
        return first_pace(claim)
    # Frames cannot keep one order, and one's timer may be a timeout for the other's answer.
    is_all = len(busy) == 1 and not any(work.request for work in evidence.pending)
    is_met = is_all and judge(claim, evidence._replace(pending=())).verified == YES
    return HURRY if is_met else WAIT
