"""Judges the parts of a claim that cost too much to read round after round: a fresh load, or an audit.

They are assumed to favour the claim until all its other parts hold and the action's work has ended. Then they are read.
"""

from typing import Dict, List, NamedTuple, Optional, Tuple

import gevent

from reticle.base.deadline import Deadline
from reticle.engine import persistence
from reticle.engine.command import Context
from reticle.model.evidence import Evidence
from reticle.model.steps.claim import Claim
from reticle.model.verdict import NO, UNKNOWN, YES, Verdict
from reticle.page.read import audit, source
from reticle.verdict.claims.bases import DeferredPredicate
from reticle.verdict.judge import judge
from reticle.verdict.predicates.audits import Audit, Audited
from reticle.verdict.predicates.persists import Persists

_PAUSE_SECONDS = 0.3


class Before(NamedTuple):
    """What those parts came to before the action, by the number of each."""

    held: Dict[int, bool] = {}  # noqa: RUF012
    audits: Dict[int, Audited] = {}  # noqa: RUF012


def read_before(claim: Optional[Claim], context: Context) -> Before:
    audits = {
        part.number: audit.run(part, context.page, context.deadline)
        for part in _parts_of(claim)
        if isinstance(part, Audit)
    }
    held = {
        part.number: persistence.holds_now(part, context) for part in _parts_of(claim) if isinstance(part, Persists)
    }
    return Before(held, audits)


def evaluate(
    verdict: Verdict, claim: Optional[Claim], evidence: Evidence, context: Context, before: Before
) -> Tuple[Verdict, Evidence]:
    """Return the verdict with those parts read, and the evidence with their readings."""
    is_open = verdict.verified == UNKNOWN and verdict.is_met and not (evidence.unfinished or evidence.unavailable)
    if not _parts_of(claim) or not (verdict.verified == YES or is_open):
        return verdict, evidence
    readings, flawed = dict(evidence.readings), []
    for part in _parts_of(claim):
        if isinstance(part, Persists):
            load = persistence.load(part, context)._replace(held_before=before.held.get(part.number))
            readings[part.number] = part.check(load, evidence)
        elif isinstance(part, Audit):
            now, earlier = audit.run(part, context.page, context.deadline), before.audits.get(part.number)
            readings[part.number] = part.check(now, earlier)
            flawed += part.new_flaws(now, earlier)
    evidence = evidence._replace(readings=readings)
    verdict = judge(claim, evidence)
    if verdict.verified == NO and flawed:
        element = context.page.refs.resolve(flawed[0].element.ref)
        verdict = verdict._replace(stack=(), source=source.of_element(context.page, element, context.deadline))
    return verdict, evidence


def evaluate_until_met(
    verdict: Verdict, claim: Optional[Claim], evidence: Evidence, context: Context, timeout: Deadline
) -> Tuple[Verdict, Evidence]:
    """Return what `evaluate` does, for a claim with no action.

    No own work says when the parts are ready to be read, so they are read until they hold or the time is up.
    """
    while True:
        found, with_readings = evaluate(verdict, claim, evidence, context, Before())
        if found is verdict or found.verified != NO or timeout.left < _PAUSE_SECONDS:
            return found, with_readings
        gevent.sleep(_PAUSE_SECONDS)


def _parts_of(claim: Optional[Claim]) -> List[DeferredPredicate]:
    return [leaf for leaf in claim.leaves() if isinstance(leaf, DeferredPredicate)] if claim else []
