"""What else went wrong, and is only noted."""

from typing import List, Sequence

from reticle.model.event import ConsoleLine, Event, Message, Outgoing
from reticle.model.evidence import Evidence
from reticle.model.network.request import Request
from reticle.model.verdict import YES, Verdict
from reticle.redact import quote
from reticle.traffic.routes import route_of
from reticle.verdict.facts import server_work, writes

_MAX_NOTES = 4


def lesser_faults(evidence: Evidence, verdict: Verdict) -> List[str]:
    """Return what went wrong in the action's own work, or behind it, and is not in the verdict's reason."""
    site = evidence.site

    def describe(event: Event) -> str:
        if isinstance(event, ConsoleLine):
            return f"console error {quote(event.text, 200)}"
        return writes.describe(event, site) if isinstance(event, Outgoing) else ""

    amiss: List[Event] = [request for request in evidence.own(evidence.requests) if _is_amiss(request)]
    amiss += [message for message in evidence.own(evidence.of(Message)) if message.answer.is_error]
    amiss += [line for line in evidence.own(evidence.of(ConsoleLine)) if line.level == "error"]
    # A claim's own fact gives a request's status, which says nothing of a refusal by other means.
    told = [event for event in verdict.reason.subjects if not isinstance(event, Request) or event.went_wrong]
    said = {describe(event) for event in [*told, *([verdict.fault.subject] if verdict.fault else [])]}
    notes = [note for note in map(describe, amiss) if note not in said and note not in verdict.reason.fact]
    if not verdict.fault:
        lost = [work for work in server_work.losses(evidence) if work not in verdict.reason.subjects]
        notes += [server_work.describe(work) for work in lost]
    now = server_work.wrote(evidence) if verdict.verified == YES else None
    if now is not None:
        notes += [
            f"nothing was written to {table}, as it was when recorded"
            for table in evidence.recorded_rows
            if table not in now
        ]
    failed = [request for request in evidence.window(evidence.requests) if request.is_write and request.went_wrong]
    behind = [write for write in failed if write.action != evidence.action and site.is_first_party(write.url)]
    notes += [f"in the background, {site.describe(write)}" for write in behind[:1]]
    return capped(list(dict.fromkeys(notes)), _MAX_NOTES)


def missing_requests(evidence: Evidence) -> str:
    """Return a word on an action that sent nothing, or on a recorded write that it did not make."""
    if evidence.action is None or evidence.unfinished or evidence.gaps:
        return ""
    made = [request for request in evidence.own(evidence.requests) if not request.is_resource]
    routes = {route_of(request) for request in made if request.is_write}
    missing = [route for route in evidence.recorded if route not in routes]
    was_silent = not made and not evidence.own(evidence.of(Message))
    said = ["the action sent no request"] if was_silent else []
    if missing:
        said.append(f"the recorded write {missing[0]} is missing")
    return ", and ".join(said)


def capped(lines: Sequence[str], most: int) -> List[str]:
    more = len(lines) - most
    return list(lines[:most]) + ([f"and {more} more; see reticle_observe"] if more > 0 else [])


def _is_amiss(request: Request) -> bool:
    if request.went_wrong or not request.is_write:
        return request.went_wrong
    answer = request.answer
    has_ended_unseen = request.ended and request.status is None
    return bool(
        has_ended_unseen or answer.is_error or answer.remark or answer.is_unreadable or writes.is_refused(request)
    )
