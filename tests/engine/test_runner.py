"""The same steps get the same verdict as a sequence and as a replay."""

import pytest

from tests.flows.pantry import write_flow
from tests.support.driving import GO, button, net, text

NEXT = {"target": {"role": "button", "name": "Next"}, "action": "click", "until": text("Page two")}
UNCLAIMED = {"target": GO, "action": "click"}


def claimed(claim, **more):
    return {**UNCLAIMED, "until": claim, **more}


# What Go does, the steps, their verdict, and the step that it is about.
CASES = {
    "a_write_that_works": ('await post("/api/save")', [UNCLAIMED, NEXT], "yes", None),
    "a_write_that_fails": ('await post("/api/save?status=500")', [UNCLAIMED, NEXT], "no", 1),
    "a_write_that_is_dropped": ('post("/api/save?drop").catch(() => {})', [UNCLAIMED, NEXT], "no", 1),
    "a_write_that_fails_after_a_timer": ('await sleep(300); post("/api/save?status=500")', [UNCLAIMED, NEXT], "no", 1),
    "an_uncaught_error": ("null.x", [UNCLAIMED, NEXT], "no", 1),
    "a_failure_that_the_app_shows": ('(await post("/api/save?status=500")).ok || say("Could not save")', [UNCLAIMED, NEXT], "yes", None),
    "a_failure_that_a_later_step_retries": ('await post("/api/save?first=500")', [UNCLAIMED, UNCLAIMED, NEXT], "yes", None),
    "a_refusal_that_is_ignored": ('await post("/api/save?status=422")', [UNCLAIMED, NEXT], "no", 1),
    "a_refusal_that_the_app_shows": ('await post("/api/save?status=422"); alert("Invalid name")', [UNCLAIMED, NEXT], "yes", None),
    "a_refusal_that_cannot_be_told": ('(await post("/api/save?status=422")).ok || alert("Hmm")', [UNCLAIMED, NEXT], "unknown", 1),
    "a_read_that_fails": ('await fetch("/api/list?status=500")', [UNCLAIMED, NEXT], "yes", None),
    "a_read_that_stays_open": ('fetch("/api/list?delay=3000")', [{**UNCLAIMED, "timeout_ms": 200}, NEXT], "yes", None),
    "a_write_that_outlasts_its_timeout": ('post("/api/save?delay=3000")', [{**UNCLAIMED, "timeout_ms": 200}, NEXT], "unknown", 1),
    "a_failure_that_is_claimed": ('await post("/api/save?status=500")', [claimed(net("/api/save", status=500)), NEXT], "yes", None),
    "a_claim_that_is_not_met": ("", [NEXT, claimed(text("Never"), timeout_ms=100)], "no", 2),
    "a_claim_that_held_before": ("", [claimed(text("Next")), NEXT], "unknown", 1),
}  # fmt: skip


@pytest.mark.parametrize(("onclick", "steps", "verified", "step"), CASES.values(), ids=list(CASES))
@pytest.mark.one_python
def test_a_sequence_and_a_replay_agree(driver, onclick, steps, verified, step):
    path = driver.open(button(onclick, """<button onclick="say('Page two')">Next</button>"""))["url"]
    live = driver.act_sequence(steps=steps)
    del driver.site.hits[:]
    write_flow(driver.sandbox.project, "it", *({"tool": "act", **given} for given in steps), startPath=path)
    replayed = driver.flow_replay(flowName="it")
    assert [(verdict["verified"], verdict.get("step")) for verdict in (live, replayed)] == [(verified, step)] * 2
    assert live.get("source") == replayed.get("source")
    if step:
        assert replayed["because"].endswith(live["because"].split(": ", 1)[1])
