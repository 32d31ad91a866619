from typing import Optional

from reticle.model.body import Body
from reticle.model.evidence import Evidence
from reticle.model.server import ServerLine
from reticle.model.verdict import UNKNOWN, Finding
from reticle.record import key
from reticle.schema import brief
from reticle.verdict.bases import EventPredicate, tally
from reticle.verdict.logic import negated
from reticle.verdict.predicates.console import LEVELS
from reticle.verdict.values import search

_SPELLINGS = {"warning": "warn", "log": "info"}


class Server(EventPredicate):
    """[The app's server](server.md) logged such a line. A traceback is one line, of level `error`."""

    kind = "server"

    level: Optional[str] = key(default=None, choices=LEVELS)
    contains: Optional[str] = key(default=None, may_be_blank=False)
    absent: bool = False

    def validate(self, where: str) -> None:
        self.level = self.level and _SPELLINGS.get(self.level, self.level)

    @property
    def is_negative(self) -> bool:
        return self.absent

    def fits(self, line: ServerLine) -> Optional[bool]:
        if self.level not in (None, line.level):
            return False
        return search(Body(line.text, line.cut), self.contains or "", str.__contains__)

    def check(self, evidence: Evidence) -> Finding:
        lines = evidence.window(evidence.server_lines, self.since)
        fits = [self.fits(line) for line in lines]
        sure = sorted((line for line, fit in zip(lines, fits) if fit), key=lambda line: not line.traceback)
        if sure:
            said = sure[0].traceback.exception if sure[0].traceback else sure[0].text
            found = tally(f"server {sure[0].level}: {brief(said, 200)}", None, len(sure), "")._replace(
                subjects=(sure[0],)
            )
        elif evidence.server_deafness:
            return Finding(UNKNOWN, evidence.server_deafness, certain=True)
        else:
            what = f"server {self.level or 'line'}" + (f" with {brief(self.contains)}" if self.contains else "")
            found = tally(what, None, 0, self.doubt(ServerLine.kind, fits, evidence, self.level))
        return negated(found) if self.absent else found
