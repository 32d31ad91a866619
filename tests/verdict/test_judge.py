"""Each of the judge's rules, on evidence made by hand; and what must hold of any evidence."""

import ast
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.model.event import ConsoleLine, Message, Prompt
from reticle.model.evidence import Evidence, Gap, Input, Work
from reticle.model.network.body import Body
from reticle.model.network.request import Request
from reticle.model.network.site import Site
from reticle.model.screen.appearance import Appearance, MatchDetails
from reticle.model.screen.build_error import BuildError
from reticle.model.trace import COMMITTED, Served, Statement, Trace
from reticle.model.verdict import NO, UNKNOWN, YES, Finding
from reticle.traffic.answers import read_answer
from reticle.traffic.payloads import read_payload
from reticle.verdict.claims.logic import all_of, any_of, negated
from reticle.verdict.claims.parsing import parse_claim
from reticle.verdict.judge import judge
from reticle.verdict.predicates.text import TextReading
from reticle.verdict.rules import RULES
from tests.support.driving import CLEAN, net, text
from tests.support.driving import all_of as both
from tests.support.examples import examples

APP = "http://app.test:3000"
ACTION = 10
SHOWS, MISSING = TextReading(count=1), TextReading(count=0)
A_ROW = MatchDetails([Appearance(text="Milk", place="item")])
ASKS_FOR_THE_CAMERA = Prompt(cursor=12, action=ACTION, what="camera")


def request(path="/save", status=200, method="POST", at=11, action=ACTION, sent="", **more):
    made = Request(cursor=at, action=action, method=method, url=path if "//" in path else APP + path, via="fetch")
    made.status, made.sent, made.received = status, Body(sent), Body("{}")
    made.ended = at + 1 if status or "error" in more else None
    vars(made).update(more)
    made.payload = read_payload(made.url, sent)
    made.answer = read_answer(made) if made.is_write else made.answer
    return made


def error(words="boom", uncaught=False, action=ACTION, stack=(f"{APP}/app.js:1:1",)):
    return ConsoleLine(cursor=12, action=action, level="error", text=words, uncaught=uncaught, stack=stack)


def in_flight(made):
    return {"requests": [made], "pending": [Work("request", made.url, made)]}


def following(query):
    """A write that starts a job, and a stream that is still open."""
    stream = request(f"/events{query}", method="GET", at=13, via="stream", received=None)
    return [
        request("/queue/join", sent='{"session_hash": "qwertyuiop", "topic": "notifications", "token": "t0k3n-0001"}'),
        stream,
    ]


def loading(page):
    return {"requests": [page], "documents": [page]}


def evidence_of(first_party=(), ignore=(), **facts):
    """By default the claim's first part did not show before the action, and shows now."""
    evidence = Evidence(
        Site(f"{APP}/", first_party, ignore),
        since=ACTION,
        action=ACTION,
        acted=True,
        readings={0: SHOWS},
        before={0: MISSING},
    )
    return evidence._replace(**facts)


def verdict(claim=None, **facts):
    return judge(parse_claim(claim or text("Saved")), evidence_of(**facts))


def served(*statements):
    """A write to a traced server, which committed these."""
    write = request(sent='["Milk"]')
    stored = {"carrier": write, "action": ACTION, "ended": 12, "fate": COMMITTED, "rows": 1, "payload": write.payload}
    work = [statement.replace(**stored) for statement in statements]
    return {"requests": [write], "typed": ["Milk"], "trace": Trace(True, [Served(write, has_database=True)], work)}


RULE_CASES = {
    "lost_window": (UNKNOWN, None, {"unavailable": "the browser died"}),
    "build_error": (NO, None, {"build_error": BuildError("Unexpected token")}),
    "forgery_check": (UNKNOWN, None, {"requests": [request(status=419)], "input": Input("request")}),
    "contradicted": (NO, CLEAN, {"events": [error()], "pending": [Work("timer", "a timer")]}),
    "uncaught_error": (NO, None, {"events": [error(uncaught=True)]}),
    "write_in_flight": (UNKNOWN, None, in_flight(request(status=None))),
    "failed_write": (NO, None, {"requests": [request(status=500)]}),
    "page_pending": (UNKNOWN, None, loading(request(status=None, method="GET", via="document"))),
    "failed_page": (NO, None, loading(request(status=503, method="GET", via="document"))),
    "undone": (NO, None, {"readings": {0: MISSING}, "seen": {0}, "requests": [request()], "match_details": {0: A_ROW}}),
    "refused_write": (NO, None, {"requests": [request(status=422)]}),
    "job_running": (UNKNOWN, None, {"readings": {0: MISSING}, "requests": following("?session_hash=qwertyuiop")}),
    "unanswered": (UNKNOWN, None, {"readings": {0: MISSING}, "events": [ASKS_FOR_THE_CAMERA]}),
    "cut_short": (UNKNOWN, None, {"readings": {0: MISSING}, "cut_short_at": 50}),
    "rollback": (NO, None, {"readings": {0: MISSING}, "seen": {0}, "requests": [request(status=403, method="GET")]}),
    "throttled": (UNKNOWN, None, {"readings": {0: MISSING}, "throttled": True}),
    "unseen": (UNKNOWN, None, {"readings": {0: MISSING}, "unreadable_frames": ["the frame"]}),
    "unfinished": (UNKNOWN, None, {"pending": [Work("timer", "a timer")]}),
    "not_met": (NO, None, {"readings": {0: MISSING}}),
    "dropped_work": (UNKNOWN, None, {"gaps": [Gap("request", "", 12, ACTION)]}),
    "write_cut_off": (UNKNOWN, None, {"requests": [request(status=None, ended=12, left_behind=True)]}),
    "nothing_new": (UNKNOWN, None, {"before": {0: SHOWS}}),
    "rows_differ": (NO, None, {**served(), "recorded_rows": {"note": {"insert": 1}}}),
    "doubled_insert": (UNKNOWN, None, served(*[Statement(op="insert", tables=["note"])] * 2)),
    "nothing_stored": (UNKNOWN, None, served()),
    "proved": (YES, None, {}),
}


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_decides_its_case_and_is_documented(rule):
    verified, claim, facts = RULE_CASES[rule]
    found = verdict(claim, **facts)
    assert (found.rule, found.verified) == (rule, verified)
    assert f"`{rule}`" in (Path(__file__).parents[2] / "docs" / "verdicts.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "facts",
    [
        {"requests": [request(status=500, method="GET")]},
        {"requests": [request(status=500, action=None)]},
        {"requests": [request(status=500, repeat=True)]},
        {"requests": [request(status=None, error="abort", aborted=True)]},
        {"requests": [request("https://stats.example/hit", 500)]},
        {"requests": [request(status=503), request(at=20)]},
        {"requests": [request(status=503, sent='{"a":1,"attempt":1}'), request(at=20, sent='{"a":1,"attempt":2}')]},
        {"requests": [request("/v1/metrics", 500)], "ignore": ["/v*/metrics"]},
        {"events": [error()]},
        {"events": [error(uncaught=True, stack=["https://ads.example/a.js:1:1"])]},
        {"events": [error("Hydration failed", uncaught=True)], "ignore": ["Hydration"]},
        in_flight(request(status=None, method="GET")),
        {"pending": [Work("linger", "a socket")]},
    ],
)
def test_a_lesser_fault_does_not_take_a_yes_away(facts):
    assert verdict(**facts).verified == YES


@pytest.mark.parametrize(
    "facts",
    [
        {"requests": [request(status=None, error="refused")]},
        {"requests": [request("http://api.app.test:8000/save", 500)]},
        {"requests": [request("https://api.backend.example/save", 500)], "first_party": ["backend.example"]},
        {"requests": [request("/item?id=1", 500), request("/item?id=2", at=20)]},
        {"requests": [request(at=11), request(status=500, at=20)]},
        {"requests": [request(status=500), request(status=400, at=20)]},
    ],
)
def test_a_first_party_write_that_failed_for_good_is_no(facts):
    assert verdict(**facts).verified == NO


def test_mentioning_a_url_does_not_excuse_its_failure():
    failed = [request(status=500)]
    assert verdict(net("/save", count=1), requests=failed).verified == NO
    assert verdict(net("/save", status=500), requests=failed).verified == YES


def test_a_no_waits_for_a_retry_that_is_due():
    failed = [request(status=503)]
    assert verdict(requests=failed).final
    assert not verdict(requests=failed, more_to_come=True).final


def test_an_alternative_that_held_before_proves_nothing():
    claim = {"kind": "anyOf", "of": [text("Old"), text("New")]}
    before = {0: SHOWS, 1: MISSING}
    assert verdict(claim, before=before, readings=before).verified == UNKNOWN
    assert verdict(claim, before=before, readings={0: SHOWS, 1: SHOWS}).verified == YES


def test_a_cut_body_can_prove_but_not_refute():
    cut = [request(received=Body('{"rows":["alpha","be', cut=True))]
    assert verdict(net("/save", bodyContains="alpha"), requests=cut).verified == YES
    assert verdict(net("/save", bodyContains="omega"), requests=cut).verified == UNKNOWN


truths = st.lists(st.sampled_from([YES, NO, UNKNOWN]).map(lambda truth: Finding(truth, "")), min_size=1, max_size=5)
ORDER = [NO, UNKNOWN, YES]


@given(truths)
def test_the_logic_is_kleenes(findings):
    ranks = [ORDER.index(finding.truth) for finding in findings]
    assert all_of(findings).truth == ORDER[min(ranks)]
    assert any_of(findings).truth == ORDER[max(ranks)]
    assert negated(all_of(findings)).truth == any_of([negated(finding) for finding in findings]).truth


leaves = st.sampled_from(
    [
        text("A"),
        text("A", absent=True),
        CLEAN,
        {"kind": "console", "contains": "boom"},
        net("/save"),
        net("/save", count=0),
        net("/save", count=1),
        net("/save", status=200, count=2),
        net("/save", status=500),
        net("/save", bodyContains="x"),
    ]
)
claims = st.recursive(
    leaves,
    lambda parts: st.one_of(
        st.lists(parts, min_size=1, max_size=3).map(lambda some: both(*some)),
        st.lists(parts, min_size=1, max_size=3).map(lambda some: {"kind": "anyOf", "of": some}),
        parts.map(lambda part: {"kind": "not", "of": part}),
    ),
    max_leaves=4,
)


@examples(600)
@given(claims, st.lists(st.sampled_from([200, 403, 500]), max_size=3), st.lists(st.booleans(), max_size=2), st.data())
@pytest.mark.one_python
def test_losing_evidence_never_makes_a_yes_or_turns_one_into_a_no(claim, statuses, throws, data):
    requests = [request(status=status, at=20 + 5 * n, received=Body('["x"]')) for n, status in enumerate(statuses)]
    events = [error(uncaught=uncaught) for uncaught in throws]
    readings = {number: data.draw(st.sampled_from([SHOWS, MISSING])) for number in range(5)}
    whole = {"requests": requests, "events": events, "readings": readings, "before": dict.fromkeys(readings, MISSING)}
    truth = verdict(claim, **whole).verified

    losses = [{"unreadable_frames": ["a frame"], "readings": dict.fromkeys(readings, MISSING)}, {"readings": {}}]
    losses += [
        {"requests": [kept for kept in requests if kept is not lost], "gaps": [Gap("request", "", 30, ACTION)]}
        for lost in requests
    ]
    for lost in events:
        level = "uncaught" if lost.uncaught else "error"
        losses.append(
            {"events": [kept for kept in events if kept is not lost], "gaps": [Gap("console", level, 30, ACTION)]}
        )
    losses.append({"requests": [request(status=sent.status, at=sent.cursor, received=None) for sent in requests]})
    for loss in losses:
        assert verdict(claim, **{**whole, **loss}).verified in (truth, UNKNOWN), loss


@pytest.mark.parametrize("query", ["", "?topic=notifications", "?id=feed-000001", "?token=t0k3n-0001"])
def test_a_feed_beside_a_write_is_no_job(query):
    assert verdict(readings={0: MISSING}, requests=following(query)).verified == NO


@pytest.mark.parametrize(("action", "is_advised"), [(ACTION, True), (None, False)])
def test_only_the_actions_own_socket_message_brings_advice_to_wait(action, is_advised):
    sent = Message(cursor=12, action=action, url="ws://app.test/", direction="out", text="run")
    found = verdict(readings={0: MISSING}, events=[sent])
    assert (found.verified, "reticle_wait_for" in found.reason.advice) == (NO, is_advised)


def test_a_no_says_that_nothing_was_sent_and_names_the_recorded_write():
    unmet = {"readings": {0: MISSING}, "recorded": {"POST /save": True}}
    assert verdict(**unmet).reason.cause == "the action sent no request, and the recorded write POST /save is missing"
    assert not verdict(requests=[request()], **unmet).reason.cause


@pytest.mark.parametrize(
    ("claim", "verified"),
    [({"kind": "route", "pathname": "/forms/7"}, NO), (net("/forms", status=404), YES)],
)
def test_the_address_of_a_missing_page_proves_nothing(claim, verified):
    page = request("/forms/7", 404, "GET", via="document")
    assert verdict(claim, readings={0: page.url}, before={0: APP}, **loading(page)).verified == verified
    assert verdict(text("Not found"), **loading(page)).verified == YES


def test_only_the_verdict_package_says_yes_no_or_unknown():
    package = Path(__file__).parents[2] / "reticle"
    makers = []
    for path in package.rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        if path.relative_to(package).parts[0] == "verdict" or "reticle.model.verdict import" not in source:
            continue
        for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
            name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
            if name == "Verdict" or (name == "_replace" and "verified" in [word.arg for word in call.keywords]):
                makers.append(f"{path.name}:{call.lineno}")
    assert not makers


def test_a_fault_that_also_meets_the_claim_is_told_once():
    assert str(verdict(net("/save"), requests=[request(status=500)]).reason).count("POST /save got 500") == 1
