"""The unlisted tools, which must do the same on each browser and through a Grid."""

import base64
import contextlib
import json
import shutil
from pathlib import Path

import pytest

from tests.support.driving import GO, Driver, all_of, button, net, text
from tests.support.grid import Grid

SAVE = button('say((await post("/api/save")).status)')
LOGIN = button(
    'document.cookie = "who=ada"; localStorage.theme = "dark"',
    script="say(`${document.cookie}/${localStorage.theme}`);",
)
LIST = """<div id=box style="height:200px;overflow:auto"><div id=rows style="height:6000px;position:relative"></div></div><script>
(box.onscroll = () => { const first = Math.floor(box.scrollTop / 30);
  rows.innerHTML = Array.from({length: 8}, (_, n) => `<div style="position:absolute;top:${30 * (first + n)}px">Row ${first + n}.</div>`).join("") })()</script>"""


@pytest.fixture(scope="module", params=["chromium", pytest.param("firefox", marks=pytest.mark.one_python), "grid"])
def driver(request, browser):
    missing = {"firefox": "geckodriver", "grid": "java"}.get(request.param)
    if missing and not shutil.which(missing):
        pytest.skip(f"{missing} is not on PATH")
    with contextlib.ExitStack() as stack:
        flags = ["--grid", stack.enter_context(Grid()).url] if request.param == "grid" else ["--browser", request.param]
        yield stack.enter_context(Driver(*flags))


def test_a_mock_answers_until_it_is_cleared_and_the_verdict_says_so(driver):
    driver.open(SAVE)
    driver.network_mock(mocks=[{"urlContains": "/api/save", "method": "post", "status": 202}])
    assert "urlContians" in driver.refusal("network_mock", mocks=[{"urlContians": "/api"}])
    verdict = driver.prove(text("202"))
    assert verdict["verified"] == "yes" and "mock" in verdict["notes"][0]
    assert not driver.site.hits_on("/api/save")
    driver.network_mock(clear=True)
    assert "notes" not in driver.prove(text("200"))


@pytest.mark.one_python
def test_a_mock_reaches_documents_workers_and_other_origins(driver):
    page = button(
        'worker.postMessage(1); document.title = await (await fetch("OTHER/api/far", {method: "PUT"})).text()',
        script='const worker = new Worker("/w.js"); worker.onmessage = ({data}) => say(data);',
    )
    driver.open(page, {"/w.js": 'onmessage = async () => postMessage(await (await fetch("/api/work")).text())'})
    rules = {"/api/work": "From a mock", "/api/far": "Far", "/nowhere": "<h1>Made up</h1>"}
    driver.network_mock(mocks=[{"urlContains": url, "body": body} for url, body in rules.items()])
    assert driver.prove(all_of(text("From a mock"), net("/api/far", bodyContains="Far")))["verified"] == "yes"
    driver.navigate(url="/nowhere")
    assert "Made up" in driver.snapshot()["tree"]
    driver.session(action="yield")


@pytest.mark.one_python
def test_no_request_of_a_busy_worker_is_left_hanging_by_a_mock(driver):
    worker = """const status = (url) => fetch(url).then((response) => response.status, () => "failed");
        onmessage = async () => {
            const seen = new Set();
            for (let n = 0; n < 40; n++) seen.add(`${await Promise.all(["/api/a", "/api/b", "/api/c"].map(status))}`);
            postMessage([...seen].join(" or ") + ".");
        }"""
    script = 'const worker = new Worker("/w.js"); worker.onmessage = ({data}) => say(`Got ${data}`);'
    driver.open(button("worker.postMessage(1)", script=script), {"/w.js": worker})
    driver.network_mock(mocks=[{"urlContains": "/api/a", "status": 201}, {"urlContains": "/api/b", "abort": True}])
    driver.act(target={"role": "button"}, action="click")
    assert driver.wait_for(predicate=text("Got 201,failed,200."), timeout_ms=30_000)["verified"] == "yes"
    driver.session(action="yield")


def test_an_aborting_mock_is_a_failed_write(driver):
    driver.open(button('post("/api/save").catch(() => {}); say("Saved")'))
    driver.network_mock(mocks=[{"urlContains": "/api/save", "abort": True}])
    verdict = driver.prove(text("Saved"))
    driver.network_mock(clear=True)
    assert verdict["verified"] == "no"


def test_a_frozen_clock_moves_only_when_told_even_after_a_reload(driver):
    driver.open(
        button('const start = Date.now(); say("Waiting"); setTimeout(() => say(`Took ${Date.now() - start}`), 60000)')
    )
    driver.clock(freeze=True)
    driver.navigate(reload=True)
    assert "frozen" in driver.prove(text("Waiting"))["notes"][0]
    assert driver.clock(advanceMs=59_999)["timersFired"] == 0
    assert driver.clock(advanceMs=1)["timersFired"] == 1
    assert driver.assert_(predicate=text("Took 60000"))["verified"] == "yes"
    assert driver.clock(reset=True) == {"frozen": False}


def test_leases_do_not_share_cookies_and_are_driven_at_once(driver):
    url = driver.open(LOGIN)["url"]
    ada, bob = (driver.lease(action="acquire", url=url)["sessionId"] for _ in range(2))
    waiting = driver.client.start_call("reticle_wait_for", predicate=text("Never"), timeout_ms=50_000, sessionId=bob)
    driver.act(target=GO, action="click", sessionId=ada)
    assert not driver.client.responses_to(waiting)
    assert driver.storage(area="cookie", sessionId=ada) == {"cookie": {"who": "[REDACTED]"}}
    assert driver.storage(sessionId=bob) == {"local": {}, "session": {}, "cookie": {}}
    for lease in (ada, bob):
        driver.lease(action="release", sessionId=lease)
    assert '"unknown"' in driver.client.response_to(waiting)["result"]["content"][0]["text"]
    assert ada in driver.refusal("snapshot", sessionId=ada)


@pytest.mark.one_python
def test_a_saved_storage_state_starts_the_next_browser_logged_in(driver):
    url = driver.open(LOGIN)["url"]
    driver.do(GO)
    assert (
        driver.assert_(predicate={"kind": "storage", "area": "cookie", "key": "who", "equals": "ada"})["verified"]
        == "yes"
    )
    saved = driver.storage(save="login.json")["saved"]
    second = driver.sandbox.mcp(*driver.flags, "--storage-state", saved, "--drive", url, "--viewport", "500x400")
    assert "who=ada/dark" in second.tool("reticle_snapshot")["tree"]
    assert second.tool("reticle_evaluate", expression="[innerWidth, innerHeight]")["value"] == [500, 400]


def test_a_file_in_the_project_is_uploaded(driver):
    (driver.sandbox.project / "big.bin").write_bytes(bytes(range(256)) * 8000)
    driver.open(
        button(html='<input type=file aria-label=File onchange="say(this.files[0].name + this.files[0].size)">')
    )
    assert driver.prove(text("big.bin2048000"), {"label": "File"}, "upload", path="big.bin")["verified"] == "yes"


@pytest.mark.one_python
def test_scroll_to_finds_a_row_that_is_not_rendered(driver):
    driver.open(LIST)
    assert driver.scroll_to(target={"text": "Row 60."})["found"]
    assert driver.assert_(predicate=text("Row 60."))["verified"] == "yes"
    assert "3 scrolls" in driver.refusal("scroll_to", target={"text": "Row 999."}, container="#box", maxScrolls=3)


def test_a_visual_diff_finds_and_draws_what_changed(driver):
    driver.open(
        '<div id=box data-testid=box style="position:absolute;left:50px;top:60px;width:20px;height:10px"></div>'
    )
    assert driver.viewport(width=600, height=400) == {"width": 600, "height": 400}
    driver.screenshot(name="blank")
    assert driver.visual_diff(baseline="blank")["matched"]
    driver.evaluate(expression='box.style.background = "blue"')
    found = driver.visual_diff(baseline="blank")
    assert (found["matched"], found["region"]) == (False, {"x": 50, "y": 60, "width": 20, "height": 10})
    assert Path(found["path"]).read_bytes().startswith(b"\x89PNG")
    assert driver.visual_diff(baseline="blank", masks=[{"testid": "box"}])["matched"]
    assert driver.screenshot(ref=driver.ref(testid="box"))["width"] == 20


@pytest.mark.one_python
def test_a_tall_screenshot_fits_in_a_reply(driver):
    driver.open('<div style="height:9000px;background:linear-gradient(red,blue)"></div>')
    facts, image = driver.client.call("reticle_screenshot", fullPage=True)["result"]["content"]
    assert json.loads(facts["text"])["height"] > 9000
    assert 1000 < len(base64.b64decode(image["data"])) < 750_000


def test_half_an_emoji_passes_to_and_from_the_browser(driver):
    page = button(r'console.log("cut \ud83d"); say("Saved")', "<input id=field>", 'new Worker("/idle.js");')
    driver.open(page, {"/idle.js": "onmessage = () => {}"})
    assert driver.prove(text("Saved"))["verified"] == "yes"
    assert driver.evaluate(expression=r'"\ud83d \\ud83d 😀"')["value"][1:] == r" \ud83d 😀"
    driver.do({"role": "textbox"}, "type", text="é\ud83d 😀")
    assert driver.evaluate(expression="field.value")["value"] == "é? 😀"


def test_a_script_that_throws_is_an_error(driver):
    driver.open("<p data-testid=note>Hi</p>")
    assert "nope" in driver.refusal("evaluate", expression="nope.x")
    assert driver.capabilities()["testids"] == ["note"]
