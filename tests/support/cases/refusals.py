"""A write is refused. Each way of carrying on regardless stands beside the healthy app that looks most like it."""

import json
from urllib.parse import quote

from tests.support.cases._case import Case
from tests.support.driving import all_of, button, element, net, text

LIST = "<ul id=list><li>Rice</ul>"
ADD = "const add = (words) => list.append(Object.assign(document.createElement('li'), {textContent: words}));"
XHR = """const send = (url, done) => { const x = new XMLHttpRequest(); x.open("POST", url); x.onload = () => done(x); x.send("{}") };"""
MUTATION = """JSON.stringify({query: "mutation Save { save { id } }"})"""
SIGN_IN = {"/login": "<h1>Sign in</h1><input type=password aria-label=Password>"}
INVALID_EMAIL = "<form method=post><p>Anna osoite</p><input name=email value=ada aria-invalid=true></form>"
REFUSED = 'if (!(await post("/api/save?status=422")).ok)'
TO_SIGN_IN = 'history.pushState(0, "", "/login"), list.innerHTML = ""'


def answering(body, path="save", more=""):
    return f"/api/{path}?body={quote(json.dumps(body), safe='')}{more}"


def judged(onclick, claim, verified, says="", html="", **more):
    """A case whose point is in the judge, so its saved evidence is enough."""
    claim = text(claim) if isinstance(claim, str) else claim
    return Case(button(onclick, LIST + html, ADD), claim, verified, says, of_the_judge=True, **more)


def everywhere(*args, **more):
    return judged(*args, **more)._replace(of_the_judge=False)


def form(action, claim, verified, says, files):
    page = f'<p>Beanie</p><form method=post action="{action}"><button>Go</button></form>'
    return Case(page, claim, verified, says, files=files, of_the_judge=True)


def email_form(action, claim, verified, says, next_page):
    page = f'<form method=post action="{action}"><input name=email value=ada><button>Go</button></form>'
    return Case(page, claim, verified, says, files={"/again": next_page}, one_browser=True)


CASES = {
    "a_refusal_that_is_never_looked_at_is_no": everywhere('await post("/api/items?status=422"); add("Milk")', "Milk", "no", "never looked"),
    "a_refusal_that_is_looked_at_cannot_be_told": everywhere(f'{REFUSED} say("Kokeile toista")', "Kokeile toista", "unknown", "ifIntended"),
    "an_xhr_that_is_never_looked_at_is_no": Case(button('send("/api/items?status=403", () => say("Milk"))', script=XHR), text("Milk"), "no", "never looked"),
    "an_xhr_that_is_looked_at_cannot_be_told": Case(button('send("/api/items?status=403", (x) => x.status == 403 && say("Hmm"))', script=XHR), text("Hmm"), "unknown", "403"),
    "a_copy_of_the_answer_that_is_looked_at_counts": judged('if (!(await post("/api/save?status=422")).clone().ok) say("Hmm")', "Hmm", "unknown", "nothing says whether"),
    "a_row_that_came_before_its_refusal_is_no": everywhere('add("Milk"); (await post("/api/items?status=403")).ok || say("Not allowed")', "Milk", "no", "before the answer"),
    "a_tick_that_came_before_its_refusal_is_no": everywhere(
        'tick.checked = true; (await post("/api/done?status=403")).ok', element({"role": "checkbox"}, state="checked"), "no", "before the answer", "<input id=tick type=checkbox>"
    ),
    "a_row_that_went_before_its_refusal_is_no": judged('list.innerHTML = ""; (await post("/api/rows/7?status=403")).ok', text("Rice", absent=True), "no", "before the answer"),
    "a_row_that_was_gone_already_cannot_be_told": judged(
        'if ((await fetch("/api/rows/7?status=404", {method: "DELETE"})).status == 404) list.innerHTML = ""', text("Rice", absent=True), "unknown", "404"
    ),
    "a_route_that_came_before_its_refusal_is_no": judged(
        'const sent = post("/api/order?status=422"); history.pushState(0, "", "/thanks"); (await sent).ok', {"kind": "route", "pathname": "/thanks"}, "no", "before the answer"
    ),
    "success_in_words_after_a_refusal_is_no": judged(f'{REFUSED} say("Änderungen gespeichert")', "gespeichert", "no", "announced success"),
    "its_negation_is_an_error": judged(f'{REFUSED} say("Änderungen nicht gespeichert")', "gespeichert", "yes", "422"),
    "success_by_class_after_a_refusal_is_no": judged(f'{REFUSED} say("Hienoa"), out.className = "toast toast--success"', "Hienoa", "no", "announced success"),
    "success_by_colour_after_a_refusal_is_no": everywhere(f'{REFUSED} say("Hienoa"), out.style.color = "oklch(0.63 0.19 149)"', "Hienoa", "no", "announced success"),
    "a_colour_alone_is_no_error": everywhere(f'{REFUSED} say("Voi ei"), out.style.color = "#d32f2f"', "Voi ei", "unknown", "422"),
    "an_error_class_is_one": everywhere(f'{REFUSED} say("Voi ei"), out.className = "form-error"', "Voi ei", "yes", "422"),
    "so_is_a_field_that_is_marked_with_it": everywhere(f'{REFUSED} say("Voi ei"), nick.setAttribute("aria-invalid", true)', "Voi ei", "yes", "422", "<input id=nick>"),
    "but_not_one_that_was_marked_before": judged(f'{REFUSED} say("Voi ei")', "Voi ei", "unknown", "422", "<input id=nick aria-invalid=true>"),
    "an_error_in_words_is_one": judged(f'{REFUSED} say("保存に失敗しました")', "失敗", "yes", "422"),
    "an_alert_alone_is_no_error": judged(f'{REFUSED} say("Hmm"), out.role = "alert"', "Hmm", "unknown", "422"),
    "the_users_own_words_are_no_error": judged(
        'add("Fix the error page"); await post("/api/items?status=422", JSON.stringify({title: "Fix the error page"}))', "Fix the error", "no", "422"
    ),
    "a_toast_of_success_that_has_gone_is_no": judged(f'{REFUSED} say("Saved"), setTimeout(say, 100, "")', "Saved", "no", "422"),
    "a_refused_mutation_is_no": everywhere(f'await (await post("{answering({"errors": [{"message": "Not yours"}]})}", {MUTATION})).json(); say("Saved")', "Saved", "no", "Not yours"),
    "a_flag_in_a_body_that_is_never_read_is_no": judged(f'if ((await post("{answering({"success": False})}")).ok) add("Milk")', "Milk", "no", "never looked"),
    "the_servers_own_words_are_an_error": judged(f'say((await (await post("{answering({"ok": False, "error": "Added before"})}")).json()).error)', "Added before", "yes", "its body says that it failed"),
    "a_refusal_in_a_body_can_be_named": judged(f'await post("{answering({"ok": False})}"); say("Saved")', all_of(text("Saved"), net("/api/save", ok=False)), "yes", "its body says that it failed"),
    "a_refusal_in_a_body_is_not_ok": judged(f'await post("{answering({"ok": False, "message": "Full"})}")', net("/api/save", ok=True), "no", "Full"),
    "a_body_that_is_not_json_says_nothing": judged('await post("/api/save?body={%22ok%22:false,"); say("Saved")', "Saved", "yes", "malformed"),
    "a_write_sent_on_to_sign_in_is_no": everywhere('if ((await post("/api/save?redirect=/login")).ok) say("Saved")', "Saved", "no", "sign-in page /login", files=SIGN_IN),
    "signing_out_may_lead_to_sign_in": judged('await post("/api/logout?redirect=/login"); say("Done")', "Done", "unknown", "where it should lead", files=SIGN_IN),
    "whose_address_names_it": form("/api/logout?redirect=/login", {"kind": "route", "pathname": "/login"}, "yes", "the route is /login", SIGN_IN),
    "a_form_that_comes_back_invalid_in_a_200_is_refused": email_form("/again", net("/again", ok=True), "no", "marked invalid", INVALID_EMAIL)._replace(one_browser=False),
    "so_it_is_after_a_redirect": email_form("/api/save?redirect=/again", net("/api/save", ok=True), "no", "marked invalid", INVALID_EMAIL),
    "its_error_is_yes": email_form("/again", text("Anna osoite"), "yes", "marked invalid", INVALID_EMAIL),
    "the_next_form_may_have_an_invalid_field": email_form("/again", net("/again", ok=True), "yes", "got 200", INVALID_EMAIL.replace("email", "phone")),
    "and_a_blank_one_after_a_save": email_form("/api/save?redirect=/again", net("/api/save", ok=True), "yes", "/api/save", INVALID_EMAIL.replace("value=ada", "")),
    "a_hosted_backends_refusal_is_no": everywhere('await fetch("THIRD/api/notes?status=403", {method: "POST", headers: {Authorization: "Bearer a"}}).catch(() => {}); say("Saved")', "Saved", "no", "/api/notes"),
    "a_row_is_not_gone_because_sign_in_took_the_page": form("/api/remove?redirect=/login", text("Beanie", absent=True), "no", "sign-in", SIGN_IN),
    "the_sign_in_page_may_be_what_is_claimed": form("/api/remove?redirect=/login", text("Sign in"), "yes", "sign-in", SIGN_IN),
    "a_form_that_comes_back_with_errors_is_yes": form("/again?status=422", text("Anna nimi"), "yes", "422", {"/again": "<p>Anna nimi</p>"}),
    "a_form_that_is_refused_and_says_saved_is_no": form("/again?status=422", text("Saved"), "no", "422", {"/again": "<p>Saved</p>"}),
    "a_token_refresh_is_yes": judged(
        'const save = () => post("/api/doc?first=401", "a"); if ((await save()).status == 401) await post("/api/refresh"), await save(); say("Saved")', "Saved", "yes", "401"
    ),
    "a_token_refresh_with_no_retry_is_no": judged('if ((await post("/api/doc?status=401")).status == 401) await post("/api/auth/refresh"); say("Saved")', "Saved", "no", "401"),
    "a_conflict_that_is_made_up_for_is_yes": judged('if ((await post("/api/tags?status=409")).status == 409) await post("/api/labels/red"); say("Saved")', "Saved", "yes", "409"),
    "a_beacon_does_not_make_up_for_it": judged('if (!(await post("/api/tags?status=409")).ok) navigator.sendBeacon("/api/log"); say("Saved")', "Saved", "no", "409"),
    "a_lone_refused_logging_call_is_unknown": judged('post("/api/events?status=401"); say("Details")', "Details", "unknown", "may only be logging"),
    "a_calendars_refused_event_is_no": judged('(await post("/api/events?status=401")).ok; say("Event created")', "Event created", "no", "401"),
    "a_call_that_is_let_go_beside_a_save_is_a_note": judged('post("/api/x7?status=404"); if ((await post("/api/save?delay=50")).ok) say("Saved")', "Saved", "yes", "404"),
    "the_second_half_of_a_save_is_not_let_go": judged('if ((await post("/api/order")).ok) await post("/api/lines?status=422"); say("Saved")', "Saved", "no", "422"),
    "the_next_pages_own_write_is_a_note": judged('history.pushState(0, "", "/inbox"); say("Inbox"); post("/api/last-folder?status=403")', "Inbox", "yes", "403"),
    "a_retried_file_is_known_by_its_digest": everywhere(
        'for (const _ of "ab") await post("/api/part?first=500", new Blob(["a".repeat(3e5)])); say("Saved")', "Saved", "yes", "500"
    ),
    "a_file_that_differs_at_its_end_is_no_retry": everywhere(
        'for (const end of "ab") await post("/api/part?first=500", new Blob(["a".repeat(3e5), end])); say("Saved")', "Saved", "no", "500"
    ),
    "another_server_action_is_no_retry": judged(
        'for (const id of "ab") await fetch("/api/page?first=500", {method: "POST", body: "[]", headers: {"Next-Action": id}}); say("Saved")', "Saved", "no", "500"
    ),
    "an_opaque_answer_is_read_off_the_wire": everywhere('await fetch("OTHER/api/save?status=500", {method: "POST", mode: "no-cors"}); say("Saved")', "Saved", "no", "500", needs="wire"),
    "another_name_of_this_machine_is_first_party": judged('await post("OTHER/api/save?status=500").catch(() => {}); say("Saved")', "Saved", "no", "/api/save"),
    "a_row_is_not_gone_because_the_router_went_to_sign_in": judged(f'if (!(await post("/api/remove?status=401")).ok) {TO_SIGN_IN}', text("Rice", absent=True), "no", "any page"),
    "nor_because_sign_in_was_swapped_in": judged(
        'list.innerHTML = await (await post("/api/remove?redirect=/login")).text()', text("Rice", absent=True), "no", "any page", files=SIGN_IN
    ),
    "signing_out_of_a_dead_session_takes_the_rows_away": judged(f'if (!(await post("/api/logout?status=401")).ok) {TO_SIGN_IN}', text("Rice", absent=True), "unknown", "401"),
    "the_way_to_sign_in_may_be_what_is_claimed": judged(
        f'if (!(await post("/api/remove?status=401")).ok) {TO_SIGN_IN}', all_of(text("Rice", absent=True), {"kind": "route", "pathname": "/login"}), "unknown", "401"
    ),
}  # fmt: skip
