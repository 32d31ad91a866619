"""A first-party write got a 5xx or failed on the network, and no retry of it succeeded."""

from typing import Optional

from reticle.model.verdict import UNKNOWN, Reason, Verdict
from reticle.verdict.case import Case
from reticle.verdict.failures import failures, is_failed_write
from reticle.verdict.rules.failed_page import is_error_claimed
from reticle.verdict.writes.refusals import was_retried


def apply(case: Case) -> Optional[Verdict]:
    evidence = case.evidence
    failed = [each for each in failures(case) if is_failed_write(each)]
    failed = [each for each in failed if not (each in evidence.documents[-1:] and is_error_claimed(case))]
    sure = [each for each in failed if was_retried(each, evidence.own(evidence.requests)) is False]
    for request in sure or failed:
        fact, is_final = evidence.site.describe(request), not evidence.unfinished and not evidence.more_to_come
        if any(work.kind == "timer" for work in evidence.unfinished):
            doubt, is_final = "a timer that may retry it has not fired", False
        elif not sure:
            doubt = "a later write that worked may be its retry; their bodies could not be compared"
        else:
            return case.at_fault(fact, request, is_final)
        return Verdict(UNKNOWN, Reason(fact, doubt=doubt, subjects=(request,)), is_final, stack=request.stack)
    return None
