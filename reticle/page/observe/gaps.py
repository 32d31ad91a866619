"""What the probe cannot see for itself: fetched from the browser where it can be, and otherwise owned up to."""

from typing import List, Sequence

from reticle.model.event import Download, Event, WorkerWoken
from reticle.model.evidence import Gap
from reticle.model.network.body import Body
from reticle.model.steps.claim import Predicate
from reticle.page.evidence import downloads
from reticle.page.evidence.requests.tracked import TrackedRequest
from reticle.page.page import Page

_MAX_BODY = 256 * 1024


def fetch_bodies(page: Page, leaves: Sequence[Predicate], requests: Sequence[TrackedRequest]) -> None:
    """Ask the browser for the responses of documents and workers, if a claim or a refusal may be in them."""
    for request in requests:
        if request.received is not None or request.probe_follows or not request.wire or request.wire.phase != "end":
            continue
        is_wanted = (request.is_write and request.via == "worker" and request.action == page.window.action) or any(
            leaf.needs_body(request) for leaf in leaves
        )
        text = page.channel.response_body(request.wire.id) if is_wanted else None
        if text is not None:
            body = Body(text[:_MAX_BODY], len(text) > _MAX_BODY)
            page.requests.bodies.keep(request, "received", body)


def fetch_downloads(page: Page, leaves: Sequence[Predicate], events: Sequence[Event]) -> None:
    """Search each downloaded file for the texts that the claim asks about and that were not yet looked for."""
    for download in [event for event in events if isinstance(event, Download) and event.path]:
        known = download.content.found if download.content else {}
        sought = {text for text in (leaf.text_sought_in(download) for leaf in leaves) if text and text not in known}
        if not sought:
            continue
        file = page.channel.downloaded(download.path)
        if file is None:
            download.path = ""  # It is not tried again.
        else:
            search = downloads.search(file, sought, page.redactor)
            download.content = search._replace(found={**known, **search.found})


def off_the_wire(page: Page, events: Sequence[Event], requests: Sequence[TrackedRequest]) -> List[Gap]:
    """Return a gap for each thing that only a driven browser could have seen."""
    if page.channel.sees_wire:
        return []
    gaps = [_gap(event, "a worker's requests") for event in events if isinstance(event, WorkerWoken)]
    gaps.append(Gap(Download.kind, "", page.now(), None, "the user's own tab cannot see downloads; use --drive"))
    for request in requests:
        ended_unseen = request.ended and request.status is None and request.error is None
        if request.is_write and ended_unseen and page.site.is_first_party(request.url):
            gaps.append(_gap(request, f"the status of {page.site.short(request.url)}"))
    return gaps


def _gap(event: Event, what: str) -> Gap:
    return Gap("request", "", event.cursor, event.action, f"the user's own tab cannot see {what}; use --drive")
