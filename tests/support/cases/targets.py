"""Finding a target, and reaching it."""

from tests.support.cases._case import SAVE, SAVED, Case
from tests.support.driving import button, text

CASES = {
    "a_sticky_header_is_avoided": Case(
        '<header style="position:fixed;top:0;height:200px;width:100%;background:#fff">H</header><div style="height:900px"></div>'
        + button(SAVE, '<div style="height:3000px"></div>', "scrollTo(0, 850);"),
        SAVED,
        "yes",
    ),
    "a_fading_backdrop_is_waited_out": Case(
        button(SAVE, '<div id=veil style="position:fixed;inset:0"></div>', "setTimeout(() => veil.remove(), 1200);"),
        SAVED,
        "yes",
    ),
    "a_shape_is_pressed_through_its_label": Case(
        button(
            html='<svg><g onclick="say(`Picked`)"><rect width=99 height=40 fill=tan /><text y=25 pointer-events=none>Node</text></g></svg>'
        ),
        text("Picked"),
        "yes",
        target={"text": "Node"},
    ),
    "a_miss_lists_a_dialogs_buttons_first": Case(
        "<button>Go on</button>" * 6 + "<dialog open><button>Close</button></dialog>",
        text("Saved"),
        "error",
        "Close",
        target={"role": "button", "name": "Got it"},
        at_timeout=True,
        one_browser=True,
    ),
    "a_web_component_and_its_field_are_one_target": Case(
        button(
            html="<x-search id=host placeholder=Filter></x-search>",
            script="host.attachShadow({ mode: 'open' }).innerHTML = '<input placeholder=Filter>'; host.oninput = () => say('Less')",
        ),
        text("Less"),
        "yes",
        target={"placeholder": "Filter"},
        action="fill",
        args={"value": "a"},
        one_browser=True,
    ),
    "a_cover_is_named": Case(
        button(SAVE, '<div class=veil style="position:fixed;inset:0"></div>'), SAVED, "error", "veil", at_timeout=True
    ),
    "a_disabled_button_is_refused": Case(
        button(SAVE, script="go.disabled = true;"), SAVED, "error", "disabled", at_timeout=True
    ),
    "a_miss_lists_what_is_near": Case(
        button(SAVE),
        SAVED,
        "error",
        "Go",
        target={"role": "button", "name": "Start"},
        at_timeout=True,
        one_browser=True,
    ),
}
