"""The claim is not met, but the wait was shorter than the one that was asked for."""

from typing import Optional

from reticle.model.verdict import Verdict
from reticle.verdict.case import Case


def apply(case: Case) -> Optional[Verdict]:
    seconds = case.evidence.cut_short_at
    if seconds is None or case.is_met:
        return None
    doubt = f"the wait was cut short at {seconds:.0f} s, as a call must end in time"
    return case.in_doubt(doubt, final=False, advice="go on with reticle_wait_for and the same claim")
