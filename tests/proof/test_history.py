"""The history's file: bounded, shared, whole after a kill, and readable by later releases."""

import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from reticle.base.errors import ReticleError
from reticle.proof import history
from reticle.proof.history import Entry, History, Ran
from tests.support.waiting import until

WRITER = """
import itertools, sys
from reticle.proof.history import Entry, History
kept = History("/shop")
for number in itertools.count():
    kept.add(Entry(action=sys.argv[1], claim=str(number), says="x" * 500, page="/", verified="yes"), "")
"""


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("RETICLE_STATE_DIR", str(tmp_path / "state"))


def test_it_keeps_the_newest_verdicts_and_pictures():
    kept = History("/shop")
    for number in range(2 * history.MAX_VERDICTS + 50):
        last = kept.add(Entry(action="a", claim=str(number), says="", page="/", verified="yes"), "")
    for verdict in range(last - history.MAX_PICTURES, last + 1):
        kept.add_picture(verdict, b"jpeg")
    entries = kept.entries()
    assert len(entries) <= history.MAX_VERDICTS and entries[-1].claim == str(number)
    assert (kept.picture(last), kept.picture(last - history.MAX_PICTURES)) == (b"jpeg", None)
    assert history.path_of("/shop").stat().st_mode & 0o077 == 0


@pytest.mark.process
def test_it_is_whole_after_its_writer_is_killed():
    writer = subprocess.Popen([sys.executable, "-c", WRITER, "one"])
    try:
        until(lambda: len(History("/shop").entries()) > 50, "some verdicts")
    finally:
        writer.send_signal(signal.SIGKILL)
        writer.wait()
    numbers = [int(entry.claim) for entry in History("/shop").entries()]
    assert numbers == list(range(numbers[0], numbers[-1] + 1))


def test_a_file_of_format_1_opens_whole_and_a_newer_one_is_left_alone():
    path = history.path_of("/shop")
    path.parent.mkdir()
    db = sqlite3.connect(str(path))
    db.executescript(Path(__file__).with_name("history-1.sql").read_text())
    (entry,) = History("/shop").entries()
    assert (entry.says, entry.wrote, entry.ran) == ("Save.", {"note": {"insert": 1}}, {"s1": Ran([2], [], [1])})
    assert History("/shop").source("s1").runnable == [1, 2]
    db.executescript("PRAGMA user_version = 2")
    with pytest.raises(ReticleError, match="newer reticle"):
        History("/shop").entries()
