"""The claim is about a time that began in a daemon, browser or page that is gone."""

from typing import Optional

from reticle.model.verdict import UNKNOWN, Reason, Verdict
from reticle.verdict.case import Case


def apply(case: Case) -> Optional[Verdict]:
    return Verdict(UNKNOWN, Reason(case.evidence.lost)) if case.evidence.lost else None
