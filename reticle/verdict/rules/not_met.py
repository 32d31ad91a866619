"""The claim is not met. It may still come to be, so this is given at the timeout."""

from typing import Optional

from reticle.model.verdict import NO, Verdict
from reticle.verdict.case import Case


def apply(case: Case) -> Optional[Verdict]:
    return case.as_found(NO, final=False) if case.finding.truth == NO else None
