"""The user's own tab is in the background, where the browser slows its timers and draws nothing."""

from typing import Optional

from reticle.model.verdict import Verdict
from reticle.verdict.case import Case


def apply(case: Case) -> Optional[Verdict]:
    if case.evidence.throttled and (not case.is_met or case.evidence.unfinished):
        doubt = "the tab is in the background and throttled"
        return case.in_doubt(doubt, final=False, advice="show it, or use --drive")
    return None
