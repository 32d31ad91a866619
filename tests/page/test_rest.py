"""A claim that is not met gets its no at once only where nothing could still meet it."""

import time

import pytest

from tests.support.driving import button, text

pytestmark = pytest.mark.one_python

LATE = 1500  # Longer than own work is waited for.
WORKER = f"setTimeout(() => postMessage(1), {LATE})"
FADE_IN = (
    f"<style>@keyframes in {{ to {{ opacity: 1 }} }} b {{ opacity: 0; animation: in 1ms {LATE}ms forwards }}</style>"
)
COMES_BY_ITSELF = {
    "a long timer": button(f"setTimeout(() => say('Done'), {LATE})"),
    "a timer from before the action": button(script=f"setTimeout(() => say('Done'), {2 * LATE})"),
    "a timer with a string": button(f"setTimeout('say(`Done`)', {LATE})"),
    "an abort signal": button(f"(window.signal = AbortSignal.timeout({LATE})).onabort = () => say('Done')"),
    "a standing loop of frames": button(
        f"due = performance.now() + {LATE}",
        script="let due = Infinity; (function loop(now) { now > due ? say('Done') : requestAnimationFrame(loop) })(0)",
    ),
    "a worker": button(script=f"new Worker(URL.createObjectURL(new Blob(['{WORKER}']))).onmessage = () => say('Done')"),
    "a picture": button(f"out.innerHTML = `<img src='/api/slow?delay={LATE}' onerror='say(\"Done\")'>`"),
    "an animation in a shadow root": button(f"out.attachShadow({{mode: 'closed'}}).innerHTML = '{FADE_IN}<b>Done</b>'"),
    "a frame": button(
        html=f"<iframe hidden srcdoc='<script>setTimeout(() => parent.out.append(`Done`), {LATE})</script>'></iframe>"
    ),
    "a refresh tag": button("location = '/tag'"),
    "a refresh header": button("location = '/header'"),
}
OTHER_PAGES = {"/tag": "<meta http-equiv=refresh content='1;/done'>Wait", "/header": "Wait", "/done": "Done"}


@pytest.mark.parametrize("cause", COMES_BY_ITSELF)
def test_what_comes_after_own_work_is_still_waited_for(driver, cause):
    driver.site.headers["/header"] = {"Refresh": "1;/done"}
    driver.open(COMES_BY_ITSELF[cause], OTHER_PAGES)
    assert driver.prove(text("Done"))["verified"] == "yes"


def test_a_page_at_rest_gets_its_no_without_the_timeout_and_with_the_same_hint(driver):
    driver.open(button("await (await post('/api/save')).json(); say('Saved'); setTimeout(() => {}, 600_000)"))
    began = time.monotonic()
    verdict = driver.prove(text("Saved it"), timeout_ms=45_000)
    assert time.monotonic() - began < 45
    assert (verdict["verified"], verdict["because"]) == (
        "no",
        driver.wait_for(predicate=text("Saved it"), timeout_ms=0)["because"],
    )
