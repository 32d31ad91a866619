"""The action led to a first-party page that got 400 or above, and the claim is not about that."""

import re
from typing import Optional

from reticle.model.network.request import Request
from reticle.model.verdict import FaultKind, Verdict
from reticle.verdict import guesses
from reticle.verdict.case import IF_MEANT, Case
from reticle.verdict.facts.screen import MessageReader, claimed_parts
from reticle.verdict.predicates.route import Route

_SERVER_ERROR = 500


def apply(case: Case) -> Optional[Verdict]:
    for fault in case.faults(FaultKind.FAILED_PAGE):
        is_broken = isinstance(fault.subject, Request) and (fault.subject.status or 0) >= _SERVER_ERROR
        counts = not is_error_claimed(case) if is_broken else _would_hold_of_any_page(case)
        if counts:
            return case.at_fault(fault, case.is_over, f"the page failed: {fault.fact}", IF_MEANT)
    return None


def is_error_claimed(case: Case) -> bool:
    """Return whether the claim is about the error that a page with a 5xx shows."""
    if case.claim is None:
        return False
    for part in claimed_parts(case):
        # A debug page repeats the address beside its error.
        if not part.appearances or (part.words and part.words.lower() in case.evidence.site.url.lower()):
            continue
        said = [part.words, *(shown.text for shown in part.appearances)]
        if any(re.search(r"\b5\d\d\b|[a-z](?:Error|Exception)\b", words) for words in said):
            return True
        if guesses.says_failure(part.words) or any(map(MessageReader([]).is_plain_error, part.appearances)):
            return True
    return False


def _would_hold_of_any_page(case: Case) -> bool:
    """Return whether only the address or an absence is claimed."""
    if case.claim is None or not case.is_met:
        return False
    denials = case.claim.denials()
    return all(isinstance(leaf, Route) or leaf in denials for leaf in case.claim.leaves())
