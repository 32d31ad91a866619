"""Lists what went wrong in an action's own work. Live calls, late faults, replays and trials all ask here."""

from typing import List, Optional, Sequence

from reticle.model.event import ConsoleLine, Message, Outgoing
from reticle.model.evidence import Evidence
from reticle.model.request import Request
from reticle.model.site import Site
from reticle.model.verdict import Fault, FaultKind
from reticle.redact import MASK
from reticle.schema import Json, brief
from reticle.traffic.outcome import Outcome
from reticle.traffic.routes import lasting_part
from reticle.verdict import writes

_NAMING_CHARACTERS = 60


def faults_of(evidence: Evidence) -> List[Fault]:
    """Return the faults that the `ignore` setting does not match, and that no retry is known to have put right."""
    site = evidence.site
    faults = [fault_of_error(line) for line in evidence.own(evidence.of(ConsoleLine)) if is_uncaught(line, site)]
    if any(gap.kind in ("", "request") and gap.action == evidence.action and not gap.why for gap in evidence.gaps):
        return faults  # A request that was dropped may have been a retry that worked.
    reads = [request for request in writes.own_requests(evidence) if not request.is_write]
    sent: List[Outgoing] = [*evidence.own(evidence.requests), *evidence.own(evidence.of(Message))]
    for subject in [*writes.own_writes(evidence), *reads]:
        kind = _kind_of(subject, evidence)
        was_retried = kind and writes.was_retried(subject, sent)
        if kind and not was_retried:
            fact = writes.describe(subject, site)
            naming = _naming(subject)
            faults.append(Fault(kind, subject, fact, subject.ended or 0, subject.stack, naming, was_retried is None))
    return faults


def of_kind(faults: Sequence[Fault], *kinds: FaultKind) -> List[Fault]:
    return [fault for fault in faults if fault.kind in kinds]


def is_uncaught(error: ConsoleLine, site: Site) -> bool:
    is_first_party = not error.foreign and (not error.stack or any(map(site.is_first_party, error.stack)))
    return error.uncaught and is_first_party and not site.ignores(error)


def _kind_of(subject: Outgoing, evidence: Evidence) -> Optional[FaultKind]:
    if not isinstance(subject, Request) or subject.is_write:
        if writes.outcome_of(subject) is Outcome.FAILED:
            return FaultKind.FAILED_WRITE
        if writes.is_refused(subject):
            return FaultKind.REFUSED_WRITE
    if isinstance(subject, Request) and subject.went_wrong and subject.via != "asset":
        is_the_page = subject.status is not None and subject in evidence.documents[-1:]
        return FaultKind.FAILED_PAGE if is_the_page else FaultKind.FAILED_READ
    return None


def fault_of_error(error: ConsoleLine) -> Fault:
    words = _opening_of(error.text)
    naming = {"kind": "console", "level": "error", **({"contains": words} if words else {})}
    fact = f"the app threw {brief(error.text, 200)}"
    return Fault(FaultKind.UNCAUGHT_ERROR, error, fact, error.cursor, error.stack, naming)


def _naming(subject: Outgoing) -> Json:
    if not isinstance(subject, Request):
        sign = "error" if isinstance(subject, Message) and "error" in subject.reply else "false"
        return {"kind": "message", "direction": "in", "contains": _opening_of(subject.answer.message) or sign}
    ending = {"status": subject.status} if subject.has_error_status else {"ok": False}
    return {"kind": "net", "method": subject.method, "urlContains": lasting_part(subject), **ending}


def _opening_of(text: str) -> str:
    """Return as much of a text's start as a claim can look for."""
    return str(text).partition(MASK)[0].partition("\n")[0][:_NAMING_CHARACTERS].strip()
