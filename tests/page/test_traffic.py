"""The browser's events about one request do not always come in order."""

from unittest.mock import Mock

import pytest

from reticle.browser.channel import WireEvent
from reticle.browser.driven.traffic import Traffic
from reticle.page.evidence.journal import Journal
from reticle.page.evidence.requests.store import Requests
from reticle.redact import Redactor


def event(phase, request="r1", **fields):
    return WireEvent(phase, request, "top", "GET", f"http://localhost/{request}", "document", **fields)


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("last", [event("end", status=404), event("error", error="ERR_HTTP_RESPONSE_CODE_FAILURE")])
def test_a_request_has_its_status_and_its_end_wherever_its_start_comes(place, last):
    traffic = Requests(Journal(), Redactor())
    events = [event("headers", status=404), last]
    events.insert(place, event("start"))
    for heard in [event("end", "never-started", status=200), *events]:
        traffic.from_wire(heard, None)
    (record,) = traffic.since(0)
    assert (record.status, record.error, record.ended is not None) == (404, None, True)


@pytest.mark.parametrize("place", range(1, 4))
@pytest.mark.parametrize("phases", [["start", "end"], ["headers", "end"], ["end", "start"]])
def test_a_redirect_keeps_its_status_wherever_word_of_it_comes_and_if_no_next_start_does(place, phases):
    traffic = Requests(Journal(), Redactor())
    events = [event("start"), *(event(phase, hop=1, status=None if phase == "start" else 200) for phase in phases)]
    events.insert(place, event("end", status=303))
    for heard in events:
        traffic.from_wire(heard._replace(via="call"), None)
    (record,) = traffic.since(0)
    assert ([hop.status for hop in record.redirects], record.status) == ([303], 200)


@pytest.mark.parametrize("place", range(4))
def test_a_redirect_that_is_given_the_next_hops_status_gets_its_own_from_the_network(place):
    traffic = Requests(Journal(), Redactor())
    events = [event("start"), event("end", status=200), event("end", hop=1, status=200)]
    events.insert(place, None)
    for heard in events:
        traffic.from_wire(heard._replace(via="call"), None) if heard else traffic.from_network("r1", 307)
    (record,) = traffic.since(0)
    assert [hop.status for hop in record.hops] == [307, 200]


@pytest.mark.parametrize("order", [1, -1])
def test_an_opener_hears_of_its_popups_load_until_both_start_and_answer_have_come(order):
    def told(name, hop, **response):
        request = {"request": "r1", "method": "POST", "url": "http://localhost/pay"}
        params = {"navigation": "n1", "redirectCount": hop, "request": request, "response": response}
        return f"network.{name}", "popup", params

    redirect = [told("beforeRequestSent", 0), told("responseStarted", 0, status=302)]
    last = [told("beforeRequestSent", 1), told("responseStarted", 1, status=500)][::order]
    traffic = Traffic(Mock(cdp=None), Mock(listener=None), Mock(answered=set()), Mock())
    opener = traffic.opener = Mock()
    for told_event in [*redirect, *last, told("responseCompleted", 1, status=500)]:
        traffic.take_from_bidi(*told_event)
    assert opener.listener.on_wire.call_count == 4


def test_exchanges_are_the_requests_less_the_files_even_after_old_ones_are_dropped():
    traffic = Requests(Journal(), Redactor())
    kinds = [("GET", "script"), ("GET", "document"), ("GET", "asset"), ("POST", "asset"), ("GET", "call")]
    for number in range(2503):
        method, via = kinds[number % len(kinds)]
        traffic.from_wire(event("start", f"r{number}")._replace(method=method, via=via), None)
    kept = traffic.since(0)
    wanted = [record.url for record in kept if record.is_write or record.via in ("document", "worker")]
    assert len(wanted) < len(kept) < 2503
    assert [record.url for record in traffic.exchanges_since(0)] == wanted
