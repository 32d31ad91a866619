"""The two kinds that say that nothing looks broken. With an action, they count only what is new."""

from collections import Counter
from typing import List, NamedTuple, Optional, Sequence

from reticle.base.record import key
from reticle.base.schema import Json
from reticle.compat import arguments
from reticle.model.screen.flaw import IMPACTS, Flaw
from reticle.model.steps.target import Scope, Target, scope_key
from reticle.model.verdict import NO, UNKNOWN, YES, Finding
from reticle.verdict.claims.bases import DeferredPredicate

_NAMED = 3


class Audited(NamedTuple):
    flaws: Sequence[Flaw]
    doubt: str = ""  # Why there may be more.


class Audit(DeferredPredicate):
    scope: Optional[Scope] = scope_key()

    @property
    def is_negative(self) -> bool:
        return True

    @property
    def targets(self) -> List[Target]:
        return [Target(scope=self.scope)] if self.scope else []

    def question(self) -> Json:
        return {"scope": self.scope}

    def counts(self, flaw: Flaw) -> bool:
        return True

    def new_flaws(self, now: Audited, before: Optional[Audited]) -> List[Flaw]:
        old, new = Counter(flaw.signature for flaw in before.flaws) if before else Counter(), []
        # Of flaws that are alike, those on the very elements that had one are the old ones.
        refs = {flaw.element.ref for flaw in before.flaws} if before else set()
        for flaw in sorted(filter(self.counts, now.flaws), key=lambda flaw: flaw.element.ref not in refs):
            old[flaw.signature] -= 1
            if old[flaw.signature] < 0:
                new.append(flaw)
        return new

    def check(self, now: Audited, before: Optional[Audited]) -> Finding:
        flaws = self.new_flaws(now, before)
        if flaws:
            more = f"; and {len(flaws) - _NAMED} more, which reticle_audit lists" if flaws[_NAMED:] else ""
            return Finding(NO, "; ".join(flaw.describe() for flaw in flaws[:_NAMED]) + more, certain=True)
        if now.doubt:
            return Finding(UNKNOWN, now.doubt, certain=True)
        return Finding(YES, f"{self.kind} has no new flaw" if before else f"{self.kind} has no flaw")


class Layout(Audit):
    """No sideways scrolling, cut text or broken picture, and no control that is covered, off the page or of no size."""

    kind = "layout"

    query: Optional[Target] = key(default=None, aliases=arguments.QUERY)

    @property
    def targets(self) -> List[Target]:
        return [*super().targets, *([self.query] if self.query else [])]

    def question(self) -> Json:
        return {**super().question(), "target": self.query}


class Accessibility(Audit):
    """axe-core finds no violation of this `impact` (by default serious) or worse."""

    kind = "a11y"

    impact: str = key(default="serious", choices=IMPACTS)

    def counts(self, flaw: Flaw) -> bool:
        return IMPACTS.index(flaw.impact or IMPACTS[0]) >= IMPACTS.index(self.impact)
