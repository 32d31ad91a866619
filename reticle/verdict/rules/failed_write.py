"""A first-party write got a 5xx or failed on the network, and no retry of it succeeded."""

from typing import Optional

from reticle.model.verdict import UNKNOWN, Reason, Verdict
from reticle.verdict.case import Case
from reticle.verdict.failures import failures


def apply(case: Case) -> Optional[Verdict]:
    evidence = case.evidence
    for request in failures(case):
        if request.is_write and (request.status is None or request.status >= 500):
            fact = evidence.site.describe(request)
            if any(work.kind == "timer" for work in evidence.unfinished):
                reason = Reason(fact, doubt="a timer that may retry it has not fired", subjects=(request,))
                return Verdict(UNKNOWN, reason, final=False, stack=request.stack)
            return case.at_fault(fact, request, final=not evidence.unfinished and not evidence.more_to_come)
    return None
