"""The page left before a write was answered. That is no fault, as the server may have had it."""

from typing import Optional

from reticle.model.verdict import UNKNOWN, Reason, Verdict
from reticle.verdict.case import Case
from reticle.verdict.facts import writes


def apply(case: Case) -> Optional[Verdict]:
    evidence = case.evidence
    for request in writes.own_requests(evidence):
        if (
            request.is_write
            and request.was_cut_off
            and (request.ended or 0) > evidence.reported_until
            and not request.payload.is_query
        ):
            doubt = f"{evidence.site.describe(request)}, and may be lost"
            advice = "prove what it stores with persists, or put it in the ignore setting"
            reason = Reason(case.finding.fact, doubt=doubt, advice=advice, subjects=(request,))
            return Verdict(UNKNOWN, reason, final=case.is_over, stack=request.stack)
    return None
