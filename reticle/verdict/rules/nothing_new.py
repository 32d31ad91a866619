"""The claim came with an action, and all its positive parts held before."""

from typing import Optional

from reticle.model.verdict import Verdict
from reticle.verdict.case import Case


def apply(case: Case) -> Optional[Verdict]:
    if not case.claim or not case.evidence.acted or case.finding.fresh is not False:
        return None
    is_final = case.is_over and not case.claim.has_alternatives
    advice = "claim something that it changes, such as its request"
    return case.in_doubt("that held before the action too", is_final, advice)
