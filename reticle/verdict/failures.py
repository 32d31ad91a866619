"""Which of an action's requests went wrong for good."""

from typing import List

from reticle.model.evidence import Evidence
from reticle.model.request import Request
from reticle.verdict.case import Case
from reticle.verdict.writes.refusals import Refusal, refusals_among, was_retried


def failures(case: Case) -> List[Request]:
    """Those that got 400 or above or failed, and that no retry is known to have put right."""
    own = _whole_record(case.evidence)
    failed = [each for each in own if each.went_wrong and counts(each, case.evidence) and not case.expects(each)]
    return [each for each in failed if not was_retried(each, own)]


def refusals(case: Case) -> List[Refusal]:
    refused = refusals_among(_whole_record(case.evidence))
    return [each for each in refused if counts(each.request, case.evidence) and not case.expects(each.request)]


def is_failed_write(request: Request) -> bool:
    """Whether it got a 5xx, or failed on the network before its answer or during it."""
    return request.is_write and request.went_wrong and (request.error is not None or (request.status or 0) >= 500)


def counts(request: Request, evidence: Evidence) -> bool:
    """Whether the way in which a request ended can be held against the action."""
    return (
        not request.repeat
        and (request.ended or 0) > evidence.excused
        and evidence.site.is_first_party(request.url)
        and not evidence.site.ignores(request)
    )


def _whole_record(evidence: Evidence) -> List[Request]:
    """The action's requests; or none if some were dropped, as one of those may have been a retry that worked."""
    if any(gap.kind in ("", "request") and gap.action == evidence.action and not gap.why for gap in evidence.gaps):
        return []
    return evidence.own(evidence.requests)
