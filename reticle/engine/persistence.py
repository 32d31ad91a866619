"""Gathers what `persists` is judged on: the same claim, on a fresh load beside the page."""

import contextlib
import re
from typing import Iterator, List, Set

import gevent

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.markup import unescaped
from reticle.engine.command import Context
from reticle.model.event import CURSORS_PER_MS, Message
from reticle.model.steps.claim import Claim
from reticle.model.verdict import NO, YES
from reticle.page import navigation
from reticle.page.observe.observer import Observer, let_later_timers_run, let_settle
from reticle.page.page import Page
from reticle.traffic.routes import route_of
from reticle.traffic.text import folded
from reticle.verdict import guesses
from reticle.verdict.claims.parsing import parse_claim
from reticle.verdict.claims.search import request_has
from reticle.verdict.facts import writes
from reticle.verdict.predicates.element import ElementPredicate
from reticle.verdict.predicates.persists import FreshLoad, Persists
from reticle.verdict.predicates.text import Text

_LOAD_MS = 8000
_LATE_MS = 1500  # How long a page whose start-up has ended may still take to show what is claimed.
_DATA_SECONDS = 5  # How long it may take to ask for the data that the page asked for when it loaded.
_POLL_SECONDS = 0.05
_LEAST_SECONDS = 3
_FIELD_STATES = ("checked", "unchecked", "selected")
_CODE = re.compile(r"<script\b(?![^>]*json)[^>]*>.*?(?:</script>|$)", re.DOTALL)


def holds_now(part: Persists, context: Context) -> bool:
    """Return whether its predicate holds on the page as it is, other than by what has been put in a field."""
    page = context.page
    if any(_is_about_a_field(leaf, context) for leaf in part.predicate.leaves()):
        return False
    return Observer(page, part.predicate, 0, page.now()).wait_for_verdict(context.deadline).is_met


def _is_about_a_field(leaf: Claim, context: Context) -> bool:
    if isinstance(leaf, ElementPredicate):
        return leaf.value is not None or leaf.state in _FIELD_STATES
    page = context.page
    if not isinstance(leaf, Text) or not any(folded(leaf.contains) in folded(typed) for _, typed in page.typed):
        return False
    in_an_editor = parse_claim({"kind": "text", "contains": leaf.contains, "scope": "[contenteditable]"})
    return Observer(page, in_an_editor, 0, page.now()).wait_for_verdict(context.deadline).is_met


def load(part: Persists, context: Context) -> FreshLoad:
    page, deadline = context.page, context.deadline
    url = navigation.resolve(part.url or page.url, page.url)
    shown_url = page.site.short(url)
    if deadline.left < _LEAST_SECONDS:
        return FreshLoad(shown_url, obstacle="no time was left for it; claim it in reticle_assert")
    try:
        with _beside(page, deadline) as fresh:
            navigation.go(fresh, url, deadline)
            let_settle(fresh, deadline, _LOAD_MS)
            obstacle = _why_not_the_page(fresh, url)
            if obstacle:
                return FreshLoad(shown_url, obstacle=obstacle)
            return _read(part, fresh, context)._replace(url=shown_url)
    except ReticleError as error:
        return FreshLoad(shown_url, obstacle=f"it could not be made: {error.message}")


def _read(part: Persists, fresh: Page, context: Context) -> FreshLoad:
    deadline = context.deadline
    verdict = Observer(fresh, part.predicate, 0 if part.predicate.denials() else _LATE_MS).wait_for_verdict(deadline)
    undrawn = ""
    if part.predicate.denials() or verdict.verified == NO:  # Not seeing something proves nothing until all is drawn.
        undrawn = _why_not_drawn(fresh, context)
        verdict = Observer(fresh, part.predicate, _LATE_MS if part.predicate.denials() else 0).wait_for_verdict(
            deadline
        )
    storage = _storage_behind(part, fresh, deadline) if verdict.verified == YES else ""
    return FreshLoad("", verdict.verified, str(verdict.reason), undrawn=undrawn, storage=storage)


@contextlib.contextmanager
def _beside(page: Page, deadline: Deadline) -> Iterator[Page]:
    fresh = page.beside(deadline)
    try:
        yield fresh
    finally:
        fresh.channel.close()


def _why_not_the_page(fresh: Page, url: str) -> str:
    """Return why the fresh load shows an error page or a sign-in page, if it does.

    What is absent from an error page or a sign-in page may be stored all the same.
    """
    documents = fresh.documents(0)
    status = (documents[-1].status or 0) if documents else 0
    if status >= 500 or status in (401, 403, 405):
        return fresh.site.describe(documents[-1])
    if guesses.is_sign_in_page(fresh.url) and not guesses.is_sign_in_page(url):
        return "the sign-in page showed; a login that is kept in memory does not reach a new tab"
    return ""


def _why_not_drawn(fresh: Page, context: Context) -> str:
    """Wait for the fresh load to draw its data, and return what says that it has not."""
    deadline = context.deadline
    let_later_timers_run(fresh, deadline)
    expected, patience = _data_read_at_load(context.page, fresh.url), deadline.within(_DATA_SECONDS, spare=4)
    while expected - _data_read_at_load(fresh, fresh.url) and not patience.passed:
        gevent.sleep(_POLL_SECONDS)
    evidence = let_settle(fresh, deadline, _LOAD_MS)
    site, made = evidence.site, fresh.requests.since(0)
    for request in made:
        is_needed = request.via != "asset" and site.is_first_party(request.url) and not site.ignores(request)
        is_amiss = request.went_wrong or request.answer.is_error or writes.is_refused(request)
        if is_needed and is_amiss and not writes.was_retried(request, made):
            return writes.describe(request, site)
    for work in evidence.unfinished:
        if work.kind != "stream":
            return f"{work.what} had not ended"
    missing = expected - _data_read_at_load(fresh, fresh.url)
    if missing:
        return f"it did not make {min(missing)}, as the page did when it loaded"
    return "it was blank, or still marked as busy" if fresh.ask("looksUnfinished", deadline) else ""


def _data_read_at_load(page: Page, url: str) -> Set[str]:
    """Return the routes of the first-party calls that the page's own loading made, if it was loaded from this URL."""
    loads = page.documents(0)[-1:]
    if not loads or loads[0].url != url.partition("#")[0]:
        return set()
    load_action = loads[0].action
    calls = [
        request
        for request in page.requests.since(loads[0].cursor)
        if request.action == load_action and request.via in ("fetch", "xhr")
    ]
    reads = [
        call for call in calls if call.succeeded and (not call.is_write or call.payload.is_query) and not call.repeat
    ]
    soon = [read for read in reads if read.cursor < loads[0].cursor + _DATA_SECONDS * 1000 * CURSORS_PER_MS]
    return {route_of(read) for read in soon if page.site.is_first_party(read.url) and not page.site.ignores(read)}


def _storage_behind(part: Persists, fresh: Page, deadline: Deadline) -> str:
    """Return the browser's storage that held what was found, if it was in no answer from the server."""
    denied = part.predicate.denials()
    leaves = [leaf for leaf in part.predicate.leaves() if leaf not in denied]
    words = [word for leaf in leaves for target in leaf.targets for word in (target.text, target.name) if word]
    values = [leaf.value for leaf in leaves if isinstance(leaf, ElementPredicate) and leaf.value]
    unserved = [sought for sought in values or words if not _was_served(sought, fresh)]
    return (fresh.ask("storageHolding", deadline, words=unserved) or "") if unserved else ""


def _was_served(words: str, fresh: Page) -> bool:
    """Return whether an answer from the server had these words.

    A label before a value, as in "Note: Milk", may be the app's own.
    """
    bodies: List[str] = [message.text for message in fresh.journal.events_of(Message, 0) if message.direction == "in"]
    for request in fresh.requests.since(0):
        if not request.is_resource:
            unread = request.wire and not request.received and fresh.channel.response_body(request.wire.id)
            body = request.received.text if request.received else unread or ""
            bodies.append(_CODE.sub("", body) if request.via == "document" else body)
    forms = {words, words.rpartition(": ")[2]}
    return any(request_has(body, form) or form in unescaped(body) for body in bodies for form in forms)
