import pytest

from reticle.mcp import eras
from reticle.mcp.conversation import Conversation
from tests.support.client import MODERN, hello

TOOLS = [{"name": "a"}]
DONE = {"result": {"content": []}}


class Server(Conversation):
    def __init__(self):
        super().__init__("Use it well.", TOOLS)
        self.sent, self.calls, self.cancelled = [], [], []

    def start_call(self, call):
        if call.tool == "faulty":
            raise KeyError(call.tool)
        self.calls.append(call)

    def cancel_call(self, call):
        self.cancelled.append(call)

    def hear(self, payload):
        """Return what is sent because of the payload."""
        before = len(self.sent)
        self.receive(payload, self.sent.append)
        return self.sent[before:]

    def ask(self, method, id=1, **params):
        return self.hear(request(method, id, **params))


def request(method, id=1, **params):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def cancellation(id):
    return {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}


@pytest.fixture
def server():
    return Server()


@pytest.mark.parametrize(
    ("asked", "agreed"), [("2024-11-05", "2024-11-05"), ("2026-07-28", "2025-11-25"), ([], "2025-11-25")]
)
def test_handshake_echoes_only_a_legacy_version(server, asked, agreed):
    assert server.ask("initialize", **hello(asked))[0]["result"]["protocolVersion"] == agreed


def test_each_request_is_answered_in_its_own_era(server):
    modern = server.ask("tools/list", _meta=MODERN)[0]["result"]
    assert (modern["resultType"], modern["ttlMs"], modern["cacheScope"]) == ("complete", 0, "private")
    assert modern["_meta"][eras.SERVER_KEY]["name"] == "reticle"
    assert server.ask("tools/list")[0]["result"] == {"tools": TOOLS}
    assert server.ask("ping")[0]["result"] == {}


@pytest.mark.parametrize(
    ("payload", "code"),
    [
        (request("ping", _meta=MODERN), -32601),
        (request("initialize", _meta=MODERN), -32601),
        (request("resources/list"), -32601),
        (request("server/discover"), -32602),
        (request("tools/list", _meta={eras.VERSION_KEY: "2026-07-28"}), -32602),
        (request("tools/list", _meta={**MODERN, eras.VERSION_KEY: "2099-01-01"}), -32022),
        (request("tools/list", cursor="x"), -32602),
        (request("tools/call"), -32602),
        (request("tools/call", name="a", arguments=[]), -32602),
        (request("tools/call", name="faulty"), -32603),
        ({"jsonrpc": "2.0", "id": 1, "method": "ping", "params": 3}, -32602),
        ({"id": 1, "method": "ping"}, -32600),
    ],
)
def test_a_bad_request_gets_its_code_and_its_id(server, payload, code):
    [response] = server.hear(payload)
    assert (response["id"], response["error"]["code"]) == (1, code)
    assert not server.open_calls()


@pytest.mark.parametrize("id", [None, True, 1.5, [], {}])
def test_a_request_with_an_unusable_id_is_not_executed(server, id):
    [response] = server.ask("tools/call", id, name="a")
    assert (response["id"], response["error"]["code"], server.calls) == (None, -32600, [])


def test_notifications_and_responses_are_never_answered(server):
    assert server.hear({"jsonrpc": "2.0", "method": "tools/call", "params": {"name": "a"}}) == []
    assert server.hear({"jsonrpc": "2.0", "id": 4, "result": {}}) == []
    assert server.hear(cancellation({"odd": "id"})) == []
    assert server.calls == []


def test_a_call_is_answered_once(server):
    server.ask("tools/call", name="a")
    server.answer(server.calls[0], DONE)
    server.answer(server.calls[0], DONE)
    assert server.sent == [{"jsonrpc": "2.0", "id": 1, **DONE}]


def test_an_id_that_is_open_cannot_be_used_again(server):
    server.ask("tools/call", name="a")
    assert server.ask("tools/call", name="a")[0]["error"]["code"] == -32600
    assert server.ask("tools/call", "1", name="a") == []
    assert len(server.calls) == 2


def test_a_cancelled_call_is_silent_even_when_its_id_is_reused(server):
    server.ask("tools/call", name="a", _meta={"progressToken": 7})
    server.hear(cancellation(True))
    assert server.cancelled == []
    server.hear(cancellation(1))
    server.ask("tools/call", name="a")
    server.report_progress()
    server.answer(server.calls[0], DONE)
    assert (server.cancelled, server.sent) == (server.calls[:1], [])


def test_progress_rises_and_ends_with_the_response(server):
    server.ask("tools/call", name="a", _meta={"progressToken": 0})
    server.report_progress()
    server.report_progress()
    server.answer(server.calls[0], DONE)
    server.report_progress()
    assert [message.get("params", {}).get("progress") for message in server.sent] == [1, 2, None]


def test_a_batch_is_answered_as_one_array_without_its_cancelled_members(server):
    server.ask("initialize", **hello("2025-03-26"))
    calls = [request("tools/call", id, name="a") for id in (3, 4)]
    assert server.hear([request("ping", 2), *calls, request("initialize", 5)]) == []
    server.answer(server.calls[0], DONE)
    [responses] = server.hear(cancellation(4))
    assert {response["id"]: "result" in response for response in responses} == {2: True, 3: True, 5: False}
    assert server.hear([cancellation(9)]) == []
    assert server.hear([])[0]["error"]["code"] == -32600


def test_other_revisions_refuse_a_batch(server):
    server.ask("initialize", **hello("2025-06-18"))
    assert server.hear([request("ping")])[0]["error"]["code"] == -32600


def test_a_subscription_is_acknowledged_with_what_it_will_honour(server):
    [ack] = server.ask(
        "subscriptions/listen", "s", notifications={"toolsListChanged": True, "other": True}, _meta=MODERN
    )
    assert ack["params"] == {"_meta": {eras.SUBSCRIPTION_KEY: "s"}, "notifications": {"toolsListChanged": True}}
