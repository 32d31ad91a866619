"""The action led to a first-party page that got a 5xx, and the claim is not about that error."""

import re
from typing import Optional

from reticle.model.verdict import Verdict
from reticle.verdict import wording
from reticle.verdict.case import Case, how_to_expect
from reticle.verdict.failures import failures
from reticle.verdict.writes.screen import new_parts


def apply(case: Case) -> Optional[Verdict]:
    evidence = case.evidence
    for page in evidence.documents[-1:]:
        if (page.status or 0) >= 500 and page in failures(case) and not is_error_claimed(case):
            fact = f"the page failed: {evidence.site.describe(page)}"
            return case.at_fault(fact, page, case.is_over, how_to_expect(page))
    return None


def is_error_claimed(case: Case) -> bool:
    for part in new_parts(case):
        # A debug page repeats the address beside its error.
        is_own_wording = part.words.lower() not in case.evidence.site.url.lower() or not part.words
        said = [part.words, *(each.text for each in part.appearances if is_own_wording)] if part.shows else []
        if any(wording.reads_as_error(each) or re.search(r"\b5\d\d\b", each) for each in said):
            return True
        if any(each.tone == "error" or each.place == "alert" for each in part.appearances):
            return True
    return False
