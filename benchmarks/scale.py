"""Whether cost grows faster than the work: pages of 1,000 and 10,000 rows, and 2,000 actions on one page."""

import statistics

from benchmarks._measure import ORDER, median_ms, megabytes, prove_click, report, table, timed
from tests.support.driving import Driver, text

ACTIONS = 2000


def large_page(driver, rows):
    driver.open(table(rows))
    last = {"role": "link", "name": f"Open {rows - 1}"}
    report(f"{rows:,} rows: snapshot", f"{median_ms(lambda _: driver.snapshot(), 5):.0f} ms")
    report(f"{rows:,} rows: query by role and name", f"{median_ms(lambda _: driver.query(**last), 5):.0f} ms")
    report(
        f"{rows:,} rows: a text claim", f"{median_ms(lambda _: driver.assert_(predicate=text(last['name'])), 5):.0f} ms"
    )


def many_actions(driver):
    driver.open(ORDER)
    times = []
    for number in range(1, 3 * ACTIONS // 2 + 1):
        times.append(timed(prove_click, driver.client, number)[0])
        if number in (100, ACTIONS // 2, ACTIONS, 3 * ACTIONS // 2):
            figures = f"{statistics.median(times[-100:]):.1f} ms, {megabytes(driver.sandbox.daemon()):.1f} MB"
            report(f"After {number:,} actions: a click, the daemon", figures)


def main(_arguments):
    with Driver() as driver:
        for rows in (1000, 10_000):
            large_page(driver, rows)
    with Driver() as driver:
        many_actions(driver)
    return 0
