"""What a person needs to debug a step that did not pass: its picture, its requests, and what was logged."""

import contextlib
from typing import List

import gevent

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.engine.exhibits import exhibits_of
from reticle.flows.replay.outcome import ListedRequest, StepOutcome
from reticle.model.event import ConsoleLine
from reticle.model.network.body import Body
from reticle.model.network.request import Request
from reticle.page.page import Page
from reticle.page.read.screenshots import may_show_a_secret
from reticle.redact import excerpt
from reticle.verdict.facts import writes

MAX_CALLS, MAX_CONSOLE_LINES, MAX_SERVER_LINES = 30, 30, 10
MAX_BODY_CHARACTERS = 64 * 1024
_READ_SECONDS = 10
_CUT_MARK = "\n… (cut)"


def calls_since(cursor: int, page: Page, with_bodies: bool = False) -> List[ListedRequest]:
    calls = [request for request in page.requests.since(cursor) if request.went_wrong or not request.is_resource]
    told = [_call(request, page, with_bodies) for request in calls[:MAX_CALLS]]
    return told + ([ListedRequest(f"and {len(calls) - len(told)} more")] if len(calls) > len(told) else [])


def with_logs(failed: StepOutcome, page: Page, cursor: int) -> StepOutcome:
    """Return a failed step with its requests and what was logged. Errors are the last lines to be left out."""
    logged, printed = page.journal.events_of(ConsoleLine, cursor), page.server.output.lines(cursor)
    console = sorted(logged, key=lambda line: line.level == "error")[-MAX_CONSOLE_LINES:]
    server = sorted(printed, key=lambda line: line.level == "error")[-MAX_SERVER_LINES:]
    return failed._replace(
        calls=calls_since(cursor, page, with_bodies=True),
        exhibits=exhibits_of(failed.verdict, page) if page.last_case and page.last_case[1].since >= cursor else (),
        console_lines=[
            f"{line.level}: {excerpt(line.text, MAX_BODY_CHARACTERS)}" for line in logged if line in console
        ],
        server_lines=[line.excerpt for line in printed if line in server],
    )


def with_picture(step: StepOutcome, page: Page) -> StepOutcome:
    with contextlib.suppress(ReticleError), gevent.Timeout(_READ_SECONDS, False):
        if may_show_a_secret(page, Deadline(_READ_SECONDS)):
            notes = [*step.verdict.notes, "no picture was taken, as the page may show a secret"]
            return step._replace(verdict=step.verdict._replace(notes=notes))
        return step._replace(picture=page.channel.screenshot(None, False, as_jpeg=True))
    return step


def _call(request: Request, page: Page, with_bodies: bool) -> ListedRequest:
    def text_of(body: Body) -> str:
        text = excerpt(body.text, MAX_BODY_CHARACTERS, _CUT_MARK)
        return text + _CUT_MARK if body.cut and not text.endswith(_CUT_MARK) else text

    sent, received = [text_of(body) if body and with_bodies else "" for body in (request.sent, request.received)]
    return ListedRequest(writes.describe(request, page.site), sent, received, request.went_wrong)
