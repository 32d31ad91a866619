"""What the slower claims take: one that is wrong, beside one that is right, and `persists`, beside a page load."""

from benchmarks._measure import ORDER, SAVE, median_ms, modules, report
from tests.support.driving import Driver, text

TIMES = 11


def main(_arguments):
    def prove(claim, verified):
        verdict = driver.prove(claim, SAVE, timeout_ms=4000)
        assert verdict["verified"] == verified, verdict

    with Driver() as driver:
        driver.open(ORDER)
        right = median_ms(lambda number: prove(text(f"Saved {number}."), "yes"), TIMES)
        wrong = median_ms(lambda _: prove(text("Deleted"), "no"), TIMES)
        report("A click with a claim that is right, and one that is wrong", f"{right:.0f} ms, {wrong:.0f} ms")
        for count in (1, 30):
            driver.open(*modules(count))
            load = median_ms(lambda _: driver.navigate(reload=True), TIMES)
            claim = {"kind": "persists", "predicate": text("All loaded")}
            persists = median_ms(lambda _, claim=claim: expect_yes(driver.assert_(predicate=claim)), TIMES)
            figures = f"{load:.0f} ms, {persists:.0f} ms ({persists / load:.2f} times)"
            report(f"A page of {count + 1} files: a load, persists", figures)
    return 0


def expect_yes(verdict):
    assert verdict["verified"] == "yes", verdict
