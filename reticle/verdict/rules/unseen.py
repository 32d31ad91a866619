"""The claim rests on something that could not be seen."""

from typing import Optional

from reticle.model.verdict import UNKNOWN, Verdict
from reticle.verdict.case import Case


def apply(case: Case) -> Optional[Verdict]:
    is_final = case.finding.certain and case.is_over
    return case.as_found(UNKNOWN, is_final) if case.finding.truth == UNKNOWN else None
