"""The daemon, the probe and both tracers each have an `is_library`, and must agree."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from reticle.sources import ownership
from reticle.tracer.python import ownership as in_python_tracer

PACKAGE = Path(__file__).resolve().parents[2] / "reticle"
ON_DISK = {
    "node_modules/express/lib/router.js": True,
    "packages/ui/node_modules/.pnpm/react@19/index.js": True,
    "env/lib/python3.12/site-packages/flask/app.py": True,
    "/usr/lib/python3/dist-packages/requests/api.py": True,
    "__pypackages__/3.12/lib/six.py": True,
    ".venv/bin/flask": True,
    "venv/Scripts/django-admin.py": True,
    "app.py": False,
    "src/lib/cart.ts": False,
    "shop/vendor/views.py": False,
    "app/build/page.js": False,
    "docs/site-packages.py": False,
    "tools/venv/create.py": False,
}
SERVED = {
    "http://localhost:5173/node_modules/.vite/deps/react.js?v=1": True,
    "http://localhost:5173/.cache/.vite/deps/vue.js": True,
    "http://localhost:5173/@vite/client": True,
    "http://localhost:5173/@react-refresh": True,
    "http://localhost:5173/@id/__x00__plugin-vue:export-helper": True,
    "http://localhost:3000/_next/static/chunks/node_modules_react-dom_82bb97._.js": True,
    "http://localhost:3000/_next/static/chunks/d4b1c_next_dist_client_1f2a._.js": True,
    "webpack://shop/webpack/runtime/load script": True,
    "webpack://shop/./src/webpack/settings.js": False,
    "http://localhost:5173/@fs/home/ana/shop/src/App.tsx": False,
    "http://localhost:5173/src/@identity/Login.tsx": False,
}


def test_the_daemon_knows_a_library():
    assert {path: ownership.is_library(path) for path in {**ON_DISK, **SERVED}} == {**ON_DISK, **SERVED}


def test_the_python_tracer_agrees():
    assert {path: in_python_tracer.is_library(path) for path in ON_DISK} == ON_DISK


@pytest.mark.process
@pytest.mark.parametrize(
    ("module", "expected"),
    [("tracer/node/stack/project.cjs", ON_DISK), ("probe/src/app/ownership.js", {**ON_DISK, **SERVED})],
    ids=["node tracer", "probe"],
)
def test_javascript_agrees(module, expected):
    if not shutil.which("node"):
        pytest.skip("Node is not on PATH")
    script = """
        const { isLibrary } = await import(process.argv[1]);
        console.log(JSON.stringify(process.argv.slice(2).map(isLibrary)));
    """
    printed = subprocess.check_output(
        ["node", "--input-type=module", "-e", script, (PACKAGE / module).as_uri(), *expected]
    )
    assert dict(zip(expected, json.loads(printed))) == expected


def test_a_folder_whose_name_is_only_a_hint_is_left_to_the_guesses():
    assert ownership.may_be_library("shop/vendor/views.py")
    assert ownership.may_be_generated("app/build/page.js") and not ownership.is_generated("app/build/page.js")
