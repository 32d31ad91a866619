"""Finds out that Chromium has put up its login dialog, of which it says nothing unless every request is held.

The dialog swallows all input. So while a request has had no answer, a key that no app hears is sent now and then.
"""

import contextlib
from typing import List

import gevent

from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.page.evidence.journal import Cursors
from reticle.page.evidence.requests import TrackedRequest
from reticle.page.page import Page
from reticle.redact import raw

PATIENCE_MS = 400
_SECOND_TRY_SECONDS = 0.1  # An alert swallows input too, until it has been answered.


def uncover(page: Page, deadline: Deadline, older_than_ms: int = 0) -> None:
    waiting = _unanswered(page, older_than_ms) if page.channel.may_hide_a_challenge else []
    if not waiting or page.loads.is_loading(page.channel.top):
        return
    with contextlib.suppress(ReticleError):
        if _is_deaf(page, deadline):
            gevent.sleep(_SECOND_TRY_SECONDS)
            if _is_deaf(page, deadline):
                page.channel.challenged(raw(waiting[-1].url))


def _unanswered(page: Page, older_than_ms: int) -> List[TrackedRequest]:
    latest = page.now() - older_than_ms * Cursors.PER_MS
    requests = page.requests.since(0)
    return [each for each in requests if not each.ended and each.status is None and each.cursor < latest]


def _is_deaf(page: Page, deadline: Deadline) -> bool:
    page.channel.knock()
    survey = page.frames.survey("heardKnock", {}, deadline.within(1))
    return not survey.blind and not any(answer.result for answer in survey.answers)
