"""The judge. Its rules are tried in order, and the first that applies gives the verdict."""

from typing import Optional, Sequence

from reticle.model.claim import Claim
from reticle.model.evidence import Evidence
from reticle.model.verdict import NO, Verdict
from reticle.verdict import rules
from reticle.verdict.case import Case
from reticle.verdict.notes import lesser_faults
from reticle.verdict.writes.refusals import refusal_of, was_retried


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
        verdict = verdict._replace(stack=_likeliest_cause(evidence))
    return verdict._replace(rule=name, notes=notes)


def _likeliest_cause(evidence: Evidence) -> Sequence[str]:
    """The call stack of the app's first request that failed or was refused, and that no retry put right."""
    site, own = evidence.site, evidence.own(evidence.requests)
    failed = (each for each in own if (each.went_wrong or refusal_of(each)) and site.is_first_party(each.url))
    return next((each.stack for each in failed if not site.ignores(each) and not was_retried(each, own)), ())
