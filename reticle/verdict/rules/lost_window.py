"""The claim is about a time that began in a daemon, browser or page that is gone."""

from typing import Optional

from reticle.model.verdict import UNKNOWN, YES, Reason, Verdict
from reticle.verdict.case import Case


def apply(case: Case) -> Optional[Verdict]:
    action = case.evidence.input
    if not case.evidence.unavailable:
        return None
    if case.claim is None and action.is_step and action.closed_its_tab:
        return Verdict(YES, Reason("the tab closed"))
    return Verdict(UNKNOWN, Reason(case.evidence.unavailable))
