"""Readiness, build errors and a dev server's own traffic: on a real Vite, and on copies of other servers' overlays."""

import json
import shutil

import pytest

from tests.apps import serving
from tests.support.driving import GO, button, element, net, text
from tests.support.waiting import until

COUNT = {"role": "button", "name": "Count"}
COUNTER = """import { useState } from "react";
export default function Counter() {
  const [count, setCount] = useState(0);
  return <button aria-label="Count" onClick={() => setCount(count + 1)}>{`Counted ${count}`}</button>;
}
"""
# The timer is too long to be waited for as the page's own start-up.
HYDRATING = """<div id=app><!--$--><button aria-label=Count>Counted 0</button><!--/$--></div><script type=module>
import { Suspense, createElement, lazy } from "react";
import { hydrateRoot } from "react-dom/client";
import Counter from "/src/Tally.jsx";
const Late = lazy(() => new Promise((done) => setTimeout(done, 1100, { default: Counter })));
hydrateRoot(app, createElement(Suspense, null, createElement(Late)));
</script>"""
RENDERING = """<div id=app></div><script type=module>
import { createElement } from "react";
import { createRoot } from "react-dom/client";
import Counter from "/src/Tally.jsx";
createRoot(app).render(createElement(Counter));
</script>"""


@pytest.fixture(scope="module")
def vite(driver):
    if not shutil.which("npm"):
        pytest.skip("npm is not on PATH")
    project = driver.sandbox.project
    serving.copy_into(project)
    for page in project.glob("*.html"):
        page.unlink()
    for name, content in {"src/Tally.jsx": COUNTER, "hydrating.html": HYDRATING, "index.html": RENDERING}.items():
        (project / name).write_text(content)
    with serving.vite(driver.sandbox) as url:
        yield url


@pytest.fixture
def edit(driver, vite):
    """Opens the counter, and gives a way to change its source."""
    file = driver.sandbox.project / "src/Tally.jsx"
    driver.navigate(url=vite)
    assert driver.wait_for(predicate=element(COUNT), timeout_ms=40_000)["pass"]
    yield file.write_text
    driver.navigate(url="about:blank")
    file.write_text(COUNTER)


@pytest.mark.one_python
def test_a_vite_apps_listings_leave_out_the_dev_server_unless_it_is_asked_for(driver, edit):
    assert "[vite]" not in json.dumps(driver.console())
    assert "[vite] connected" in json.dumps(driver.console(dev=True))
    assert {call["url"] for call in driver.network()["calls"]} == {"/"}
    assert all(word in json.dumps(driver.network(dev=True)) for word in ("/@vite/client", "connected"))


@pytest.mark.usefixtures("edit")
@pytest.mark.one_python
def test_a_click_waits_for_a_suspense_boundary_to_hydrate(driver, vite):
    driver.navigate(url=f"{vite}/hydrating.html")
    verdict = driver.prove(text("Counted 1"), COUNT)
    assert verdict["pass"] and "notes" not in verdict, verdict


@pytest.mark.one_python
def test_a_click_waits_for_a_hot_update_that_is_under_way(driver, edit):
    since = driver.network()["since"]
    edit(COUNTER.replace("count + 1", "count + 10") + "await new Promise((done) => setTimeout(done, 500));")
    until(lambda: driver.network(dev=True, since=since, contains="update")["calls"], "the update")
    assert driver.prove(text("Counted 10"), COUNT)["pass"]


@pytest.mark.one_python
def test_a_build_error_is_no_everywhere_until_it_is_fixed(driver, edit):
    driver.record(action="start", recordingName="count")
    assert driver.prove(text("Counted 1"), COUNT)["pass"]
    edit(COUNTER.replace("useState(0)", "useState(0))"))
    assert driver.wait_for(predicate=element({"css": "vite-error-overlay"}, state="present"), timeout_ms=20_000)["pass"]
    blocked = driver.prove(text("Counted 2"), COUNT, timeout_ms=0)
    for verdict in (blocked, driver.assert_(predicate=text("Counted"))):
        assert (verdict["verified"], verdict["source"]) == ("no", "src/Tally.jsx:3"), verdict
    assert driver.snapshot()["tree"].startswith("the app does not compile")
    assert driver.snapshot(mode="status")["tree"].splitlines()[0].endswith("(src/Tally.jsx:3)")
    assert "src/Tally.jsx:3" in driver.refusal("act", target=COUNT, action="click")
    edit(COUNTER)
    assert driver.wait_for(predicate=text("Counted"), timeout_ms=20_000)["pass"]
    driver.record(action="stop", recordingName="count")
    driver.flow_save(flowName="count")
    flow = json.loads((driver.sandbox.project / ".reticle/flows/count.json").read_text())
    assert [step["tool"] for step in flow["steps"]].count("act") == 1


def shadowed(tag, html):
    return f"<{tag}><template shadowrootmode=open>{html}</template></{tag}>"


def next_overlay(title):
    place = "<div class=code-frame-link><span data-text>./app/board.jsx (11:14)</span>Open in Editor</div>"
    terminal = f"<div data-nextjs-codeframe>{place}<pre>Expected a semicolon\n&gt; 11 | say(1));</pre></div>"
    return shadowed("nextjs-portal", f"<span id=nextjs__container_errors_label>{title}</span>{terminal}")


def webpack_overlay(title, level):
    problem = f"<div>{level} in ./app/board.jsx 11:14</div><div>Expected a semicolon</div>"
    return f'<iframe id=webpack-dev-server-client-overlay srcdoc="<div>{title}</div>{problem}"></iframe>'


def vite_overlay(plugin):
    parts = {"plugin": f"[plugin:{plugin}]", "file": "/app/board.jsx:11:14", "message-body": "Expected a semicolon"}
    return shadowed("vite-error-overlay", "".join(f"<pre class={name}>{said}</pre>" for name, said in parts.items()))


OVERLAYS = {
    "next": (next_overlay("Build Error"), "app/board.jsx:11"),
    "next at run time": (next_overlay("Runtime TypeError"), None),
    "next's indicator": (shadowed("nextjs-portal", "<button>Open Next.js Dev Tools</button>"), None),
    "webpack": (webpack_overlay("Compiled with problems:", "ERROR"), "app/board.jsx:11"),
    "webpack's warning": (webpack_overlay("Compiled with problems:", "WARNING"), None),
    "webpack at run time": (webpack_overlay("Uncaught runtime errors:", "ERROR"), None),
    "vite": (vite_overlay("vite:oxc"), "app/board.jsx:11"),
    "vite at run time": (vite_overlay("runtime-error-plugin"), None),
    "an app that speaks of builds": ("<h1>Build Error</h1><pre>Failed to compile ./app/board.jsx:11:14</pre>", None),
}


@pytest.mark.parametrize(("overlay", "source"), OVERLAYS.values(), ids=list(OVERLAYS))
def test_only_a_compilers_overlay_takes_a_yes_away(driver, overlay, source):
    driver.open(button('say("Saved")', overlay))
    verdict = driver.prove(text("Saved"))
    assert (verdict["verified"], verdict.get("source")) == ("no" if source else "yes", source), verdict


@pytest.mark.one_python
def test_a_click_waits_for_an_island_to_hydrate(driver):
    hydrate = 'go.parentNode.removeAttribute("ssr"); go.onclick = () => go.after("Saved")'
    island = "<astro-island ssr client=idle><button id=go>Go</button></astro-island>"
    driver.open(f"{island}<script>setTimeout(() => {{ {hydrate} }}, 1100)</script>")
    assert driver.prove(text("Saved"))["pass"]


@pytest.mark.one_python
def test_a_click_waits_for_nexts_new_build_after_many_words_of_an_old_one(driver):
    script = """const socket = new WebSocket(`ws://${location.host}/_next/webpack-hmr`);
    built = (hash) => socket.dispatchEvent(new MessageEvent("message", { data: JSON.stringify({ type: "built", hash }) }));
    version = 1; built("1"); built("1");"""
    driver.open(button("say(`Version ${version}`)", script=script))
    assert driver.prove(text("Version 1"))["pass"]
    driver.evaluate(expression="built('2'), setTimeout(() => version++, 500)")
    assert driver.prove(text("Version 2"))["pass"]


@pytest.mark.one_python
def test_a_script_that_hangs_is_waited_for_once_and_named_when_a_claim_fails(driver):
    widget = 'Object.assign(document.createElement("script"), {src: "THIRD/widget.js?delay=15000"})'
    driver.open(button('out.append("Saved ")', script=f"document.head.append({widget})"))
    assert "widget.js" in driver.prove(text("Saved"))["notes"][0]
    assert "notes" not in driver.prove(text("Saved Saved"))
    assert "widget.js" in driver.prove(text("Never"), timeout_ms=0)["notes"][0]


@pytest.mark.one_python
def test_a_dev_servers_own_post_is_no_write_of_the_apps(driver):
    driver.open(button('post("/__nextjs_original-stack-frames?status=500"); await post("/api/save"); say("Saved")'))
    verdict = driver.prove(net("", method="POST", count=1))
    assert verdict["pass"] and "notes" not in verdict, verdict
    assert "__nextjs" not in json.dumps(driver.network())
    assert len(driver.network(urlContains="__nextjs")["calls"]) == 1


def test_listings_mark_where_each_page_load_starts(driver):
    since = driver.network()["since"]
    driver.open('<script>console.log("one"); console.log("two"); fetch("/api/list")</script>')
    driver.navigate(reload=True)
    logs, calls = driver.console(since=since), driver.network(since=since)["calls"]
    assert [(line["text"], "pageLoad" in line) for line in logs["logs"]] == [("one", True), ("two", False)] * 2
    assert [(call["url"] == "/api/list", "pageLoad" in call) for call in calls] == [(False, True), (True, False)] * 2
    driver.open("Quiet")
    assert "stale" not in logs and "stale" in driver.console(since=since)


@pytest.mark.one_python
def test_inspect_takes_a_target(driver):
    driver.open(button(html="<i hidden>Secret</i><b>Twin</b><b>Twin</b>"))
    assert driver.inspect(target=GO) == driver.inspect(ref=driver.ref(**GO))
    assert driver.inspect(target={"css": "i"})["ref"]
    assert "2 elements match" in driver.refusal("inspect", target={"text": "Twin"})
    assert '"target"' in driver.refusal("inspect")
