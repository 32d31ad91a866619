import os

import json5
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from reticle.base.errors import ReticleError
from reticle.files.jsonfile import parse_json, read_json
from tests.support.examples import examples

CLEAN = '{\n"name": "caf\u00e9 // no comment",\n"ports": [1, 2]\n}\n'
RELAXED = '// ours\r\n{\r\n"name": "caf\u00e9 // no comment", /* why */\r\n"ports": [1, 2,],\r\n}'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("text", [CLEAN, RELAXED], ids=["clean", "relaxed"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "a.json").write_bytes(text.encode(encoding))
    assert read_json(tmp_path / "a.json") == {"name": "caf\u00e9 // no comment", "ports": [1, 2]}


BROKEN = {
    "line 2": b'{\n"port": }',
    "not UTF-8 or UTF-16 text (line 2)": CLEAN.encode("cp1252"),
    "empty": b" \r\n",
    "nested too deeply": b"[" * 500_000 + b"//",
    "line 3": b'{/* one\ntwo */ a: 1,\n"b": /* never closed',
    "larger than 16 MB": b" " * (2**24 + 1),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_file_is_named_with_the_cause(tmp_path, cause):
    (tmp_path / "a.json").write_bytes(BROKEN[cause])
    with pytest.raises(ReticleError) as refusal:
        read_json(tmp_path / "a.json")
    assert str(tmp_path / "a.json") in refusal.value.message
    assert cause in refusal.value.message


def test_a_pipe_is_refused_without_waiting_on_it(tmp_path):
    os.mkfifo(str(tmp_path / "a.json"))
    with pytest.raises(ReticleError, match="not a file"):
        read_json(tmp_path / "a.json")


def test_a_large_file_may_have_comments_and_trailing_commas(tmp_path):
    (tmp_path / "large.json").write_text("[" + '"//,]", /* why */ // not\n' * 10_000 + "]")
    assert read_json(tmp_path / "large.json") == ["//,]"] * 10_000


STRINGS = ['"a"', "'a'", "'\"'", r"'\''", r'"\x41\v\0\q\/\u00e9"', "'a\\\nb'", '"// ]"', "'/*'", r'"\\"', "''"]
NUMBERS = ["1", "-0", "+1", ".5", "-.5e3", "5.", "5.e1", "1E+2", "0x1F", "-0xa", "+Infinity", "-Infinity", "null"]
GAPS = st.sampled_from(["", " ", "\r\n", "\u00a0", "// ] '\n", '/* } " **/'])
KEYS = st.sampled_from([*STRINGS, "key", "$_é1", "true"])


def listed(opening, item, closing):
    items = st.lists(st.tuples(GAPS, item, GAPS).map("".join), min_size=1, max_size=3).map(",".join)
    return st.tuples(st.just(opening), items, st.sampled_from(["", ","]), GAPS, st.just(closing)).map("".join)


JSON5 = st.recursive(
    st.sampled_from(STRINGS + NUMBERS),
    lambda value: listed("[", value, "]") | listed("{", st.tuples(KEYS, GAPS, st.just(":"), value).map("".join), "}"),
    max_leaves=5,
)


@pytest.mark.one_python  # The json5 of Python 3.6 cannot read a negative hexadecimal.
@examples(100)
@given(JSON5)
@example(f"[{','.join(STRINGS + NUMBERS)}]")
@example("[1, // ]\n 2]")
def test_json5_is_read_as_its_own_library_reads_it(text):
    assert parse_json(text.encode(), "a.json") == json5.loads(text)


@pytest.mark.parametrize("text", ["[1,,]", "[1 2]", "[.]", "[01]", "{a b: 1}", "{-: 1}", "'a", "[a]", "/*"])
def test_what_is_not_json5_is_refused(text):
    with pytest.raises(ReticleError, match="line 1"):
        parse_json(text.encode(), "a.json")
