"""No yes on what was not seen, each beside the healthy page that looks most like it."""

from tests.support.cases._case import Case, late_failure, never
from tests.support.driving import all_of, button, element, net, text

SAVE_AS = (
    'Object.assign(document.createElement("a"), {download: "orders.csv", href: URL.createObjectURL(file)}).click()'
)
ORDERS = {"kind": "download", "name": "orders.csv"}
DRAWING = "<canvas id=pad width=120 height=30></canvas>"
USABLE = all_of(text("Ready"), element({"role": "button", "name": "Pay"}, state="usable"))
CLEAR_BAR = '<div style="position:fixed;inset:auto 0 0;height:60px"></div>'
PAY = '<button style="position:absolute;top:calc(100vh - 40px)">Pay</button>'
FAR_PAY = '<div style="position:relative;margin-top:200vh"><button>Pay</button>{}</div>'
NOT_DECLINED = all_of(text("Ready"), text("Card declined", absent=True))
RETYPING = 'const real = fetch; fetch = async (...all) => (await real(...all), new Response("<p>", {headers: {"Content-Type": "text/html"}}));'


def ready(html, script=""):
    return button('say("Ready")', html, script)


CASES = {
    "a_download_of_an_error_is_unknown": Case(
        button(f'const file = await (await fetch("/api/export?status=500")).blob(); {SAVE_AS}'), ORDERS, "unknown", "500", needs="no tab"
    ),
    "one_of_a_later_answer_is_yes": Case(
        button(f'await fetch("/api/me?status=404"); const file = await (await fetch("/api/export")).blob(); {SAVE_AS}'), ORDERS, "yes", "orders.csv", needs="no tab"
    ),
    "a_control_that_cannot_scroll_from_under_a_clear_bar_is_not_usable": never(ready(PAY + CLEAR_BAR), USABLE, "covered"),
    "one_that_can_is": Case(ready(PAY + CLEAR_BAR + '<div style="height:300vh"></div>'), USABLE, "yes", "usable"),
    "nor_is_one_under_a_clear_box_below_the_fold": never(ready(FAR_PAY.format('<i style="position:absolute;inset:0"></i>')), USABLE, "covered"),
    "though_below_the_fold_alone_it_is": Case(ready(FAR_PAY.format("")), USABLE, "yes", "usable"),
    "text_that_a_small_canvas_drew_is_not_absent": Case(
        ready(DRAWING, 'pad.getContext("2d").fillText("Card declined", 0, 20)'), NOT_DECLINED, "unknown", "canvas", at_timeout=True
    ),
    "but_other_text_is": Case(ready(DRAWING, 'pad.getContext("2d").fillText("Sales", 0, 20)'), NOT_DECLINED, "yes", "does not show"),
    "nor_is_text_absent_beside_a_small_closed_root": Case(
        ready("<div><template shadowrootmode=closed><p>Card declined</p></template></div>"), NOT_DECLINED, "unknown", "closed shadow root", at_timeout=True
    ),
    "though_it_is_beside_an_empty_box": Case(ready('<div style="height:30px"></div>'), NOT_DECLINED, "yes", "does not show"),
    "a_write_after_a_view_transition_is_no": late_failure("document.startViewTransition(() => {}).finished.then(fail)"),
    "a_wrapper_that_changes_the_type_gives_the_answer": never(button('await post("/api/save")', script=RETYPING), net("/api/save", contentType="json"), "text/html"),
    "a_watcher_that_throws_is_a_gap": Case(
        button('say("Saved"); post("/api/save", new Hostile)', script="class Hostile extends FormData { [Symbol.iterator]() { throw 0 } }"), text("Saved"), "unknown", "dropped"
    ),
}  # fmt: skip
