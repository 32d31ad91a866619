import re
from typing import Any, List, Optional

from reticle.base.record import UNSET, Record, key
from reticle.base.schema import brief
from reticle.compat import arguments
from reticle.model.event import Event
from reticle.model.evidence import Evidence
from reticle.model.network.body import Body
from reticle.model.network.request import Request
from reticle.model.verdict import NO, YES, Finding
from reticle.redact import excerpt
from reticle.traffic.text import decoded, folded
from reticle.verdict import guesses
from reticle.verdict.claims.bases import EventPredicate, tally
from reticle.verdict.claims.search import body_has, request_has, search, url_has
from reticle.verdict.claims.values import descend, expectation, satisfies
from reticle.verdict.facts import writes

_TELLS_OF_FAILURE = re.compile(r"error|message|^\W*(ok|success|type|status)$", re.IGNORECASE)
_BODY_KEYS = ("bodyContains", "json", "requestContains", "contentType")


class JsonValue(Record):
    path: str = ""
    equals: Any = key(default=UNSET, parse=expectation)

    def is_in(self, body: Optional[Body]) -> Optional[bool]:
        if body is None or body.cut:
            return None
        is_json, whole = decoded(body.text)
        found, value = descend(whole, self.path)
        return is_json and found and (self.equals is UNSET or satisfies(value, self.equals))


class Net(EventPredicate):
    """Such a request was made. `bodyContains` searches the response; in JSON, its values and never its keys."""

    kind, own_only = "net", True
    rests_with_page = True

    method: Optional[str] = key(default=None, may_be_blank=False)
    url_contains: Optional[str] = key(default=None, name="urlContains", aliases=arguments.URL_CONTAINS)
    status: Optional[int] = None
    ok: Optional[bool] = None
    count: Optional[int] = None
    body_contains: Optional[str] = key(default=None, name="bodyContains", may_be_blank=False)
    json: Optional[JsonValue] = None
    request_contains: Optional[str] = key(default=None, name="requestContains", may_be_blank=False)
    content_type: Optional[str] = key(default=None, name="contentType", may_be_blank=False)

    @property
    def is_negative(self) -> bool:
        return self.count == 0

    def needs_body(self, request: Request) -> bool:
        return bool(self.body_contains or self.json) and self.addresses(request)

    def expects_fault(self, fault: Event, affirmed: bool) -> bool:
        """Return whether it expects this request to fail. To mention its URL is not enough."""
        if not isinstance(fault, Request) or not self.addresses(fault):
            return False
        if affirmed != self.is_negative:
            return self._expects_failure(fault) and bool(self.fits(fault))
        return self.ok if self.ok is not None else self.status is not None and self.status < 400

    def _expects_failure(self, request: Request) -> bool:
        if self.ok is False or (self.status is not None and (self.status >= 400 or self.status == 0)):
            return True
        sign_in_page = writes.sign_in_page_of(request)
        if sign_in_page:
            is_by_its_address = self.url_contains and not url_has(request.url, self.url_contains)
            return bool(is_by_its_address) or 300 <= (self.status or 0) < 400
        words = folded(self.body_contains or "")
        by_words = words and any(words in folded(message) for message in request.answer.messages)
        return writes.is_refused(request) and bool(by_words or (self.json and _TELLS_OF_FAILURE.search(self.json.path)))

    def addresses(self, request: Request) -> bool:
        """Return whether the method and the URL fit a hop of the request. A document's later hops do not count."""
        hops, method = request.own_hops if self.url_contains else request.own_hops[:1], (self.method or "").upper()
        # A redirect whose status is hidden may have kept the method.
        hidden = [request.method] if any(redirect.status is None for redirect in request.redirects) else []
        return any(url_has(hop.url, self.url_contains or "") and method in ("", hop.method, *hidden) for hop in hops)

    def fits(self, request: Request) -> Optional[bool]:
        """Return whether the request is as claimed, or None if that cannot be seen."""
        if not self.addresses(request):
            return False
        fits = [self._has_outcome(request)]
        if self.content_type:
            is_known = request.content_type or (request.status and request.via in ("fetch", "xhr")) or request.error
            fits.append(self.content_type.lower() in request.content_type.lower() if is_known else None)
        if self.request_contains:
            fits.append(search(request.sent if request.is_write else Body(""), self.request_contains, request_has))
        received = Body("") if request.status is None and request.went_wrong else request.received
        if self.body_contains:
            fits.append(search(received, self.body_contains, body_has))
        if self.json:
            fits.append(self.json.is_in(received))
        return _all_fit(fits)

    def check(self, evidence: Evidence) -> Finding:
        window = evidence.window(evidence.requests, self.since, own_only=True)
        addressed = self._counted(window, evidence)
        fits = [(request, self.fits(request)) for request in addressed]
        is_exceeded = self.count is not None and len(fits) > self.count
        sure = [request for request, fit in fits if fit and (request.ended or is_exceeded)]
        unsure = [request for request, fit in fits if fit is not False and request not in sure]
        doubt = _doubt(unsure[0], evidence) if unsure else self.dropped("request", evidence)
        if not sure:
            asked = " ".join(filter(None, [self.method.upper() if self.method else "request", self.url_contains]))
            found = tally(asked, self.count, 0, doubt)
            if found.truth == NO:
                return self._near_miss(found, addressed, window, evidence)
        else:
            holds = self.count is None or (self.count == len(sure) and not doubt)
            found = tally(evidence.site.describe(sure[-1], with_query=not holds), self.count, len(sure), doubt)
        told = sure[-1:] if found.truth == YES else (unsure or sure)[-1:]
        return found._replace(stack=told[0].stack if told else (), subjects=tuple(told))

    def _counted(self, window: List[Request], evidence: Evidence) -> List[Request]:
        # With no URL to go by, a claim is about the app's calls, not its scripts and pictures.
        found = [request for request in window if self.addresses(request)]
        found = [request for request in found if self.url_contains is not None or not request.is_resource]
        if (
            evidence.acted
            and self.count is not None
            and sum(self.fits(request) is True for request in found) != self.count
        ):
            return [request for request in found if not request.repeat]
        return found

    def _has_outcome(self, request: Request) -> Optional[bool]:
        return _all_fit([self._has_status(request), self._is_ok_as_claimed(request)])

    def _has_status(self, request: Request) -> Optional[bool]:
        if self.status is None:
            return True
        # A document's next hop is a request of its own, which must not be counted twice.
        is_followed = request.next_hop is None or not self.addresses(request.next_hop)
        statuses = [hop.status for hop in request.hops] if is_followed else [request.status]
        if self.status in statuses or (self.status == 0 and request.error is not None):
            return True
        is_hidden = any(redirect.status is None for redirect in request.redirects) and 300 <= self.status < 400
        return None if is_hidden or _is_outcome_unseen(request) else False

    def _is_ok_as_claimed(self, request: Request) -> Optional[bool]:
        if self.ok is None:
            return True
        # Signing out, and much like it, has worked when it leads to the sign-in page.
        may_have_worked = self.ok and writes.sign_in_page_of(request) and guesses.looks_like_access(request)
        return None if _is_outcome_unseen(request) or may_have_worked else writes.worked(request) == self.ok

    def _near_miss(
        self, found: Finding, addressed: List[Request], window: List[Request], evidence: Evidence
    ) -> Finding:
        if not addressed:
            return self._with_other_requests(found, window, evidence)
        last = addressed[-1]
        bodies = {"sent": last.sent, "received": last.received}
        is_told_by_its_body = self.ok and last.succeeded and not writes.worked(last)
        return found._replace(
            fact=writes.describe(last, evidence.site)
            if is_told_by_its_body
            else evidence.site.describe(last) + self._miss(last),
            stack=last.stack,
            # Only own work counts, so once that is over nothing can put it right.
            certain=evidence.acted and not evidence.pending and not evidence.more_to_come,
            details={name: excerpt(body.text, 200) for name, body in bodies.items() if body and body.text},
            subjects=(last,),
        )

    def _with_other_requests(self, found: Finding, window: List[Request], evidence: Evidence) -> Finding:
        """Return the finding that no such request was made, with a word on those that were."""
        if any(map(self.addresses, evidence.window(evidence.requests, self.since))):
            return found._replace(fact=f"{found.fact}; the background made one")
        others = [request for request in window if not request.is_resource][-3:]
        hint = f"; saw {', '.join(map(evidence.site.describe, others))}" if others else ""
        return found._replace(fact=found.fact + hint, subjects=tuple(others))

    def _miss(self, request: Request) -> str:
        """Return the end of a sentence that says how a request to the right address is not as claimed."""
        if not self._has_outcome(request):
            return "" if self.status is None else f", not {self.status}"
        wanted = {name: value for name, value in Record.to_json(self).items() if name in _BODY_KEYS}
        its_type = f" as {request.content_type or 'no type'}" if self.content_type else ""
        return f"{its_type}, but not with {brief(wanted, 120)}"


def _all_fit(fits: List[Optional[bool]]) -> Optional[bool]:
    if False in fits:
        return False
    return None if None in fits else True


def _is_outcome_unseen(request: Request) -> bool:
    return request.status is None and (request.error is None or request.aborted)


def _doubt(request: Request, evidence: Evidence) -> str:
    if request.status is None:
        return evidence.site.describe(request)
    if writes.sign_in_page_of(request):
        return f"{writes.describe(request, evidence.site)}; if that is meant, claim that page"
    cut = request.received and request.received.cut
    return f"{evidence.site.describe(request)}, but its body {'was cut' if cut else 'could not be read'}"
