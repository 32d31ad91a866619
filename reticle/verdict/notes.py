"""What else went wrong, and is only noted."""

from typing import List, Sequence

from reticle.model.event import ConsoleLine, Event
from reticle.model.evidence import Evidence
from reticle.model.request import Request
from reticle.model.site import Site
from reticle.schema import brief
from reticle.verdict.writes.answers import is_unreadable
from reticle.verdict.writes.refusals import refusal_of

_MAX_NOTES = 4


def lesser_faults(evidence: Evidence, told: Sequence[Event], is_fault: bool) -> List[str]:
    """Those of the action's own work, and writes that failed behind it.

    `told` are in the verdict's reason already, and `is_fault` says that they are what made it a no.
    """
    site = evidence.site

    def describe(event: Event) -> str:
        if isinstance(event, ConsoleLine):
            return f"console error {brief(event.text, 200)}"
        return describe_request(event, site) if isinstance(event, Request) else ""

    faults: List[Event] = [each for each in evidence.own(evidence.requests) if _is_amiss(each)]
    faults += [line for line in evidence.own(evidence.of(ConsoleLine)) if line.level == "error"]
    # A claim's own fact gives a request's status, which says nothing of a refusal by other means.
    said = {describe(each) for each in told if is_fault or not isinstance(each, Request) or each.went_wrong}
    notes = [note for note in map(describe, faults) if note not in said]
    failed = [each for each in evidence.window(evidence.requests) if each.is_write and each.went_wrong]
    behind = [each for each in failed if each.action != evidence.action and site.is_first_party(each.url)]
    notes += [f"in the background, {site.describe(each)}" for each in behind[:1]]
    return capped(list(dict.fromkeys(notes)), _MAX_NOTES)


def capped(lines: Sequence[str], most: int) -> List[str]:
    more = len(lines) - most
    return list(lines[:most]) + ([f"and {more} more; see reticle_observe"] if more > 0 else [])


def _is_amiss(request: Request) -> bool:
    if request.went_wrong or not request.is_write:
        return request.went_wrong
    return bool((request.ended and request.status is None) or refusal_of(request) or is_unreadable(request))


def describe_request(request: Request, site: Site) -> str:
    refusal = refusal_of(request)
    if refusal:
        return refusal.describe(site)
    is_unread = request.succeeded and is_unreadable(request)
    return site.describe(request) + (
        ", and its body is too large or malformed to tell of a refusal" if is_unread else ""
    )
