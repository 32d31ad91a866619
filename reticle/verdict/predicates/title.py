from reticle.base.record import key
from reticle.base.schema import brief
from reticle.model.evidence import Evidence
from reticle.model.steps.claim import Answers
from reticle.model.verdict import Finding
from reticle.redact import quote
from reticle.verdict.claims.bases import PagePredicate
from reticle.verdict.claims.logic import truth_of


class Title(PagePredicate[str]):
    """The page's title has this text."""

    kind = "title"

    contains: str = key(may_be_blank=False)

    def read(self, answers: Answers) -> str:
        title: str = answers.frames[0].sent["title"]
        answers.notice(title)
        return title

    def check(self, reading: str, evidence: Evidence) -> Finding:
        holds = " ".join(self.contains.split()) in " ".join(reading.split())
        missed = "" if holds else f", without {brief(self.contains)}"
        return Finding(truth_of(holds), f"the title is {quote(reading)}{missed}")
