import json
import re

import json5
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.files import jsonc
from tests.support.examples import examples

KEYS = st.sampled_from(["a", "b", "reticle", "//", "/*", '"}', "é,", ""])
SCALARS = st.sampled_from([None, True, 0, -1.5e3, "", "x // y", "*/ ]", "\\", "\U0001f600"])
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3), max_leaves=6
)
OBJECTS = st.dictionaries(KEYS, VALUES, max_size=3)
PATHS = st.lists(KEYS, min_size=1, max_size=3)
GAPS = ["", "", " ", "\n", "\n\t", "\n    ", ' // note# "{,\n', "/* note# } */", "/* note#\n// */"]


def as_people_write(value, random):
    """Return JSON with comments, white space and trailing commas wherever they can stand."""

    def gap():
        return random.choice(GAPS).replace("#", str(random.randrange(1000)))

    def write(each):
        if isinstance(each, dict):
            parts, ends = [f"{write(key)}:{write(inner)}" for key, inner in each.items()], "{}"
        elif isinstance(each, list):
            parts, ends = [write(inner) for inner in each], "[]"
        else:
            return gap() + json.dumps(each, ensure_ascii=False) + gap()
        trailing = random.choice(["", ","]) if parts else ""
        return gap() + ends[0] + ",".join(parts) + trailing + gap() + ends[1] + gap()

    return write(value)


def with_value(holder, path, value):
    members = holder if isinstance(holder, dict) else {}
    return {**members, path[0]: with_value(members.get(path[0]), path[1:], value)} if path else value


@examples(80)
@given(OBJECTS, PATHS, VALUES, st.sampled_from(["\n", "\r\n", "\r"]), st.randoms(use_true_random=False))
def test_a_put_changes_one_value_and_keeps_every_comment(document, path, value, line_end, random):
    text = (as_people_write(document, random) + "\n").replace("\n", line_end)
    assert jsonc.read(text) == document
    edited = jsonc.put(text, path, value)
    assert json5.loads(edited) == with_value(document, path, value)
    assert sorted(re.findall(r"note\d+", edited)) == sorted(re.findall(r"note\d+", text))
    assert set(re.findall(r"\r\n|\r|\n", edited)) == {line_end}


@given(OBJECTS, VALUES, st.randoms(use_true_random=False))
def test_a_new_key_only_adds_characters(document, value, random):
    text = as_people_write(document, random)
    remaining = iter(jsonc.put(text, ["new", "key"], value))
    assert all(character in remaining for character in text)


@given(OBJECTS, PATHS, VALUES, st.sampled_from([None, 2, "\t"]))
def test_strict_json_stays_strict(document, path, value, indent):
    edited = jsonc.put(json.dumps(document, indent=indent), path, value)
    assert json.loads(edited) == with_value(document, path, value)


@examples(200)
@given(st.lists(st.sampled_from([*'{}[]:,"\\/*\n 1-', '"a"', '"a":', "null"]), max_size=9).map("".join))
def test_any_text_is_read_as_json5_would_or_refused_with_its_place(text):
    try:
        value = jsonc.read(text)
    except ValueError as error:
        assert re.search(r"at line \d+, column \d+", str(error))
    else:
        assert value == {} or value == json5.loads(text)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", '{\n  "s": {\n    "k": 1\n  }\n}\n'),
        ("// mine", '// mine\n{\n  "s": {\n    "k": 1\n  }\n}\n'),
        ('{\n\t"s": {}\n}', '{\n\t"s": {\n\t\t"k": 1\n\t}\n}'),
        ('{\n    "a": 0 // of a\n}', '{\n    "a": 0, // of a\n    "s": {\n        "k": 1\n    }\n}'),
        ('{\n  "s": {\n    "a": 0,\n  },\n}', '{\n  "s": {\n    "a": 0,\n    "k": 1,\n  },\n}'),
        ('{"s": {"a": 0}}', '{"s": {"a": 0, "k": 1}}'),
        ('{"s": {"k": 0}, "s": {}}', '{"s": {"k": 0}, "s": {"k": 1}}'),
    ],
)
def test_new_text_is_laid_out_like_the_old(before, after):
    assert jsonc.put(before, ["s", "k"], 1) == after


def test_deep_nesting_is_refused_without_a_recursion_error():
    with pytest.raises(ValueError, match="levels of nesting"):
        jsonc.read("[" * 100_000)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('[{"a": 1, "b": 2}] // c', '[{"b": 2}] // c'),
        ('[{"b": 2, "a": 1}]', '[{"b": 2}]'),
        ('[{"a": 1}]', '[{"b": 2}]'),
        ('[{\r\n  "b": 1, // c\r\n  "a": [1]\r\n}]', '[{\r\n  "b": 2 // c\r\n}]'),
        ('[{\n  "a": [/* c */ 1],\n  "b": 2,\n}]', '[{\n  /* c */\n  \n  "b": 2,\n}]'),
    ],
)
def test_rewriting_changes_only_what_differs(before, after):
    assert jsonc.rewrite(before, [{"b": 2}]) == after
