"""Detects Chromium's dialog for basic authentication, which it reports only while every request is intercepted.

The dialog swallows all input. So while a request has had no answer, a test key is sent now and then.
"""

import contextlib
from typing import List

import gevent

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.page.evidence.journal import Cursors
from reticle.page.evidence.requests.tracked import TrackedRequest
from reticle.page.page import Page

PATIENCE_MS = 400
_CHALLENGE_MS = 10_000  # A request that has been open for longer with no dialog is a long poll.
_SECOND_TRY_SECONDS = 0.1  # An alert swallows input too, until it has been answered.


def detect_auth_dialog(page: Page, deadline: Deadline, older_than_ms: int = 0) -> None:
    if not page.channel.may_hide_a_challenge or page.loads.is_loading(page.channel.top):
        return
    now = page.now()
    waiting = _unanswered(page, before=now - older_than_ms * Cursors.PER_MS)
    with contextlib.suppress(ReticleError):
        if waiting and _input_is_blocked(page, deadline):
            gevent.sleep(_SECOND_TRY_SECONDS)
            if _input_is_blocked(page, deadline):
                page.channel.challenged(waiting[-1].url)
        page.unchallenged_until = now - _CHALLENGE_MS * Cursors.PER_MS


def _unanswered(page: Page, before: int) -> List[TrackedRequest]:
    requests = page.requests.since(page.unchallenged_until)
    return [request for request in requests if not request.ended and request.status is None and request.cursor < before]


def _input_is_blocked(page: Page, deadline: Deadline) -> bool:
    page.channel.send_test_key()
    survey = page.frames.survey("heardKnock", {}, deadline.within(1))
    return not survey.unreadable_frames and not any(answer.result for answer in survey.answers)
