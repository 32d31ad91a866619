"""CDP's events about one request come from two processes, and so in more than one order."""

import pytest

from reticle.browser.protocol.network import Wire


def sent(method="GET", url="http://localhost/a", request="r1", **more):
    params = {"requestId": request, "frameId": "top", "type": "Document", "request": {"method": method, "url": url}}
    return "Network.requestWillBeSent", {**params, **more}


def answered(status, **headers):
    return "Network.responseReceived", {"requestId": "r1", "response": {"status": status, "headers": headers}}


def raw_headers(status, headers):
    return "Network.responseReceivedExtraInfo", {"requestId": "r1", "statusCode": status, "headers": headers}


FINISHED = "Network.loadingFinished", {"requestId": "r1"}
REDIRECTED = sent(url="http://localhost/b", redirectResponse={"status": 303, "headers": {"Server-Timing": "first"}})


def reported(events, wire=None):
    wire, heard = wire or Wire(), []
    for method, params in events:
        wire.take(method, params, "session", heard.append)
    return heard


@pytest.mark.parametrize("place", range(5))
def test_a_redirects_cookie_stays_with_its_hop_wherever_its_raw_headers_come(place):
    events = [sent("POST"), REDIRECTED, answered(200, **{"server-timing": "second"}), FINISHED]
    events.insert(place, raw_headers(303, {"Set-Cookie": "a=1\nb=2"}))
    last_of_each_hop = {event.hop: event for event in reported(events)}.values()
    assert [(hop.method, hop.status, hop.phase, hop.sets_cookie, hop.server_timing) for hop in last_of_each_hop] == [
        ("POST", 303, "end", True, "first"),
        ("GET", 200, "end", False, "second"),
    ]


def test_a_request_ends_once_though_two_targets_tell_of_it():
    wire = Wire()
    heard = reported([sent(), answered(200), FINISHED], wire)
    wire.take_from_elsewhere(*FINISHED)
    assert [event.phase for event in heard] == ["start", "headers", "end"]


def test_a_request_that_began_before_the_tab_was_watched_is_left_to_bidi():
    wire = Wire()
    assert reported([REDIRECTED, answered(200), FINISHED], wire) == []
    assert not wire.reports("r1")


def test_an_open_request_is_remembered_while_thousands_come_and_go():
    wire = Wire()
    heard = reported([sent()], wire)
    for number in range(7000):
        reported([sent(request=str(number)), ("Network.loadingFinished", {"requestId": str(number)})], wire)
    wire.take_from_elsewhere(*FINISHED)
    assert (heard[-1].phase, wire.reports("0")) == ("end", False)


def test_a_closed_tab_is_let_go_of_and_the_others_still_hear():
    wire = Wire()
    closed, still_open = reported([sent()], wire), reported([sent(request="r2")], wire)
    wire.stop_reporting(closed.append)
    for request in ("r1", "r2"):
        wire.take_from_elsewhere("Network.loadingFinished", {"requestId": request})
    assert [[event.phase for event in heard] for heard in (closed, still_open)] == [["start"], ["start", "end"]]
