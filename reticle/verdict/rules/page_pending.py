"""The action led to a page that has not answered."""

from typing import Optional

from reticle.model.verdict import UNKNOWN, Reason, Verdict
from reticle.verdict.case import Case


def apply(case: Case) -> Optional[Verdict]:
    for page in case.evidence.own(case.evidence.documents[-1:]):
        if page.ended is None:
            fact = f"the next page has not answered: {case.evidence.site.describe(page)}"
            return Verdict(UNKNOWN, Reason(fact, advice="reticle_wait_for waits on", subjects=(page,)), final=False)
    return None
