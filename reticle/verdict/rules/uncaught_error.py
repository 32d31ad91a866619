"""First-party code threw in the action's own work, and nothing caught it."""

from typing import Optional

from reticle.model.event import ConsoleLine
from reticle.model.verdict import FaultKind, Verdict
from reticle.verdict.case import Case
from reticle.verdict.rules.failed_write import showed_own_error


def apply(case: Case) -> Optional[Verdict]:
    for fault in case.faults(FaultKind.UNCAUGHT_ERROR):
        if not showed_own_error(case):
            may_be_caught = isinstance(fault.subject, ConsoleLine) and case.evidence.may_be_caught(fault.subject)
            return case.at_fault(fault, final=not may_be_caught)
    return None
