from reticle.base.record import Record, key
from reticle.model.evidence import Evidence
from reticle.model.steps.claim import Answers
from reticle.model.verdict import NO, YES, Finding
from reticle.verdict.claims.bases import PagePredicate


class Quiet(Record):
    ms: int = key(name="quietMs")


class Settled(PagePredicate[Quiet]):
    """Own work has ended, and the page has not changed for `quietMs`."""

    kind = "settled"
    is_about_time = True

    quiet_ms: int = key(default=0, name="quietMs")

    @property
    def can_hold_before(self) -> bool:
        return False

    @property
    def extra_ms(self) -> int:
        return self.quiet_ms

    def read(self, answers: Answers) -> Quiet:
        return Quiet.load(answers.frames[0].sent)

    def check(self, reading: Quiet, evidence: Evidence) -> Finding:
        if evidence.unfinished:
            return Finding(NO, f"still waiting for {evidence.unfinished[0].what}")
        if reading.ms < self.quiet_ms:
            return Finding(NO, f"the page changed {reading.ms} ms ago")
        return Finding(YES, "the page has settled")
