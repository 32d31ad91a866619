import json

import pytest

from tests.support.ports import free_port
from tests.support.squatter import Squatter, http_answer


def failure_in(run):
    """Return the failed step's name and all that is said from there on."""
    assert (run.returncode, run.stderr) == (1, "")
    return run.stdout.partition("FAIL")[2].split(None, 1)


@pytest.mark.browser
def test_doctor_proves_a_click_and_leaves_nothing_running(sandbox):
    run = sandbox.run("doctor")
    steps = [line.split()[1] for line in run.stdout.splitlines() if line.startswith("ok ")]
    assert " ".join(steps) == "settings state port daemon programs browser click server editors", run.stdout
    assert run.returncode == 0
    assert sandbox.status() is None


@pytest.mark.browser
@pytest.mark.one_python
def test_doctor_leaves_an_editors_page_as_it_was_and_finds_a_stale_entry(sandbox, site):
    site.pages["/"] = "<input aria-label=Name>"
    editor = sandbox.mcp("--drive", site.url)
    editor.tool("reticle_act", target={"label": "Name"}, action="fill", args={"value": "Ada"})
    before = editor.tool("reticle_sessions")
    (sandbox.project / ".mcp.json").write_text(json.dumps({"mcpServers": {"reticle": {"command": "/gone/reticle"}}}))
    run = sandbox.run("doctor", "--drive", site.url)
    step, advice = failure_in(run)
    assert "ok    app" in run.stdout
    assert step == "editors" and "/gone/reticle" in advice
    assert editor.tool("reticle_sessions") == before
    claim = {"kind": "element", "label": "Name", "value": "Ada"}
    assert editor.tool("reticle_assert", predicate=claim)["verified"] == "yes"


def test_doctor_names_a_broken_settings_file(sandbox):
    (sandbox.project / ".reticle.json").write_text('{"port": }')
    step, advice = failure_in(sandbox.run("doctor"))
    assert step == "settings" and ".reticle.json" in advice


def test_doctor_names_a_stranger_and_the_keys_that_set_nothing(sandbox):
    (sandbox.project / ".reticle.json").write_text('{"grid": "x", "browser": "chrome"}')
    with Squatter(sandbox.port, http_answer(b"hello")):
        run = sandbox.run("doctor")
    step, advice = failure_in(run)
    assert step == "port" and "--port" in advice
    assert 'cannot set "grid"\n' in run.stdout


def test_doctor_gives_the_last_words_of_a_driver_that_cannot_run(sandbox):
    driver = sandbox.tmp / "driver"
    driver.write_text("#!/bin/sh\necho libnss3.so is missing >&2\nexit 127\n")
    driver.chmod(0o755)
    step, advice = failure_in(sandbox.run("doctor", RETICLE_DRIVER_PATH=str(driver)))
    assert step == "programs" and "libnss3.so" in advice


def test_doctor_names_a_grid_that_is_down_but_not_its_password(sandbox):
    run = sandbox.run("doctor", "--grid", f"http://me:hunter2@127.0.0.1:{free_port()}")
    step, advice = failure_in(run)
    assert step == "grid" and "does not answer" in advice
    assert "hunter2" not in run.stdout


def test_doctor_shows_the_last_crash_of_any_log(sandbox):
    def crash(day, trace):
        return json.dumps({"ts": f"2026-01-0{day}T00:00:00", "event": "reticle_crash", "where": "x", "trace": trace})

    sandbox.state.mkdir()
    (sandbox.state / f"proxy-{sandbox.port}.log").write_text(crash(1, "OldError") + '\n[]\n{"ts": "half a li')
    (sandbox.state / f"daemon-{sandbox.port}.log.1").write_text(crash(2, "NewError"))
    told = sandbox.run("doctor", "--viewport", "wide").stdout
    assert "NewError" in told and "OldError" not in told
