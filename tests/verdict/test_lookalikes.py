"""Faults beside the healthy apps that look most like them, on evidence made by hand."""

import json

import pytest

from reticle.model.network.body import Body
from reticle.model.network.request import Redirect
from reticle.model.screen.appearance import Appearance, MatchDetails
from reticle.model.verdict import NO, UNKNOWN, YES
from reticle.verdict.predicates.animation import AnimationReading
from reticle.verdict.predicates.state import StoreReading
from tests.support.driving import all_of, net, text
from tests.verdict.test_judge import APP, ASKS_FOR_THE_CAMERA, MISSING, SHOWS, request, verdict

LOOKED_AT = frozenset({"status", "body"})
STREAM = 13


def refused(path="/save", status=422, sent=None, answer=None, **more):
    return request(path, status, sent=json.dumps(sent), received=Body(json.dumps(answer)), parts_read=LOOKED_AT, **more)


def gone(words, *requests, gone_by="timer", place="message"):
    details = MatchDetails([Appearance(text=words, place=place, gone_by=gone_by)])
    return verdict(text(words), requests=requests, match_details={0: details}, readings={0: MISSING}, seen={0})


def unmet_beside_a_stream(path, answer, stream, status=200):
    write = request(path, status, received=Body(json.dumps(answer)))
    following = request(stream, method="GET", at=STREAM, via="stream", received=None)
    return verdict(readings={0: MISSING}, requests=[write, following])


@pytest.mark.parametrize(
    ("path", "answer", "stream", "status"),
    [
        ("/api/jobs", {"id": "a1b2c3d4e5"}, "/api/events/a1b2c3d4e5", 200),
        ("/api/videos", {"id": "a1b2c3d4e5"}, "/api/videos/a1b2c3d4e5/events", 202),
        ("/api/videos", {"id": "a1b2c3d4e5"}, "/api/videos/a1b2c3d4e5/progress", 201),
        ("/api/videos", {"taskId": "a1b2c3d4e5"}, "/api/events/a1b2c3d4e5", 200),
        ("/api/videos", {"id": "a1b2c3d4e5", "status": "QUEUED"}, "/api/events/a1b2c3d4e5", 200),
        ("/gradio_api/call/greet", {"event_id": "a1b2c3d4e5"}, "/gradio_api/call/greet/a1b2c3d4e5", 200),
    ],
)
def test_the_open_stream_of_a_job_leaves_an_unmet_claim_unknown(path, answer, stream, status):
    assert unmet_beside_a_stream(path, answer, stream, status).rule == "job_running"


@pytest.mark.parametrize(
    ("path", "answer", "stream"),
    [
        ("/api/rooms/join", {"roomId": "a1b2c3d4e5"}, "/api/events?roomId=a1b2c3d4e5"),
        ("/api/documents", {"id": "a1b2c3d4e5", "title": "Export jobs"}, "/api/documents/a1b2c3d4e5/changes"),
        ("/api/watches", {"id": "a1b2c3d4e5", "status": "running"}, "/api/watches/a1b2c3d4e5"),
        ("/api/tasks/subscribe", {"channel": "a1b2c3d4e5"}, "/api/events/a1b2c3d4e5"),
    ],
)
def test_a_stream_that_is_meant_to_last_does_not_and_brings_advice(path, answer, stream):
    found = unmet_beside_a_stream(path, answer, stream)
    assert (found.verified, "reticle_wait_for" in found.reason.advice) == (NO, True)


def test_a_toast_that_timed_out_is_no_rollback_if_the_app_dealt_with_the_refusal():
    assert gone("Could not save", refused()).verified == YES
    assert gone("Saved", refused("/tags", 409), request("/tags/red", method="PUT", at=20)).verified == YES
    assert gone("Saved", refused("/events", 401), request()).verified == UNKNOWN


def test_it_is_one_if_the_app_did_not_or_an_answer_took_it_away():
    assert gone("Saved", refused()).verified == NO
    assert gone("Marked as not spam", refused(), gone_by="answer").verified == NO
    assert gone("Milk", refused("/events", 401), request(), place="item").verified == NO


@pytest.mark.parametrize(
    ("path", "sent", "verified"),
    [("/analytics", "", UNKNOWN), ("/graphql", '{"query": "{ me }"}', YES), ("/graphql", '{"query": "mutation { a }"}', UNKNOWN)],
)  # fmt: skip
def test_a_call_that_the_page_left_behind_casts_doubt_only_if_it_stores_something(path, sent, verified):
    assert verdict(requests=[request(path, None, sent=sent, ended=12, left_behind=True)]).verified == verified


def test_a_prompt_does_not_hide_a_write_that_got_a_5xx():
    asked = {"readings": {0: MISSING}, "events": [ASKS_FOR_THE_CAMERA]}
    assert verdict(requests=[request(status=500)], **asked).rule == "failed_write"
    assert verdict(requests=[request(status=None, error="cancelled")], **asked).rule == "unanswered"


def test_a_method_and_a_url_must_be_those_of_one_hop():
    def is_met(status, method):
        return verdict(net("/list", method=method), requests=[request(redirects=[Redirect(status, f"{APP}/list")])])

    assert [is_met(303, "POST").verified, is_met(303, "GET").verified] == [NO, YES]
    assert [is_met(307, "POST").verified, is_met(307, "GET").verified] == [YES, NO]
    assert [is_met(None, "POST").verified, is_met(None, "GET").verified] == [YES, YES]


@pytest.mark.parametrize(
    ("part", "before", "now"),
    [
        ({"kind": "animation"}, AnimationReading(), AnimationReading(count=1)),
        ({"kind": "state", "path": "n", "unchanged": False}, *(StoreReading(store="s", found=True, value=n) for n in (1, 2))),
    ],
)  # fmt: skip
def test_a_change_is_new_beside_a_part_that_held_before(part, before, now):
    found = verdict(all_of(text("Cart"), part), before={0: SHOWS, 1: before}, readings={0: SHOWS, 1: now})
    assert found.verified == YES


def test_an_unmet_claim_is_not_blamed_on_a_request_that_cannot_be_the_cause():
    def blamed(*requests):
        return verdict(readings={0: MISSING}, requests=requests, ignore=["/flaky"]).stack

    ad, flaky, own = (request(url, 404, "GET", stack=[url]) for url in ("https://ads.example/a", "/flaky", "/list"))
    assert not blamed(ad, flaky)
    assert not blamed(own, request("/list", method="GET", at=20))
    assert blamed(ad, own) == ["/list"]
