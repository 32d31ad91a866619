"""Every case with a known verdict, through each way of reaching a page."""

import json
import re
import shutil
from pathlib import Path

import pytest

from reticle.verdict import saved
from reticle.verdict.judge import judge
from tests.support import cases
from tests.support.cases import early, sight, visibility
from tests.support.driving import GO, Driver, all_of, button, text
from tests.support.sockets import EchoServer

IN_A_BROWSER = {name: case for name, case in cases.CASES.items() if not case.of_the_judge}
FOR_EVERY_BROWSER = {name: case for name, case in IN_A_BROWSER.items() if not case.one_browser}
# The user's own tab is Chromium too, and one document is laid out the same however it is reached.
LAID_OUT = {
    name
    for name, case in {**sight.CASES, **visibility.CASES}.items()
    if case.target == GO and not re.search("frame|embed|[sS]hadow|animat|await sleep|#go", case.page)
}
FOR_THE_TAB = {
    name: case for name, case in FOR_EVERY_BROWSER.items() if name not in LAID_OUT and case.needs != "no tab"
}
LIMITS_OF_FIREFOX = {
    "a_workers_rejection_is_no": pytest.mark.xfail(
        reason="Firefox does not say that a rejection was a worker's; docs/verdicts.md lists the limit",
        raises=AssertionError,
        strict=True,
    )
}
LIMITS_OF_THE_TAB = {
    # These are not strict, as on a busy machine the module may load before the click.
    name: pytest.mark.xfail(
        reason="a page cannot see a bare import() until it has loaded; docs/own-tab.md lists the limit",
        raises=AssertionError,
    )
    for name, case in FOR_THE_TAB.items()
    if "import(" in case.page
}


def with_cases(chosen, wanted, mark_of_the_rest, limits=None):
    """Parametrize a test by cases. `limits` has a mark for each that is known to fail, and is run all the same."""
    params = []
    for name, case in chosen.items():
        marks = [] if name in wanted else [mark_of_the_rest]
        if limits and name in limits:
            marks.append(limits[name])
        params.append(pytest.param(case, id=name, marks=marks))
    return pytest.mark.parametrize("case", params)


def assert_is_right(verdict, case):
    assert verdict["verified"] == case.verified, verdict
    assert case.says in json.dumps(verdict, ensure_ascii=False)


@with_cases(IN_A_BROWSER, cases.ON_THE_OLDEST_PYTHON, pytest.mark.one_python)
def test_chromium(driver, case):
    assert_is_right(cases.run(driver, case), case)


@pytest.mark.exhaustive
@pytest.mark.one_python
@pytest.mark.parametrize("name", cases.OF_THE_JUDGE)
def test_a_case_with_saved_evidence_still_goes_so_in_a_browser(driver, name):
    assert_is_right(cases.run(driver, cases.CASES[name]), cases.CASES[name])


@pytest.mark.one_python
def test_saved_evidence_has_no_secret_and_gives_the_same_verdict(driver):
    sending = 'await post("/api/save?status=422", JSON.stringify({note: word.value})); say("Saved")'
    driver.open(button(sending, "<input id=word type=password>"))
    driver.do({"css": "#word"}, "fill", value="Canary-4471-Wren")
    live = driver.prove(text("Saved"))
    written = Path(driver.evidence()["path"]).read_text()
    assert "canary" not in written.lower()
    assert str(judge(*saved.load(json.loads(written))).reason) == live["because"]


@pytest.mark.one_python
def test_a_librarys_throttle_that_was_run_early_takes_the_next_click(driver):
    driver.open(*early.THROTTLED)
    assert [driver.prove(text(f"{count} in cart"))["verified"] for count in (1, 2)] == ["yes", "yes"]


@pytest.mark.one_python
def test_a_row_that_a_sockets_answer_takes_back_is_no(driver):
    with EchoServer(delay=0.1) as server:
        script = f'const socket = new WebSocket("{server.url}"); socket.onmessage = () => list.replaceChildren();'
        script += "go.disabled = true; socket.onopen = () => go.disabled = false"
        driver.open(button('list.innerHTML = "<li>Milk"; socket.send("Milk")', "<ul id=list></ul>", script))
        verdict = driver.prove(text("Milk"))
    assert (verdict["verified"], "undone" in verdict["because"]) == ("no", True), verdict


@pytest.mark.one_python
def test_a_field_that_a_script_only_asks_about_stopped_no_submit(driver):
    driver.open(button('field.checkValidity(); await post("/api/save"); say("Saved")', "<input id=field required>"))
    assert "validation" not in json.dumps(driver.prove(text("Saved")))


@pytest.mark.one_python
def test_an_idle_frame_is_no_work_that_has_not_ended(driver):
    driver.open(button('say("Saved")', "<iframe srcdoc=Hi></iframe>"))
    driver.do(GO)
    assert "between frames" not in json.dumps(driver.assert_(predicate=text("Saved")))


@pytest.fixture(scope="module")
def firefox(browser):
    if not shutil.which("geckodriver"):
        pytest.skip("geckodriver is not on PATH")
    with Driver("--browser", "firefox") as driver:
        yield driver


@pytest.mark.one_python
@with_cases(FOR_EVERY_BROWSER, cases.ON_FIREFOX, pytest.mark.exhaustive, LIMITS_OF_FIREFOX)
def test_firefox(firefox, case):
    verdict = cases.run(firefox, case._replace(at_timeout=case.at_timeout or case.needs == "chromium"))
    assert_is_right(
        verdict, case._replace(verified="unknown", says="cannot be measured") if case.needs == "chromium" else case
    )


@pytest.fixture(scope="module")
def tab(browser):
    with Driver() as driver:
        driver.pair()
        yield driver


@pytest.mark.one_python
@with_cases(FOR_THE_TAB, cases.IN_THE_TAB, pytest.mark.exhaustive, LIMITS_OF_THE_TAB)
def test_the_users_own_tab(tab, case):
    if case.needs in ("wire", "real input"):
        # A short timeout could end before the next page has paired.
        verdict = cases.run(tab, case._replace(at_timeout="/next" not in case.files))
        assert verdict["verified"] in (case.verified, "unknown", "error"), verdict
        assert verdict["verified"] == case.verified or "--drive" in verdict["because"], verdict
    else:
        assert_is_right(cases.run(tab, case, 3000 if "import(" in case.page else 15_000), case)


@pytest.mark.one_python
@pytest.mark.parametrize(("ok", "verified"), [("false", "no"), ("true", "yes")])
def test_a_sockets_answer_may_refuse_the_actions_message(driver, ok, verified):
    with EchoServer(reply=f'{{"id": 7, "ok": {ok}, "message": "Over quota"}}') as server:
        script = f'const socket = new WebSocket("{server.url}"); socket.onmessage = () => say("Saved");'
        script += "go.disabled = true; socket.onopen = () => go.disabled = false"
        driver.open(button('socket.send(`{"id": 7, "add": "Milk"}`)', script=script))
        verdict = driver.prove(text("Saved"))
        assert verdict["verified"] == verified, verdict
        if verified == "no":
            assert verdict["ifIntended"] == {"kind": "message", "direction": "in", "contains": "Over quota"}
            named = all_of(text("Saved"), verdict["ifIntended"])
            assert driver.assert_(predicate=named, since=verdict["since"])["verified"] == "yes"


@pytest.mark.one_python
def test_a_scope_that_the_action_replaced_is_unknown_and_hides_no_fault(driver):
    for status, verified in ((200, "unknown"), (500, "no")):
        driver.open(button(f'await post("/api/ok?status={status}"); row.outerHTML = "<p>Approved"', "<p id=row>Taxi"))
        verdict = driver.prove(text("Approved", scope=driver.ref(css="#row")), timeout_ms=500)
        assert verdict["verified"] == verified, verdict


@pytest.mark.one_python
def test_source_is_a_file_of_the_project_or_is_not_given(driver):
    script = '\ngo.onclick = () => fetch("/api/pay?status=500", {method: "POST"})'
    driver.open("<button id=go>Go</button><script src=/pay.js></script>", {"/pay.js": script})
    assert driver.prove(text("Paid"))["source"] == "pay.js:2"
    (driver.sandbox.project / "pay.js").unlink()
    verdict = driver.prove(text("Paid"))
    assert ("source" in verdict, verdict["evidence"]["caller"]) == (False, "pay.js:2")
