"""An answer that comes over an EventSource, and a stream that the app calls off."""

from urllib.parse import quote

from tests.support.cases._case import Case, never
from tests.support.driving import button, text


def answer(*words, gap=40, then="out.append(event.data)"):
    """A click opens a stream of these messages, and closes it at the one that says "end"."""
    url = f"/api/chat?gap={gap}&chunks=" + quote("|".join(f"data: {word}\n\n" for word in words))
    on_message = f'event.data === "end" ? source.close() : {then}'
    return button(f'const source = new EventSource("{url}"); source.onmessage = (event) => {on_message}')


def job(follow, gap=20000):
    """A write is answered with an id. `follow` opens a stream, which is silent after its first piece."""
    url = f"/api/events?id=job-4f9a21&gap={gap}&chunks=" + quote("data: queued\n\n" if "close" in follow else ":\n\n")
    return button(f'await (await post("/jobs.json")).json(); const url = "{url}"; {follow}')


def of_a_job(page, verified, says):
    files = {"/jobs.json": '{"id": "job-4f9a21"}'}
    return Case(page, text("Done"), verified, says, files, at_timeout=True, one_browser=True)


CASES = {
    "a_silent_job_is_unknown": of_a_job(job("new EventSource(url)"), "unknown", "/api/events"),
    "a_silent_job_that_fetch_follows_is_unknown": of_a_job(job("fetch(url)"), "unknown", "/api/events"),
    "a_job_whose_stream_was_closed_is_no": of_a_job(
        job("const s = new EventSource(url); s.onmessage = () => s.close()"), "no", "Done"
    ),
    "a_job_whose_stream_has_ended_is_no": of_a_job(job("fetch(url)", gap=0), "no", "Done"),
    "a_stream_that_was_closed_unopened_has_ended": Case(
        button('new EventSource("/api/feed?delay=3000").close(); say("Saved")'), text("Saved"), "yes"
    ),
    "an_event_stream_whose_answer_is_replaced_is_no": never(
        answer("Hello", "Hello", "Sorry", "end", then="say(event.data)"), text("Hello")
    ),
    "an_event_stream_that_ends_well_is_yes": Case(answer("Hel", "lo", "end"), text("Hello"), "yes"),
    "a_handler_of_a_streams_later_message_is_own_work": Case(
        answer("Hello", "{", "end", then='event.data === "{" ? JSON.parse(event.data) : say(event.data)'),
        text("Hello"),
        "no",
        "SyntaxError",
    ),
    "an_event_stream_that_only_opens_costs_no_wait": Case(
        button('new EventSource("/api/feed?gap=20000&chunks=:%0A").onopen = () => say("Live")'), text("Live"), "yes"
    ),
    "while_events_arrive_an_unmet_claim_is_unknown": Case(
        answer(*"abcdefghijklmnopqrstuvwxyz", gap=200), text("z"), "unknown", "/api/chat", at_timeout=True
    ),
}
