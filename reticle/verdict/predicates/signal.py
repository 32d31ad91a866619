from typing import Any, Optional

from reticle.base.record import key
from reticle.base.schema import Json, brief
from reticle.compat import arguments
from reticle.model.event import Signal
from reticle.model.evidence import Evidence
from reticle.model.verdict import NO, Finding
from reticle.redact import quote
from reticle.verdict.claims.bases import EventPredicate, tally
from reticle.verdict.claims.values import expectation, pattern_of, resembles


def _pattern(given: Any, where: str) -> Any:
    return pattern_of(expectation(given, where), where)


class SignalPredicate(EventPredicate):
    """The app sent such a signal. In `dataMatches`, `"*"` is any value."""

    kind = "signal"
    rests_with_page = True

    name: Optional[str] = None
    data_matches: Optional[Json] = key(default=None, name="dataMatches", aliases=arguments.DATA_MATCHES, parse=_pattern)
    count: Optional[int] = None

    @property
    def is_negative(self) -> bool:
        return self.count == 0

    def fits(self, signal: Signal) -> Optional[bool]:
        if self.name not in (None, signal.name):
            return False
        return not self.data_matches or resembles(signal.value, self.data_matches) or (None if signal.cut else False)

    def check(self, evidence: Evidence) -> Finding:
        signals = evidence.window(evidence.of(Signal), self.since)
        fits = [self.fits(signal) for signal in signals]
        what = "signal" + ("" if self.name is None else f" {brief(self.name)}")
        if self.data_matches:
            what += " with that data"
        found = tally(what, self.count, fits.count(True), self.doubt("signal", fits, evidence))
        heard = ", ".join(f"{signal.name} {quote(signal.value)}" for signal in signals[-3:])
        return found._replace(fact=f"{found.fact}; heard {heard}") if found.truth == NO and heard else found
