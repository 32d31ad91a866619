"""The whole path, from the official MCP client to a real page, on each transport and in each era."""

import asyncio
import importlib.util
import json

import pytest

from tests.support.sandbox import RETICLE

# The client takes over a second to load, so it is imported where it is used, and not by each worker that collects.
pytestmark = pytest.mark.skipif(not importlib.util.find_spec("mcp"), reason="the official client needs Python 3.11")

PAGE = """<button id=save>Save</button><p id=out></p><script>
save.onclick = async () => {
  await fetch("/api/save?status=" + location.search.slice(1), {method: "POST"});
  out.textContent = "Saved";
};
</script>"""
SAVE = {"target": {"role": "button", "name": "Save"}, "action": "click", "until": {"kind": "text", "contains": "Saved"}}


def over_stdio(sandbox):
    from mcp import StdioServerParameters

    return StdioServerParameters(command=RETICLE[0], args=[*RETICLE[1:], "mcp"], env=sandbox.env, cwd=sandbox.project)


def over_sse(sandbox):
    from mcp.client.sse import sse_client

    return sse_client(f"http://127.0.0.1:{sandbox.port}/mcp/sse", headers=bearer(sandbox))


def over_streamable_http(sandbox):
    from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client

    http = create_mcp_http_client(headers=bearer(sandbox))
    return streamable_http_client(f"http://127.0.0.1:{sandbox.port}/mcp", http_client=http)


def bearer(sandbox):
    return {"Authorization": f"Bearer {sandbox.token()}"}


def converse(server, mode, calls):
    """List the tools, then make each call and return its JSON."""
    from mcp import Client

    async def conversation():
        async with Client(server, mode=mode) as client:
            listed = await client.list_tools()
            assert "reticle_act_and_wait" in [tool.name for tool in listed.tools]
            results = []
            for call in calls:
                results.append(await client.call_tool(*call))
        assert not [result for result in results if result.is_error]
        return [json.loads(result.content[0].text) for result in results]

    return asyncio.run(conversation())  # novermin


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
@pytest.mark.browser
def test_an_agent_gets_a_true_yes_and_a_true_no(sandbox, site, mode):
    site.pages["/"] = PAGE
    calls = []
    for status in (200, 500):
        calls += [("reticle_navigate", {"url": f"{site.url}/?{status}"}), ("reticle_act_and_wait", SAVE)]
    results = converse(over_stdio(sandbox), mode, calls)
    assert [result["verified"] for result in results[1::2]] == ["yes", "no"]


def test_every_transport_serves_both_eras(sandbox):
    sandbox.run("serve")
    for transport in (over_stdio, over_sse, over_streamable_http):
        for mode in ("legacy", "auto", "2026-07-28"):
            assert converse(transport(sandbox), mode, [("reticle_sessions", {})])[0]["sessions"] == []
