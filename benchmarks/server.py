"""What reading the app's server costs: `reticle run`'s start and memory, a healthy click, a failed one, and a flood."""

import statistics
import subprocess
import sys

import psutil

from benchmarks._measure import SAVE, median_ms, megabytes, report, timed
from tests.support.driving import Driver, net
from tests.support.ports import free_port
from tests.support.sandbox import RETICLE
from tests.support.waiting import until

PAGE = """<label>Note <input id=note></label>
<button onclick="fetch('/api/notes', {method: 'POST', body: note.value})">Save</button>"""
SERVER = f"""import sys
from flask import Flask, request

app = Flask(__name__)
app.get("/", endpoint="page")(lambda: {PAGE!r})
app.post("/api/notes")(lambda: ({{b"Milk": "Saved"}}[request.data], 201))
app.run(port=int(sys.argv[1]))
"""
CLICKS, FLOOD_LINES = 150, 1_000_000
FLOOD = f"for n in range({FLOOD_LINES}): print('INFO request', n, 'took 3 ms')"


def start(driver, *command):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(command, env=driver.sandbox.env, cwd=str(driver.sandbox.project), **quiet)


def serve(driver, *wrapper):
    port = free_port()
    (driver.sandbox.project / "server.py").write_text(SERVER)
    process = start(driver, *wrapper, sys.executable, "server.py", str(port))
    until(
        lambda: not driver.client.call("reticle_navigate", url=f"http://127.0.0.1:{port}")["result"].get("isError"),
        "the server",
    )
    return process


def save(driver, verified):
    verdict = driver.prove(net("/api/notes", status=201), SAVE)
    assert verdict["verified"] == verified, verdict


def compare(name, drivers, note, verified, times):
    for driver in drivers:
        driver.do({"label": "Note"}, "fill", value=note)
    rounds = [[timed(save, driver, verified)[0] for driver in drivers] for _ in range(times)]
    report(f"{name}: without, with", ", ".join(f"{statistics.median(column):.1f} ms" for column in zip(*rounds)))


def main(_arguments):
    run = [*RETICLE, "run", "--"]
    with Driver() as deaf, Driver() as hearing:
        starts = [
            median_ms(lambda _, prefix=prefix: start(hearing, *prefix, "true").wait(), 15) for prefix in ([], run)
        ]
        report("What run adds to a command's start and end", f"{starts[1] - starts[0]:.0f} ms")
        serve(deaf)
        wrapper = serve(hearing, *run)
        compare("A healthy proved click", (deaf, hearing), "Milk", "yes", CLICKS)
        compare("A failed one", (deaf, hearing), "Unknown", "no", 20)
        parent = psutil.Process(wrapper.pid)
        own = [parent, *(child for child in parent.children() if "server.py" not in child.cmdline()[:2])]
        report(f"The memory of run's {len(own)} processes", f"{sum(map(megabytes, own)):.1f} MB")
        took, _ = timed(start(hearing, *run, sys.executable, "-c", FLOOD).wait)
        report("A flood passes through run at", f"{FLOOD_LINES / took * 1000:,.0f} lines a second")
        report("The next failed click", f"{timed(save, hearing, 'no')[0]:.0f} ms")
        report("The daemon's memory after it", f"{megabytes(hearing.sandbox.daemon()):.1f} MB")
