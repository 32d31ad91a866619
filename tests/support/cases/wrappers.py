"""An app that puts its own function in the place of fetch(). Real libraries are tried in test_frameworks.py."""

from tests.support.cases._case import Case
from tests.support.driving import button, text


def wrapped(wrapper, onclick='await post("/api/save"); say("Milk")'):
    return button(onclick, script=f"const real = fetch; window.fetch = async (...all) => {{ {wrapper} }};")


REFUSED = 'await post("/api/save?status=422");'

CASES = {
    "a_wrappers_own_failure_counts": Case(
        wrapped('await real(...all); return new Response("", {status: 500})'), text("Milk"), "no", "500 from the page's"
    ),
    "a_wrappers_answer_counts_with_no_request": Case(
        wrapped('await sleep(20); return Response.json({ok: false, error: "Full"})'), text("Milk"), "no", "Full"
    ),
    "a_wrapper_that_retries_and_copies_is_no_fault": Case(
        wrapped(
            "let got = await real(...all); if (!got.ok) got = await real(...all); return new Response(got.body, got)",
            'const got = await post("/api/save?first=503"); say(got.ok && "Milk")',
        ),
        text("Milk"),
        "yes",
    ),
    "a_wrapper_that_only_notes_a_status_has_not_looked": Case(
        wrapped("const got = await real(...all); window.last = got.status; return got", REFUSED + 'say("Milk")'),
        text("Milk"),
        "no",
        "never looked",
    ),
    "a_wrapper_that_tells_the_user_has_looked": Case(
        wrapped('const got = await real(...all); got.ok || say("Ei käy"); return got', REFUSED),
        text("Ei käy"),
        "yes",
        one_browser=True,
    ),
    "an_error_that_angular_only_logs_is_uncaught": Case(
        button('say("Saved"); console.error("ERROR", new TypeError("no id"))', "<app-root ng-version=19></app-root>"),
        text("Saved"),
        "no",
        "no id",
    ),
    "an_error_that_the_app_logs_is_caught": Case(
        button('say("Saved"); console.error("ERROR", new TypeError("no id"))'), text("Saved"), "yes", one_browser=True
    ),
}
