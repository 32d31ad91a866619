"""A request that reticle sent was refused for want of a CSRF token. That says nothing of what its user may do."""

from typing import Optional

from reticle.model.steps.action import Send
from reticle.model.verdict import UNKNOWN, Reason, Verdict
from reticle.verdict import guesses
from reticle.verdict.case import Case
from reticle.verdict.facts import writes


def apply(case: Case) -> Optional[Verdict]:
    evidence = case.evidence
    if evidence.input.kind != Send.kind:
        return None
    for write in writes.own_requests(evidence):
        if write.went_wrong and guesses.says_forgery(write):
            advice = "open a page that has the app's CSRF token, such as one with a form, and send it again"
            fact = f"{evidence.site.describe(write)} from the check against forgery, before the app looked at it"
            return Verdict(UNKNOWN, Reason(fact, advice=advice, subjects=(write,)))
    return None
