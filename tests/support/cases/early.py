"""A library's timers and animations are run early once the claim is met. The verdict is the one that waiting gives."""

from tests.support.cases._case import Case
from tests.support.driving import button, text

LIBRARY = "/node_modules/kit.js"
FAIL = "post('/api/save?status=500')"
# The library hears the click itself, so none of the app's code is on the stack of its timers.
DEBOUNCE = """go.addEventListener("click", () => {
  const began = CLOCK;
  const expired = () => (CLOCK - began < 400 ? AGAIN : onQuiet());
  setTimeout(expired, 400);
});"""
RIPPLE = """go.addEventListener("click", () => setTimeout(() => {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = onRippleEnd;
  port2.postMessage(0);
}, 550));"""
THROTTLE = """let last = 0;
go.addEventListener("click", () => {
  if (Date.now() - last < 300) return;
  last = Date.now();
  setTimeout(() => (window.isOver = Date.now() - last >= 300), 310);
  say(`${++count} in cart`);
});"""
THROTTLED = button(script="count = 0") + f"<script src={LIBRARY}></script>", {LIBRARY: THROTTLE}
FADING = "<style>@keyframes out{to{opacity:0}} .out{animation:out .8s forwards}</style><p id=bar>Bar</p>"


def with_library(source, script, verified, says="", html="", **more):
    page = button("say('Saved')", html, script) + f"<script src={LIBRARY}></script>"
    return Case(page, text("Saved"), verified, says, {LIBRARY: source}, **more)


def debounce(clock, again="setTimeout(expired, 400 - (CLOCK - began))"):
    source = DEBOUNCE.replace("AGAIN", again).replace("CLOCK", clock)
    return with_library(source, f"onQuiet = () => {FAIL}", "no", "500", one_browser=clock != "Date.now()")


CASES = {
    "a_librarys_debounce_that_ends_in_a_failed_write_is_no": debounce("Date.now()"),
    "so_is_one_that_reads_a_clock_that_is_not_put_forward": debounce("+new Date()"),
    "so_is_one_that_gives_up_if_it_is_early": debounce("performance.now()", again="null"),
    "so_is_one_that_sleeps_twice_and_then_makes_a_date": with_library(
        """const nap = (ms) => new Promise((wake) => setTimeout(wake, ms));
        go.addEventListener("click", async () => {
          const began = new Date();
          await nap(300);
          await nap(200);
          if (new Date() - began > 490) onQuiet();
        });""",
        f"onQuiet = () => {FAIL}",
        "no",
        "500",
        one_browser=True,
    ),
    "a_ripple_whose_end_sets_off_a_failed_write_is_no": with_library(
        RIPPLE, f"onRippleEnd = () => {FAIL}", "no", "500"
    ),
    "a_ripple_whose_end_sets_off_a_good_write_is_yes": with_library(
        RIPPLE, "onRippleEnd = () => post('/api/save')", "yes", one_browser=True
    ),
    "a_librarys_timers_keep_their_order": with_library(
        """go.addEventListener("click", () => {
          setTimeout(() => (order.push(1), setTimeout(() => order.push(3), 500)), 600);
          setTimeout(() => order.push(2), 1000);
          setTimeout(() => setTimeout(() => order.join() === "1,2,3" || fail(), 600), 700);
        });""",
        "order = []",
        "yes",
        one_browser=True,
    ),
    "a_long_timer_that_would_have_run_meanwhile_does": with_library(
        'go.addEventListener("click", () => setTimeout(() => setTimeout(() => {}, 900), 900));',
        f'go.addEventListener("click", () => setTimeout(() => {FAIL}, 1010));',
        "no",
        "500",
        one_browser=True,
    ),
    "a_librarys_timeout_does_not_beat_a_request_that_is_in_time": with_library(
        """go.addEventListener("click", async () => {
          const timeout = setTimeout(() => fail(), 1000);
          await fetch("/api/items?delay=100");
          clearTimeout(timeout);
        });""",
        "",
        "yes",
        one_browser=True,
    ),
    "a_failed_write_at_the_end_of_a_scripts_animation_in_a_shadow_root_is_no": Case(
        button(
            f"say('Saved'); host.shadowRoot.firstChild.animate({{ opacity: 0 }}, 300).onfinish = () => {FAIL}",
            "<div id=host></div>",
            "host.attachShadow({ mode: 'open' }).innerHTML = '<p>Bar</p>'",
        ),
        text("Saved"),
        "no",
        "500",
    ),
    "an_animation_whose_end_sets_off_a_failed_write_is_no": Case(
        button("say('Saved'); bar.className = 'out'", FADING, f"bar.onanimationend = () => {FAIL}"),
        text("Saved"),
        "no",
        "500",
    ),
    "so_is_one_that_ends_before_a_librarys_timer_would_cancel_it": with_library(
        """go.addEventListener("click", () => {
          bar.animate({ opacity: 0.5 }, 100).onfinish = onEnd;
          setTimeout(() => bar.getAnimations().forEach((each) => each.cancel()), 1000);
        });""",
        f"onEnd = () => {FAIL}",
        "no",
        "500",
        "<p id=bar>Bar</p>",
        one_browser=True,
    ),
}
