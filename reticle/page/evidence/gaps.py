"""What the probe cannot see for itself: fetched from the browser where it can be, and otherwise owned up to."""

from typing import List, Sequence

from reticle.page.evidence.requests import Record
from reticle.page.page import Page
from reticle.verdict.claims import Claim
from reticle.verdict.evidence import Body, Event, Evidence, Gap
from reticle.verdict.happened import is_addressed

_MAX_BODY = 256 * 1024


def fetch_bodies(page: Page, leaves: Sequence[Claim], requests: Sequence[Record]) -> None:
    """Ask the browser for the responses of documents and workers, if a claim is about them."""
    wanted = [leaf.keys for leaf in leaves if leaf.kind == "net" and {"bodyContains", "json"} & set(leaf.keys)]
    for record in requests:
        is_missing = record.received is None and not record.probe_follows
        if (
            record.wire
            and record.wire.phase == "end"
            and is_missing
            and any(is_addressed(record, keys) for keys in wanted)
        ):
            text = page.channel.response_body(record.wire.id)
            if text is not None:
                body = Body(page.redactor.text(text[:_MAX_BODY]), len(text) > _MAX_BODY)
                page.intake.traffic.keep_body(record, "received", body)


def off_the_wire(page: Page, events: Sequence[Event], requests: Sequence[Record]) -> List[Gap]:
    """What only a driven browser could have seen."""
    if page.channel.sees_wire:
        return []
    words = Evidence(page.url, 0, first_party=page.settings.first_party)
    gaps = [_gap(event, "a worker's requests") for event in events if event.kind == "worker"]
    for request in requests:
        ended_unseen = request.ended and request.status is None and request.error is None
        if request.is_write and ended_unseen and words.is_first_party(request.url):
            gaps.append(_gap(request, f"the status of {words.short(request.url)}"))
    return gaps


def _gap(event: Event, what: str) -> Gap:
    return Gap("request", "", event.cursor, event.action, f"the user's own tab cannot see {what}; use --drive")
