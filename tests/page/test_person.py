"""Emulation, the date, prompts, basic authentication, and mocks by body, by count and behind a service worker."""

import base64
import json
import re

import pytest

from tests.support.driving import GO, Driver, button, net, text

DARK = "matchMedia('(prefers-color-scheme: dark)').matches"
ABOUT = f"""[{DARK}, matchMedia("(prefers-reduced-motion: reduce)").matches, navigator.language,
  Intl.DateTimeFormat().resolvedOptions().timeZone, matchMedia("(pointer: fine)").matches]"""
PASSKEY = """await navigator.credentials.create({ publicKey: { challenge: new Uint8Array(16), rp: { name: "Shop" },
  user: { id: new Uint8Array(8), name: "ada", displayName: "Ada" }, pubKeyCredParams: [] } }); say("Enrolled")"""
OTHER = {"role": "button", "name": "Other"}
OTHER_BUTTON = "<button onclick='say(`Clicked`)'>Other</button>"
WORKER = """oninstall = () => skipWaiting(); onactivate = (e) => e.waitUntil(clients.claim());
onfetch = (e) => e.request.url.includes("price") && e.respondWith(new Response("Cached"));"""


@pytest.fixture
def page(driver):
    yield driver
    driver.session(action="yield")


def value(driver, expression, **where):
    return driver.evaluate(expression=expression, **where)["value"]


def test_emulation_lasts_across_loads_reaches_no_lease_and_is_undone(page):
    url = page.open("<h1>Hi</h1>")["url"]
    plain = value(page, ABOUT)
    page.emulate(colorScheme="dark", reducedMotion=True, touch=True)
    page.emulate(locale="de-DE", timezone="Asia/Tokyo", permissions={"notifications": "granted"})
    page.navigate(url=url.replace(page.site.url, page.site.other_url))
    assert value(page, ABOUT) == [True, True, "de-DE", "Asia/Tokyo", False]
    assert value(page, "Notification.permission") == "granted"

    lease = page.lease(action="acquire", url=url)["sessionId"]
    assert value(page, ABOUT, sessionId=lease) == plain
    assert value(page, "Notification.permission", sessionId=lease) != "granted"
    page.lease(action="release", sessionId=lease)

    assert page.emulate(reset=True) == {"emulating": {}, "notes": ["an app may notice only after a reload"]}
    page.navigate(reload=True)
    assert value(page, ABOUT) == plain
    assert value(page, "Notification.permission") != "granted"


@pytest.mark.parametrize(
    "wrong, name",
    [
        ({"timezone": "Mars/Olympus"}, "Mars/Olympus"),
        ({"locale": "xx-YY"}, "xx-YY"),
        ({"locale": "de_DE"}, "de_DE"),
        ({"permissions": {"telepathy": "granted"}}, "telepathy"),
        ({"geolocation": {"latitude": 91, "longitude": 0}}, "latitude"),
    ],
)
@pytest.mark.one_python
def test_an_unknown_name_is_refused_and_changes_nothing(page, wrong, name):
    page.open("<h1>Hi</h1>")
    assert name in page.refusal("emulate", colorScheme="dark", **wrong)
    assert value(page, DARK) is False
    assert page.emulate() == {"emulating": {}}


@pytest.mark.one_python
def test_a_position_is_given_and_is_never_looked_up(page):
    ask = "navigator.geolocation.getCurrentPosition((at) => say(at.coords.latitude), (no) => say(`Code ${no.code}`))"
    page.open(button(ask))
    page.emulate(permissions={"geolocation": "granted"})
    assert page.prove(text("Code 2"))["verified"] == "yes"
    page.emulate(geolocation={"latitude": -48.5, "longitude": 2})
    assert page.prove(text("-48.5"))["verified"] == "yes"
    page.emulate(permissions={"geolocation": "denied"})
    assert page.prove(text("Here"), timeout_ms=300)["verified"] == "no"


def test_a_passkey_prompt_costs_no_click_and_is_then_answered(page):
    page.open(button(PASSKEY, OTHER_BUTTON))
    asked = page.prove(text("Enrolled"), timeout_ms=300)
    assert asked["verified"] == "unknown" and "passkey" in asked["because"]
    assert page.prove(text("Clicked"), OTHER)["verified"] == "yes"
    page.emulate(passkey=True)
    page.navigate(reload=True)
    assert page.prove(text("Enrolled"))["verified"] == "yes"


@pytest.mark.one_python
def test_the_files_of_an_upload_that_was_refused_go_to_no_later_click(page):
    choose = "showOpenFilePicker().then((files) => (window.chosen = files), () => {}); say('Asked')"
    page.open(button(choose, "<div id=veil style='position:fixed;inset:0'></div>", "window.chosen = []"))
    assert "covered" in page.refusal("act", target=GO, action="upload", args={"name": "a.txt", "content": "a"})
    value(page, "veil.remove()")
    assert page.prove(text("Asked"))["pass"]
    assert value(page, "chosen.length") == 0


@pytest.mark.one_python
def test_the_date_runs_on_across_loads_and_can_be_frozen(page):
    page.open("<script>window.atLoad = new Date().toISOString()</script>")
    page.clock(now="2031-02-03T04:05:00Z")
    page.navigate(reload=True)
    assert "2031-02-03T04:05:00.000Z" < value(page, "atLoad") < "2031-02-03T04:06"
    assert value(page, "new Date().constructor === Date")
    page.clock(now="2040-01-01T00:00:00Z", advanceMs=1000)
    page.navigate(reload=True)
    assert value(page, "atLoad") == "2040-01-01T00:00:01.000Z"
    assert "2031-02-30" in page.refusal("clock", now="2031-02-30")
    page.clock(reset=True)
    assert value(page, "Math.abs(Date.now() - performance.timeOrigin) < 1e6")


@pytest.mark.one_python
def test_a_page_that_asks_is_left_unless_told_to_stay(page):
    page.open(button("say('Draft'); location = '/away'", script="onbeforeunload = () => true"), {"/away": "Away"})
    stayed = page.prove(text("Draft"), stay=True)
    assert stayed["verified"] == "yes" and "was not left" in stayed["notes"][0]
    left = page.prove(text("Away"))
    assert left["verified"] == "yes" and "and was left" in left["notes"][0]


def test_a_mock_goes_by_body_and_by_count(page):
    bodies = r"""['list', new Blob(['pay']), '["p\\u0061y"]', 'pay']"""
    statuses = f"for (const body of {bodies}) all += (await post('/api/q?to=Zoë', body)).status"
    page.open(button(f"let all = ''; {statuses}; say(all)"))
    page.network_mock(mocks=[{"urlContains": "/api/q?to=Zoë", "requestContains": "pay", "status": 202, "times": 2}])
    assert page.prove(text("200202202200"))["verified"] == "yes"
    assert [hit.body for hit in page.site.hits_on("/api/q")] == [b"list", b"pay"]


@pytest.mark.one_python
def test_a_mock_finds_a_field_of_form_data_as_it_is_listed(page):
    form = "<form id=form><input name=title value='Hi there'></form>"
    page.open(button("say((await post('/api/save', new FormData(form))).status)", form))
    page.network_mock(mocks=[{"urlContains": "/api/save", "requestContains": "title=Hi+there", "status": 202}])
    assert page.prove(net("/api/save", requestContains="title=Hi+there", status=202))["verified"] == "yes"


@pytest.mark.one_python
def test_a_mock_applies_behind_a_service_worker(page):
    script = (
        "navigator.serviceWorker.register('/w/sw.js'); navigator.serviceWorker.oncontrollerchange = () => say('Up')"
    )
    page.open("", {"/w/": button("say(await (await fetch('/api/price')).text())", script=script), "/w/sw.js": WORKER})
    page.navigate(url="/w/")
    assert page.wait_for(predicate=text("Up"))["verified"] == "yes"
    assert "service worker" in page.network_mock(mocks=[{"urlContains": "/api/price", "body": "Mocked"}])["notes"][0]
    assert page.prove(text("Mocked"))["verified"] == "yes"
    page.network_mock(clear=True)
    assert page.prove(text("Cached"))["verified"] == "yes"


@pytest.mark.one_python
def test_only_what_hears_its_own_clicks_has_a_ref(driver):
    driver.open(
        """<div id=shell><h1>Shop</h1><div id=card>Open card <button>Remove</button></div><div id=gone>Was one</div>
        <div id=list><div>One</div><div>Two</div></div><canvas id=map></canvas><ul><li id=item>Milk</ul></div><script>
        const hear = () => {};
        for (const each of [shell, card, gone, map, item]) each.addEventListener("click", hear);
        gone.removeEventListener("click", hear);
        list.addEventListener("click", (event) => event.target.remove());</script>"""
    )
    tree = driver.snapshot(mode="interactive")["tree"]
    assert tree.count("clickable") == 2 and "(#map)" in tree and "Open card" in tree and "Milk" in tree
    assert "Was one" not in tree and "Two" not in tree


@pytest.mark.one_python
def test_a_challenge_is_told_and_costs_no_click(browser):
    with Driver() as driver:
        driver.open(button("say((await fetch('/api/slow?delay=900')).status)", script="onkeyup = () => fail()"))
        slow = driver.prove(text("200"))
        assert slow["verified"] == "yes" and "notes" not in slow
        driver.open(button("say((await fetch('/api/me?auth=ada:x')).status)", OTHER_BUTTON))
        asked = driver.prove(text("200"), timeout_ms=1500)
        assert asked["verified"] == "unknown" and "RETICLE_SECRET_HTTP_AUTH" in asked["because"]
        clicked = driver.prove(text("Clicked"), OTHER)
        assert clicked["verified"] == "yes" and "late" not in clicked
        opened = driver.navigate(url="/api/page?auth=ada:x")
        assert opened["status"] == 401 and "RETICLE_SECRET_HTTP_AUTH" in opened["notes"][0]


@pytest.mark.one_python
def test_a_link_to_a_page_that_demands_a_login_is_told(browser):
    with Driver() as driver:
        driver.open("<a href='/api/page?auth=ada:x'>Staging</a>")
        asked = driver.prove(text("Welcome"), {"role": "link"}, timeout_ms=1000)
        assert asked["verified"] == "unknown" and "RETICLE_SECRET_HTTP_AUTH" in asked["because"]
        with_login = driver.navigate(url=f"{driver.site.url}/api/page?auth=ada:x".replace("//", "//ada:x@"))
        assert with_login["status"] == 200 and "notes" not in with_login


@pytest.mark.one_python
def test_credentials_go_to_the_first_party_only_and_flows_replay_all_this(browser):
    with Driver(RETICLE_SECRET_HTTP_AUTH="ada:canary:9") as driver:
        site = driver.site
        site.logins = {"/staging": "ada:canary:9", "/api/wrong": "bob:x"}
        links = f"<a href='{site.third_url}/staging'>Third</a><input aria-label=Code>"
        site.pages["/staging"] = button(f"say({DARK} + new Date().toISOString())", links)
        assert driver.navigate(url=f"{site.url}/staging")["status"] == 200

        driver.record(action="start", recordingName="night")
        driver.emulate(colorScheme="dark")
        driver.clock(now="2031-02-03")
        driver.do({"label": "Code"}, "paste", text="123")
        verdict = driver.prove(text("true2031"), GO, x=2, y=3)
        assert verdict["verified"] == "yes", verdict
        driver.flow_save(flowName="night")
        assert driver.flow_replay(flowName="night")["verified"] == "yes"

        del site.hits[:]
        followed = driver.prove(net("/staging", status=200), {"role": "link"}, timeout_ms=700)
        assert "first party only" in followed["because"]
        assert [hit.headers.get("Authorization") for hit in site.hits_on("/staging")] == [None]
        assert "refused" in driver.navigate(url=f"{site.url}/api/wrong")["notes"][0]
        told = json.dumps([driver.evaluate(expression="['canary:9', btoa('ada:canary:9')]"), driver.network()])
        assert "canary" not in told and base64.b64encode(b"ada:canary:9").decode() not in told


@pytest.mark.one_python
def test_a_ref_is_stale_once_its_row_shows_someone_else_unless_acting_on_it_did_that(page):
    draw = "rows.querySelectorAll('button').forEach((row, n) => row.textContent = people[n])"
    script = f"const people = ['Ann', 'Bo']; {draw}; rows.onclick = (e) => say(`To ${{e.target.textContent += '!'}}`)"
    page.open(button(f"people.reverse(); {draw}", "<p id=rows><button></button><button></button>", script))
    ann = {"ref": page.ref(name="Ann")}
    assert [page.prove(text(words), ann)["verified"] for words in ("To Ann!", "To Ann!!")] == ["yes", "yes"]
    page.do({"name": "Go"})
    assert "is now button" in page.refusal("act", target=ann, action="click")
    assert page.assert_(predicate={"kind": "element", "query": ann}, timeout_ms=0)["verified"] == "unknown"
    page.snapshot()
    assert page.prove(text("To Bo!"), ann)["verified"] == "yes"


@pytest.mark.one_python
def test_a_snapshot_starts_with_an_open_dialog(page):
    dialog = "<dialog id=ask aria-label=Confirm><button title=Close>✕</button></dialog>"
    page.open(button("ask.show()", "<p>A long row of words</p>" * 3000 + dialog))
    page.do({"name": "Go"})
    assert re.match(r'dialog "Confirm" \[e\d+\]\n button "✕" \[e\d+\] \(Close\)\nbutton "Go"', page.snapshot()["tree"])


@pytest.mark.one_python
def test_a_page_hears_of_a_tab_that_it_opened_coming_and_going(page):
    script = "onblur = onfocus = document.onvisibilitychange = (e) => out.append(`${e.type}:${document.hidden} `)"
    page.open(button("window.other = open('/other')", script=script), {"/other": "Other"})
    assert page.prove(text("visibilitychange:true"))["verified"] == "yes"
    page.evaluate(expression="other.close()")
    for heard in ("blur", "visibilitychange:false", "focus"):
        assert page.wait_for(predicate=text(heard))["pass"]
