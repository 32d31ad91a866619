from typing import Optional

from reticle.model.body import Body
from reticle.model.event import ConsoleLine, Event
from reticle.model.evidence import Evidence
from reticle.model.verdict import Finding
from reticle.record import key
from reticle.schema import Json, brief
from reticle.verdict.bases import EventPredicate, tally
from reticle.verdict.logic import negated
from reticle.verdict.values import search

LEVELS = ("error", "warn", "warning", "info", "log", "debug")


class Console(EventPredicate):
    """Such a line was logged. Uncaught errors and rejections count as `error`."""

    kind, own_only = "console", True

    level: Optional[str] = key(default=None, choices=LEVELS)
    contains: Optional[str] = key(default=None, may_be_blank=False)
    absent: bool = False

    def validate(self, where: str) -> None:
        self.level = "warn" if self.level == "warning" else self.level

    @property
    def is_negative(self) -> bool:
        return self.absent

    def question(self) -> Json:
        """The probe lets lines with these words through a flood."""
        return {"contains": self.contains}

    def names(self, fault: Event, affirmed: bool) -> bool:
        return isinstance(fault, ConsoleLine) and affirmed != self.absent and bool(self.fits(fault))

    def fits(self, line: ConsoleLine) -> Optional[bool]:
        if self.level not in (None, line.level):
            return False
        return search(Body(line.text, line.cut), self.contains or "", str.__contains__)

    def check(self, evidence: Evidence) -> Finding:
        lines = evidence.window(evidence.of(ConsoleLine), self.since, own_only=True)
        fits = [self.fits(line) for line in lines]
        sure = [line for line, fit in zip(lines, fits) if fit]
        if sure:
            found = tally(f"console {sure[0].level}: {brief(sure[0].text, 200)}", None, len(sure), "")
            is_lasting = not all(map(evidence.may_be_caught, sure))
            found = found._replace(stack=sure[0].stack, certain=is_lasting, subjects=(sure[0],))
        else:
            what = f"console {self.level or 'line'}" + (f" with {brief(self.contains)}" if self.contains else "")
            found = tally(what, None, 0, self.doubt("console", fits, evidence, self.level))
        return negated(found) if self.absent else found
