"""Flows for real apps: several users, forged requests, logins that run out, resets, and the app as it was."""

import json

import pytest

from reticle.flows.format.secrets import Vault
from reticle.flows.replay import comparison
from reticle.flows.replay.outcome import FlowOutcome, Observed, StepOutcome
from reticle.model.verdict import Reason, Verdict
from tests.flows.pantry import click, flow_path, write_flow
from tests.support.driving import GO, Driver, button, element, net, text

one_python = pytest.mark.one_python
SAVES = button('await post("/api/save"); say("Saved")')
SIGN_IN = {"role": "button", "name": "Sign in"}
OFFICE = "<label>Password <input id=pw type=password name=password></label><button id=enter>Sign in</button>" + button(
    "say(`Filed by ${sessionStorage.who}`)",
    script="enter.onclick = () => say(`Hello ${sessionStorage.who = pw.value.endsWith(1) ? 'Alice' : 'Maria'}`)",
)
KEEP_IN_A_DATABASE = """const opening = indexedDB.open("login"); opening.onupgradeneeded = () => opening.result.createObjectStore("me");
const me = (mode) => opening.result.transaction("me", mode).objectStore("me");
enter.onclick = () => { sessionStorage.tab = "one"; me("readwrite").put({ since: new Date(0), roles: new Set(["boss"]) }, "user").onsuccess = () => say("Welcome") };"""
READ_THE_DATABASE = 'me().get("user").onsuccess = ({ target: { result } }) => say(`${[...result.roles]} ${+result.since} ${sessionStorage.tab}`)'


@pytest.fixture(scope="module")
def shared(browser):
    with Driver() as driver:
        yield driver


@pytest.fixture
def agent(shared):
    yield shared
    for path in flow_path(shared.sandbox.project, "any").parent.glob("*.json"):
        path.unlink()


def saved(agent, name):
    return json.loads(flow_path(agent.sandbox.project, name).read_text())


@one_python
def test_with_no_recording_the_steps_since_the_last_url_are_saved_less_a_corrected_claim(agent):
    agent.open(SAVES)
    agent.do(GO)
    rows = "".join(
        f"<tr><td>{name}<td><button onclick=\"say('Paid {name}')\">Pay</button>" for name in ("Taxi", "Hotel")
    )
    agent.open(button("", f"<table>{rows}</table>"))
    assert agent.prove(text("Hotel paid"), {"ref": agent.query(name="Pay")["elements"][1]["ref"]}, timeout_ms=100)["verified"] == "no"  # fmt: skip
    assert not agent.assert_(predicate=text("Paid hotel"))["pass"]
    assert agent.assert_(predicate=text("Paid Hotel"))["pass"]
    notes = agent.flow_save(flowName="pay")["notes"]
    assert len(notes) == 2 and all("corrected" in note for note in notes)
    flow = saved(agent, "pay")
    assert (flow["version"], [step["tool"] for step in flow["steps"]]) == (4, ["act", "assert"])
    assert flow["steps"][0]["target"]["scope"] == {"role": "row", "name": "Hotel"} and "until" not in flow["steps"][0]
    assert agent.flow_replay(flowName="pay")["pass"]


def test_two_users_have_a_context_and_a_password_each(agent):
    url = agent.open(OFFICE)["url"]
    agent.record(action="start", recordingName="both")
    for user, password in (("alice", "canary-1"), ("maria", "canary-2")):
        assert agent.lease(action="acquire", name=user, url=url)["sessionId"] == user
        agent.act(target={"label": "Password"}, action="fill", args={"value": password}, sessionId=user)
        agent.act(target=SIGN_IN, action="click", sessionId=user)
    assert "open already" in agent.refusal("lease", action="acquire", name="maria")
    for user in ("alice", "maria"):
        assert agent.act_and_wait(target=GO, action="click", until=text(f"by {user.title()}"), sessionId=user)["pass"]
        agent.lease(action="release", sessionId=user)
    agent.flow_save(flowName="both")
    assert {step["as"] for step in saved(agent, "both")["steps"]} == {"alice", "maria"}
    secrets = {"RETICLE_SECRET_ALICE_PASSWORD": "other-1", "RETICLE_SECRET_MARIA_PASSWORD": "other-2"}
    done = agent.sandbox.run("verify", agent.site.url, "--faults", **secrets)
    assert done.returncode == 0, done.stdout


def test_a_secret_gets_the_variable_that_holds_it_and_never_another_secrets():
    def variable(environment, in_use=()):
        vault = Vault(environment, in_use=in_use)
        vault.name_typed([("password", "hunter22")])
        return next(name for name, value in vault.values.items() if value == "hunter22")

    assert variable({"RETICLE_SECRET_ADA": "hunter22"}) == "RETICLE_SECRET_ADA"
    assert variable({}, ["RETICLE_SECRET_PASSWORD"]) == "RETICLE_SECRET_PASSWORD_2"
    assert variable({"RETICLE_SECRET_PASSWORD": "hunter22"}, ["RETICLE_SECRET_PASSWORD"]) == "RETICLE_SECRET_PASSWORD"


@one_python
@pytest.mark.parametrize(
    ("page", "header"),
    [
        ("<input type=hidden name=csrfmiddlewaretoken value='a=b'>", "x-csrftoken"),
        ("<meta name=csrf-token content='a=b'>", "x-csrf-token"),
        ("<script>document.cookie = 'XSRF-TOKEN=a%3Db'</script>", "x-xsrf-token"),
    ],
)
def test_a_request_has_the_pages_token_and_is_sent_once(agent, page, header):
    agent.open(f"{page}<script>const plain = fetch; fetch = (...all) => (plain(...all), plain(...all))</script>")
    forged = {"method": "post", "url": "/api/approve?status=403", "form": {"id": [7, "a&b"]}}
    assert agent.request(**forged, until=net("/api/approve", status=403, requestContains="id=7&id=a%26b"))["pass"]
    (hit,) = agent.site.hits_on("/api/approve")
    assert {name.lower(): value for name, value in hit.headers.items()}[header] == "a=b"


@one_python
def test_a_request_stays_on_the_site_and_a_refusal_for_its_token_proves_nothing(agent):
    agent.open("Claims")
    assert "nothing was sent" in agent.refusal("request", method="POST", url=f"{agent.site.third_url}/api/x")
    agent.request(method="POST", url=f"/api/go?status=307&redirect={agent.site.third_url}/api/away", json={})
    assert agent.site.hits_on("/api/go") and not agent.site.hits_on("/api/away")
    refused = agent.request(method="POST", url="/api/x?status=403&body=CSRF+token+missing", until=net("/x", status=403))
    assert refused["verified"] == "unknown" and "CSRF token" in refused["because"]


@pytest.mark.browser
@one_python
def test_a_set_ups_login_has_its_session_storage_and_its_database(sandbox, site):
    site.pages["/"] = "<button id=enter>Sign in</button>" + button(READ_THE_DATABASE, script=KEEP_IN_A_DATABASE)
    write_flow(sandbox.project, "sign-in", click(SIGN_IN, text("Welcome")))
    write_flow(sandbox.project, "it", click(GO, text("boss 0 one")), version=4, setup=["sign-in"])
    done = sandbox.run("verify", site.url, "it")
    assert done.returncode == 0, done.stdout


@pytest.mark.browser
@one_python
def test_a_login_that_works_once_is_renewed_and_one_that_is_missing_is_named(sandbox, site):
    respond, spent = site.respond, set()

    def once(hit):
        token = hit.headers.get("Cookie")
        site.pages["/app"] = SAVES if token and token not in spent else "<script>location = '/login'</script>"
        spent.update([token] if hit.path == "/app" else [])
        return respond(hit)

    site.respond = once
    site.pages["/login"] = button('document.cookie = `token=${Math.random()}`; say("Welcome")').replace(
        ">Go<", ">Sign in<"
    )
    write_flow(sandbox.project, "sign-in", click(SIGN_IN, text("Welcome")), startPath="/login")
    for name, setup in (("a", ["sign-in"]), ("b", ["sign-in"]), ("c", [])):
        write_flow(sandbox.project, name, click(GO, text("Saved")), version=4, startPath="/app", setup=setup)
    flows = json.loads(sandbox.run("verify", site.url, "a", "b", "c", "--json").stdout)["run"]["flows"]
    assert [flow["status"] for flow in flows] == ["pass", "pass", "unknown"], flows
    assert "landed on the sign-in page /login" in flows[2]["because"]
    assert len(site.hits_on("/api/save")) == 2


@pytest.mark.browser
@one_python
def test_a_reset_comes_before_each_flow_trial_and_set_up_and_has_no_secret(sandbox, site):
    site.pages["/"] = button('say((await post("/api/save").catch(() => 0)).ok ? "Saved" : "Could not save")')
    write_flow(sandbox.project, "sign-in", {"tool": "assert", "predicate": element(GO)}, startPath="/?setup")
    write_flow(sandbox.project, "it", click(GO, text("Saved")), version=4, setup=["sign-in"])
    command = 'echo "reset$RETICLE_SECRET_PIN" >> resets'
    assert (
        sandbox.run("verify", site.url, "it", "--faults", "--reset", command, RETICLE_SECRET_PIN="4471").returncode == 0
    )
    assert (sandbox.project / "resets").read_text().split() == ["reset"] * 3
    assert sum("setup" in hit.query for hit in site.hits_on("/")) == 3
    failed = sandbox.run("verify", site.url, "--reset", "echo no such table; exit 7")
    assert failed.returncode == 2 and "exited with 7" in failed.stderr and "no such table" in failed.stderr
    assert "--parallel" in sandbox.run("verify", site.url, "--reset", "true", "--parallel", "2").stderr


@pytest.mark.browser
@one_python
def test_a_unique_text_that_a_field_cuts_is_the_cause(sandbox, site):
    site.pages["/"] = button("say(code.value)", "<input id=code maxlength=6>")
    typing = {"tool": "act", "action": "fill", "target": {"role": "textbox"}, "args": {"value": "Milk"}}
    write_flow(sandbox.project, "it", typing, click(GO, text("Milk")), version=4, unique=["Milk"])
    assert "maxlength of 6 cut the suffix of the unique text" in sandbox.run("verify", site.url).stdout


@pytest.mark.browser
@one_python
def test_against_says_what_the_change_did_to_each_flow(sandbox, site):
    now, was = site.url, site.other_url
    noise = "<p id=at></p><script>at.textContent = `Order ${Math.random()} at ${new Date().toISOString()} ${location}`</script>"
    is_new = f"(origin == '{now}')"
    site.pages["/fixed"] = button(f"say({is_new} ? 'Saved' : 'Oops')")
    site.pages["/broke"] = button(f"say({is_new} ? 'Oops' : 'Saved')")
    site.pages["/held"] = button(f"await post({is_new} ? '/api/v2' : '/api/save'); say('Saved'); sum.append(40 + {is_new})", f"{noise}<p id=sum>Total </p>")  # fmt: skip
    for name in ("fixed", "broke", "held"):
        write_flow(sandbox.project, name, click(GO, text("Saved"), timeout_ms=300), startPath=f"/{name}")
    flows = json.loads(sandbox.run("verify", now, "--against", was, "--json").stdout)["run"]["flows"]
    assert [flow["change"] for flow in flows] == [flow["name"] for flow in flows] == ["broke", "fixed", "held"]
    assert flows[2]["differences"] == [
        {"step": 1, "kind": "text", "now": ["Total 41"], "was": ["Total 40"]},
        {"step": 1, "kind": "requests", "now": ["POST /api/v2 got 200"], "was": ["POST /api/save got 200"]},
    ]
    gone = sandbox.run("verify", now, "held", "--against", "http://127.0.0.1:9")
    assert (gone.returncode, "unknown: held" in gone.stdout) == (3, True), gone.stdout


def test_a_list_that_grows_with_each_run_is_no_difference():
    def run(*lines):
        step = StepOutcome(1, "act", "", Verdict("yes", Reason("")), observed=Observed(lines, (), None))
        return FlowOutcome("it", None, "yes", "", steps=[step])

    base, again = (
        run("1 note", "row: 7 | Milk", "Total 40"),
        run("2 notes", "row: 7 | Milk", "row: 8 | Milk", "Total 40"),
    )
    assert comparison.differences(run("3 notes", "row: 7 | Milk", "row: 9 | Milk", "Total 40"), base, again) == []
    (found,) = comparison.differences(run("3 notes", "row: 7 | Milk", "Total 41"), base, again)
    assert (found.now, found.was) == (["Total 41"], ["Total 40"])
