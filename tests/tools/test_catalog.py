"""The proxy knows the tools from a built catalog, and loads none of what they need."""

import subprocess
import sys
from pathlib import Path

import pytest

from reticle import tools
from reticle.tools.dispatch import built_catalog
from reticle.tools.listing import topics_by_tool


def test_the_catalog_is_what_the_declarations_give():
    assert Path(tools.CATALOG_PATH).read_bytes() == built_catalog(), "Run scripts/build-docs"


@pytest.mark.process
def test_listing_the_tools_loads_nothing_heavy():
    script = "import sys; from reticle import tools; tools.catalog(); tools.is_read_only('x', {}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script]).decode().split()
    assert "reticle.tools" in loaded
    assert not {"gevent", "selenium", "PIL", "reticle.page", "reticle.verdict"} & set(loaded)


@pytest.mark.process
@pytest.mark.parametrize("topic", sorted(set(topics_by_tool().values())))
def test_a_topic_loads_by_itself(topic):
    name = next(name for name, its_topic in topics_by_tool().items() if its_topic == topic)
    script = f"from reticle.tools.registry import lookup; print(lookup({name!r}).topic)"
    assert subprocess.check_output([sys.executable, "-c", script]).decode().strip() == topic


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
