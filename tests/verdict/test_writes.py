"""What the judge reads in a write and its answer."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.model.appearance import Appearance, Portrait
from reticle.model.body import Body
from reticle.model.event import Message
from reticle.model.request import Redirect
from reticle.model.site import Site
from reticle.model.verdict import NO, UNKNOWN, YES
from reticle.verdict import wording
from reticle.verdict.writes import answers, purposes
from reticle.verdict.writes.refusals import refusal_of
from reticle.verdict.writes.retries import repeats
from tests.support.driving import text
from tests.verdict.test_judge import A_ROW, ACTION, APP, MISSING, request, verdict

MUTATION, QUERY = '{"query": "mutation Add { add }"}', '{"query": "query Me { me }"}'
BOTH = "query Me { me } mutation Add { add }"
ERRORS = '{"errors": [{"message": "No"}]}'
UPLOAD = f'--b\r\nContent-Disposition: form-data; name="operations"\r\n\r\n{MUTATION}\r\n--b--\r\n'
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
        answered('{"0":[[0],[null,0,0]]}\n[0,0,[[{"error":{"message":"No","code":-32603}}]]]\n', path="/trpc/add"),
        answered('{}\n[0,0,[[{"error":{"message":"No","code":-32603}}]]]\n' + "[1,0,[[1]]]\n" * 12, path="/rpc/a,b"),
        answered('{}\n[0,0,[[{"error":{"message":"No","code":-32603}}]]]\n[1,0', path="/trpc/a,b", cut=True),
        answered('{"ok": false, "error": {"message": "No"}}'),
        answered('{"success": false, "errors": {"name": ["No"]}}'),
        answered(json.dumps({"type": "failure", "status": 400, "data": '[{"text":1,"error":2},"Milk","No"]'})),
        answered('{"type": "error", "error": {"message": "No"}}'),
        answered('0:{"a":"$@1","f":""}\n1:D{"time":1}\n1:{"error":"No"}\n', kind=RSC),
        answered('2:{"errors":{"name":["No"]}}\n0:{"a":"$@1"}\n1:"$2"\n', kind=RSC),
        answered('[{"_1":2},"data",{"_3":4},"error","No"]', kind="text/x-script"),
        answered('data: Paris\n\ndata: {"type":"error","errorText":"No"}\n\ndata: [DONE]\n\n', kind=EVENTS),
        answered("data: Paris\n\nevent: error\ndata: No\n\n", kind=EVENTS),
        answered('{"text":"Paris"}\n{"error":"No"}\n', kind="application/x-ndjson"),
        answered('0:"Paris"\n3:"No"\nd:{"finishReason":"error"}\n', kind="text/plain"),
    ],
)
def test_a_body_that_says_it_failed_gives_the_servers_message(write):
    assert answers.complaint_in(write) == "No"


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
        answered('{"item": {"ok": false}, "success": 0, "error": "the name of a log level"}'),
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
    assert answers.complaint_in(write) is None


KEYS = st.sampled_from(
    ["ok", "error", "errors", "type", "status", "data", "json", "query", "operations", "a", "_1", "location"]
)
LEAVES = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-2, 3),
    st.sampled_from(["", "failure", "error", "redirect", "$0", "[[0]]", "{"]),
)
VALUES = st.recursive(LEAVES, lambda inner: st.one_of(st.lists(inner, max_size=3), st.dictionaries(KEYS, inner, max_size=4))).map(json.dumps)  # fmt: skip
BODIES = st.one_of(st.text(), VALUES, st.tuples(st.sampled_from(["0:", "data: ", "3:", "--"]), VALUES).map("".join))


@given(BODIES, BODIES, st.sampled_from([JSON, RSC, EVENTS, "text/x-script"]))
def test_any_body_is_read_without_a_crash_and_repeats_itself(received, sent, kind):
    write = answered(received, sent, kind)
    assert isinstance(answers.complaint_in(write) or answers.forwarded_in(write) or answers.message_of(write), str)
    assert repeats(write, write) is True
    assert purposes.route_of(write).startswith("POST /save")


@pytest.mark.parametrize(
    ("first", "second", "is_retry"),
    [
        ({"a": 1, "attempt": 1}, {"attempt": 2, "a": 1}, True),
        ({"a": 1, "ts": 1800000000000}, {"a": 1, "ts": 1800000001500}, True),
        ({"v": {"sentAt": "2026-01-01T10:00:00Z"}}, {"v": {"sentAt": "2026-01-01T10:00:02Z"}}, True),
        ({"sentAt": "2026-01-01T10:59:59.900Z"}, {"sentAt": "2026-01-01T11:00:00.200Z"}, True),
        ({"csrf_token": "a", "requestId": "k3j9x1"}, {"csrf_token": "b", "requestId": "p0w7m2"}, True),
        ({"jsonrpc": "2.0", "id": 1}, {"jsonrpc": "2.0", "id": 2}, True),
        ({"status": "paid"}, {"status": "viewed"}, False),
        ({"id": 1}, {"id": 2}, False),
        ({"t": "Milk"}, {"t": "Rice"}, False),
        ({"time": "2026-01-01T10:00:00Z"}, {"time": "2026-01-01T10:30:00Z"}, False),
        ({"time": "2026-13-01T10:00:00Z"}, {"time": "2026-13-01T10:00:01Z"}, False),
        ({"requestId": 41, "approve": True}, {"requestId": 42, "approve": True}, False),
        ({"timestamp": 12}, {"timestamp": 95}, False),
        ({"token": "ETH"}, {"token": "BTC"}, False),
        ({"signature": "Yours, Ada"}, {"signature": "Regards, Ada"}, False),
        ({"attempt": "my first answer"}, {"attempt": "my second"}, False),
        ({"maxRetries": 1}, {"maxRetries": 2}, False),
    ],
)
def test_a_retry_differs_only_in_what_is_no_data(first, second, is_retry):
    assert repeats(request(sent=json.dumps(second)), request(status=500, sent=json.dumps(first))) is is_retry


def test_bodies_that_were_not_read_are_not_thereby_equal():
    writes = [request(status=500, is_opaque=True), request(at=20, is_opaque=True)]
    assert verdict(requests=writes).verified == UNKNOWN
    for digests, verified in ((["a", "a"], YES), (["a", "b"], NO)):
        assert verdict(requests=[each.replace(digest=it) for each, it in zip(writes, digests)]).verified == verified


def test_a_retry_that_is_refused_in_its_body_did_not_work():
    assert verdict(requests=[request(status=500), request(at=20, complaint="No")]).rule == "failed_write"


@pytest.mark.parametrize(
    ("path", "to", "is_refused"),
    [
        ("/notes", "/accounts/login/?next=/notes", True),
        ("/authors/7", "/users/sign_in", True),
        ("/lessons", "/login", True),
        ("/presets", "/login", True),
        ("/groups/7/join", "/login", True),
        ("/invitations", "/login", True),
        ("/admin/auth/group/add/", "/admin/login/?next=%2Fadmin%2Fauth%2Fgroup%2Fadd%2F", True),
        ("/join", "/login", False),
        ("/invitations/7/accept", "/login", False),
        ("/settings/delete-account", "/login", False),
        ("/logout", "/login?next=/logout", False),
        ("/signup", "/login?next=/welcome", False),
        ("/notes", "/blogin-tips", False),
        ("/notes", "/authors", False),
        ("/accounts/logout/", "/login", False),
        ("/users/sign_up", "/login", False),
        ("/api/resetPassword", "/login", False),
    ],
)
def test_a_sign_in_page_is_a_refusal_unless_the_write_should_lead_there(path, to, is_refused):
    assert bool(refusal_of(request(path, redirects=[Redirect(302, APP + to)]))) is is_refused


def test_a_form_with_a_password_was_turned_back_only_if_it_adds_an_account():
    for path, is_refused in (("/admin/auth/user/add/", True), ("/settings", False)):
        write = request(path, sent="password1=a", redirects=[Redirect(302, f"{APP}/login?next={path}")])
        assert bool(refusal_of(write)) is is_refused


@pytest.mark.parametrize(("to", "verified"), [("/thanks", YES), ("/login", NO), (None, NO)])
def test_inertias_409_with_an_address_is_a_redirect(to, verified):
    assert verdict(requests=[request(status=409, forwarded=to)]).verified == verified


def test_json_lines_under_the_type_of_json_are_not_malformed():
    assert not answers.is_unreadable(answered('{"0":[[0]]}\n[0,0,[[1]]]\n'))
    assert not answers.is_unreadable(answered('{"0":[[0]]}\n[0,0,[[1]]]\n', path="/trpc/add", cut=True))
    assert answers.is_unreadable(answered('{"0":[[0]]}\n[0,0,[[1]]]\n', cut=True))
    assert answers.is_unreadable(answered('{"0":[[0]],\n"1":'))


def read(write):
    return write.replace(complaint=answers.complaint_in(write))


def mutation(name, body="{}", at=11):
    sent = json.dumps({"query": f"mutation {name} {{ go }}"})
    return read(request("/graphql", at=at, sent=sent, received=Body(body)))


@pytest.mark.parametrize(
    ("writes", "verified"),
    [
        ([mutation("CreateNote", ERRORS), mutation("UpdateOnboarding", at=20)], NO),
        ([mutation("CreateNote", ERRORS), mutation("UpdateNotes", at=20)], YES),
        ([mutation("CreateTag", ERRORS.replace("No", "It exists")), mutation("LabelIssue", at=20)], YES),
        ([mutation("", ERRORS), mutation("LabelIssue", at=20)], YES),
        ([request("/api/trpc/note.create", 400), request("/api/trpc/user.touch", at=20)], NO),
        ([request("/api/trpc/note.create", 400), request("/api/trpc/note.saveDraft", at=20)], YES),
        ([request("/rpc", 400, sent='{"jsonrpc": "2.0", "method": "addNote"}'), request("/rpc", at=20, sent='{"jsonrpc": "2.0", "method": "touch"}')], NO),
    ],
)  # fmt: skip
def test_at_an_address_that_all_calls_share_only_a_related_one_makes_up_for_a_refusal(writes, verified):
    assert verdict(requests=writes).verified == verified


@pytest.mark.parametrize(("failed", "verified"), [(0, NO), (1, YES)])
@pytest.mark.parametrize("form", ["trpc", "stream", "graphql"])
def test_a_batch_with_a_logging_call_is_judged_by_the_call_that_failed(form, failed, verified):
    error = {"errors": ["No"]} if form == "graphql" else {"error": {"message": "No", "code": -32600}}
    outcomes = [error if at == failed else {"result": 1} for at in range(2)]
    lines = "\n".join(json.dumps({"json": [at, 0, [[outcomes[at]]]]}) for at in (1, 0))
    body = lines if form == "stream" else json.dumps(outcomes)
    sent = json.dumps([{"query": f"mutation {name} {{ go }}"} for name in ("AddNote", "TrackClick")])
    write = answered(body, sent) if form == "graphql" else answered(body, path="/trpc/note.add,analytics.track")
    assert verdict(requests=[read(write)]).verified == verified


def sent_on_a_socket(words):
    return {"events": [Message(cursor=12, action=ACTION, url="ws://app.test/live", direction="out", text=words)]}


@pytest.mark.parametrize(
    ("facts", "portrait", "verified"),
    [
        (sent_on_a_socket('42["add",{"title":"Milk"}]'), A_ROW, NO),
        (sent_on_a_socket('42["add",{"title":"Milk"}]'), Portrait([Appearance(text="Milk", place="message")]), YES),
        (sent_on_a_socket('42["add",{"title":"Milk"}]'), A_ROW._replace(has_moved=True), YES),
        (sent_on_a_socket('42["typing"]'), A_ROW, YES),
        ({"requests": [request("https://db.example/rest/items", 403, sent='{"title": "Milk"}')]}, A_ROW, NO),
        ({"requests": [request("https://db.example/rest/items", 403, sent='{"title": "Tea"}')]}, A_ROW, YES),
        ({"requests": [request("https://ads.example/collect", sent='{"title": "Milk"}')]}, A_ROW, YES),
    ],
)
def test_a_row_that_was_sent_on_a_socket_or_to_a_third_party_and_went_away_is_undone(facts, portrait, verified):
    assert verdict(text("Milk"), readings={0: MISSING}, seen={0}, portraits={0: portrait}, **facts).verified == verified


def test_a_4xx_after_see_other_or_for_a_query_is_no_refusal():
    assert not refusal_of(request(status=404, redirects=[Redirect(303, APP + "/gone")]))
    assert refusal_of(request(status=404, redirects=[Redirect(307, APP + "/gone")]))
    assert not refusal_of(request(status=400, sent=QUERY))


def test_strict_gives_no_for_any_refusal_that_is_not_named_or_ignored():
    logged, strict = [request("/metrics", 404)], Site(f"{APP}/", strict=True)
    assert verdict(requests=logged, site=strict).verified == NO
    assert verdict(requests=logged, site=strict._replace(ignore=["metrics"])).verified == YES
    assert verdict({"kind": "net", "status": 404}, requests=logged, site=strict).verified == YES


@pytest.mark.parametrize(
    ("page", "other", "is_first_party"),
    [
        ("localhost:3000", "127.0.0.1:8000", True),
        ("[::1]", "api.localhost", True),
        ("localhost", "127.0.0.2", False),
        ("10.0.0.1", "11.0.0.1", False),
        ("app.shop.test", "api.shop.test", True),
        ("www.shop.co.uk", "api.shop.co.uk", True),
        ("shop.co.uk", "bank.co.uk", False),
        ("mine.vercel.app", "theirs.vercel.app", False),
        ("mine.myshopify.com", "theirs.myshopify.com", False),
    ],
)
def test_first_party_goes_by_the_public_suffix_list(page, other, is_first_party):
    assert Site(f"http://{page}/").is_first_party(f"http://{other}/save") is is_first_party


@pytest.mark.parametrize(
    "message",
    [
        "Couldn't be saved",
        "No se pudo guardar",
        "Non enregistré",
        "Ошибка: сохранено",
        "保存失败",
        "Name already added",
    ],
)
def test_what_denies_a_success_reads_as_an_error(message):
    assert wording.reads_as_error(message)


@pytest.mark.parametrize("message", ["Saved with no errors", "Note added", "Guardado", "保存しました", "Сохранено ✓"])
def test_a_success_does_not(message):
    assert wording.reads_as_success(message)
    assert not wording.reads_as_error(message)
