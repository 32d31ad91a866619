"""`reticle verify` and the verify port."""

import contextlib
import http.client
import json
import subprocess
import threading
from xml.etree import ElementTree

import pytest

from tests.flows.pantry import FAILING_SCRIPT, FORM, PASSWORD, SAVED, SCRIPT, click, shows, write_file, write_flow
from tests.support.ports import free_port
from tests.support.sandbox import RETICLE, Sandbox
from tests.support.site import Site
from tests.support.waiting import until

MARKUP = "<img src=/stolen onerror=alert(1)>]]>"


def fill(label, variable="RETICLE_SECRET_PASSWORD"):
    return {"tool": "act", "action": "fill", "target": {"label": label}, "args": {"value": "${" + variable + "}"}}


NEVER = {"tool": "assert", "predicate": shows("Never"), "timeout_ms": 50000}


@pytest.fixture
def app():
    with Site({"/": FORM, "/app.js": SCRIPT}) as site:
        yield site


def post(port, body=b"{}", **headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=90)) as connection:
        connection.request("POST", "/verify", body, {name.replace("_", "-"): value for name, value in headers.items()})
        response = connection.getresponse()
        return response.status, json.load(response)


@pytest.mark.parametrize(
    ("content", "arguments", "code", "words"),
    [
        (None, [], 3, "nothing to verify"),
        ({"version": 2, "steps": [click()]}, [], 3, "it.json: no step has a claim"),
        ({"version": 9}, [], 2, "it.json"),
        ({"version": 2, "steps": [fill("Password"), click(until=SAVED)]}, [], 2, "RETICLE_SECRET_PASSWORD"),
        (None, ["nope"], 2, 'no flow "nope"'),
        (None, ["--parallel", "0"], 2, "--parallel"),
        (None, ["--profile", "kept"], 2, "--storage-state"),
        (None, ["--junit", "."], 2, "--junit"),
    ],
)
def test_what_cannot_be_replayed_is_never_a_pass(sandbox, app, content, arguments, code, words):
    if content:
        write_file(sandbox.project, "it", json.dumps(content))
    run = sandbox.run("verify", app.url, *arguments)
    assert (run.returncode, app.hits) == (code, [])
    assert words in run.stdout + run.stderr


@pytest.mark.browser
def test_a_mixed_suite_is_reported_whole_with_no_secret_and_no_markup(sandbox, app):
    app.pages["/broken"] = FORM + f"<script>go.onclick = () => {{ throw Error('{MARKUP}' + pw.value) }}</script>"
    # Step 0 asks for this path before anything says that it holds a token.
    app.pages["/"] += "<script>fetch('/api/canary-8841'); pw.oninput = () => console.log('token: canary-8841')</script>"
    write_flow(sandbox.project, "good", fill("Password"), click(until=SAVED))
    write_flow(sandbox.project, "broken", fill("Password"), click(until=SAVED), click(), startPath="/broken")
    write_flow(sandbox.project, "exposed", fill("Note"), click(until=SAVED), startPath="/broken")
    write_file(sandbox.project, "a-malformed", '{"version": 2,\n"steps": [}')
    reports = ["--junit", "out/junit.xml", "--report", "out/report.html"]
    run = sandbox.run("verify", app.url, "--parallel", "3", *reports, RETICLE_SECRET_PASSWORD=PASSWORD)
    assert run.returncode == 1
    assert "4 flows: 1 passed, 2 failed, 1 not proved" in run.stdout
    assert "a-malformed.json is not valid JSON" in run.stdout and "line 2" in run.stdout
    assert not sandbox.processes()
    junit, report = ((sandbox.project / path).read_text(encoding="utf-8") for path in reports[1::2])
    assert "canary" not in run.stdout + run.stderr + junit + report
    assert MARKUP in ElementTree.fromstring(junit.encode()).find(".//testcase[@name='broken']/failure").text

    app.pages["/report"] = report
    browser = sandbox.mcp("--drive", f"{app.url}/report")
    for words in (MARKUP, "not run", "may show a secret"):
        assert browser.tool("reticle_assert", predicate=shows(words))["pass"]
    widths = browser.tool("reticle_evaluate", expression="[...document.images].map(each => each.naturalWidth > 0)")
    assert widths["value"] == [True, True]  # The passing flow's, and that of the failure that shows no secret.
    assert not app.hits_on("/stolen")


@pytest.mark.browser
@pytest.mark.one_python
def test_parallel_flows_overlap_and_share_no_cookies(sandbox, app):
    together, respond = threading.Barrier(3), app.respond

    def respond_to_all_at_once(hit):
        if hit.path == "/api/save":
            together.wait(40)
        return respond(hit)

    app.respond = respond_to_all_at_once
    app.pages["/app.js"] = SCRIPT + "document.cookie = `c${Math.random()}=1`"
    for name in "abc":
        write_flow(sandbox.project, name, click(until=SAVED, timeout_ms=45000))
    run = sandbox.run("verify", app.url, "--parallel", "3", "--json")
    assert (run.returncode, json.loads(run.stdout)["run"]["verdict"]["status"]) == (0, "pass")
    assert [hit.headers["Cookie"].count("=") for hit in app.hits_on("/api/save")] == [1, 1, 1]


@pytest.mark.browser
@pytest.mark.one_python
def test_a_run_that_time_cuts_off_is_unknown_and_not_no(sandbox, app):
    for name in "ab":
        write_flow(sandbox.project, name, click(), NEVER)
    run = sandbox.run("verify", app.url, "--timeout", "4000", "--json")
    assert run.returncode == 3
    assert [flow["code"] for flow in json.loads(run.stdout)["run"]["flows"]] == ["out_of_time"] * 2


@pytest.mark.browser
@pytest.mark.one_python
def test_a_cancelled_run_leaves_no_browser(sandbox, app):
    write_flow(sandbox.project, "it", click(), NEVER)
    write_flow(sandbox.project, "first", {"tool": "assert", "predicate": shows("Cancel")})
    command = [*RETICLE, "verify", app.url, "first", "it", "--junit", "out.xml", "--report", "out.html"]
    process = subprocess.Popen(command, env=sandbox.env, cwd=str(sandbox.project))
    until(lambda: app.hits_on("/api/save"), "the click", 60)
    process.terminate()
    assert process.wait(60) == 130
    cases = ElementTree.parse(str(sandbox.project / "out.xml")).iter("testcase")
    errors = {case.get("name"): [error.get("type") for error in case.iter("error")] for case in cases}
    assert errors == {"first": [], "it": ["interrupted"]}
    assert "was interrupted" in (sandbox.project / "out.html").read_text(encoding="utf-8")
    until(lambda: not sandbox.processes(), "the browser's end")


@pytest.mark.browser
@pytest.mark.one_python
def test_the_verify_port_opens_on_a_running_daemon_and_gives_repair_packets(sandbox, app):
    port, body = free_port(), json.dumps({"project": {"previewUrl": app.url}, "trigger": "ci"})
    (sandbox.project / "app.js").write_text(SCRIPT)
    write_flow(sandbox.project, "save", fill("Password"), click(until=SAVED))
    assert sandbox.run("serve").returncode == 0
    assert sandbox.run("serve", "--http", "--http-port", str(port), RETICLE_SECRET_PASSWORD=PASSWORD).returncode == 0
    assert post(port, body, x_reticle_token=sandbox.token())[1]["run"]["verdict"]["status"] == "pass"

    app.pages["/app.js"] = FAILING_SCRIPT
    run = post(port, body, Authorization=f"Bearer {sandbox.token()}")[1]["run"]
    [packet] = run["repair"]["failurePackets"]
    assert run["verdict"]["status"] == "fail"
    assert (packet["flow"], packet["step"], packet["sourceLocation"]) == ("save", 2, "app.js:3")
    assert "500" in packet["actual"]
    assert "app.js:3" in packet["suggestedPrompt"]


@pytest.fixture(scope="module")
def served(process):
    with Sandbox() as box:
        box.verify_port = free_port()
        assert box.run("serve", "--http", "--http-port", str(box.verify_port), "--http-token", "sesame").returncode == 0
        yield box


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        ("{}", {"x_reticle_token": "wrong"}, 401),
        ("{}", {"Origin": "https://other.test"}, 403),
        ("{}", {"Host": "other.test"}, 403),
        ("{", {}, 400),
        ("{}", {}, 400),
        ('{"names": [{}]}', {}, 400),
        ("", {"Content_Length": str(2**20 + 1)}, 413),
        ('{"project": {"previewUrl": "http://other.test"}}', {}, 403),
        ('{"project": {"previewUrl": "http://localhost:1@other.test"}}', {}, 403),
        ('{"project": {"previewUrl": "http://localhost:1"}}', {}, 200),
    ],
)
def test_the_verify_port_refuses_with_a_reason(served, body, headers, status):
    answered, reply = post(served.verify_port, body, **{"x_reticle_token": "sesame", **headers})
    assert answered == status
    assert reply["run"]["verdict"]["status"] == "unknown" if status == 200 else reply["error"]


def test_a_clash_on_the_verify_port_is_reported(served, site):
    for port, project, words in ((served.verify_port, served.home, "for the project"), (site.port, ".", "in use")):
        run = served.run("serve", "--http", "--http-port", str(port), "--project", str(project))
        assert run.returncode == 2
        assert words in run.stderr
        assert "--http-port" in run.stderr


@pytest.mark.browser
def test_a_token_with_no_telling_key_is_judged_and_tried_but_reaches_no_report(sandbox, app):
    token = "q7Xk2PzR9mVb4Lw8TnYc3HdJ6sFg"
    script = f"""go.onclick = async () => {{
      const answer = await fetch("/api/reset/{token}/now" + location.search, {{method: "POST", body: '{{"access":"{token}"}}'}})
        .catch(() => ({{}}));
      out.textContent = answer.ok ? "Saved" : "Error: not saved";
    }}"""
    app.pages[f"/in/{token}"] = f"<button id=go>Save</button><p id=out></p><script>{script}</script>"
    sent = {"kind": "net", "urlContains": f"/reset/{token}", "status": 200}
    step = click(until={"kind": "allOf", "predicates": [sent, shows("Saved")]})
    write_flow(sandbox.project, "good", step, startPath=f"/in/{token}")
    later = {"tool": "navigate", "url": f"/in/{token}"}
    write_flow(sandbox.project, "bad", step, later, startPath=f"/in/{token}?status=500")
    run = sandbox.run("verify", app.url, "--faults", "--json", "--junit", "out.xml", "--report", "out.html")
    assert [flow["status"] for flow in json.loads(run.stdout)["run"]["flows"]] == ["fail", "pass", "pass", "pass"]
    reports = [(sandbox.project / name).read_text(encoding="utf-8") for name in ("out.xml", "out.html")]
    assert not [line for said in (run.stdout, run.stderr, *reports) for line in said.splitlines() if token[:12] in line]


def test_an_app_that_does_not_start_is_in_the_report(sandbox):
    write_flow(sandbox.project, "it", click(until=SAVED))
    run = sandbox.run("verify", f"http://127.0.0.1:{free_port()}", "--app", "exit 4", "--junit", "out.xml")
    [error] = ElementTree.parse(str(sandbox.project / "out.xml")).iter("error")
    assert (run.returncode, error.get("type")) == (2, "app_failed")
