from typing import Any, List, Optional

from reticle.model.claim import Claim
from reticle.model.target import Target
from reticle.record import key
from reticle.schema import refuse
from reticle.verdict.bases import CostlyPredicate


def _parse_inner(given: Any, _where: str) -> Claim:
    from reticle.verdict.claims import parse_claim  # It is that module which finds this one.

    return parse_claim(given, "the part of persists")


class Persists(CostlyPredicate):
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
