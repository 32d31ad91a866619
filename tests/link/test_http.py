"""The link reads HTTP from a listener that may be anyone's, and that may die at any byte."""

import socket

import pytest

from reticle.host import system
from reticle.link import http

BODY = b'{"running": true}'
ANSWER = b"HTTP/1.1 202 Accepted\r\nDate: today\r\ncontent-LENGTH:  %d\r\n\r\n%s" % (len(BODY), BODY)


def answered_with(data, limit=1000):
    """Return the status and the body that are read from a listener which says this and hangs up."""
    with system.listen(0) as listener:
        ours = system.connect(listener.getsockname()[1], 5)
        theirs, _address = listener.accept()
    with ours, theirs:
        theirs.sendall(data)
        theirs.shutdown(socket.SHUT_WR)
        response = http.request(ours, "GET", "/status", {}, lambda _is_overdue: 5)
        return response.status, response.read(limit)


@pytest.mark.parametrize(
    "data",
    [ANSWER, ANSWER + b"more", ANSWER.replace(b"\r\n", b"\n"), b"HTTP/1.0 202\r\n\r\n" + BODY],
    ids=["plain", "more follows", "bare line feeds", "no length"],
)
def test_a_response_is_read_to_its_end(data):
    assert answered_with(data) == (202, BODY)


def test_a_body_is_read_only_up_to_the_limit():
    assert answered_with(ANSWER, limit=4) == (202, BODY[:4])


def test_a_response_that_is_cut_short_is_a_hang_up_and_not_a_wrong_answer():
    for cut in [0, *range(ANSWER.index(b"\n") + 1, len(ANSWER))]:
        with pytest.raises(ConnectionError):
            answered_with(ANSWER[:cut])


@pytest.mark.parametrize("data", [b"SSH-2.0-OpenSSH\r\n", b"\0" * 20_000, b"HTTP/1.1 200 OK\r\n" + b"A: b\r\n" * 200])
def test_what_is_not_http_is_refused(data):
    with pytest.raises(http.NotHttp):
        answered_with(data)
