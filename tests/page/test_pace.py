"""When a library's timers may be run early."""

import pytest

from reticle.model.evidence import Evidence, Work
from reticle.model.network.site import Site
from reticle.page.observe.pace import ASK, HURRY, WAIT, next_pace
from reticle.page.observe.pending import FrameWork, Observation
from reticle.verdict.claims.parsing import parse_claim
from tests.support.driving import text
from tests.verdict.test_judge import ACTION, APP, MISSING, SHOWS, request

IDLE = Observation()
RIPPLING = Observation(pending=[FrameWork(kind="timer", what="a timer")], can_hurry=True)
IN_FLIGHT = Work("request", "GET /items", request("/items", status=None, method="GET"))
CASES = {
    "the claim is met, and one frame has a ripple left": ([RIPPLING, IDLE], SHOWS, [], HURRY),
    "the claim is not met": ([RIPPLING], MISSING, [], WAIT),
    "two frames are busy": ([RIPPLING, RIPPLING], SHOWS, [], WAIT),
    "a request is open": ([RIPPLING], SHOWS, [IN_FLIGHT], WAIT),
    "the timer is the app's": ([RIPPLING.replace(can_hurry=False)], SHOWS, [], ASK),
}


@pytest.mark.parametrize(("frames", "reading", "pending", "pace"), CASES.values(), ids=list(CASES))
def test_timers_are_hurried_only_when_nothing_else_is_awaited(frames, reading, pending, pace):
    facts = {"readings": {0: reading}, "before": {0: MISSING}, "pending": pending}
    evidence = Evidence(Site(f"{APP}/", (), ()), since=ACTION, action=ACTION, acted=True, **facts)
    assert next_pace(ASK, parse_claim(text("Saved")), evidence, frames) == pace
