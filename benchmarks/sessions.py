"""A click through a loopback Grid beside a local one, 8 leases at once, and the daemon's memory over 100 leases."""

import statistics
from concurrent.futures import ThreadPoolExecutor

from benchmarks._measure import ORDER, megabytes, prove_click, report, timed
from tests.support.driving import GO, Driver, button, text
from tests.support.grid import Grid

CLICKS, AT_ONCE, CLICKS_EACH, LEASES = 60, 8, 20, 100
EVERY_THIRD_FAILS = button(
    "await post(`/api/save?status=${++n % 3 ? 200 : 500}`); say(`Saved ${n}.`)", script="let n = 0;"
)


def grid_beside_local():
    with Grid() as grid, Driver() as local, Driver("--grid", grid.url) as remote:
        for driver in (local, remote):
            driver.open(ORDER)
        pairs = [
            [timed(prove_click, driver.client, number)[0] for driver in (local, remote)]
            for number in range(1, CLICKS + 1)
        ]
    here, there = (statistics.median(times) for times in zip(*pairs))
    report("A proved click: local, through the Grid", f"{here:.1f} ms, {there:.1f} ms ({there / here:.2f} times)")


def wrong_verdicts(sandbox, url):
    """One editor's worth of clicks, in a lease of its own."""
    client = sandbox.mcp()
    step = {
        "target": GO,
        "action": "click",
        "sessionId": client.tool("reticle_lease", action="acquire", url=url)["sessionId"],
    }
    verdicts = {
        n: client.tool("reticle_act_and_wait", step, until=text(f"Saved {n}.")) for n in range(1, CLICKS_EACH + 1)
    }
    client.tool("reticle_lease", action="release", sessionId=step["sessionId"])
    return sum(verdict["verified"] != ("yes" if n % 3 else "no") for n, verdict in verdicts.items())


def main(_arguments):
    grid_beside_local()
    with Driver() as driver:
        url = driver.open(EVERY_THIRD_FAILS)["url"]
        with ThreadPoolExecutor(AT_ONCE) as pool:
            wrong = sum(pool.map(lambda _: wrong_verdicts(driver.sandbox, url), range(AT_ONCE)))
        report(f"{AT_ONCE} leases at once: wrong verdicts", f"{wrong} of {AT_ONCE * CLICKS_EACH}")
        for number in range(1, LEASES + 1):
            driver.lease(action="release", sessionId=driver.lease(action="acquire", url=url)["sessionId"])
            if number in (10, LEASES // 2, LEASES):
                report(f"The daemon after {number} leases", f"{megabytes(driver.sandbox.daemon()):.1f} MB")
    return int(wrong > 0)
