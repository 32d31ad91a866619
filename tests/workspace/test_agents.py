"""Several editors and a shell in one project, each behind its own proxy or command."""

import json

import pytest

from tests.support.driving import GO, button, text

pytestmark = [pytest.mark.browser, pytest.mark.one_python]

SAVES = button('await post("/api/save?status=500"); say("Saved")', "<button>Help</button>")
HELP = {"role": "button", "name": "Help"}


def shell(sandbox, tool, *flags, **arguments):
    return json.loads(sandbox.run("call", tool, json.dumps(arguments), *flags).stdout)


def test_each_editor_has_its_own_page_faults_and_recording_in_one_login(sandbox, site):
    site.pages["/"] = SAVES
    first, second = sandbox.mcp("--drive", site.url), sandbox.mcp("--drive", site.url)
    first.tool("reticle_record", action="start")
    second.tool("reticle_act", target=HELP, action="click")
    first.tool("reticle_act", target=GO, action="click")
    second.tool("reticle_act", target=HELP, action="click")
    assert first.tool("reticle_wait_for", predicate=text("Saved"))["verified"] == "no"
    assert "Saved" not in second.tool("reticle_snapshot")["tree"]
    first.tool("reticle_flow_save", flowName="save")
    assert "Help" not in (sandbox.project / ".reticle/flows/save.json").read_text()
    second.tool("reticle_flow_save", flowName="other")
    assert "Go" not in (sandbox.project / ".reticle/flows/other.json").read_text()
    first.tool("reticle_evaluate", expression="document.cookie = 'who=ann'")
    assert second.tool("reticle_evaluate", expression="document.cookie.includes('who=')")["value"] is True


def test_a_visit_to_another_editors_page_takes_neither_it_nor_its_late_faults(sandbox, site):
    site.pages["/"] = button('setTimeout(() => post("/api/save?status=500"), 9000); post("/api/log")')
    site.pages["/other"] = "<h1>Other</h1>"
    first, second = sandbox.mcp("--drive", site.url), sandbox.mcp()
    first.tool("reticle_clock", freeze=True)
    first.tool("reticle_act", target=GO, action="click")
    [page] = second.tool("reticle_sessions")["sessions"]
    assert page["sessionId"] in second.tool_error("reticle_snapshot")["message"]
    second.tool("reticle_navigate", url=site.url + "/other")
    assert "late" not in second.tool("reticle_clock", advanceMs=9000, sessionId=page["sessionId"])
    assert "Other" in second.tool("reticle_snapshot")["tree"]
    assert "500" in first.tool("reticle_snapshot")["late"][0]["because"]


def test_a_page_passes_to_the_next_editor_warm_and_back_to_normal(sandbox, site):
    site.pages["/"] = SAVES
    state = "[innerWidth, matchMedia('(prefers-color-scheme: dark)').matches, new Date().getFullYear() > 2000]"
    first = sandbox.mcp("--drive", site.url)
    normal = first.tool("reticle_evaluate", expression=state)["value"]
    first.tool("reticle_network_mock", mocks=[{"urlContains": "/api/save", "status": 200}])
    first.tool("reticle_clock", now="1999-01-01")
    first.tool("reticle_emulate", colorScheme="dark")
    first.tool("reticle_viewport", width=400, height=600)
    first.finish()
    second = sandbox.mcp("--drive", site.url)
    assert second.tool("reticle_evaluate", expression=state)["value"] == normal
    assert second.tool("reticle_act_and_wait", target=GO, action="click", until=text("Saved"))["verified"] == "no"
    assert len(site.hits_on("/")) == 1


def test_a_shell_goes_on_with_its_last_page_and_else_with_the_projects(sandbox, site):
    site.pages.update({"/": "<h1>Editor</h1>", "/lease": "<h1>Lease</h1>", "/next": "<h1>Next</h1>"})
    editor = sandbox.mcp("--drive", site.url)
    editor.tool("reticle_snapshot")
    assert "Editor" in shell(sandbox, "snapshot")["tree"]
    lease = shell(sandbox, "lease", action="acquire", url=site.url + "/lease")["sessionId"]
    assert "Editor" in editor.tool("reticle_snapshot")["tree"]
    assert "Lease" in shell(sandbox, "snapshot")["tree"]
    shell(sandbox, "lease", action="release", sessionId=lease)
    assert "Editor" in shell(sandbox, "snapshot")["tree"]
    assert "Next" in shell(sandbox, "snapshot", "--drive", site.url + "/next")["tree"]
    assert "Next" in shell(sandbox, "snapshot")["tree"]
