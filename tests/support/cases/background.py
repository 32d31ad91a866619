"""What is not the action's fault."""

from tests.support.cases._case import SAVE, SAVED, Case, leaving, never
from tests.support.driving import CLEAN, all_of, button, net, text


def despite(background, onclick='await post("/api/save?delay=200"); say("Saved")', **more):
    """A click that works, on a page that is busy with something else."""
    return Case(
        button(onclick, script=background), all_of(net("/api/save", count=1), text("Saved"), CLEAN), "yes", **more
    )


def autosaving(url, claim, verified, says="", script="", **more):
    """An interval that is older than the typing sends the field's text when it has changed."""
    check = f"if (field.value !== last) post('{url}', (last = field.value)).catch(String).then(() => say('Saved'))"
    page = button(html="<input id=field>", script=f"let last = ''; setInterval(() => {{ {check} }}, 100); {script}")
    typing = {"target": {"css": "#field"}, "action": "fill", "args": {"value": "Dear Ada"}, "one_browser": True}
    return Case(page, claim, verified, says, **typing, **more)


REJECTING = 'const tock = async () => { throw new Error("tock") }; setInterval(tock, 40);'
# The interval and this timer both fall due while the handler runs, so they then run back to back.
OUTLAST_A_TICK = "setTimeout(() => {}, 60); for (const start = Date.now(); Date.now() - start < 120; );"
VANDAL = """JSON.stringify = JSON.parse = () => "x"; Array.prototype.toJSON = () => 1; Object.keys = Array.from = null;
for (const name of ["map", "filter", "push", "forEach", "includes", "slice", "some"]) Array.prototype[name] = null;
String.prototype.includes = () => false; window.Map = window.Set = window.getComputedStyle = window.setTimeout = null;
Element.prototype.getBoundingClientRect = Document.prototype.querySelectorAll = null; Date.now = performance.now = () => 0; class Node {}"""

CASES = {
    "a_rejection_that_is_caught_late_is_yes": Case(
        button('const late = Promise.reject(new Error("x")); await sleep(400); await late.catch(() => say("Saved"))'),
        all_of(text("Saved"), CLEAN),
        "yes",
    ),
    "a_parting_word_is_not_waited_for": leaving(
        "", "yes", script='onpagehide = () => post("/api/unlock?delay=5000").catch(() => {});'
    ),
    "a_retry_that_worked_is_yes": Case(
        button(
            'for (let attempt = 1; attempt < 4; attempt++) { if ((await post("/api/save?first=503", JSON.stringify({attempt}))).ok) break; await sleep(100) } say("Saved")'
        ),
        text("Saved"),
        "yes",
        "503",
        one_browser=True,
    ),
    "an_aborted_write_is_yes": Case(
        button(
            'const c = new AbortController(); fetch("/api/save?delay=900", {method: "POST", signal: c.signal}).catch(() => say("Stopped")); c.abort()'
        ),
        text("Stopped"),
        "yes",
    ),
    "a_named_failure_is_yes": Case(
        button('await post("/api/save?status=500"); say("Sorry")'),
        all_of(net("/api/save", ok=False), text("Sorry")),
        "yes",
        one_browser=True,
    ),
    "a_named_throw_is_yes": Case(
        button('throw new Error("expected")'), {"kind": "console", "contains": "expected"}, "yes", one_browser=True
    ),
    "a_third_partys_failure_is_a_note": Case(
        button('post("THIRD/api/track?status=500").catch(() => {}); ' + SAVE), text("Saved"), "yes", "track"
    ),
    "a_third_partys_throw_is_a_note": Case(
        button("track(); " + SAVE, '<script src="THIRD/t.js"></script>'),
        text("Saved"),
        "yes",
        files={"/t.js": "track = () => setTimeout(() => nothing.here)"},
    ),
    # On a busy machine, Firefox may not keep up with a faster poll.
    "a_failing_poll_is_background": despite('setInterval(() => post("/api/ping?status=500"), 150);'),
    "a_long_poll_is_background": despite(
        '(async () => { for (;;) await (await post("/api/wait?delay=150")).json() })();'
    ),
    "an_xhr_poll_is_background": despite(
        '(function poll() { const x = new XMLHttpRequest(); x.open("POST", "/api/wait?delay=90&status=500"); x.onload = poll; x.send() })();'
    ),
    "an_animation_loop_is_background": despite("(function draw() { requestAnimationFrame(draw) })();"),
    "old_errors_are_background": despite(
        'setInterval(() => { throw new Error("tick") }, 40); setInterval(async () => { throw new Error("tock") }, 40);'
    ),
    "an_old_rejection_that_is_reported_after_own_work_is_background": despite(
        REJECTING, f'{OUTLAST_A_TICK} await post("/api/save"); say("Saved")'
    ),
    "the_backgrounds_rejection_raised_by_the_click_too_is_no": Case(
        button(f'say("Saved"); setTimeout(tock, 1); {OUTLAST_A_TICK}', script=REJECTING), text("Saved"), "no", "tock"
    ),
    "the_backgrounds_rejection_from_another_place_is_no": Case(
        button(f'say("Saved"); setTimeout(() => tock(), 1); {OUTLAST_A_TICK}', script=REJECTING),
        text("Saved"),
        "no",
        "tock",
    ),
    "a_poll_that_the_click_starts_is_cut": despite("", SAVE + '; setInterval(() => post("/api/job?delay=50"), 100)'),
    "observers_that_never_rest_are_cut": despite(
        """setInterval(() => { out.style.width = 99 + (performance.now() % 99) + "px" }, 40);
        new ResizeObserver(() => setTimeout(() => {}, 500)).observe(out)"""
    ),
    "a_poll_may_bring_the_result": Case(
        button(
            'for (let n = 0; n < 6; n++) { await fetch("/api/job"); await sleep(30) } await post("/api/save"); say("Saved")'
        ),
        SAVED,
        "yes",
    ),
    "an_older_intervals_autosave_is_the_typings": autosaving("/api/doc", net("/api/doc", status=200), "yes"),
    "so_its_failure_is_no": autosaving("/api/doc?status=500", text("Saved"), "no", "500"),
    "but_not_if_it_only_logs_the_typing": autosaving("/api/events?status=500", text("Saved"), "yes"),
    "nor_if_it_goes_to_a_third_party": autosaving("THIRD/api/doc?status=500", text("Saved"), "yes"),
    "nor_if_the_background_was_making_it_anyway": autosaving(
        "/api/doc?status=500",
        text("Saved"),
        "yes",
        script="let n = 0; field.disabled = true; setInterval(() => post('/api/doc').then(() => (field.disabled = ++n < 3)), 150)",
    ),
    "a_poll_does_not_vouch_for_a_dead_button": never(
        button(script='setInterval(() => fetch("/api/jobs"), 150);'), net("/api/jobs"), "background"
    ),
    "a_flood_hides_no_error": Case(
        button('for (let n = 0; n < 20000; n++) console.log(n); console.error("needle"); say("Done")'),
        all_of(text("Done"), CLEAN),
        "no",
        "needle",
    ),
    "a_flood_is_no_error": Case(
        button('for (let n = 0; n < 20000; n++) console.log(n); say("Done")'), all_of(text("Done"), CLEAN), "yes"
    ),
    "replaced_built_ins_change_nothing": Case(button(SAVE, script=VANDAL), SAVED, "yes"),
    "replaced_built_ins_survive_a_long_task": despite(
        VANDAL,
        'for (const start = new Date(); new Date() - start < 120; ); await post("/api/save?delay=200"); say("Saved")',
    ),
    "replaced_built_ins_hide_no_failure": Case(
        button('say("Saved"); post("/api/save?status=500")', script=VANDAL), text("Saved"), "no", "500"
    ),
}
