"""Real frameworks, with nothing added to the app: components, source lines, stores, effects and editors."""

import shutil

import pytest

from tests.apps import serving
from tests.apps.guestbook import Guestbook
from tests.support.driving import CLEAN, all_of, element, net, text
from tests.support.ports import free_port

one_python = pytest.mark.one_python
COUNTERS = {"react": "src/react/Counter.jsx", "react18": "react18/Counter.jsx", "vue": "src/vue/Counter.vue"}
each_framework = pytest.mark.parametrize("app", COUNTERS)


@pytest.fixture(scope="module")
def visit(driver):
    """Opens an app by its name, and waits until it has drawn itself."""
    if not shutil.which("npm"):
        pytest.skip("npm is not on PATH")
    serving.copy_into(driver.sandbox.project)
    with serving.vite(driver.sandbox) as url, serving.vite(driver.sandbox, "react18") as url18:

        def go(app, query=""):
            driver.navigate(url=url18 if app == "react18" else f"{url}/{app}.html{query}")
            assert driver.wait_for(predicate=element({"css": "#app > *"}), timeout_ms=40_000)["pass"]

        yield go


def named(name):
    return {"role": "button", "name": name}


def line_of(driver, file, words):
    lines = (driver.sandbox.project / file).read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if words in line)
    return f"{file}:{number}"


def state(store, path, equals):
    return {"kind": "state", "store": store, "path": path, "equals": equals}


def assert_is(verified, verdict, says=""):
    assert verdict["verified"] == verified and says in verdict["because"], verdict


def test_a_form_post_is_followed_through_its_redirect_and_its_failure_is_no(driver):
    with Guestbook() as book:
        driver.navigate(url=book.url)
        driver.do({"label": "Name"}, "fill", value="Zoë")
        posted = net("/sign", method="POST", status=303, requestContains="Zoë", count=1)
        landed = all_of(posted, {"kind": "route", "pathname": "/thanks"}, text("Zoë"))
        assert_is("yes", driver.prove(landed, named("Sign")))
        assert book.names == ["Zoë"]
        book.is_broken = True
        driver.navigate(url=book.url)
        assert_is("no", driver.prove(text("Thank you"), named("Sign")), "POST /sign got 500")


def test_a_react_apps_failed_write_is_no_with_its_line(driver, visit):
    visit("react")
    verdict = driver.prove(text("Saved"), named("Fetch"))
    assert_is("no", verdict, "500")
    assert verdict["source"] == line_of(driver, "src/react/Faults.jsx", "await fetch")


@one_python
@pytest.mark.parametrize(
    "app, name, file, words",
    [
        ("react", "Axios", "src/react/Faults.jsx", "axios.post"),
        ("react", "Intercepted", "src/react/Faults.jsx", "client.post"),
        ("react", "Throw", "src/react/Faults.jsx", "throw new"),
        ("react", "Render", "src/react/Faults.jsx", "order.missing"),
        ("vue", "Fetch", "src/vue/App.vue", "await fetch"),
        ("vue", "Throw", "src/vue/App.vue", "throw new"),
    ],
)
def test_a_fault_is_traced_to_its_line(driver, visit, app, name, file, words):
    visit(app)
    verdict = driver.prove(text("Saved"), named(name))
    assert (verdict["verified"], verdict.get("source")) == ("no", line_of(driver, file, words)), verdict


@one_python
@pytest.mark.parametrize("app, file", [("react", "src/react/Faults.jsx"), ("vue", "src/vue/App.vue")])
def test_lines_follow_a_hot_update(driver, visit, app, file):
    visit(app)
    assert_is("yes", driver.prove(text("Apples: 1"), named("Count")))
    assert driver.prove(text("Saved"), named("Fetch"))["source"] == line_of(driver, file, "await fetch")
    path = driver.sandbox.project / file
    path.write_text(path.read_text().replace("import ", "\n\n\nimport ", 1).replace(">Fetch<", ">Fetch again<"))
    assert driver.wait_for(predicate=text("Fetch again"), timeout_ms=20_000)["pass"]
    assert driver.prove(text("Saved"), named("Fetch"))["source"] == line_of(driver, file, "await fetch")
    # Vue makes the children of an updated component afresh, so only React's count shows that there was no reload.
    assert app == "vue" or driver.assert_(predicate=text("Apples: 1"))["pass"]


@one_python
@each_framework
def test_an_element_gives_its_component_and_line(driver, visit, app):
    visit(app)
    found = driver.inspect(ref=driver.ref(**named("Count")))
    assert (found["component"], found["source"]) == ("Counter", line_of(driver, COUNTERS[app], "<button"))


@one_python
def test_a_no_with_no_line_of_its_own_says_where_the_target_is(driver, visit):
    visit("react")
    verdict = driver.prove(text("Pears"), named("Count"), timeout_ms=300)
    assert verdict["notes"] == ["the target is at " + line_of(driver, COUNTERS["react"], "<button")]


@one_python
@each_framework
def test_a_component_is_a_target_and_gives_its_props_and_state(driver, visit, app):
    visit(app)
    assert [found["role"] for found in driver.query(component="Counter")["elements"]] == ["section"]
    for count in (1, 2, 3):
        assert_is("yes", driver.prove(text(f"Apples: {count}"), {"component": "Counter", "role": "button"}))
        found = driver.state(ref=driver.ref(component="Counter"))
        assert (found["props"], found["state"]) == ({"label": "Apples"}, {"count": count} if app == "vue" else [count])


@one_python
@pytest.mark.parametrize(
    "app, name, store, path, value",
    [
        ("react", "Toolkit", "shop", "cart.items", 1),
        ("react", "Redux", "redux", "votes", 1),
        ("react", "Zustand", "zustand:bears", "bears", 1),
        ("react", "Unnamed", "zustand", "owls", 1),
        ("react", "Devtools", "pond", "fish", 1),
        ("react", "Query", "query", "user/7.data.name", "Ada"),
        ("vue", "Pinia", "basket", "items", ["pear"]),
        ("vue", "Pinia", "basket", "size", 1),
    ],
)
def test_a_store_is_found_read_and_claimed(driver, visit, app, name, store, path, value):
    visit(app)
    assert sorted(driver.state()["stores"]) == (
        ["basket"] if app == "vue" else ["pond", "query", "redux", "shop", "zustand", "zustand:bears", "zustand:mice"]
    )
    assert_is("no", driver.assert_(predicate=state(store, path, value)))
    assert_is("yes", driver.prove(state(store, path, value), named(name)))
    assert driver.state(store=store, path=path)["value"] == value


@one_python
@pytest.mark.parametrize("app", ["react", "react18"])
def test_renders_are_counted(driver, visit, app):
    visit(app)
    assert_is("yes", driver.prove({"kind": "perf", "maxRenders": 1}, named("Count")))
    assert_is("no", driver.prove({"kind": "perf", "maxRenders": 0}, named("Count")), "commits: 1")


@one_python
def test_on_a_busy_page_an_effects_write_is_own_and_an_effects_poll_is_not(driver, visit):
    visit("react", "?busy")
    assert driver.wait_for(predicate=text("Beating"), timeout_ms=20_000)["pass"]
    for count in range(1, 6):
        assert_is("no", driver.prove(text(f"order {count} saved"), named("order")), "POST /api/order")
        assert_is("yes", driver.prove(all_of(text(f"draft {count} saved"), net("/api/draft", count=1)), named("draft")))


@one_python
def test_an_app_with_the_node_sdk_gives_its_stores_signals_and_stamps(driver, visit):
    visit("sdk", f"?port={free_port()}")
    assert_is("yes", driver.assert_(predicate=CLEAN))
    added = {"kind": "signal", "name": "cart:added", "dataMatches": {"sku": "pear"}, "count": 1}
    verdict = driver.prove(all_of(added, state("cart", "items", 1), CLEAN), named("Add"))
    assert verdict["pass"] and "notes" not in verdict, verdict
    for target in (named("Add"), {"css": "b"}):
        assert driver.inspect(ref=driver.ref(**target))["source"] == "src/sdk.js:5"


@one_python
@pytest.mark.parametrize("editor", ["code", "prose"])
def test_fill_replaces_an_editors_whole_model(driver, visit, editor):
    visit("editors")
    target = {"role": "textbox", "scope": f"#{editor}"}
    for value in ("if (a) {\n  b('<i>');\n\n}", "Zoë", ""):
        assert_is("yes", driver.prove(element(target, value=value), target, "fill", value=value))
        assert driver.evaluate(expression=f"models.{editor}()")["value"] == value


@one_python
@pytest.mark.parametrize("library", ["zone", "clock"])
def test_a_library_that_wraps_built_ins_changes_no_verdict(driver, visit, library):
    visit("libraries", f"?{library}")
    for name, says in {"Later": "", "Cancelled": "", "Catching": "", "Failing": "500", "Rejecting": "threw"}.items():
        assert_is("no" if says else "yes", driver.prove(text(f"Saved by {name}"), named(name)), says)
