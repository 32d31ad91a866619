"""Which of an action's faults count when they come after its verdict, with no claim to weigh them against."""

from typing import List

from reticle.model.event import Outgoing
from reticle.model.evidence import Evidence
from reticle.model.trace import ServerWork
from reticle.model.verdict import Fault, FaultKind
from reticle.verdict import guesses
from reticle.verdict.facts import server_work, writes
from reticle.verdict.faults import faults_of, of_kind


def late_faults(evidence: Evidence) -> List[Fault]:
    """Return the uncaught errors and the failed or refused writes that became known after `evidence.reported_until`."""
    faults = of_kind(faults_of(evidence), FaultKind.UNCAUGHT_ERROR, FaultKind.FAILED_WRITE, FaultKind.REFUSED_WRITE)
    late = [fault for fault in faults if fault.at > evidence.reported_until and not fault.may_be_retried]
    return [fault for fault in late if not _may_be_harmless(fault, evidence)]


def _may_be_harmless(fault: Fault, evidence: Evidence) -> bool:
    """Return whether it is the refusal of a write that may only be logging.

    In time for the verdict, that would have given an unknown. A late fault can only be a no.
    """
    write = fault.subject
    if fault.kind is not FaultKind.REFUSED_WRITE or not isinstance(write, Outgoing) or evidence.site.strict:
        return False
    if isinstance(write, ServerWork) and write.carrier:
        return not server_work.may_store(write.carrier) or guesses.looks_like_logging(write.carrier)
    return guesses.looks_like_logging(write) and not writes.typed_in(write, evidence)
