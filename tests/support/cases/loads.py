"""Pages that load, and frames."""

from tests.support.cases._case import SAVE, SAVED, Case, never
from tests.support.driving import all_of, button, net, text

CARD = {"/card": button('await post("/api/charge"); say("Charged")')}
# As Wagtail's messages do, it shows as the page is read, is put away, and then fades in.
FADES_IN = """<style>.away{opacity:0} .back{opacity:1; transition:opacity .1s .3s}</style><ul id=list><li>Milk<li>Tea</ul>
<script>setTimeout(() => { list.className = "away"; setTimeout(() => list.classList.add("back"), 50) }, 200)</script>"""

CASES = {
    "text_that_fades_in_late_on_the_next_page_is_waited_for": Case(
        button('await post("/api/save"); location = "/next"'),
        text("Milk"),
        "yes",
        files={"/next": FADES_IN},
        one_browser=True,
    ),
    "a_form_post_is_followed": Case(
        '<form method=post action="/api/login?redirect=/home"><input name=who value=ada><button>Go</button></form>',
        all_of(
            net("/api/login", method="POST", requestContains="who=ada"),
            {"kind": "route", "pathname": "/home"},
            text("Welcome"),
        ),
        "yes",
        files={"/home": "Welcome"},
    ),
    "a_form_post_that_fails_is_no": Case(
        '<form method=post action="/oops?status=500"><button>Go</button></form>',
        text("Thanks"),
        "no",
        "500",
        files={"/oops": "Thanks"},
    ),
    "a_form_post_that_fails_with_no_page_is_no": Case(
        '<form method=post action="/nothing?status=500"><button>Go</button></form>',
        text("Go", absent=True),
        "no",
        "500",
        needs="no tab",
    ),
    "a_slow_page_load_is_waited_for": Case(
        button('say("Old"); location = "/slow?delay=600"'), text("New"), "yes", files={"/slow": "New"}
    ),
    "an_error_just_before_leaving_counts": Case(
        '<button onclick="location = `/next`; parting()">Go</button>',
        text("Next"),
        "no",
        "parting",
        files={"/next": "Next"},
    ),
    "a_throw_at_the_next_pages_start_counts": Case(
        button('location = "/next"'),
        text("Next"),
        "no",
        "boot",
        files={"/next": "Next<script>throw new Error('boot')</script>"},
    ),
    "validation_is_reported": never(
        "<form><input required aria-label=Name><button>Go</button></form>", text("Thanks"), "validation stopped"
    ),
    "a_same_origin_frame_is_reached": Case(
        '<iframe src="/card"></iframe>', all_of(net("/api/charge"), text("Charged")), "yes", files=CARD, needs="wire"
    ),
    "a_far_frame_is_scrolled_to": Case(
        '<div style="height:2000px"></div><iframe src="OTHER/card"></iframe>',
        text("Charged"),
        "yes",
        files=CARD,
        needs="wire",
    ),
    "a_sandboxed_frame_is_no_obstacle": Case(button(SAVE, '<iframe sandbox srcdoc="Terms"></iframe>'), SAVED, "yes"),
}
