"""Verdicts on steps that had no claim to judge, or that never came to be judged.

They are here so that nothing outside `verdict/` says yes, no or unknown.
"""

from typing import List, Optional, Sequence

from reticle.base.schema import Json
from reticle.model.event import Outgoing
from reticle.model.evidence import Evidence
from reticle.model.screen.build_error import BuildError
from reticle.model.trace import ServerWork
from reticle.model.verdict import NO, UNKNOWN, YES, FaultKind, Reason, Verdict
from reticle.verdict.faults import faults_of, of_kind

_ERROR_STATUS = 400


def not_judged(fact: str, advice: str = "") -> Verdict:
    """Return the verdict on a step that time, a lost page or an error of ours kept from being judged."""
    return Verdict(UNKNOWN, Reason(fact, advice=advice))


def signed_out(path: str, fact: str) -> Verdict:
    """Return the verdict on a step of a flow that was sent to sign in, where it was not meant to be."""
    advice = "give the flow a set-up flow that signs in, or find what ended its login"
    return Verdict(UNKNOWN, Reason(f"it landed on the sign-in page {path}, where {fact.rstrip('.')}", advice=advice))


def not_possible(fact: str, source: Optional[str] = None) -> Verdict:
    """Return the verdict on a step of a flow that the app does not let a person take."""
    return Verdict(NO, Reason(fact), source=source)


def taken(notes: Sequence[str] = ()) -> Verdict:
    """Return the verdict on a step that claims nothing and does no work of its own, such as setting a mock."""
    return Verdict(YES, Reason(""), notes=notes)


def nothing_claimed(verdict: Verdict, effects: Json) -> Verdict:
    """Return the verdict on a lone action with no claim, which is never yes."""
    if verdict.verified != YES:
        return verdict
    return verdict._replace(
        verified=UNKNOWN, reason=Reason("nothing was claimed", advice='pass "until"'), details=effects
    )


def does_not_compile(error: BuildError, final: bool = True) -> Verdict:
    # Vite may leave its overlay up after a fix that needs no hot update.
    return Verdict(NO, Reason(error.fact, advice="fix it, and reload if this stays"), final, source=error.source)


def of_load(
    url: str, status: Optional[int], expected: Optional[int], build_error: Optional[BuildError]
) -> Optional[Verdict]:
    """Return the verdict on a flow's navigation, or None if nothing speaks against it."""
    if (status or 0) < _ERROR_STATUS or status == expected:
        return None
    return does_not_compile(build_error) if build_error else Verdict(NO, Reason(f"{url} got {status}"))


def of_late_fault(fact: str, source: Optional[str]) -> Verdict:
    """Return the verdict that takes the place of a step's own, once its work has gone wrong after all."""
    return Verdict(NO, Reason(f"later, {fact}"), source=source)


def of_sequence(proofs: Sequence[Verdict]) -> Verdict:
    """Return the verdict on steps that all passed. `proofs` are those of the steps that had a claim."""
    last = proofs[-1].reason
    return Verdict(
        YES, Reason(f"all {len(proofs)} claims hold; the last: {last}") if proofs[1:] else last, wrote=proofs[-1].wrote
    )


def of_many(failed: int, unproved: int, reason: Reason) -> Verdict:
    """Return the verdict on a suite's flows or a crawl's pages."""
    if failed:
        return Verdict(NO, reason)
    return Verdict(UNKNOWN if unproved else YES, reason)


def writes_to_retry(verdict: Verdict, evidence: Evidence) -> List[Outgoing]:
    """Return the writes that later steps would have to retry, to take back the verdict on a step with no claim."""
    if not verdict.fault or verdict.fault.kind not in (FaultKind.FAILED_WRITE, FaultKind.REFUSED_WRITE):
        return []
    faults = of_kind(faults_of(evidence), FaultKind.FAILED_WRITE) or [verdict.fault]
    subjects = [fault.subject for fault in faults]
    if any(isinstance(subject, ServerWork) for subject in subjects):
        return []  # A retry that gets a 200 would not show that the server stored it this time.
    return [subject for subject in subjects if isinstance(subject, Outgoing)]
