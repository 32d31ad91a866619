import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.mcp import jsonrpc

SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=10)


@given(VALUES)
def test_any_value_travels_as_one_ascii_line(value):
    line = jsonrpc.encode(value)
    assert len(line.decode("ascii").splitlines()) == 1
    assert jsonrpc.decode(line) == value


@given(st.binary() | st.text(alphabet='[]{}",:1e-\\ud8NaIfity').map(str.encode))
def test_any_bytes_are_refused_or_can_be_sent_on(data):
    try:
        value = jsonrpc.decode(data)
    except jsonrpc.RpcError:
        return
    assert jsonrpc.decode(jsonrpc.encode(value)) == value


@pytest.mark.parametrize("data", [b"NaN", b"[1e999]", b"-Infinity", b"\xff", b"[" * 100_000, b"[" * 201 + b"]" * 201])
def test_what_could_not_be_forwarded_is_a_parse_error(data):
    with pytest.raises(jsonrpc.RpcError) as refusal:
        jsonrpc.decode(data)
    assert refusal.value.code == jsonrpc.PARSE_ERROR


def test_the_depth_limit_counts_nesting_and_not_brackets():
    assert jsonrpc.decode(b"[" * 200 + b"]" * 200)
    assert len(jsonrpc.decode(json.dumps([["[[["]] * 500).encode())) == 500


def test_half_a_surrogate_pair_survives():
    assert jsonrpc.encode(jsonrpc.decode(b'"\\ud83d"')) == b'"\\ud83d"'
