"""`persists` holds only if a fresh load shows it, and leaves the page as it was."""

import json

import pytest

from tests.support.driving import all_of, button, element, text

WATCH = """window.disturbed = []; for (const type of ["blur", "visibilitychange", "pagehide"]) addEventListener(type, () => disturbed.push(type));"""


def persists(claim, **more):
    return {"kind": "persists", "predicate": claim, **more}


@pytest.fixture
def shop(driver):
    """Its page shows what /api/rows has. A test commits a row by changing that."""
    driver.site.pages["/api/rows"] = "Rice"
    yield driver
    del driver.site.pages["/api/rows"]


def open_shop(shop, onclick):
    load = 'fetch("/api/rows?delay=50").then((answer) => answer.text()).then((rows) => say(rows + " " + (localStorage.draft ?? sessionStorage.draft ?? "")));'
    return shop.open(button(onclick, script=load + WATCH))


@pytest.mark.parametrize(("rows", "verified"), [("Rice Milk", "yes"), ("Rice", "no")])
def test_a_row_persists_only_if_it_was_committed(shop, rows, verified):
    open_shop(shop, 'await post("/api/add"); say("Milk")')
    shop.site.pages["/api/rows"] = rows
    verdict = shop.prove(all_of(text("Milk"), persists(text("Milk"))))
    assert (verdict["verified"], "fresh load" in verdict["because"], "notes" in verdict) == (verified, True, False)
    assert shop.evaluate(expression="[out.textContent, disturbed]")["value"] == ["Milk", []]
    assert len(shop.sessions()["sessions"]) == 1


@pytest.mark.one_python
@pytest.mark.parametrize(
    ("onclick", "verified"),
    [
        ('localStorage.draft = "Milk"', "yes"),
        ('sessionStorage.draft = "Milk"', "yes"),
        ('localStorage.draft = "Milk"; await post("/api/add")', "unknown"),
    ],
)
def test_what_came_from_the_browsers_storage_says_nothing_of_a_server(shop, onclick, verified):
    open_shop(shop, onclick)
    verdict = shop.prove(persists(text("Milk")))
    shop.evaluate(expression="localStorage.clear(), sessionStorage.clear()")
    assert (verdict["verified"], onclick.partition(".")[0] in json.dumps(verdict)) == (verified, True)


@pytest.mark.one_python
@pytest.mark.parametrize(
    ("start", "rows", "verified", "says"),
    [
        ("load()", "None left", "yes", "does not show"),
        ("load()", None, "unknown", "got 404"),
        ("setTimeout(load, 1100)", "Rice", "no", "shows"),
        ("setTimeout(load, 2100)", "Rice", "no", "shows"),
        ("load(); document.body.ariaBusy = true", "None left", "unknown", "busy"),
    ],
)
def test_an_absence_persists_only_on_a_load_that_drew_its_data(driver, start, rows, verified, says):
    load = 'const load = async () => { const got = await fetch("/rows.txt"); got.ok && say(await got.text()) };'
    driver.open(button('await post("/api/delete"); say("")', script=load + start), {"/rows.txt": "Rice"})
    assert driver.wait_for(predicate=text("Rice"))["verified"] == "yes"
    driver.site.pages.update({"/rows.txt": rows}) if rows else driver.site.pages.pop("/rows.txt")
    verdict = driver.prove(persists(text("Rice", absent=True)))
    assert (verdict["verified"], says in verdict["because"]) == (verified, True), verdict


@pytest.mark.one_python
def test_the_fresh_load_is_the_only_one_and_passes_the_cache_by(shop):
    shop.site.headers["/api/rows"] = {"Cache-Control": "max-age=600"}
    path = open_shop(shop, 'await post("/api/add")')["url"][len(shop.site.url) :]
    shop.site.pages["/api/rows"], shop.site.headers["/api/rows"] = "Rice Milk", {}
    assert shop.prove(persists(text("Milk")))["verified"] == "yes"
    assert len(shop.site.hits_on(path)) == 2


@pytest.mark.one_python
def test_a_fields_value_that_was_typed_before_the_action_may_persist(driver):
    page = button('await post("/api/save")', "<input id=nick value=NICK>")
    path = driver.open(page.replace("NICK", "Ada"))["url"][len(driver.site.url) :]
    driver.do({"css": "#nick"}, "fill", value="Grace")
    driver.site.pages[path] = page.replace("NICK", "Grace")
    assert driver.prove(persists(element({"css": "#nick"}, value="Grace")))["verified"] == "yes"


@pytest.mark.one_python
def test_what_persisted_before_proves_nothing_and_nor_does_an_error_page(shop):
    open_shop(shop, 'await post("/api/add")')
    assert "held before" in shop.prove(persists(text("Rice")))["because"]
    gone = persists(text("Rice", absent=True), url="/api/list?status=500")
    assert shop.assert_(predicate=gone)["verified"] == "unknown"
    assert "holds a ref" in shop.refusal("assert", predicate=persists(text("Rice", scope="e1")))
