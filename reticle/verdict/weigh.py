"""Weighs a whole claim as things stand, and says whether the action is what made it so."""

from reticle.schema import Json
from reticle.verdict import happened, standing
from reticle.verdict.claims import Claim
from reticle.verdict.evidence import Evidence
from reticle.verdict.logic import UNKNOWN, YES, Finding, all_of, any_of, negated


def is_presence(leaf: Claim) -> bool:
    """Whether a leaf says only that something shows, and so may be met by a toast that has since gone."""
    narrowed = leaf.keys.get("absent") or "count" in leaf.keys or "value" in leaf.keys
    return (
        leaf.kind in ("text", "element")
        and not narrowed
        and leaf.keys.get("state", "visible") in ("visible", "present")
    )


def weigh(claim: Claim, evidence: Evidence, affirmed: bool = True) -> Finding:
    if claim.kind == "not":
        return negated(weigh(claim.parts[0], evidence, not affirmed))
    if claim.parts:
        combine = all_of if claim.kind == "allOf" else any_of
        return combine([weigh(part, evidence, affirmed) for part in claim.parts])
    if claim.kind in happened.CHECKS:
        finding = happened.CHECKS[claim.kind]({**claim.keys, "number": claim.number}, evidence)
    else:
        finding = _weigh_reading(claim, evidence, affirmed)
    return _unless_unfinished(finding, evidence)


def _weigh_reading(leaf: Claim, evidence: Evidence, affirmed: bool) -> Finding:
    check = standing.CHECKS[leaf.kind]
    if leaf.number not in evidence.readings:
        return Finding(UNKNOWN, "the page could not be read")
    before = evidence.before.get(leaf.number)
    reading: Json = {**evidence.readings[leaf.number], "before": before, "blind": next(iter(evidence.blind), "")}
    if before and before.get("count") and "count" not in leaf.keys and not (affirmed and is_presence(leaf)):
        # It was rendered a moment ago, so it is not one of the rows that a virtual list leaves out.
        reading.pop("virtual", None)
    finding = check(leaf.keys, reading, evidence)
    earlier = check(leaf.keys, before, evidence).truth if before and _can_hold_before(leaf) else None
    showed = leaf.number in evidence.seen or reading.get("showedEarlier")
    if finding.truth != YES and showed and affirmed and is_presence(leaf) and earlier != YES:
        what = check(leaf.keys, {"count": 1}, evidence).why
        return Finding(YES, what, fresh=True, fleeting=True, notes=(f"{what} no longer: it came and went",))
    if earlier is None:
        return finding
    is_positive = affirmed != bool(leaf.keys.get("absent") or leaf.keys.get("count") == 0)
    return finding._replace(fresh=True if earlier != finding.truth else False if is_positive else None)


def _can_hold_before(leaf: Claim) -> bool:
    return leaf.kind not in ("animation", "settled") and "unchanged" not in leaf.keys


def _unless_unfinished(finding: Finding, evidence: Evidence) -> Finding:
    """Not having seen something proves nothing while the action's work could still bring it about."""
    if not finding.by_absence or finding.certain or evidence.action is None:
        return finding
    for work in evidence.pending:
        if work.kind != "linger" and (work.request is None or evidence.is_first_party(work.request.url)):
            return Finding(UNKNOWN, f"{finding.why} so far, but {work.what} has not ended")
    return finding
