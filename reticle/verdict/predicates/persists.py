from typing import Any, Callable, List, NamedTuple, Optional

from reticle.base.record import key
from reticle.base.schema import refuse
from reticle.compat import arguments
from reticle.model.evidence import Evidence
from reticle.model.steps.claim import Claim
from reticle.model.steps.target import Target
from reticle.model.verdict import NO, UNKNOWN, YES, Finding
from reticle.verdict.claims.bases import DeferredPredicate
from reticle.verdict.facts.writes import own_requests


class FreshLoad(NamedTuple):
    url: str
    truth: str = UNKNOWN
    fact: str = ""
    obstacle: str = ""  # Why it says nothing at all.
    undrawn: str = ""  # Why what it did not show may be stored all the same.
    storage: str = ""  # The browser's own, if what it showed came from there.
    held_before: Optional[bool] = None  # On the page, before the action. None with no action.


class Persists(DeferredPredicate):
    """After own work, `predicate` holds on a fresh load of `url` (by default the page's) beside the page."""

    kind = "persists"

    predicate: Claim = key(aliases=arguments.PARTS, parse=lambda given, _where: given)  # `parse_inner` parses it.
    url: Optional[str] = key(default=None, may_be_blank=False)

    def parse_inner(self, parse_claim: Callable[[Any, str], Claim], where: str) -> None:
        self.predicate = parse_claim(self.predicate, "the part of persists")
        if any(isinstance(leaf, Persists) for leaf in self.predicate.leaves()):
            raise refuse(f"{where} holds another persists. Put them side by side in an allOf.")
        if any(target.has_ref for target in self.targets):
            raise refuse(f"{where} holds a ref, which means nothing on a fresh load. Name the element by its role.")

    def check(self, load: FreshLoad, evidence: Evidence) -> Finding:
        lead = f"on a fresh load of {load.url}, "
        doubt = load.obstacle or self._doubt(load, evidence)
        if doubt:
            return Finding(UNKNOWN, lead + (f"{load.fact}, but {doubt}" if load.fact else doubt), certain=True)
        is_new = None if load.held_before is None else not load.held_before
        notes = (f"what was found came from the browser's own storage ({load.storage})",) if load.storage else ()
        return Finding(load.truth, lead + load.fact, certain=load.truth == NO, fresh=is_new, notes=notes)

    def _doubt(self, load: FreshLoad, evidence: Evidence) -> str:
        if load.undrawn or load.truth != YES:
            return load.undrawn
        if load.held_before:
            return "that held before the action too; claim something that only this action stores"
        if load.storage and any(write.is_write and not write.payload.is_query for write in own_requests(evidence)):
            return f"it came from the browser's own storage ({load.storage}), so the server may not have it"
        return ""

    @property
    def targets(self) -> List[Target]:
        return [target for leaf in self.predicate.leaves() for target in leaf.targets]
