"""Whether one write repeats another."""

import json

import pytest

from reticle.traffic.retries import repeats
from tests.verdict.test_judge import request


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
