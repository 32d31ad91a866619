"""Recording, replaying and healing through an editor's connection, in one browser."""

import json
import shutil

import pytest

from tests.flows import pantry
from tests.flows.pantry import FORM, PASSWORD, SAVE, SAVED, SCRIPT, click, flow_path, shows, write_file, write_flow
from tests.support.sandbox import Sandbox
from tests.support.site import Site

PIN = 482913
NO_ERROR = {**shows("Error"), "absent": True}

RECORDED = {"exact": True, "writes": {"POST /api/save": True}}


class Editor:
    def __init__(self, box, site):
        self.project, self.site, self.pages = box.project, site, site.pages
        self.client = box.mcp(
            RETICLE_SECRET_PASSWORD=PASSWORD, RETICLE_SECRET_LOGIN_PASSWORD=PASSWORD, RETICLE_SECRET_PIN=str(PIN)
        )

    def __call__(self, tool, **arguments):
        return self.client.tool(f"reticle_{tool}", arguments)

    def error(self, tool, **arguments):
        return self.client.tool_error(f"reticle_{tool}", arguments)

    def record(self, path="/"):
        self("navigate", url=self.site.url + path)
        self("record", action="start", recordingName="it")

    def ref(self, **target):
        return self("query", **target)["elements"][0]["ref"]

    def save(self, name="it"):
        self.notes = self("flow_save", flowName=name).get("notes", [])
        return json.loads(flow_path(self.project, name).read_text(encoding="utf-8"))

    def replay(self, *steps, tool="flow_replay", **arguments):
        if steps:
            write_flow(self.project, "it", *steps)
        return self(tool, flowName="it", url=self.site.url, **arguments)


@pytest.fixture(scope="module")
def shared_editor(browser):
    with Sandbox() as box, Site() as site:
        yield Editor(box, site)


@pytest.fixture
def editor(shared_editor):
    shutil.rmtree(str(shared_editor.project / ".reticle"), ignore_errors=True)
    shared_editor.pages.clear()
    shared_editor.pages.update({"/": FORM, "/app.js": SCRIPT})
    shared_editor.site.hits.clear()
    (shared_editor.project / "app.js").write_text(SCRIPT)
    return shared_editor


def test_a_recording_keeps_meanings_and_claims_and_catches_a_regression(editor):
    claim = {"type": "allOf", "of": [SAVED, {"kind": "net", "requestContains": PASSWORD}]}
    editor.record("/?tab=2")
    editor("act", ref=editor.ref(label="Password"), action="fill", args={"value": PASSWORD})
    editor("act_sequence", steps=[{"ref": editor.ref(**SAVE), "action": "click", "until": claim}])
    saved, variable = editor.save(), "${RETICLE_SECRET_PASSWORD}"
    claim["of"][1]["requestContains"] = variable
    assert (saved["startPath"], saved["steps"][0]["args"]) == ("/?tab=2", {"value": variable})
    assert saved["steps"][1] == click(until=claim, **RECORDED)
    assert editor.replay()["verified"] == "yes"

    editor.pages["/app.js"] = pantry.FAILING_SCRIPT
    verdict = editor.replay()
    assert (verdict["verified"], verdict["step"], verdict["source"]) == ("no", 2, "app.js:3")
    assert "500" in verdict["because"]
    assert [session["kind"] for session in editor("sessions")["sessions"]] == ["driven"]


def test_a_secret_is_kept_out_however_it_is_entered_or_claimed(editor):
    editor.pages["/"] = """<input name=api_key aria-label=One><input id=token aria-label=Two>
        <input aria-label="Password (8 or more)"><input type=password aria-label=Four>
        <button onclick="prompt('Your password, please')">Save</button>"""
    editor.record()
    for label in ("One", "Two", "Password"):
        editor("act", target={"label": label}, action="fill", args={"value": f"c4n4ry-{label}"})
    editor("act", target={"label": "Four"}, action="focus")
    editor("act", action="press", args={"text": "Q"})
    editor("act", target=SAVE, action="click", args={"promptText": "c4n4ry-prompt"})
    editor("assert", predicate={"kind": "storage", "key": "token", "equals": {"$contains": "c4n4ry-stored"}})
    editor("assert", predicate={"kind": "net", "json": {"path": "data.token", "equals": "c4n4ry-answered"}})
    saved = json.dumps(editor.save())
    assert "c4n4ry" not in saved
    assert '"Q"' not in saved


@pytest.mark.one_python
def test_a_secret_that_is_claimed_as_a_number_is_replayed_as_one(editor):
    editor.pages["/"] = """<input id=pin name=pin type=password aria-label=PIN>
        <button onclick="reticle.signal('sent', {code: +pin.value})">Save</button>"""
    editor.record()
    editor("act", target={"label": "PIN"}, action="fill", args={"value": PIN})
    editor("act_and_wait", target=SAVE, action="click", until={"kind": "signal", "dataMatches": {"code": PIN}})
    assert editor.save()["steps"][1]["until"]["dataMatches"] == {"code": "${RETICLE_SECRET_PIN:number}"}
    assert editor.replay()["verified"] == "yes"


@pytest.mark.one_python
def test_a_name_that_the_page_shows_stays_in_a_claim_though_a_cookie_holds_it(editor):
    editor.pages["/"] = """<input id=who aria-label=Who>
        <button onclick="document.cookie = 'user=' + who.value; document.body.append('Hi ' + who.value)">Save</button>"""
    editor.record()
    editor("act", target={"label": "Who"}, action="fill", args={"value": "margaret"})
    editor("act_and_wait", target=SAVE, action="click", until=shows("Hi margaret"))
    editor("storage")
    filled, clicked = editor.save()["steps"]
    assert (filled["args"], clicked["until"]) == ({"value": "margaret"}, shows("Hi margaret"))


@pytest.mark.one_python
def test_refs_and_cursors_in_claims_are_saved_by_meaning(editor):
    editor.pages["/"] = f"<main>{FORM}</main><i>Twin</i><i>Twin</i>"
    editor.record()
    first = editor("act", target=SAVE, action="click")["since"]
    editor("act", target=SAVE, action="click")
    parts = [
        {"kind": "element", "query": {"ref": editor.ref(**SAVE)}},
        {"kind": "text", "contains": "Saved", "scope": editor.ref(role="main")},
        {"kind": "net", "urlContains": "/api/save", "count": 2, "since": first},
    ]
    assert editor("assert", predicate={"kind": "allOf", "predicates": parts})["verified"] == "yes"
    twin = {"kind": "element", "ref": editor.ref(text="Twin")}
    assert editor.error("act_and_wait", target=SAVE, action="click", until=twin)["error"] == "not_recordable"
    assert len(editor.site.hits_on("/api/save")) == 2
    by_ref, by_scope, by_cursor = editor.save()["steps"][2]["predicate"]["predicates"]
    assert (by_ref["query"], by_scope["scope"], by_cursor["since"]) == (SAVE, "main", {"step": 1})
    assert editor.replay()["verified"] == "yes"


@pytest.mark.one_python
def test_navigations_mocks_the_clock_and_new_tabs_are_steps(editor):
    editor.pages["/list"] = "<a href=/ target=_blank>Open</a><p id=out>"
    editor.pages["/list"] += "<button onclick='setTimeout(() => out.textContent = `Late`, 60000)'>Wait</button>"
    editor.record()
    editor("navigate", url="/list")
    editor("viewport", width=700, height=500)
    editor("clock", freeze=True)
    editor("act", target={"text": "Wait"}, action="click")
    editor("clock", advanceMs=60000)
    editor("assert", predicate=shows("Late"))
    editor("clock", reset=True)
    tab = editor("act", target={"text": "Open"}, action="click")["notes"][0].split()[-1]
    editor("wait_for", predicate=shows("Password"), sessionId=tab)
    editor("network_mock", mocks=[{"urlContains": "/api/save", "status": 409}], sessionId=tab)
    editor("act_and_wait", target=SAVE, action="click", until={"kind": "net", "status": 409}, sessionId=tab)
    editor("evaluate", expression="1", sessionId=tab)
    saved = editor.save()
    editor("session", action="end", sessionId=tab)
    assert (saved["startPath"], saved["steps"][-1]["tab"]) == ("/list", 1)
    assert editor.notes == ["reticle_evaluate is left out: a flow holds no code"]
    assert editor.replay() == {"flow": "it", "verified": "yes", "because": "all 3 claims hold", "pass": True}
    assert len(editor("sessions")["sessions"]) == 1


@pytest.mark.one_python
def test_a_claim_that_failed_while_recording_is_kept(editor):
    cancel = {"role": "button", "name": "Cancel"}  # A write that outlasted the timeout would make it unknown.
    editor.record()
    editor("act_and_wait", target=cancel, action="click", until=shows("Never"), timeout_ms=200)
    assert editor.save()["steps"] == [click(cancel, until=shows("Never"), timeout_ms=200, exact=True)]
    assert "step 1 was no" in editor.notes[0]
    assert editor.replay()["verified"] == "no"


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (pantry.FAILING_SCRIPT, "POST /api/save?status=500 got 500"),
        (SCRIPT.replace('"Saved");', '"Saved"); throw new Error("boom");'), "boom"),
    ],
)
@pytest.mark.parametrize("between", [[], [click({"role": "button", "name": "Cancel"})]])
@pytest.mark.one_python
def test_a_fault_in_a_step_with_no_claim_fails_the_flow(editor, script, cause, between):
    editor.pages["/app.js"] = script
    verdict = editor.replay(click(), *between, {"tool": "assert", "predicate": shows("Saved")})
    assert verdict["verified"] == "no"
    assert cause in verdict["because"]
    assert "route" not in verdict["because"]


@pytest.mark.one_python
def test_a_failure_that_the_next_claim_expects_is_no_fault(editor):
    editor.pages["/app.js"] = pantry.FAILING_SCRIPT
    expected = {"tool": "assert", "predicate": {"kind": "net", "urlContains": "/api/save", "status": 500}}
    assert editor.replay(click(), expected)["verified"] == "yes"


@pytest.mark.one_python
def test_a_replay_does_not_wait_for_an_error_message_to_go_away(editor):
    editor.record()
    editor("act", target=SAVE, action="click")
    editor("assert", predicate={"kind": "allOf", "predicates": [shows("Saved"), NO_ERROR]})
    editor.save()
    editor.pages["/app.js"] = SCRIPT.replace('say("Saved")', 'setTimeout(say, 1500, "Saved")')
    assert editor.replay()["verified"] == "yes"
    editor.pages["/app.js"] = SCRIPT.replace('say("Saved")', 'say("Saved. Error"); setTimeout(say, 3500, "Saved")')
    assert editor.replay()["verified"] == "no"


@pytest.mark.one_python
def test_an_absence_is_not_judged_before_the_page_has_its_data(editor):
    editor.pages["/"] = "<p id=out>Wait<script>fetch('/api/list?delay=2500').then(() => out.append(' Error'))</script>"
    assert editor.replay({"tool": "assert", "predicate": NO_ERROR, "timeout_ms": 1})["verified"] == "no"


@pytest.mark.parametrize(
    ("query", "between", "verified"),
    [
        ("delay=5500", [click({"text": "Cancel"})], "yes"),
        ("delay=7500", [], "yes"),
        ("delay=7500&status=500", [], "no"),
    ],
)
@pytest.mark.one_python
def test_a_slow_write_is_waited_for_where_no_timeout_was_chosen(editor, query, between, verified):
    editor.pages["/app.js"] = SCRIPT.replace("/api/save", f"/api/save?{query}")
    assert editor.replay(click(), *between, {"tool": "assert", "predicate": shows("Saved")})["verified"] == verified


@pytest.mark.one_python
def test_a_name_with_a_number_in_it_does_not_replace_the_target_that_was_asked_for(editor):
    editor.pages["/"] = FORM.replace(">Save<", ">Save 3 items<")
    editor.record()
    editor("act_and_wait", target=SAVE, action="click", until=SAVED)
    editor.save()
    editor.pages["/"] = FORM.replace(">Save<", ">Save 4 items<")
    assert editor.replay()["verified"] == "yes"


@pytest.mark.one_python
def test_yielding_is_recorded_and_a_comparison_is_said_to_be_left_out(editor):
    editor.record()
    editor("network_mock", mocks=[{"urlContains": "/api/save", "status": 409}])
    editor("clock", freeze=True)
    editor("session", action="yield")
    editor("act_and_wait", target=SAVE, action="click", until=SAVED)
    editor("screenshot", name="it")
    editor("visual_diff", baseline="it")
    editor("baseline", action="save")
    editor("baseline", action="diff")
    editor.save()
    assert [note.split()[0] for note in editor.notes] == ["reticle_visual_diff", "reticle_baseline"]
    assert editor.replay()["verified"] == "yes"


@pytest.mark.parametrize("comment", ["", "// merged\n"])
def test_a_claim_is_not_lost_to_a_repeated_key(editor, comment):
    step = json.dumps(click(until=shows("Never")))[:-1] + f', "until": {json.dumps(SAVED)}}}'
    write_file(editor.project, "it", f'{comment}{{"version": 2, "steps": [{step}]}}')
    assert '"until" twice' in editor.error("flow_replay", flowName="it")["message"]


@pytest.mark.one_python
def test_a_first_page_that_is_gone_fails_a_flow_that_claims_only_an_absence(editor):
    del editor.pages["/"]
    verdict = editor.replay({"tool": "assert", "predicate": {**shows("Error"), "absent": True}})
    assert (verdict["verified"], verdict["step"]) == ("no", 0)


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("<button disabled>Save</button>", "disabled"),
        ("<button hidden>Save</button><button>Other</button>", "hidden"),
        ("<button>Other</button><script>render()</script>", "render is not defined"),
        ("<p>Empty", "nothing is like it"),
    ],
)
@pytest.mark.one_python
def test_a_target_that_the_app_broke_is_a_no(editor, page, words):
    editor.pages["/"] = page
    verdict = editor.replay(click(until=SAVED, timeout_ms=1))
    assert verdict["verified"] == "no"
    assert words in verdict["because"]


@pytest.mark.one_python
def test_healing_proposes_then_applies_only_what_the_claims_prove(editor):
    step, store = click(until=SAVED, timeout_ms=1000), {"role": "button", "name": "Store"}
    editor.pages["/"] = FORM.replace(">Save<", ">Store<").replace("Cancel", "Quit")
    path = write_flow(editor.project, "it", step, owner="checkout team")
    before = f"\ufeff// Café\r\n{path.read_text()}\r\n".encode("utf-16-be")
    path.write_bytes(before)
    path.chmod(0o640)
    proposed = editor.replay(tool="flow_heal")
    assert (proposed["verified"], proposed["code"], proposed["candidates"][0]["target"]) == ("unknown", "moved", store)
    assert proposed["proposals"] == [{"step": 1, "from": SAVE, "to": store}]
    assert not editor.site.hits_on("/api/save")

    editor.pages["/app.js"] = pantry.FAILING_SCRIPT
    assert not editor.replay(tool="flow_heal", apply=True)["applied"]
    assert path.read_bytes() == before

    editor.pages["/app.js"] = SCRIPT
    assert "upgraded from version 2 to 4" in editor.replay(tool="flow_heal", apply=True)["note"]
    assert path.read_text("utf-16") == before.decode("utf-16").replace('"Save"', '"Store"').replace("2", "4", 1).replace("\r\n", "\n")  # fmt: skip
    assert path.read_bytes().startswith(before[:8]) and path.read_bytes().endswith(before[-4:])
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.one_python
def test_healing_a_version_1_file_keeps_its_secret_and_its_other_keys(editor):
    editor.pages["/login"] = pantry.SIGN_IN.replace("login-password", "login-pass")
    path = write_file(editor.project, "it", pantry.sample("sign-in"))
    assert editor.replay(tool="flow_heal", apply=True)["applied"]
    old, new = json.loads(pantry.sample("sign-in")), json.loads(path.read_text())
    assert all(new[key] == old[key] for key in old.keys() - {"version", "steps", "success"})
    assert (new["version"], new["steps"][1]["target"]) == (4, {"testid": "login-pass"})
    assert new["steps"][1]["args"]["value"] == "${RETICLE_SECRET_LOGIN_PASSWORD}"
    assert editor.replay()["pass"]


@pytest.mark.one_python
def test_both_version_1_samples_replay_and_can_fail(editor):
    editor.pages.update({"/login": pantry.SIGN_IN, "/": pantry.ADD_ITEM})
    write_file(editor.project, "sign-in", pantry.sample("sign-in"))
    write_file(editor.project, "pantry-5c1e9a70/add-item", pantry.sample("add-item"))
    assert editor("verify", url=editor.site.url, parallel=2)["passed"] == 2

    editor.pages["/login"] = pantry.SIGN_IN.replace("session:opened", "session:lost")
    editor.pages["/"] = pantry.ADD_ITEM.replace("/* later */", "setTimeout(() => state.items[0].quantity = 0, 200)")
    failures = editor("verify", url=editor.site.url, parallel=2)["failures"]
    assert [(failure["flow"], failure["verified"], failure["step"]) for failure in failures] == [
        ("add-item", "no", 4),
        ("sign-in", "no", 4),
    ]


def test_flows_are_listed_read_and_deleted(editor):
    write_flow(editor.project, "good", click(until=SAVED))
    write_file(editor.project, "bad", "{")
    bad, good = editor("flow", action="list")["flows"]
    assert "bad.json" in bad["error"]
    assert good == {"name": "good", "steps": 1, "claims": 1}
    assert editor("flow", action="load", flow="good")["steps"] == [click(until=SAVED)]
    editor("flow", action="delete", flowName="bad")
    assert "There are: good" in editor.error("flow_replay", flowName="bad")["message"]


def test_affected_picks_what_touched_a_file_and_what_it_cannot_tell(editor):
    editor.pages.update({"/b": "<p>B<script src=/b.js></script>", "/b.js": "", "/built.js": ""})
    editor.pages["/c"] = "<p>C<script src=/b.js></script><script src=/built.js></script>"
    (editor.project / "b.js").touch()
    for name, path in {"a": "/", "b": "/b", "c": "/c"}.items():
        editor.record(path)
        editor("assert", predicate={"kind": "route", "pathname": path})
        editor.save(name)

    def affected(file):
        return editor("verify", action="affected", files=[file])["flows"]

    assert affected("./app.js") == ["a", "c"]
    assert affected(str(editor.project / "b.js")) == ["b", "c"]
    assert affected("server.py") == ["a", "b", "c"]
    editor.pages["/b"] += "<script src=/app.js></script>"
    assert editor("verify", files=["b.js"])["passed"] == 2
    assert affected("app.js") == ["a", "b", "c"]


def test_a_crawl_reports_broken_pages_and_sets_nothing_off(editor):
    editor.pages["/"] = f"""<a href=a#top>A</a> <a href=/gone>Gone</a> <a href={editor.site.other_url}/away>Away</a>
        <a href=/logout>Leave</a> <a href=/item data-method=delete>X</a>
        <form action=/sent><button>Send</button></form>"""
    editor.pages["/a"] = "<a href=/>Home</a><script>fetch('/api/list?status=503')</script>"
    result = editor("verify", action="crawl", url=editor.site.url)
    assert (result["verified"], result["skipped"]) == ("no", ["/logout", "/item"])
    assert [(problem["url"], problem["linkedFrom"]) for problem in result["problems"]] == [("/a", "/"), ("/gone", "/")]
    assert {hit.path for hit in editor.site.hits} - {"/favicon.ico"} == {"/", "/a", "/gone", "/api/list"}
    bounded = editor("verify", action="crawl", url=editor.site.url, maxPages=1)
    assert (bounded["verified"], bounded["notVisited"]) == ("unknown", ["/a", "/gone"])


def test_a_crawl_that_left_links_unread_is_no_pass(editor):
    editor.pages["/"] = "<a href=/>Home</a>" * 500 + "<a href=/gone>Gone</a>"
    result = editor("verify", action="crawl", url=editor.site.url)
    assert (result["verified"], "1 links past" in result["because"]) == ("unknown", True)


@pytest.mark.one_python
def test_a_crawl_that_meets_a_sign_in_page_says_so(editor):
    assert "signed-in sessionId" in editor("verify", action="crawl", url=editor.site.url)["because"]
