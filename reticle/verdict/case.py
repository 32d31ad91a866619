"""What each rule of the judge is given, and the usual ways to answer it."""

from typing import NamedTuple, Optional

from reticle.model.claim import Claim
from reticle.model.event import Event
from reticle.model.evidence import Evidence
from reticle.model.request import Request
from reticle.model.verdict import NO, UNKNOWN, YES, Finding, Reason, Verdict

_BODY_CHARACTERS = 200


class Case(NamedTuple):
    claim: Optional[Claim]  # None for a step with no claim, of which only the own work is judged.
    finding: Finding
    evidence: Evidence

    @classmethod
    def of(cls, claim: Optional[Claim], evidence: Evidence) -> "Case":
        return cls(claim, claim.weigh(evidence) if claim else Finding(YES, ""), evidence)

    @property
    def is_met(self) -> bool:
        return self.finding.truth == YES

    @property
    def is_over(self) -> bool:
        return not self.evidence.pending

    def expects(self, fault: Event) -> bool:
        return self.claim is not None and self.claim.expects(fault)

    def as_found(self, verified: str, final: bool) -> Verdict:
        found = self.finding
        reason = Reason(found.fact, subjects=found.subjects)
        return Verdict(verified, reason, final, stack=found.stack, details=found.details)

    def in_doubt(self, doubt: str, final: bool, advice: str = "") -> Verdict:
        return Verdict(UNKNOWN, Reason(self.finding.fact, "", doubt, advice, self.finding.subjects), final)

    def at_fault(self, fact: str, fault: Event, final: bool, advice: str = "") -> Verdict:
        """A no, whatever was found of the claim."""
        spoke_for_yes = self.is_met and not self.finding.fleeting and self.finding.fact != fact
        despite = self.finding.fact if spoke_for_yes else ""
        subjects = (fault, *(self.finding.subjects if despite else ()))
        verdict = Verdict(NO, Reason(fact, despite, "", advice, subjects), final, stack=getattr(fault, "stack", ()))
        answer = fault.received.text[:_BODY_CHARACTERS] if isinstance(fault, Request) and fault.received else ""
        return verdict._replace(details={"received": answer}) if answer.strip("{} ") else verdict


def how_to_expect(request: Request) -> str:
    """Advice for an agent that meant this request to end as it did."""
    key = f"status {request.status}" if request.went_wrong else '"ok": false'
    return f"if that is meant, claim it in a net with {key}, or add it to the ignore setting"
