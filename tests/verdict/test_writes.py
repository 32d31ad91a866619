"""Which of an action's writes count, and what became of each."""

import pytest

from reticle.model.event import Message
from reticle.model.network.body import Body
from reticle.model.network.request import Redirect
from reticle.model.network.site import Site
from reticle.model.screen.appearance import Appearance, MatchDetails
from reticle.model.verdict import NO, UNKNOWN, YES
from reticle.traffic.payloads import read_payload
from reticle.verdict.facts.writes import is_refused
from tests.support.driving import text
from tests.verdict.test_judge import A_ROW, ACTION, APP, MISSING, request, verdict

QUERY = '{"query": "query Me { me }"}'


def test_bodies_that_were_not_read_are_not_thereby_equal():
    writes = [request(status=500, is_opaque=True), request(at=20, is_opaque=True)]
    assert verdict(requests=writes).verified == UNKNOWN
    for digests, verified in ((["a", "a"], YES), (["a", "b"], NO)):
        assert (
            verdict(requests=[write.replace(digest=digest) for write, digest in zip(writes, digests)]).verified
            == verified
        )


def test_a_retry_that_is_refused_in_its_body_did_not_work():
    assert (
        verdict(requests=[request(status=500), request(at=20, received=Body('{"ok": false}'))]).rule == "failed_write"
    )


@pytest.mark.parametrize(
    ("hops", "refused"),
    [
        (["/accounts/login/?next=/notes"], True),
        (["/users/sign_in"], True),
        (["/blogin-tips"], False),
        (["/authors"], False),
        (["/sso/authorize", "/home"], False),
    ],
)
@pytest.mark.parametrize("path", ["/notes", "/courses/7/sessions", "/logout"])
def test_to_end_on_a_sign_in_page_is_a_refusal_whatever_the_writes_own_address(path, hops, refused):
    assert is_refused(request(path, redirects=[Redirect(302, APP + hop) for hop in hops])) is refused


@pytest.mark.parametrize(
    ("hosted", "beside", "verified"),
    [
        ({"sent": '{"title": "Buy milk"}'}, [], NO),
        ({"has_authorization": True}, [], NO),
        ({"sent": '{"title": "Buy milk"}'}, [request(at=20)], YES),
        ({"sent": '{"title": "Tea"}'}, [], YES),
        ({"sent": '{"title": "Buy milk"}', "via": "beacon"}, [], YES),
    ],
)
@pytest.mark.parametrize("status", [403, 500])
def test_a_write_to_another_site_counts_if_it_is_the_save(hosted, beside, verified, status):
    write = request("https://db.example/rest/notes", status, **hosted)
    assert verdict(requests=[write, *beside], typed=["buy milk"]).verified == verified


@pytest.mark.parametrize(("to", "verified"), [("/thanks", YES), ("/login", NO), (None, NO)])
def test_inertias_409_with_an_address_is_a_redirect(to, verified):
    assert verdict(requests=[request(status=409, forwarded=to)]).verified == verified


def sent_on_a_socket(words):
    sent = Message(cursor=12, action=ACTION, url="ws://app.test/live", direction="out", text=words)
    return {"events": [sent.replace(payload=read_payload("", words))]}


@pytest.mark.parametrize(
    ("facts", "details", "verified"),
    [
        (sent_on_a_socket('42["add",{"title":"Milk"}]'), A_ROW, NO),
        (sent_on_a_socket('42["add",{"title":"Milk"}]'), MatchDetails([Appearance(text="Milk", place="message")]), YES),
        (sent_on_a_socket('42["add",{"title":"Milk"}]'), A_ROW._replace(has_moved=True), YES),
        (sent_on_a_socket('42["typing"]'), A_ROW, YES),
        ({"requests": [request("https://db.example/rest/items", 403, sent='{"title": "Milk"}')]}, A_ROW, NO),
        ({"requests": [request("https://db.example/rest/items", 403, sent='{"title": "Tea"}')]}, A_ROW, YES),
        ({"requests": [request("https://ads.example/collect", sent='{"title": "Milk"}')]}, A_ROW, UNKNOWN),
    ],
)
def test_a_row_that_was_sent_on_a_socket_or_to_a_third_party_and_went_away_is_undone(facts, details, verified):
    assert (
        verdict(text("Milk"), readings={0: MISSING}, seen={0}, match_details={0: details}, **facts).verified == verified
    )


def test_a_4xx_after_see_other_or_for_a_query_is_no_refusal():
    assert not is_refused(request(status=404, redirects=[Redirect(303, APP + "/gone")]))
    assert is_refused(request(status=404, redirects=[Redirect(307, APP + "/gone")]))
    assert not is_refused(request(status=400, sent=QUERY))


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
