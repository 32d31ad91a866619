"""Pages whose button shows before it works."""

from tests.support.cases._case import Case
from tests.support.driving import text

GO = "<button id=go>Go</button><p id=out></p>"
WIRE = 'go.onclick = () => { out.textContent = "Saved" };'
FAR = '<div style="height:3000px"></div>'
ADD_SCRIPT = 'document.head.append(Object.assign(document.createElement("script"), {src: "/island.js?delay=200"}))'


def when_visible(code):
    return f"<script>new IntersectionObserver(([seen]) => {{ if (seen.isIntersecting) {code} }}).observe(go)</script>"


def works(page, files=None):
    return Case(page, text("Saved"), "yes", files={"/island.js": WIRE, **(files or {})})


CASES = {
    "modules_that_load_after_the_page_are_waited_for": works(
        f'{GO}<script>onload = () => import("/boot.js?delay=100")</script>',
        {"/boot.js": 'import("/island.js?delay=100")'},
    ),
    "a_module_that_scrolling_sets_off_is_waited_for": works(FAR + GO + when_visible('import("/island.js?delay=200")')),
    "a_script_that_scrolling_sets_off_after_a_pause_is_waited_for": works(
        FAR + GO + when_visible(f"setTimeout(() => {ADD_SCRIPT}, 200)")
    ),
}
