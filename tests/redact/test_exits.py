"""One app spills every kind of secret into all that reticle watches. None may come out, whole or cut, by any exit."""

import contextlib
import json
import re
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from tests.backend.test_coverage import git
from tests.flows.test_verify import post
from tests.support.driving import GO, Driver, button, net, text
from tests.support.ports import free_port
from tests.support.waiting import until

pytestmark = pytest.mark.one_python

# Each is made of the witness, so that a part of one is seen too. A document's random id has no capital.
WITNESS = "zQx"
PASSWORD = "zQx zQx&zQx-zQx"
SPILL = """
const keyed = "pin=zQx4";  // It is too short to be remembered, so only its key gives it away.
const [met, random, cookie] = ["zQx7zQx7zQx7", "zQxK2zQxR9zQxV4zQxW8zQxJ6", "zQx5zQx5zQx5"];
document.cookie = "visit=" + cookie;
await post("/api/login", JSON.stringify({token: met}));
// Wherever a text is cut, one of these has a secret there.
const repeated = (secret, length) => (secret + " ").repeat(length / (secret.length + 1));
const textsOf = (length) => [pw.value, keyed, met, random].flatMap((secret) => ["", "pad: "].map((pad) => pad + repeated(secret, length)));
const [texts, messages] = [textsOf(3000), textsOf(400)];
const short = [keyed, met, random, cookie, pw.value].join(" ");
for (const words of [short, ...texts]) {
  console.error(words);
  window.reticle.signal("spilt", {words, pin: "zQx4"});
  localStorage.setItem("kept" + localStorage.length, words);
}
alert(short);
history.replaceState(null, "", "?pin=zQx4&q=" + encodeURIComponent(pw.value));
await Promise.all(texts.map((words, index) => {
  const answer = encodeURIComponent(JSON.stringify({error: messages[index]}));
  return post("/api/save?pin=zQx4&status=422&body=" + answer, words + words);
}));
say("Sent");
setTimeout(() => { throw new Error("late " + short + " " + texts[2]) }, 1200);
throw new Error("at once " + short + " " + texts[0]);
"""
PROGRAM = """
import sys
from reticle.api import connect
with connect(sys.argv[1]) as page:
    page.fill(sys.argv[2], label="Password")
    page.click(role="button", name="Go")
"""


def assert_clean(output, proof_of_content):
    output = re.sub(r"base64,[\w+/=]+", "", output if isinstance(output, str) else json.dumps(output))
    assert proof_of_content in output
    assert WITNESS not in output, output[max(output.find(WITNESS) - 200, 0) :][:300]


@pytest.fixture(scope="module")
def spilt(browser):
    """The driver, after a click that spilt them, with that click's verdict. It is saved as a flow."""
    with Driver() as driver:
        (driver.sandbox.project / "app.py").write_text("print(1)\n")
        for words in ("init -q", "add .", "commit -qm base"):
            git(driver.sandbox, *words.split())
        (driver.sandbox.project / "app.py").write_text("print(2)\n")
        driver.url = driver.open(button(SPILL, "<input id=pw type=password aria-label=Password>"))["url"]
        driver.since = driver.do({"label": "Password"}, "fill", value=PASSWORD)["since"]
        driver.verdict = driver.prove(text("Sent"))
        driver.evidence_file = Path(driver.evidence()["path"]).read_text()
        driver.flow_save(flowName="spill")
        driver.late = until(lambda: driver.snapshot().get("late"), "the late fault")
        driver.do({"label": "Password"}, "focus")  # The click's faults are not held against later claims.
        yield driver


def test_a_verdict_and_its_late_fault(spilt):
    assert spilt.verdict["verified"] == "no"
    assert_clean(spilt.verdict, "at once")
    assert_clean(spilt.late, "Error: late")


def test_saved_evidence_and_a_flow(spilt):
    assert_clean(spilt.evidence_file, "/api/save")
    assert_clean((spilt.sandbox.project / ".reticle/flows/spill.json").read_text(), "RETICLE_SECRET_PASSWORD")


def test_the_history_and_all_that_is_made_of_it(spilt):
    box = spilt.sandbox
    with contextlib.closing(sqlite3.connect(str(next(box.root.rglob("history/*.sqlite"))))) as history:
        assert_clean(history.execute("SELECT entry FROM verdicts").fetchall(), "/api/save")
    assert_clean(spilt.proof(markdown=True), "Failing")
    assert_clean(box.run("proof", "--report", "proof.html").stdout, "Failing")
    assert_clean((box.project / "proof.html").read_text(encoding="utf-8"), "/api/save")
    assert_clean(box.run("gate", stdin=json.dumps({"cwd": str(box.project)})).stdout, "Failing")


def test_listings_and_errors(spilt):
    for limit in range(1, 10, 4):
        assert_clean(spilt.network(bodies=True, limit=limit), "/api/save")
    assert_clean(spilt.console(), "pad: ")
    assert_clean(spilt.observe(since=spilt.since), "spilt")
    assert_clean([spilt.sessions(), spilt.snapshot(), spilt.storage(), spilt.trace(since=spilt.since)], "?pin=")
    assert_clean(spilt.evaluate(expression="[location.href, localStorage.kept0]"), "?pin=")
    assert_clean(spilt.refusal("snapshot", sessionId="none"), "?pin=")
    assert_clean(spilt.refusal("evaluate", expression="throw new Error(pw.value)"), "threw")


@pytest.mark.parametrize(
    ("claim", "verified"),
    [
        (net("pin=zQx4", requestContains="zQx7zQx7zQx7", status=422), "yes"),
        (net("/api/save", status=201), "no"),
        ({"kind": "console", "contains": "pad: pin=zQx4"}, "yes"),
        ({"kind": "route", "contains": "pin=zQx4"}, "yes"),
        ({"kind": "signal", "name": "other"}, "no"),
        ({"kind": "storage", "key": "kept1", "equals": {"$contains": PASSWORD}}, "yes"),
        ({"kind": "storage", "key": "kept3", "equals": ""}, "no"),
    ],
)
def test_a_claim_matches_the_original_and_its_verdict_does_not_show_it(spilt, claim, verified):
    assert_clean(spilt.assert_(predicate={**claim, "since": spilt.since}), f'"verified": "{verified}"')


def test_the_reports_of_a_replay(spilt):
    box, port, secret = spilt.sandbox, free_port(), {"RETICLE_SECRET_PASSWORD": PASSWORD}
    run = box.run("verify", spilt.site.url, "--json", "--junit", "out.xml", "--report", "out.html", **secret)
    for output in (run.stdout + run.stderr, *((box.project / name).read_text("utf-8") for name in ("out.xml", "out.html"))):  # fmt: skip
        assert_clean(output, "at once")
    assert box.run("serve", "--http", "--http-port", str(port), **secret).returncode == 0
    assert_clean(
        post(port, json.dumps({"project": {"previewUrl": spilt.site.url}}), x_reticle_token=box.token()), "at once"
    )


def test_an_exception_of_the_python_api(spilt):
    box, command = spilt.sandbox, [sys.executable, "-c", PROGRAM, spilt.url, PASSWORD]
    run = subprocess.run(command, env=box.env, cwd=str(box.project), stderr=subprocess.PIPE, check=False)
    assert_clean(run.stderr.decode(), "at once")


def test_a_servers_kept_output_and_the_log(spilt):
    box, line = spilt.sandbox, f"ERROR pin=zQx4 {PASSWORD} " * 50
    (box.project / "server.py").write_text(f"print({line!r})", encoding="utf-8")
    box.run("run", "--", sys.executable, "server.py", RETICLE_SECRET_PASSWORD=PASSWORD)
    assert_clean(spilt.server(), "ERROR pin=")
    kept = [path.read_bytes() for path in box.root.rglob("*") if path.is_file() and box.project not in path.parents]
    texts = [data.decode("utf-8", "replace") for data in kept if b"\0" not in data]
    assert_clean([*texts, box.log("daemon")], "ERROR pin=")


def test_an_action_with_no_claim_and_a_load(spilt):
    assert_clean(spilt.do(GO), "/api/save")
    assert_clean(spilt.navigate(reload=True), "?pin=")
