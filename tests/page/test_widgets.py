"""Real widgets, worked as a person would, in each way of reaching a browser. Each page says what its own model holds."""

import contextlib
import json
import re
import shutil

import pytest

from tests.apps import serving
from tests.support.driving import Driver, element, text
from tests.support.grid import Grid
from tests.support.sandbox import Sandbox

pytestmark = pytest.mark.one_python
CITY, DUE, PHONE = {"role": "combobox", "name": "City"}, {"role": "group", "name": "Due"}, {"label": "Phone"}


@pytest.fixture(scope="module")
def url(browser):
    if not shutil.which("npm"):
        pytest.skip("npm is not on PATH")
    with Sandbox() as sandbox, serving.built_widgets(sandbox) as served:
        yield served


@pytest.fixture(scope="module", params=["chromium", "firefox", pytest.param("grid", marks=pytest.mark.exhaustive)])
def widgets(request, url):
    """Gives a function that opens a widget by its name, and returns the driver."""
    program = {"firefox": "geckodriver", "grid": "java"}.get(request.param)
    if program and not shutil.which(program):
        pytest.skip(f"{program} is not on PATH")
    with contextlib.ExitStack() as stack:
        flags = ["--grid", stack.enter_context(Grid()).url] if request.param == "grid" else ["--browser", request.param]
        driver = stack.enter_context(Driver(*flags))

        def show(name):
            driver.navigate(url=f"{url}/?{name}")
            assert driver.wait_for(predicate=element({"css": "#app > *"}), timeout_ms=30_000)["pass"]
            return driver

        yield show


def proves(page, words, target, action, **args):
    verdict = page.prove(text(words), target, action, **args)
    assert verdict["verified"] == "yes", verdict


@pytest.mark.parametrize("editor", ["monaco", "codemirror"])
def test_a_code_editor_is_filled_and_typed_into(widgets, editor):
    page, target = widgets(editor), {"role": "textbox", "name": "Config"}
    for value in ("if (a) {\n  b('<i>');\n}", "", "Zoë"):
        proves(page, "Holds " + re.sub(" +", " ", json.dumps(value, ensure_ascii=False)), target, "fill", value=value)
    proves(page, 'Holds "Zoë and Bo"', target, "type", text=" and Bo")


def test_a_select_box_is_used_twice_and_has_the_value_that_it_shows(widgets):
    page = widgets("select")
    assert page.assert_(predicate=element(CITY, value=""))["pass"]
    for city in ("Lima", "Pune"):
        proves(page, f"Chose {city.lower()}", CITY, "select", value=city)
        assert page.assert_(predicate=element(CITY, value=city))["pass"]
    assert '= "Pune"' in page.snapshot()["tree"]


@pytest.mark.parametrize(("library", "as_shown"), [("aria", "25/12/2031"), ("mui", "12/25/2031")])
def test_a_date_in_parts_is_filled_whole_or_by_part(widgets, library, as_shown):
    page = widgets(library)
    proves(page, "Due on 2033-04-05", DUE, "fill", value="2033-04-05")
    proves(page, "Due on 2031-12-25", DUE, "type", text=as_shown)
    proves(page, "Due on 2040-12-25", {"role": "spinbutton", "name": "year"}, "fill", value="2040")


def test_a_mask_is_typed_into_and_filled_again(widgets):
    page = widgets("imask")
    proves(page, "Call 15550102030.", PHONE, "type", text="5550102030")
    proves(page, "Call 14440607080.", PHONE, "fill", value="4440607080")


@pytest.mark.parametrize(("address", "goal", "more"), [("dnd", "C", {}), ("dnd", "K", {}), ("dnd", "U", {}), ("dnd&#hold", "C", {"holdMs": 400})])  # fmt: skip
def test_a_card_is_dragged_to_its_goal(widgets, address, goal, more):
    page, to = widgets(address), {"role": "button", "name": f"Card {goal}"}
    proves(page, f"Card A took the place of Card {goal}", {"role": "button", "name": "Card A"}, "drag", to=to, **more)


def test_a_grid_is_read_in_the_order_that_it_shows_and_scrolled_to_a_column(widgets):
    page = widgets("grid")
    page.do({"role": "columnheader", "name": "Fruit"})
    assert page.wait_for(predicate=text("Apple", scope={"role": "row", "nth": 1}))["pass"]
    assert re.findall("Pear|Apple|Mango", page.snapshot()["tree"]) == ["Apple", "Mango", "Pear"]
    assert page.assert_(predicate=text("Overdue", absent=True), timeout_ms=200)["verified"] == "unknown"
    assert page.scroll_to(target={"text": "Overdue"})["name"] == "Overdue"
