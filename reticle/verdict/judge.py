"""The judge. Its rules are tried in order, and the first that applies gives the verdict."""

from typing import Optional

from reticle.model.evidence import Evidence
from reticle.model.steps.claim import Claim
from reticle.model.verdict import NO, Verdict
from reticle.verdict import notes, rules
from reticle.verdict.case import Case
from reticle.verdict.facts import server_work


def judge(claim: Optional[Claim], evidence: Evidence) -> Verdict:
    """Return the verdict. With no claim, a yes says only that nothing went wrong in the action's own work."""
    case = Case.of(claim, evidence)
    for name, rule in rules.RULES.items():
        verdict = rule(case)
        if verdict:
            return _completed(verdict._replace(rule=name, is_met=case.is_met), case)
    raise AssertionError("the last rule always applies")


def _completed(verdict: Verdict, case: Case) -> Verdict:
    if verdict.verified == NO and not verdict.stack:
        likeliest_cause = next((fault.stack for fault in case.all_faults if fault.stack), ())
        verdict = verdict._replace(stack=likeliest_cause)
    if verdict.verified == NO and not verdict.is_met and not verdict.fault and not verdict.source:
        verdict = verdict._replace(reason=verdict.reason._replace(cause=notes.missing_requests(case.evidence)))
    return verdict._replace(
        wrote=server_work.wrote(case.evidence),
        notes=[*case.finding.notes, *verdict.notes, *notes.lesser_faults(case.evidence, verdict)],
    )
