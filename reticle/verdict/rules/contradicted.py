"""A fact refutes the claim for good, so there is nothing to wait for."""

from typing import Optional

from reticle.model.verdict import NO, Verdict
from reticle.verdict.case import Case


def apply(case: Case) -> Optional[Verdict]:
    return case.as_found(NO, final=True) if case.finding.truth == NO and case.finding.certain else None
