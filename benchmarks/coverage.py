"""What measuring costs: a proved click, a Python request, and the answer for a diff of 2,000 lines."""

import http.client
import statistics
import subprocess
import sys

from benchmarks._measure import ORDER, prove_click, report, timed
from tests.backend.test_coverage import start_repository
from tests.backend.test_server import flask_in
from tests.support.driving import Driver
from tests.support.ports import free_port
from tests.support.sandbox import RETICLE
from tests.support.waiting import until

CLICKS, REQUESTS, FUNCTIONS = 150, 500, 250


def medians(works, times):
    rounds = [[timed(work, number)[0] for work in works] for number in range(1, times + 1)]
    without, measured = (statistics.median(each) for each in zip(*rounds))
    return f"{without:.2f} ms, {measured:.2f} ms ({measured / without:.2f} times)"


def get(port):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    try:
        connection.request("GET", "/")
        return connection.getresponse().read()
    except OSError:
        return None
    finally:
        connection.close()


def serve(sandbox, *flags):
    port, quiet = free_port(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    command = [*RETICLE, "run", *flags, "--", sys.executable, "-m", "flask", "run", "--port", str(port)]
    subprocess.Popen(command, env=sandbox.env, cwd=str(sandbox.project), **quiet)
    until(lambda: get(port), "the server")
    return lambda _: get(port)


def main(_arguments):
    with Driver() as plain, Driver("--coverage") as measured:
        for driver in (plain, measured):
            driver.open(ORDER)
        clicks = [lambda number, it=it: prove_click(it.client, number) for it in (plain, measured)]
        report("A proved click: without, with", medians(clicks, CLICKS))
        project = measured.sandbox.project
        start_repository(measured.sandbox)
        flask_in(project)
        script = "".join(f"function f{n}(a) {{\n  if (a) return {n};\n}}\nf{n}({n % 2});\n" for n in range(FUNCTIONS))
        (project / "big.js").write_text(script)
        (project / "big.py").write_text(
            "".join(f"def f{n}(a):\n    if a:\n        return {n}\nf{n}({n % 2})\n" for n in range(FUNCTIONS))
        )
        with (project / "app.py").open("a") as app:
            app.write("import big\n")
        report(
            "A Flask request: without, with",
            medians([serve(measured.sandbox), serve(measured.sandbox, "--coverage")], REQUESTS),
        )
        measured.open("<script src=/big.js></script>", {"/big.js": script})
        took, found = timed(measured.coverage)
        report(f"A diff of {8 * FUNCTIONS:,} lines", f"{took:.0f} ms, {len(found['ran'])} spans ran")
