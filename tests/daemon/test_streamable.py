import json

from reticle.mcp.eras import VERSION_KEY
from tests.support.client import MODERN, hello

HOLD = {"name": "rig_read", "arguments": {"hold": True}}


def request(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def modern(method, meta=MODERN, **params):
    """Return the body and the headers of a modern request."""
    headers = {"MCP-Protocol-Version": meta.get(VERSION_KEY, "2026-07-28"), "Mcp-Method": method}
    return request(method, _meta=meta, **params), {**headers, "Mcp-Name": params.get("name")}


def session_of(daemon):
    return {"Mcp-Session-Id": daemon.ask("POST", "/mcp", request("initialize", **hello())).getheader("Mcp-Session-Id")}


def test_a_legacy_session_from_start_to_end(daemon):
    session, ping = session_of(daemon), request("ping")
    assert daemon.ask("POST", "/mcp", {"jsonrpc": "2.0", "method": "notifications/initialized"}, session).status == 202
    assert json.load(daemon.ask("POST", "/mcp", ping, session))["result"] == {}
    assert daemon.ask("POST", "/mcp", ping).status == 400
    assert daemon.ask("POST", "/mcp", b"{", session).status == 400
    assert daemon.ask("POST", "/mcp", b" " * (2**24 + 1), session).status == 413
    assert daemon.ask("POST", "/mcp", ping, {**session, "MCP-Protocol-Version": "1999-01-01"}).status == 400
    assert daemon.ask("DELETE", "/mcp", None, session).status == 200
    assert daemon.ask("POST", "/mcp", ping, session).status == 404


def test_a_legacy_cancellation_ends_the_call_and_its_post(daemon):
    session = session_of(daemon)
    waiting = daemon.start("POST", "/mcp", request("tools/call", **HOLD), session)
    daemon.rig.wait_for_start()
    daemon.ask(
        "POST", "/mcp", {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}, session
    )
    daemon.rig.wait_for_kill()
    assert waiting.getresponse().read() == b""


def test_a_modern_disconnect_is_a_cancellation(daemon):
    for name, meta in {"plain": MODERN, "streamed": {**MODERN, "progressToken": 1}}.items():
        call = modern("tools/call", meta, name="rig_read", arguments={"hold": True, "name": name})
        connection = daemon.start("POST", "/mcp", *call)
        daemon.rig.wait_for_start(name)
        connection.close()
        daemon.rig.wait_for_kill(name)


def test_progress_comes_as_events_and_the_response_ends_them(daemon):
    stream = daemon.ask("POST", "/mcp", *modern("tools/call", {**MODERN, "progressToken": 1}, **HOLD))
    assert json.loads(daemon.next_event(stream))["method"] == "notifications/progress"
    daemon.rig.release()
    assert b'"resultType":"complete"' in stream.read()


def test_modern_requests_are_checked_in_the_order_of_the_specification(daemon):
    body, headers = modern("tools/call", name="rig_read")
    cases = [
        (modern("tools/list", {}), 400, -32602),
        ((body, {**headers, "Mcp-Method": None}), 400, -32020),
        ((body, {**headers, "Mcp-Name": "other"}), 400, -32020),
        ((body, {**headers, "Mcp-Name": "=?base64?%%%?="}), 400, -32020),
        ((body, {**headers, "Mcp-Name": "=?base64?cmlnX3JlYWQ=?="}), 200, None),
        (modern("tools/list", {**MODERN, VERSION_KEY: "2099-01-01"}), 400, -32022),
        (modern("ping"), 404, -32601),
    ]
    for case, status, code in cases:
        response = daemon.ask("POST", "/mcp", *case)
        message = json.load(response)
        assert (response.status, message["id"], message.get("error", {}).get("code")) == (status, 1, code), case
