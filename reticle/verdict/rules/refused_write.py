"""A first-party write was refused, and the app carried on as if it had worked."""

from typing import Optional

from reticle.model.verdict import Verdict
from reticle.verdict.case import Case, how_to_expect
from reticle.verdict.failures import refusals
from reticle.verdict.writes.reactions import carried_on


def apply(case: Case) -> Optional[Verdict]:
    evidence = case.evidence
    # Until its work has ended, the app may still retry, make up for it or say so.
    if any(work.kind in ("timer", "task") for work in evidence.unfinished) or not (case.is_met or evidence.site.strict):
        return None
    for refusal in refusals(case):
        sign = "strict is set" if evidence.site.strict else carried_on(refusal, case)
        if sign:
            fact, is_final = (
                f"{refusal.describe(evidence.site)}, and {sign}",
                case.is_over and not evidence.more_to_come,
            )
            return case.at_fault(fact, refusal.request, is_final, how_to_expect(refusal.request))._replace(details={})
    return None
