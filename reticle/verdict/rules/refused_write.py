"""The claim is met, but a write was refused. `refusals` has the table that says what follows."""

from typing import Optional

from reticle.model.event import Outgoing
from reticle.model.verdict import NO, UNKNOWN, FaultKind, Verdict
from reticle.verdict.case import IF_MEANT, Case
from reticle.verdict.refusals import RefusedWrite


def apply(case: Case) -> Optional[Verdict]:
    evidence = case.evidence
    # Until its work has ended, the app may still retry, make up for it or say so.
    if any(work.kind in ("timer", "task") for work in evidence.unfinished) or not (case.is_met or evidence.site.strict):
        return None
    doubt: Optional[Verdict] = None
    for fault in case.faults(FaultKind.REFUSED_WRITE):
        assert isinstance(fault.subject, Outgoing)
        is_final = case.is_over and not case.may_be_put_right(fault)
        ruling = RefusedWrite(fault.subject, case).ruling()
        fact = f"{fault.fact}, and {ruling.sign}"
        if ruling.verified == NO and not fault.may_be_retried:
            return case.at_fault(fault, is_final, fact, IF_MEANT)
        if ruling.verified in (NO, UNKNOWN):
            doubt = doubt or case.doubted_by(fault, is_final, fact)
    return doubt
