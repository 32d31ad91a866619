import json

import psutil

import reticle


def test_status_is_open_and_the_daemon_listens_on_loopback_only(daemon):
    status = json.load(daemon.ask("GET", "/status", headers={"Authorization": None}))
    pid = status.pop("pid")
    assert status == {"product": "reticle", "running": True, "version": reticle.__version__, "sessionCount": 0}
    listening = [entry.laddr for entry in psutil.Process(pid).net_connections() if entry.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", daemon.sandbox.port)]


def test_every_other_route_refuses_strangers(daemon):
    routes = ["GET /mcp/sse", "POST /mcp/message", "POST /mcp", "GET /mcp", "DELETE /mcp", "POST /shutdown"]
    strangers = [
        ("Authorization", None, 401),
        ("Authorization", "Bearer caf\u00e9", 401),
        ("Authorization", f"Basic {daemon.sandbox.token()}", 401),
        ("Host", "evil.example.test", 403),
        ("Host", "localhost.example.test", 403),
        ("Origin", "null", 403),
        ("Origin", "http://localhost.example.test", 403),
        ("Origin", "https://app.example.test:8443", 403),
    ]
    for route in routes:
        for name, value, status in strangers:
            assert daemon.ask(*route.split(), headers={name: value}).status == status, (route, name, value)


def test_loopback_and_allowed_origins_are_let_in(daemon):
    for origin in ("http://localhost:3000", "http://[::1]", "https://app.example.test"):
        assert daemon.ask("GET", "/mcp/sse", headers={"Origin": origin}).status == 200


def test_unknown_paths_methods_and_sessions_are_told_apart(daemon):
    asked = [("GET", "/"), ("PUT", "/mcp"), ("POST", "/mcp/message?sessionId=0")]
    assert [daemon.ask(*request).status for request in asked] == [404, 405, 404]


def test_any_sse_client_can_call_and_leaving_cancels_its_calls(daemon):
    stream = daemon.ask("GET", "/mcp/sse")
    endpoint = daemon.next_event(stream)
    for id, arguments in enumerate([{}, {"hold": True, "name": "held"}]):
        call = {
            "jsonrpc": "2.0",
            "id": id,
            "method": "tools/call",
            "params": {"name": "rig_read", "arguments": arguments},
        }
        assert daemon.ask("POST", endpoint, call).status == 202
    assert json.loads(daemon.next_event(stream))["id"] == 0
    daemon.rig.wait_for_start("held")
    daemon.close()
    daemon.rig.wait_for_kill("held")


def test_a_tool_that_crashes_is_answered_and_logged_without_the_secret_that_it_quotes(daemon):
    client = daemon.sandbox.mcp(RETICLE_SECRET_PIN="canary")
    assert client.call("rig_read", crash="typed canary")["error"]["code"] == -32603
    [trace] = [entry["trace"] for entry in daemon.sandbox.log("daemon") if "trace" in entry]
    assert "RuntimeError: typed [REDACTED]" in trace
