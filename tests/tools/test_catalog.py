"""The proxy knows the tools from a built catalog, and loads none of what they need."""

import subprocess
import sys

import pytest

from reticle import tools
from reticle.tools.dispatch import built_catalog


def test_the_catalog_is_what_the_declarations_give():
    assert tools.CATALOG_PATH.read_bytes() == built_catalog(), "Run scripts/build-docs"


@pytest.mark.process
def test_listing_the_tools_loads_nothing_heavy():
    script = "import sys; from reticle import tools; tools.catalog(); tools.is_read_only('x', {}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script]).decode().split()
    assert "reticle.tools" in loaded
    assert not {"gevent", "selenium", "PIL", "reticle.page", "reticle.verdict"} & set(loaded)


@pytest.mark.parametrize(
    ("name", "arguments", "is_read_only"),
    [
        ("reticle_snapshot", None, True),
        ("reticle_act", {}, False),
        ("reticle_storage", {"area": "local"}, True),
        ("reticle_storage", {"save": "login.json"}, False),
        ("reticle_verify", {}, False),
        ("reticle_verify", {"action": "affected"}, True),
        ("reticle_run", {"tool": "flow", "args": {"action": "list"}}, True),
        ("reticle_run", {"tool": "flow", "args": {"action": "delete"}}, False),
        ("reticle_run", {"tool": "storage", "args": '{"save": "login.json"}'}, False),
        ("reticle_run", {"tool": "reticle_run", "args": {"tool": "reticle_snapshot"}}, False),
        ("reticle_nothing", {}, False),
    ],
)
def test_only_a_call_that_changes_nothing_may_be_sent_twice(name, arguments, is_read_only):
    assert tools.is_read_only(name, arguments) is is_read_only
