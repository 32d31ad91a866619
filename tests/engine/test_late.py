"""What goes wrong after a verdict, and what a recording expects of its writes and its targets."""

import json

import pytest

from tests.flows.pantry import click, flow_path, write_flow
from tests.support.client import text_of
from tests.support.driving import GO, all_of, button, element, text
from tests.support.waiting import until

DEBOUNCED = """const debounce = (work, ms) => { const due = Date.now() + ms; (function check() { Date.now() < due ? setTimeout(check, ms) : work() })() };"""


def replayed(driver, page, *steps):
    write_flow(driver.sandbox.project, "it", *steps, startPath=driver.open(page)["url"])
    return driver.flow_replay(flowName="it")


@pytest.mark.one_python
def test_a_late_fault_is_in_the_next_reply_once_with_its_line(driver):
    script = 'go.onclick = () => {\n out.textContent = "Saved";\n setTimeout(() => fetch("/api/doc?status=500", {method: "PUT"}), 2100) }'
    page = "<button id=go>Go</button><button>Other</button><p id=out></p><script src=/app.js></script>"
    driver.open(page, {"/app.js": script})
    replies = [driver.prove(text("Saved")), driver.do({"role": "button", "name": "Other"})]
    assert replies[0]["verified"] == "yes"
    late = replies[1].get("late") or until(lambda: driver.snapshot().get("late"), "the late fault")
    assert late == [{"after": 'click button "Go"', "because": "PUT /api/doc?status=500 got 500", "source": "app.js:3"}]
    assert "late" not in driver.console()


@pytest.mark.one_python
def test_an_older_intervals_autosave_that_fails_is_late(driver):
    script = "setInterval(() => window.isDue && (post('/api/doc?status=500', field.value), (isDue = false)), 50)"
    driver.open(button(html="<input id=field>", script=script))
    driver.do({"css": "#field"}, "fill", value="Dear Ada")
    late = driver.evaluate(expression="isDue = true").get("late") or until(lambda: driver.snapshot().get("late"), "it")
    assert [(fault["after"][:4], fault["because"]) for fault in late] == [("fill", "POST /api/doc?status=500 got 500")]


@pytest.mark.one_python
def test_late_faults_that_do_not_fit_in_one_reply_come_with_the_next(driver):
    writes = "[...'abcdefg'].forEach((each) => post(`/api/${each}?status=500`))"
    driver.open(button(f"say('Saved'); setTimeout(() => {writes}, 60000)"))
    driver.clock(freeze=True)
    driver.prove(text("Saved"))
    told = driver.clock(advanceMs=60_000).get("late", []) + driver.clock(reset=True).get("late", [])
    until(lambda: told.extend(driver.snapshot().get("late", ())) or len(told) >= 7, "every fault")
    assert len({fault["because"] for fault in told}) == len(told) == 7


@pytest.mark.parametrize(
    ("later", "verified"),
    [
        ('debounce(() => post("/api/doc?status=500"), 20000)', "no"),
        ('setTimeout(async () => { await fetch("/api/token?delay=50"); setTimeout(post, 5000, "/api/doc?status=422") }, 9000)', "no"),
        ("setTimeout(() => null.x, 9000)", "no"),
        ('setTimeout(post, 31000, "/api/doc?status=500")', "yes"),
        ('setTimeout(async () => { while (!(await post("/api/doc?first=503")).ok) await sleep(3000) }, 2000)', "yes"),
        ('setTimeout(() => fetch("/api/doc?delay=100", {method: "POST", signal: limit(2000)}), 2000)', "yes"),
        ('setInterval(() => fetch("/api/poll"), 2000)', "yes"),
    ],
)  # fmt: skip
@pytest.mark.one_python
def test_a_replay_runs_its_actions_timers_before_it_passes(driver, later, verified):
    limit = (
        "const limit = (ms) => { const c = new AbortController(); setTimeout(() => c.abort(), ms); return c.signal };"
    )
    page = button(f'say("Saved"); {later}', "<button>Other</button>", DEBOUNCED + limit)
    outcome = replayed(driver, page, click(GO, text("Saved")), click({"role": "button", "name": "Other"}))
    assert (outcome["verified"], outcome.get("step")) == (verified, 1 if verified == "no" else None), outcome


def test_a_write_that_worked_when_it_was_recorded_must_work_on_replay(driver):
    saving = '(await post("/api/items/4711?status=STATUS")).ok; post("/api/metrics"); say("Hmm")'
    path = driver.open(button(saving.replace("STATUS", "200")))["url"][len(driver.site.url) :]
    driver.record(action="start")
    driver.prove(text("Hmm"))
    driver.flow_save(flowName="writes")
    step = json.loads(flow_path(driver.sandbox.project, "writes").read_text())["steps"][0]
    assert (step["writes"], step["exact"]) == ({"POST /api/items/*": True}, True)
    driver.site.pages[path] = button(saving.replace("STATUS", "422"))
    assert "worked when the flow was recorded" in driver.flow_replay(flowName="writes")["because"]
    write_flow(driver.sandbox.project, "writes", click(GO, text("Hmm")), startPath=path)
    assert driver.flow_replay(flowName="writes")["verified"] == "unknown"


def recorded_step(driver, name):
    saved = driver.flow_save(flowName=name)
    [step] = json.loads(flow_path(driver.sandbox.project, name).read_text())["steps"]
    return step, saved.get("notes", [])


@pytest.mark.one_python
def test_if_intended_settles_a_doubt_and_joins_its_step(driver):
    driver.open(button('if ((await post("/api/export?status=402")).status == 402) say("Upgrade to Pro")'))
    driver.record(action="start")
    doubted = driver.prove(text("Upgrade to Pro"))
    assert doubted["verified"] == "unknown"
    named = all_of(text("Upgrade to Pro"), doubted["ifIntended"])
    assert driver.assert_(predicate=named)["verified"] == "yes"
    step, notes = recorded_step(driver, "upsell")
    assert (step["until"], step["writes"], notes) == (named, {"POST /api/export": False}, [])
    assert driver.assert_(predicate=text("Go"))["verified"] == "yes"
    assert len(driver.site.hits_on("/api/export")) == 1
    assert driver.flow_replay(flowName="upsell")["verified"] == "yes"


@pytest.mark.one_python
def test_a_doubt_is_neither_asked_away_nor_recorded_as_meant(driver):
    driver.open(button('(await post("/api/enrol?status=422")).status; say("Enrolled")'))
    driver.record(action="start")
    driver.prove(text("Enrolled"))
    assert "writes" not in recorded_step(driver, "enrol")[0]
    assert driver.assert_(predicate=text("Enrolled"))["verified"] == "unknown"
    assert driver.flow_replay(flowName="enrol")["verified"] == "unknown"


OUTBOX = "setInterval(() => window.isDue && (isDue = false, post(url).then(() => window.flushed?.())), 20);"


@pytest.mark.one_python
@pytest.mark.parametrize("was_flushing", [False, True])
def test_a_background_write_that_fails_is_the_last_actions_unless_it_is_a_habit(driver, was_flushing):
    start = f"url = '/api/flush'; flushes = 0; flushed = () => flushes++; isDue = {json.dumps(was_flushing)}"
    driver.open(button('say("Saved")', script=OUTBOX + start))
    until(lambda: driver.evaluate(expression="flushes")["value"] == was_flushing, "the first flush")
    assert driver.prove(text("Saved"))["verified"] == "yes"
    replies = [driver.evaluate(expression="url += '?status=500'; isDue = true; flushed = () => say('Answered')")]

    def is_answered():
        replies.append(driver.snapshot())
        return "Answered" in replies[-1]["tree"]

    until(is_answered, "the app to get its answer")
    late = [fault["because"] for reply in replies for fault in reply.get("late", ())]
    assert late == ([] if was_flushing else ["POST /api/flush?status=500 got 500"])


@pytest.mark.one_python
def test_a_late_fault_makes_its_step_of_a_sequence_no(driver):
    wait = """<button onclick="isDue = true; flushed = () => say('Next')">Wait</button>"""
    driver.open(button('say("Saved")', wait, OUTBOX + "url = '/api/flush?status=500'"))
    steps = [{"target": GO, "action": "click", "until": text("Saved")}]
    steps.append({"target": {"role": "button", "name": "Wait"}, "action": "click", "until": text("Next")})
    result = driver.act_sequence(steps=steps)
    assert (result["verified"], result["step"], "later, POST /api/flush" in result["because"]) == ("no", 2, True)


@pytest.mark.one_python
def test_a_yes_waits_once_for_a_timer_that_may_write(driver):
    driver.open(button('say("Saved"); setTimeout(() => post("/api/doc?status=500"), 1100)'))
    assert driver.prove(text("Saved"))["verified"] == "no"
    chained = 'go.disabled = true; setTimeout(() => (go.disabled = false, setTimeout(post, 1900, "/api/doc")), 1100)'
    driver.open(button(chained))
    assert driver.prove(element(GO, state="disabled"))["verified"] == "yes"
    assert not driver.site.hits_on("/api/doc")


@pytest.mark.one_python
def test_a_target_recorded_by_its_exact_name_is_not_replayed_on_a_partial_one(driver):
    page, step = button('say("Gone")').replace(">Go<", ">Go away<"), click(GO, text("Gone"), timeout_ms=300)
    assert replayed(driver, page, step)["verified"] == "yes"
    outcome = replayed(driver, page, {**step, "exact": True})
    assert (outcome["verified"], "Go away" in outcome["because"]) == ("unknown", True), outcome


def test_a_redirect_is_listed_hop_by_hop(driver):
    driver.open(button('await post("/api/save?redirect=/api/done")'))
    driver.do(GO)

    def hops():
        return [(call["method"], call.get("status")) for call in driver.network(urlContains="/api/")["calls"][-2:]]

    until(lambda: hops() == [("POST", 303), ("GET", 200)], "the status of both hops")


@pytest.mark.one_python
def test_waits_that_run_at_once_each_get_their_own_verdict(driver):
    driver.open(button('for (const words of ["One", "Two", ""]) say(words), await sleep(150)'))
    claims = [
        (text("One"), 10_000),
        (text("Two"), 10_000),
        ({"kind": "settled", "quietMs": 300}, 10_000),
        (text("Three"), 700),
    ]
    waits = [driver.client.start_call("reticle_wait_for", predicate=claim, timeout_ms=ms) for claim, ms in claims]
    driver.client.response_to(waits[-1])
    driver.evaluate(expression="go.click()")
    verdicts = [json.loads(text_of(driver.client.response_to(call_id)))["verified"] for call_id in waits]
    assert verdicts == ["yes", "yes", "yes", "no"]
