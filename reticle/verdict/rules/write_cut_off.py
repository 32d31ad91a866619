"""The page left before a write was answered. That is no fault, as the server may have had it."""

from typing import Optional

from reticle.model.request import Request
from reticle.model.verdict import UNKNOWN, Reason, Verdict
from reticle.verdict.case import Case
from reticle.verdict.failures import counts
from reticle.verdict.writes import purposes


def apply(case: Case) -> Optional[Verdict]:
    evidence = case.evidence
    for request in evidence.own(evidence.requests):
        if request.is_write and request.was_cut_off and counts(request, evidence) and not _stores_nothing(request):
            doubt = f"{evidence.site.describe(request)}, and may be lost"
            reason = Reason(case.finding.fact, doubt=doubt, subjects=(request,))
            return Verdict(UNKNOWN, reason, final=case.is_over, stack=request.stack)
    return None


def _stores_nothing(request: Request) -> bool:
    return purposes.is_telemetry(request) or purposes.is_query(request)
