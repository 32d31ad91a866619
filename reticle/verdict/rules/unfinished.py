"""The action's work has not ended. The claim may still be met, or if it is met, a timer may still make a write."""

from typing import Optional

from reticle.model.verdict import Verdict
from reticle.verdict.case import Case


def apply(case: Case) -> Optional[Verdict]:
    if case.claim is None:
        return None
    for work in case.evidence.unfinished:
        if not case.is_met or (work.kind not in ("request", "stream", "server") and case.evidence.action is not None):
            return case.in_doubt(f"{work.what} has not ended", final=False)
    return None
