"""Whether cost grows faster than the work: pages of 1,000 and 10,000 rows, and 2,000 actions on one page."""

import contextlib
import statistics
import time

from benchmarks._bare import BareBrowser
from benchmarks._measure import ORDER, median_ms, megabytes, prove_click, report, table, timed
from tests.support.driving import Driver, button, text
from tests.support.site import Site
from tests.support.waiting import until

ACTIONS = 2000


def large_page(driver, rows):
    def first_click(_number):
        driver.open(button("say('Saved')") + table(rows))
        ms, verdict = timed(driver.prove, text("Saved"))
        assert verdict["verified"] == "yes", verdict
        return ms

    report(f"{rows:,} rows: a first click with a text claim", f"{statistics.median(map(first_click, range(3))):.0f} ms")
    last = {"role": "link", "name": f"Open {rows - 1}"}
    report(f"{rows:,} rows: snapshot", f"{median_ms(lambda _: driver.snapshot(), 5):.0f} ms")
    report(f"{rows:,} rows: query by role and name", f"{median_ms(lambda _: driver.query(**last), 5):.0f} ms")
    report(
        f"{rows:,} rows: a text claim", f"{median_ms(lambda _: driver.assert_(predicate=text(last['name'])), 5):.0f} ms"
    )


def renderers(processes):
    """Return the page's renderer and the browser's own, such as the tab that translates BiDi."""
    return [process for process in processes if "--type=renderer" in " ".join(process.cmdline())]


class Weights:
    """Renderers' memory over the second half of the actions. It rises and falls with each collection of garbage."""

    def __init__(self, processes):
        self._samples = {renderer: [] for renderer in renderers(processes)}

    def note(self, number):
        if ACTIONS // 2 < number <= ACTIONS and number % 10 == 0:
            for renderer, samples in self._samples.items():
                samples.append(megabytes(renderer))

    def report(self, name):
        # The page's is the one that was started last.
        *others, page = (
            self._samples[renderer] for renderer in sorted(self._samples, key=lambda renderer: renderer.pid)
        )
        report(f"{name}: the page's renderer, mean and peak", f"{statistics.mean(page):.0f} MB, {max(page):.0f} MB")
        report(f"{name}: the other renderers, mean", f"{sum(map(statistics.mean, others)):.0f} MB")


def many_actions(driver):
    driver.open(ORDER)
    times, weights = [], Weights(driver.sandbox.processes())
    for number in range(1, 3 * ACTIONS // 2 + 1):
        times.append(timed(prove_click, driver.client, number)[0])
        weights.note(number)
        if number in (100, ACTIONS // 2, ACTIONS, 3 * ACTIONS // 2):
            figures = f"{statistics.median(times[-100:]):.1f} ms, {megabytes(driver.sandbox.daemon()):.1f} MB"
            report(f"After {number:,} actions: a click, the daemon", figures)
    weights.report(f"{ACTIONS:,} actions")


def many_bare_clicks():
    with contextlib.closing(Site({"/": ORDER})) as site, BareBrowser(site.url) as browser:
        box = until(lambda: browser.value("window.save?.getBoundingClientRect().toJSON()"), "the button")
        weights = Weights(browser.process.children(recursive=True))
        for number in range(1, ACTIONS + 1):
            browser.click(box)
            while browser.value("note.textContent") != f"Saved {number}.":
                time.sleep(0.005)
            weights.note(number)
        weights.report(f"{ACTIONS:,} bare clicks")


def main(_arguments):
    with Driver() as driver:
        for rows in (1000, 10_000):
            large_page(driver, rows)
    with Driver() as driver:
        many_actions(driver)
    many_bare_clicks()
    return 0
