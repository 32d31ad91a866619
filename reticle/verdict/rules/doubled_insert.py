"""The claim is met, but the same typed values were inserted twice into one table."""

from typing import Optional

from reticle.model.verdict import FaultKind, Verdict
from reticle.verdict.case import Case


def apply(case: Case) -> Optional[Verdict]:
    for fault in case.faults(FaultKind.DOUBLED_INSERT) if case.is_met else ():
        return case.doubted_by(fault, case.is_over, fault.fact)
    return None
