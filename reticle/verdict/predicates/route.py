from typing import Optional
from urllib.parse import unquote, urlsplit

from reticle.base.record import key
from reticle.base.schema import brief
from reticle.compat import arguments
from reticle.model.event import Event
from reticle.model.evidence import Evidence
from reticle.model.network.request import Request
from reticle.model.steps.claim import Answers
from reticle.model.verdict import NO, YES, Finding
from reticle.verdict.claims.bases import PagePredicate, require_a_key
from reticle.verdict.facts import writes


class Route(PagePredicate[str]):
    """The page's address has this path. `contains` searches its path, query and hash, undecoded."""

    kind = "route"

    pathname: Optional[str] = key(default=None, aliases=arguments.PATHNAME)
    contains: Optional[str] = key(default=None, may_be_blank=False)

    def validate(self, where: str) -> None:
        require_a_key(self, where)

    def expects_fault(self, fault: Event, affirmed: bool) -> bool:
        """Return whether it claims the sign-in page that this write was sent on to."""
        sign_in_page = writes.sign_in_page_of(fault) if affirmed and isinstance(fault, Request) else None
        # Its query may repeat the address that was meant, as in ?next=/notes.
        return sign_in_page is not None and self._fits(sign_in_page.partition("?")[0])

    def _fits(self, address: str) -> bool:
        url = urlsplit(address)
        whole = url.path + (f"?{url.query}" if url.query else "") + (f"#{url.fragment}" if url.fragment else "")
        return self._is_there(address) and (self.contains or "") in whole

    def _is_there(self, address: str) -> bool:
        return self.pathname is None or unquote(self.pathname) == unquote(urlsplit(address).path)

    def read(self, answers: Answers) -> str:
        return answers.url

    def check(self, reading: str, evidence: Evidence) -> Finding:
        fact = f"the route is {evidence.site.short(reading)}"
        if self._fits(reading):
            return Finding(YES, fact)
        missed = f"without {brief(self.contains)}" if self._is_there(reading) else f"not {self.pathname}"
        return Finding(NO, f"{fact}, {missed}")
