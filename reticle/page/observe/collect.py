"""Puts the evidence together, from one survey of the frames and all that the page and its server have reported."""

from typing import List, Optional, Sequence

from reticle.base.deadline import Deadline
from reticle.model.event import Event, Message
from reticle.model.evidence import Evidence, Work
from reticle.model.network.request import Request
from reticle.model.server import ServerLine
from reticle.model.trace import Trace
from reticle.page.evidence import forms
from reticle.page.frames import Survey
from reticle.page.observe import gaps
from reticle.page.observe.pending import Observation, server_logging
from reticle.page.observe.watch import Watch
from reticle.page.page import Page
from reticle.page.read import build_errors

_END_MARK_SECONDS = 0.01
_STALE_CURSOR = "`since` is from a daemon, a browser or a page that is gone; act again"


def collect(
    page: Page, watch: Watch, survey: Survey, pending: Sequence[Work], started: int, asked_since: Optional[int]
) -> Evidence:
    """Return the evidence since the cursor that the agent asked for, or else since `started`."""
    window = page.window
    since = started if asked_since is None else asked_since
    earliest = min([since, window.action, *(leaf.since for leaf in watch.leaves if leaf.since is not None)])
    events, requests = page.journal.events(earliest), page.requests.since(earliest)
    gaps.fetch_bodies(page, watch.leaves, requests)
    gaps.fetch_downloads(page, watch.leaves, events)
    is_gone = asked_since is not None and 0 < asked_since < page.journal.watched_since
    output, wants_output = page.server.output, any(leaf.kind == ServerLine.kind for leaf in watch.leaves)
    server_lines = output.lines(earliest) if wants_output else []
    trace = _trace(page, requests, events)
    on_server = page.traces.pending(trace, window.action) if window.is_action else []
    return Evidence(
        site=page.site,
        since=since,
        watched_since=page.journal.watched_since,
        action=window.action if window.is_action and since <= window.since else None,
        reported_until=window.reported_until if asked_since is None else 0,
        input=window.input,
        typed=window.typed,
        recorded=window.recorded.writes,
        recorded_rows=window.recorded.rows,
        recorded_typed_into=window.recorded.typed_into,
        trace=trace,
        events=events,
        requests=requests,
        documents=page.documents(earliest),
        server_lines=server_lines,
        why_no_server_lines=output.why_no_lines(since) if wants_output else "",
        gaps=[*page.journal.gaps(earliest), *output.gaps(earliest), *gaps.off_the_wire(page, events, requests)],
        readings=watch.readings(survey),
        before=watch.before,
        data=watch.data,
        data_before=watch.data_before,
        seen=frozenset(sighting.index for sighting in watch.sightings(events)),
        pending=[*pending, *on_server, *(server_logging(page) if wants_output else ())],
        unreadable_frames=survey.unreadable_frames,
        emulation=page.channel.emulation,
        build_error=build_errors.shown(page, survey),
        unavailable=page.unavailable or (_STALE_CURSOR if is_gone else ""),
    )


def note_invalid_fields(page: Page, survey: Survey, frames: Sequence[Observation]) -> List[str]:
    """Return the fields that the action has had marked invalid, and tell a form's post if it came back so."""
    window = page.window
    invalid = [field for frame in frames for field in frame.invalid]
    if not invalid or not window.is_action:
        return []
    posts = [document for document in page.documents(window.since) if document.is_write]
    if posts and survey.answers[0].doc != window.doc:
        forms.mark_if_returned(posts[-1], frames[0].invalid, window.invalid_before)
    return forms.newly_invalid(invalid, window.invalid_before)


def _trace(page: Page, requests: Sequence[Request], events: Sequence[Event]) -> Trace:
    """Return what the server did. A request's end mark comes just after its answer, so it is given a moment."""
    window = page.window
    sent = [*requests, *(event for event in events if isinstance(event, Message))]
    patience = Deadline(_END_MARK_SECONDS)
    while True:
        trace = page.traces.trace(sent, page.site, window.typed, window.action)
        answered = [served for served in trace.served if isinstance(served.carrier, Request) and served.carrier.ended]
        if patience.passed or not any(served.is_running for served in answered) or not window.is_action:
            return trace
        page.server.units.news.clear()
        page.server.units.news.wait(patience.left)
