"""What was claimed showed and went away, and a first-party request went wrong."""

from typing import Optional

from reticle.model.request import Request
from reticle.model.verdict import Verdict
from reticle.verdict.case import Case
from reticle.verdict.failures import failures
from reticle.verdict.writes.purposes import is_telemetry
from reticle.verdict.writes.reactions import was_harmless
from reticle.verdict.writes.refusals import refusal_of
from reticle.verdict.writes.screen import new_parts


def apply(case: Case) -> Optional[Verdict]:
    for request in failures(case) if case.is_met and case.finding.fleeting else ():
        if request.via != "asset" and not is_telemetry(request) and not _was_dealt_with(request, case):
            fact = f"it showed, then went away, and {case.evidence.site.describe(request)}"
            return case.at_fault(fact, request, final=case.is_over)
    return None


def _was_dealt_with(request: Request, case: Case) -> bool:
    """A toast may time out after a refusal that did no harm. Whether it was a toast is for `undone` to say."""
    refusal = refusal_of(request)
    was_taken_back = any(each.gone_by == "answer" for part in new_parts(case) for each in part.appearances)
    return refusal is not None and not was_taken_back and was_harmless(refusal, case)
