"""The claim is met, and nothing speaks against it."""

from typing import Optional

from reticle.model.verdict import YES, Reason, Verdict
from reticle.verdict.case import Case


def apply(case: Case) -> Optional[Verdict]:
    evidence = case.evidence
    verdict = Verdict(YES, Reason(case.finding.fact, subjects=case.finding.subjects))
    if evidence.action is None:
        return verdict
    notes = [f"{work.what} had not ended" for work in evidence.pending[:1]]
    notes += [f"{frame} is out of reach" for frame in evidence.unreadable_frames[:1]]
    return verdict._replace(final=case.is_over, notes=notes)
