"""Whether time and memory stay flat over 30,000 proved clicks, with the history and the tracer on. Takes a count."""

import shlex
import statistics
import sys

from benchmarks._measure import ORDER, SAVE, megabytes, report, timed
from tests.support.driving import Driver, all_of, text
from tests.support.ports import free_port

CLICKS, WINDOW, REPORTS = 30_000, 500, 6
APP = f"""import sqlite3
from flask import Flask

app = Flask(__name__)
db = sqlite3.connect("orders.db", check_same_thread=False)
db.executescript("PRAGMA synchronous = OFF; CREATE TABLE orders (id INTEGER PRIMARY KEY)")

@app.route("/")
def page():
    return {ORDER!r}

@app.route("/api/save", methods=["POST"])
def save():
    with db:
        db.execute("INSERT INTO orders DEFAULT VALUES")
    return {{"saved": True}}
"""


def prove(driver, number):
    claim = all_of(text(f"Saved {number}."), {"kind": "db", "table": "orders", "op": "insert", "count": 1})
    verdict = driver.prove(claim, SAVE)
    assert verdict["verified"] == "yes", verdict


def main(arguments):
    clicks, port = int(arguments[0]) if arguments else CLICKS, free_port()
    with Driver() as driver:
        sandbox = driver.sandbox
        (sandbox.project / "app.py").write_text(APP)
        command = f"{shlex.quote(sys.executable)} -m flask run --port {port}"
        driver.client = sandbox.mcp("--drive", f"http://127.0.0.1:{port}", "--app", command)
        driver.snapshot()
        (server,) = sandbox.processes(lambda process: process.cmdline()[1:3] == ["-m", "flask"])
        times = []
        for number in range(1, clicks + 1):
            times.append(timed(prove, driver, number)[0])
            if number == WINDOW or number % (clicks // REPORTS) == 0:
                on_disk = sum(file.stat().st_size for file in sandbox.state.rglob("*") if file.is_file()) / 2**20
                memory = f"{megabytes(sandbox.daemon()):.1f} MB, {megabytes(server):.1f} MB, {on_disk:.1f} MB"
                figures = f"{statistics.median(times[-WINDOW:]):.1f} ms, {memory}"
                report(f"After {number:,}: a click, the daemon, the app, the disk", figures)
    return 0
