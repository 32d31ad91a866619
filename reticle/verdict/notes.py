"""What else went wrong, and is only noted."""

from typing import List, Sequence

from reticle.model.event import ConsoleLine, Event
from reticle.model.evidence import Evidence
from reticle.model.request import Request
from reticle.schema import brief

_MAX_NOTES = 4


def lesser_faults(evidence: Evidence, told: Sequence[Event]) -> List[str]:
    """Those of the action's own work, and writes that failed behind it. `told` are in the verdict's reason already."""
    site = evidence.site

    def describe(event: Event) -> str:
        if isinstance(event, ConsoleLine):
            return f"console error {brief(event.text, 200)}"
        return site.describe(event) if isinstance(event, Request) else ""

    faults: List[Event] = [each for each in evidence.own(evidence.requests) if _is_amiss(each)]
    faults += [line for line in evidence.own(evidence.of(ConsoleLine)) if line.level == "error"]
    said = set(map(describe, told))
    notes = [note for note in map(describe, faults) if note not in said]
    failed = [each for each in evidence.window(evidence.requests) if each.is_write and each.went_wrong]
    behind = [each for each in failed if each.action != evidence.action and site.is_first_party(each.url)]
    notes += [f"in the background, {site.describe(each)}" for each in behind[:1]]
    return capped(list(dict.fromkeys(notes)), _MAX_NOTES)


def capped(lines: Sequence[str], most: int) -> List[str]:
    more = len(lines) - most
    return list(lines[:most]) + ([f"and {more} more; see reticle_observe"] if more > 0 else [])


def _is_amiss(request: Request) -> bool:
    return request.went_wrong or bool(request.is_write and request.ended and request.status is None)
