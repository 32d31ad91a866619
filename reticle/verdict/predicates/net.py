from typing import Any, List, Optional

from reticle.model.event import Event
from reticle.model.evidence import Evidence
from reticle.model.request import Body, Request
from reticle.model.verdict import NO, YES, Finding
from reticle.record import UNSET, Record, key
from reticle.redact import raw
from reticle.schema import brief
from reticle.verdict.bases import EventPredicate, tally
from reticle.verdict.values import body_has, decoded, descend, expectation, request_has, satisfies, search, url_has

_BODY_KEYS = ("bodyContains", "json", "requestContains")


class JsonValue(Record):
    path: str = ""
    equals: Any = key(default=UNSET, parse=expectation)

    def is_in(self, body: Optional[Body]) -> Optional[bool]:
        if body is None or body.cut:
            return None
        is_json, whole = decoded(raw(body.text))
        found, value = descend(whole, self.path)
        return is_json and found and (self.equals is UNSET or satisfies(value, self.equals))


class Net(EventPredicate):
    """Such a request was made. `bodyContains` searches the response; in JSON, its values and never its keys."""

    kind, own_only = "net", True

    method: Optional[str] = key(default=None, may_be_blank=False)
    url_contains: Optional[str] = key(default=None, name="urlContains", aliases=("url",))
    status: Optional[int] = None
    ok: Optional[bool] = None
    count: Optional[int] = None
    body_contains: Optional[str] = key(default=None, name="bodyContains", may_be_blank=False)
    json: Optional[JsonValue] = None
    request_contains: Optional[str] = key(default=None, name="requestContains", may_be_blank=False)

    @property
    def is_negative(self) -> bool:
        return self.count == 0

    def needs_body(self, request: Request) -> bool:
        return bool(self.body_contains or self.json) and self.addresses(request)

    def names(self, fault: Event, affirmed: bool) -> bool:
        """A claim names a failure by expecting it, not merely by mentioning the URL."""
        if not isinstance(fault, Request) or (self.status is None and self.ok is None) or not self.addresses(fault):
            return False
        if affirmed != self.is_negative:
            return bool(self.fits(fault))
        return (self.status or 0) < 400 if self.ok is None else self.ok

    def addresses(self, request: Request) -> bool:
        urls = [request.url, *([request.redirect.url] if request.redirect else [])]
        is_method = (self.method or request.method).upper() == request.method
        return is_method and any(url_has(url, self.url_contains or "") for url in urls)

    def fits(self, request: Request) -> Optional[bool]:
        """None if that cannot be seen."""
        if not self.addresses(request):
            return False
        fits = [self._has_outcome(request)]
        if self.request_contains:
            fits.append(search(request.sent if request.is_write else Body(""), self.request_contains, request_has))
        received = Body("") if request.error is not None and not request.aborted else request.received
        if self.body_contains:
            fits.append(search(received, self.body_contains, body_has))
        if self.json:
            fits.append(self.json.is_in(received))
        return _all_fit(fits)

    def check(self, evidence: Evidence) -> Finding:
        window = evidence.window(evidence.requests, self.since, own_only=True)
        addressed = self._counted(window, evidence)
        fits = [(each, self.fits(each)) for each in addressed]
        is_exceeded = self.count is not None and len(fits) > self.count
        sure = [each for each, fit in fits if fit and (each.ended or is_exceeded)]
        unsure = [each for each, fit in fits if fit is not False and each not in sure]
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
        found = [each for each in window if self.addresses(each)]
        found = [each for each in found if self.url_contains is not None or not each.is_resource]
        if evidence.acted and self.count is not None and sum(self.fits(each) is True for each in found) != self.count:
            return [each for each in found if not each.repeat]
        return found

    def _has_outcome(self, request: Request) -> Optional[bool]:
        unanswered = None if request.error is None or request.aborted else False
        fits: List[Optional[bool]] = []
        if self.status is not None:
            hop = request.redirect and request.redirect.status
            hop_is_hidden = request.redirect is not None and hop is None and 300 <= self.status < 400
            otherwise = None if hop_is_hidden else unanswered if request.status is None else False
            fits.append(self.status in (request.status or (0 if request.error else None), hop) or otherwise)
        if self.ok is not None:
            fits.append(None if request.status is None and unanswered is None else request.succeeded == self.ok)
        return _all_fit(fits)

    def _near_miss(
        self, found: Finding, addressed: List[Request], window: List[Request], evidence: Evidence
    ) -> Finding:
        if not addressed:
            if any(map(self.addresses, evidence.window(evidence.requests, self.since))):
                return found._replace(fact=f"{found.fact}; the background made one")
            others = [each for each in window if not each.is_resource][-3:]
            hint = f"; saw {', '.join(map(evidence.site.describe, others))}" if others else ""
            return found._replace(fact=found.fact + hint, subjects=tuple(others))
        last, miss = addressed[-1], "" if self.status is None else f", not {self.status}"
        if self._has_outcome(last):
            wanted = {name: value for name, value in Record.to_json(self).items() if name in _BODY_KEYS}
            miss = f", but not with {brief(wanted, 120)}"
        bodies = {"sent": last.sent, "received": last.received}
        return found._replace(
            fact=evidence.site.describe(last) + miss,
            stack=last.stack,
            # Only own work counts, so once that is over nothing can put it right.
            certain=evidence.acted and not evidence.pending and not evidence.more_to_come,
            details={name: body.text[:200] for name, body in bodies.items() if body and body.text},
            subjects=(last,),
        )


def _all_fit(fits: List[Optional[bool]]) -> Optional[bool]:
    return False if False in fits else None if None in fits else True


def _doubt(request: Request, evidence: Evidence) -> str:
    if request.status is None:
        return evidence.site.describe(request)
    cut = request.received and request.received.cut
    return f"{evidence.site.describe(request)}, but its body {'was cut' if cut else 'could not be read'}"
