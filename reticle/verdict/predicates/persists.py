from typing import Any, List, Optional

from reticle.model.claim import Claim, Predicate
from reticle.model.evidence import Evidence
from reticle.model.target import Target
from reticle.model.verdict import Finding
from reticle.record import key
from reticle.schema import refuse
from reticle.verdict.logic import truth_of


def _parse_inner(given: Any, _where: str) -> Claim:
    from reticle.verdict.claims import parse_claim  # It is that module which finds this one.

    return parse_claim(given, "the part of persists")


class Persists(Predicate):
    """After own work, `predicate` holds on a fresh load of `url` (by default the page's) beside the page."""

    kind = "persists"

    predicate: Claim = key(aliases=("of",), parse=_parse_inner)
    url: Optional[str] = key(default=None, may_be_blank=False)

    def validate(self, where: str) -> None:
        if any(isinstance(leaf, Persists) for leaf in self.predicate.leaves()):
            raise refuse(f"{where} holds another persists. Put them side by side in an allOf.")
        if any(target.has_ref for target in self.targets):
            raise refuse(f"{where} holds a ref, which means nothing on a fresh load. Name the element by its role.")

    @property
    def targets(self) -> List[Target]:
        return [target for leaf in self.predicate.leaves() for target in leaf.targets]

    def weigh(self, evidence: Evidence, affirmed: bool = True) -> Finding:
        """A load is costly, so it is taken to go the claim's way until all else has been judged."""
        found: Optional[Finding] = evidence.readings.get(self.number)
        return found or Finding(truth_of(affirmed), "")
