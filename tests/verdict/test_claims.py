import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.base.errors import ReticleError
from reticle.verdict.claims.parsing import parse_claim
from reticle.verdict.claims.search import body_has
from reticle.verdict.claims.values import satisfies
from reticle.verdict.predicates import KINDS


@pytest.mark.parametrize(
    ("claim", "named"),
    [
        ({"kind": "net", "stauts": 200}, 'Did you mean "status"'),
        ({"kind": "txet"}, 'Did you mean "text"'),
        ({"contains": "x"}, 'no "kind"'),
        ({"kind": "allOf", "predicates": []}, "empty"),
        ({"kind": "text", "contains": " "}, "empty"),
        ({"kind": "text", "contains": "a", "text": "b"}, "twice"),
        ({"kind": "route"}, "checks nothing"),
        ({"kind": "net", "count": -1}, "at least 0"),
        ({"kind": "net", "ok": "maybe"}, "boolean"),
        ({"kind": "element", "query": {"rol": "button"}}, '"rol"'),
        ({"kind": "element", "query": {"nth": 1}}, "names nothing"),
        ({"kind": "state", "path": "n", "equals": {"$gtt": 1}}, "$gtt"),
        ({"kind": "signal", "dataMatches": {"cart": {"total": {"$gt": "3"}}}}, "needs a number"),
        ({"kind": "state", "path": "a", "equals": {"$contains": {"n": {"$gt": 1, "max": 2}}}}, '"max"'),
        ({"kind": "not", "of": {"kind": "anyOf", "of": [{"kind": "console", "levl": "error"}]}}, "part 1 of anyOf"),
    ],
)
def test_a_claim_that_could_not_be_checked_is_refused_by_name(claim, named):
    with pytest.raises(ReticleError) as refusal:
        parse_claim(claim)
    assert named in refusal.value.message


def test_aliases_and_json_strings_mean_the_same():
    plain = {
        "kind": "allOf",
        "predicates": [
            {"kind": "net", "urlContains": "/a", "status": 200},
            {"kind": "element", "query": {"role": "tab", "name": "A"}},
        ],
    }
    loose = '{"type": "allOf", "of": [{"type": "net", "url": "/a", "status": "200"}, {"kind": "element", "by": "role", "value": "tab", "name": "A"}]}'
    assert parse_claim(loose).parts == parse_claim(plain).parts


def test_a_claim_nested_past_the_limit_is_refused():
    claim = {"kind": "settled"}
    for _ in range(5000):
        claim = {"kind": "not", "of": claim}
    with pytest.raises(ReticleError, match="nested"):
        parse_claim(claim)


names = st.sampled_from(sorted({name for kind in KINDS.values() for name in kind.json_keys()}))
junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner, max_size=2),
    max_leaves=5,
)


@given(st.sampled_from(sorted(KINDS)), st.dictionaries(names, junk, max_size=3))
def test_any_input_is_a_claim_with_leaves_or_a_clear_refusal(kind, keys):
    try:
        assert list(parse_claim({**keys, "kind": kind}).leaves())
    except ReticleError as refusal:
        assert refusal.code == "bad_argument"


@pytest.mark.parametrize(
    ("actual", "expected", "holds"),
    [
        (1, True, False), ([1], [True], False), (1.0, 1, True), ("3", 3, False), (None, None, True),
        ({"a": 1, "b": 2}, {"a": 1}, False), (5, {"$gt": 1, "$lt": 5}, False), (True, {"$gt": 0}, False),
        ([{"id": 1, "n": 2}], {"$contains": {"id": 1}}, True), ("abc", {"$length": {"$gte": 3}}, True),
    ],
)  # fmt: skip
def test_values_are_compared_strictly(actual, expected, holds):
    assert satisfies(actual, expected) is holds


def test_json_is_searched_in_its_values_and_other_text_whole():
    assert body_has('{"name": "Zo\\u00eb"}', "Zoë")
    assert not body_has('{"doneAt" : null, "list": [{"done": 1}]}', "done")
    assert body_has("[done] it is", "done")
