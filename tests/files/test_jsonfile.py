import os

import pytest

from reticle.base.errors import ReticleError
from reticle.files.jsonfile import read_json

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
    "nested too deeply": b"[" * 5000 + b"//",
    "only up to 64 KB": b"[" + b"1," * 40_000 + b"'a']",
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
