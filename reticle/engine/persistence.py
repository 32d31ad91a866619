"""Judges `persists`: the same claim, on a fresh load beside the page."""

import contextlib
import html
import re
from typing import Dict, Iterator, List, Optional

from reticle.engine.command import Context
from reticle.errors import ReticleError
from reticle.model.claim import Claim
from reticle.model.verdict import NO, UNKNOWN, YES, Finding
from reticle.page import navigation
from reticle.page.evidence.observer import Observer, let_settle
from reticle.page.page import Page
from reticle.redact import raw
from reticle.verdict.bases import EventPredicate
from reticle.verdict.guesses import is_sign_in_page
from reticle.verdict.predicates.element import ElementPredicate
from reticle.verdict.predicates.persists import Persists
from reticle.verdict.search import request_has

_LOAD_MS = 8000
_LATE_MS = 1500  # How long a page whose start-up has ended may still take to show what is claimed.
_LEAST_SECONDS = 3
_CODE = re.compile(r"<script\b(?![^>]*json)[^>]*>.*?(?:</script>|$)", re.DOTALL)


def held_before(claim: Optional[Claim], context: Context) -> Dict[int, Finding]:
    """Load the page before the action too, if only that can tell whether the action changed anything."""
    parts = _parts_of(claim)
    if (
        not claim
        or not parts
        or any(isinstance(each, EventPredicate) and not each.is_negative for each in claim.leaves())
    ):
        return {}
    if Observer(context.page, claim, 0, context.page.now()).wait_for_verdict(context.deadline).verified != YES:
        return {}
    return {part.number: _find_beside(part, context, 0) for part in parts}


def find(part: Persists, context: Context, before: Optional[Finding]) -> Finding:
    found = _find_beside(part, context, _LATE_MS)
    return found._replace(fresh=before.truth != found.truth if before else None)


def _parts_of(claim: Optional[Claim]) -> List[Persists]:
    return [each for each in claim.leaves() if isinstance(each, Persists)] if claim else []


def _find_beside(part: Persists, context: Context, timeout_ms: int) -> Finding:
    page, deadline = context.page, context.deadline
    if deadline.left < _LEAST_SECONDS:
        return Finding(UNKNOWN, "no time was left for a fresh load; claim it in reticle_assert", certain=True)
    url = navigation.resolve(part.url or raw(page.url), page.url)
    try:
        with _beside(page) as fresh:
            navigation.go(fresh, url, deadline)
            let_settle(fresh, deadline, _LOAD_MS)
            lead = f"on a fresh load of {page.site.short(page.redactor.text(url))}, "
            doubt = _is_not_the_page(fresh, url)
            if doubt:
                return Finding(UNKNOWN, lead + doubt, certain=True)
            verdict = Observer(fresh, part.predicate, timeout_ms).wait_for_verdict(deadline)
            notes = tuple(_storage_notes(part, fresh, context)) if verdict.verified == YES else ()
    except ReticleError as error:
        return Finding(UNKNOWN, f"there could be no fresh load: {error.message}", certain=True)
    return Finding(verdict.verified, lead + str(verdict.reason), certain=verdict.verified == NO, notes=notes)


@contextlib.contextmanager
def _beside(page: Page) -> Iterator[Page]:
    fresh = page.beside()
    try:
        yield fresh
    finally:
        fresh.channel.close()


def _is_not_the_page(fresh: Page, url: str) -> str:
    """What is absent from an error page or a sign-in page may be stored all the same."""
    for document in fresh.documents(0)[-1:]:
        if (document.status or 0) >= 500 or document.status in (401, 403, 405):
            return fresh.site.describe(document)
    if is_sign_in_page(fresh.url) and not is_sign_in_page(url):
        return "the sign-in page showed; a login that is kept in memory or in session storage does not reach a new tab"
    return ""


def _storage_notes(part: Persists, fresh: Page, context: Context) -> Iterator[str]:
    """What was found, and was in no answer from the server, came from the browser."""
    denied = part.predicate.denials()
    leaves = [each for each in part.predicate.leaves() if each not in denied]
    words = [word for leaf in leaves for target in leaf.targets for word in (target.text, target.name) if word]
    values = [leaf.value for leaf in leaves if isinstance(leaf, ElementPredicate) and leaf.value]
    if any(leaf.kind == "storage" for leaf in leaves):
        yield "what was found came from the browser's own storage, not from the server"
        return
    unserved = [each for each in values or words if not _was_served(each, fresh)]
    store = fresh.ask("storageHolding", context.deadline, words=unserved) if unserved else None
    if store:
        yield f"what was found came from the browser's own storage ({store}), not from the server"


def _was_served(words: str, fresh: Page) -> bool:
    for request in fresh.requests.since(0):
        if not request.is_resource:
            unread = request.wire and not request.received and fresh.channel.response_body(request.wire.id)
            body = raw(request.received.text) if request.received else unread or ""
            body = _CODE.sub("", body) if request.via == "document" else body
            if request_has(body, words) or words in html.unescape(body):
                return True
    return False
