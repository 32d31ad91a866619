"""A browser that dies, hangs or cannot start; and what is left of one afterwards."""

import contextlib
import json

import psutil
import pytest

from tests.support.driving import CLEAN, GO, Driver, button, text
from tests.support.sandbox import free_port, is_alive
from tests.support.site import Site
from tests.support.waiting import until

WORKS = button('await post("/api/save"); say("Saved")')
CLICK = {"target": GO, "action": "click"}


def browsers(sandbox):
    found = []
    for process in sandbox.processes():
        with contextlib.suppress(psutil.Error):
            found += [process] * process.name().startswith("chrom")
    return found


@pytest.mark.browser
@pytest.mark.one_python
def test_a_killed_browser_is_replaced_and_claims_about_its_page_are_unknown(sandbox, site):
    site.pages["/"] = WORKS
    client = sandbox.mcp("--drive", site.url)
    client.tool("reticle_act", CLICK)
    for process in browsers(sandbox):
        with contextlib.suppress(psutil.Error):
            process.kill()
    until(lambda: "reticle_browser_closed" in sandbox.events("daemon"), "the daemon to notice")
    assert client.tool("reticle_assert", predicate=CLEAN)["verified"] == "unknown"
    assert client.tool("reticle_act_and_wait", CLICK, until=text("Saved"))["verified"] == "yes"


@pytest.mark.one_python
@pytest.mark.browser
@pytest.mark.waits
def test_a_frozen_browser_is_replaced_within_one_navigation(sandbox, site):
    site.pages["/"] = WORKS
    client = sandbox.mcp()
    client.tool("reticle_navigate", url=site.url)
    for process in browsers(sandbox):
        process.suspend()
    assert client.tool("reticle_navigate", url=site.url)["status"] == 200


@pytest.mark.browser
def test_nothing_is_left_of_a_killed_daemons_browser_or_after_stop(sandbox, site):
    site.pages["/"] = WORKS
    client = sandbox.mcp("--drive", site.url)
    old_ref = client.tool("reticle_query", GO)["elements"][0]["ref"]
    old = browsers(sandbox)
    assert old and list(sandbox.tmp.iterdir())
    sandbox.kill_daemon()
    assert client.tool("reticle_assert", predicate=CLEAN)["verified"] == "unknown"
    assert client.tool("reticle_query", GO)["elements"][0]["ref"] != old_ref
    until(lambda: not any(map(is_alive, old)), "the old browser's end")
    client.finish()
    sandbox.run("stop")
    until(lambda: not sandbox.processes(), "every process to end")
    assert not [*sandbox.tmp.iterdir(), *(sandbox.state / "browsers").iterdir()]


@pytest.mark.browser
@pytest.mark.waits
@pytest.mark.one_python
def test_a_page_that_hangs_is_unknown_and_is_replaced_with_its_cookies():
    with Driver() as driver:
        driver.open(button('document.cookie = "who=ada"; await sleep(50); for (;;);'))
        assert driver.prove(text("Saved"), timeout_ms=200)["verified"] == "unknown"
        driver.open(button("say(document.cookie)"))
        assert driver.prove(text("who=ada"))["verified"] == "yes"


@pytest.mark.browser
@pytest.mark.one_python
def test_drive_is_tried_again_until_the_dev_server_is_up(sandbox):
    port = free_port()
    client = sandbox.mcp("--drive", f"http://localhost:{port}")
    assert str(port) in client.tool_error("reticle_snapshot")["message"]
    with Site({"/": WORKS}, port):
        assert "Go" in client.tool("reticle_snapshot")["tree"]


@pytest.mark.browser
@pytest.mark.one_python
def test_a_profile_keeps_a_login_and_projects_do_not_share_one(sandbox, site):
    site.pages["/"] = button('document.cookie = "who=ada; max-age=999"', script='say("Cookie " + document.cookie);')
    flags = "--drive", site.url, "--profile", "kept"
    first = sandbox.mcp(*flags)
    first.tool("reticle_act", CLICK)
    first.finish()
    sandbox.run("stop")
    assert (sandbox.project / "kept" / ".gitignore").read_text() == "*\n"
    assert "who=ada" in sandbox.mcp(*flags).tool("reticle_snapshot")["tree"]
    assert "who=ada" not in sandbox.mcp(*flags, cwd=sandbox.home).tool("reticle_snapshot")["tree"]


@pytest.mark.browser
def test_a_browser_that_cannot_start_is_quoted(sandbox):
    broken = sandbox.root / "chromium"
    broken.write_text("#!/bin/sh\necho 'libnss3.so: cannot open shared object file' >&2\nexit 127\n")
    broken.chmod(0o755)
    client = sandbox.mcp(RETICLE_BROWSER_PATH=str(broken))
    assert "libnss3" in client.tool_error("reticle_navigate", url="about:blank")["message"]


@pytest.mark.parametrize(
    ("flags", "env", "named"),
    [
        ((), {"RETICLE_BROWSER_PATH": "/no/such/browser"}, "/no/such/browser"),
        (("--headed",), {"DISPLAY": "", "WAYLAND_DISPLAY": ""}, "needs a display"),
        (("--storage-state", "login.json"), {}, 'login.json is not a storage state: cookie 1 needs "domain"'),
    ],
)
def test_a_setting_that_stops_a_browser_is_named(sandbox, flags, env, named):
    (sandbox.project / "login.json").write_text(json.dumps({"cookies": [{"name": "a", "value": "b"}]}))
    assert named in sandbox.mcp(*flags, **env).tool_error("reticle_navigate", url="about:blank")["message"]
