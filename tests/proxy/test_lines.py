from hypothesis import given
from hypothesis import strategies as st

from reticle.proxy.lines import LineSplitter

LIMIT = 6


@given(st.lists(st.text(alphabet="ab \r\n").map(str.encode)))
def test_lines_do_not_depend_on_how_the_bytes_arrive(chunks):
    splitter = LineSplitter(LIMIT)
    found = [line for chunk in [*chunks, b"\n"] for line in splitter.feed(chunk)]
    lines = b"".join(chunks).split(b"\n")
    assert found == [None if len(line) > LIMIT else line for line in lines if line.strip() or len(line) > LIMIT]


def test_a_long_line_is_refused_before_it_ends_and_only_once():
    splitter = LineSplitter(LIMIT)
    assert splitter.feed(b"x" * 7) == [None]
    assert splitter.feed(b"x" * 70) == []
    assert splitter.feed(b"x\nok\n") == [b"ok"]
