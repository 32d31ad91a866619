"""What was claimed showed and went away, and a request went wrong."""

from typing import Optional

from reticle.model.event import Outgoing
from reticle.model.verdict import FaultKind, Verdict
from reticle.verdict import guesses
from reticle.verdict.case import Case
from reticle.verdict.facts.screen import claimed_parts


def apply(case: Case) -> Optional[Verdict]:
    if not (case.is_met and case.finding.fleeting):
        return None
    # A toast may time out after a refusal that did no harm, which is for `refused_write` to say.
    was_taken_back = any(shown.gone_by == "answer" for part in claimed_parts(case) for shown in part.appearances)
    kinds = [FaultKind.FAILED_READ, FaultKind.FAILED_PAGE, *([FaultKind.REFUSED_WRITE] if was_taken_back else [])]
    fault = next(iter(case.faults(*kinds)), None)
    if fault is None:
        return None
    fact = f"it showed, then went away, and {fault.fact}"
    if isinstance(fault.subject, Outgoing) and guesses.looks_like_logging(fault.subject) and not was_taken_back:
        return case.doubted_by(fault, case.is_over, fact)
    return case.at_fault(fault, case.is_over, fact)
