"""`persists` holds only if a fresh load shows it, and leaves the page as it was."""

import pytest

from tests.support.driving import all_of, button, text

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
    load = 'fetch("/api/rows?delay=50").then((answer) => answer.text()).then((rows) => say(rows + (localStorage.draft ?? "")));'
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
def test_what_came_from_the_browsers_storage_is_said_to(shop):
    open_shop(shop, 'localStorage.draft = "Milk"')
    verdict = shop.prove(persists(text("Milk")))
    shop.evaluate(expression="localStorage.clear()")
    assert (verdict["verified"], "localStorage" in verdict["notes"][0]) == ("yes", True)


@pytest.mark.one_python
def test_what_persisted_before_proves_nothing_and_nor_does_an_error_page(shop):
    open_shop(shop, 'await post("/api/add")')
    assert "held before" in shop.prove(persists(text("Rice")))["because"]
    gone = persists(text("Rice", absent=True), url="/api/list?status=500")
    assert shop.assert_(predicate=gone)["verified"] == "unknown"
    assert "holds a ref" in shop.refusal("assert", predicate=persists(text("Rice", scope="e1")))
