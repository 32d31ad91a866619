"""Lists what went wrong in an action's own work. Live calls, late faults, replays and trials all ask here."""

from typing import List, Optional, Sequence

from reticle.base.schema import Json
from reticle.model.event import ConsoleLine, Message, Outgoing
from reticle.model.evidence import Evidence
from reticle.model.network.request import Request
from reticle.model.network.site import Site
from reticle.model.trace import COMMITTED, Mail, ServerWork, ServiceCall, Statement
from reticle.model.verdict import Fault, FaultKind
from reticle.redact import quote, start_before_secrets
from reticle.traffic.outcome import Outcome
from reticle.traffic.routes import lasting_part
from reticle.verdict.facts import server_work, writes

_NAMING_CHARACTERS = 60


def faults_of(evidence: Evidence) -> List[Fault]:
    """Return the faults that the `ignore` setting does not match, and that no retry is known to have put right."""
    site = evidence.site
    faults = [fault_of_error(line) for line in evidence.own(evidence.of(ConsoleLine)) if is_uncaught(line, site)]
    if any(gap.kind in ("", "request") and not gap.why for gap in evidence.own_gaps):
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
    return _with_the_servers(faults, sent, evidence)


def _with_the_servers(faults: List[Fault], sent: Sequence[Outgoing], evidence: Evidence) -> List[Fault]:
    """Add what the tracer saw. Where the page was told of a failure, that one fault stands for the server's too."""
    for loss in server_work.losses(evidence):
        carrier, has_crashed = loss.carrier, server_work.has_crashed(loss)
        assert carrier is not None
        if not _has_gone_well(carrier):
            if has_crashed:
                faults = [_as_a_crash(fault) if fault.subject is carrier else fault for fault in faults]
        elif not (server_work.may_store(carrier) and _was_sent_again(carrier, sent, evidence)):
            kind = FaultKind.FAILED_WRITE if has_crashed else FaultKind.REFUSED_WRITE
            fact = server_work.describe(loss)
            faults.append(Fault(kind, loss, fact, loss.ended or 0, carrier.stack, _naming_on_server(loss)))
    return [*faults, *(_fault_of_twin(twin, evidence) for twin in server_work.doubled(evidence))]


def _as_a_crash(fault: Fault) -> Fault:
    """Return a failed read as a failed write, which is how one counts if the server crashed on it."""
    return fault._replace(kind=FaultKind.FAILED_WRITE) if fault.kind is FaultKind.FAILED_READ else fault


def _fault_of_twin(twin: Statement, evidence: Evidence) -> Fault:
    inserts = [statement for statement in server_work.own_work(evidence, Statement) if statement.op == "insert"]
    count = sum(insert.times for insert in inserts if insert.table == twin.table and insert.fate == COMMITTED)
    naming = {"kind": "db", "op": "insert", "table": twin.table, "count": count}
    fact = f"the same values were inserted twice into {twin.table}"
    return Fault(FaultKind.DOUBLED_INSERT, twin, fact, twin.ended or 0, (), naming)


def _has_gone_well(carrier: Outgoing) -> bool:
    """Return whether the page was told of nothing amiss."""
    return writes.outcome_of(carrier) in (Outcome.WORKED, Outcome.UNKNOWN)


def _was_sent_again(carrier: Outgoing, sent: Sequence[Outgoing], evidence: Evidence) -> bool:
    """Return whether the same write was made once more, and stored something then."""
    stored_by = [statement.carrier for statement in server_work.own_work(evidence, Statement) if statement.has_stored]
    return bool(writes.was_retried(carrier, [write for write in sent if write in stored_by]))


def _naming_on_server(loss: ServerWork) -> Json:
    if isinstance(loss, Statement):
        ending = {"rows": 0} if loss.fate == COMMITTED else {"committed": False}
        return {"kind": "db", "op": loss.op, "table": loss.table, **ending}
    if isinstance(loss, Mail):
        return {"kind": "mail", **({"to": loss.to[0]} if loss.to else {}), "absent": True}
    words = loss.url.partition("?")[0] if isinstance(loss, ServiceCall) else loss.error.partition(":")[0]
    return {"kind": "server", "contains": _opening_of(words)}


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
    fact = f"the app threw {quote(error.text, 200)}"
    return Fault(FaultKind.UNCAUGHT_ERROR, error, fact, error.cursor, error.stack, naming)


def _naming(subject: Outgoing) -> Json:
    if not isinstance(subject, Request):
        sign = "error" if isinstance(subject, Message) and "error" in subject.reply else "false"
        return {"kind": "message", "direction": "in", "contains": _opening_of(subject.answer.message) or sign}
    ending = {"status": subject.status} if subject.has_error_status else {"ok": False}
    return {"kind": "net", "method": subject.method, "urlContains": lasting_part(subject), **ending}


def _opening_of(text: str) -> str:
    """Return as much of a text's start as a claim can look for."""
    return start_before_secrets(text).partition("\n")[0][:_NAMING_CHARACTERS].strip()
