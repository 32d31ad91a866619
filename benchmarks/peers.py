"""The same work through reticle, Playwright MCP, Chrome DevTools MCP and agent-browser. Needs npm and Chromium.

On a relaunch reticle and agent-browser find their pages warm, and the others start cold.
"""

import json
import statistics
import subprocess
import time

import psutil

from benchmarks import _peers
from benchmarks._measure import FORM, ORDER, median_ms, megabytes, modules, table, timed
from tests.support.sandbox import Sandbox
from tests.support.site import Site

ROUNDS, CLICKS, SNAPSHOTS = 3, 10, 7


def launch(kind, sandbox, site):
    """Return the server, its first snapshot, its tool list, and the milliseconds to each of those two."""
    start = time.perf_counter()
    server = kind(sandbox, site.url)
    tools = server.client.request("tools/list")["result"]["tools"]
    listed = time.perf_counter()
    snapshot = server.first_look()
    return server, snapshot, tools, 1000 * (listed - start), 1000 * (time.perf_counter() - start)


def one_round(kind, site):
    with Sandbox() as sandbox:
        server, _, tools, to_list, to_snapshot = launch(kind, sandbox, site)
        server.client.finish()
        server, snapshot, _, _, again = launch(kind, sandbox, site)
        clicks = [timed(server.prove, snapshot, number) for number in range(1, CLICKS + 1)]
        server.visit("/table")
        looks = [timed(server.look) for _ in range(SNAPSHOTS)]
        assert "Open 99" in looks[0][1]
        ours = [
            process
            for process in sandbox.processes()
            if process.name() not in ("chromium", "chrome", "chrome_crashpad_handler")
        ]
        figures = {
            "Launch to tool list, ms": to_list,
            "Launch to first snapshot, ms": to_snapshot,
            "Relaunch to first snapshot, ms": again,
            "Click and prove, ms": statistics.median(ms for ms, _ in clicks),
            "Click and prove, bytes": len(clicks[0][1].encode()),
            "Snapshot of 100 rows, ms": statistics.median(ms for ms, _ in looks),
            "Snapshot of 100 rows, bytes": len(looks[0][1].encode()),
            "Tool list, bytes": len(json.dumps(tools, separators=(",", ":"))),
            "Memory of the stdio process, MB": megabytes(psutil.Process(server.client.process.pid)),
            "Memory of all but the browser, MB": megabytes(*ours),
        }
        if server.shell_command():
            figures["A snapshot from a shell, ms"] = median_ms(lambda _: from_a_shell(server, sandbox), SNAPSHOTS)
        server.visit("/form")
        form = server.look()
        figures["Fill in ten fields and send them, ms"] = median_ms(
            lambda number: server.fill_in(form, f"Value {number}", f"Saved {number}."), 5
        )
        figures["Load a page of 200 files, ms"] = median_ms(lambda number: load_modules(server, number), 3)
        server.visit("/long")
        figures["Find text in 5,000 rows, ms"] = median_ms(lambda _: server.find("Order 4999"), 3)
        return figures


def load_modules(server, number):
    server.visit(f"/modules?{number}")
    server.find("All loaded")


def from_a_shell(server, sandbox):
    env = {**sandbox.env, **_peers.quiet_environment()}
    assert b"Open 99" in subprocess.check_output(server.shell_command(), env=env, cwd=str(sandbox.project))


def main(_arguments):
    _peers.install()
    page, files = modules(200)
    pages = {"/": ORDER, "/table": table(100), "/long": table(5000), "/form": FORM, "/modules": page, **files}
    with Site(pages) as site:
        _peers.print_table([[one_round(kind, site) for kind in _peers.KINDS] for _ in range(ROUNDS)])
    return 0
