"""The claim is not met, but the page asked the person for something, and nobody answered."""

from typing import Optional

from reticle.model.network.request import Request
from reticle.model.verdict import NO, UNKNOWN, FaultKind, Reason, Verdict
from reticle.verdict.case import Case
from reticle.verdict.prompts import unanswered


def apply(case: Case) -> Optional[Verdict]:
    prompts = [] if case.is_met else unanswered(case.evidence)
    if not prompts:
        return None
    # A prompt may make a script throw or a request hang, but it is no excuse for a server that fails.
    failed = [fault.subject for fault in case.faults(FaultKind.FAILED_WRITE)]
    if any(isinstance(write, Request) and write.status for write in failed):
        return None
    found = case.finding.fact if case.finding.truth == NO else "the claim is not met yet"
    return Verdict(UNKNOWN, Reason(found, doubt=prompts[0].fact, advice=prompts[0].advice), final=False)
