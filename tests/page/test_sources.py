"""The line of an app whose folders, dev server or libraries are not the usual ones."""

import json
from pathlib import Path

import pytest

from reticle.sources.paths import in_project
from tests.support.driving import GO, button, text

PAY = 'go.onclick = () => {\n  fetch("/api/pay?status=500", {method: "POST"});\n};'


@pytest.mark.parametrize(
    ("served", "file"),
    [
        ("turbopack:///[project]/app/[projectId]/page.jsx", "app/[projectId]/page.jsx"),
        ("turbopack:///[project]/app/[project]/page.jsx", "app/[project]/page.jsx"),
        ("http://localhost/app/%5Bproject%5D/page.jsx", "app/[project]/page.jsx"),
        ("webpack-internal:///(app-pages-browser)/./app/(projects)/page.jsx", "app/(projects)/page.jsx"),
        ("webpack-internal:///(pages-dir-browser)/./app/page.jsx", "app/page.jsx"),
    ],
)
def test_a_bracketed_route_is_not_taken_for_the_bundlers(tmp_path, served, file):
    for folder in ("", "[projectId]", "[project]", "(projects)"):
        (tmp_path / "app" / folder).mkdir()
        (tmp_path / "app" / folder / "page.jsx").touch()
    assert in_project(str(tmp_path), served) == file


@pytest.mark.one_python
@pytest.mark.parametrize(
    ("file", "is_own"),
    [
        ("vendors/pay.js", True),
        ("vendor-list/pay.js", True),
        ("static/vendor/pay.js", False),
        ("chunk-vendors.js", False),
    ],
)
def test_a_folder_about_vendors_is_the_apps_own(driver, file, is_own):
    driver.open(f"<button id=go>Go</button><script src=/{file}></script>", {f"/{file}": PAY})
    assert driver.prove(text("Paid")).get("source") == (f"{file}:2" if is_own else None)


@pytest.mark.one_python
def test_react_18s_line_does_not_count_vite_6s_preamble(driver):
    """The module is as Vite 6.4 served it. Its button is on line 4, and React says 23."""
    module = (Path(__file__).with_name("captured") / "vite6-App.txt").read_text()
    fiber = {
        "_debugOwner": {"type": {"name": "App"}},
        "_debugSource": {"fileName": "/shop/src/App.jsx", "lineNumber": 23, "columnNumber": 7},
    }
    page = button(
        html="<script type=text/plain src=/@vite/client></script>", script=f"go.__reactFiber$a = {json.dumps(fiber)}"
    )
    driver.open(page, {"/@fs/shop/src/App.jsx": module})
    assert driver.inspect(target=GO)["source"] == "shop/src/App.jsx:4"


@pytest.mark.one_python
def test_an_app_may_use_all_of_the_redux_devtools_extension(driver):
    calls = "it.notifyErrors(); it.listen(() => {}); it.send({type: 'a'}, {}); it.open(); it.disconnect()"
    driver.open(button(f"const it = __REDUX_DEVTOOLS_EXTENSION__; {calls}; say('Booted')"))
    assert driver.prove(text("Booted"))["verified"] == "yes"
