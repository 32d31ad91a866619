"""A write got a 5xx or failed on the network, and no retry of it worked."""

from typing import Optional

from reticle.model.network.request import Request
from reticle.model.verdict import UNKNOWN, FaultKind, Reason, Verdict
from reticle.verdict import guesses
from reticle.verdict.case import Case
from reticle.verdict.facts import writes
from reticle.verdict.facts.screen import MessageReader, all_newly_shown
from reticle.verdict.rules.failed_page import is_error_claimed


def apply(case: Case) -> Optional[Verdict]:
    evidence = case.evidence
    failed = case.faults(FaultKind.FAILED_WRITE)
    failed = [fault for fault in failed if not (fault.subject in evidence.documents[-1:] and is_error_claimed(case))]
    if not failed or showed_own_error(case):
        return None
    fault = min(failed, key=lambda fault: fault.may_be_retried)
    write, is_final = fault.subject, not evidence.unfinished and not case.may_be_put_right(fault)
    if any(work.kind == "timer" for work in evidence.unfinished):
        doubt, is_final = "a timer that may retry it has not fired", False
    elif fault.may_be_retried:
        doubt = "a later write that worked may be its retry; their bodies could not be compared"
    elif (
        isinstance(write, Request) and not evidence.site.is_first_party(write.url) and guesses.looks_like_logging(write)
    ):
        return case.doubted_by(fault, is_final, f"{fault.fact}, and it may only be logging") if case.is_met else None
    else:
        return case.at_fault(fault, is_final)
    return Verdict(UNKNOWN, Reason(fault.fact, doubt=doubt, subjects=(write,)), is_final, stack=fault.stack)


def showed_own_error(case: Case) -> bool:
    """Return whether a step with no claim showed an error of the app's own, which may be where it is meant to get."""
    evidence = case.evidence
    if (
        case.claim
        or not evidence.input.is_step
        or any(page.went_wrong for page in evidence.own(evidence.documents[-1:]))
    ):
        return False
    return any(map(MessageReader(writes.own_writes(evidence)).is_plain_error, all_newly_shown(evidence)))
