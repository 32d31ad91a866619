"""How long chromedriver runs, and so how long its port can be open, while a local Chromium starts."""

import json
import statistics
import time

import psutil

from benchmarks._measure import ORDER, report
from tests.support.sandbox import Sandbox, is_alive
from tests.support.site import Site

STARTS = 10
_POLL_SECONDS = 0.002


def wait_for_driver(sandbox):
    """Return the driver, as soon as the daemon has noted that it started one."""
    while True:
        for record in sandbox.state.glob("browsers/*.json"):
            started = json.loads(record.read_text())["processes"]
            if started:
                return psutil.Process(started[0]["pid"])
        time.sleep(_POLL_SECONDS)


def drivers_life_ms(url):
    with Sandbox() as sandbox:
        sandbox.mcp("--drive", url)
        driver = wait_for_driver(sandbox)
        began = time.perf_counter()
        while is_alive(driver):
            time.sleep(_POLL_SECONDS)
        return (time.perf_counter() - began) * 1000


def main(_arguments):
    with Site({"/": ORDER}) as site:
        times = [drivers_life_ms(site.url) for _ in range(STARTS)]
    report("The driver's life", f"{statistics.median(times):.0f} ms, at most {max(times):.0f} ms")
