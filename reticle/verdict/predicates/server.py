from typing import Optional, Sequence, Union

from reticle.model.event import ConsoleLine, Event
from reticle.model.evidence import Evidence
from reticle.model.server import ServerLine
from reticle.model.trace import Raised, ServiceCall
from reticle.model.verdict import UNKNOWN, Finding
from reticle.redact import fingerprinted, may_hide, quote
from reticle.verdict.claims.bases import LogPredicate, tally
from reticle.verdict.claims.logic import negated
from reticle.verdict.facts import server_work


class Server(LogPredicate):
    """[The app's server](server.md) logged such a line. A traceback is one line, of level `error`."""

    kind = "server"

    def validate(self, where: str) -> None:
        super().validate(where)
        self.level = "info" if self.level == "log" else self.level

    def fits(self, line: Union[ConsoleLine, ServerLine]) -> Optional[bool]:
        """Return whether the line is as claimed, or None if that cannot be told.

        Kept output has a fingerprint in the place of each random-looking value.
        """
        fit, kept = super().fits(line), line.text
        if self.level == "error" and isinstance(line, ServerLine) and line.may_be_error:
            return None if (self.contains or "") in kept else False
        if fit or not self.contains or self.level not in (None, line.level):
            return fit
        if fingerprinted(self.contains) in kept:
            return True
        return None if may_hide(kept, self.contains) else fit

    def doubt(self, kind: str, fits: Sequence[Optional[bool]], evidence: Evidence, level: Optional[str] = None) -> str:
        if None in fits:
            return "a server line was too long to search whole, or has a masked value that this may be a part of"
        return super().doubt(kind, fits, evidence, level)

    def expects_fault(self, fault: Event, affirmed: bool) -> bool:
        return affirmed != self.absent and self._is_about(fault)

    def _is_about(self, work: Event) -> bool:
        """Return whether it names an exception or a failed call that the tracer saw. The output may lack it."""
        if not self.contains or self.level not in (None, "error"):
            return False
        if isinstance(work, ServiceCall):
            return work.went_wrong and self.contains in work.url
        return isinstance(work, Raised) and self.contains in work.error

    def check(self, evidence: Evidence) -> Finding:
        work = next(filter(self._is_about, evidence.window(evidence.trace.work, self.since)), None)
        if work:
            found = tally(server_work.describe(work), None, 1, "")._replace(subjects=(work,))
            return negated(found) if self.absent else found
        lines = evidence.window(evidence.server_lines, self.since)
        fits = [self.fits(line) for line in lines]
        sure = sorted((line for line, fit in zip(lines, fits) if fit), key=lambda line: not line.traceback)
        if sure:
            said = sure[0].traceback.exception if sure[0].traceback else sure[0].text
            found = tally(f"server {sure[0].level}: {quote(said, 200)}", None, len(sure), "")
            found = found._replace(subjects=(sure[0],))
        elif evidence.why_no_server_lines:
            return Finding(UNKNOWN, evidence.why_no_server_lines, certain=True)
        elif any(line.may_be_error and fit is None for line, fit in zip(lines, fits)):
            line = next(line for line, fit in zip(lines, fits) if line.may_be_error and fit is None)
            found = Finding(UNKNOWN, f"the server's line {quote(line.text, 200)} may be an error")
        else:
            found = self.none_found(fits, evidence)
        return negated(found) if self.absent else found
