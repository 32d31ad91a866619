"""What each rule of the judge is given, and the usual ways to answer it."""

from typing import List, NamedTuple, Optional, Sequence

from reticle.model.event import Event
from reticle.model.evidence import Evidence
from reticle.model.network.request import Request
from reticle.model.steps.claim import Claim
from reticle.model.trace import ServerWork
from reticle.model.verdict import NO, UNKNOWN, YES, Fault, FaultKind, Finding, Reason, Verdict
from reticle.redact import excerpt
from reticle.verdict.faults import faults_of, of_kind

IF_MEANT = "if that is meant, add ifIntended to the claim in reticle_assert, or put it in the ignore setting"
_BODY_CHARACTERS = 200


class Case(NamedTuple):
    claim: Optional[Claim]  # None for a step with no claim, of which only the own work is judged.
    finding: Finding
    evidence: Evidence
    all_faults: Sequence[Fault]  # Less those that the claim expects, and those that a verdict has already given.

    @classmethod
    def of(cls, claim: Optional[Claim], evidence: Evidence) -> "Case":
        faults = [fault for fault in faults_of(evidence) if fault.at > evidence.reported_until]
        if claim is None:
            return cls(None, Finding(YES, ""), evidence, faults)
        return cls(
            claim, claim.weigh(evidence), evidence, [fault for fault in faults if not claim.expects(fault.subject)]
        )

    @property
    def is_met(self) -> bool:
        return self.finding.truth == YES

    @property
    def is_over(self) -> bool:
        return not self.evidence.pending

    def may_be_put_right(self, fault: Fault) -> bool:
        """Return whether a later timer may put a fault right. A page knows nothing of what its server lost."""
        return self.evidence.more_to_come and not isinstance(fault.subject, ServerWork)

    def faults(self, *kinds: FaultKind) -> List[Fault]:
        return of_kind(self.all_faults, *kinds)

    def expects(self, event: Event) -> bool:
        return self.claim is not None and self.claim.expects(event)

    def as_found(self, verified: str, final: bool) -> Verdict:
        found = self.finding
        reason = Reason(found.fact, subjects=found.subjects)
        return Verdict(verified, reason, final, stack=found.stack, details=found.details)

    def in_doubt(self, doubt: str, final: bool, advice: str = "") -> Verdict:
        return Verdict(UNKNOWN, Reason(self.finding.fact, "", doubt, advice, self.finding.subjects), final)

    def at_fault(self, fault: Fault, final: bool, fact: str = "", advice: str = "") -> Verdict:
        """Return a no, whatever was found of the claim. `fact` says more than the fault's own."""
        fact, subject = fact or fault.fact, fault.subject
        spoke_for_yes = self.is_met and not self.finding.fleeting and self.finding.fact != fact
        despite = self.finding.fact if spoke_for_yes else ""
        subjects = (subject, *(self.finding.subjects if despite else ()))
        reason = Reason(fact, despite, "", advice if self.is_met else "", subjects)
        is_quoted = fault.kind is not FaultKind.REFUSED_WRITE
        received = subject.received if is_quoted and isinstance(subject, Request) else None
        body = excerpt(received.text, _BODY_CHARACTERS) if received else ""
        details = {"received": body} if body.strip("{} ") else {}
        return Verdict(NO, reason, final, stack=fault.stack, details=details, fault=fault)

    def doubted_by(self, fault: Fault, final: bool, doubt: str) -> Verdict:
        """Return an unknown, for a fault of which we cannot tell whether the claim expects it."""
        reason = Reason(self.finding.fact, "", doubt, IF_MEANT, (fault.subject,))
        return Verdict(UNKNOWN, reason, final, stack=fault.stack, fault=fault)
