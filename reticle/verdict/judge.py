"""The judge. Its rules are tried in order, and the first that applies gives the verdict."""

from typing import Optional

from reticle.model.claim import Claim
from reticle.model.evidence import Evidence
from reticle.model.verdict import NO, Verdict
from reticle.verdict import rules
from reticle.verdict.case import Case
from reticle.verdict.notes import lesser_faults
from reticle.verdict.writes.refusals import refusal_of


def judge(claim: Optional[Claim], evidence: Evidence) -> Verdict:
    """With no claim, a yes says only that nothing went wrong in the action's own work."""
    case = Case.of(claim, evidence)
    name, verdict = next((name, verdict) for name, rule in rules.RULES.items() for verdict in [rule(case)] if verdict)
    notes = [
        *case.finding.notes,
        *verdict.notes,
        *lesser_faults(evidence, verdict.reason.subjects, name in ("refused_write", "undone")),
    ]
    if verdict.verified == NO and not verdict.stack:
        # A request that was turned down is the likeliest reason for a claim that was not met.
        failed = [each for each in evidence.own(evidence.requests) if each.went_wrong or refusal_of(each)]
        verdict = verdict._replace(stack=failed[0].stack if failed else ())
    return verdict._replace(rule=name, notes=notes)
