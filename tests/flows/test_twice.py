"""Flows that run twice, and trials of a failing server."""

import json
import re

import pytest

from reticle.base.errors import ReticleError
from reticle.flows.format import document, unique
from reticle.flows.replay import trial_writes
from tests.flows.pantry import click, flow_path, write_flow
from tests.support.driving import GO, button, net, text
from tests.verdict.test_judge import request

SIGN_IN = {"role": "button", "name": "Sign in"}
SHOP = button(
    'await post("/api/orders", what.value); say(localStorage.who && document.cookie ? `Ordered ${what.value}` : "Who?")',
    "<input id=what aria-label=What><button id=enter>Sign in</button>",
    'enter.onclick = async () => { await post("/api/session"); localStorage.who = document.cookie = "who=ada"; say("Hello") };',
)
TRIED = 'const saved = (await post("/api/notes/12").catch(() => ({}))).ok;'
# What Go does, and what its trials with a 500 and with a dropped connection find.
APPS = {
    "tells": (f'{TRIED} say(saved ? "Saved" : "Ei onnistunut")', None, None),
    "rolls-back": (f'say("Saved"); {TRIED} saved || say("Could not be Saved")', None, None),
    "retries": ('for (const _ of "ab") { ' + TRIED + ' if (saved) return say("Saved"); await sleep(5000) } say("Gave up")', None, None),
    "carries-on": (f'{TRIED} say("Saved")', "yet", "yet"),
    "silent": (f'{TRIED} saved && say("Saved")', "nothing tells", "nothing tells"),
    "throws": ('say((await post("/api/notes/12")).ok ? "Saved" : "Try again")', None, "threw"),
}  # fmt: skip


def test_a_unique_text_changes_only_where_it_is_data():
    made = unique.fresh(["Milk", "ada@shop.test", "12"])
    assert made != unique.fresh(["Milk", "ada@shop.test", "12"])
    assert (made["ada@shop.test"].endswith("@shop.test"), made["12"].isdecimal()) == (True, True)
    step = {"action": "text", "value": "text, Milk, Milkshake"}
    assert unique.replaced(step, {"text": "A", "Milk": "B"}) == {"action": "text", "value": "A, B, Milkshake"}


def test_only_version_3_reads_setup_and_unique():
    flow = {"version": 2, "setup": 7, "unique": ["Milk"], "steps": []}
    assert not document.parse("it", "it.json", flow).unique
    with pytest.raises(ReticleError, match="no step types or claims"):
        document.parse("it", "it.json", {**flow, "version": 3, "setup": []})


@pytest.mark.one_python
def test_a_set_up_flow_runs_once_and_unique_texts_differ(driver):
    path = driver.open(SHOP)["url"]
    write_flow(driver.sandbox.project, "sign-in", click(SIGN_IN, text("Hello")), startPath=path)
    driver.do(SIGN_IN)
    driver.record(action="start")
    driver.do({"label": "What"}, "fill", value="Milk")
    driver.prove(text("Ordered Milk"))
    for name in ("one", "two"):
        driver.flow_save(flowName=name, setup=["sign-in"], unique=["Milk"])
    assert json.loads(flow_path(driver.sandbox.project, "one").read_text())["setup"] == ["sign-in"]
    del driver.site.hits[:]
    assert driver.verify(names=["one", "sign-in", "two"], parallel=3)["passed"] == 3
    orders = {hit.body for hit in driver.site.hits_on("/api/orders")}
    assert (len(driver.site.hits_on("/api/session")), len(orders - {b"Milk"})) == (1, 2)


@pytest.mark.one_python
def test_a_set_up_flow_that_is_missing_fails_or_needs_itself_is_named(driver):
    path, step = driver.open(SHOP)["url"], click(SIGN_IN, text("Hello"))
    needs = {"a": ["gone"], "b": ["c"], "c": ["b"], "d": ["broken"]}
    for name, setup in needs.items():
        write_flow(driver.sandbox.project, name, step, startPath=path, version=3, setup=setup)
    write_flow(
        driver.sandbox.project, "broken", click({"label": "What"}, text("Hello"), timeout_ms=100), startPath=path
    )
    suite = driver.verify(names=["a", "b", "d"])
    said = {failure["flow"]: failure["because"] for failure in suite["failures"]}
    assert (suite["verified"], suite["passed"], sorted(said)) == ("no", 0, ["a", "b", "broken", "d"])
    assert (
        'set-up flow "gone"' in said["a"],
        "b needs c needs b" in said["b"],
        '"broken" did not pass' in said["d"],
    ) == (True,) * 3


@pytest.mark.one_python
def test_a_set_up_flow_that_fails_passes_on_its_notes(driver):
    path = driver.open(button('await post("/api/session?status=429")'))["url"]
    write_flow(driver.sandbox.project, "limited", click(GO, text("Hello"), timeout_ms=500), startPath=path)
    write_flow(driver.sandbox.project, "after", click(GO, text("Hello")), startPath=path, version=3, setup=["limited"])
    assert "got 429" in driver.flow_replay(flowName="after")["because"]


def test_a_trial_knows_its_write_with_another_slug_and_spares_those_beside_it():
    def fitting(path, *paths):
        write, beside = request(path, 200), [request("/api/notes/reorder", 200)]
        pattern = trial_writes.pattern_for(write, [write, *beside])
        return [path for path in paths if re.search(pattern, request(path, 200).url)]

    paths = ["/api/notes/eggs?a", "/api/notes/reorder", "/api/notes/eggs/pin", "/api/log", "/api/save"]
    assert fitting("/api/notes/milk", *paths) == ["/api/notes/eggs?a"]
    assert fitting("/api/notes/milk/pin", *paths) == ["/api/notes/eggs/pin"]
    assert fitting("/api/save", *paths) == ["/api/save"]


@pytest.mark.parametrize(
    ("path", "claim", "is_tried"),
    [
        ("/api/events", text("Saved"), True),
        ("/api/events", net("/api/events"), True),
        ("/api/events", text("Menu"), False),
        ("/patients/7/vitals", text("Saved"), True),
    ],
)
def test_a_write_that_is_named_like_logging_is_tried_if_the_claim_rests_on_it(path, claim, is_tried):
    (step,) = document.parse("it", "it.json", {"version": 2, "steps": [click(GO, claim)]}).steps
    assert bool(trial_writes.to_try([request(path, 200)], step.command.claim)) == is_tried


@pytest.mark.browser
@pytest.mark.one_python
def test_a_new_slug_does_not_let_the_write_under_trial_through(sandbox, site):
    slug = 'String(Math.random()).slice(2, 12).replace(/./g, (digit) => "abcdefghij"[digit])'
    site.pages["/"] = button(f'await post("/api/notes/" + {slug}).catch(() => {{}}); say("Saved")')
    write_flow(sandbox.project, "it", click(GO, text("Saved")))
    flows = json.loads(sandbox.run("verify", site.url, "--faults", "--json").stdout)["run"]["flows"]
    assert [outcome["status"] for outcome in flows] == ["pass", "fail", "fail"]
    assert sum(hit.method == "POST" for hit in site.hits) == 1


@pytest.mark.browser
@pytest.mark.parametrize(
    ("names", "evidence"),
    [
        (["throws"], "Uncaught"),
        pytest.param(sorted(APPS.keys() - {"throws"}), "Internal Server Error", marks=pytest.mark.one_python),
    ],
)
def test_trials_find_the_apps_that_carry_on_stay_silent_or_throw(sandbox, site, names, evidence):
    apps = {name: APPS[name] for name in names}
    for name, (onclick, _, _) in apps.items():
        site.pages[f"/{name}"] = button(onclick)
        write_flow(sandbox.project, name, click(GO, text("Saved")), startPath=f"/{name}")
    done = sandbox.run("verify", site.url, "--faults", "--parallel", "3", "--json", "--report", "out.html")
    outcomes = {outcome["name"]: outcome for outcome in json.loads(done.stdout)["run"]["flows"]}
    for name, (_, *findings) in apps.items():
        for how, finding in zip(("gets 500", "is dropped"), findings):
            trial = outcomes[f"{name} (step 1, POST /api/notes/* {how})"]
            assert (trial["status"], "caller" in trial.get("evidence", ())) == (
                ("fail", True) if finding else ("pass", False)
            ), trial
            assert (finding or "showed") in trial["because"]
    assert (done.returncode, len(site.hits_on("/api/notes/12"))) == (1, len(apps))
    report = (sandbox.project / "out.html").read_text(encoding="utf-8")
    assert all(part in report for part in (evidence, "data:image/jpeg"))
