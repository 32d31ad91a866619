from reticle.base.schema import Json
from reticle.model.event import ConsoleLine, Event
from reticle.model.evidence import Evidence
from reticle.model.verdict import Finding
from reticle.redact import quote
from reticle.verdict.claims.bases import LogPredicate, tally
from reticle.verdict.claims.logic import negated


class Console(LogPredicate):
    """Such a line was logged. Uncaught errors and rejections count as `error`."""

    kind, own_only = "console", True
    rests_with_page = True

    def question(self) -> Json:
        """Return the words whose lines the probe must keep, even in a flood."""
        return {"contains": self.contains}

    def expects_fault(self, fault: Event, affirmed: bool) -> bool:
        return isinstance(fault, ConsoleLine) and affirmed != self.absent and bool(self.fits(fault))

    def check(self, evidence: Evidence) -> Finding:
        lines = evidence.window(evidence.of(ConsoleLine), self.since, own_only=True)
        fits = [self.fits(line) for line in lines]
        sure = [line for line, fit in zip(lines, fits) if fit]
        if sure:
            found = tally(f"console {sure[0].level}: {quote(sure[0].text, 200)}", None, len(sure), "")
            is_lasting = not all(map(evidence.may_be_caught, sure))
            found = found._replace(stack=sure[0].stack, certain=is_lasting, subjects=(sure[0],))
        else:
            found = self.none_found(fits, evidence)
        return negated(found) if self.absent else found
