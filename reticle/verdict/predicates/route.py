from typing import Optional
from urllib.parse import unquote, urlsplit

from reticle.model.claim import Answers
from reticle.model.evidence import Evidence
from reticle.model.verdict import Finding
from reticle.record import key
from reticle.redact import raw
from reticle.schema import brief
from reticle.verdict.bases import PagePredicate, require_a_key
from reticle.verdict.logic import truth_of


class Route(PagePredicate[str]):
    """The page's address has this path. `contains` searches its path, query and hash, undecoded."""

    kind = "route"

    pathname: Optional[str] = key(default=None, aliases=("path",))
    contains: Optional[str] = key(default=None, may_be_blank=False)

    def validate(self, where: str) -> None:
        require_a_key(self, where)

    def read(self, answers: Answers) -> str:
        return answers.url

    def check(self, reading: str, evidence: Evidence) -> Finding:
        url = urlsplit(raw(reading))
        whole = url.path + (f"?{url.query}" if url.query else "") + (f"#{url.fragment}" if url.fragment else "")
        is_there = self.pathname is None or unquote(self.pathname) == unquote(url.path)
        holds = is_there and (self.contains or "") in whole
        missed = "" if holds else f", without {brief(self.contains)}" if is_there else f", not {self.pathname}"
        return Finding(truth_of(holds), f"the route is {evidence.site.short(reading)}{missed}")
