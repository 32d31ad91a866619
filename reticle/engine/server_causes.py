"""Adds to a verdict what the app's server says of it: an exception as its cause, a line to fix, or a note."""

from typing import List, Optional, Sequence, Tuple

from reticle.engine.server_faults import ServerFault, fault_of, fault_of_traceback, may_have_raised, place_of
from reticle.model.event import Event
from reticle.model.evidence import Evidence
from reticle.model.network.request import Request
from reticle.model.server import Place, ServerLine
from reticle.model.trace import ServerWork
from reticle.model.verdict import YES, FaultKind, Verdict
from reticle.page.page import Page
from reticle.redact import excerpt
from reticle.verdict import steps
from reticle.verdict.facts import server_work

_NOTED = 2


def attach_server_error(verdict: Verdict, evidence: Evidence, page: Page) -> Verdict:
    """Put the server's exception and line in a verdict, and note the exceptions that it does not tell of."""
    verdict = _with_traced_lines(verdict, evidence, page)
    verdict, fault = _with_request_error(verdict, evidence, page)
    served = server_work.own_served(evidence)
    if evidence.action is None or (
        served and not any(entry.gap for entry in served)
    ):  # The tracer has told what was whose.
        return verdict
    since = max(evidence.since, evidence.reported_until)
    return verdict._replace(notes=[*verdict.notes, *_notes_since(since, page, fault.lines if fault else ())])


def _with_request_error(verdict: Verdict, evidence: Evidence, page: Page) -> Tuple[Verdict, Optional[ServerFault]]:
    """Return the verdict with the exception behind its failed request or its logged line, and that exception."""
    subjects = verdict.reason.subjects
    failed = _last_failed(subjects, page) or _last_failed(evidence.own(evidence.requests), page)
    fault = fault_of(failed, page) if failed else None
    logged = next((subject for subject in subjects if isinstance(subject, ServerLine) and subject.traceback), None)
    if logged and logged.traceback and not (fault and failed in subjects):
        fault = fault_of_traceback(logged.traceback, logged.folder, page, [logged])
        return verdict if verdict.verified == YES else _attach_server_line(verdict, fault), fault
    return _explain_by(verdict, failed, fault, page) if failed and fault else verdict, fault


def _last_failed(events: Sequence[Event], page: Page) -> Optional[Request]:
    failed = [event for event in events if isinstance(event, Request) and may_have_raised(event, page)]
    return failed[-1] if failed else None


def _explain_by(verdict: Verdict, failed: Request, fault: ServerFault, page: Page) -> Verdict:
    """Return the verdict with a request's exception as its cause, or as a note if it cannot be that."""
    is_subject = failed in verdict.reason.subjects
    if fault.is_known and verdict.verified != YES and (is_subject or _may_be_an_effect(verdict)):
        lead = "" if is_subject else f"{page.site.describe(failed)}, as "
        return _attach_server_line(verdict._replace(reason=verdict.reason._replace(cause=lead + fault.fact)), fault)
    return verdict._replace(notes=[*verdict.notes, f"{page.site.describe(failed)}: {fault}"])


def _with_traced_lines(verdict: Verdict, evidence: Evidence, page: Page) -> Verdict:
    """Point at the server's line for what the tracer saw, and note a SELECT that ran for each row."""
    notes = [
        f"one request ran the same SELECT from {statement.table} {count} times{_at(place_of(statement.frames, page))}"
        for statement, count in server_work.repeated_selects(evidence)[:_NOTED]
    ]
    verdict = verdict._replace(notes=[*verdict.notes, *notes])
    if verdict.verified == YES:
        return verdict
    blamed = [subject for subject in verdict.reason.subjects[:1] if isinstance(subject, ServerWork)]
    if not blamed and _may_be_an_effect(verdict):
        blamed = [loss for loss in server_work.losses(evidence) if loss.carrier not in verdict.reason.subjects][:1]
    if not blamed:
        return verdict
    place = place_of(blamed[0].blamed_frames, page) or place_of(blamed[0].frames, page)
    return _attach_server_line(verdict, ServerFault("", place))


def _at(place: Optional[Place]) -> str:
    return f", at {place}" if place else ""


def _may_be_an_effect(verdict: Verdict) -> bool:
    """Return whether a failed request may explain it, though it does not tell of one."""
    if verdict.fault:
        return verdict.fault.kind is FaultKind.UNCAUGHT_ERROR
    return not verdict.is_met and not verdict.source


def notes_on(evidence: Evidence, page: Page) -> List[str]:
    """Return what the server raised during work that gets no verdict."""
    return list(attach_server_error(steps.taken(), evidence._replace(action=page.window.action), page).notes)


def _notes_since(since: int, page: Page, told: Sequence[ServerLine] = ()) -> List[str]:
    """Return notes on the exceptions that the server logged after a cursor.

    Only time ties these to the action, so they are not faults.
    """
    said = {excerpt(line.traceback.exception) for line in told if line.traceback}
    found = {excerpt(line.traceback.exception): line for line in page.server.output.lines(since) if line.traceback}
    untold = [line for exception, line in found.items() if exception not in said][:_NOTED]
    return [f"meanwhile {fault_of_traceback(line.traceback, line.folder, page)}" for line in untold if line.traceback]


def _attach_server_line(verdict: Verdict, fault: ServerFault) -> Verdict:
    if not fault.source:
        return verdict
    caller = {"caller": verdict.source} if verdict.source else {}
    details = {name: value for name, value in verdict.details.items() if name != "received"}
    return verdict._replace(source=fault.source, details={**details, **caller})
