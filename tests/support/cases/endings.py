"""A claim is judged on how things end: changes that are undone, pages that fail, and answers that are streamed."""

from urllib.parse import quote

from tests.support.cases._case import Case
from tests.support.cases.refusals import everywhere, judged
from tests.support.driving import button, net, text

REFETCH = 'await post("/api/items?delay=60"); await fetch("/api/items");'
READERS = """async function byPipe(url, each) {
  const reader = (await post(url)).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let part; !(part = await reader.read()).done; ) if (each(part.value) === "stop") return reader.cancel();
}
async function byLoop(url, each) { for await (const part of (await post(url)).body) if (each(new TextDecoder().decode(part)) === "stop") break }
const byXhr = (url) => { const x = new XMLHttpRequest(); x.open("POST", url); x.onprogress = () => say(x.responseText); x.send() };
const show = (part) => out.append(part);"""
EVENTS = 'data: {"delta":"Paris"}\n\n|event: error\ndata: {"message":"Overloaded"}\n\n'
AT_ONCE = EVENTS.replace("|", "")


def showing(events, error):
    """A busy page gets several pieces in one read, so each read is searched for both records."""
    each = f'(part) => {{ if (part.includes("Paris")) show("Paris "); if (part.includes("error")) {error} }}'
    return f'await byPipe("/api/chat?chunks={quote(events)}", {each})'


def streaming(onclick, words, verified, says="", **more):
    return Case(button(onclick, script=READERS), text(words), verified, says, **more)


def link_to(page, claim, verified, says=""):
    files = {"/report": page}
    return Case(
        '<a href="/report?status=500" role=button>Go</a>',
        claim,
        verified,
        says,
        files=files,
        of_the_judge=verified == "yes",
    )


CASES = {
    "a_row_that_a_refetch_takes_away_is_no": everywhere(f'add("Milk"); {REFETCH} list.innerHTML = "<li>Rice"', "Milk", "no", "undone"),
    "a_row_that_a_refetch_keeps_is_yes": judged(f'add("Milk"); {REFETCH} list.innerHTML = "<li>Rice<li>Milk"', "Milk", "yes", "shows"),
    "a_row_that_a_reload_takes_away_is_no": judged(f'add("Milk"); {REFETCH} location.reload()', "Milk", "no", "undone"),
    "a_row_may_be_left_behind_for_another_page": judged(f'add("Milk"); {REFETCH} location = "/next"', "Milk", "yes", "came and went", files={"/next": "Next"}),
    "a_count_that_went_back_is_no": judged(f'out.role = "status"; say("2 items"); {REFETCH} say("1 item")', "2 items", "no", "1 item"),
    "a_label_that_an_answer_took_back_is_no": judged(f'go.textContent = "Following"; {REFETCH} go.textContent = "Follow"', "Following", "no", "undone"),
    "a_label_that_flips_back_is_yes": everywhere('await post("/api/save"); go.textContent = "Hienoa"; await sleep(150); go.textContent = "Go"', "Hienoa", "yes", "came and went"),
    "a_toast_that_names_the_row_is_yes": judged(
        'await post("/api/items", "Milk"); toasts.innerHTML = "<li>Milk"; await sleep(150); toasts.innerHTML = ""', "Milk", "yes", "came and went", html='<ol id=toasts style="position:fixed"></ol>'
    ),
    "a_row_that_says_it_is_saving_is_yes": judged(f'add("Tallennetaan…"); {REFETCH} list.lastChild.textContent = "Milk"', "Tallennetaan", "yes", "came and went"),
    "a_row_that_goes_with_no_write_is_yes": judged('add("Milk"); await fetch("/api/items?delay=60"); list.innerHTML = ""', "Milk", "yes", "came and went"),
    "a_row_that_a_hosted_database_takes_back_is_no": judged(
        'add("Milk"); await post("THIRD/api/items?status=403", "Milk").catch(() => {}); await sleep(60); list.lastChild.remove()', "Milk", "no", "undone"
    ),
    "a_page_that_got_500_is_no": link_to("<h1>Totals</h1>", text("Totals"), "no", "500"),
    "its_error_may_be_what_is_claimed": link_to("<h1>Server Error</h1>", text("Server Error"), "yes", "got 500"),
    "its_status_may_be_what_is_claimed": link_to("<h1>Totals</h1>", net("/report", status=500), "yes", "got 500"),
    "a_page_that_does_not_answer_is_named": Case(
        button('location = "/api/next?delay=3000"'), text("Page two"), "unknown", "/api/next", at_timeout=True, needs="no tab"
    ),
    "a_redirect_keeps_its_final_status": everywhere('await post("/api/save?redirect=/api/done")', net("/api/save", status=200), "yes", "then GET /api/done got 200"),
    "an_answer_of_one_byte_is_yes": streaming(
        'await byPipe("/api/count?chunks=7&type=application/octet-stream", show)', "7", "yes", one_browser=True
    ),
    "a_stream_that_ends_well_is_yes": streaming('await byPipe("/api/chat?chunks=Paris| is| big", show)', "Paris is big", "yes"),
    "a_stream_that_an_error_replaces_is_no": streaming(
        'await byLoop("/api/chat?chunks=Paris| is|!", show); await sleep(60); say("Something went wrong")', "Paris", "no", "went wrong"
    ),
    "a_stream_that_ends_in_an_error_event_is_no": streaming(showing(EVENTS, "return"), "Paris", "no", "Overloaded"),
    "so_it_is_if_both_come_in_one_read": streaming(showing(AT_ONCE, "return"), "Paris", "no", "Overloaded", one_browser=True),
    "what_the_app_offers_after_that_error_cannot_be_told": streaming(showing(AT_ONCE, 'say("Ask anew")'), "Ask anew", "unknown", "Overloaded", one_browser=True),
    "that_error_may_be_what_is_claimed": streaming(showing(EVENTS, 'show("Overloaded")'), "Overloaded", "yes", one_browser=True),
    "so_it_may_if_both_come_in_one_read": streaming(showing(AT_ONCE, 'show("Overloaded")'), "Overloaded", "yes", one_browser=True),
    "a_stream_that_breaks_off_is_no": streaming('await byPipe("/api/chat?chunks=Paris| is&cut", show).catch(() => {})', "Paris", "no", "broke off"),
    "an_xhrs_stream_that_breaks_off_is_no": streaming('byXhr("/api/chat?chunks=Paris| is&cut")', "Paris", "no", "broke off"),
    "a_stream_that_the_app_stops_has_ended": streaming(
        'for (const by of [byPipe, byLoop]) await by("/api/chat?chunks=a|b&gap=30000&cut", () => "stop"); say("Stopped")', "Stopped", "yes"
    ),
    "a_write_after_a_stream_is_followed": streaming('await byLoop("/api/chat?chunks=Paris| is", show); post("/api/history?status=500")', "Paris", "no", "500", one_browser=True),
    "a_stream_that_still_arrives_is_unknown": streaming('byPipe("/api/chat?chunks=a|b|Done&gap=1500", show)', "Done", "unknown", "/api/chat", at_timeout=True, one_browser=True),
    "a_stream_that_stays_open_is_a_note": streaming('byXhr("/api/chat?chunks=Paris|b&gap=3000")', "Paris", "yes", "had not ended", at_timeout=True, one_browser=True),
}  # fmt: skip
