"""The API and the pytest plugin, as programs of a user's run them."""

import contextlib
import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support.sandbox import Sandbox
from tests.support.site import Site
from tests.support.waiting import until

ROOT = Path(__file__).parents[2]
EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL)
FORM = """<label>Name <input></label><button id=save>Save</button><p id=note></p><script>
save.onclick = () => fetch("/api/save?status=STATUS", {method: "POST"}).then(() => { note.textContent = "Saved" });
</script>"""


@pytest.fixture(scope="module")
def app(browser):
    with Sandbox() as box, Site({"/": FORM.replace("STATUS", "200"), "/broken": FORM.replace("STATUS", "500")}) as site:
        yield box, site
        box.run("stop")


def python(box, *arguments, code=0):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    done = subprocess.run(
        [sys.executable, *arguments], env=box.env, cwd=str(box.project), timeout=120, check=False, **pipes
    )
    assert done.returncode == code, done.stdout
    return done.stdout


@contextlib.contextmanager
def running(box, program):
    """It prints to the test's own output, which a failure shows."""
    with subprocess.Popen([sys.executable, "-uc", program], env=box.env, cwd=str(box.project)) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("example", "says"), [(EXAMPLES[0], 'button "Save"'), (EXAMPLES[1], "Delete")], ids=["first", "claims"]
)
def test_an_example_in_the_manual_runs_and_gives_its_page_back(app, example, says):
    box, site = app
    assert says in python(box, "-c", example.replace("http://localhost:3000", site.url))
    assert box.status()["sessionCount"] == 0


def test_it_works_from_threads_under_asyncio_and_leaves_its_caller_alone(app):
    program = f"""
import asyncio, sys
from reticle.api import connect, text
def prove(path):
    with connect("{app[1].url}" + path) as page:
        verdict = page.click(role="button", name="Save", until=text("Saved"))
        return bool(verdict), verdict.source
async def both():
    return await asyncio.gather(*(loop.run_in_executor(None, prove, path) for path in ("/", "/broken")))
loop = asyncio.new_event_loop()
print(loop.run_until_complete(both()), {{"gevent", "selenium", "requests"}} & set(sys.modules))
"""
    assert python(app[0], "-c", program).strip() == "[(True, None), (False, None)] set()"


def test_the_page_of_a_killed_caller_ends(app):
    box, site = app
    program = (
        f"import time, reticle.api; page = reticle.api.connect('{site.url}'); open('connected', 'w'); time.sleep(99)"
    )
    with running(box, program):
        until((box.project / "connected").exists, "the page")
        assert box.status()["sessionCount"] == 1
    until(lambda: box.status()["sessionCount"] == 0, "the lease's end")


def test_bad_input_raises_our_error_and_the_page_goes_on(app):
    program = """
from reticle.api import ReticleError, connect, text
page = connect()
for mistake in (
    lambda: page.click(rol="button"), lambda: page.fill(object(), css="p"), lambda: page.call("snapshop"), lambda: page.call("query", 5),
    lambda: page.expect(text("a"), timeout_ms=float("nan")), lambda: page.expect("Saved"), lambda: connect("ftp://a"), lambda: connect(viewport=(1,)),
    lambda: page.close() or page.close() or page.goto("/"),
):
    try:
        mistake()
    except ReticleError as error:
        print(error.code, *["rol"] * ('"rol"' in str(error)))
"""
    codes = ["bad_argument"] * 2 + ["unknown_tool"] + ["bad_argument"] * 3 + ["bad_setting"] * 2 + ["session_closed"]
    assert python(app[0], "-c", program).split() == [codes[0], "rol", *codes[1:]]


@pytest.mark.one_python
def test_pytest_runs_flows_and_tests_on_several_workers_and_says_why_they_fail(app):
    box, site = app
    step = {"tool": "act", "action": "click", "target": {"role": "button", "name": "Save"}}
    flows = {"build/saves": {"until": {"kind": "text", "contains": "Saved"}}, "claims-nothing": {}, ".hidden/draft": {}}
    for name, claim in flows.items():
        path = box.project / ".reticle/flows" / f"{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"version": 2, "name": name, "steps": [{**step, **claim}]}))
    broken = EXAMPLES[2].replace(
        "test_save(reticle_page):", "test_broken(reticle_page):\n    reticle_page.goto('/broken')"
    )
    (box.project / "test_form.py").write_text(EXAMPLES[2] + broken)
    python(box, "-m", "pytest", "--reticle-url", site.url, "-n2", "--junitxml=report.xml", code=1)
    cases = ElementTree.parse(str(box.project / "report.xml")).iter("testcase")
    failures = {case.get("name"): case.findtext("failure") for case in cases}
    assert re.search(r"no: POST /api/save\S* got 500, although", failures.pop("test_broken"))
    assert failures.pop("claims-nothing").startswith("unknown")
    assert failures == {"saves": None, "test_save": None}
    listed = python(box, "-m", "pytest", "--reticle-url", site.url, "--co", "-q", "-k", "saves")
    assert re.findall(r"\S+::\S+", listed) == [".reticle/flows/build/saves.json::saves"]


HARM = r"""<button onclick="save(500)">Silent</button>
<button onclick="save(500).then(() => { note.textContent = 'Error: could not save' })">Honest</button>
<button onclick="setTimeout(() => save(500), 20000)">Later</button>
<button onclick="setTimeout(() => save(200), 20000)">Fine</button>
<button onclick="throw Error('\x1b[2J\x9b\u202eevil')">Throw</button>
<button onclick="setTimeout(() => { note.textContent = 'Ticked' }, 50)">Tick</button><p id=note role=alert></p>
<script>const save = (status) => fetch("/api/save?status=" + status, {method: "POST"})</script>"""
HARMING = """
import pytest
from reticle.api import text

@pytest.mark.parametrize("name", ["Silent", "Honest", "Later", "Fine", "Throw"])
def test_it(reticle_page, name):
    reticle_page.click(role="button", name=name)

def test_on(reticle_page):
    reticle_page.click(role="button", name="Fine")
    reticle_page.drain()
    assert reticle_page.click(role="button", name="Tick", until=text("Ticked"))
"""


def test_a_test_that_did_harm_fails_and_the_pages_words_do_not_steer_the_terminal(app):
    box, site = app
    site.pages["/harm"] = HARM
    (box.project / "harm.py").write_text(HARMING)
    said = python(box, "-m", "pytest", "harm.py", "-rf", "--reticle-url", site.url + "/harm", code=1)
    assert re.findall(r"FAILED \S+\[(\w+)", said) == ["Silent", "Later", "Throw"], said
    assert "3 failed, 3 passed in" in said
    assert "evil" in said and not set(said) & set("\x1b\x9b\u202e")


def test_a_late_fault_is_raised_when_the_page_closes_and_the_page_still_ends(app):
    box, site = app
    site.pages["/harm"] = HARM
    program = (
        f"import reticle.api as it\nwith it.connect('{site.url}/harm') as page: page.click(name='Later', role='button')"
    )
    assert re.search(r"AppFault: late_fault: after click .* got 500", python(box, "-c", program, code=1))
    assert box.status()["sessionCount"] == 0


def test_a_late_fault_is_not_lost_with_an_error_that_is_caught(app):
    box, site = app
    site.pages["/soon"] = HARM.replace("20000", "3000")
    program = f"""
import reticle.api as it
with it.connect("{site.url}/soon") as page:
    page.click(role="button", name="Later", timeout_ms=500)
    try:
        page.click(role="button", name="Missing", timeout_ms=3500)
    except it.ReticleError as error:
        print(error.code)
"""
    said = python(box, "-uc", program, code=1)
    assert said.startswith("no_match") and "AppFault: late_fault" in said


def test_a_test_with_a_live_server_opens_it(app):
    box, site = app
    fixture = f"import pytest, types\n@pytest.fixture\ndef live_server():\n    return types.SimpleNamespace(url='{site.url}')\n"
    (box.project / "live.py").write_text(fixture + EXAMPLES[2])
    assert "1 passed in" in python(box, "-m", "pytest", "live.py", "--reticle-url", "live_server")


TWO_USERS = """
from reticle.api import net

def test_it(reticle_page, reticle_user):
    reticle_page.call("evaluate", expression="document.cookie = 'me=alice'")
    maria = reticle_user("maria")
    assert maria is reticle_user("maria") and maria.call("evaluate", expression="document.cookie")["value"] == ""
    assert maria.request("POST", "/api/approve?status=403", json={"id": 7}, until=net("/api/approve", status=403))
"""


@pytest.mark.one_python
def test_a_second_user_has_a_page_of_its_own_and_sends_a_request(app):
    box, site = app
    (box.project / "test_users.py").write_text(TWO_USERS)
    python(box, "-m", "pytest", "test_users.py", "--reticle-url", site.url, "-p", "no:cacheprovider")
    (box.project / "test_users.py").unlink()
    assert [hit.body for hit in site.hits_on("/api/approve")] == [b'{"id": 7}']


def test_the_plugin_loads_nothing_until_it_is_used(sandbox):
    (sandbox.project / "test_it.py").write_text(
        "import sys\ndef test_it():\n    print(sorted(name for name in sys.modules if name.startswith('reticle')))"
    )
    assert "['reticle', 'reticle.pytest_plugin', 'reticle.pytest_plugin.names']" in python(
        sandbox, "-m", "pytest", "-s"
    )


@pytest.mark.one_python
def test_the_skill_is_enough_word_for_word(app):
    box, site = app
    box.run("init", "--skill", "--editor", "codex")
    commands = re.findall(
        r"^ *reticle (call .*)", (box.project / ".agents/skills/reticle/SKILL.md").read_text(), re.MULTILINE
    )
    script = "\n".join(f'"$0" -m reticle {command}' for command in [*commands, 'call session \'{"action": "end"}\''])
    said = subprocess.check_output(
        ["sh", "-ec", script.replace("http://localhost:3000", site.url), sys.executable],
        env=box.env,
        cwd=str(box.project),
    )
    assert said.count(b'"verified":"yes"') == 2


def test_a_daemon_that_dies_in_a_call_does_not_hang_the_caller(app, capfd):
    box, site = app
    program = f"import reticle.api; reticle.api.connect('{site.url}').call('evaluate', expression='fetch(`/api/held?delay=9000`)')"
    with running(box, program) as caller:
        until(lambda: site.hits_on("/api/held"), "the call")
        box.kill_daemon()
        caller.wait(30)
    assert "ReticleError: outcome_unknown" in capfd.readouterr().err
