"""Picks what a reviewer needs to see of a verdict that is not yes: its request, its statement and its exception."""

from typing import List

from reticle.engine.server_faults import place_of
from reticle.model.event import ConsoleLine
from reticle.model.exhibit import Exhibit
from reticle.model.network.request import Request
from reticle.model.trace import Raised, ServerWork, Statement
from reticle.model.verdict import Verdict
from reticle.page.page import Page
from reticle.redact import excerpt, quote
from reticle.verdict.facts import server_work, writes

_OF_A_KIND = 3
_CHARACTERS = 600


def exhibits_of(verdict: Verdict, page: Page) -> List[Exhibit]:
    """Return them for the page's last verdict."""
    if page.last_case is None:
        return []
    evidence, subjects = page.last_case[1], verdict.reason.subjects
    own = [request for request in writes.own_requests(evidence) if request.is_write or request.went_wrong]
    requests = dict.fromkeys([*(subject for subject in subjects if isinstance(subject, Request)), *own])
    lost = [*(subject for subject in subjects if isinstance(subject, ServerWork)), *server_work.losses(evidence)]
    raised = [work for work in server_work.own_work(evidence, Raised) if lost or server_work.has_crashed(work)]
    thrown = [subject for subject in subjects if isinstance(subject, ConsoleLine)]
    found = [_of_request(request, page) for request in list(requests)[:_OF_A_KIND]]
    found += [_of_work(work, page) for work in list(dict.fromkeys([*lost, *raised]))[:_OF_A_KIND]]
    found += [Exhibit(kind="In the page", title=excerpt(line.text, _CHARACTERS)) for line in thrown[:_OF_A_KIND]]
    return found


def _of_request(request: Request, page: Page) -> Exhibit:
    bodies = [("Sent", request.sent), ("Received", None if "html" in request.content_type else request.received)]
    lines = [f"{way}: {excerpt(body.text, _CHARACTERS)}" for way, body in bodies if body and body.text.strip()]
    return Exhibit(kind="Request", title=writes.describe(request, page.site), text="\n".join(lines))


def _of_work(work: ServerWork, page: Page) -> Exhibit:
    place = str(place_of(work.frames, page) or "")
    if isinstance(work, Statement):
        values = [quote(row, _CHARACTERS) for row in work.values[:1]]
        text = "\n".join([excerpt(work.sql, _CHARACTERS), *values]).strip()
        return Exhibit(kind="Statement", title=server_work.describe(work), text=text, place=place)
    kind = "Exception" if isinstance(work, Raised) else "On the server"
    return Exhibit(kind=kind, title=server_work.describe(work), place=place)
