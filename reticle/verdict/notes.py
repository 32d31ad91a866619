"""What else went wrong, and is only noted."""

from typing import List, Sequence

from reticle.model.event import ConsoleLine, Event, Message, Outgoing
from reticle.model.evidence import Evidence
from reticle.model.network.request import Request
from reticle.model.network.site import Site
from reticle.model.verdict import YES, Verdict
from reticle.redact import quote
from reticle.traffic.routes import route_of
from reticle.verdict.facts import server_work, writes

_MAX_NOTES = 4


def lesser_faults(evidence: Evidence, verdict: Verdict) -> List[str]:
    """Return what went wrong in the action's own work, or behind it, and is not in the verdict's reason."""
    notes = [*_in_the_page(evidence, verdict), *_on_the_server(evidence, verdict), *_in_the_background(evidence)]
    return capped(list(dict.fromkeys(notes)), _MAX_NOTES)


def _in_the_page(evidence: Evidence, verdict: Verdict) -> List[str]:
    amiss: List[Event] = [request for request in evidence.own(evidence.requests) if _is_amiss(request)]
    amiss += [message for message in evidence.own(evidence.of(Message)) if message.answer.is_error]
    amiss += [line for line in evidence.own(evidence.of(ConsoleLine)) if line.level == "error"]
    said = {_describe(event, evidence.site) for event in _told_by(verdict)}
    notes = [_describe(event, evidence.site) for event in amiss]
    return [note for note in notes if note not in said and note not in verdict.reason.fact]


def _told_by(verdict: Verdict) -> List[Event]:
    """Return the events whose trouble the reason tells. It gives a 200 as a 200, even if its body is a refusal."""
    told = [event for event in verdict.reason.subjects if not isinstance(event, Request) or event.went_wrong]
    return [*told, verdict.fault.subject] if verdict.fault else told


def _describe(event: Event, site: Site) -> str:
    if isinstance(event, ConsoleLine):
        return f"console error {quote(event.text, 200)}"
    return writes.describe(event, site) if isinstance(event, Outgoing) else ""


def _on_the_server(evidence: Evidence, verdict: Verdict) -> List[str]:
    notes = []
    if not verdict.fault:
        lost = [work for work in server_work.losses(evidence) if work not in verdict.reason.subjects]
        notes += [server_work.describe(work) for work in lost]
    rows = server_work.wrote(evidence) if verdict.verified == YES else None
    if rows is not None:
        unwritten = [table for table in evidence.recorded_rows if table not in rows]
        notes += [f"nothing was written to {table}, as it was when recorded" for table in unwritten]
    return notes


def _in_the_background(evidence: Evidence) -> List[str]:
    """Return a note on the first write that failed meanwhile and was not the action's."""
    site = evidence.site
    for write in evidence.window(evidence.requests):
        if write.is_write and write.went_wrong and write.action != evidence.action and site.is_first_party(write.url):
            return [f"in the background, {site.describe(write)}"]
    return []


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
