"""The link under load and faults: start-up, 5,000 pipelined calls, 50 daemon kills, 10 editors at once.

Every call is `reticle_sessions`, which needs no browser. Exits 1 if a call was lost, doubled or failed.
"""

import json
import random
import statistics
import threading
import time

import psutil

from tests.support.client import failed
from tests.support.sandbox import Sandbox

TOOL = "reticle_sessions"
LAUNCHES, ROUND_TRIPS, PIPELINED, KILLS, EDITORS = 9, 1000, 5000, 50, 10


class Tally:
    """The calls of one run, checked once their proxy has ended and no late reply can come."""

    def __init__(self):
        self.calls = self.lost = self.doubled = self.failed = 0

    def close(self, client, ids):
        client.finish()
        answers = [client.responses_to(id) for id in ids]
        self.calls += len(ids)
        self.lost += sum(not responses for responses in answers)
        self.doubled += sum(len(responses) > 1 for responses in answers)
        self.failed += sum(any(map(failed, responses)) for responses in answers)


def report(name, figure):
    print(f"{name:52}{figure}", flush=True)


def ms_since(start):
    return (time.perf_counter() - start) * 1000


def spread(times):
    return f"{statistics.median(times):.1f} ms (worst {max(times):.1f})"


def megabytes(pid):
    return f"{psutil.Process(pid).memory_info().rss / 2**20:.1f} MB"


def launch(sandbox):
    """Return the times to the tool list and to the first result."""
    start = time.perf_counter()
    client = sandbox.mcp()
    client.request("tools/list")
    listed = ms_since(start)
    client.tool(TOOL)
    answered = ms_since(start)
    client.finish()
    return listed, answered


def start_up():
    runs = {"cold": [], "warm": []}
    for _ in range(LAUNCHES):
        with Sandbox() as sandbox:
            runs["cold"].append(launch(sandbox))
            time.sleep(1)  # An editor is not reopened while its daemon is still loading.
            runs["warm"].append(launch(sandbox))
    for kind, times in runs.items():
        report(f"Launch to tool list, {kind} daemon", spread([listed for listed, _ in times]))
        report(f"Launch to first result, {kind} daemon", spread([answered for _, answered in times]))


def timed_call(client, ids):
    start = time.perf_counter()
    ids.append(client.start_call(TOOL))
    client.response_to(ids[-1])
    return ms_since(start)


def load(tally):
    with Sandbox() as sandbox:
        client, ids = sandbox.mcp(), []
        client.tool(TOOL)
        time.sleep(1)
        report("One call at a time", spread([timed_call(client, ids) for _ in range(ROUND_TRIPS)]))
        report("  proxy, daemon", f"{megabytes(client.process.pid)}, {megabytes(sandbox.daemon().pid)}")
        for _ in range(3):
            start = time.perf_counter()
            burst = [client.start_call(TOOL) for _ in range(PIPELINED)]
            for id in burst:
                client.response_to(id)
            report(f"{PIPELINED} pipelined calls", f"{ms_since(start):.0f} ms, proxy {megabytes(client.process.pid)}")
            ids += burst
        tally.close(client, ids)


def keep_busy(client, ids, done):
    while not done.is_set():
        burst = [client.start_call(TOOL) for _ in range(20)]
        ids += burst
        client.response_to(burst[-1])


def kills(tally):
    """Recovery runs from the kill to the answer to a call made after it."""
    chance, done, recoveries, memory = random.Random(1), threading.Event(), [], []
    with Sandbox() as sandbox:
        client, ids = sandbox.mcp(), []
        client.tool(TOOL)
        worker = threading.Thread(target=keep_busy, args=(client, ids, done), daemon=True)
        worker.start()
        for _ in range(KILLS):
            time.sleep(chance.uniform(0.02, 0.2))
            sandbox.daemon().kill()
            recoveries.append(timed_call(client, ids))
            memory.append(megabytes(client.process.pid))
        done.set()
        worker.join()
        report(f"Recovery from {KILLS} kills under load", spread(recoveries))
        report(
            f"  proxy after kill 1, {KILLS // 2} and {KILLS}",
            ", ".join([memory[0], memory[KILLS // 2 - 1], memory[-1]]),
        )
        tally.close(client, ids)


def editors(tally):
    with Sandbox() as sandbox:
        start = time.perf_counter()
        clients = [sandbox.launch() for _ in range(EDITORS)]
        for client in clients:
            client.initialize()
        calls = [(client, [client.start_call(TOOL) for _ in range(100)]) for client in clients]
        for client, ids in calls:
            client.response_to(ids[-1])
        daemons = sum("reticle.daemon" in process.cmdline() for process in sandbox.processes())
        report(f"{EDITORS} editors at once, 100 calls each", f"{ms_since(start):.0f} ms, {daemons} daemon")
        sandbox.kill_daemon()
        for client, ids in calls:
            ids += [client.start_call(TOOL) for _ in range(100)]
        for client, ids in calls:
            tally.close(client, ids)


def main(_arguments):
    tally = Tally()
    start_up()
    for run in (load, kills, editors):
        run(tally)
    report("In all", json.dumps(vars(tally)))
    return 1 if tally.lost or tally.doubled or tally.failed else 0
