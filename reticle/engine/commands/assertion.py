"""Judge a claim with no action."""

from typing import Optional

from reticle.base.record import key
from reticle.compat import arguments
from reticle.engine import judging
from reticle.engine.command import Command, Context
from reticle.model.result import Result
from reticle.model.steps.claim import Claim
from reticle.model.steps.step import DEFAULT_TIMEOUT_MS
from reticle.model.verdict import UNKNOWN
from reticle.page.observe.observer import let_settle
from reticle.verdict.claims.parsing import parse_claim
from reticle.verdict.predicates.combinators import AllOf


class Assert(Command):
    tool = "assert"

    predicate: Claim = key(aliases=arguments.PREDICATE, parse=lambda given, _where: parse_claim(given))
    timeout_ms: Optional[int] = None
    since: Optional[int] = key(default=None, doc="A cursor from an earlier result.")

    @property
    def claim(self) -> Claim:
        return self.predicate

    def run(self, context: Context) -> Result:
        timeout_ms = DEFAULT_TIMEOUT_MS if self.timeout_ms is None else self.timeout_ms
        return judging.check(context, self.predicate, timeout_ms, self.since)

    def verify(self, context: Context) -> Result:
        """Judge the claim in a replay.

        A live call came after the agent had taken time to think, so this first waits for the work that ended in that
        time.
        """
        page = context.page
        if self.predicate.denials() and not (self.timeout_ms != 0 and page.window.is_action):
            self._let_things_come(context)
        result = self.run(context)
        is_open = result.verdict and result.verdict.verified == UNKNOWN
        if is_open and not self.timeout_ms and judging.wait_for_writes(page, context.deadline):
            let_settle(page, context.deadline, DEFAULT_TIMEOUT_MS)
            return self.run(context)
        return result

    def _let_things_come(self, context: Context) -> None:
        """Wait for the page's work and for the claim's positive parts. Until then an absence proves nothing."""
        let_settle(context.page, context.deadline, DEFAULT_TIMEOUT_MS)
        if not isinstance(self.predicate, AllOf) or self.timeout_ms != 0:
            return
        for part in self.predicate.parts:
            if not part.denials():
                judging.check(context, part, DEFAULT_TIMEOUT_MS, self.since)
