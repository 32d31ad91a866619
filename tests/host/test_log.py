import json
import subprocess
import sys

import pytest

from reticle.host import log

WRITER = """
import sys
from reticle.host import log
log.write_to("proxy", 1)
for number in range(int(sys.argv[1])):
    log.event("line {of} text", number=number, text="a\\nb" + "x" * 1000)
"""


def write_at_once(writers, lines):
    running = [subprocess.Popen([sys.executable, "-c", WRITER, str(lines)]) for _ in range(writers)]
    assert [writer.wait(60) for writer in running] == [0] * writers


@pytest.mark.process
def test_several_writers_lose_no_line_across_a_rotation(state_dir):
    write_at_once(writers=4, lines=400)
    files = [state_dir / "proxy-1.log.1", state_dir / "proxy-1.log"]
    entries = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    assert len({(entry["pid"], entry["number"]) for entry in entries}) == len(entries) == 1600
    assert {entry["event"] for entry in entries} == {"line {of} text"}


@pytest.mark.process
def test_the_log_is_capped(state_dir):
    write_at_once(writers=1, lines=4000)
    assert sum(path.stat().st_size for path in state_dir.iterdir()) < 2.1 * log.MAX_BYTES


@pytest.mark.process
def test_a_log_that_cannot_be_written_is_no_failure(state_dir):
    (state_dir / "proxy-1.log").mkdir(parents=True)
    write_at_once(writers=1, lines=1)
