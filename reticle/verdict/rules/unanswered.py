"""The claim is not met, but the page asked the person for something, and nobody answered."""

from typing import Optional

from reticle.model.verdict import Verdict
from reticle.verdict.case import Case
from reticle.verdict.prompts import unanswered


def apply(case: Case) -> Optional[Verdict]:
    for prompt in [] if case.is_met else unanswered(case.evidence):
        return case.in_doubt(prompt.fact, final=False, advice=prompt.advice)
    return None
