"""The action led to a page that has not answered."""

from typing import Optional

from reticle.model.verdict import UNKNOWN, Reason, Verdict
from reticle.verdict.case import Case


def apply(case: Case) -> Optional[Verdict]:
    last_load = case.evidence.own(case.evidence.documents[-1:])
    if not last_load or last_load[0].ended is not None:
        return None
    fact = f"the next page has not answered: {case.evidence.site.describe(last_load[0])}"
    return Verdict(UNKNOWN, Reason(fact, advice="reticle_wait_for waits on", subjects=(last_load[0],)), final=False)
