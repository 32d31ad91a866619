"""What was claimed showed and went away, and a first-party request went wrong."""

from typing import Optional

from reticle.model.verdict import Verdict
from reticle.verdict.case import Case
from reticle.verdict.failures import failures
from reticle.verdict.writes.purposes import is_telemetry


def apply(case: Case) -> Optional[Verdict]:
    for request in failures(case) if case.is_met and case.finding.fleeting else ():
        if request.via != "asset" and not is_telemetry(request):
            fact = f"it showed, then went away, and {case.evidence.site.describe(request)}"
            return case.at_fault(fact, request, final=case.is_over)
    return None
