"""What two editors, a baseline and a storage state keep, and what is said of what they cannot."""

import json

import pytest

from tests.flows.pantry import click, flow_path, shows, write_flow
from tests.support.driving import GO, Driver, button


def test_a_shell_can_save_an_editors_recording_and_adds_nothing_to_it(driver):
    driver.open("<button>Editor</button><button>Shell</button>")
    driver.record(action="start")
    driver.do({"text": "Editor"})
    driver.sandbox.run("call", "reticle_act", json.dumps({"target": {"text": "Shell"}, "action": "click"}))
    driver.sandbox.run("call", "reticle_flow_save", json.dumps({"flowName": "a"}))
    steps = json.loads(flow_path(driver.sandbox.project, "a").read_text())["steps"]
    assert [step["target"]["name"] for step in steps] == ["Editor"]


def test_a_baseline_is_read_as_it_was_saved_or_refused_by_name(driver):
    driver.open("<meta charset=utf-8><h1>Café</h1><p>Open")
    driver.baseline(action="save")
    path = driver.sandbox.project / ".reticle" / "baselines" / "default.txt"
    saved = path.read_text(encoding="utf-8").replace("\n", "\r\n")
    path.write_bytes(saved.encode("utf-16"))
    assert driver.baseline(action="diff")["same"]
    path.write_bytes(saved.encode("cp1252"))
    assert "default.txt is not UTF-8" in driver.refusal("baseline", action="diff")


def test_a_stored_baseline_of_a_table_still_matches(driver):
    driver.open("<table><tr><td>Tea<td>2</table>")
    path = driver.sandbox.project / ".reticle" / "baselines" / "stored.txt"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("table\n row: Tea | 2\n")
    assert driver.baseline(action="diff", name="stored")["same"]


@pytest.mark.one_python
def test_a_link_does_not_lead_a_save_onto_another_file(driver):
    driver.open("<h1>Open</h1>")
    notes = driver.sandbox.project / "notes.txt"
    notes.write_text("mine")
    for tool, file, arguments in (("baseline", "link.txt", {"action": "save"}), ("screenshot", "link.png", {})):
        link = driver.sandbox.project / ".reticle" / f"{tool}s" / file
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(notes)
        assert "would be lost" in driver.refusal(tool, name="link", **arguments)
    assert notes.read_text() == "mine"


@pytest.mark.one_python
def test_what_a_storage_state_could_not_restore_is_said(browser, tmp_path, site):
    cookie = {"name": "who", "value": "ada", "domain": "localhost", "path": "/", "expires": 1_700_000_000}
    items = [{"name": "huge", "value": "x" * 6_000_000}, {"name": "small", "value": "Kept"}]
    state = {"cookies": [cookie], "origins": [{"origin": site.url, "localStorage": items}]}
    state["credentials"] = [{"id": "AQ", "rpId": "localhost", "privateKey": "canary"}]
    (tmp_path / "login.json").write_text(json.dumps(state))
    site.pages["/"] = button("say(localStorage.small)")
    with Driver("--storage-state", str(tmp_path / "login.json")) as driver:
        expired, too_large, passkeys = driver.navigate(url=site.url)["storageState"]
        assert ('expired, ["who"]' in expired, 'quota, ["huge"]' in too_large) == (True, True)
        assert passkeys.endswith('passkeys (credentials), which are not supported, ["localhost"]')
        assert "storageState" not in driver.snapshot()
        write_flow(driver.sandbox.project, "it", click(GO, shows("Kept")))
        replayed = driver.flow_replay(flowName="it")
        assert (replayed["verified"], replayed["storageState"]) == ("yes", [expired, too_large, passkeys])
