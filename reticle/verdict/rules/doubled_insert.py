"""The claim is met, but the same typed values were inserted twice into one table."""

from typing import Optional

from reticle.model.verdict import FaultKind, Verdict
from reticle.verdict.case import Case


def apply(case: Case) -> Optional[Verdict]:
    faults = case.faults(FaultKind.DOUBLED_INSERT)
    if not case.is_met or not faults:
        return None
    return case.doubted_by(faults[0], case.is_over, faults[0].fact)
