"""What a write's answer is read to say."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.model.network.body import Body
from reticle.traffic.retries import repeats
from reticle.traffic.routes import route_of
from tests.support.examples import examples
from tests.verdict.test_judge import request

MUTATION, QUERY = '{"query": "mutation Add { add }"}', '{"query": "query Me { me }"}'
BOTH = "query Me { me } mutation Add { add }"
ERRORS = '{"errors": [{"message": "No"}]}'
UPLOAD = f'--b\r\nContent-Disposition: form-data; name="operations"\r\n\r\n{MUTATION}\r\n--b--\r\n'
HEAD, FAILED_CALL = '{"0":[[0],[null,0,0]]}\n', '[0,0,[[{"error":{"message":"No","code":-32603}}]]]\n'
JSON, RSC, EVENTS = "application/json", "text/x-component", "text/event-stream"


def answered(body, sent="", kind=JSON, path="/save", cut=False):
    return request(path, sent=sent, received=Body(body, cut), content_type=kind)


@pytest.mark.parametrize(
    "write",
    [
        answered(ERRORS, MUTATION),
        answered(ERRORS, "# Adds one.\nmutation { add }"),
        answered(ERRORS, UPLOAD),
        answered(ERRORS, 'mutation Pay { pay(note: "#1 }") { user { id } subscription { id } } }'),
        answered('{"ok": false, "error": "No"}', '{"name": "Open ones", "query": {"status": "open"}}'),
        answered('{"ok": false, "error": "No"}', json.dumps({"query": '{"status": "open"}'})),
        answered(ERRORS, json.dumps({"query": BOTH, "operationName": "Add"})),
        answered(ERRORS, '{"operationName": "CreateItem", "extensions": {}}'),
        answered(f'[{{"data": 1}}, {ERRORS}]', f"[{QUERY}, {MUTATION}]"),
        answered('{"jsonrpc": "2.0", "id": 1, "error": {"code": 7, "message": "No"}}'),
        answered('[{"result": {}}, {"error": {"json": {"message": "No", "code": -32600}}}]'),
        answered(HEAD + FAILED_CALL, path="/trpc/add"),
        answered(HEAD + FAILED_CALL + "[1,0,[[1]]]\n" * 12, '{"0": 1}', path="/rpc/a,b?batch=1"),
        answered(HEAD + FAILED_CALL + "[1,0", path="/trpc/a,b", cut=True),
        answered('{"ok": false, "error": {"message": "No"}}'),
        answered('{"error": "No"}'),
        answered('{"status": "error", "message": "No"}'),
        answered('{"data": {"add": {"userErrors": [{"field": ["name"], "message": "No"}]}}}', MUTATION),
        answered('{"success": false, "errors": {"name": ["No"]}}'),
        answered(json.dumps({"type": "failure", "status": 400, "data": '[{"text":1,"error":2},"Milk","No"]'})),
        answered('{"type": "error", "error": {"message": "No"}}'),
        answered('0:{"a":"$@1","f":""}\n1:D{"time":1}\n1:{"error":"No"}\n', kind=RSC),
        answered('2:{"errors":{"name":["No"]}}\n0:{"a":"$@1"}\n1:"$2"\n', kind=RSC),
        answered('0:{"a":"$@1"}\n1:{"errors":{"name":"No"}}\n', kind=RSC),
        answered('[{"_1":2},"data",{"_3":4},"error","No"]', kind="text/x-script"),
        answered('data: Paris\n\ndata: {"type":"error","errorText":"No"}\n\ndata: [DONE]\n\n', kind=EVENTS),
        answered("data: Paris\n\nevent: error\ndata: No\n\n", kind=EVENTS),
        answered('{"text":"Paris"}\n{"error":"No"}\n', kind="application/x-ndjson"),
        answered('0:"Paris"\n3:"No"\nd:{"finishReason":"error"}\n', kind="text/plain"),
    ],
)
def test_a_body_that_says_it_failed_gives_the_servers_message(write):
    assert (write.answer.is_error, write.answer.message) == (True, "No")


@pytest.mark.parametrize(
    "write",
    [
        answered(ERRORS, QUERY),
        answered(ERRORS, json.dumps({"query": BOTH, "operationName": "Me"})),
        answered(ERRORS, '{"query": "mutation rates in mice"}'),
        answered(ERRORS, '{"rows": 3}'),
        answered(ERRORS, '{"query": "{ gene { id } mutation { id } }"}'),
        answered(f'[{ERRORS}, {{"data": 1}}]', f"[{QUERY}, {MUTATION}]"),
        answered('{"errors": [], "data": {}}', MUTATION),
        answered('{"jsonrpc": "2.0", "result": 0, "error": null}'),
        answered('{"item": {"ok": false}, "success": 0, "error": null, "status": "draft"}'),
        answered('{"id": 7, "error": "TypeError", "status": "error"}', '{"error": "TypeError", "status": "error"}'),
        answered('{"success": true, "error": "OK"}'),
        answered('{"errors": [{"message": "PersistedQueryNotFound"}]}', '{"operationName": "Me"}'),
        answered(
            '{"data": {"add": {"owner": null}}, "errors": [{"message": "No", "path": ["add", "owner"]}]}', MUTATION
        ),
        answered('<form><input name=email aria-invalid="false"></form>', "email=a", "text/html"),
        answered('<form><input name=phone aria-invalid="true"></form>', "email=a", "text/html"),
        answered('[{"ok": false}]'),
        answered('{"type": "error", "title": "A saved alert rule"}'),
        answered('{"ok": false}', cut=True),
        answered('{"ok": false'),
        answered('0:{"a":"$@1"}\n1:{"error":"$undefined","errors":{}}\n2:{"error":"a prop"}\n', kind=RSC),
        answered('event: error\ndata: retrying\n\ndata: {"text":"Paris"}\n\n', kind=EVENTS),
        answered('data: {"text":"error","error":null}\n\n', kind=EVENTS),
    ],
)
def test_a_body_that_only_looks_like_a_failure_is_none(write):
    assert not write.answer.is_error


KEYS = st.sampled_from(
    [
        "ok",
        "error",
        "errors",
        "type",
        "status",
        "data",
        "json",
        "query",
        "operations",
        "a",
        "_1",
        "location",
        "message",
        "result",
        "code",
        "jsonrpc",
        "components",
        "snapshot",
        "props",
        "path",
    ]
)
LEAVES = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-2, 3),
    st.sampled_from(["", "failure", "error", "redirect", "$0", "[[0]]", "{"]),
)
VALUES = st.recursive(LEAVES, lambda inner: st.one_of(st.lists(inner, max_size=3), st.dictionaries(KEYS, inner, max_size=4))).map(json.dumps)  # fmt: skip
BODIES = st.one_of(st.text(), VALUES, st.tuples(st.sampled_from(["0:", "data: ", "3:", "--"]), VALUES).map("".join))


@examples(500)
@given(
    BODIES,
    st.one_of(BODIES, st.just(MUTATION)),
    st.sampled_from([JSON, RSC, EVENTS, "text/x-script", "text/html"]),
    st.sampled_from(["/save", "/save/trpc/a"]),
)
def test_any_body_is_read_without_a_crash_and_repeats_itself(received, sent, kind, path):
    write = answered(received, sent, kind, path)
    assert isinstance(write.answer.message, str)
    assert repeats(write, write) is True
    assert route_of(write).startswith("POST /save")


def test_json_lines_under_the_type_of_json_are_not_malformed():
    assert not answered('{"0":[[0]]}\n[0,0,[[1]]]\n').answer.is_unreadable
    assert not answered('{"0":[[0]]}\n[0,0,[[1]]]\n', path="/trpc/add", cut=True).answer.is_unreadable
    assert answered('{"0":[[0]]}\n[0,0,[[1]]]\n', cut=True).answer.is_unreadable
    assert answered('{"0":[[0]],\n"1":').answer.is_unreadable
