"""Which writes a server turned down: with a 4xx, in the body of a 2xx, or by sending them on to a sign-in page."""

from typing import List, NamedTuple, Optional, Sequence

from reticle.model.request import Request
from reticle.model.site import Site
from reticle.schema import brief
from reticle.verdict.writes import answers, purposes
from reticle.verdict.writes.retries import repeats


class Refusal(NamedTuple):
    request: Request
    shown_by: str  # The part of the answer that tells of it: status, body or address.
    message: str = ""  # The server's own.
    sign_in_page: str = ""

    def describe(self, site: Site) -> str:
        request, said = self.request, f" {brief(self.message, 200)}" if self.message else ""
        if self.shown_by == "address":
            page = site.short(self.sign_in_page)
            return f"{request.method} {site.short(request.url)} was sent on to the sign-in page {page}"
        if self.shown_by == "body":
            return f"{site.describe(request)}, but its body says that it failed" + (said and f":{said}")
        return site.describe(request) + said

    @property
    def was_looked_at(self) -> bool:
        """Whether the app read a part of the answer from which it could tell. What is unseen counts as read."""
        looked, body = self.request.looked, self.request.received
        body_tells = body is None or bool(body.text.strip(" \r\n{}[]"))
        return looked is None or self.shown_by in looked or ("body" in looked and body_tells)


def refusal_of(request: Request) -> Optional[Refusal]:
    if not request.is_write or request.status is None or request.status >= 500 or request.error is not None:
        return None
    sign_in_page = purposes.sign_in_page_of(request)
    if sign_in_page:
        return Refusal(request, "address", sign_in_page=sign_in_page)
    if request.complaint is not None:
        return Refusal(request, "body", request.complaint)
    # After "see other", it is the page that follows the write that was not found.
    is_own_status = all(each.keeps_method or each.status is None for each in request.redirects[:1])
    if request.has_error_status and is_own_status and not purposes.is_query(request):
        return Refusal(request, "status", answers.message_of(request))
    return None


def worked(request: Request) -> bool:
    return request.succeeded and refusal_of(request) is None


def was_retried(failed: Request, requests: Sequence[Request]) -> Optional[bool]:
    """Whether a retry of it worked, or may yet. None if one did that may have been a retry."""
    later = [each for each in requests if each.began_after(failed.ended) and each is not failed]
    fits = [repeats(each, failed) for each in later if not (each.went_wrong or each.aborted or refusal_of(each))]
    return True if True in fits else None if None in fits else False


def refusals_among(requests: Sequence[Request]) -> List[Refusal]:
    """Those that no retry has put right."""
    found = filter(None, map(refusal_of, requests))
    return [each for each in found if was_retried(each.request, requests) is False]
