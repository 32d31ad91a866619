import subprocess
import sys

import psutil
import pytest

from reticle.host import processes
from tests.support.sandbox import is_alive

PARENT = """
import subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "input()"])
print(child.pid, flush=True)
child.wait()
"""


@pytest.fixture
def family(process):
    with subprocess.Popen([sys.executable, "-c", PARENT], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        yield psutil.Process(parent.pid), psutil.Process(int(parent.stdout.readline()))


@pytest.mark.parametrize(
    "change", [{"sinceBoot": "earlier+1"}, {"started": None}, {"user": "someone else"}, {"pid": "1"}]
)
def test_a_process_that_is_not_the_recorded_one_is_left_alone(family, change):
    assert not processes.end_process({**processes.identify(family[0].pid), **change})
    assert all(map(is_alive, family))


@pytest.mark.parametrize("tree", [True, False])
def test_the_recorded_process_is_ended_with_or_without_its_children(family, tree):
    identity = processes.identify(family[0].pid)
    assert processes.end_process(identity, tree)
    assert not processes.is_running(identity)
    assert [is_alive(process) for process in family] == [False, not tree]


def test_a_process_is_still_known_after_the_clock_was_stepped(family):
    identity = processes.identify(family[0].pid)
    assert processes.is_running({**identity, "started": identity["started"] - 3600})


def test_a_record_of_an_older_version_goes_by_its_start_time(family):
    identity = processes.identify(family[0].pid)
    del identity["sinceBoot"]
    assert processes.is_running(identity) and not processes.is_running({**identity, "started": 1.0})
