"""An app that puts its own function in the place of fetch() or XHR. Real libraries are tried in test_frameworks.py."""

from tests.support.cases._case import Case
from tests.support.driving import all_of, button, net, text


def wrapped(wrapper, onclick='await post("/api/save"); say("Milk")'):
    return button(onclick, script=f"const real = fetch; window.fetch = async (...all) => {{ {wrapper} }};")


def faked_xhr(send):
    """`send` is how the fake comes by its answer."""
    script = f"""const Real = XMLHttpRequest;
    window.XMLHttpRequest = class extends EventTarget {{
      open(method, url) {{ Object.assign(this, {{ method, url }}) }}
      getResponseHeader() {{ return null }}
      send() {{ {send} }}
      answer(status) {{
        Object.assign(this, {{ status, readyState: 4, responseText: "" }});
        for (const type of ["readystatechange", "load"]) this.dispatchEvent(new Event(type));
      }}
    }};"""
    onclick = """const x = new XMLHttpRequest();
    x.open("POST", "/api/save"); x.addEventListener("load", () => say("Milk")); x.send()"""
    return button(onclick, script=script)


PASS_ON = "const x = new Real(); x.open(this.method, this.url); x.onload = () => this.answer(x.status); x.send()"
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
        "unknown",
        one_browser=True,
    ),
    "a_fake_xhrs_failure_counts": Case(
        faked_xhr("setTimeout(() => this.answer(500), 20)"),
        text("Milk"),
        "no",
        "500 from the page's",
        one_browser=True,
    ),
    "a_fake_xhr_that_passes_a_request_on_makes_one": Case(
        faked_xhr(PASS_ON), all_of(text("Milk"), net("/api/save", count=1)), "yes", one_browser=True
    ),
    "a_wrapper_behind_a_setter_still_works": Case(
        button(
            'await post("/api/save"); say("Milk")',
            script="""let inner = fetch;
            const outer = (...all) => inner(...all);
            Object.defineProperty(window, "fetch", { get: () => outer, set: (given) => (inner = given) });""",
        ),
        text("Milk"),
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
