"""One of the action's writes has had no answer."""

from typing import Optional

from reticle.model.verdict import UNKNOWN, Reason, Verdict
from reticle.verdict.case import Case


def apply(case: Case) -> Optional[Verdict]:
    site = case.evidence.site
    requests = [work.request for work in case.evidence.unfinished if work.request and case.evidence.action is not None]
    for request in requests:
        is_third_party_beacon = request.via == "beacon" and not site.is_first_party(request.url)
        if request.is_write and not site.ignores(request) and not is_third_party_beacon:
            return Verdict(UNKNOWN, Reason(site.describe(request)), final=False, stack=request.stack)
    return None
