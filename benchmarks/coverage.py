"""What coverage and the history cost: a proved click, a Python request, and the answers for a diff of 2,000 lines."""

import http.client
import json
import os
import statistics
import subprocess
import sys
from unittest import mock

import gevent

from benchmarks._measure import ORDER, median_ms, prove_click, report, timed
from reticle.backend.traces.units import Units
from reticle.engine.commands.act import Act
from reticle.model.result import Result
from reticle.model.verdict import YES, Reason, Verdict
from reticle.page.refs import RefNumbers
from reticle.proof.history import History
from reticle.settings import Settings
from reticle.workspace.project import Project
from tests.backend.test_coverage import start_repository
from tests.backend.test_server import flask_in
from tests.support.driving import CLEAN, Driver, all_of, net, text
from tests.support.ports import free_port
from tests.support.sandbox import RETICLE, Sandbox
from tests.support.waiting import until

CLICKS, REQUESTS, FUNCTIONS, GATES = 150, 500, 250, 11


def medians(works, times):
    rounds = [[timed(work, number)[0] for work in works] for number in range(1, times + 1)]
    without, measured = (statistics.median(column) for column in zip(*rounds))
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


def time_the_gate(sandbox):
    event = json.dumps({"hook_event_name": "Stop", "cwd": str(sandbox.project)})
    runs = [timed(sandbox.run, "gate", stdin=event) for _ in range(GATES)]
    assert "not proved" in runs[0][1].stdout, runs[0]  # A gate that fails is quick, and says nothing.
    report("`reticle gate` on that diff", f"{statistics.median(took for took, _ in runs):.0f} ms")


def time_the_history():
    """Time the keeping of a yes, around a click that does nothing."""
    claim = all_of(net("/api/save", status=200, count=1), text("Saved"), CLEAN)
    click = Act.parse({"target": {"role": "button", "name": "Save"}, "action": "click", "until": claim}, "a click")
    result = Result(verdict=Verdict(YES, Reason("it was saved")))
    with Sandbox() as sandbox, mock.patch.dict(os.environ, sandbox.env, clear=True):
        project = Project(RefNumbers(sandbox.tmp / "refs"), Units())
        project.tab("idle")
        (page,) = project.tab_pages()
        keeper = project.keeper(Settings(project=str(sandbox.project)))

        def keep(_number):
            keeper.run_and_keep(page, click, lambda: result)
            gevent.sleep(0)  # What it spawned begins.

        took = median_ms(keep, CLICKS)
        keeper.close()
        assert len(History(str(sandbox.project)).entries()) == CLICKS  # It logs its failures, and raises none.
    report("The history's part of a proved click", f"{took:.2f} ms")


def main(_arguments):
    time_the_history()
    with Driver() as plain, Driver("--coverage") as measured:
        for driver in (plain, measured):
            driver.open(ORDER)
        clicks = [lambda number, driver=driver: prove_click(driver.client, number) for driver in (plain, measured)]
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
        measured.open(ORDER + "<script src=/big.js></script>", {"/big.js": script})
        prove_click(measured.client, 1)
        took, found = timed(measured.coverage)
        report(f"A diff of {8 * FUNCTIONS:,} lines", f"{took:.0f} ms, {len(found['ran'])} spans ran")
        time_the_gate(measured.sandbox)
