"""Waits for a verdict, and completes it with what only the page knows: its source line, and its caveats."""

import contextlib
from typing import List, Optional, Sequence

import gevent

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.engine import deferred, server_causes
from reticle.engine.command import Context
from reticle.model.evidence import Evidence
from reticle.model.result import Result
from reticle.model.steps.claim import Claim
from reticle.model.verdict import YES, Verdict
from reticle.page.observe.observer import Observer
from reticle.page.page import Page
from reticle.page.read import source

_WRITE_SECONDS = 30
_SPARE_SECONDS = 10
_POLL_SECONDS = 0.05


def check(context: Context, claim: Optional[Claim], timeout_ms: int, since: Optional[int] = None) -> Result:
    """Judge a claim about the time since `since`, or since the last action or navigation."""
    timeout = context.deadline.within(timeout_ms / 1000, spare=_SPARE_SECONDS)
    observer = Observer(context.page, claim, timeout_ms, since)
    verdict = observer.wait_for_verdict(context.deadline)
    verdict, evidence = deferred.evaluate_until_met(verdict, claim, observer.evidence, context, timeout)
    page = context.page
    if page.window.is_in_doubt and verdict.verified == YES and evidence.action is not None:
        page.window = page.window._replace(is_in_doubt=False, reported_until=page.now())
    return Result(verdict=complete(verdict, claim, evidence, context), since=evidence.since)


def complete(
    verdict: Verdict, claim: Optional[Claim], evidence: Evidence, context: Context, notes: Sequence[str] = ()
) -> Verdict:
    page = context.page
    page.last_case = claim, evidence
    if verdict.verified != YES and not evidence.unavailable:
        verdict = attach_source_line(verdict, context)
    verdict = verdict if evidence.unavailable else server_causes.attach_server_error(verdict, evidence, page)
    notes = [*verdict.notes, *notes, *page.caveats().values(), *([] if evidence.unavailable else _unmocked(context))]
    return verdict._replace(notes=notes)


def _unmocked(context: Context) -> List[str]:
    """Return a note if a service worker has come since the mocks were set, and gets past them."""
    channel = context.page.channel
    with contextlib.suppress(ReticleError):
        if (
            channel.mocks
            and not channel.mocks_pass_workers
            and context.page.ask("hasServiceWorker", context.deadline.within(1))
        ):
            return ["Firefox mocks no request that the page's service worker takes"]
    return []


def attach_source_line(verdict: Verdict, context: Context) -> Verdict:
    """Return the verdict with its line. One that is in no file of the project is not given as `source`."""
    frame = None if verdict.source else source.first_own_frame(context.page, verdict.stack, context.deadline)
    if frame is None:
        return verdict
    if frame.is_in_project:
        return verdict._replace(source=frame.place)
    return verdict._replace(details={**verdict.details, "caller": frame.place})


def wait_for_writes(page: Page, deadline: Deadline) -> bool:
    """Wait for the last action's slow writes. Say whether it had any, and they have ended."""
    requests, patience = page.requests.since(page.window.since), deadline.within(_WRITE_SECONDS, spare=5)
    writes = [
        request
        for request in requests
        if request.is_write and request.action == page.window.action and not request.ended
    ]
    while not all(write.ended for write in writes):
        if patience.passed or page.channel.closed:
            return False
        gevent.sleep(_POLL_SECONDS)
    return bool(writes)
