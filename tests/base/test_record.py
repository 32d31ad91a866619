from typing import Any, Optional, Sequence

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.base.errors import ReticleError
from reticle.base.record import UNSET, Record, internal, key


class Line(Record):
    text: str = key(aliases=("words",), may_be_blank=False)


class Note(Record):
    max_lines: int = key(default=3, name="maxLines", most=9)
    lines: Sequence[Line] = ()
    first: Optional[Line] = None
    equals: Any = UNSET
    number: int = internal(default=0)


lines = st.fixed_dictionaries({"text": st.text("ab", min_size=1)})
notes = st.fixed_dictionaries(
    {},
    optional={
        "maxLines": st.integers(4, 9),
        "lines": st.lists(lines, min_size=1, max_size=3),
        "first": lines,
        "equals": st.none() | st.booleans() | st.integers(),
    },
)


@given(notes)
def test_what_is_parsed_or_loaded_is_rendered_as_it_came(written):
    assert Note.parse(written, "it").to_json() == Note.load({**written, "unknown": 1}).to_json() == written


@pytest.mark.parametrize(
    ("written", "named"),
    [
        ({"number": 1}, 'unknown key "number"'),
        ({"max_lines": 1}, 'Did you mean "maxLines"'),
        ({"maxLines": 10}, "at most 9"),
        ({"first": {"text": None}}, '"first" in it needs "text"'),
        ({"lines": [{"words": "a"}, {"words": " "}]}, 'item 2 of "lines" is empty'),
    ],
)
def test_a_bad_key_is_refused_with_its_place(written, named):
    with pytest.raises(ReticleError) as refusal:
        Note.parse(written, "it")
    assert named in refusal.value.message
