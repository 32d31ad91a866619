"""The claim is met, but requests or errors of the action's were dropped or cannot be seen."""

from typing import Optional

from reticle.model.verdict import Verdict
from reticle.verdict.case import Case


def apply(case: Case) -> Optional[Verdict]:
    for gap in case.evidence.gaps:
        could_hide_a_fault = gap.kind in ("", "request") or gap.severity == "uncaught"
        if could_hide_a_fault and case.evidence.action is not None and gap.action == case.evidence.action:
            doubt = gap.why or "some of the action's events were dropped, and may hide a failure"
            return case.in_doubt(doubt, final=case.is_over)
    return None
