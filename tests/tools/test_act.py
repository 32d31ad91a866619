import json

import pytest

from tests.support.driving import CLEAN, GO, all_of, button, element, net, text
from tests.support.sockets import EchoServer
from tests.support.waiting import until

FORM = button(
    "await post('/api/order', [who.value, size.value, gift.checked, day.value, note.innerText]); say('Sent')",
    """<label>Name <input id=who value=old></label><select id=size aria-label=Size><option>S<option value=l>Large</select>
    <input id=gift type=checkbox aria-label=Gift><input id=day type=date aria-label=Day><div id=note contenteditable aria-label=Note>old</div>""",
)


def fill(label, value):
    return {"target": {"label": label}, "action": "fill", "args": {"value": value}}


def test_a_plain_yes_is_under_200_bytes(driver):
    driver.open(button('await post("/api/save"); say("Saved")'))
    verdict = driver.prove(all_of(net("/api/save", method="POST", status=200, count=1), text("Saved"), CLEAN))
    assert next(iter(verdict.items())) == ("verified", "yes")
    assert len(json.dumps(verdict, separators=(",", ":"))) < 200


def test_a_sequence_fills_and_sends_a_form(driver):
    driver.open(FORM)
    steps = [fill("Name", "Zoë 山田"), fill("Day", "2031-02-03"), fill("Note", "new")]
    steps += [
        {"target": {"label": "Size"}, "action": "select", "args": {"value": "Large"}},
        {"target": {"label": "Gift"}, "action": "check"},
    ]
    assert (
        driver.act_sequence(steps=[*steps, {"target": GO, "action": "click", "until": text("Sent")}])["verified"]
        == "yes"
    )
    assert driver.site.hits_on("/api/order")[0].body.decode() == "Zoë 山田,l,true,2031-02-03,new"


def test_a_sequence_stops_at_the_first_failure_and_checks_every_step_first(driver):
    driver.open(FORM)
    click = {"target": GO, "action": "click"}
    stopped = driver.act_sequence(steps=[{**fill("Name", "A"), "until": text("Never"), "timeout_ms": 0}, click])
    assert (stopped["verified"], stopped["step"]) == ("no", 1)
    assert "step 2" in driver.refusal("act_sequence", steps=[click, {**click, "args": {"buton": "left"}}])
    assert not driver.site.hits_on("/api/order")


@pytest.mark.parametrize(
    ("step", "named"),
    [
        (fill("Day", "3 Feb"), "2031-02-03"),
        (fill("Gift", "x"), "text field"),
        ({"target": {"label": "Size"}, "action": "select", "args": {"value": "XL"}}, '"Large"'),
        ({"target": {"css": "input"}, "action": "click"}, "3 elements match"),
        ({"target": GO, "action": "press", "args": {"key": "Entr"}}, '"Enter"'),
        ({"target": GO, "action": "upload", "args": {"path": "../x"}}, "outside the project"),
        ({"target": GO, "action": "poke"}, "click"),
        ({"action": "click"}, "target"),
    ],
)
def test_an_action_that_cannot_be_done_says_why(driver, step, named):
    driver.open(FORM)
    assert named in driver.refusal("act", **step)


def test_without_a_claim_the_verdict_is_never_yes(driver):
    driver.open(FORM)
    assert driver.act_and_wait(target=GO, action="click")["verified"] == "unknown"


def test_a_press_that_would_land_on_something_else_is_not_made(driver):
    trap = '<div id=trap hidden style="position:fixed;inset:0" onclick="post(`/api/trap`)"></div>'
    driver.open(button(html=trap, script="go.onpointerover = () => { trap.hidden = false };"))
    assert "trap" in driver.prove(text("Saved"), timeout_ms=0)["because"]
    assert not driver.site.hits_on("/api/trap")


def test_an_assert_after_an_act_answers_for_that_act(driver):
    driver.open(button('await post("/api/save?status=500"); say("Saved")'))
    assert driver.do(GO)["requests"] == ["POST /api/save?status=500 got 500"]
    assert driver.assert_(predicate=text("Saved"))["verified"] == "no"
    driver.open(button('say("Saved"); await sleep(50); say("")'))
    driver.do(GO)
    assert driver.assert_(predicate=text("Saved"))["verified"] == "yes"


def test_a_navigation_is_not_an_action(driver):
    loaded = driver.open(
        'Hello<script>fetch("/api/boot?status=500", {method: "POST"}); throw new Error("boot")</script>'
    )
    assert len(loaded["errors"]) == 2
    assert driver.assert_(predicate=text("Hello"))["verified"] == "yes"
    assert driver.assert_(predicate=CLEAN)["verified"] == "no"


def test_since_widens_the_window_but_not_past_the_pages_birth(driver):
    driver.open(button('post("/api/save")'))
    since = driver.do(GO)["since"]
    driver.do(GO)
    assert driver.assert_(predicate=net("/api/save", count=1))["verified"] == "yes"
    assert driver.assert_(predicate=net("/api/save", count=2), since=since)["verified"] == "yes"
    assert driver.assert_(predicate=CLEAN, since=12345)["verified"] == "unknown"


def test_history_and_bad_urls(driver):
    first, second = driver.open("<title>One</title>")["url"], driver.open("<title>Two</title>")["url"]
    assert driver.navigate(back=True)["url"] == first
    assert driver.navigate(forward=True)["url"] == second
    assert driver.navigate(hard=True)["title"] == "Two"
    assert driver.navigate(url="/missing")["status"] == 404
    for url in ("file:///etc/hostname", "javascript:alert(1)", "data:text/html,x"):
        assert "http or https" in driver.refusal("navigate", url=url)


def test_a_download_is_reported_and_the_page_stays(driver):
    driver.open('<a href="/api/export?download=rows.csv">Export</a>')
    assert driver.do({"role": "link"})["notes"] == ['downloaded "rows.csv"']
    assert driver.assert_(predicate=element({"role": "link"}))["verified"] == "yes"


def test_a_popup_is_a_session_until_it_closes(driver):
    driver.open(
        button('open("/pick", "pick", "width=400")'), {"/pick": button('opener.out.textContent = "Picked"; close()')}
    )
    popup = driver.do(GO)["notes"][0].split()[-1]
    driver.act(target=GO, action="click", sessionId=popup)
    until(lambda: len(driver.sessions()["sessions"]) == 1, "the popup's end")
    assert driver.wait_for(predicate=text("Picked"))["verified"] == "yes"


@pytest.mark.parametrize("above", [0, 2000])
@pytest.mark.one_python
def test_another_sites_frame_is_pressed_in_a_tab_that_is_behind_its_popup(driver, above):
    driver.open(button('open("/help")'), {"/help": "Help"})
    popup = driver.do(GO)["notes"][0].split()[-1]
    driver.open(
        f'<div style="height:{above}px"></div><iframe src="OTHER/card"></iframe>', {"/card": button('say("Paid")')}
    )
    verdict = driver.prove(text("Paid"))
    driver.session(action="end", sessionId=popup)
    assert verdict["verified"] == "yes"


def test_an_app_on_a_websocket_is_followed_to_its_answer(driver):
    with EchoServer(delay=0.3) as echo:
        script = f'const ws = new WebSocket("{echo.url}"); ws.onmessage = ({{data}}) => {{ if (data == "bad") throw new Error("refused") }};'
        driver.open(
            button('ws.send(go.title); say("Sent " + go.title); go.title = "bad"', script=script + 'go.title = "ok";')
        )
        assert driver.prove({"kind": "message", "direction": "in", "contains": "ok", "count": 1})["verified"] == "yes"
        assert "refused" in driver.prove(text("Sent bad"))["because"]
        assert [call["direction"] for call in driver.network(contains="ok")["calls"]] == ["out", "in"]


def test_run_calls_any_tool_and_unknown_names_are_refused(driver):
    driver.open("<p>Hi</p>")
    assert driver.run(tool="evaluate", args='{"expression": "Promise.resolve({n: 1 + 1})"}') == {"value": {"n": 2}}
    assert driver.tools(names=["reticle_clock"])["tools"][0]["inputSchema"]["properties"]["advanceMs"]
    assert "reticle_snapshot" in driver.refusal("run", tool="reticle_snapshop")
    assert '"scope"' in driver.refusal("snapshot", scop="p")
    assert driver.snapshot(wait_for_previous=True)["tree"] == "Hi"
