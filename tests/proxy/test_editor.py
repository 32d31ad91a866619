"""Which project a connection belongs to, and what travels with it."""

import json

from tests.support.ports import free_port
from tests.support.waiting import until


def answer_roots(client, times, *folders):
    until(lambda: len(client.messages("roots/list")) == times, "the question")
    roots = [{"uri": "https://example.test/"}, *({"uri": folder.as_uri()} for folder in folders)]
    client.send({"jsonrpc": "2.0", "id": client.message("roots/list")["id"], "result": {"roots": roots}})


def test_the_editors_root_is_the_project_and_can_move_the_port(sandbox, rig):
    first, second = sandbox.root / "my app", sandbox.root / "second"
    ports = {first: sandbox.port, second: free_port(), sandbox.project: sandbox.port}
    for folder, port in ports.items():
        folder.mkdir(exist_ok=True)
        (folder / ".reticle.json").write_text(json.dumps({"port": port}))
    client = sandbox.launch(RETICLE_PORT="")
    client.initialize(roots={"listChanged": True})
    early = client.start_call("rig_write")
    answer_roots(client, 1, sandbox.root / "not on this machine", first)
    client.response_to(early)
    assert rig.joins()[-1]["project"] == str(first)
    client.notify("notifications/roots/list_changed")
    answer_roots(client, 2, second)
    client.tool("rig_write")
    assert (rig.joins()[-1]["project"], rig.joins()[-1]["port"], rig.starts()) == (str(second), ports[second], 2)


def test_an_editor_that_never_names_its_root_is_served_from_the_working_directory(sandbox, rig):
    rig.shorten("proxy.editor", _ROOTS_SECONDS=0.1)
    client = sandbox.launch()
    client.initialize(roots={})
    client.tool("rig_read")
    assert rig.joins()[-1]["project"] == str(sandbox.project)


def test_a_named_project_is_not_asked_about(sandbox, rig):
    client = sandbox.launch(CLAUDE_PROJECT_DIR=str(sandbox.home))
    client.initialize(roots={})
    client.tool("rig_read")
    assert (rig.joins()[-1]["project"], client.messages("roots/list")) == (str(sandbox.home), [])


def test_each_connection_brings_its_own_settings_and_no_secret_is_an_argument(sandbox, rig):
    sandbox.mcp("--http-token", "sesame", RETICLE_SECRET_PIN="4471", DISPLAY=":7").tool("rig_read")
    sandbox.mcp("--viewport", "800x600", DISPLAY=":8").tool("rig_read")
    brought = [(join["secrets"], join["environment"]["DISPLAY"], join["viewport"]) for join in rig.joins()]
    assert brought == [({"RETICLE_SECRET_PIN": "4471"}, ":7", None), ({}, ":8", [800, 600])]
    assert sandbox.daemon().cmdline()[1:] == ["-m", "reticle.daemon", str(sandbox.port)]
    assert "RETICLE_SECRET_PIN" not in sandbox.daemon().environ()
