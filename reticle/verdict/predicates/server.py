from reticle.model.evidence import Evidence
from reticle.model.verdict import UNKNOWN, Finding
from reticle.schema import brief
from reticle.verdict.bases import LogPredicate, tally
from reticle.verdict.logic import negated


class Server(LogPredicate):
    """[The app's server](server.md) logged such a line. A traceback is one line, of level `error`."""

    kind = "server"

    def validate(self, where: str) -> None:
        super().validate(where)
        self.level = "info" if self.level == "log" else self.level

    def check(self, evidence: Evidence) -> Finding:
        lines = evidence.window(evidence.server_lines, self.since)
        fits = [self.fits(line) for line in lines]
        sure = sorted((line for line, fit in zip(lines, fits) if fit), key=lambda line: not line.traceback)
        if sure:
            said = sure[0].traceback.exception if sure[0].traceback else sure[0].text
            found = tally(f"server {sure[0].level}: {brief(said, 200)}", None, len(sure), "")
            found = found._replace(subjects=(sure[0],))
        elif evidence.why_no_server_lines:
            return Finding(UNKNOWN, evidence.why_no_server_lines, certain=True)
        else:
            found = self.none_found(fits, evidence)
        return negated(found) if self.absent else found
